//! Decisions by callee, and failures by reason.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lookalikes::{self, Appearance, Lookalikes};
use super::shortcuts::with_shortcuts;
use super::{cells, details};
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::TreeNode;
use crate::inlining::model::{Decision, Producer};
use crate::inlining::reasons;
use crate::symbols::Position;
use crate::view::format::{count, counted};
use crate::view::{Column, Details, Kind, Line, Table, Tone, Value, View};

/// Several calls under a heading, or one call.
struct CallGroup {
    heading: Option<Value>,
    nodes: Vec<TreeNode>,
}

impl CallGroup {
    fn children(&self) -> Vec<CallGroup> {
        if self.heading.is_none() {
            return Vec::new();
        }
        let single = |node: &TreeNode| CallGroup {
            heading: None,
            nodes: vec![node.clone()],
        };
        self.nodes.iter().map(single).collect()
    }

    /// The call, unless this is a heading.
    fn call(&self) -> Option<&TreeNode> {
        self.nodes.first().filter(|_| self.heading.is_none())
    }

    fn decision<'a>(&self, inlines: &'a Inlines) -> Option<&'a Decision> {
        inlines.trees.decision(self.call()?)
    }

    /// How the callee of its first call looks as a heading.
    fn callee(&self, inlines: &Inlines) -> Appearance {
        let first = &self.nodes[0];
        let callee = first
            .call
            .as_ref()
            .map(|call| inlines.forest.function(call));
        Appearance {
            name: inlines.trees.name(first).clone(),
            caller: None,
            position: callee.and_then(|callee| callee.position.clone()),
            origin: None,
        }
    }

    fn count(&self, inlines: &Inlines, is_inlined: bool) -> usize {
        self.nodes
            .iter()
            .filter(|node| inlines.trees.is_inlined(node) == is_inlined)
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
fn group(
    nodes: impl Iterator<Item = TreeNode>,
    heading: impl Fn(&TreeNode) -> (String, Value),
) -> Vec<CallGroup> {
    let mut rows = FxHashMap::<String, CallGroup>::default();
    for node in nodes {
        let (key, heading) = heading(&node);
        rows.entry(key)
            .or_insert(CallGroup {
                heading: Some(heading),
                nodes: Vec::new(),
            })
            .nodes
            .push(node);
    }
    let mut rows: Vec<CallGroup> = rows.into_values().collect();
    rows.sort_by(|a, b| {
        (Reverse(a.nodes.len()), &a.nodes[0].call).cmp(&(Reverse(b.nodes.len()), &b.nodes[0].call))
    });
    rows
}

/// By how much the cost of a call exceeds its threshold.
pub fn excess(inlines: &Inlines, node: &TreeNode) -> Option<i64> {
    inlines
        .trees
        .decision(node)?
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
            Some(node) => of_call(inlines, node),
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
            |inlines, row| inlines.trees.position(row.call()?),
        )
        .column(
            Column::renumbered_id().hidden_if(!inlines.options.is_report),
            |inlines, row| row.call().map(|node| inlines.trees.id(node)),
        )
        .column(cells::verdict_column("is_inlined"), |inlines, row| {
            cells::verdict(inlines, row.call()?)
        })
        .children(|_, row| row.children())
        .is_indexed(|_, row| row.heading.is_some())
        .link(|inlines, row| row.call().map(|node| cells::link(inlines, node)))
        .position(move |inlines, row| match grouped_by {
            GroupedBy::Callee if row.heading.is_some() => row.callee(inlines).position,
            _ => inlines.trees.position(row.call()?),
        });
    let table = cells::with_reasons(inlines, table, CallGroup::call);
    with_shortcuts(inlines, table, CallGroup::call).finish()
}

