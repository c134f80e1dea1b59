//! The Gaps view: what keeps depths from being bounds, ranked by how many roots each gap holds up.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::links::link_to;
use super::reasons;
use super::taken::describe_fit;
use crate::frames::budgets::describe_depth;
use crate::frames::candidates::{self, Candidate, Candidates};
use crate::frames::program::{FunctionId, Gap, GapReason};
use crate::frames::reach::{self, Counts};
use crate::frames::subject::Frames;
use crate::view::{Column, Compared, Details, Kind, Line, Table, Tone, Value, View};

/// A gap, and how many roots reach it.
struct GapRow {
    reason: GapReason,
    roots: usize,
    /// How many of those have no other gap.
    alone: usize,
}

pub fn view(frames: &Arc<Frames>) -> View {
    let rows = rows(frames);
    let has_calls = rows.iter().any(|row| row.reason.gap == Gap::IndirectCall);
    let finder = has_calls.then(|| Arc::new(Candidates::new(frames)));
    let has_candidates = has_calls && frames.pointers().are_known;
    let finder_of_details = finder.clone();
    Table::new(frames, rows)
        .summary("What keeps the most roots from being bounded")
        .when_empty("Every root is bounded.")
        .column(Column::count("roots", "Roots").bar(), |_, row| row.roots)
        .column(
            Column::count("only_gap_of", "Alone").optional(),
            |_, row| row.alone,
        )
        .column(
            Column::count("candidates", "Offers")
                .optional()
                .appended()
                .compared(Compared::Not)
                .hidden_if(!has_candidates),
            move |frames, row| {
                let offered = finder
                    .as_deref()
                    .and_then(|finder| offered(frames, finder, row.reason));
                offered.map_or(Value::Blank, |offered| offered.len().into())
            },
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
        .link(|frames, row| {
            let is_call = row.reason.gap == Gap::IndirectCall;
            is_call.then(|| link_to(frames, "targets", row.reason.function))
        })
        .details(move |frames, row| details(frames, finder_of_details.as_deref(), row))
        .finish()
}

/// The gaps that some root reaches, in the order of the view.
pub fn all(frames: &Frames) -> Vec<GapReason> {
    rows(frames).into_iter().map(|row| row.reason).collect()
}

/// The candidates for a gap, if it is a call through a pointer and there is machine code to find them in.
fn offered(frames: &Frames, finder: &Candidates, reason: GapReason) -> Option<Vec<Candidate>> {
    if reason.gap != Gap::IndirectCall || !frames.pointers().are_known {
        return None;
    }
    let calls = finder.calls_of(frames, reason.function);
    Some(candidates::offered(frames, &calls))
}

fn rows(frames: &Frames) -> Vec<GapRow> {
    let program = &frames.program;
    let depths = frames.depths();
    let mut roots: Vec<FunctionId> = frames
        .roots_by_depth()
        .iter()
        .map(|root| root.function)
        .collect();
    // A main stack also has the gaps of its handlers, which it does not call.
    let of_main_stacks: Vec<FxHashSet<_>> = roots
        .extract_if(.., |root| frames.main_stack(*root).is_some())
        .map(|root| {
            frames
                .root_reasons(root)
                .into_iter()
                .map(|reason| depths.identify(reason))
                .collect()
        })
        .collect();
    roots.retain(|&root| !frames.is_bounded(root));
    let reaching = Counts::of_roots(program, depths, &roots);
    roots.retain(|&root| frames.reason_count(root) == 1);
    let reaching_alone = Counts::of_roots(program, depths, &roots);

    let mut rows = Vec::new();
    for reason in reach::all_reasons(program, depths) {
        let mut row = GapRow {
            reason,
            roots: reaching.get(depths, reason.function),
            alone: reaching_alone.get(depths, reason.function),
        };
        for gaps in &of_main_stacks {
            if gaps.contains(&depths.identify(reason)) {
                row.roots += 1;
                row.alone += usize::from(gaps.len() == 1);
            }
        }
        rows.push(row);
    }
    rows.retain(|row| row.roots > 0);
    rows.sort_by_key(|row| Reverse((row.roots, row.alone)));
    rows
}

fn details(frames: &Frames, finder: Option<&Candidates>, row: &GapRow) -> Details {
    let mut details = reasons::details(frames, row.reason);
    if row.reason.gap == Gap::IndirectCall {
        details.insert_below_title([Line::new(
            "Enter leads to its targets, to pick them.",
            Tone::Plain,
        )]);
    }
    if let Some(offered) = finder.and_then(|finder| offered(frames, finder, row.reason)) {
        let line = |candidate: Candidate| {
            let name = &frames.pointers().taken[candidate.taken].name;
            Line::function(name, describe_fit(candidate.fit))
        };
        details.list("Candidates", offered.into_iter().map(line));
    }
    add_roots(frames, row.reason.function, &mut details);
    details
}

/// Lists the roots that reach a function, with their depths.
pub fn add_roots(frames: &Frames, function: FunctionId, details: &mut Details) {
    let callers = reach::callers_of(frames.depths(), function);
    let mut roots = frames.roots_by_depth();
    roots.retain(|root| {
        frames
            .sharers(root.function)
            .any(|sharer| callers.contains(&sharer))
    });
    let lines = roots.iter().map(|root| {
        let root = root.function;
        Line::function(frames.program.name(root), describe_depth(frames, root))
            .link(link_to(frames, "roots", root))
    });
    details.list("Roots that reach it", lines);
}
