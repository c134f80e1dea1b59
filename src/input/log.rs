//! What a reader has to say about one input.

/// Where in an input something is wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    File,
    Line(usize),
    Offset(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub place: Place,
    pub message: String,
}

impl Note {
    /// In the `file:line: message` form that editors follow.
    pub fn at(&self, path: &str) -> String {
        match self.place {
            Place::File => format!("{path}: {}", self.message),
            Place::Line(line) => format!("{path}:{line}: {}", self.message),
            Place::Offset(offset) => format!("{path}: at offset {offset}: {}", self.message),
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
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Fault { note: Note { place, message: message.into() }, cut_off: false }
    }

    pub fn file(message: impl ToString) -> Self {
        Fault::new(Place::File, message.to_string())
    }

    pub fn line(line: usize, message: impl Into<String>) -> Self {
        Fault::new(Place::Line(line), message)
    }

    pub fn cut_off(self) -> Self {
        Fault { cut_off: true, ..self }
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
        let note = Note { place: Place::Line(line), message: format!("record skipped: {message}") };
        // Two subjects may read one file, and meet the same damage.
        if !self.warnings.contains(&note) {
            self.skipped += 1;
            self.warn(note.place, note.message);
        }
    }

    pub fn warn(&mut self, place: Place, message: impl Into<String>) {
        if self.warnings.len() < Self::KEPT {
            self.warnings.push(Note { place, message: message.into() });
        }
    }
}
