//! The sum of all reports, with one root for each kind. It is work done, not elapsed time.
//!
//! A trace is added as soon as it is read and then dropped, so memory follows the number of distinct timers and paths.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::read::trace;
use super::report::TimeReport;
use super::report_kind::ReportKind;
use super::spread::TimedUnitId;
use super::timer_names::{
    FRONT_END, GENERATE_MODULE, HEADER, INSTANTIATE_CLASS, INSTANTIATE_FUNCTION,
};
use super::tree::{HeaderPaths, TimerId, TimerTree};
use super::unit::{ReportFile, StoredReport, TimedUnit, UnitName};
use crate::error::{Error, Result};
use crate::id::{Id, IdVec};
use crate::input::{self, Fault, Log};
use crate::recording::{CURRENT, PREVIOUS, TRIAL};
use crate::symbols::file_name;

/// The reports that one input held.
pub struct InputReports {
    pub reports: Vec<TimeReport>,
    pub path: String,
    /// Set where the input is a whole file.
    pub file: Option<ReportFile>,
}

/// The times of a build, while its reports are being added up.
pub struct BuildTimes {
    pub roots: BTreeMap<ReportKind, TimeReport>,
    pub units: IdVec<TimedUnitId, TimedUnit>,
    pub header_paths: HeaderPaths,
}

impl BuildTimes {
    pub fn new(header_paths: HeaderPaths) -> Self {
        BuildTimes {
            roots: BTreeMap::new(),
            units: IdVec::default(),
            header_paths,
        }
    }

    /// Adds each report of an input as a unit.
    pub fn add_input(&mut self, input: &InputReports) {
        let mut numbers = BTreeMap::<&ReportKind, usize>::new();
        for report in &input.reports {
            let number = numbers.entry(&report.kind).or_default();
            *number += 1;
            let is_lone_trace = report.is_trace() && input.reports.len() == 1;
            let stored = match &input.file {
                Some(file) if is_lone_trace => StoredReport::InFile(file.clone()),
                _ => StoredReport::InMemory(Arc::new(report.clone())),
            };
            self.add_unit(report, unit_name(input, report, *number), stored);
        }
    }

    /// Adds a unit of another build. This fails if its trace can no longer be read.
    pub fn add_again(&mut self, unit: &TimedUnit) -> Result<()> {
        match &unit.report {
            StoredReport::InMemory(report) => {
                self.add_unit(report, unit.name.clone(), unit.report.clone());
            }
            StoredReport::InFile(file) => {
                let reports = read_trace_again(file)
                    .map_err(|fault| Error::new(fault.note.at(&unit.name.label)))?;
                for report in &reports {
                    self.add_unit(report, unit.name.clone(), unit.report.clone());
                }
            }
        }
        Ok(())
    }

    fn add_unit(&mut self, report: &TimeReport, name: UnitName, stored: StoredReport) {
        let unit = TimedUnitId::from_index(self.units.len());
        let root = self
            .roots
            .entry(report.kind.clone())
            .or_insert_with(|| report.blank());
        let timers_in_root = root.merge(report, self.header_paths);

        // Names are compared by their ids, since this runs for every timer of every trace.
        let tree = &report.tree;
        let front_end_name = tree.strings.find(FRONT_END);
        let header_name = tree.strings.find(HEADER);
        let instantiation_names =
            [INSTANTIATE_CLASS, INSTANTIATE_FUNCTION].map(|name| tree.strings.find(name));
        let times = time_by_timer(tree);
        let precedes = |other: TimedUnitId| self.units[other].name.label <= name.label;
        // One unit may spell a header in several ways.
        let mut headers = FxHashMap::<TimerId, u64>::default();
        let mut front_end = None;
        for (id, timer) in tree.timers.entries() {
            if instantiation_names.contains(&Some(timer.name)) {
                root.spreads
                    .add(timers_in_root[id], unit, times[id], precedes);
            } else if Some(timer.name) == header_name {
                let time = headers.entry(timers_in_root[id]).or_default();
                *time = time.saturating_add(times[id]);
            }
            if front_end.is_none() && Some(timer.name) == front_end_name {
                front_end = Some(times[id]);
            }
        }
        for (header, time) in headers {
            root.spreads.add(header, unit, time, precedes);
        }
        self.units.push(TimedUnit {
            name,
            kind: report.kind.clone(),
            total: report.total,
            front_end,
            report: stored,
        });
    }
}

/// Names a report. `number` counts the input's reports of the same kind, from 1.
fn unit_name(input: &InputReports, report: &TimeReport, number: usize) -> UnitName {
    let path = &input.path;
    let has_several = || {
        let mut alike = input
            .reports
            .iter()
            .filter(|other| other.kind == report.kind);
        alike.nth(1).is_some()
    };
    let label = match &report.source {
        Some(source) => format!("{source} in {path}#{number}"),
        None if has_several() => format!("{path}#{number}"),
        None => path.clone(),
    };
    UnitName {
        label,
        source: report.source.clone(),
        traced_source: traced_source(&report.tree).or_else(|| recorded_unit(path)),
    }
}

/// The source file of the one module that a trace generates code for.
fn traced_source(tree: &TimerTree) -> Option<String> {
    let name = tree.strings.find(GENERATE_MODULE)?;
    let mut modules = tree
        .timers
        .entries()
        .filter(|(_, timer)| timer.name == name);
    let (only, _) = modules.next().filter(|_| modules.next().is_none())?;
    let path = tree.detail(only);
    // The module of a link is `ld-temp.o`, and that of standard input `-`.
    (path.contains('.') && !path.ends_with(".o")).then(|| path.to_owned())
}

/// The unit of a recording whose messages are at `path`: `src/a.c` for `.passlens/current/src/a.c/a.c.log`.
fn recorded_unit(path: &str) -> Option<String> {
    let (folder, file) = path.rsplit_once('/')?;
    if file.strip_suffix(".log")? != file_name(folder) {
        return None;
    }
    let below = |top: &str| Some(folder.split_once(&format!("/{top}/"))?.1);
    let unit = [CURRENT, PREVIOUS, TRIAL].into_iter().find_map(below)?;
    Some(unit.to_owned())
}

/// For each timer, the times of all its nodes added up.
fn time_by_timer(tree: &TimerTree) -> IdVec<TimerId, u64> {
    let mut times: IdVec<TimerId, u64> = vec![0; tree.timers.len()].into();
    for node in tree.nodes.iter().skip(1) {
        times[node.timer] = times[node.timer].saturating_add(node.time);
    }
    times
}

pub fn read_trace_again(file: &ReportFile) -> std::result::Result<Vec<TimeReport>, Fault> {
    let opened = input::open(&file.origin, file.limits, |_| false)?;
    trace::read(&opened.whole(), &mut Log::default())
}
