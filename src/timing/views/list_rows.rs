//! The rows of the flat and the cumulative list.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::symbols::Name;
use crate::timing::functions::function_times;
use crate::timing::options::TimerGrouping;
use crate::timing::report::TimeReport;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::timing::timer_sums::par_timer_sums;
use crate::timing::tree::{Timer, TimerId, TimerKey, TimerTree};

/// One of the two times that a timer has.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeMeasure {
    Flat,
    Cumulative,
}

impl TimeMeasure {
    pub fn of(self, sum: &TimeSum) -> Option<u64> {
        match self {
            TimeMeasure::Flat => sum.flat,
            TimeMeasure::Cumulative => sum.cumulative,
        }
    }

    pub fn other(self) -> TimeMeasure {
        match self {
            TimeMeasure::Flat => TimeMeasure::Cumulative,
            TimeMeasure::Cumulative => TimeMeasure::Flat,
        }
    }
}

/// A row of a list of timers or functions.
pub struct TimerListRow {
    pub root: RootId,
    pub item: TimedItem,
    pub sum: TimeSum,
}

/// What a row of a list is of.
pub enum TimedItem {
    Timer(TimerId),
    Function(Name),
}

impl TimerListRow {
    pub fn timer(&self) -> Option<TimerId> {
        match self.item {
            TimedItem::Timer(timer) => Some(timer),
            TimedItem::Function(_) => None,
        }
    }
}

/// The rows of a list. They are boxed, since sorting and listing move each of very many.
pub type TimerListRows = Vec<Box<TimerListRow>>;

/// Appends the rows of one root, the longest by `measure` first.
pub fn append_rows(rows: &mut TimerListRows, timing: &Timing, root: RootId, measure: TimeMeasure) {
    let report = &timing.roots[root];
    let start = rows.len();
    let row_of = |item, sum| Box::new(TimerListRow { root, item, sum });
    if timing.lists_by == TimerGrouping::Function {
        let functions = function_times(report).into_iter();
        rows.extend(
            functions.map(|function| row_of(TimedItem::Function(function.name), function.sum)),
        );
    } else {
        let timers = par_timer_sums(report, timing.lists_by.timer_key());
        rows.par_extend(timers.map(|(timer, sum)| row_of(TimedItem::Timer(timer), sum)));
    }
    let has_details = is_single_timer(report, timing.lists_by.timer_key());
    rows[start..].par_sort_by_cached_key(|row| {
        let first = rank(measure.of(&row.sum));
        let second = rank(measure.other().of(&row.sum));
        (
            Reverse((first, second)),
            tie_breaker(&report.tree, row, has_details),
        )
    });
}

/// A number that sorts as the time does, with an unknown time below zero. It is half the size of the `Option`.
fn rank(time: Option<u64>) -> u64 {
    match time {
        Some(time) => time.saturating_add(1),
        None => 0,
    }
}

/// Timers are numbered as threads happen to finish, so ties go by their text. A hash of it is quicker to compare.
fn tie_breaker(tree: &TimerTree, row: &TimerListRow, has_details: bool) -> u64 {
    match &row.item {
        TimedItem::Timer(timer) if !has_details => FxBuildHasher.hash_one((tree.name(*timer), "")),
        TimedItem::Timer(timer) => {
            let Timer { name, detail } = tree.timers[*timer];
            FxBuildHasher.hash_one((tree.strings.hash(name), tree.strings.hash(detail)))
        }
        TimedItem::Function(name) => FxBuildHasher.hash_one(name),
    }
}

/// The key by which a link finds a timer's row.
pub fn row_key(report: &TimeReport, timer: TimerId, key: TimerKey) -> String {
    let tree = &report.tree;
    let detail = if is_single_timer(report, key) {
        tree.detail(timer)
    } else {
        ""
    };
    format!("{}: {} {detail}", report.kind.producer, tree.name(timer))
}

/// Whether each row of a report's list is one timer, rather than all those of one name. Stated timers are never merged.
pub fn is_single_timer(report: &TimeReport, key: TimerKey) -> bool {
    key == TimerKey::NameAndDetail || !report.stated.is_empty()
}

/// What the flat times of a report's list add up to.
pub fn list_total(report: &TimeReport, grouping: TimerGrouping) -> Option<u64> {
    if grouping != TimerGrouping::Function {
        return report.total;
    }
    function_times(report)
        .iter()
        .filter_map(|function| function.sum.flat)
        .reduce(u64::saturating_add)
}
