//! The Gaps view: what keeps depths from being bounds, ranked by how many roots each gap holds up.

use std::cmp::Reverse;
use std::sync::Arc;

use super::links::link_to;
use super::reasons;
use crate::frames::budgets::describe_depth;
use crate::frames::program::{FunctionId, GapReason};
use crate::frames::reach::{self, Counts};
use crate::frames::subject::Frames;
use crate::view::{Column, Compared, Details, Kind, Line, Table, View};

/// A gap, and how many roots reach it.
struct GapRow {
    reason: GapReason,
    roots: usize,
    /// How many of those have no other gap.
    alone: usize,
}

pub fn view(frames: &Arc<Frames>) -> View {
    Table::new(frames, rows(frames))
        .summary("What keeps the most roots from being bounded")
        .when_empty("Every root is bounded.")
        .column(Column::count("roots", "Roots").bar(), |_, row| row.roots)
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
        .column(
            Column::data("places").appended().compared(Compared::Not),
            |frames, row| reasons::places_data(frames, row.reason),
        )
        .pairing_key(|frames, row| reasons::pairing_key(frames, row.reason))
        .function(|frames, row| Some(frames.program.name(row.reason.function).clone()))
        .position(|frames, row| reasons::position(frames, row.reason))
        .details(details)
        .finish()
}

fn rows(frames: &Frames) -> Vec<GapRow> {
    let program = &frames.program;
    let depths = frames.depths();
    let mut roots: Vec<FunctionId> = frames
        .roots_by_depth()
        .iter()
        .map(|root| root.function)
        .collect();
    roots.retain(|&root| !frames.is_bounded(root));
    let reaching = Counts::of_roots(program, depths, &roots);
    roots.retain(|&root| frames.reason_count(root) == 1);
    let reaching_alone = Counts::of_roots(program, depths, &roots);

    let mut rows = Vec::new();
    for reason in reach::all_reasons(program, depths) {
        rows.push(GapRow {
            reason,
            roots: reaching.get(depths, reason.function),
            alone: reaching_alone.get(depths, reason.function),
        });
    }
    rows.retain(|row| row.roots > 0);
    rows.sort_by_key(|row| Reverse((row.roots, row.alone)));
    rows
}

fn details(frames: &Frames, row: &GapRow) -> Details {
    let mut details = reasons::details(frames, row.reason);
    let callers = reach::callers_of(frames.depths(), row.reason.function);
    let mut roots = frames.roots_by_depth();
    roots.retain(|root| callers.contains(&root.function));
    let lines = roots.iter().map(|root| {
        let root = root.function;
        Line::function(frames.program.name(root), describe_depth(frames, root))
            .link(link_to(frames, "roots", root))
    });
    details.list("Roots that reach it", lines);
    details
}
