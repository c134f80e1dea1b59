//! Where a row or a line leads, in its own pane or another.

use super::{Command, SubjectCommand};

/// The name of a pane. Each subject declares its own as a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PaneId {
    /// As in JSON.
    pub key: &'static str,
    /// As on its tab.
    pub title: &'static str,
}

impl PaneId {
    pub const fn new(key: &'static str, title: &'static str) -> Self {
        PaneId { key, title }
    }
}

/// Where Enter leads. The workspace resolves the links that name no pane, so subjects need not know each other.
#[derive(Clone)]
pub enum Link {
    View(ViewLink),
    /// The page of the function that `passlens function` would find by this name.
    Function(String),
    /// The allocation context with this full hash, in whichever pane draws contexts.
    Context(u64),
}

/// A view of a pane, and perhaps one of its rows.
#[derive(Clone)]
pub struct ViewLink {
    pub pane: PaneId,
    /// The view's name. `None` stands for the pane's first.
    pub view: Option<&'static str>,
    /// The key of the row to select.
    pub row: Option<String>,
    /// Applied to the pane first, for example to narrow it.
    pub command: Option<Command>,
}

impl ViewLink {
    pub fn new(pane: PaneId, view: &'static str) -> Self {
        ViewLink {
            pane,
            view: Some(view),
            row: None,
            command: None,
        }
    }

    pub fn row(mut self, key: impl ToString) -> Self {
        self.row = Some(key.to_string());
        self
    }

    pub fn after(mut self, command: impl SubjectCommand) -> Self {
        self.command = Some(Command::new(command));
        self
    }
}

impl Link {
    pub fn to_pane(pane: PaneId) -> Self {
        Link::View(ViewLink {
            pane,
            view: None,
            row: None,
            command: None,
        })
    }

    pub fn to_view(pane: PaneId, view: &'static str) -> Self {
        Link::View(ViewLink::new(pane, view))
    }

    pub fn to_row(pane: PaneId, view: &'static str, key: impl ToString) -> Self {
        Link::View(ViewLink::new(pane, view).row(key))
    }
}
