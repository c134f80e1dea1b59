//! What a command line asks for, once it has been parsed and checked.

use super::output::OutputOptions;
use super::recording::RecordCommand;
use super::reference::ReferenceCommand;
use super::trying::TryCommand;
use crate::view::PaneId;
use crate::workspace::Request;

/// One use of the program.
pub enum Invocation {
    Load(Box<LoadCommand>),
    Reference(ReferenceCommand),
    Record(RecordCommand),
    Try(Box<TryCommand>),
}

/// A command that loads inputs, to report on them or to explore them.
pub struct LoadCommand {
    pub request: Request,
    pub topic: ReportTopic,
    pub output: OutputOptions,
}

/// What a report is about.
#[derive(PartialEq)]
pub enum ReportTopic {
    /// No subcommand was given. Only then may the explorer open instead.
    Overview,
    /// What became of each input.
    Sources,
    /// Every function.
    Functions,
    Subject {
        pane: PaneId,
        /// The view to print, if it is not the one that the pane opens with.
        view: Option<&'static str>,
    },
    /// A file that a subject drafts for the user to edit, by its name.
    Draft { pane: PaneId, name: &'static str },
    /// The rows that match this query.
    Search(String),
    /// The function with this name.
    Function(String),
}

impl ReportTopic {
    /// A subject's pane, with the view that it opens with.
    pub fn subject(pane: PaneId) -> Self {
        ReportTopic::Subject { pane, view: None }
    }

    /// The one pane that must be loaded. `None` if the report draws on them all.
    pub fn only_pane(&self) -> Option<PaneId> {
        match self {
            ReportTopic::Subject { pane, .. } | ReportTopic::Draft { pane, .. } => Some(*pane),
            _ => None,
        }
    }

    /// Whether it is printed even if the inputs are of no use. The list of sources is, since it says why.
    pub fn explains_useless_inputs(&self) -> bool {
        matches!(self, ReportTopic::Sources)
    }
}
