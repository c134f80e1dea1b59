//! What other threads tell the explorer.

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::Event;

use super::bookmark::{HistoryEntry, Visit};
use super::navigation::Navigated;
use super::tab::{Tab, Tabs};
use super::theme::Background;
use super::trial::TrialStep;
use crate::error::{Error, Result};
use crate::symbols::Position;
use crate::view::Details;
use crate::workspace::{Hits, Rebuilt, Workspace};

/// Something that wakes the explorer.
pub enum Message {
    /// Keys, clicks and changes of size, as many as had arrived.
    Events(Vec<Event>),
    /// The terminal has said what its background is.
    Background(Background),
    Signal(i32),
    /// `--watch` has loaded a rebuild, or cannot watch.
    Rebuilt(Result<Rebuilt>),
    Done(TaskId, Box<Done>),
}

/// The number of a task, by which the result of one that was cancelled is told from its successor's.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct TaskId(u64);

impl TaskId {
    pub fn next(self) -> Self {
        TaskId(self.0 + 1)
    }
}

/// The result of a task.
pub enum Done {
    Navigated(Navigated),
    Found(Hits),
    Previewed(Details),
    /// The source file to open in an editor is there.
    SourceFound {
        path: PathBuf,
        line: u32,
    },
    /// These are the source lines around a position. There are none if the file is not there.
    Quoted {
        position: Position,
        quote: Details,
    },
    /// The file to export to is no input.
    MayExport {
        path: PathBuf,
        exists: bool,
    },
    Exported(Exported),
    Loaded(LoadedTabs),
    Switched(Switched),
    Trial(TrialStep),
    Failed(Error),
}

/// A file that was written.
pub struct Exported {
    pub message: String,
    /// The tab that was exported.
    pub before: Tab,
    /// The same once its subject has been told, where that wants to know.
    pub after: Option<Tab>,
}

/// A new workspace, with the user's commands applied to its panes. It is not on the screen yet.
pub struct LoadedTabs {
    pub workspace: Arc<Workspace>,
    pub tabs: Tabs,
    /// The tabs that the commands were taken from. The user may have given more since.
    pub old_tabs: Tabs,
    /// Why some commands no longer apply.
    pub dropped: Vec<Error>,
}

/// All that replaces the explorer's state when it switches to a new workspace.
pub struct Switched {
    pub loaded: LoadedTabs,
    pub navigated: Navigated,
    pub visited: Vec<Visit>,
    pub history: Vec<HistoryEntry>,
}
