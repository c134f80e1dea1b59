//! The Flat and the Cumulative view, which list the same timers in two orders.

use std::sync::Arc;

use super::amounts::{amount, amount_text, count_column, share_of, time_column};
use super::labels::{function_of, pairing_key, position_of, timer_label};
use super::list_rows::{
    TimeMeasure, TimedItem, TimerListRow, append_rows, is_single_timer, list_total, row_key,
};
use super::shared::{describe_started, describe_sum, with_heading_and_keys};
use crate::id::IdVec;
use crate::symbols::Name;
use crate::timing::commands::{CALLERS, DETAILS, TimingCommand};
use crate::timing::focus::TimerFocus;
use crate::timing::options::TimerGrouping;
use crate::timing::report::TimeReport;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::timing::tree::{TimerId, TimerKey};
use crate::view::{Column, Details, Table, Tone, Value, View, format};

/// Printed times are rounded, so flat times may miss the total by one part in this many without a note.
const TOLERATED_PARTS: u64 = 100;

/// The builder of a list.
type TimerListTable = Table<Timing, Box<TimerListRow>>;

/// For each root, what the shares in a list are of.
type ListTotals = IdVec<RootId, Option<u64>>;

pub fn flat(timing: &Arc<Timing>) -> View {
    list(timing, TimeMeasure::Flat)
}

pub fn cumulative(timing: &Arc<Timing>) -> View {
    list(timing, TimeMeasure::Cumulative)
}

fn list(timing: &Arc<Timing>, ranked_by: TimeMeasure) -> View {
    let total_of = |report: &Arc<TimeReport>| list_total(report, timing.lists_by);
    let totals: ListTotals = timing.roots.iter().map(total_of).collect();
    let mut rows = Vec::new();
    let mut notes = Vec::new();
    for (root, report) in timing.roots.entries() {
        let start = rows.len();
        append_rows(&mut rows, timing, root, ranked_by);
        if ranked_by == TimeMeasure::Flat && rows.len() > start {
            let flat_times = rows[start..].iter().filter_map(|row| row.sum.flat);
            let flat_sum = flat_times.reduce(u64::saturating_add);
            notes.extend(note_on_flat_times(report, flat_sum, totals[root]));
        }
    }
    let mut table = Table::new(timing, rows).notes(Tone::Faint, notes);
    for measure in [ranked_by, ranked_by.other()] {
        table = with_time_columns(timing, table, measure, ranked_by, totals.clone());
    }
    table = with_count_columns(timing, table);
    table = with_name_columns(table);
    table = with_commands(timing, table);
    with_heading_and_keys(timing, table, |row| row.root)
        .key(|timing, row| key(timing, row))
        .function(|timing, row| function_of(timing.tree(row.root), single_timer(timing, row)?))
        .position(|timing, row| position_of(timing.tree(row.root), single_timer(timing, row)?))
        .pairing_key(|timing, row| {
            pairing_key(
                timing.tree(row.root),
                single_timer(timing, row),
                &title(timing, row),
            )
        })
        .details(|timing, row| details(timing, row))
        .finish()
}

/// A note for a report whose flat times are missing, or do not add up to its total.
fn note_on_flat_times(
    report: &TimeReport,
    flat_sum: Option<u64>,
    total: Option<u64>,
) -> Option<String> {
    let producer = &report.kind.producer;
    let Some(flat_sum) = flat_sum else {
        return Some(format!("{producer} gives no flat times."));
    };
    let total = total?;
    if flat_sum.abs_diff(total) <= total / TOLERATED_PARTS {
        return None;
    }
    let share = format::share(flat_sum, total);
    Some(format!(
        "The flat times that {producer} gives come to {share} of its total."
    ))
}

/// Adds the columns of one time and its share.
fn with_time_columns(
    timing: &Timing,
    table: TimerListTable,
    measure: TimeMeasure,
    ranked_by: TimeMeasure,
    totals: ListTotals,
) -> TimerListTable {
    let (time, share) = match measure {
        TimeMeasure::Flat => (
            time_column(timing, "flat", "Flat"),
            Column::percent("flat_percent", "Share"),
        ),
        TimeMeasure::Cumulative => (
            time_column(timing, "cumulative", "Cumul."),
            Column::percent("cumulative_percent", "Share"),
        ),
    };
    let is_main = measure == ranked_by;
    let time = if is_main { time.bar() } else { time.optional() };
    table
        .column(time, move |timing, row| {
            amount(timing, row.root, measure.of(&row.sum))
        })
        .column(share.hidden_if(!is_main), move |_, row| {
            share_of(measure.of(&row.sum), totals[row.root])
        })
}

