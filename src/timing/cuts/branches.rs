//! What the traces show of which branches of `#if` were taken.

use rustc_hash::FxHashMap;

use super::files::FileId;
use super::search::{HeaderSearch, ResolvedIncludes};
use super::unit_includes::UnitIncludes;

/// What became of a branch.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Taken,
    Skipped,
    Unknown,
}

/// The verdicts on the branches of one file, by the lines that open them.
#[derive(Default)]
pub struct FileVerdicts(FxHashMap<u32, Verdict>);

impl FileVerdicts {
    /// A branch was taken if one of its headers is traced within the file, and skipped if one was first read later.
    pub fn of(unit: &UnitIncludes, file: FileId, includes: &ResolvedIncludes) -> Self {
        let mut verdicts = FileVerdicts::default();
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
                verdicts.add(branch, Verdict::Taken);
            } else if !is_traced && unit.is_read_after(header, file) {
                verdicts.add(branch, Verdict::Skipped);
            }
        }
        verdicts
    }

    fn add(&mut self, branch: u32, verdict: Verdict) {
        let known = self.0.entry(branch).or_insert(verdict);
        if *known != verdict {
            *known = Verdict::Unknown;
        }
    }

    pub fn get(&self, branch: u32) -> Verdict {
        self.0.get(&branch).copied().unwrap_or(Verdict::Unknown)
    }
}

/// The verdicts on which all units agree. They stand in where a unit's own trace shows nothing.
#[derive(Default)]
pub struct BranchEvidence(FxHashMap<FileId, FileVerdicts>);

impl BranchEvidence {
    pub fn of_build(units: &[UnitIncludes], search: &mut HeaderSearch) -> Self {
        let mut evidence = BranchEvidence::default();
        for unit in units {
            for &file in unit.traced.keys() {
                let Some(includes) = search.resolve(unit, file) else {
                    continue;
                };
                for (branch, verdict) in FileVerdicts::of(unit, file, &includes).0 {
                    evidence.0.entry(file).or_default().add(branch, verdict);
                }
            }
        }
        evidence
    }

    pub fn get(&self, file: FileId, branch: u32) -> Verdict {
        self.0
            .get(&file)
            .map_or(Verdict::Unknown, |verdicts| verdicts.get(branch))
    }
}
