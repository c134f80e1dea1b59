//! What a reader has to say about one input.

/// Where in an input something is wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileLocation {
    File,
    Line(usize),
    Offset(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub location: FileLocation,
    pub message: String,
}

impl Note {
    /// In the `file:line: message` form that editors follow.
    pub fn at(&self, path: &str) -> String {
        match self.location {
            FileLocation::File => format!("{path}: {}", self.message),
            FileLocation::Line(line) => format!("{path}:{line}: {}", self.message),
            FileLocation::Offset(offset) => format!("{path}: at offset {offset}: {}", self.message),
        }
    }
}

/// Why a whole input gave nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub note: Note,
    /// Interrupted builds leave such files behind, so one among good inputs is only a warning.
    pub cut_off: bool,
}

impl Fault {
    pub fn new(location: FileLocation, message: impl Into<String>) -> Self {
        Fault {
            note: Note {
                location,
                message: message.into(),
            },
            cut_off: false,
        }
    }

    pub fn file(message: impl ToString) -> Self {
        Fault::new(FileLocation::File, message.to_string())
    }

    pub fn line(line: usize, message: impl Into<String>) -> Self {
        Fault::new(FileLocation::Line(line), message)
    }

    pub fn cut_off(self) -> Self {
        Fault {
            cut_off: true,
            ..self
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub records: usize,
    pub skipped: usize,
    pub warnings: Vec<Note>,
}

impl Log {
    /// A file of damaged lines should not bury the terminal; `skipped` still counts them all.
    const KEPT: usize = 20;

    pub fn skip(&mut self, line: usize, message: impl std::fmt::Display) {
        let note = Note {
            location: FileLocation::Line(line),
            message: format!("record skipped: {message}"),
        };
        // Two subjects may read one file, and meet the same damage.
        if !self.warnings.contains(&note) {
            self.skipped += 1;
            self.warn(note.location, note.message);
        }
    }

    pub fn warn(&mut self, location: FileLocation, message: impl Into<String>) {
        if self.warnings.len() < Self::KEPT {
            self.warnings.push(Note {
                location,
                message: message.into(),
            });
        }
    }
}
