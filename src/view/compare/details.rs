//! What changed in one row, above its usual details.

use super::comparison::{Comparison, Pair};
use super::status::RowStatus;
use super::{change, noise};
use crate::view::{Column, Compared, Details, Kind, Line, Shown, Tone, Value, View, format};

pub fn of(comparison: &Comparison, pair: &Pair) -> Details {
    let mut details = comparison
        .of_shown_row(pair, View::details)
        .unwrap_or_default();
    if let Some(measure) = comparison.measure
        && comparison.has_runs()
    {
        details.list("Runs", run_lines(comparison, pair, measure).into_iter());
    }
    details.insert_below_title(change_lines(comparison, pair));
    details
}

/// A line for each build, with the row's measure in it.
fn run_lines(comparison: &Comparison, pair: &Pair, measure: usize) -> Vec<Line> {
    let kind = comparison.column(measure).kind;
    let step = noise::step(comparison, pair);
    let mut lines = Vec::new();
    for (index, side) in comparison.sides.iter().enumerate() {
        let lead = if step == Some(index) {
            "stepped "
        } else {
            "        "
        };
        let figure = format::cell(&comparison.cell(pair, index, measure), kind, false);
        lines.push(Line::item(&side.label, figure).lead(lead, Tone::Warning));
    }
    lines
}

fn change_lines(comparison: &Comparison, pair: &Pair) -> Vec<Line> {
    let baseline = &comparison.sides[comparison.baseline()].label;
    let text = match pair.status {
        RowStatus::Changed | RowStatus::Same => return changed_cell_lines(comparison, pair),
        RowStatus::Added if comparison.is_unreported(pair, comparison.baseline()) => {
            format!("Not reported in {baseline}, where it may have been just under the limit.")
        }
        RowStatus::Added => format!("Added since {baseline}."),
        RowStatus::Removed => format!("Removed. This is how it was in {baseline}."),
        RowStatus::NotReported => format!(
            "Not reported now, which does not say that it is gone. This is how it was in {baseline}."
        ),
    };
    vec![Line::new(text, Tone::Warning)]
}

/// A line for each cell that is not as it was. A row that counts as the same may still have figures within the noise.
fn changed_cell_lines(comparison: &Comparison, pair: &Pair) -> Vec<Line> {
    let columns = &comparison.view().columns;
    let is_same = pair.status == RowStatus::Same;
    let tone = if is_same { Tone::Faint } else { Tone::Warning };
    let mut changes = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        if !gets_a_line(column, columns) || (is_same && !column.is_numeric()) {
            continue;
        }
        let Some(text) = describe_change(comparison, pair, index) else {
            continue;
        };
        let change = (label(column), text);
        // A figure may have one column for people and one for programs.
        if !changes.contains(&change) {
            changes.push(change);
        }
    }
    let line = |(label, text): (String, String)| Line::field(&label, text).tone(tone);
    changes.into_iter().map(line).collect()
}

fn gets_a_line(column: &Column, all: &[Column]) -> bool {
    if column.compared == Compared::Renumbered {
        return false;
    }
    match column.shown {
        Shown::Everywhere | Shown::ToPeople => {
            !column.title.is_empty() && (column.is_compared() || column.kind == Kind::Text)
        }
        Shown::ToPrograms => column.is_compared() && !repeats_a_label(column, all),
        Shown::Nowhere => false,
    }
}

/// Whether the line of a column for programs would have the same label as another column's.
///
/// A view may give one fact twice: as a code for programs under `cause`, and in words for people under `Cause`. The
/// title of a column for programs is its key, which `label` capitalises, so the details would have two lines called
/// "Cause". Only the one in words is kept.
fn repeats_a_label(column: &Column, all: &[Column]) -> bool {
    all.iter()
        .any(|other| other.title != column.title && other.title.eq_ignore_ascii_case(column.title))
}

/// A column's title as words with a capital, since that of a column for programs is a JSON key.
fn label(column: &Column) -> String {
    let words = column.title.replace('_', " ");
    let mut characters = words.chars();
    match characters.next() {
        Some(first) => first.to_uppercase().chain(characters).collect(),
        None => String::new(),
    }
}

/// How a cell has changed, as in `104 → 208 (+104, +100.0%)`. `None` if it has not.
fn describe_change(comparison: &Comparison, pair: &Pair, column: usize) -> Option<String> {
    let before = comparison.baseline_cell(pair, column);
    let now = comparison.present_cell(pair, column);
    if change::is_equal(&before, &now) {
        return None;
    }
    if let Value::List(items) = &before {
        let names: Vec<String> = items.iter().map(item_name).collect();
        return Some(format!("was {}", names.join(" › ")));
    }
    let kind = comparison.column(column).kind;
    let text = |value: &Value| format::cell(value, kind, false);
    let difference = change::difference(comparison, pair, column);
    if difference == Value::Unknown {
        return Some(text(&Value::Change(Box::new([before, now]))));
    }

    let difference = Value::Delta(Box::new(difference));
    let mut remarks = text(&difference);
    if let Some(difference) = difference.number()
        && let Some(before) = before.number()
        && before > 0.0
    {
        remarks += &format!(", {:+.1}%", difference * 100.0 / before);
    }
    if let Some(floor) = noise::floor(comparison, pair, column) {
        let relation = if change::differs(comparison, pair, column) {
            "above"
        } else {
            "within"
        };
        remarks += &format!("; {relation} the noise of {}", text(&floor.into()));
    }
    Some(format!("{} → {} ({remarks})", text(&before), text(&now)))
}

/// What to call an item of a list, such as a frame of a path.
fn item_name(item: &Value) -> String {
    if let Value::Record(fields) = item {
        for (_, field) in fields {
            if let Value::Name(name) = field {
                return name.brief();
            }
        }
    }
    format::cell(item, Kind::Text, false)
}
