//! The translation units of a build, and how one is named.

use std::sync::Arc;

use super::report::TimeReport;
use super::report_kind::ReportKind;
use crate::input::{Limits, Origin};

/// One translation unit, or one report that does not say what it is of. A report with two clocks makes two.
#[derive(Clone)]
pub struct TimedUnit {
    pub name: UnitName,
    pub kind: ReportKind,
    pub total: Option<u64>,
    /// The time of the front end, which only a trace gives.
    pub front_end: Option<u64>,
    pub report: StoredReport,
}

/// What a unit is called.
#[derive(Clone)]
pub struct UnitName {
    /// As programs get it and as `--unit` takes it: `a.json`, `build.log#3` or `a.c in build.log#3`.
    pub label: String,
    /// The source file or crate, where the log names it.
    pub source: Option<String>,
    /// The source file that a trace mentions, or that a recording has the log for. A short trace may not, so this never decides which unit it is.
    pub traced_source: Option<String>,
}

impl UnitName {
    /// What people know the unit by: its source file rather than its trace.
    pub fn shown(&self) -> &str {
        self.traced_source.as_deref().unwrap_or(&self.label)
    }

    /// The path by which the unit is recognised in another build: its source file, or else its label.
    pub fn path(&self) -> &str {
        self.source.as_deref().unwrap_or(&self.label)
    }
}

/// Where a unit's own report is, for when the views are narrowed to it.
#[derive(Clone)]
pub enum StoredReport {
    InMemory(Arc<TimeReport>),
    /// A trace is too large to keep, and is read again.
    InFile(ReportFile),
}

/// A whole file, with what is needed to read it again.
#[derive(Clone)]
pub struct ReportFile {
    pub origin: Origin,
    pub limits: Limits,
}

/// A unit as a command names it, so that it can be found again after a reload.
#[derive(Clone, Debug, PartialEq)]
pub enum UnitChoice {
    /// The only unit with this source file. A label holds the unit's position in its log, which a rebuild may change.
    Source(String),
    /// The unit with this label, for one whose source file is unknown or was compiled several times.
    Label(String),
}
