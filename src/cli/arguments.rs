//! The flags as typed, and what they ask for.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};

use super::flags::Compiler;
use crate::input::{Limits, Origin, parse_size};
use crate::view::PaneId;
use crate::workspace::Request;
use crate::{frames, graph, inlining, memprof, timing};

const EXAMPLES: &str = "\
Examples:
  passlens --demo                             look around, with nothing to set up
  passlens build/                             explore whatever the compiler left there
  make 2>&1 | passlens -                      explore a build log
  passlens frames build/ --top 10             the ten largest stack frames
  passlens depth fw.elf --budget main=4K      will the stack overflow?
  passlens matches profile.yaml app.ll        did the memory profile reach the code?
  passlens timing build/ --view flat          where the compile time went
  passlens search parse build/ --format json  every row about `parse`

Exit status: 0 done, 1 a check that was asked for failed, 2 wrong usage or a named input that cannot be used.";

/// Explore what a compiler did to a program. Without a subcommand, opens the explorer.
#[derive(Parser)]
#[command(name = "passlens", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(arg_required_else_help = true, max_term_width = 120)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    settings: Settings,
}

/// The settings of every pane, for the commands that show them all.
#[derive(Args)]
struct Settings {
    #[command(flatten)]
    frames: frames::Options,
    #[command(flatten)]
    timing: timing::Options,
    #[command(flatten)]
    inlining: inlining::Options,
    #[command(flatten)]
    graph: GraphSettings,
}

/// A graph made from a profile takes its temperatures from the thresholds of matching.
#[derive(Args)]
struct GraphSettings {
    #[command(flatten)]
    graph: graph::Options,
    #[command(flatten)]
    matching: memprof::Options,
}

#[derive(Args)]
struct With<T: Args> {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    options: T,
}

#[derive(Subcommand)]
enum Command {
    /// List what was loaded, and what was skipped and why
    Sources(Common),
    /// Stack frame sizes
    Frames(With<frames::Options>),
    /// Worst-case stack depth; exits 1 if a budget is over or unknown
    Depth(With<frames::Options>),
    /// A MemProf profile against LLVM IR
    Matches(With<memprof::Options>),
    /// The MemProf call-site context graph
    Graph(With<GraphSettings>),
    /// Inline trees, with the id of each call
    Inlines(With<inlining::Options>),
    /// Write or check an inline replay file
    Replay {
        #[command(flatten)]
        common: Common,
        /// The CoreCLR method that a step is of
        #[arg(long, value_name = "NAME", help_heading = "Replay")]
        function: Option<String>,
        #[command(flatten)]
        options: inlining::ReplayOptions,
    },
    /// Where the compile time went
    Timing(With<timing::Options>),
    /// Find a name, file or id in every pane
    Search {
        /// Letters in order, 'exact, ^start, end$, !not; or an id in decimal, signed or hex
        #[arg(allow_negative_numbers = true)]
        query: String,
        #[command(flatten)]
        common: Common,
    },
    /// Print the compiler flags that fill the panes, for CXXFLAGS="$(passlens flags clang)"
    Flags { compiler: Compiler },
}

#[derive(Args)]
struct Common {
    /// Files and directories, plain, gzip or zstd; - is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Load the built-in sample
    #[arg(long)]
    demo: bool,
    /// Do not demangle names or normalise paths
    #[arg(long)]
    raw_names: bool,
    /// Where to look for source files, also under the ends of their paths; may be repeated
    #[arg(long, value_name = "DIR")]
    source_root: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// Largest file, after decompression [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_size: Option<u64>,
    /// Longest line [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_line: Option<u64>,
    /// Deepest nesting [default: 100000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_nesting: Option<usize>,
}

