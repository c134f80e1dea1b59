//! The part of a build that the views show: all of it, one unit or one function.

use std::sync::Arc;

use super::build_times::BuildTimes;
use super::cuts::Cuts;
use super::functions::part_for_functions;
use super::report::TimeReport;
use super::report_kind::{Clock, ReportKind, ReportProducer};
use super::spread::TimedUnitId;
use super::tree::HeaderPaths;
use super::unit::{TimedUnit, UnitChoice, UnitName};
use crate::error::{Error, Result};
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::symbols::{Identity, Name, ends_dotnet_name, file_name, is_dotnet_name, path_from_end};

/// How many units an error lists when a name fits several.
const LISTED_CANDIDATES: usize = 8;

/// One step from the whole build towards a part of it.
#[derive(Clone)]
pub enum Narrowing {
    Unit(UnitName),
    Function(Name),
}

impl Narrowing {
    /// A short name of what is left, for a heading.
    pub fn brief(&self) -> String {
        match self {
            Narrowing::Unit(name) => file_name(name.shown()).into(),
            Narrowing::Function(name) => name.brief(),
        }
    }
}

/// Reports of every kind and clock, and the units that they were summed from.
#[derive(Default)]
pub struct TimingScope {
    pub reports: Vec<Arc<TimeReport>>,
    pub units: IdVec<TimedUnitId, TimedUnit>,
    /// How it was made from the whole build, outermost first.
    pub narrowings: Vec<Narrowing>,
    /// They are worked out only when they are asked for, since that reads every trace again.
    pub cuts: Lazy<Cuts>,
    header_paths: HeaderPaths,
}

impl From<BuildTimes> for TimingScope {
    fn from(build: BuildTimes) -> Self {
        let mut reports = Vec::new();
        for mut report in build.roots.into_values() {
            report.tree.freeze();
            reports.push(Arc::new(report));
        }
        TimingScope {
            reports,
            units: build.units,
            narrowings: Vec::new(),
            cuts: Lazy::new(),
            header_paths: build.header_paths,
        }
    }
}

impl TimingScope {
    /// One report for each producer, in this clock where it has that.
    pub fn roots(&self, clock: Clock) -> impl Iterator<Item = &Arc<TimeReport>> {
        self.reports.iter().filter(move |report| {
            report.kind.clock == clock || !self.has_report(&report.kind.producer, clock)
        })
    }

    fn has_report(&self, producer: &ReportProducer, clock: Clock) -> bool {
        self.reports
            .iter()
            .any(|report| report.kind.producer == *producer && report.kind.clock == clock)
    }

    pub fn report_of_kind(&self, kind: &ReportKind) -> Option<&Arc<TimeReport>> {
        self.reports.iter().find(|report| report.kind == *kind)
    }

    pub fn has_cpu_time(&self) -> bool {
        self.reports
            .iter()
            .any(|report| report.kind.clock == Clock::Cpu)
    }

    /// Names one of these units for a command: by its source file, where that is known and no other unit has it.
    pub fn choice_of(&self, name: &UnitName) -> UnitChoice {
        if let Some(source) = &name.source {
            let is_rival =
                |other: &UnitName| other.source == name.source && other.label != name.label;
            if !self.units.iter().any(|unit| is_rival(&unit.name)) {
                return UnitChoice::Source(source.clone());
            }
        }
        UnitChoice::Label(name.label.clone())
    }

    /// Narrows to the unit that a command names.
    pub fn only_chosen_unit(&self, choice: &UnitChoice) -> Result<TimingScope> {
        let (wanted, names) = match choice {
            UnitChoice::Label(label) => (label, self.unit_names(|name| name.label == *label)),
            UnitChoice::Source(source) => {
                let has_source = |name: &UnitName| name.source.as_ref() == Some(source);
                (source, self.unit_names(has_source))
            }
        };
        match names[..] {
            [] => Err(Error::new(format!("this build has no unit `{wanted}`"))),
            [only] => self.only_unit(only),
            _ => Err(ambiguous_unit(wanted, &names)),
        }
    }

