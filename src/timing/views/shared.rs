//! What the views of Timing have in common: their heading and keys, a timer's details, and the link to a unit.

use std::cmp::Reverse;

use super::amounts::{amount_and_share_text, amount_text};
use crate::timing::commands::{CLOCK, TimingCommand, WIDEN};
use crate::timing::report::Aside;
use crate::timing::report_kind::Clock;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::timing::tree::TimerId;
use crate::timing::unit::TimedUnit;
use crate::timing::view_names::{self, PANE};
use crate::view::{Column, Compared, Details, Line, Link, Table, Tone, Value, ViewLink, format};

/// Adds what every view has: the heading, the notes, the column that says which root a row is of, and the keys that
/// need no row.
pub fn with_heading_and_keys<R: Send + Sync + 'static>(
    timing: &Timing,
    table: Table<Timing, R>,
    root_of: fn(&R) -> RootId,
) -> Table<Timing, R> {
    let producer_column = Column::text("producer", "From")
        .compared(Compared::AsIdentity)
        .optional()
        .hidden_if(timing.roots.len() < 2);
    let caveats = timing.roots.iter().filter_map(|root| root.caveat);
    let mut table = table
        .summary(summary(timing))
        .incomplete_if(timing.has_only_steps())
        .notes(Tone::Faint, caveats)
        .column(producer_column, move |timing, row| {
            Value::text(timing.roots[root_of(row)].kind.producer.name())
        });
    if timing.has_only_steps() {
        table = table.when_empty(
            "The inputs hold only the steps of a build system. This view needs a compiler's timers, such as -ftime-trace.",
        );
    } else if !timing.roots.iter().any(|root| root.is_trace()) {
        table = table.when_empty(
            "Nothing to show. Only clang's -ftime-trace tells headers, templates and functions apart.",
        );
    }
    for root in &timing.roots {
        if timing.clock == Clock::Cpu && root.kind.clock != Clock::Cpu {
            let warning = format!("{} has no CPU time.", root.kind.producer);
            table = table.note(Tone::Warning, warning);
        }
    }
    if !timing.scope.narrowings.is_empty() {
        table = table.command(WIDEN, TimingCommand::Widen);
    }
    if timing.whole_build.has_cpu_time() {
        table = table.command(CLOCK, TimingCommand::SetClock(timing.clock.other()));
    }
    table
}

/// A heading such as `only a.cpp · 4.20 s wall (clang trace)`.
fn summary(timing: &Timing) -> String {
    let mut parts = Vec::new();
    for narrowing in &timing.scope.narrowings {
        parts.push(format!("only {}", narrowing.brief()));
    }
    for (root, report) in timing.roots.entries() {
        let producer = &report.kind.producer;
        if report.total.is_none() {
            parts.push(format!("total unknown ({producer})"));
            continue;
        }
        let total = amount_text(timing, root, report.total);
        parts.push(match report.kind.clock_of_times() {
            Some(clock) => format!("{total} {} ({producer})", clock.name()),
            None => format!("{total} ({producer})"),
        });
    }
    parts.join(" · ")
}

/// Adds a row's times and count to its details.
pub fn describe_sum(details: &mut Details, timing: &Timing, root: RootId, sum: TimeSum) {
    let text = |ticks| amount_and_share_text(timing, root, ticks);
    details.field("Cumulative", text(sum.cumulative));
    details.field("Flat", text(sum.flat));
    details.field_if("Count", sum.count.map(format::count));
}

/// Adds to a timer's details the timers that were started from it, which only GCC lists.
pub fn describe_started(details: &mut Details, timing: &Timing, root: RootId, timer: TimerId) {
    let tree = timing.tree(root);
    let aside = Aside::StartedFrom(tree.name(timer).into());
    let mut started: Vec<_> = timing.roots[root].timers_aside(&aside).collect();
    started.sort_by_key(|&(timer, sum)| (Reverse(sum.cumulative), tree.name(timer)));
    let lines = started.into_iter().map(|(timer, sum)| {
        let time = amount_text(timing, root, sum.cumulative);
        Line::item(tree.name(timer), format!("at least {time}"))
    });
    details.list("Started from it, and counted in their own rows", lines);
}

/// The command that narrows every view to a unit.
pub fn only_unit(timing: &Timing, unit: &TimedUnit) -> TimingCommand {
    TimingCommand::OnlyUnit(timing.whole_build.choice_of(&unit.name))
}

/// A link to the tree of one unit.
pub fn link_to_unit(timing: &Timing, unit: &TimedUnit) -> Link {
    Link::View(ViewLink::new(PANE, view_names::TREE).after(only_unit(timing, unit)))
}
