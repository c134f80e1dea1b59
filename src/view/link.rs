//! Where a row or a line leads, in its own pane or another.

use super::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PaneId {
    Overview,
    Frames,
    Matches,
    Graph,
    Inlines,
    Timing,
    /// The page of one function. It has no number key.
    Function,
}

impl PaneId {
    pub const NUMBERED: [PaneId; 6] = [
        PaneId::Overview,
        PaneId::Frames,
        PaneId::Matches,
        PaneId::Graph,
        PaneId::Inlines,
        PaneId::Timing,
    ];

    pub fn title(self) -> &'static str {
        [
            "Overview", "Frames", "Matches", "Graph", "Inlines", "Timing", "Function",
        ][self as usize]
    }

    /// As in JSON.
    pub fn key(self) -> &'static str {
        [
            "overview", "frames", "matches", "graph", "inlines", "timing", "function",
        ][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub pane: PaneId,
    pub view: &'static str,
    /// The key of the row to select.
    pub row: Option<String>,
    /// A command and its argument, applied to the pane first.
    pub command: Option<(&'static str, String)>,
}

impl Link {
    pub fn to(pane: PaneId, view: &'static str) -> Self {
        Link {
            pane,
            view,
            row: None,
            command: None,
        }
    }

    /// The command by which the Graph pane opens a context, given its full hash.
    pub const OPEN_CONTEXT: &str = "open-context";

    pub fn context_in_graph(hash: u64) -> Self {
        Link {
            command: Some((Link::OPEN_CONTEXT, hash.to_string())),
            ..Link::to(PaneId::Graph, "diagram")
        }
    }

    /// The page of the function that `passlens function` would find by this name.
    pub fn function(name: impl ToString) -> Self {
        Link::to(PaneId::Function, "").row(name)
    }

    pub fn row(self, key: impl ToString) -> Self {
        Link {
            row: Some(key.to_string()),
            ..self
        }
    }

    pub fn after(self, command: Command, argument: impl ToString) -> Self {
        Link {
            command: Some((command.id, argument.to_string())),
            ..self
        }
    }
}