fn with_count_columns(timing: &Timing, table: TimerListTable) -> TimerListTable {
    // LLVM's own counts include the short spans, and so are equal in identical builds.
    let shows_llvm_counts = timing.lists_by == TimerGrouping::Timer
        && timing.roots.iter().all(|root| !root.totals.is_empty());
    let count = count_column(timing, "Count").hidden_if(!timing.has_counts() || shows_llvm_counts);
    let llvm_count = Column::count("total_count", "Events").hidden_if(!shows_llvm_counts);
    table
        .column(count.optional(), |_, row| row.sum.count)
        .column(llvm_count.optional(), |timing, row| {
            llvm_total(timing, row)?.count
        })
}

fn with_name_columns(table: TimerListTable) -> TimerListTable {
    let label = Column::label("timer", "Timer").for_people();
    table
        .column(label, |timing, row| title(timing, row))
        .column(Column::data("name"), |timing, row| match &row.item {
            TimedItem::Timer(timer) => Value::text(timing.tree(row.root).name(*timer)),
            TimedItem::Function(name) => name.clone().into(),
        })
        .column(Column::data("detail"), |timing, row| {
            detail_cell(timing, row)
        })
}

fn with_commands(timing: &Timing, table: TimerListTable) -> TimerListTable {
    let table = table.row_command(CALLERS, |timing, row| {
        let key = timing.lists_by.timer_key();
        let focus = TimerFocus::new(timing.tree(row.root), row.timer()?, key);
        Some(TimingCommand::ShowCallers(focus))
    });
    if !timing.has_trace() {
        return table;
    }
    let other_key = match timing.lists_by {
        TimerGrouping::Timer => TimerKey::NameAndDetail,
        TimerGrouping::Detail | TimerGrouping::Function => TimerKey::Name,
    };
    table.command(DETAILS, TimingCommand::GroupListsBy(other_key))
}

/// The row's timer, unless it stands for all those of one name.
fn single_timer(timing: &Timing, row: &TimerListRow) -> Option<TimerId> {
    if !is_single_timer(&timing.roots[row.root], timing.lists_by.timer_key()) {
        return None;
    }
    row.timer()
}

/// The trace's `Total` event for a row that stands for all timers of one name.
fn llvm_total<'a>(timing: &'a Timing, row: &TimerListRow) -> Option<&'a TimeSum> {
    if timing.lists_by != TimerGrouping::Timer {
        return None;
    }
    let report = &timing.roots[row.root];
    report.totals.get(report.tree.name(row.timer()?))
}

fn title(timing: &Timing, row: &TimerListRow) -> Value {
    match &row.item {
        TimedItem::Timer(timer) => {
            timer_label(timing.tree(row.root), *timer, timing.lists_by.timer_key())
        }
        TimedItem::Function(name) => name.clone().into(),
    }
}

fn detail_cell(timing: &Timing, row: &TimerListRow) -> Value {
    if let Some(timer) = single_timer(timing, row) {
        let detail = timing.tree(row.root).detail(timer);
        if !detail.is_empty() {
            return Name::new(detail).into();
        }
    }
    match timing.lists_by {
        TimerGrouping::Detail => "".into(),
        TimerGrouping::Timer | TimerGrouping::Function => Value::Unknown,
    }
}

fn key(timing: &Timing, row: &TimerListRow) -> String {
    match &row.item {
        TimedItem::Timer(timer) => {
            row_key(&timing.roots[row.root], *timer, timing.lists_by.timer_key())
        }
        TimedItem::Function(name) => name.symbol().into(),
    }
}

pub fn details(timing: &Timing, row: &TimerListRow) -> Details {
    let mut details = Details::titled(title(timing, row).words());
    describe_sum(&mut details, timing, row.root, row.sum);
    if let Some(timer) = row.timer() {
        describe_started(&mut details, timing, row.root, timer);
    }
    if let Some(total) = llvm_total(timing, row)
        && let Some(count) = total.count
    {
        let time = amount_text(timing, row.root, total.cumulative);
        let spans = format::counted(count, "span");
        let text = format!("{time} over {spans}, with those too short for the trace");
        details.field("LLVM's sum", text);
    }
    details
}
