//! A row of any view in one line, where its column headings are out of sight.

use super::mentions::SectionView;
use crate::symbols::Name;
use crate::symbols::signature::brief;
use crate::view::compare::RowStatus;
use crate::view::{Column, InSentence, Kind, RowId, Value, View};

/// So many of a row's children are named before the list is cut.
const MOST_NAMED: usize = 4;

/// A row in one line.
pub struct RowLine {
    /// Its main figure, which has a column of its own.
    pub figure: String,
    /// The rest of its cells.
    pub text: String,
}

/// Puts a row in one line. `about` is the page's function, if the row is directly of it.
pub fn of(section: &SectionView, row: RowId, about: Option<&Name>) -> RowLine {
    let view = &section.view;
    let mut sentence = Sentence {
        view,
        row,
        about,
        figure: Vec::new(),
        parts: Vec::new(),
        sign: String::new(),
    };
    for (index, column) in view.visible_columns() {
        sentence.add_cell(index, column);
    }
    if about.is_some() && section.page_section.is_open {
        sentence.parts.extend(named_children(view, row));
    }
    RowLine {
        figure: sentence.figure.join(" "),
        text: sentence.parts.join(" · "),
    }
}

/// The line for one row, while it is put together.
struct Sentence<'a> {
    view: &'a View,
    row: RowId,
    about: Option<&'a Name>,
    /// The row's main figure, perhaps after `≥`.
    figure: Vec<String>,
    parts: Vec<String>,
    /// A sign that waits for the next part.
    sign: String,
}

impl Sentence<'_> {
    fn add_cell(&mut self, index: usize, column: &Column) {
        if column.in_sentence == InSentence::Omitted {
            return;
        }
        let value = self.view.rows.cell(self.row, index);
        let text = self.view.text(self.row, index, false);
        if !self.is_worth_saying(column, &value, &text) {
            return;
        }
        let figure_column = self.view.figure_column();
        if Some(index) == figure_column {
            self.add_figure(column, text);
            return;
        }
        match column.in_sentence {
            InSentence::MinimumMark if Some(index) < figure_column => self.figure.push("≥".into()),
            InSentence::MinimumMark => {
                if let Some(last) = self.parts.last_mut() {
                    last.push_str(" or more");
                }
            }
            InSentence::Sign => self.sign = text + " ",
            _ => {
                let part = self.wording(column, &value, text);
                self.parts.push(std::mem::take(&mut self.sign) + &part);
            }
        }
    }

    fn is_worth_saying(&self, column: &Column, value: &Value, text: &str) -> bool {
        let is_in_both_builds = matches!(
            self.view.rows.status(self.row),
            Some(RowStatus::Changed | RowStatus::Same)
        );
        match value {
            Value::Unknown => false,
            Value::Position(_) => column.in_sentence == InSentence::Titled,
            // The figures show such a status already.
            Value::Code(..) if is_in_both_builds => false,
            _ => !text.is_empty() && self.about.is_none_or(|name| name.readable() != text),
        }
    }

    fn add_figure(&mut self, column: &Column, text: String) {
        // A size or a time has its unit with it.
        let needs_title = column.kind == Kind::Count || column.in_sentence == InSentence::Titled;
        if needs_title && self.about.is_some() {
            self.parts.insert(0, column.title.to_lowercase());
        }
        self.figure.push(text);
    }

    fn wording(&self, column: &Column, value: &Value, text: String) -> String {
        let is_titled = match column.in_sentence {
            InSentence::Titled => true,
            InSentence::TitledInTopRow => self.about.is_some(),
            _ => column.is_numeric(),
        };
        match value {
            Value::Name(name) if self.about.is_none() => name.brief(),
            Value::Delta(_) => text,
            _ if is_titled => format!("{} {text}", column.title.to_lowercase()),
            _ => text,
        }
    }
}

/// The first few children of a row, such as the functions on a path.
fn named_children(view: &View, row: RowId) -> Option<String> {
    let is_removed = |row| {
        matches!(
            view.rows.status(row),
            Some(RowStatus::Removed | RowStatus::NotReported)
        )
    };
    let mut names = Vec::new();
    for &child in view.rows.children(Some(row)) {
        // What only the baseline had is no step of the present path.
        let is_gone = is_removed(child) && !is_removed(row);
        if is_gone || view.rows.is_explanation(child) {
            continue;
        }
        if names.len() == MOST_NAMED {
            names.push("…".to_owned());
            break;
        }
        names.push(brief(view.rows.cell(child, view.label_column()).words()));
    }
    if names.is_empty() {
        return None;
    }
    let is_path = view.comparing.ordered_from.is_some();
    Some(names.join(if is_path { " › " } else { ", " }))
}
