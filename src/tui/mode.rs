//! What the keys are typed into.

use std::path::PathBuf;

use tui_input::Input;

use crate::view::CommandParser;
use crate::workspace::Hits;

/// What has the keyboard.
pub enum Mode {
    /// The list or the details. Each key is an action.
    Browse,
    Filter(Input),
    Find(Finder),
    Prompt(Prompt),
    Help {
        scroll: usize,
    },
}

/// The state of the finder.
#[derive(Default)]
pub struct Finder {
    pub input: Input,
    pub hits: Hits,
    pub cursor: usize,
}

/// A question in the footer, and the answer so far.
pub struct Prompt {
    pub question: Question,
    pub text: String,
    pub input: Input,
}

/// What a prompt asks for.
pub enum Question {
    /// The argument of a view's command.
    Argument(CommandParser),
    ExportPath,
    MayOverwrite(PathBuf),
    MayQuit,
}

impl Question {
    /// Whether one key answers it, without Enter.
    pub fn is_yes_or_no(&self) -> bool {
        matches!(self, Question::MayOverwrite(_) | Question::MayQuit)
    }
}
