//! The Gaps view: what keeps depths from being bounds, ranked by how many roots each gap holds up.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::links::link_to;
use super::reasons;
use crate::frames::budgets::describe_depth;
use crate::frames::program::{FunctionId, GapReason};
use crate::frames::subject::Frames;
use crate::view::{Column, Details, Kind, Line, Table, Tone, View};

/// A gap, and the roots that reach it.
struct GapRow {
    reason: GapReason,
    roots: Vec<FunctionId>,
    /// How many of those have no other gap.
    alone: usize,
}

pub fn view(frames: &Arc<Frames>) -> View {
    Table::new(frames, rows(frames))
        .summary("What keeps the most roots from being bounded")
        .when_empty("Every root is bounded.")
        .column(Column::count("roots", "Roots").bar(), |_, row| {
            row.roots.len()
        })
        .column(
            Column::count("only_gap_of", "Alone").optional(),
            |_, row| row.alone,
        )
        .column(
            Column::new(Kind::Sentence, "message", "Gap"),
            |frames, row| reasons::message(frames, row.reason),
        )
        .column(Column::data("code").filtered(), |_, row| {
            reasons::code(row.reason.gap)
        })
        .column(Column::data("symbol"), |frames, row| {
            frames.program.name(row.reason.function).symbol().to_owned()
        })
        .pairing_key(|frames, row| reasons::pairing_key(frames, row.reason))
        .function(|frames, row| Some(frames.program.name(row.reason.function).clone()))
        .position(|frames, row| reasons::position(frames, row.reason))
        .details(details)
        .finish()
}

fn rows(frames: &Frames) -> Vec<GapRow> {
    let mut by_gap = BTreeMap::new();
    for root in frames.roots_by_depth() {
        let reasons = frames.reasons(root.function);
        for &reason in &reasons {
            let key = frames.depths().identify(reason);
            let row = by_gap.entry(key).or_insert(GapRow {
                reason,
                roots: Vec::new(),
                alone: 0,
            });
            row.roots.push(root.function);
            if reasons.len() == 1 {
                row.alone += 1;
            }
        }
    }
    let mut rows: Vec<GapRow> = by_gap.into_values().collect();
    rows.sort_by_key(|row| Reverse((row.roots.len(), row.alone)));
    rows
}

fn details(frames: &Frames, row: &GapRow) -> Details {
    let mut details = Details::titled(&reasons::message(frames, row.reason));
    details.say(Tone::Plain, reasons::remedy(frames, row.reason));
    let lines = row.roots.iter().map(|&root| {
        Line::function(frames.program.name(root), describe_depth(frames, root))
            .link(link_to(frames, "roots", root))
    });
    details.list("Roots that reach it", lines);
    details
}
