//! Every function by depth, with its callees and its callers.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Frames, sizes};
use crate::view::{Column, Compared, Table, View};

#[derive(Clone, Copy)]
struct Row {
    function: usize,
    /// Whether it was reached as a caller; `None` at the top.
    is_caller: Option<bool>,
}

fn by_depth(
    frames: &Frames,
    functions: impl Iterator<Item = usize>,
    is_caller: Option<bool>,
) -> Vec<Row> {
    let mut rows: Vec<Row> = functions
        .map(|function| Row {
            function,
            is_caller,
        })
        .collect();
    rows.sort_by_key(|row| Reverse(frames.depth(row.function)));
    rows
}

pub fn view(frames: &Arc<Frames>) -> View {
    Table::new(
        frames,
        by_depth(
            frames,
            (0..frames.program.functions.len())
                .filter(|&function| frames.program.is_listed(function)),
            None,
        ),
    )
    .summary("Each function's depth, with its callees ↓ and callers ↑")
    .column(Column::minimum_mark(), |frames, row| {
        (!frames.depths().is_bounded(row.function)).then_some("at least")
    })
    .column(
        Column::count("depth", "Depth").exact_if("bounded").bar(),
        |frames, row| frames.depth(row.function),
    )
    .column(Column::count("bytes", "Frame"), |frames, row| {
        frames.program.functions[row.function].bytes
    })
    .column(
        Column::text("direction", "")
            .compared(Compared::AsIdentity)
            .for_people(),
        |_, row| {
            row.is_caller
                .map(|is_caller| if is_caller { "↑" } else { "↓" })
        },
    )
    .column(Column::symbol("Function"), |frames, row| {
        frames.program.functions[row.function].name.clone()
    })
    .column(
        Column::text("location", "Where").optional(),
        |frames, row| frames.program.position(row.function).cloned(),
    )
    .column(Column::data("bounded"), |frames, row| {
        frames.depths().is_bounded(row.function)
    })
    .children(|frames, row| {
        let ways = [
            (false, &frames.program.functions[row.function].callees),
            (true, &frames.depths().callers[row.function]),
        ];
        let ways = ways
            .into_iter()
            .filter(|(is_caller, _)| row.is_caller.is_none_or(|own| own == *is_caller));
        ways.flat_map(|(is_caller, functions)| {
            by_depth(frames, functions.iter().copied(), Some(is_caller))
        })
        .collect()
    })
    .is_walked(|_, _| false)
    .key(|frames, row| {
        frames.key(row.function)
            + if row.is_caller == Some(true) {
                " caller"
            } else {
                ""
            }
    })
    .pairing_key(|frames, row| frames.pairing_key(row.function))
    .position(|frames, row| frames.program.position(row.function).cloned())
    .details(|frames, row| sizes::details(frames, row.function))
    .finish()
}
