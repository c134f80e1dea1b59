//! The rows that people are shown in print, where they cannot scroll.

use crate::view::{Arrangement, RowId};

const DEFAULT_TOP: usize = 50;
/// Below the top level, an unfiltered tree leaves out rows under this fraction of the largest, unless `--top` is given.
const NEGLIGIBLE: f64 = 0.01;

pub enum Item {
    Row(RowId),
    More(usize),
}

pub fn why_empty(arrangement: &Arrangement) -> &str {
    match arrangement.view.rows.children(None) {
        _ if arrangement.filtered.is_some() => "No row matches the filter.",
        [first, ..] if arrangement.view.rows.is_minor(*first) => {
            "Every row is as it was; --top N lists them."
        }
        [_, ..] => "",
        [] => &arrangement.view.empty,
    }
}

/// Parents first, each with its depth.
pub fn choose(arrangement: &Arrangement, top: Option<usize>) -> Vec<(Item, usize)> {
    let view = &arrangement.view;
    let is_ours_to_choose = top.is_none() && arrangement.filtered.is_none();
    let measure = view
        .measure_column()
        .filter(|_| is_ours_to_choose && !view.flat && !view.comparing.counts_flips);
    let floor = measure.map(|column| (column, arrangement.full_bar(column) * NEGLIGIBLE));
    let matters = |row: RowId| {
        floor.is_none_or(|(column, floor)| {
            view.rows
                .cell(row, column)
                .number()
                .is_none_or(|value| value.abs() >= floor)
        })
    };
    let level = |parent: Option<RowId>, depth: usize| {
        let mut rows = arrangement.children(parent);
        let count = rows.len();
        rows.retain(|&row| {
            (depth == 0 || matters(row)) && !(is_ours_to_choose && view.rows.is_minor(row))
        });
        rows.truncate(top.unwrap_or(DEFAULT_TOP));
        let more = (rows.len() < count && (depth == 0 || !rows.is_empty()))
            .then_some(Item::More(count - rows.len()));
        rows.into_iter()
            .map(Item::Row)
            .chain(more)
            .rev()
            .map(move |item| (item, depth))
    };
    let mut pending: Vec<_> = level(None, 0).collect();
    let mut items = Vec::new();
    while let Some((item, depth)) = pending.pop() {
        if let Item::Row(row) = item
            && view.rows.is_walked(row)
            && items.len() < super::MOST_PRINTED
        {
            pending.extend(level(Some(row), depth + 1));
        }
        items.push((item, depth));
    }
    items
}
