//! Decisions by callee, and failures by reason.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Inlines, details, trees};
use crate::inlining::forest::CallPath;
use crate::inlining::model::Decision;
use crate::inlining::reasons;
use crate::view::format::{count, counted};
use crate::view::{Column, Compared, Details, Finding, Line, Link, Table, Tone, Value, View};

/// Several calls under a heading, or one call.
struct Row {
    heading: Option<Value>,
    places: Vec<CallPath>,
}

impl Row {
    fn call(&self) -> Option<&CallPath> {
        self.places.first().filter(|_| self.heading.is_none())
    }

    fn decision<'a>(&self, inlines: &'a Inlines) -> Option<&'a Decision> {
        inlines.forest.decision(self.call()?)
    }

    fn count(&self, inlines: &Inlines, is_inlined: bool) -> usize {
        self.places
            .iter()
            .filter(|place| {
                inlines
                    .forest
                    .decision(place)
                    .is_some_and(|decision| decision.is_inlined == is_inlined)
            })
            .count()
    }

    /// Blank for a single call.
    fn count_cell(&self, inlines: &Inlines, is_inlined: bool) -> Value {
        if self.heading.is_some() {
            self.count(inlines, is_inlined).into()
        } else {
            Value::Blank
        }
    }
}

fn group<'a>(
    places: impl Iterator<Item = &'a CallPath>,
    heading: impl Fn(&CallPath) -> (String, Value),
) -> Vec<Row> {
    let mut rows = FxHashMap::<String, Row>::default();
    for place in places {
        let (key, heading) = heading(place);
        rows.entry(key)
            .or_insert(Row {
                heading: Some(heading),
                places: Vec::new(),
            })
            .places
            .push(place.clone());
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by(|a, b| {
        (Reverse(a.places.len()), &a.places[0]).cmp(&(Reverse(b.places.len()), &b.places[0]))
    });
    rows
}

fn excess(inlines: &Inlines, place: &CallPath) -> Option<i64> {
    inlines
        .forest
        .decision(place)?
        .cost
        .map(|(cost, threshold)| cost.saturating_sub(threshold))
}

fn finish(inlines: &Inlines, table: Table<Inlines, Row>, is_by_reason: bool) -> View {
    let table = table
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered(),
            move |inlines, row| {
                // The heading has said it already.
                let is_news = |decision: &Decision| decision.cost.is_some() || !is_by_reason;
                trees::why(
                    inlines,
                    row.call()
                        .filter(|_| row.decision(inlines).is_some_and(is_news))?,
                )
            },
        )
        .column(
            Column::text("location", "Where").optional(),
            |inlines, row| details::position(inlines, row.call()?),
        )
        .column(
            Column::renumbered_id().hidden_if(!inlines.options.is_report),
            |inlines, row| row.call().map(|place| inlines.forest.id(place)),
        )
        .column(
            Column::data("is_inlined").compared(Compared::AsVerdict),
            |inlines, row| row.decision(inlines).map(|decision| decision.is_inlined),
        )
        .children(|_, row| {
            row.places
                .iter()
                .filter(|_| row.heading.is_some())
                .map(|place| Row {
                    heading: None,
                    places: vec![place.clone()],
                })
                .collect()
        })
        .is_indexed(|_, row| row.heading.is_some())
        .link(|inlines, row| row.call().map(|place| trees::link(inlines, place)))
        .position(|inlines, row| details::position(inlines, row.call()?));
    inlines
        .with_commands(trees::with_reasons(table, Row::call), Row::call)
        .finish()
}

pub fn callees(inlines: &Arc<Inlines>) -> View {
    let forest = &inlines.forest;
    let rows = group(
        inlines.decisions().filter(|place| inlines.is_listed(place)),
        |place| {
            let name = &forest.function(place).name;
            (name.symbol().into(), name.clone().into())
        },
    );
    let table = Table::new(inlines, rows)
        .summary("Each callee, and the functions that it was or was not inlined into")
        .column(Column::count("inlined", "Inlined").bar(), |inlines, row| {
            row.count_cell(inlines, true)
        })
        .column(Column::count("missed", "Missed"), |inlines, row| {
            row.count_cell(inlines, false)
        })
        .column(trees::mark_column(), |inlines, row| {
            row.call().map(|place| trees::mark(inlines, place))
        })
        .column(Column::symbol("Callee, and its callers"), |inlines, row| {
            row.heading
                .clone()
                .unwrap_or_else(|| inlines.forest.caller(&row.places[0]).name.clone().into())
        })
        .details(|inlines, row| {
            if let Some(place) = row.call() {
                return details::of(inlines, place);
            }
            let mut details = Details::of(&inlines.forest.function(&row.places[0]).name);
            let line = |place: &CallPath| {
                let mark = trees::mark(inlines, place).words().to_owned();
                Line::function(
                    &inlines.forest.caller(place).name,
                    trees::why(inlines, place).unwrap_or_default(),
                )
                .lead(mark + " ", Tone::Plain)
                .link(trees::link(inlines, place))
            };
            details.list(
                format!(
                    "Inlined at {} of {}",
                    count(row.count(inlines, true) as u64),
                    counted(row.places.len(), "call")
                ),
                row.places.iter().map(line),
            );
            details
        });
    finish(inlines, table, false)
}

