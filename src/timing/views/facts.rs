//! The top-level keys of the JSON of `passlens timing`.

use super::amounts::amount;
use super::list_rows::list_total;
use crate::id::IdVec;
use crate::timing::report_kind::{Clock, ReportKind};
use crate::timing::steps::{TimedLog, seconds};
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::add_if_known;
use crate::view::{Fact, Value};

pub fn facts(timing: &Timing) -> Vec<Fact> {
    let mut totals = IdVec::default();
    let mut records = Vec::new();
    for (root, report) in timing.roots.entries() {
        let total = list_total(report, timing.lists_by);
        totals.push(total);
        records.push(Value::Record(vec![
            ("producer", Value::text(report.kind.producer.name())),
            ("unit", unit(&report.kind)),
            ("clock", clock(&report.kind)),
            ("total", amount(timing, root, total)),
        ]));
    }
    let mut facts = vec![
        ("unit", common_value(timing, unit)),
        ("clock", common_value(timing, clock)),
        ("total", grand_total(timing, &totals)),
        ("roots", Value::List(records)),
    ];
    if timing.has_steps() {
        facts.push(("logs", timing.steps.logs.iter().map(log_record).collect()));
    }
    facts
}

/// The last run of one build system.
fn log_record(timed: &TimedLog) -> Value {
    Value::Record(vec![
        ("path", Value::text(&timed.log.path)),
        ("system", timed.log.system.name().into()),
        ("elapsed", seconds(timed.timeline.length).into()),
        ("slots", timed.timeline.slots.into()),
        ("idle", (timed.timeline.idle / 1000.0).into()),
    ])
}

fn unit(kind: &ReportKind) -> Value {
    kind.unit.name().into()
}

fn clock(kind: &ReportKind) -> Value {
    kind.clock_of_times().map(Clock::name).into()
}

/// The value that all roots have. It is unknown if they differ.
fn common_value(timing: &Timing, value_of: fn(&ReportKind) -> Value) -> Value {
    let mut values = timing.roots.iter().map(|root| value_of(&root.kind));
    match values.next() {
        Some(first) if values.all(|value| value == first) => first,
        _ => Value::Unknown,
    }
}

/// The sum of the roots' totals. It is unknown if one of them is, or if they cannot be added.
fn grand_total(timing: &Timing, totals: &IdVec<RootId, Option<u64>>) -> Value {
    let Some(first_root) = timing.roots.ids().next() else {
        return Value::Unknown;
    };
    // Roots are sorted by producer, so those of one tool are neighbours.
    let mut neighbours = timing.roots.iter().zip(timing.roots.iter().skip(1));
    if !neighbours.all(|(left, right)| can_be_added(&left.kind, &right.kind)) {
        return Value::Unknown;
    }
    let total = totals.iter().copied().reduce(add_if_known).flatten();
    amount(timing, first_root, total)
}

fn can_be_added(left: &ReportKind, right: &ReportKind) -> bool {
    // A tool's trace and its report may well be of the same run.
    left.unit == right.unit
        && left.clock_of_times() == right.clock_of_times()
        && !left.producer.is_same_tool(&right.producer)
}
