//! The lines of a source file with their marks, as the source view shows them.

use std::path::PathBuf;

use super::syntax::{Highlighter, Token};
use super::{Kind, Mark, MarkKind, Prominence, RowId, Value, View, format};

/// A source file with what is known of each line. Its view has a top row for each line, and below that its marks.
pub struct Listing {
    /// Where the file is on this machine, if it is.
    pub path: Option<PathBuf>,
    /// In order. Where the file has no text for them, only the lines with marks are there.
    pub lines: Vec<ListedLine>,
    /// How much room the margin could use.
    pub margin: MarginSize,
}

/// One line of a listing.
pub struct ListedLine {
    pub number: u32,
    /// It is harmless, and has blanks for its tabs.
    pub code: String,
    /// The state of the colouring at its start.
    pub highlighter: Highlighter,
    /// The most prominent first, with those of one kind together.
    pub marks: Vec<Mark>,
}

/// What the margin says of a line's marks of one kind, as in `140 B inlined`.
pub struct Tag {
    pub figure: String,
    pub kind: &'static MarkKind,
}

/// The most tags of any line, and the most characters of any figure and word.
#[derive(Clone, Copy, Default)]
pub struct MarginSize {
    pub tags: usize,
    pub figure: usize,
    pub word: usize,
}

/// What a row of a listing's view shows.
#[derive(Clone, Copy)]
pub struct ListedRow<'a> {
    pub line: &'a ListedLine,
    /// `None` for the line itself.
    pub mark: Option<&'a Mark>,
}

impl Listing {
    pub fn new(path: Option<PathBuf>, lines: Vec<ListedLine>) -> Self {
        let mut margin = MarginSize::default();
        for line in &lines {
            let tags = line.tags();
            margin.tags = margin.tags.max(tags.len());
            for tag in tags.into_iter().chain(line.marks.iter().map(Tag::of_one)) {
                margin.figure = margin.figure.max(tag.figure.chars().count());
                margin.word = margin.word.max(tag.kind.word.chars().count());
            }
        }
        Listing {
            path,
            lines,
            margin,
        }
    }

    /// What a row of `view` shows, which must be this listing's view.
    pub fn row(&self, view: &View, row: RowId) -> ListedRow<'_> {
        let parent = view.rows.parent(row);
        let line = &self.lines[parent.unwrap_or(row).index()];
        let mark = parent.and_then(|parent| {
            let mut siblings = view.rows.children(Some(parent)).iter();
            line.marks.get(siblings.position(|&other| other == row)?)
        });
        ListedRow { line, mark }
    }

    /// The index of the line with this number, or else of the nearest one before it.
    pub fn index_of(&self, number: u32) -> usize {
        let after = self.lines.partition_point(|line| line.number <= number);
        after.saturating_sub(1)
    }
}

impl ListedLine {
    pub fn tokens(&self) -> Vec<Token> {
        self.highlighter.clone().line(&self.code)
    }

    /// A tag for each kind of mark, the most prominent first.
    pub fn tags(&self) -> Vec<Tag> {
        let kinds = self.marks.chunk_by(|one, other| one.kind == other.kind);
        kinds.map(Tag::of_several).collect()
    }
}

impl<'a> ListedRow<'a> {
    /// The row's own mark, or the most prominent one of its line.
    pub fn main_mark(self) -> Option<&'a Mark> {
        self.mark.or(self.line.marks.first())
    }

    pub fn is_routine(self) -> bool {
        self.main_mark()
            .is_some_and(|mark| mark.kind.prominence == Prominence::Routine)
    }
}

impl Tag {
    pub fn of_one(mark: &Mark) -> Self {
        let kind = mark.kind;
        let figure = match mark.amount {
            Some(amount) => amount_text(kind, amount, mark.is_minimum),
            None => kind.sign.to_owned(),
        };
        Tag { figure, kind }
    }

    /// The tag of marks of one kind. There is at least one.
    fn of_several(marks: &[Mark]) -> Self {
        let kind = marks[0].kind;
        let amounts = marks
            .iter()
            .filter_map(|mark| Some(mark.amount? - mark.overlap));
        let total = if kind.is_added {
            amounts.reduce(|sum, amount| sum + amount)
        } else {
            amounts.reduce(f64::max)
        };
        let figure = match total {
            Some(total) => amount_text(kind, total, marks.iter().any(|mark| mark.is_minimum)),
            None if marks.len() == 1 => kind.sign.to_owned(),
            None => format!("{}{}", kind.sign, format::count(marks.len() as u64)),
        };
        Tag { figure, kind }
    }
}

impl std::fmt::Display for Tag {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text = format!("{} {}", self.figure, self.kind.word);
        formatter.pad(text.trim_start())
    }
}

fn amount_text(kind: &MarkKind, amount: f64, is_minimum: bool) -> String {
    let value = match kind.unit {
        Kind::Size | Kind::Count => Value::Int(amount as i128),
        _ => Value::Real(amount),
    };
    let sign = if is_minimum { "≥" } else { "" };
    let raw_names = false;
    format!("{sign}{}", format::cell(&value, kind.unit, raw_names))
}

/// A mark in one line, with how many equal ones it stands for.
pub fn sentence(mark: &Mark) -> String {
    let text = mark.row.text();
    if mark.count < 2 {
        return text;
    }
    let count = format::count(mark.count);
    format!("{text} · {count} {}", mark.kind.several)
}
