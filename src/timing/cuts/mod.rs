//! An estimate of the time that would be saved if one `#include` went.
//!
//! A trace shows a header only where it is first included, and not at all if that took little time. So each unit's
//! graph of includes is completed from the source files. Removing an include then saves the time of every header that
//! it dominates: those to which the unit has no other way.

mod branches;
mod conditions;
mod database;
mod directives;
mod files;
#[cfg(feature = "fuzz")]
pub mod fuzz;
mod graph;
mod locate;
mod search;
mod traced;
mod unit_file;
mod unit_includes;

pub use graph::SourceState;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;

use self::branches::BranchEvidence;
use self::files::{FileId, SourceFiles};
use self::graph::{IncludeGraph, UnitSaving};
use self::locate::UnitLocator;
use self::search::HeaderSearch;
use self::traced::UnitTrace;
use self::unit_includes::UnitIncludes;
use super::spread::TimedUnitId;
use super::unit::TimedUnit;
use crate::id::IdVec;

/// Traces are read again so many at a time, so that their paths are never all in memory as text.
const TRACES_AT_ONCE: usize = 64;

/// The includes of the project's own files, and what could not be known of them.
#[derive(Default)]
pub struct Cuts {
    /// The largest saving first.
    pub cuts: Vec<Cut>,
    pub paths: IdVec<FileId, String>,
    pub unit_count: usize,
    /// The files that could not be read, by the best name that is known.
    pub missing: BTreeSet<String>,
    /// The project's files that changed after a trace that read them was written.
    pub newer: BTreeSet<String>,
    /// Why a trace or a `compile_commands.json` was left out.
    pub failures: BTreeSet<String>,
}

/// One `#include`, over all units. Its times are in ticks.
pub struct Cut {
    pub includer: FileId,
    pub header: FileId,
    /// The lines that include the header. There are none if the includer is missing, or names it by a macro.
    pub lines: Vec<u32>,
    /// The saving if every `#if` that the traces do not decide is true, and if none is.
    pub saves: u64,
    pub saves_at_most: u64,
    /// The units that would no longer read the header, each with its saving.
    pub freed_units: Vec<(TimedUnitId, u64)>,
    /// How many units would read it all the same.
    pub kept_units: usize,
    /// How many units would no longer read it if no undecided `#if` is true.
    pub freed_at_most: usize,
    pub sources: SourceState,
}

impl Cuts {
    /// Reads the units' traces again, and then their source files.
    pub fn estimate(units: &IdVec<TimedUnitId, TimedUnit>, source_roots: &[PathBuf]) -> Self {
        let mut result = Cuts::default();
        let mut files = SourceFiles::new(source_roots);
        let units = result.read_units(units, &mut files);
        let mut search = HeaderSearch::new(&units, &mut files);
        let evidence = BranchEvidence::of_build(&units, &mut search);
        let mut cuts = BTreeMap::new();
        for unit in &units {
            let graph = IncludeGraph::new(unit, &mut search, &evidence);
            for saving in graph.savings() {
                let cut = cuts
                    .entry((saving.includer, saving.header))
                    .or_insert_with(|| Cut::new(&saving));
                cut.add(unit.id, saving, graph.sources());
            }
            result.missing.extend(graph.missing);
            result.newer.extend(graph.newer);
        }
        result.unit_count = units.len();
        result.paths = files.into_paths();
        let paths = &result.paths;
        result.cuts = cuts.into_values().collect();
        result.cuts.sort_by_key(|cut| {
            let names = (&paths[cut.includer], &paths[cut.header]);
            (Reverse((cut.saves, cut.saves_at_most)), names)
        });
        result
    }

    fn read_units(
        &mut self,
        units: &IdVec<TimedUnitId, TimedUnit>,
        files: &mut SourceFiles,
    ) -> Vec<UnitIncludes> {
        let mut ids: Vec<TimedUnitId> = units.ids().collect();
        ids.retain(|&id| units[id].kind.producer.is_trace() && units[id].front_end.is_some());
        // Units are numbered as threads finish, and the result must not depend on that.
        ids.sort_by_key(|&id| &units[id].name.label);
        let mut locator = UnitLocator::default();
        let mut read = Vec::new();
        for ids in ids.chunks(TRACES_AT_ONCE) {
            let traces: Vec<_> = ids
                .par_iter()
                .map(|&id| UnitTrace::read(&units[id]))
                .collect();
            for (&id, trace) in ids.iter().zip(traces) {
                match trace {
                    Ok(trace) => {
                        let place = locator.locate(&trace, files);
                        read.push(UnitIncludes::new(id, &trace, place, files));
                    }
                    Err(error) => {
                        self.failures.insert(error.to_string());
                    }
                }
            }
        }
        self.failures.extend(locator.failures);
        read
    }
}

impl Cut {
    fn new(saving: &UnitSaving) -> Self {
        Cut {
            includer: saving.includer,
            header: saving.header,
            lines: Vec::new(),
            saves: 0,
            saves_at_most: 0,
            freed_units: Vec::new(),
            kept_units: 0,
            freed_at_most: 0,
            sources: SourceState::Read,
        }
    }

    fn add(&mut self, unit: TimedUnitId, saving: UnitSaving, sources: SourceState) {
        self.saves = self.saves.saturating_add(saving.time);
        self.saves_at_most = self.saves_at_most.saturating_add(saving.time_at_most);
        self.sources = self.sources.max(sources);
        self.lines.extend(saving.lines);
        self.lines.sort_unstable();
        self.lines.dedup();
        self.freed_at_most += usize::from(saving.may_free_header);
        if saving.frees_header {
            self.freed_units.push((unit, saving.time));
        } else {
            self.kept_units += 1;
        }
    }
}