#[derive(Args, Default, PartialEq)]
pub struct Output {
    /// table, json or csv; also llvm for matches, dot for graph, folded for timing [default: table]
    #[arg(long, help_heading = "Output")]
    pub format: Option<String>,
    /// Which of the pane's views to print; an unknown name lists them
    #[arg(long, help_heading = "Output")]
    pub view: Option<String>,
    /// Keep the first N rows [default: 50 in a table, else all]
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub top: Option<usize>,
    /// Keep the rows that match, and their ancestors
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, help_heading = "Output")]
    pub filter: Option<String>,
    /// Sort by this JSON key; add :asc or :desc to choose the direction
    #[arg(long, value_name = "KEY", help_heading = "Output")]
    pub sort: Option<String>,
    /// Write to FILE in place of standard output
    #[arg(short, long = "output", value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Exit 1 if there was a warning
    #[arg(long, help_heading = "Output")]
    pub strict: bool,
}

impl Output {
    pub fn is_asked_for(&self) -> bool {
        *self != Output::default()
    }
}

#[derive(PartialEq)]
pub enum Job {
    Overview,
    /// A pane, and the view to print if it is not the first.
    Pane(PaneId, Option<&'static str>),
    Search(String),
    /// Needs no inputs.
    Print(&'static str),
}

impl Arguments {
    pub fn resolve(self) -> Result<(Request, Job, Output), clap::Error> {
        let only = |pane| Request { only: Some(pane), ..Request::default() };
        let (common, request, view) = match self.command {
            None => {
                let Settings { frames, timing, inlining, graph: GraphSettings { graph, matching } } = self.settings;
                return self.common.resolve(
                    Request { frames, timing, inlining, graph, matching, ..Request::default() },
                    Job::Overview,
                );
            }
            Some(Command::Search { query, common }) => return common.resolve(Request::default(), Job::Search(query)),
            Some(Command::Flags { compiler }) => {
                return Ok((Request::default(), Job::Print(compiler.flags()), Output::default()));
            }
            Some(Command::Sources(common)) => (common, Request::default(), Some("sources")),
            Some(Command::Frames(With { common, options })) => {
                (common, Request { frames: options, ..only(PaneId::Frames) }, None)
            }
            Some(Command::Depth(With { common, options })) => (
                common,
                Request { frames: frames::Options { checks_budgets: true, ..options }, ..only(PaneId::Frames) },
                Some("roots"),
            ),
            Some(Command::Matches(With { common, options })) => {
                (common, Request { matching: options, ..only(PaneId::Matches) }, None)
            }
            Some(Command::Graph(With { common, options: GraphSettings { graph, matching } })) => {
                (common, Request { graph, matching, ..only(PaneId::Graph) }, None)
            }
            Some(Command::Inlines(With { common, options })) => (
                common,
                Request { inlining: inlining::Options { is_report: true, ..options }, ..only(PaneId::Inlines) },
                None,
            ),
            Some(Command::Replay { common, function, options }) => {
                let inlining =
                    inlining::Options { function, is_report: true, replay: Some(options), ..Default::default() };
                (common, Request { inlining, ..only(PaneId::Inlines) }, None)
            }
            Some(Command::Timing(With { common, options })) => {
                (common, Request { timing: options, ..only(PaneId::Timing) }, None)
            }
        };
        let job = Job::Pane(request.only.unwrap_or(PaneId::Overview), view);
        common.resolve(request, job)
    }
}

impl Common {
    fn resolve(self, mut request: Request, job: Job) -> Result<(Request, Job, Output), clap::Error> {
        request.origins = self.paths.into_iter().map(Origin::from_argument).collect();
        if self.demo {
            request.origins.extend(Request::demo());
        }
        if request.origins.is_empty() && request.inlining.replay.as_ref().is_none_or(|replay| replay.lint.is_none()) {
            let message = "name a file or directory, - for standard input, or --demo";
            return Err(Arguments::command().error(ErrorKind::MissingRequiredArgument, message));
        }
        let usual = Limits::default();
        request.limits = Limits {
            size: self.max_size.unwrap_or(usual.size),
            line: self.max_line.unwrap_or(usual.line),
            nesting: self.max_nesting.unwrap_or(usual.nesting),
        };
        (request.raw_names, request.source_roots) = (self.raw_names, self.source_root);
        Ok((request, job, self.output))
    }
}
