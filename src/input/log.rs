//! What a reader has to say about one input: warnings in a [`Log`], or the [`Fault`] that stopped it.

use std::fmt::Display;

/// Where in an input something is wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileLocation {
    /// The input as a whole.
    File,
    /// A line of a text file, counted from 1.
    Line(usize),
    /// A byte offset in a binary file.
    Offset(usize),
}

/// A message for the user about one location in an input.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub location: FileLocation,
    pub message: String,
}

impl Note {
    /// The note about the input at `path`, in the `file:line: message` form that editors follow.
    pub fn at(&self, path: &str) -> String {
        let message = &self.message;
        match self.location {
            FileLocation::File => format!("{path}: {message}"),
            FileLocation::Line(line) => format!("{path}:{line}: {message}"),
            FileLocation::Offset(offset) => format!("{path}: at offset {offset}: {message}"),
        }
    }
}

/// The reason why a whole input gave nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub note: Note,
    /// Whether the input ends too early.
    ///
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

    /// A fault of the input as a whole.
    pub fn file(message: impl ToString) -> Self {
        Fault::new(FileLocation::File, message.to_string())
    }

    /// A fault in one line, counted from 1.
    pub fn line(line: usize, message: impl Into<String>) -> Self {
        Fault::new(FileLocation::Line(line), message)
    }

    /// Marks the fault as that of an input that ends too early.
    pub fn cut_off(self) -> Self {
        Fault {
            cut_off: true,
            ..self
        }
    }
}

/// The account of reading one input: how many records were good, and what was wrong with the others.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// How many records were read.
    pub records: usize,
    /// How many records were damaged and left out, whether or not their warnings were kept.
    pub skipped: usize,
    /// Where the first record was skipped, and why.
    pub first_skip: Option<Note>,
    /// A part of unknown size is missing, so no check can pass on what was read.
    pub has_loss: bool,
    /// The first few warnings.
    pub warnings: Vec<Note>,
}

impl Log {
    /// How many warnings are kept. A file of damaged lines should not bury the terminal.
    const MOST_WARNINGS: usize = 20;

    /// Counts the record at `line` as left out, and warns of it with `message` as the reason.
    pub fn skip(&mut self, line: usize, message: impl Display) {
        self.skip_at(FileLocation::Line(line), message);
    }

    /// As [`Log::skip`], for a record of any kind of file.
    pub fn skip_at(&mut self, location: FileLocation, message: impl Display) {
        self.skipped += 1;
        self.first_skip.get_or_insert_with(|| Note {
            location,
            message: message.to_string(),
        });
        self.warn(location, format!("record skipped: {message}"));
    }

    /// Warns that a part of unknown size is missing.
    pub fn warn_of_loss(&mut self, location: FileLocation, message: impl Into<String>) {
        self.has_loss = true;
        self.warn(location, message);
    }

    /// Adds a warning, unless there are many already.
    pub fn warn(&mut self, location: FileLocation, message: impl Into<String>) {
        if self.warnings.len() < Self::MOST_WARNINGS {
            self.warnings.push(Note {
                location,
                message: message.into(),
            });
        }
    }
}
