//! What became of each input.

use std::fmt;
use std::path::PathBuf;

use crate::input::{Fault, FileLocation, Log, Origin};
use crate::loading::Purpose;
use crate::view::{PaneId, format};

/// One input, which is a file, a section of one or a member of an archive, and what became of it.
#[derive(Clone, Debug)]
pub struct Source {
    /// As shown to the user.
    pub path: String,
    /// The file that holds it. `None` for standard input and the demo.
    pub file: Option<PathBuf>,
    /// The user named it; it did not merely lie in a directory. Only then is it an error to be of no use.
    pub named: bool,
    pub formats: Vec<SourceFormat>,
    /// The pane that shows most of it.
    pub pane: Option<PaneId>,
    pub log: Log,
    pub state: LoadState,
}

/// A format that was found in an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceFormat {
    pub name: &'static str,
    pub purpose: Purpose,
}

/// Whether an input was loaded, and if not, why.
#[derive(Clone, Debug)]
pub enum LoadState {
    Loaded,
    /// It is not for us, as most files of a build directory are not.
    PassedOver(PassedOver),
    /// It is meant for us, but of no use.
    Failed(Fault),
}

/// Why an input is not for us.
#[derive(Clone, Debug, PartialEq)]
pub enum PassedOver {
    /// It is text, and none of it is of a known format. So is the log of a build without warnings.
    NothingFound,
    /// It repeats the input with this path, which counts in its place.
    Duplicate(String),
    /// The input with this path is a newer version of it, and counts in its place.
    Older(String),
    /// A compiler wrote it, but it is no part of the build or only repeats one, as the words say.
    Scaffolding(&'static str),
    /// It is an object or a program whose code cannot be read, as the words say.
    OtherCode(String),
    /// Any other reason, in words for the user.
    Because(String),
}

impl PassedOver {
    pub fn because(reason: impl Into<String>) -> Self {
        PassedOver::Because(reason.into())
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PassedOver::NothingFound => {
                formatter.write_str("no compiler output that passlens reads was found in it")
            }
            PassedOver::Duplicate(original) => write!(formatter, "a duplicate of {original}"),
            PassedOver::Older(newer) => write!(
                formatter,
                "left out, since {newer} has the same module and is newer"
            ),
            PassedOver::Scaffolding(reason) => formatter.write_str(reason),
            PassedOver::OtherCode(reason) | PassedOver::Because(reason) => {
                formatter.write_str(reason)
            }
        }
    }
}

impl Source {
    pub fn new(origin: &Origin, named: bool) -> Self {
        Source {
            path: origin.label(),
            file: origin.holder().map(Into::into),
            named,
            formats: Vec::new(),
            pane: None,
            log: Log::default(),
            state: LoadState::Loaded,
        }
    }

    pub fn is_loaded(&self) -> bool {
        matches!(self.state, LoadState::Loaded)
    }

    pub fn is_passed_over(&self) -> bool {
        matches!(self.state, LoadState::PassedOver(_))
    }

    pub fn is_duplicate(&self) -> bool {
        self.is_older() || matches!(self.state, LoadState::PassedOver(PassedOver::Duplicate(_)))
    }

    fn is_older(&self) -> bool {
        matches!(self.state, LoadState::PassedOver(PassedOver::Older(_)))
    }

    /// Whether it was passed over although a compiler may have written it.
    pub fn is_other_output(&self) -> bool {
        let is_scaffolding = matches!(
            self.state,
            LoadState::PassedOver(PassedOver::Scaffolding(_))
        );
        is_scaffolding || self.is_duplicate() || self.is_other_code()
    }

    /// Whether it is an object or a program that was passed over, such as one with no symbols.
    pub fn is_other_code(&self) -> bool {
        matches!(self.state, LoadState::PassedOver(PassedOver::OtherCode(_)))
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state, LoadState::Failed(_))
    }

    pub fn format_names(&self) -> Vec<&'static str> {
        self.formats.iter().map(|format| format.name).collect()
    }

    /// Whether one of its formats has this purpose.
    pub fn serves(&self, purpose: Purpose) -> bool {
        self.formats.iter().any(|format| format.purpose == purpose)
    }

    /// Whether the user asked for this input, and it cannot be used.
    pub fn is_error(&self) -> bool {
        match &self.state {
            LoadState::Loaded => false,
            LoadState::PassedOver(_) => self.named && !self.is_duplicate(),
            LoadState::Failed(fault) => self.named && !fault.cut_off,
        }
    }

    /// Why it was not loaded, after its path.
    pub fn problem(&self) -> Option<String> {
        match &self.state {
            LoadState::Loaded => None,
            LoadState::PassedOver(reason) => Some(format!("{}: {reason}", self.path)),
            LoadState::Failed(fault) => Some(fault.note.at(&self.path)),
        }
    }

    /// Turns the line numbers of the text that was read into those of its file.
    pub fn renumber_lines(&mut self, in_file: impl Fn(usize) -> usize) {
        let shift = |location: &mut FileLocation| {
            if let FileLocation::Line(line) = location {
                *line = in_file(*line);
            }
        };
        for note in &mut self.log.warnings {
            shift(&mut note.location);
        }
        if let LoadState::Failed(fault) = &mut self.state {
            shift(&mut fault.note.location);
        }
    }

    /// All that the user should hear of it, each line after its path.
    pub fn warnings(&self) -> Vec<String> {
        let notes = self.log.warnings.iter();
        let mut warnings: Vec<String> = notes.map(|note| note.at(&self.path)).collect();
        if self.log.skipped > warnings.len() {
            let skipped = format::counted(self.log.skipped, "record");
            warnings.push(format!("{}: {skipped} skipped in all", self.path));
        }
        if self.named || self.has_failed() || self.is_older() {
            warnings.extend(self.problem());
        }
        warnings
    }
}