    /// Narrows to the unit whose label is `wanted`, or else to the only one whose label or source file contains it.
    pub fn only_unit_containing(&self, wanted: &str) -> Result<TimingScope> {
        let names = self.unit_names(|name| name.label.contains(wanted));
        let names = if names.is_empty() {
            self.unit_names(|name| name.shown().contains(wanted))
        } else {
            names
        };
        if let Some(exact) = names.iter().find(|name| name.label == wanted) {
            return self.only_unit(exact);
        }
        match names[..] {
            [] => Err(Error::new(format!(
                "no unit's name contains `{wanted}`; --view units lists them"
            ))),
            [only] => self.only_unit(only),
            _ => Err(ambiguous_unit(wanted, &names)),
        }
    }

    /// The distinct names that `is_wanted` accepts, sorted.
    fn unit_names(&self, is_wanted: impl Fn(&UnitName) -> bool) -> Vec<&UnitName> {
        let names = self.units.iter().map(|unit| &unit.name);
        let mut names: Vec<&UnitName> = names.filter(|name| is_wanted(name)).collect();
        names.sort_unstable_by_key(|&name| &name.label);
        names.dedup_by_key(|&mut name| &name.label);
        names
    }

    /// Narrows to the units with this name, of which there is one for each clock.
    fn only_unit(&self, name: &UnitName) -> Result<TimingScope> {
        let mut build = BuildTimes::new(self.header_paths);
        for unit in &self.units {
            if unit.name.label == name.label {
                build.add_again(unit)?;
            }
        }
        let mut scope = TimingScope::from(build);
        scope.narrowings.push(Narrowing::Unit(name.clone()));
        Ok(scope)
    }

    /// Narrows to the time spent optimizing a function and generating its code.
    pub fn only_function(&self, name: &Name) -> Result<TimingScope> {
        let identity = Identity::of(name);
        // A method's whole name must not bring its overloads along.
        let mut reports = self.reports.iter();
        let is_exact = reports.any(|report| report.function_parts.contains_key(name.symbol()));
        let is_wanted = |symbol: &str| {
            if symbol == name.symbol() || is_exact {
                return symbol == name.symbol();
            }
            let other = Name::new(symbol);
            identity.may_be(&other)
                || (is_dotnet_name(symbol) && ends_dotnet_name(&other.brief(), name.symbol()))
        };
        let reports: Vec<_> = self
            .reports
            .iter()
            .filter_map(|report| part_for_functions(report, is_wanted))
            .map(Arc::new)
            .collect();
        if reports.is_empty() {
            return Err(Error::new(format!(
                "no pass is recorded for {}; only time traces and the .NET JIT's CSV tell passes by function",
                name.brief()
            )));
        }
        let mut narrowings = self.narrowings.clone();
        narrowings.push(Narrowing::Function(name.clone()));
        Ok(TimingScope {
            reports,
            units: IdVec::default(),
            narrowings,
            cuts: Lazy::new(),
            header_paths: self.header_paths,
        })
    }

    /// Narrows as another build was, whose units lie in another folder. The result is empty if this build lacks that
    /// part.
    pub fn narrowed_like(self: &Arc<Self>, other: &TimingScope) -> Arc<TimingScope> {
        let mut scope = self.clone();
        for narrowing in &other.narrowings {
            let narrowed = match narrowing {
                Narrowing::Function(name) => scope.only_function(name).ok(),
                Narrowing::Unit(name) => scope.only_unit_like(name),
            };
            let Some(narrowed) = narrowed else {
                return Arc::default();
            };
            scope = Arc::new(narrowed);
        }
        scope
    }

    /// Narrows to the unit whose path ends most like that of another build's unit.
    fn only_unit_like(&self, wanted: &UnitName) -> Option<TimingScope> {
        let shared_components = |unit: &TimedUnit| {
            path_from_end(unit.name.path())
                .zip(path_from_end(wanted.path()))
                .take_while(|(own, other)| own == other)
                .count()
        };
        let closest = self
            .units
            .iter()
            .max_by_key(|&unit| (shared_components(unit), &unit.name.label))?;
        if shared_components(closest) == 0 {
            return None;
        }
        self.only_unit(&closest.name).ok()
    }
}

fn ambiguous_unit(wanted: &str, candidates: &[&UnitName]) -> Error {
    let listed = candidates.iter().take(LISTED_CANDIDATES);
    let labels: Vec<&str> = listed.map(|name| name.label.as_str()).collect();
    Error::new(format!("`{wanted}` could be any of: {}", labels.join(", ")))
}
