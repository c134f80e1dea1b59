//! What one file includes in one unit, from its trace and its source together.

use std::collections::BTreeMap;

use super::branches::{BranchEvidence, TakenBranches};
use super::conditions::Truth;
use super::directives::{BranchId, Include, IncludeForm};
use super::files::{FileId, SourceFiles};
use super::search::{ResolvedIncludes, Target};
use super::unit_includes::UnitIncludes;

/// All that one file says, or is seen to do, about one header.
#[derive(Default)]
pub struct Inclusion {
    pub lines: Vec<u32>,
    pub is_certain: bool,
    pub time: u64,
}

/// A file as one unit reads it.
pub struct UnitFile<'a> {
    pub unit: &'a UnitIncludes,
    pub files: &'a SourceFiles<'a>,
    pub id: FileId,
    /// Whether it is the project's own, and neither a library's nor in a system folder.
    pub is_projects: bool,
}

impl<'a> UnitFile<'a> {
    pub fn new(unit: &'a UnitIncludes, id: FileId, files: &'a SourceFiles) -> Self {
        let file = &files[id];
        let is_below = |folder| file.reached_as.starts_with(folder);
        // A project may well lie within one of its own system folders.
        let holds_source = |folder| files[unit.source].reached_as.starts_with(folder);
        let is_system = unit
            .flags
            .system
            .iter()
            .any(|folder| is_below(folder) && !holds_source(folder));
        UnitFile {
            unit,
            files,
            id,
            is_projects: !file.is_library && !is_system,
        }
    }

    pub fn inclusions(
        &self,
        includes: Option<&ResolvedIncludes>,
        evidence: &BranchEvidence,
    ) -> BTreeMap<FileId, Inclusion> {
        let mut inclusions = BTreeMap::<FileId, Inclusion>::new();
        for &(header, time) in self.unit.included_by(self.id) {
            let inclusion = inclusions.entry(header).or_default();
            inclusion.is_certain = true;
            inclusion.time = inclusion.time.saturating_add(time);
        }
        let Some(includes) = includes else {
            return inclusions;
        };
        let mut in_unit = TakenBranches::traced(self.unit, self.id, includes);
        in_unit.decide_rest(&includes.directives, &self.unit.macros);
        let in_build = evidence.of(self.unit, self.id);
        for (include, target) in includes.iter() {
            let Some(header) = target.file() else {
                continue;
            };
            let mut is_met = Truth::True;
            if let Some(branch) = include.branch {
                let in_build = in_build.map_or(Truth::Unknown, |taken| taken.get(branch));
                is_met = self.is_met(header, in_unit.get(branch), in_build);
                let is_undecided = is_met == Truth::Unknown && in_build == Truth::Unknown;
                if is_undecided && self.is_likely_skipped(includes, branch, include) {
                    is_met = Truth::False;
                }
            }
            if is_met != Truth::False {
                let inclusion = inclusions.entry(header).or_default();
                inclusion.lines.push(include.line);
                inclusion.is_certain |= is_met == Truth::True && target == Target::File(header);
            }
        }
        inclusions
    }

    /// Whether a conditional include counts, from what this unit shows of its branch and what its like do.
    fn is_met(&self, header: FileId, in_unit: Truth, in_build: Truth) -> Truth {
        if in_unit != Truth::Unknown {
            in_unit
        } else if self.unit.traced.contains_key(&header) || in_build == Truth::False {
            in_build
        } else {
            Truth::Unknown
        }
    }

    /// Whether an undecided include of a library is for another configuration, going by the headers that the trace
    /// lacks. Following all of those would lead through half the system.
    fn is_likely_skipped(
        &self,
        includes: &ResolvedIncludes,
        id: BranchId,
        include: &Include,
    ) -> bool {
        if self.is_projects {
            return false;
        }
        // The whole body of a header often stands under `#else` or a test of the standard. There, one quick header
        // says nothing of the others.
        let branch = &includes.directives.branches[id];
        let may_be_body = branch.previous.is_some() || branch.condition.contains("__cplusplus");
        includes.iter().any(|(other, target)| {
            let is_witness =
                other.line == include.line || (other.branch == Some(id) && !may_be_body);
            let is_untraced =
                |header| !self.unit.traced.contains_key(&header) && self.files[header].is_library;
            is_witness && other.form != IncludeForm::Next && target.file().is_some_and(is_untraced)
        })
    }
}
