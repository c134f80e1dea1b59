//! The flags as typed, and what they ask for.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};

use super::earlier::Earlier;
use super::handouts::Handout;
use crate::input::{Limits, Origin, parse_size};
use crate::view::PaneId;
use crate::view::compare::Growth;
use crate::workspace::{OVERVIEW, Request, SubjectOptions as Settings};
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
  passlens function parse build/              all that is known of one function
  passlens new/ --baseline old/               explore what changed
  passlens frames new/ --baseline old/ --max-growth 64 --format markdown
                                              a check and a comment for CI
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
    /// One function's frame, sites, nodes, inlines and compile time
    Function {
        /// Its symbol, its readable name whole or in part, or its GUID; FILE:NAME picks one of several statics
        #[arg(allow_negative_numbers = true)]
        name: String,
        #[command(flatten)]
        rest: With<Settings>,
    },
    /// Every function, with a figure from each pane
    Functions(With<Settings>),
    /// Find a name, file or id in every pane
    Search {
        /// Letters in order, 'exact, ^start, end$, !not; or an id in decimal, signed or hex
        #[arg(allow_negative_numbers = true)]
        query: String,
        #[command(flatten)]
        common: Common,
    },
    #[command(flatten)]
    Handout(Handout),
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
    /// Load again whenever a rebuild changes the inputs
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    earlier: Earlier,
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
    /// table, json, csv or markdown; also llvm for matches, dot for graph, folded for timing [default: table]
    #[arg(long, help_heading = "Output")]
    pub format: Option<String>,
    /// Which of the pane's views to print; an unknown name lists them
    #[arg(long, help_heading = "Output")]
    pub view: Option<String>,
    /// Keep the first N rows [default: 50 in a table, else all]
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub top: Option<usize>,
    /// Keep the rows that match, and their ancestors
    #[arg(
        long,
        value_name = "QUERY",
        allow_hyphen_values = true,
        help_heading = "Output"
    )]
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
    /// Exit 1 if a row grew by more than this, such as 64, 200ms, 10% or depth=10%+64; may be repeated
    #[arg(long, value_name = "[KEY=]LIMIT", help_heading = "Comparing")]
    pub max_growth: Vec<Growth>,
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
    Function(String),
}

pub enum Asked {
    BuildInputs(Box<Request>, Job, Box<Output>),
    Handout(Handout),
}

impl From<Settings> for Request {
    fn from(options: Settings) -> Self {
        Request {
            options,
            ..Request::default()
        }
    }
}

impl Arguments {
    pub fn resolve(self) -> Result<Asked, clap::Error> {
        let only = |pane| Request {
            only: Some(pane),
            ..Request::default()
        };
        let (common, request, view) = match self.command {
            None => return self.common.resolve(self.settings.into(), Job::Overview),
            Some(Command::Search { query, common }) => {
                return common.resolve(Request::default(), Job::Search(query));
            }
            Some(Command::Handout(handout)) => return Ok(Asked::Handout(handout)),
            Some(Command::Function { name, rest }) => {
                let mut request = Request::from(rest.options);
                request.options.inlining.is_report = true;
                return rest.common.resolve(request, Job::Function(name));
            }
            Some(Command::Functions(With { common, options })) => {
                (common, options.into(), Some("functions"))
            }
            Some(Command::Sources(common)) => (common, Request::default(), Some("sources")),
            Some(Command::Frames(With { common, options })) => (
                common,
                Request {
                    options: Settings {
                        frames: options,
                        ..Settings::default()
                    },
                    ..only(frames::PANE)
                },
                None,
            ),
            Some(Command::Depth(With { common, options })) => (
                common,
                Request {
                    options: Settings {
                        frames: frames::Options {
                            checks_budgets: true,
                            ..options
                        },
                        ..Settings::default()
                    },
                    ..only(frames::PANE)
                },
                Some("roots"),
            ),
            Some(Command::Matches(With { common, options })) => (
                common,
                Request {
                    options: Settings {
                        matching: options,
                        ..Settings::default()
                    },
                    ..only(memprof::PANE)
                },
                None,
            ),
            Some(Command::Graph(With {
                common,
                options: GraphSettings { graph, matching },
            })) => (
                common,
                Request {
                    options: Settings {
                        graph,
                        matching,
                        ..Settings::default()
                    },
                    ..only(graph::PANE)
                },
                None,
            ),
            Some(Command::Inlines(With { common, options })) => (
                common,
                Request {
                    options: Settings {
                        inlining: inlining::Options {
                            is_report: true,
                            ..options
                        },
                        ..Settings::default()
                    },
                    ..only(inlining::PANE)
                },
                None,
            ),
            Some(Command::Replay {
                common,
                function,
                options,
            }) => {
                let inlining = inlining::Options {
                    function,
                    is_report: true,
                    replay: Some(options),
                    ..Default::default()
                };
                (
                    common,
                    Request {
                        options: Settings {
                            inlining,
                            ..Settings::default()
                        },
                        ..only(inlining::PANE)
                    },
                    None,
                )
            }
            Some(Command::Timing(With { common, options })) => (
                common,
                Request {
                    options: Settings {
                        timing: options,
                        ..Settings::default()
                    },
                    ..only(timing::PANE)
                },
                None,
            ),
        };
        let job = Job::Pane(request.only.unwrap_or(OVERVIEW), view);
        common.resolve(request, job)
    }
}

impl Common {
    fn resolve(self, mut request: Request, job: Job) -> Result<Asked, clap::Error> {
        request.origins = self.paths.into_iter().map(Origin::from_argument).collect();
        let wrong =
            |message: &str| Arguments::command().error(ErrorKind::MissingRequiredArgument, message);
        if self.demo || self.earlier.demo_baseline {
            request.origins.extend(Request::demo());
        }
        request.older = self.earlier.builds().map_err(|message| wrong(&message))?;
        if request.origins.is_empty() && request.older.len() > 1 {
            request.origins = request
                .older
                .pop()
                .map(|last| last.origins)
                .unwrap_or_default();
        }
        if request.older.is_empty() && !self.output.max_growth.is_empty() {
            return Err(wrong(
                "--max-growth needs an earlier build: --baseline PATH, or --run PATH",
            ));
        }
        if request
            .all_origins()
            .filter(|origin| matches!(origin, Origin::Stdin(_)))
            .count()
            > 1
        {
            return Err(wrong("standard input can be read only once"));
        }
        if request.origins.is_empty()
            && request
                .options
                .inlining
                .replay
                .as_ref()
                .is_none_or(|replay| replay.lint.is_none())
        {
            return Err(wrong(
                "name a file or directory, - for standard input, or --demo",
            ));
        }
        let usual = Limits::default();
        request.limits = Limits {
            size: self.max_size.unwrap_or(usual.size),
            line: self.max_line.unwrap_or(usual.line),
            nesting: self.max_nesting.unwrap_or(usual.nesting),
        };
        (
            request.options.raw_names,
            request.source_roots,
            request.watches,
        ) = (self.raw_names, self.source_root, self.watch);
        Ok(Asked::BuildInputs(
            Box::new(request),
            job,
            Box::new(self.output),
        ))
    }
}
