//! Times and counts as cells, columns and words. What a number of ticks means depends on the root that it is of.

use crate::timing::report_kind::TimeUnit;
use crate::timing::subject::{RootId, Timing};
use crate::view::{Column, Compared, Kind, Value, format};

/// A cell of seconds, samples or cycles.
pub fn amount(timing: &Timing, root: RootId, ticks: Option<u64>) -> Value {
    let Some(ticks) = ticks else {
        return Value::Unknown;
    };
    let kind = &timing.roots[root].kind;
    let amount = kind.amount(ticks);
    // Whole numbers show without a unit, also in a column of seconds.
    if kind.unit != TimeUnit::Seconds && amount.fract() == 0.0 {
        return Value::Int(amount as i128);
    }
    amount.into()
}

/// A cell with a percentage of the root's total.
pub fn share(timing: &Timing, root: RootId, ticks: Option<u64>) -> Value {
    share_of(ticks, timing.roots[root].total)
}

/// A cell with `part` as a percentage of `whole`.
pub fn share_of(part: Option<u64>, whole: Option<u64>) -> Value {
    match (part, whole) {
        (Some(part), Some(whole)) => Value::share(part, whole),
        _ => Value::Unknown,
    }
}

/// Words such as `4.20 s` or `850 samples`.
pub fn amount_text(timing: &Timing, root: RootId, ticks: Option<u64>) -> String {
    let raw_names = false;
    let text = format::cell(&amount(timing, root, ticks), time_kind(timing), raw_names);
    match timing.roots[root].kind.unit {
        TimeUnit::Seconds => text,
        unit => format!("{text} {}", unit.name()),
    }
}

/// Words such as `4.20 s, 12.0% of the total`.
pub fn amount_and_share_text(timing: &Timing, root: RootId, ticks: Option<u64>) -> String {
    if ticks.is_none() {
        return "unknown: the format does not say".into();
    }
    let amount = amount_text(timing, root, ticks);
    match share(timing, root, ticks) {
        Value::Real(share) => format!("{amount}, {} of the total", format::percent(share)),
        _ => amount,
    }
}

pub fn time_column(timing: &Timing, key: &'static str, title: &'static str) -> Column {
    Column::new(time_kind(timing), key, title)
}

pub fn time_kind(timing: &Timing) -> Kind {
    if !timing.has_only_steps()
        && timing
            .roots
            .iter()
            .all(|root| root.kind.unit != TimeUnit::Seconds)
    {
        Kind::Real
    } else {
        Kind::Seconds
    }
}

/// A column of how often a timer ran.
pub fn count_column(timing: &Timing, title: &'static str) -> Column {
    // A trace keeps only the spans that last long enough, so even their number varies between identical builds.
    let compared = if timing.has_trace() {
        Compared::Roughly
    } else {
        Compared::Exactly
    };
    Column::count("count", title).compared(compared)
}
