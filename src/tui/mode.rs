//! What the keys are typed into.

use std::path::PathBuf;

use tui_input::Input;

use super::finder::Finder;
use super::palette::Palette;
use super::trial::Consent;
use crate::view::CommandParser;

/// What has the keyboard.
pub enum Mode {
    /// The list or the details. Each key is an action.
    Browse,
    Filter(Input),
    Find(Finder),
    Palette(Palette),
    Prompt(Prompt),
    Consent(Consent),
    Help {
        scroll: usize,
    },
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
    /// The flags to try on the units with these names.
    TrialFlags(Vec<String>),
    MayOverwrite(PathBuf),
    MayQuit,
}

impl Question {
    /// Whether one key answers it, without Enter.
    pub fn is_yes_or_no(&self) -> bool {
        matches!(self, Question::MayOverwrite(_) | Question::MayQuit)
    }
}
