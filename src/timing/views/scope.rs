//! The part of a build that the views show: all of it, one unit or one function.

use std::sync::Arc;

use crate::symbols::{Identity, Name, path_from_end};
use crate::timing::build::{Build, Unit};
use crate::timing::functions;
use crate::timing::report::{Clock, Report};

#[derive(Clone)]
pub enum Narrowing {
    /// By its whole name.
    Unit(String),
    Function(Name),
}

/// Reports of every kind and clock, and the units that they were summed from.
#[derive(Default)]
pub struct Scope {
    pub all: Vec<Arc<Report>>,
    pub units: Vec<Unit>,
    /// How it was made from the whole build, outermost first.
    pub narrowed: Vec<Narrowing>,
    pub raw_names: bool,
}

impl From<Build> for Scope {
    fn from(build: Build) -> Self {
        let freeze = |mut report: Report| {
            report.tree.freeze();
            Arc::new(report)
        };
        let all = build.roots.into_values().map(freeze).collect();
        Scope {
            all,
            units: build.units,
            narrowed: Vec::new(),
            raw_names: build.raw_names,
        }
    }
}

impl Narrowing {
    pub fn brief(&self) -> String {
        match self {
            Narrowing::Unit(name) => name.rsplit('/').next().unwrap_or(name).into(),
            Narrowing::Function(name) => name.brief(),
        }
    }
}

impl Scope {
    pub fn has(&self, producer: &str, clock: Clock) -> bool {
        self.all
            .iter()
            .any(|report| report.kind.producer == producer && report.kind.clock == clock)
    }

    /// One for each producer, in this clock where it has that.
    pub fn roots(&self, clock: Clock) -> Vec<Arc<Report>> {
        self.all
            .iter()
            .filter(|root| root.kind.clock == clock || !self.has(&root.kind.producer, clock))
            .cloned()
            .collect()
    }

    pub fn only_unit(&self, wanted: &str) -> Result<Scope, String> {
        let mut names: Vec<&str> = self
            .units
            .iter()
            .map(|unit| unit.name.as_str())
            .filter(|name| name.contains(wanted))
            .collect();
        names.sort_unstable();
        names.dedup();
        let name = match names[..] {
            _ if names.contains(&wanted) => wanted,
            [only] => only,
            [] => {
                return Err(format!(
                    "no unit's name contains `{wanted}`; --view units lists them"
                ));
            }
            _ => {
                return Err(format!(
                    "`{wanted}` could be any of: {}",
                    names[..names.len().min(8)].join(", ")
                ));
            }
        };
        let build = Build::only(&self.units, name, self.raw_names)?;
        Ok(Scope {
            narrowed: vec![Narrowing::Unit(name.into())],
            ..build.into()
        })
    }

    pub fn only_function(&self, name: Name) -> Result<Scope, String> {
        let identity = Identity::of(&name);
        let narrow = |root: &Arc<Report>| {
            functions::only(root, |symbol| {
                symbol == name.symbol() || identity.may_be(&Name::new(symbol))
            })
            .map(Arc::new)
        };
        let all: Vec<_> = self.all.iter().filter_map(narrow).collect();
        if all.is_empty() {
            return Err(format!(
                "no pass is recorded for {}; only time traces tell passes by function",
                name.brief()
            ));
        }
        let narrowed = [&self.narrowed[..], &[Narrowing::Function(name)]].concat();
        Ok(Scope {
            all,
            units: Vec::new(),
            narrowed,
            raw_names: self.raw_names,
        })
    }

    /// Narrowed as another build was, whose units lie in another folder. Empty if this build lacks that part.
    pub fn narrowed_like(self: &Arc<Self>, other: &Scope) -> Arc<Scope> {
        let step = |scope: Arc<Scope>, narrowing: &Narrowing| match narrowing {
            Narrowing::Function(name) => scope.only_function(name.clone()).ok().map(Arc::new),
            Narrowing::Unit(wanted) => {
                let own = path_of(wanted);
                let likeness = |unit: &Unit| {
                    path_from_end(path_of(&unit.name))
                        .zip(path_from_end(own))
                        .take_while(|(a, b)| a == b)
                        .count()
                };
                let twin = scope
                    .units
                    .iter()
                    .max_by_key(|unit| likeness(unit))
                    .filter(|unit| likeness(unit) > 0)?;
                scope.only_unit(&twin.name).ok().map(Arc::new)
            }
        };
        other
            .narrowed
            .iter()
            .try_fold(self.clone(), step)
            .unwrap_or_default()
    }
}

/// The source file of `a.c in build.log#3`, or else the whole name.
pub fn path_of(unit: &str) -> &str {
    unit.split_once(" in ")
        .filter(|(_, log)| log.contains('#'))
        .map_or(unit, |(source, _)| source)
}
