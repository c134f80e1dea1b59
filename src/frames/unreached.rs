//! The functions whose addresses are taken, but that no call is known to reach.
//!
//! A list of targets in the settings is believed. When a new callback is added to the program and not to the list,
//! the bound is too low, and such a function is the only sign of it.

use rustc_hash::FxHashSet;

use super::candidates::{self, Candidates, Fit};
use super::inlined::IndirectCallId;
use super::pointers::Taken;
use super::program::FunctionId;
use super::subject::Frames;

/// So many functions get a warning of their own.
const MOST_WARNINGS: usize = 10;
/// So many are named in one warning.
const MOST_NAMED: usize = 8;

/// What accounts for a function whose address is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Unreached,
    /// The settings say that it is not called.
    Excluded,
    Called,
    Root,
    /// It is in none of the inputs.
    Imported,
}

impl Reach {
    /// Its name in reports.
    pub fn code(self) -> &'static str {
        match self {
            Reach::Unreached => "unreached",
            Reach::Excluded => "excluded",
            Reach::Called => "called",
            Reach::Root => "root",
            Reach::Imported => "imported",
        }
    }
}

/// The reach of each function whose address is taken, in their order.
pub fn reaches(frames: &Frames, finder: &Candidates) -> Vec<Reach> {
    let depths = frames.depths();
    // A callback that only calls itself is not reached.
    let mut called_components = FxHashSet::default();
    for (caller, function) in frames.program.functions.entries() {
        for callee in function.callees() {
            if depths.component_number(caller) != depths.component_number(callee) {
                called_components.insert(depths.component_number(callee));
            }
        }
    }
    let never_called = frames.settings.never_calls.values().flatten();
    let excluded: FxHashSet<FunctionId> = never_called
        .flat_map(|name| finder.find(frames, name))
        .collect();
    let reach = |taken: &Taken| match taken.function.filter(|&id| frames.program.is_defined(id)) {
        None => Reach::Imported,
        Some(id) if frames.function(id).is_never_called => Reach::Excluded,
        Some(id) if frames.roots.get(id).is_some() || frames.is_started_by_system(id) => {
            Reach::Root
        }
        Some(id) if called_components.contains(&depths.component_number(id)) => Reach::Called,
        Some(_) if taken.is_only_for_system => Reach::Root,
        Some(id) if excluded.contains(&id) => Reach::Excluded,
        Some(_) => Reach::Unreached,
    };
    frames.pointers().taken.iter().map(reach).collect()
}

/// The warnings of functions that a list of targets may lack. Without such a list there are none.
pub fn warnings(frames: &Frames) -> Vec<String> {
    if frames.settings.indirect_calls.is_empty() || frames.unstated.files.is_empty() {
        return Vec::new();
    }
    let finder = Candidates::new(frames);
    let pointers = frames.pointers();
    let reaches = reaches(frames, &finder);
    let mut warnings = pointers.problems.clone();
    if !reaches.contains(&Reach::Unreached) {
        return warnings;
    }
    let callers = likely_callers(frames);
    let mut others = Vec::new();
    for (index, taken) in pointers.taken.iter().enumerate() {
        if reaches[index] != Reach::Unreached {
            continue;
        }
        let name = taken.name.brief();
        match callers[index] {
            // The gap is reported, and no bound has been claimed there.
            LikelyCaller::Open => {}
            LikelyCaller::Stated(caller) if warnings.len() < MOST_WARNINGS => {
                let place = taken_in(taken);
                let caller = frames.program.name(caller).brief();
                warnings.push(format!(
                    "`{name}` has its address taken{place}, but no call reaches it; `{caller}` may call it, so add it to that function's indirect_calls, or to never_called"
                ));
            }
            _ => others.push(format!("`{name}`")),
        }
    }
    if !others.is_empty() {
        warnings.push(of_others(others));
    }
    warnings
}

fn taken_in(taken: &Taken) -> String {
    match taken.takers.first() {
        Some(taker) => format!(" in {}", taker.brief()),
        None => String::new(),
    }
}

fn of_others(mut names: Vec<String>) -> String {
    let count = names.len();
    if count > MOST_NAMED {
        names.truncate(MOST_NAMED);
        names.push(format!(
            "and {} more, which --view taken lists",
            count - MOST_NAMED
        ));
    }
    format!(
        "no call reaches these functions, although their addresses are taken: {}; name each in indirect_calls, roots or never_called",
        names.join(", ")
    )
}

/// The call that a function is a candidate of.
#[derive(Clone, Copy)]
enum LikelyCaller {
    None,
    Open,
    /// A call in this function, whose targets the settings list.
    Stated(FunctionId),
}

/// One for each function whose address is taken. A stated call counts before an open one that fits no better.
fn likely_callers(frames: &Frames) -> Vec<LikelyCaller> {
    let count = frames.pointers().taken.len();
    let mut callers = vec![LikelyCaller::None; count];
    let mut best_fits = vec![Fit::None; count];
    let mut consider = |calls: &[IndirectCallId], caller: LikelyCaller| {
        for candidate in candidates::offered(frames, calls) {
            if candidate.fit < best_fits[candidate.taken] {
                best_fits[candidate.taken] = candidate.fit;
                callers[candidate.taken] = caller;
            }
        }
    };
    let mut open = Vec::new();
    for function in frames.unstated_functions().ids() {
        let is_open = |call: &IndirectCallId| {
            let mut left = frames.function(function).indirect_calls.iter();
            left.any(|other| other.site.as_ref() == candidates::site(frames, *call))
        };
        let (own_open, stated): (Vec<_>, Vec<_>) =
            frames.unstated_calls(function).partition(is_open);
        open.extend(own_open);
        if !stated.is_empty() {
            consider(&stated, LikelyCaller::Stated(function));
        }
    }
    consider(&open, LikelyCaller::Open);
    callers
}
