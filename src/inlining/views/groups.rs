//! Decisions by callee, and failures by reason.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lookalikes::{self, Appearance, Lookalikes};
use super::shortcuts::with_shortcuts;
use super::{cells, details};
use crate::inlining::forest::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::model::Decision;
use crate::inlining::reasons;
use crate::view::format::{count, counted};
use crate::view::{Column, Details, Kind, Line, Table, Tone, Value, View};

/// Several calls under a heading, or one call.
struct CallGroup {
    heading: Option<Value>,
    paths: Vec<CallPath>,
}

impl CallGroup {
    fn children(&self) -> Vec<CallGroup> {
        if self.heading.is_none() {
            return Vec::new();
        }
        let single = |path: &CallPath| CallGroup {
            heading: None,
            paths: vec![path.clone()],
        };
        self.paths.iter().map(single).collect()
    }

    /// The call, unless this is a heading.
    fn call(&self) -> Option<&CallPath> {
        self.paths.first().filter(|_| self.heading.is_none())
    }

    fn decision<'a>(&self, inlines: &'a Inlines) -> Option<&'a Decision> {
        inlines.forest.decision(self.call()?)
    }

    /// How the callee of its first call looks as a heading.
    fn callee(&self, inlines: &Inlines) -> Appearance {
        let callee = inlines.forest.function(&self.paths[0]);
        Appearance {
            name: callee.name.clone(),
            caller: None,
            position: callee.position.clone(),
            origin: None,
        }
    }

    fn count(&self, inlines: &Inlines, is_inlined: bool) -> usize {
        self.paths
            .iter()
            .filter(|path| inlines.forest.is_inlined(path) == is_inlined)
            .count()
    }

    /// How many calls under a heading were inlined, or were not. A single call has a blank.
    fn count_cell(&self, inlines: &Inlines, is_inlined: bool) -> Value {
        if self.heading.is_some() {
            self.count(inlines, is_inlined).into()
        } else {
            Value::Blank
        }
    }
}

/// Groups calls by the key that `heading` gives beside each heading, the largest group first.
fn group<'a>(
    paths: impl Iterator<Item = &'a CallPath>,
    heading: impl Fn(&CallPath) -> (String, Value),
) -> Vec<CallGroup> {
    let mut rows = FxHashMap::<String, CallGroup>::default();
    for path in paths {
        let (key, heading) = heading(path);
        rows.entry(key)
            .or_insert(CallGroup {
                heading: Some(heading),
                paths: Vec::new(),
            })
            .paths
            .push(path.clone());
    }
    let mut rows: Vec<CallGroup> = rows.into_values().collect();
    rows.sort_by(|a, b| {
        (Reverse(a.paths.len()), &a.paths[0]).cmp(&(Reverse(b.paths.len()), &b.paths[0]))
    });
    rows
}

/// By how much the cost of a call exceeds its threshold.
pub fn excess(inlines: &Inlines, path: &CallPath) -> Option<i64> {
    inlines
        .forest
        .decision(path)?
        .cost
        .map(|cost| cost.cost.saturating_sub(cost.threshold))
}

/// What the headings of a view are.
#[derive(Clone, Copy, PartialEq)]
enum GroupedBy {
    Callee,
    Reason,
}

/// Adds the columns and keys that both views have. `headings` are those that name functions.
fn finish(
    inlines: &Inlines,
    table: Table<Inlines, CallGroup>,
    grouped_by: GroupedBy,
    headings: Lookalikes,
) -> View {
    let of_call = cells::call_distinctions();
    let table = table
        .column(lookalikes::column(), move |inlines, row| match row.call() {
            Some(path) => of_call(inlines, path),
            None => headings.distinction(&row.callee(inlines)),
        })
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered(),
            move |inlines, row| {
                let has_cost = row.decision(inlines)?.cost.is_some();
                if grouped_by == GroupedBy::Reason && !has_cost {
                    // The heading has said it already.
                    return None;
                }
                cells::why(inlines, row.call()?)
            },
        )
        .column(
            Column::text("location", "Where").optional(),
            |inlines, row| cells::position(inlines, row.call()?),
        )
        .column(
            Column::renumbered_id().hidden_if(!inlines.options.is_report),
            |inlines, row| row.call().map(|path| inlines.forest.id(path)),
        )
        .column(cells::verdict_column("is_inlined"), |inlines, row| {
            cells::verdict(inlines, row.call()?)
        })
        .children(|_, row| row.children())
        .is_indexed(|_, row| row.heading.is_some())
        .link(|inlines, row| row.call().map(|path| cells::link(inlines, path)))
        .position(move |inlines, row| match grouped_by {
            GroupedBy::Callee if row.heading.is_some() => row.callee(inlines).position,
            _ => cells::position(inlines, row.call()?),
        });
    let table = cells::with_reasons(inlines, table, CallGroup::call);
    with_shortcuts(inlines, table, CallGroup::call).finish()
}

