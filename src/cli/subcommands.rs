//! The subcommands, and the report that each asks for.
//!
//! Apart from the flips of `try`, only this file of the command line names a subject. A new one needs a variant of [`CliCommand`], and
//! an arm in its `resolve`.

use clap::{Args, Subcommand};

use super::common::CommonOptions;
use super::invocation::{Invocation, ReportTopic};
use super::recording::{self, RecordCommand};
use super::reference::ReferenceCommand;
use super::trying::{self, TryCommand};
use crate::error::Result;
use crate::workspace::SubjectOptions;
use crate::{frames, graph, inlining, memprof, remarks, timing};

/// A subcommand with its options. The doc comments within it are the help texts.
#[derive(Subcommand)]
pub enum CliCommand {
    /// Compile a build again, with the flags that fill the panes
    #[command(after_help = recording::EXAMPLES, override_usage = recording::USAGE)]
    Record(RecordCommand),
    /// Try flipped inlines or other flags on a recording
    #[command(after_help = trying::EXAMPLES)]
    Try(Box<TryCommand>),
    /// List what was loaded, and what was skipped and why
    Sources(CommonOptions),
    /// Stack frame sizes
    Frames(WithCommon<frames::Options>),
    /// Worst-case stack depth; exits 1 if a budget is over or unknown
    Depth {
        #[command(flatten)]
        rest: WithCommon<frames::Options>,
        /// Write a settings file with each gap as a commented entry, in place of the report
        #[arg(long, help_heading = "Frames", conflicts_with_all = ["format", "view", "top", "filter", "sort", "max_growth", "watch"])]
        suggest: bool,
    },
    /// A MemProf profile against LLVM IR
    Matches(WithCommon<memprof::Options>),
    /// The MemProf call-site context graph
    Graph(WithCommon<GraphCommandOptions>),
    /// Inline trees, and the bytes of code that each call became
    Inlines(WithCommon<inlining::Options>),
    /// Write or check an inline replay file
    Replay {
        #[command(flatten)]
        common: CommonOptions,
        /// The CoreCLR method that a step is of
        #[arg(long, value_name = "NAME", help_heading = "Replay")]
        function: Option<String>,
        #[command(flatten)]
        options: inlining::ReplayOptions,
    },
    /// Where the compile time went
    Timing(WithCommon<timing::Options>),
    /// The remarks of every pass, and why a loop is not vectorized
    Remarks(WithCommon<remarks::Options>),
    /// All that the panes know of one function
    Function {
        /// Its symbol, its readable name whole or in part, or its GUID; FILE:NAME picks one of several statics
        #[arg(allow_negative_numbers = true)]
        name: String,
        #[command(flatten)]
        rest: WithCommon<SubjectOptions>,
    },
    /// Every function, with a figure from each pane
    Functions(WithCommon<SubjectOptions>),
    /// Find a function, file, timer or id in every pane
    Search {
        /// Words in any order, initials, FILE:LINE, 'exact, ^start, end$, !not; or an id in decimal, signed or hex
        #[arg(allow_negative_numbers = true)]
        query: String,
        #[command(flatten)]
        common: CommonOptions,
    },
    #[command(flatten)]
    Reference(ReferenceCommand),
}

/// A subcommand's own options, after those that all have.
#[derive(Args)]
pub struct WithCommon<T: Args> {
    #[command(flatten)]
    common: CommonOptions,
    #[command(flatten)]
    options: T,
}

/// The options of `graph`. A graph made from a profile takes its temperatures from the thresholds of matching.
#[derive(Args)]
pub struct GraphCommandOptions {
    #[command(flatten)]
    graph: graph::Options,
    #[command(flatten)]
    matching: memprof::Options,
}

impl CliCommand {
    pub fn resolve(self) -> Result<Invocation> {
        // The subjects that a subcommand has no options for keep their defaults.
        let mut subjects = SubjectOptions::default();
        match self {
            CliCommand::Frames(WithCommon { common, options }) => {
                subjects.frames = options;
                common.resolve(ReportTopic::subject(frames::PANE), subjects)
            }
            CliCommand::Depth {
                rest: WithCommon { common, options },
                suggest,
            } => {
                subjects.frames = options;
                subjects.frames.checks_budgets = true;
                let pane = frames::PANE;
                let topic = if suggest {
                    ReportTopic::Draft {
                        pane,
                        name: frames::SUGGESTION,
                    }
                } else {
                    ReportTopic::Subject {
                        pane,
                        view: Some("roots"),
                    }
                };
                common.resolve(topic, subjects)
            }
            CliCommand::Matches(WithCommon { common, options }) => {
                subjects.matching = options;
                common.resolve(ReportTopic::subject(memprof::PANE), subjects)
            }
            CliCommand::Graph(WithCommon { common, options }) => {
                subjects.graph = options.graph;
                subjects.matching = options.matching;
                common.resolve(ReportTopic::subject(graph::PANE), subjects)
            }
            CliCommand::Inlines(WithCommon { common, options }) => {
                subjects.inlining = options;
                subjects.inlining.is_report = true;
                common.resolve(ReportTopic::subject(inlining::PANE), subjects)
            }
            CliCommand::Replay {
                mut common,
                function,
                options,
            } => {
                common.may_lack_inputs = options.lint.is_some();
                subjects.inlining.function = function;
                subjects.inlining.is_report = true;
                subjects.inlining.replay = Some(options);
                common.resolve(ReportTopic::subject(inlining::PANE), subjects)
            }
            CliCommand::Timing(WithCommon { common, options }) => {
                subjects.timing = options;
                common.resolve(ReportTopic::subject(timing::PANE), subjects)
            }
            CliCommand::Remarks(WithCommon { common, options }) => {
                subjects.remarks = options;
                common.resolve(ReportTopic::subject(remarks::PANE), subjects)
            }
            CliCommand::Function { name, mut rest } => {
                rest.options.inlining.is_report = true;
                rest.options.inlining.eliminated = true;
                rest.common
                    .resolve(ReportTopic::Function(name), rest.options)
            }
            CliCommand::Functions(WithCommon {
                common,
                mut options,
            }) => {
                options.only_for_functions();
                common.resolve(ReportTopic::Functions, options)
            }
            CliCommand::Sources(common) => {
                subjects.inlining.shows_no_tree = true;
                common.resolve(ReportTopic::Sources, subjects)
            }
            CliCommand::Search { query, common } => {
                subjects.inlining.shows_no_tree = true;
                common.resolve(ReportTopic::Search(query), subjects)
            }
            CliCommand::Record(command) => Ok(Invocation::Record(command)),
            CliCommand::Try(command) => Ok(Invocation::Try(command)),
            CliCommand::Reference(command) => Ok(Invocation::Reference(command)),
        }
    }
}
