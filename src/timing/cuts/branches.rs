//! Which branches of `#if` were taken, as far as the traces and the known macros show.

use rustc_hash::FxHashMap;

use super::conditions::{KnownMacros, Truth};
use super::directives::{BranchId, Directives};
use super::files::FileId;
use super::search::{HeaderSearch, ResolvedIncludes};
use super::unit_includes::UnitIncludes;
use crate::id::IdVec;

/// Whether each branch of one file was taken.
#[derive(Default)]
pub struct TakenBranches(FxHashMap<BranchId, Truth>);

impl TakenBranches {
    /// A branch was taken if one of its headers is traced within the file, and skipped if one was first read later.
    pub fn traced(unit: &UnitIncludes, file: FileId, includes: &ResolvedIncludes) -> Self {
        let mut taken = TakenBranches::default();
        for (include, target) in includes.iter() {
            let (Some(branch), Some(header)) = (include.branch, target.file()) else {
                continue;
            };
            let is_traced = unit
                .included_by(file)
                .iter()
                .any(|&(traced, _)| traced == header);
            let is_only_one = || {
                includes
                    .iter()
                    .filter(|&(_, other)| other == target)
                    .count()
                    == 1
            };
            if is_traced && is_only_one() {
                taken.add(branch, Truth::True);
            } else if !is_traced && unit.is_read_after(header, file) {
                taken.add(branch, Truth::False);
            }
        }
        taken
    }

    /// Adds what follows from the branches' conditions, and from the branches around and before them.
    pub fn decide_rest(&mut self, directives: &Directives, macros: &KnownMacros) {
        // For each branch, whether its condition or that of an earlier one in the same conditional holds.
        let mut holds_so_far = IdVec::<BranchId, Truth>::default();
        for (id, branch) in directives.branches.entries() {
            let earlier = branch
                .previous
                .map_or(Truth::False, |previous| holds_so_far[previous]);
            let outer = branch.outer.map_or(Truth::True, |outer| self.get(outer));
            let own = macros.decide(&branch.condition);
            if self.get(id) == Truth::Unknown {
                self.0.insert(id, outer.and(earlier.negated()).and(own));
            }
            let is_taken = Truth::from(self.get(id) == Truth::True);
            holds_so_far.push(earlier.or(own).or(is_taken));
        }
    }

    fn add(&mut self, branch: BranchId, truth: Truth) {
        let known = self.0.entry(branch).or_insert(truth);
        if *known != truth {
            *known = Truth::Unknown;
        }
    }

    pub fn get(&self, branch: BranchId) -> Truth {
        self.0.get(&branch).copied().unwrap_or(Truth::Unknown)
    }
}

/// What the traces of all units with the same macros agree on. It stands in where a unit's own shows nothing.
#[derive(Default)]
pub struct BranchEvidence(FxHashMap<KnownMacros, FxHashMap<FileId, TakenBranches>>);

impl BranchEvidence {
    pub fn of_build(units: &[UnitIncludes], search: &mut HeaderSearch) -> Self {
        let mut evidence = BranchEvidence::default();
        for unit in units {
            let by_file = evidence.0.entry(unit.macros.clone()).or_default();
            for &file in unit.traced.keys() {
                let Some(includes) = search.resolve(unit, file) else {
                    continue;
                };
                for (branch, truth) in TakenBranches::traced(unit, file, &includes).0 {
                    by_file.entry(file).or_default().add(branch, truth);
                }
            }
        }
        evidence
    }

    pub fn of(&self, unit: &UnitIncludes, file: FileId) -> Option<&TakenBranches> {
        self.0.get(&unit.macros)?.get(&file)
    }
}
