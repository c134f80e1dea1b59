//! The Overview's line on what changed most in a compared view.

use super::status::{self, RowStatus};
use crate::view::{Kind, RowId, Tone, Value, View};

/// A line on a compared view's first row, which is its largest change.
pub struct LargestChange {
    pub tone: Tone,
    pub text: String,
    /// The key of that row. `None` if nothing changed.
    pub row: Option<String>,
}

/// `rows_are` is what the view's rows are called, such as `Frames`.
pub fn largest_change(view: &View, rows_are: &str, older_builds: usize) -> LargestChange {
    let rows = view.rows.children(None);
    let has_changed = |row: &RowId| view.rows.status(*row) != Some(RowStatus::Same);
    let Some(row) = rows.first().copied().filter(has_changed) else {
        return LargestChange {
            tone: Tone::Good,
            text: format!("{rows_are}: no change"),
            row: None,
        };
    };
    let mut text = format!("{rows_are}: {}", short_name(view, row));
    if let Some(column) = most_telling_column(view, row) {
        // The change of a row that came or went is its whole figure, and no growth.
        let status = match view.rows.status(row) {
            Some(RowStatus::Added) => "added, ",
            Some(RowStatus::Removed) => "removed, ",
            _ => "",
        };
        text += &format!(" ({status}{})", view.text(row, column, false));
    }
    let tally = status::summarise(rows.iter().filter_map(|&row| view.rows.status(row)));
    text += &format!(" first; {tally}");

    let is_timed = view
        .difference_column()
        .is_some_and(|column| view.columns[column].kind == Kind::Seconds);
    // One older build gives no noise floor.
    let may_be_noise = is_timed && older_builds == 1;
    if may_be_noise {
        text += ", noise included";
    }
    LargestChange {
        tone: if may_be_noise {
            Tone::Plain
        } else {
            Tone::Warning
        },
        text,
        row: Some(view.key(row)),
    }
}

/// A function without its parameters, or a path without its folders.
fn short_name(view: &View, row: RowId) -> String {
    if let Some(function) = view.function(row) {
        return function.brief();
    }
    let label = view.label(row);
    label.rsplit('/').next().unwrap_or_default().to_owned()
}

/// The ways in which a cell can show a change, the most telling first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Telling {
    FlippedVerdict,
    Difference,
    TwoFigures,
}

/// The column that best shows how a row has changed.
pub fn most_telling_column(view: &View, row: RowId) -> Option<usize> {
    let mut candidates = Vec::new();
    for (index, column) in view.visible_columns() {
        let telling = match view.rows.cell(row, index) {
            Value::Change(_) if column.is_numeric() => Telling::TwoFigures,
            Value::Change(_) => Telling::FlippedVerdict,
            Value::Delta(_) => Telling::Difference,
            _ => continue,
        };
        candidates.push((telling, index));
    }
    candidates.into_iter().min().map(|(_, index)| index)
}
