//! The marks of the source view: the timers whose detail is a line, such as that of a declaration.

use std::sync::Arc;

use super::labels::position_of;
use super::list_rows::{TimedItem, TimerListRow, row_key};
use super::lists;
use crate::timing::commands::TimingCommand;
use crate::timing::options::TimerGrouping;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::timing::timer_sums::timer_sums;
use crate::timing::tree::{TimerId, TimerKey};
use crate::timing::view_names::PANE;
use crate::view::{
    Details, FileName, Kind, Link, Mark, MarkKind, MarkedRow, Prominence, Tone, ViewLink,
};

/// One timer may lie within another of its line, so their times are not added.
const TIME: MarkKind = MarkKind::new("time", Tone::Plain, Prominence::Usual)
    .unit(Kind::Seconds)
    .largest();

/// A timer's row in Cumulative.
struct TimerRow {
    timing: Arc<Timing>,
    root: RootId,
    timer: TimerId,
    sum: TimeSum,
}

pub fn of(timing: &Arc<Timing>, file: &FileName) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (root, report) in timing.roots.entries() {
        // Samples are of the program's own functions, and are no compile time.
        if report.kind.is_samples() {
            continue;
        }
        let tree = &report.tree;
        for (timer, sum) in timer_sums(report, TimerKey::NameAndDetail) {
            if !file.is_mentioned_in(tree.detail(timer)) {
                continue;
            }
            let Some(position) = position_of(tree, timer).filter(|at| file.holds(at)) else {
                continue;
            };
            let row = TimerRow {
                timing: timing.clone(),
                root,
                timer,
                sum,
            };
            marks.push(Mark {
                about: row_key(report, timer, TimerKey::NameAndDetail).into(),
                amount: sum.cumulative.map(|ticks| report.kind.amount(ticks)),
                ..Mark::new(&TIME, position, row)
            });
        }
    }
    marks
}

impl MarkedRow for TimerRow {
    fn text(&self) -> String {
        self.timing.tree(self.root).name(self.timer).to_owned()
    }

    fn link(&self) -> Link {
        let report = &self.timing.roots[self.root];
        let key = row_key(report, self.timer, TimerKey::NameAndDetail);
        let link = ViewLink::new(PANE, "cumulative").row(key);
        if self.timing.lists_by == TimerGrouping::Detail {
            return Link::View(link);
        }
        Link::View(link.after(TimingCommand::GroupListsBy(TimerKey::NameAndDetail)))
    }

    fn details(&self) -> Details {
        let row = TimerListRow {
            root: self.root,
            item: TimedItem::Timer(self.timer),
            sum: self.sum,
        };
        lists::details(&self.timing, &row)
    }
}
