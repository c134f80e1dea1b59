//! The Totals view: the sums that LLVM itself writes at the end of a trace.

use std::cmp::Reverse;
use std::sync::Arc;

use super::amounts::{amount, share, time_column};
use super::shared::with_heading_and_keys;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::view::{Column, Table, Tone, View};

/// The `Total` events of one name.
struct TotalEventRow {
    root: RootId,
    name: String,
    sum: TimeSum,
}

pub fn view(timing: &Arc<Timing>) -> View {
    let mut rows = Vec::new();
    for (root, report) in timing.roots.entries() {
        for (name, &sum) in &report.totals {
            let name = name.clone();
            rows.push(TotalEventRow { root, name, sum });
        }
    }
    rows.sort_by_key(|row| (row.root, Reverse(row.sum.cumulative)));
    let time_column = time_column(timing, "cumulative", "Cumul.").bar();
    let share_column = Column::percent("cumulative_percent", "Share");
    let table = Table::new(timing, rows)
        .note(
            Tone::Faint,
            "LLVM's own Total events. They include spans too short for the trace.",
        )
        .column(time_column, |timing, row| {
            amount(timing, row.root, row.sum.cumulative)
        })
        .column(share_column, |timing, row| {
            share(timing, row.root, row.sum.cumulative)
        })
        .column(Column::count("count", "Count"), |_, row| row.sum.count)
        .column(Column::label("name", "Timer"), |_, row| row.name.clone());
    with_heading_and_keys(timing, table, |row| row.root).finish()
}
