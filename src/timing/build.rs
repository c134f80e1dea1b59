//! The sum of all reports, with one root for each kind. It is work done, not elapsed time.
//!
//! A trace is added as soon as it is read and then dropped, so memory follows the number of distinct timers and paths.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::read::trace;
use super::report::{Kind, Report};
use crate::input::{self, Limits, Log, Origin};
use crate::symbols::normalise_path;

/// One translation unit, or one report that does not say what it is of.
#[derive(Clone)]
pub struct Unit {
    pub name: String,
    pub kind: Kind,
    pub total: Option<u64>,
    /// Of a trace.
    pub front_end: Option<u64>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Kept(Arc<Report>),
    /// To be read again.
    Trace(Origin, Limits),
}

/// How many units a header or template occurs in, and the few where it costs most.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub units: u32,
    /// Microseconds and the unit's index, the longest first.
    heaviest: [(u32, u32); 3],
}

impl Spread {
    /// Each unit's index with its time.
    pub fn heaviest(&self) -> impl Iterator<Item = (usize, u64)> {
        self.heaviest
            .iter()
            .take(self.units as usize)
            .map(|&(time, unit)| (unit as usize, u64::from(time) * 1000))
    }

    fn add(&mut self, unit: usize, ticks: u64) {
        let time = u32::try_from(ticks / 1000).unwrap_or(u32::MAX);
        let known = self.heaviest.len().min(self.units as usize);
        let place = self.heaviest[..known].partition_point(|other| other.0 >= time);
        if place < self.heaviest.len() {
            self.heaviest[place..].rotate_right(1);
            self.heaviest[place] = (time, unit as u32);
        }
        self.units += 1;
    }
}

pub struct Build {
    pub roots: BTreeMap<Kind, Report>,
    pub units: Vec<Unit>,
    pub raw_names: bool,
}

impl Build {
    pub fn new(raw_names: bool) -> Self {
        Build {
            roots: BTreeMap::new(),
            units: Vec::new(),
            raw_names,
        }
    }

    pub fn add(&mut self, reports: &[Report], path: &str, origin: Option<(Origin, Limits)>) {
        let mut numbers = BTreeMap::<&Kind, usize>::new();
        for report in reports {
            let number = *numbers
                .entry(&report.kind)
                .and_modify(|number| *number += 1)
                .or_insert(1);
            let name = match (
                &report.unit,
                reports
                    .iter()
                    .filter(|other| other.kind == report.kind)
                    .nth(1),
            ) {
                (Some(unit), _) => format!("{unit} in {path}#{number}"),
                (None, Some(_)) => format!("{path}#{number}"),
                (None, None) => path.to_owned(),
            };
            let content = match origin
                .clone()
                .filter(|_| report.is_trace() && reports.len() == 1)
            {
                Some((origin, limits)) => Content::Trace(origin, limits),
                None => Content::Kept(Arc::new(report.clone())),
            };
            self.add_unit(report, name, content);
        }
    }

    fn add_unit(&mut self, report: &Report, name: String, content: Content) {
        let root = self
            .roots
            .entry(report.kind.clone())
            .or_insert_with(|| report.blank());
        // One header reached as `./a.h` and `src/../a.h` is one timer.
        let ids = root.merge(report, |path| {
            (!self.raw_names).then(|| normalise_path(path).into_owned())
        });
        let mut times = vec![0u64; ids.len()];
        report.tree.nodes[1..].iter().for_each(|node| {
            times[node.timer.0 as usize] = times[node.timer.0 as usize].saturating_add(node.time)
        });
        let [front_end_name, spread_names @ ..] = [
            "Frontend",
            "Source",
            "InstantiateClass",
            "InstantiateFunction",
        ]
        .map(|name| report.tree.strings.find(name));
        let mut front_end = None;
        for (timer, (id, time)) in report.tree.timers.iter().zip(ids.into_iter().zip(times)) {
            if spread_names.contains(&Some(timer.name)) {
                root.spreads
                    .resize(root.spreads.len().max(id.0 as usize + 1), Spread::default());
                root.spreads[id.0 as usize].add(self.units.len(), time);
            }
            front_end = front_end.or((Some(timer.name) == front_end_name).then_some(time));
        }
        self.units.push(Unit {
            name,
            kind: report.kind.clone(),
            total: report.total,
            front_end,
            content,
        });
    }

    /// A build of the units with this name alone: one for each clock.
    pub fn only(units: &[Unit], name: &str, raw_names: bool) -> Result<Build, String> {
        let mut build = Build::new(raw_names);
        for unit in units.iter().filter(|unit| unit.name == name) {
            let reports = match &unit.content {
                Content::Kept(report) => vec![(**report).clone()],
                Content::Trace(origin, limits) => input::open(origin, *limits, |_| false)
                    .and_then(|opened| trace::read(&opened.whole(), &mut Log::default()))
                    .map_err(|fault| fault.note.at(&unit.name))?,
            };
            reports
                .iter()
                .for_each(|report| build.add_unit(report, name.into(), unit.content.clone()));
        }
        Ok(build)
    }
}