pub fn callees(inlines: &Arc<Inlines>) -> View {
    let forest = &inlines.forest;
    let rows = group(
        inlines.decisions().filter(|path| inlines.is_listed(path)),
        |path| {
            let name = &forest.function(path).name;
            (name.symbol().into(), name.clone().into())
        },
    );
    let headings = Lookalikes::of(rows.iter().map(|row| row.callee(inlines)));
    let table = Table::new(inlines, rows)
        .summary("Each callee, and the functions that it was or was not inlined into")
        .column(Column::count("inlined", "Inlined").bar(), |inlines, row| {
            row.count_cell(inlines, true)
        })
        .column(Column::count("missed", "Missed"), |inlines, row| {
            row.count_cell(inlines, false)
        })
        .column(cells::mark_column(), |inlines, row| {
            row.call().map(|path| cells::mark(inlines, path))
        })
        .column(Column::symbol("Callee, and its callers"), |inlines, row| {
            row.heading
                .clone()
                .unwrap_or_else(|| inlines.forest.caller(&row.paths[0]).name.clone().into())
        })
        .details(callee_details);
    finish(inlines, table, GroupedBy::Callee, headings)
}

fn callee_details(inlines: &Inlines, row: &CallGroup) -> Details {
    if let Some(path) = row.call() {
        return details::of(inlines, path);
    }
    let mut details = Details::of(&inlines.forest.function(&row.paths[0]).name);
    let line = |path: &CallPath| {
        let mark = cells::mark(inlines, path).words().to_owned();
        Line::function(
            &inlines.forest.caller(path).name,
            cells::why(inlines, path).unwrap_or_default(),
        )
        .lead(mark + " ", Tone::Plain)
        .link(cells::link(inlines, path))
        .at(cells::position(inlines, path))
    };
    details.list(
        format!(
            "Inlined at {} of {}",
            count(row.count(inlines, true) as u64),
            counted(row.paths.len(), "call")
        ),
        row.paths.iter().map(line),
    );
    details
}

/// The calls that the views show as missed.
pub fn listed_misses(inlines: &Inlines) -> impl Iterator<Item = &CallPath> {
    let is_miss = |path: &&CallPath| inlines.is_listed(path) && !inlines.forest.is_inlined(path);
    inlines.decisions().filter(is_miss)
}

fn by_reason(inlines: &Inlines) -> Vec<CallGroup> {
    let mut rows = group(listed_misses(inlines), |path| {
        let reason = inlines
            .forest
            .decision(path)
            .map(|decision| reasons::without_numbers(decision.reason.text()))
            .unwrap_or_default();
        (reason.clone(), Value::toned(reason, Tone::Strong))
    });
    for row in &mut rows {
        row.paths.sort_by_key(|path| excess(inlines, path));
    }
    // Those that cost decided are the ones that a small change can win.
    rows.sort_by_key(|row| excess(inlines, &row.paths[0]).is_none());
    rows
}

pub fn title(inlines: &Inlines, path: &CallPath) -> String {
    format!(
        "{} in {}",
        inlines.forest.function(path).name.brief(),
        inlines.forest.caller(path).name.brief()
    )
}

/// Fewer misses than this may all be near their thresholds by chance.
const FEWEST_COSTS_JUDGED: usize = 5;

/// About the most that one call instruction adds to a cost.
const COST_OF_A_CALL: i64 = 40;

/// Whether the costs of misses seem to be incomplete.
///
/// Unless it is asked for messages or for the full cost, LLVM stops counting at the first instruction past the threshold.
/// No remark says so, but most costs then end within one call's cost of it.
pub fn are_costs_cut_short(inlines: &Inlines) -> bool {
    let excesses: Vec<i64> = listed_misses(inlines)
        .filter_map(|path| excess(inlines, path))
        .collect();
    let near = excesses.iter().filter(|&&excess| excess < COST_OF_A_CALL);
    excesses.len() >= FEWEST_COSTS_JUDGED && near.count() > excesses.len() / 2
}

pub const CUT_SHORT: &str =
    "Costs of misses seem cut off at the threshold: add -mllvm -inline-cost-full";

pub fn misses(inlines: &Arc<Inlines>) -> View {
    let rows = by_reason(inlines);
    let is_cut_short = are_costs_cut_short(inlines);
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
                .and_then(|path| excess(inlines, path))
                .map_or(Value::Blank, Value::from)
        })
        .column(cells::mark_column(), |inlines, row| {
            row.call().map(|path| cells::mark(inlines, path))
        })
        .column(
            Column::new(Kind::Sentence, "name", "Reason, and its calls"),
            |inlines, row| {
                row.heading
                    .clone()
                    .unwrap_or_else(|| title(inlines, &row.paths[0]).into())
            },
        )
        .function(|inlines, row| {
            row.call()
                .map(|path| inlines.forest.function(path).name.clone())
        })
        .details(|inlines, row| match &row.heading {
            None => details::of(inlines, &row.paths[0]),
            Some(reason) => Details {
                lines: vec![
                    Line::new(reason.words(), Tone::Strong),
                    Line::new(reasons::meaning(reason.words()), Tone::Plain),
                ],
                ..Details::default()
            },
        });
    finish(inlines, table, GroupedBy::Reason, Lookalikes::default())
}