fn by_reason(inlines: &Inlines) -> Vec<Row> {
    let is_miss = |place: &&CallPath| {
        inlines.is_listed(place)
            && inlines
                .forest
                .decision(place)
                .is_some_and(|decision| !decision.is_inlined)
    };
    let mut rows = group(inlines.decisions().filter(is_miss), |place| {
        let reason = inlines
            .forest
            .decision(place)
            .map(|decision| reasons::without_numbers(&decision.reason))
            .unwrap_or_default();
        (reason.clone(), Value::toned(reason, Tone::Strong))
    });
    rows.iter_mut()
        .for_each(|row| row.places.sort_by_key(|place| excess(inlines, place)));
    // Those that cost decided are the ones that a small change can win.
    rows.sort_by_key(|row| excess(inlines, &row.places[0]).is_none());
    rows
}

fn title(inlines: &Inlines, place: &CallPath) -> String {
    format!(
        "{} in {}",
        inlines.forest.function(place).name.brief(),
        inlines.forest.caller(place).name.brief()
    )
}

/// Unless it is asked for messages or for the full cost, LLVM stops counting at the first instruction past the threshold.
/// No remark says so, but most costs then end within one call's cost of it.
fn are_costs_cut_short(inlines: &Inlines, rows: &[Row]) -> bool {
    let excesses: Vec<i64> = rows
        .iter()
        .flat_map(|row| &row.places)
        .filter_map(|place| excess(inlines, place))
        .collect();
    excesses.len() >= 5
        && excesses.iter().filter(|&&excess| excess < 40).count() * 2 > excesses.len()
}

const CUT_SHORT: &str =
    "Costs of misses seem cut off at the threshold: add -mllvm -inline-cost-full";

pub fn misses(inlines: &Arc<Inlines>) -> View {
    let rows = by_reason(inlines);
    let is_cut_short = are_costs_cut_short(inlines, &rows);
    let table = Table::new(inlines, rows)
        .summary(if is_cut_short {
            CUT_SHORT
        } else {
            "Misses by reason, the nearest to their threshold first"
        })
        .when_empty("No attempt failed. With text remarks, add -Rpass-missed=inline.")
        .open_levels(1)
        .column(Column::count("count", "Calls").bar(), |inlines, row| {
            row.count_cell(inlines, false)
        })
        .column(Column::count("excess", "Over by"), |inlines, row| {
            row.call()
                .and_then(|place| excess(inlines, place))
                .map_or(Value::Blank, Value::from)
        })
        .column(trees::mark_column(), |inlines, row| {
            row.call().map(|place| trees::mark(inlines, place))
        })
        .column(
            Column::new(crate::view::Kind::Sentence, "name", "Reason, and its calls"),
            |inlines, row| {
                row.heading
                    .clone()
                    .unwrap_or_else(|| title(inlines, &row.places[0]).into())
            },
        )
        .function(|inlines, row| {
            row.call()
                .map(|place| inlines.forest.function(place).name.clone())
        })
        .details(|inlines, row| match &row.heading {
            None => details::of(inlines, &row.places[0]),
            Some(reason) => Details {
                lines: vec![
                    Line::new(reason.words(), Tone::Strong),
                    Line::new(reasons::meaning(reason.words()), Tone::Plain),
                ],
            },
        });
    finish(inlines, table, true)
}

pub fn findings(inlines: &Inlines) -> Vec<Finding> {
    let largest = inlines
        .roots
        .iter()
        .map(|&root| CallPath::of_root(root))
        .max_by_key(|root| (trees::size(inlines, root), Reverse(root.root)))
        .map(|root| {
            let text = format!(
                "Most inlined into: {}, {}",
                inlines.forest.caller(&root).name.brief(),
                counted(trees::size(inlines, &root), "call")
            );
            Finding::new(Tone::Plain, text, trees::link(inlines, &root))
        });
    let misses = by_reason(inlines);
    let nearest = misses.first().map(|row| &row.places[0]).and_then(|place| {
        let text = match are_costs_cut_short(inlines, &misses) {
            true => CUT_SHORT.into(),
            false => {
                format!(
                    "Nearest miss: {}, over its threshold by {}",
                    title(inlines, place),
                    excess(inlines, place)?
                )
            }
        };
        Some(Finding::new(
            Tone::Plain,
            text,
            Link::to_view(crate::inlining::PANE, "misses"),
        ))
    });
    let warnings = inlines.warnings.iter().map(|warning| {
        Finding::new(
            Tone::Warning,
            warning,
            Link::to_view(crate::inlining::PANE, "replay"),
        )
    });
    largest.into_iter().chain(nearest).chain(warnings).collect()
}
