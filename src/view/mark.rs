//! What a subject says of single lines of the program's source, for the margin of the source view.

use std::sync::Arc;

use super::{Details, Kind, Link, Tone};
use crate::symbols::{Name, Position, path_from_end};

/// How much a kind of mark asks for attention, the most first. A narrow margin shows only the first of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prominence {
    Foremost,
    Notable,
    Usual,
    /// There are so many that stepping from mark to mark passes over them.
    Routine,
}

/// A kind of mark, such as a frame or a missed call. Each subject declares its own as constants.
#[derive(Debug, PartialEq)]
pub struct MarkKind {
    /// It follows the figure in the margin, as in `88 B frame`, and so is short.
    pub word: &'static str,
    pub tone: Tone,
    pub prominence: Prominence,
    /// What stands in the margin, before their number, for marks without an amount.
    pub sign: &'static str,
    /// How an amount reads.
    pub unit: Kind,
    /// Whether amounts are added up. If not, the largest is taken, as of the instances of a template.
    pub is_added: bool,
    /// What several equal marks are called, as in `3 copies`.
    pub several: &'static str,
}

impl MarkKind {
    /// A kind whose amounts are bytes, and are added up.
    pub const fn new(word: &'static str, tone: Tone, prominence: Prominence) -> Self {
        MarkKind {
            word,
            tone,
            prominence,
            sign: "",
            unit: Kind::Size,
            is_added: true,
            several: "times",
        }
    }

    pub const fn sign(self, sign: &'static str) -> Self {
        MarkKind { sign, ..self }
    }

    pub const fn unit(self, unit: Kind) -> Self {
        MarkKind { unit, ..self }
    }

    pub const fn largest(self) -> Self {
        MarkKind {
            is_added: false,
            ..self
        }
    }

    pub const fn several(self, several: &'static str) -> Self {
        MarkKind { several, ..self }
    }
}

/// The row of a subject that a mark stands for. A header may have a great many, so it is asked only when needed.
pub trait MarkedRow: Send + Sync {
    /// The row in one line, without the word of its kind.
    fn text(&self) -> String;
    fn link(&self) -> Link;
    fn details(&self) -> Details;
}

/// One thing that a subject knows of one place in the source.
pub struct Mark {
    pub kind: &'static MarkKind,
    /// With the file as its input spells it.
    pub position: Position,
    /// The path of that input. It tells which file a relative path means, and how old the mark is.
    pub input: Option<Arc<str>>,
    /// Marks of one kind and place become one if this is equal too, as the copies of one inlined call do.
    pub about: Arc<str>,
    pub function: Option<Name>,
    /// The position is where `function` is defined.
    pub is_definition: bool,
    /// The position is where `function` is called.
    pub is_call: bool,
    pub amount: Option<f64>,
    pub is_minimum: bool,
    /// The part of the amount that another mark of the line includes, and that the margin must not add again.
    pub overlap: f64,
    /// How many equal marks it stands for.
    pub count: u64,
    pub row: Box<dyn MarkedRow>,
}

impl Mark {
    pub fn new(kind: &'static MarkKind, position: Position, row: impl MarkedRow + 'static) -> Self {
        Mark {
            kind,
            position,
            input: None,
            about: Arc::default(),
            function: None,
            is_definition: false,
            is_call: false,
            amount: None,
            is_minimum: false,
            overlap: 0.0,
            count: 1,
            row: Box::new(row),
        }
    }

    /// Says that the mark is at the definition of a function, and is about that function alone.
    pub fn defining(self, function: &Name) -> Self {
        Mark {
            about: function.symbol().into(),
            function: Some(function.clone()),
            is_definition: true,
            ..self
        }
    }
}

/// The name of a source file without its folders. Subjects give the marks of every file of that name.
pub struct FileName(String);

impl FileName {
    pub fn of(path: &str) -> Self {
        FileName(path_from_end(path).next().unwrap_or_default().to_owned())
    }

    /// A quick test that passes every text which holds a position in such a file.
    pub fn is_mentioned_in(&self, text: &str) -> bool {
        text.contains(&self.0)
    }

    /// Whether a position is on a line of a file of this name. Windows spells one name in either case.
    pub fn holds(&self, position: &Position) -> bool {
        position.line > 0 && position.file_name().eq_ignore_ascii_case(&self.0)
    }
}
