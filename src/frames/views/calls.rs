//! The Calls view: every function by depth, with its callers and callees under it.

use std::cmp::Reverse;
use std::sync::Arc;

use super::details::function_details;
use super::links::{pairing_key, row_key};
use super::programs;
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::view::{Column, Compared, Table, View};

/// What a row's function is to that of the row above it.
#[derive(Clone, Copy, PartialEq)]
enum CallRelation {
    TopLevel,
    Callee,
    Caller,
}

/// A function, and how it was reached.
struct CallsRow {
    function: FunctionId,
    relation: CallRelation,
}

pub fn view(frames: &Arc<Frames>) -> View {
    let rows = by_depth(frames, frames.program.definitions(), CallRelation::TopLevel);
    let direction = Column::text("direction", "")
        .compared(Compared::AsIdentity)
        .for_people();
    Table::new(frames, rows)
        .summary("Each function's depth, with its callees ↓ and callers ↑")
        .column(Column::minimum_mark(), |frames, row| {
            (!frames.is_bounded(row.function)).then_some("at least")
        })
        .column(
            Column::count("depth", "Depth").exact_if("bounded").bar(),
            |frames, row| frames.depth(row.function),
        )
        .column(Column::count("bytes", "Frame"), |frames, row| {
            frames.function(row.function).bytes
        })
        .column(direction, |_, row| match row.relation {
            CallRelation::TopLevel => None,
            CallRelation::Callee => Some("↓"),
            CallRelation::Caller => Some("↑"),
        })
        .column(Column::symbol("Function"), |frames, row| {
            frames.program.name(row.function).clone()
        })
        .column(
            Column::text("location", "Where").optional(),
            |frames, row| frames.position(row.function),
        )
        .column(Column::data("bounded"), |frames, row| {
            frames.is_bounded(row.function)
        })
        .column(programs::column(frames), |frames, row| {
            frames.programs_of([row.function])
        })
        .children(children)
        .is_walked(|_, _| false)
        .key(|frames, row| match row.relation {
            CallRelation::Caller => row_key(frames, row.function) + " caller",
            _ => row_key(frames, row.function),
        })
        .pairing_key(|frames, row| pairing_key(frames, row.function))
        .position(|frames, row| frames.position(row.function))
        .details(|frames, row| function_details(frames, row.function))
        .finish()
}

fn by_depth(
    frames: &Frames,
    functions: impl Iterator<Item = FunctionId>,
    relation: CallRelation,
) -> Vec<CallsRow> {
    let mut rows: Vec<_> = functions
        .map(|function| CallsRow { function, relation })
        .collect();
    rows.sort_by_key(|row| Reverse(frames.depth(row.function)));
    rows
}

/// A top-level row opens in both directions, and any other goes on in its own.
fn children(frames: &Frames, row: &CallsRow) -> Vec<CallsRow> {
    let mut rows = Vec::new();
    if row.relation != CallRelation::Caller {
        let callees = frames.function(row.function).callees();
        rows.extend(by_depth(frames, callees, CallRelation::Callee));
    }
    if row.relation != CallRelation::Callee {
        let callers = frames.depths().callers[row.function].iter().copied();
        rows.extend(by_depth(frames, callers, CallRelation::Caller));
    }
    rows
}
