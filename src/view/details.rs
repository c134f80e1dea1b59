//! The text that stands beside the selected row.

use super::syntax::Token;
use super::{Link, Tone};
use crate::symbols::{Name, Position};

/// A list in the details shows so many lines, and counts the rest.
const MOST_LISTED: usize = 200;

/// The labels of fields are padded to this width, so that their values line up.
const LABEL_WIDTH: usize = 11;

/// One line of the details, or a note above a view's rows.
#[derive(Clone, Default)]
pub struct Line {
    /// Stands in front; wrapped text hangs below the end of it.
    pub lead: String,
    pub lead_tone: Tone,
    pub text: String,
    pub tone: Tone,
    /// Set against the right edge. A line that has one is shortened like a name instead of wrapped.
    pub trail: Option<String>,
    pub link: Option<Link>,
    /// The function that the line is about.
    pub function: Option<Name>,
    /// The place in the source that the line is about.
    pub position: Option<Position>,
    /// Set if the text is a line of source code, which is coloured by these.
    pub tokens: Option<Vec<Token>>,
}

impl Line {
    pub fn new(text: impl Into<String>, tone: Tone) -> Self {
        Line {
            text: text.into(),
            tone,
            ..Line::default()
        }
    }

    /// One line of a list, such as a frame of a stack.
    pub fn item(text: impl Into<String>, trail: impl Into<String>) -> Self {
        Line {
            trail: Some(trail.into()),
            ..Line::new(text, Tone::Plain)
        }
    }

    /// A value behind its label.
    pub fn field(label: &str, value: impl Into<String>) -> Self {
        Line::new(value, Tone::Plain).lead(format!("{label:<LABEL_WIDTH$} "), Tone::Faint)
    }

    /// An item of a list that names a function.
    pub fn function(name: &Name, trail: impl Into<String>) -> Self {
        Line {
            function: Some(name.clone()),
            ..Line::item(name.readable(), trail)
        }
    }

    pub fn lead(self, lead: impl Into<String>, lead_tone: Tone) -> Self {
        Line {
            lead: lead.into(),
            lead_tone,
            ..self
        }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Line { tone, ..self }
    }

    pub fn link(self, link: impl Into<Option<Link>>) -> Self {
        Line {
            link: link.into(),
            ..self
        }
    }

    pub fn at(self, position: Option<Position>) -> Self {
        Line { position, ..self }
    }
}

/// All that is said of one row. The first line is its title.
#[derive(Clone, Default)]
pub struct Details {
    pub lines: Vec<Line>,
    /// The lines that copying the row gives, if they are of more use than its name.
    pub to_copy: Vec<String>,
}

impl Details {
    pub fn titled(title: &str) -> Self {
        Details {
            lines: vec![Line::new(title, Tone::Strong)],
            to_copy: Vec::new(),
        }
    }

    /// Starts with the full name, which the row may have had to shorten.
    pub fn of(name: &Name) -> Self {
        let mut details = Details::titled(name.readable());
        if name.symbol() != name.readable() {
            details.push(Line::item(name.symbol(), "").tone(Tone::Faint));
        }
        details
    }

    pub fn push(&mut self, line: Line) {
        self.lines.push(line);
    }

    pub fn field(&mut self, label: &str, value: impl ToString) {
        self.push(Line::field(label, value.to_string()));
    }

    /// Adds a field if there is a value for it.
    pub fn field_if(&mut self, label: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            self.field(label, value);
        }
    }

    pub fn say(&mut self, tone: Tone, text: impl Into<String>) {
        self.push(Line::new(text, tone));
    }

    /// Adds other details below these, after a blank line.
    pub fn append(&mut self, other: Details) {
        if !self.lines.is_empty() && !other.lines.is_empty() {
            self.push(Line::default());
        }
        self.lines.extend(other.lines);
    }

    /// Puts lines where they are read first.
    pub fn insert_below_title(&mut self, lines: impl IntoIterator<Item = Line>) {
        let below_title = self.lines.len().min(1);
        self.lines.splice(below_title..below_title, lines);
    }

    pub fn heading(&mut self, title: impl Into<String>) {
        if !self.lines.is_empty() {
            self.push(Line::default());
        }
        self.say(Tone::Strong, title);
    }

    /// Lists the first of `lines` under a heading, and says how many more there are.
    pub fn list(&mut self, title: impl Into<String>, lines: impl ExactSizeIterator<Item = Line>) {
        let count = lines.len();
        if count > 0 {
            self.heading(title);
            self.lines.extend(lines.take(MOST_LISTED));
        }
        if count > MOST_LISTED {
            self.say(Tone::Faint, format!("and {} more", count - MOST_LISTED));
        }
    }
}