pub fn callees(inlines: &Arc<Inlines>) -> View {
    let rows = group(inlines.listed_calls(), |node| {
        let name = inlines.trees.name(node);
        (name.symbol().into(), name.clone().into())
    });
    let headings = Lookalikes::of(rows.iter().map(|row| row.callee(inlines)));
    let table = Table::new(inlines, rows)
        .when_empty(cells::NO_REMARKS)
        .incomplete_if(inlines.lacks_decisions())
        .summary("Each callee, and the functions that it was or was not inlined into")
        .column(Column::count("inlined", "Inlined").bar(), |inlines, row| {
            row.count_cell(inlines, true)
        })
        .column(Column::count("missed", "Missed"), |inlines, row| {
            row.count_cell(inlines, false)
        })
        .column(cells::mark_column(), |inlines, row| {
            row.call().map(|node| cells::mark(inlines, node))
        })
        .column(Column::symbol("Callee, and its callers"), |inlines, row| {
            row.heading
                .clone()
                .unwrap_or_else(|| inlines.trees.caller(&row.nodes[0]).clone().into())
        })
        .details(callee_details);
    finish(inlines, table, GroupedBy::Callee, headings)
}

fn callee_details(inlines: &Inlines, row: &CallGroup) -> Details {
    if let Some(node) = row.call() {
        return details::of(inlines, node);
    }
    let mut details = Details::of(inlines.trees.name(&row.nodes[0]));
    let line = |node: &TreeNode| {
        let mark = cells::mark(inlines, node).words().to_owned();
        let position = inlines.trees.position(node);
        let mut trail = Vec::new();
        trail.extend(position.as_ref().map(Position::brief));
        trail.extend(cells::why(inlines, node));
        Line::function(inlines.trees.caller(node), trail.join("  "))
            .lead(mark + " ", Tone::Plain)
            .link(cells::link(inlines, node))
            .at(position)
    };
    details.list(
        format!(
            "Inlined at {} of {}",
            count(row.count(inlines, true) as u64),
            counted(row.nodes.len(), "call")
        ),
        row.nodes.iter().map(line),
    );
    details
}

/// The calls that the views show as missed.
pub fn listed_misses(inlines: &Inlines) -> impl Iterator<Item = TreeNode> {
    inlines
        .listed_calls()
        .filter(|node| !inlines.trees.is_inlined(node))
}

fn by_reason(inlines: &Inlines) -> Vec<CallGroup> {
    let mut rows = group(listed_misses(inlines), |node| {
        let reason = inlines
            .trees
            .decision(node)
            .map(|decision| reasons::without_numbers(decision.reason.text()))
            .unwrap_or_default();
        (reason.clone(), Value::toned(reason, Tone::Strong))
    });
    for row in &mut rows {
        row.nodes.sort_by_key(|node| excess(inlines, node));
    }
    // Those that cost decided are the ones that a small change can win.
    rows.sort_by_key(|row| excess(inlines, &row.nodes[0]).is_none());
    rows
}

pub fn title(inlines: &Inlines, node: &TreeNode) -> String {
    format!(
        "{} in {}",
        inlines.trees.name(node).brief(),
        inlines.trees.caller(node).brief()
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
        .filter_map(|node| excess(inlines, &node))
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
        } else if inlines.has_only_traces()
            || !inlines.has_unit(|unit| unit.producer != Producer::Gcc)
        {
            "Misses by reason"
        } else {
            "Misses by reason, the nearest to their threshold first"
        })
        .when_empty(if inlines.has_only_traces() {
            "The trace holds no refusal."
        } else if inlines.has_remarks() {
            "No attempt failed. With text remarks, add -Rpass-missed=inline."
        } else {
            cells::NO_REMARKS
        })
        .incomplete_if(inlines.lacks_decisions())
        .open_levels(1)
        .column(Column::count("count", "Calls").bar(), |inlines, row| {
            row.count_cell(inlines, false)
        })
        .column(Column::count("excess", "Over by"), |inlines, row| {
            row.call()
                .and_then(|node| excess(inlines, node))
                .map_or(Value::Blank, Value::from)
        })
        .column(cells::mark_column(), |inlines, row| {
            row.call().map(|node| cells::mark(inlines, node))
        })
        .column(
            Column::new(Kind::Sentence, "name", "Reason, and its calls"),
            |inlines, row| {
                row.heading
                    .clone()
                    .unwrap_or_else(|| title(inlines, &row.nodes[0]).into())
            },
        )
        .function(|inlines, row| row.call().map(|node| inlines.trees.name(node).clone()))
        .details(|inlines, row| match &row.heading {
            None => details::of(inlines, &row.nodes[0]),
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
