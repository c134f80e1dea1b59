//! The outcome of comparing one row.

use std::collections::BTreeMap;

use crate::view::format::count;
use crate::view::{Tone, Value};

/// How a row differs from the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowStatus {
    Changed,
    Added,
    Removed,
    /// Missing from a list of offenders, which proves nothing.
    NotReported,
    Same,
}

impl RowStatus {
    /// Its name in JSON and CSV, which is part of the command-line contract.
    pub fn code(self) -> &'static str {
        match self {
            RowStatus::Changed => "changed",
            RowStatus::Added => "added",
            RowStatus::Removed => "removed",
            RowStatus::NotReported => "not-reported",
            RowStatus::Same => "same",
        }
    }

    /// Its name for people.
    pub fn word(self) -> &'static str {
        match self {
            RowStatus::NotReported => "not reported",
            _ => self.code(),
        }
    }

    fn tone(self) -> Tone {
        match self {
            RowStatus::Changed => Tone::Warning,
            RowStatus::Added => Tone::Hot,
            RowStatus::Removed => Tone::Cold,
            RowStatus::NotReported | RowStatus::Same => Tone::Faint,
        }
    }
}

impl From<RowStatus> for Value {
    fn from(status: RowStatus) -> Self {
        Value::Code(status.code(), status.word(), status.tone())
    }
}

/// Says how many rows have each status, as in `3 changed, 1 added`.
pub fn summarise(statuses: impl Iterator<Item = RowStatus>) -> String {
    let mut counts = BTreeMap::<RowStatus, u64>::new();
    for status in statuses {
        if status != RowStatus::Same {
            *counts.entry(status).or_default() += 1;
        }
    }
    if counts.is_empty() {
        return "No change".into();
    }
    let parts: Vec<String> = counts
        .into_iter()
        .map(|(status, rows)| format!("{} {}", count(rows), status.word()))
        .collect();
    parts.join(", ")
}
