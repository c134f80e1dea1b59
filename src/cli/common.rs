//! The options of every command that loads inputs.

use std::path::PathBuf;

use clap::Args;

use super::invocation::{Invocation, LoadCommand, ReportTopic};
use super::older_builds::OlderBuildOptions;
use super::output::OutputOptions;
use crate::error::{Error, Result};
use crate::input::{Limits, Origin, Slice, parse_size};
use crate::workspace::{Request, SubjectOptions, ThemeChoice};

/// The options that say what to load and how to print it. The doc comments within it are the help texts.
#[derive(Args)]
pub struct CommonOptions {
    /// Files and folders, plain, gzip or zstd; - is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Load the built-in sample
    #[arg(long, help_heading = "Inputs")]
    demo: bool,
    /// Do not demangle names or normalise paths
    #[arg(long, help_heading = "Inputs")]
    raw_names: bool,
    /// Where to look for source files; may be repeated
    #[arg(long, value_name = "DIR", help_heading = "Inputs")]
    source_root: Vec<PathBuf>,
    /// The architecture to read of universal Mach-O files [default: arm64]
    #[arg(long, value_enum, value_name = "ARCH", help_heading = "Inputs")]
    arch: Option<Slice>,
    /// Load again whenever a rebuild changes the inputs
    #[arg(long, help_heading = "Inputs")]
    watch: bool,
    /// The explorer's colours: dark or light
    #[arg(long, value_enum, default_value_t, help_heading = "Inputs")]
    theme: ThemeChoice,
    #[command(flatten)]
    older: OlderBuildOptions,
    #[command(flatten)]
    output: OutputOptions,
    /// Largest file, after decompression [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_size: Option<u64>,
    /// Longest line [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_line: Option<u64>,
    /// Deepest nesting [default: 100000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_nesting: Option<usize>,
    /// Set by a subcommand that has something to do without any input, as `replay --lint` has.
    #[arg(skip)]
    pub may_lack_inputs: bool,
}

impl CommonOptions {
    /// Joins these options with a subcommand's own, and checks that they make sense together.
    pub fn resolve(self, topic: ReportTopic, mut options: SubjectOptions) -> Result<Invocation> {
        let limits = self.limits();
        let mut origins: Vec<Origin> = self.paths.into_iter().map(Origin::from_argument).collect();
        if self.demo || self.older.demo_baseline {
            origins.extend(Request::demo());
        }
        let mut older = self.older.builds(&origins)?;
        // Without a path, the last of several runs is the present build.
        if origins.is_empty()
            && older.len() > 1
            && let Some(last) = older.pop()
        {
            origins = last.origins;
        }
        options.raw_names = self.raw_names;
        options.timing.source_roots = self.source_root.clone();
        let request = Request {
            origins,
            older,
            watches: self.watch,
            limits,
            source_roots: self.source_root,
            only: topic.only_pane(),
            detailed_units: None,
            options,
            theme: self.theme,
        };

        if request.older.is_empty() && !self.output.max_growth.is_empty() {
            return Err(Error::new(
                "--max-growth needs an earlier build: --baseline PATH, or --run PATH",
            ));
        }
        let is_stdin = |origin: &&Origin| matches!(origin, Origin::Stdin(_));
        if request.all_origins().filter(is_stdin).count() > 1 {
            return Err(Error::new("standard input can be read only once"));
        }
        if request.origins.is_empty() && !self.may_lack_inputs {
            return Err(Error::new(
                "name a file or directory, - for standard input, or --demo",
            ));
        }
        Ok(Invocation::Load(Box::new(LoadCommand {
            request,
            topic,
            output: self.output,
        })))
    }

    fn limits(&self) -> Limits {
        let usual = Limits::default();
        Limits {
            size: self.max_size.unwrap_or(usual.size),
            line: self.max_line.unwrap_or(usual.line),
            nesting: self.max_nesting.unwrap_or(usual.nesting),
            slice: self.arch,
        }
    }
}
