//! What changed in one row, above its usual details.

use super::change::{Comparison, Pair, RowStatus, is_equal};
use crate::view::{Column, Details, Kind, Line, Shown, Tone, Value, View, format};

pub fn of(comparison: &Comparison, pair: &Pair) -> Details {
    let mut details = comparison.ask(pair, View::details).unwrap_or_default();
    let (baseline, mut changes) = (
        &comparison.sides[comparison.baseline()].label,
        Details::default(),
    );
    match pair.status {
        RowStatus::Added if comparison.is_unreported(pair, comparison.baseline()) => changes
            .say(Tone::Warning, format!("Not reported in {baseline}, where it may have been just under the limit.")),
        RowStatus::Added => changes.say(Tone::Warning, format!("Added since {baseline}.")),
        RowStatus::Removed => changes.say(Tone::Warning, format!("Removed. This is how it was in {baseline}.")),
        RowStatus::NotReported => changes.say(
            Tone::Warning,
            format!("Not reported now, which does not say that it is gone. This is how it was in {baseline}."),
        ),
        RowStatus::Changed | RowStatus::Same => differences(comparison, pair, &mut changes),
    }
    let runs = comparison
        .measure
        .filter(|_| comparison.has_runs())
        .map(|measure| {
            let (kind, step) = (
                comparison.view().columns[measure].kind,
                comparison.step(pair),
            );
            let line = move |(index, side): (usize, &super::change::Side)| {
                let lead = if step.is_some_and(|step| std::ptr::eq(step, side)) {
                    "stepped "
                } else {
                    "        "
                };
                Line::item(
                    &side.label,
                    format::cell(&comparison.cell(pair, index, measure), kind, false),
                )
                .lead(lead, Tone::Warning)
            };
            comparison.sides.iter().enumerate().map(line)
        });
    runs.into_iter()
        .for_each(|lines| details.list("Runs", lines));
    let below_title = details.lines.len().min(1);
    details
        .lines
        .splice(below_title..below_title, changes.lines);
    details
}

fn differences(comparison: &Comparison, pair: &Pair, changes: &mut Details) {
    let columns = &comparison.view().columns;
    let is_told = |column: &Column| match column.shown {
        Shown::Everywhere | Shown::ToPeople => {
            !column.title.is_empty() && (column.is_compared() || column.kind == Kind::Text)
        }
        Shown::ToPrograms => {
            column.is_compared()
                && !columns.iter().any(|it| {
                    it.title != column.title && it.title.eq_ignore_ascii_case(column.title)
                })
        }
        Shown::Nowhere => false,
    };
    for (index, column) in columns.iter().enumerate().filter(|(_, column)| {
        is_told(column) && column.compared != crate::view::Compared::Renumbered
    }) {
        let [before, now] = comparison.cells(pair, index);
        if is_equal(&before, &now) || (pair.status == RowStatus::Same && !column.is_numeric()) {
            continue;
        }
        let spell = |value: &Value| format::cell(value, column.kind, false);
        let text = match (&before, comparison.change(pair, index)) {
            (Value::List(steps), _) => format!(
                "was {}",
                steps.iter().map(step).collect::<Vec<_>>().join(" › ")
            ),
            (_, Value::Unknown) => spell(&Value::Change(Box::new([before, now]))),
            (_, change) => {
                let share = change
                    .number()
                    .zip(before.number().filter(|&before| before > 0.0));
                let share = share.map_or(String::new(), |(change, before)| {
                    format!(", {:+.1}%", change * 100.0 / before)
                });
                let noise = comparison
                    .noise(pair, index)
                    .map_or(String::new(), |noise| {
                        let side = if comparison.differs(pair, index) {
                            "above"
                        } else {
                            "within"
                        };
                        format!("; {side} the noise of {}", spell(&noise.into()))
                    });
                format!(
                    "{} → {} ({}{share}{noise})",
                    spell(&before),
                    spell(&now),
                    spell(&Value::Delta(Box::new(change)))
                )
            }
        };
        let title: String = column
            .title
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(column.title.chars().skip(1))
            .collect();
        let tone = if pair.status == RowStatus::Same {
            Tone::Faint
        } else {
            Tone::Warning
        };
        changes.push(
            Line::new(text, tone).lead(format!("{:<11} ", title.replace('_', " ")), Tone::Faint),
        );
    }
}

/// An item of a list, such as a frame of a path, by its name.
fn step(item: &Value) -> String {
    let fields = if let Value::Record(fields) = item {
        &fields[..]
    } else {
        &[]
    };
    let name = fields.iter().find_map(|(_, field)| {
        if let Value::Name(name) = field {
            Some(name.brief())
        } else {
            None
        }
    });
    name.unwrap_or_else(|| format::cell(item, Kind::Text, false))
}
