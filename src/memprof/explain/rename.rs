//! Guesses the new name of a profiled function that no module mentions.
//!
//! The candidates are functions that the profile does not know. One is taken when it makes the same calls, and either
//! stands where the old one was called or is the only one that does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::Cause;
use super::code::{CodeIndex, SourceCall, SourceFunction};
use super::nearby;
use super::whereabouts::Whereabouts;
use crate::memprof::inputs::{MatchInputs, without_unique_suffix};
use crate::memprof::profile::Site;
use crate::memprof::salvage::{ALLOCATOR, Anchor, Anchors};

/// The whereabouts of each missing function that seems to have another name, by its old GUID.
pub fn guess(
    inputs: &MatchInputs,
    code: &CodeIndex,
    anchors: &Anchors,
    located: &FxHashMap<Site, Whereabouts>,
) -> FxHashMap<u64, Whereabouts> {
    let mut profiled: FxHashSet<u64> = located.keys().map(|site| site.guid).collect();
    profiled.extend(inputs.profile.records.keys());
    let guesser = RenameGuesser {
        code,
        located,
        candidates_by_call: candidates_by_call(code, &profiled),
        profiled,
    };
    let callers = callers_of_missing(code, anchors);

    let mut renames = FxHashMap::default();
    for (&guid, calls) in anchors {
        if !code.lacks(guid) {
            continue;
        }
        let old = MissingFunction {
            calls,
            callers: callers.get(&guid).map_or(&[], Vec::as_slice),
        };
        let Some(new) = guesser.by_callers(&old).or_else(|| guesser.by_body(&old)) else {
            continue;
        };
        if only_unique_suffix_differs(inputs, guid, new) {
            renames.insert(guid, Whereabouts::Unusable(Cause::UniqueNames));
        } else {
            renames.insert(guid, Whereabouts::Renamed(new));
        }
    }
    renames
}

/// A profiled function that no module mentions.
struct MissingFunction<'a> {
    calls: &'a [Anchor],
    /// The sites that the profile saw call it.
    callers: &'a [Site],
}

/// The position of a call in its function, whichever that is.
#[derive(PartialEq, Eq, Hash)]
struct RelativeSite {
    offset: u32,
    column: u32,
}

impl RelativeSite {
    fn of(site: Site) -> Self {
        RelativeSite {
            offset: site.offset,
            column: site.column,
        }
    }
}

/// The candidates for a new name, and the means to choose among them.
struct RenameGuesser<'a> {
    code: &'a CodeIndex,
    located: &'a FxHashMap<Site, Whereabouts>,
    /// The functions that the profile knows, which are no candidates.
    profiled: FxHashSet<u64>,
    candidates_by_call: FxHashMap<RelativeSite, Vec<u64>>,
}

impl RenameGuesser<'_> {
    /// The most similar of the candidates that are called where the old function was.
    fn by_callers(&self, old: &MissingFunction) -> Option<u64> {
        let callees: FxHashSet<u64> = old
            .callers
            .iter()
            .filter_map(|&site| self.located[&site].site(site))
            .flat_map(|site| self.code.calls_at(site))
            .filter_map(SourceCall::callee_guid)
            .collect();
        let mut best = None;
        for new in callees {
            if !self.profiled.contains(&new)
                && let Some(function) = self.code.functions.get(&new)
            {
                let shared = self.shared_calls(old, function);
                if shared > 0 {
                    best = best.max(Some((shared, new)));
                }
            }
        }
        best.map(|(_, new)| new)
    }

    /// How many of the old function's calls the new one makes too, to the same callee or at the same position.
    fn shared_calls(&self, old: &MissingFunction, new: &SourceFunction) -> usize {
        let callees: FxHashSet<u64> = new.calls.iter().flat_map(nearby::callees).collect();
        let is_shared = |anchor: &&Anchor| {
            let line = anchor.site.offset;
            let on_line = nearby::on_lines(new, line..=line);
            callees.contains(&anchor.callee)
                || on_line.iter().any(|call| self.stands_for(call, anchor))
        };
        old.calls.iter().filter(is_shared).count()
    }

    /// Whether `call` is where `anchor` was, and nothing shows that it has another callee.
    fn stands_for(&self, call: &SourceCall, anchor: &Anchor) -> bool {
        RelativeSite::of(call.site) == RelativeSite::of(anchor.site)
            && (call.callee.is_none() || self.code.lacks(anchor.callee))
    }

    /// The only candidate that makes all the old function's calls, in the same positions.
    fn by_body(&self, old: &MissingFunction) -> Option<u64> {
        let calls: Vec<&Anchor> = old
            .calls
            .iter()
            .filter(|anchor| !anchor.site.lacks_line())
            .collect();
        let mut alike = self
            .fewest_candidates(&calls)?
            .iter()
            .copied()
            .filter(|&new| calls.iter().all(|call| self.makes_call(new, call)));
        let first = alike.next()?;
        let is_only = alike.all(|other| other == first);

        // One call is too little evidence where the callers, and so perhaps the function, are in a module not loaded.
        let are_callers_loaded = old.callers.is_empty()
            || old
                .callers
                .iter()
                .any(|site| self.code.functions.contains_key(&site.guid));
        (is_only && (are_callers_loaded || calls.len() > 1)).then_some(first)
    }

    /// The shortest list that holds every candidate that makes all these calls.
    fn fewest_candidates(&self, calls: &[&Anchor]) -> Option<&[u64]> {
        let mut fewest = self
            .candidates_by_call
            .get(&RelativeSite::of(calls.first()?.site))?;
        // A call without a column stands for its whole line, and so is not listed by its position.
        for call in calls.iter().filter(|call| call.site.column != 0) {
            let candidates = self.candidates_by_call.get(&RelativeSite::of(call.site))?;
            if candidates.len() < fewest.len() {
                fewest = candidates;
            }
        }
        Some(fewest)
    }

    /// Whether the function `new` makes this call of an old function, in the same position.
    fn makes_call(&self, new: u64, anchor: &Anchor) -> bool {
        let is_recursive = anchor.callee == anchor.site.guid;
        let calls = self.code.calls_at(Site {
            guid: new,
            ..anchor.site
        });
        calls
            .iter()
            .any(|call| call.leads_to(anchor.callee) || (is_recursive && call.leads_to(new)))
    }
}

/// The sites that the profile saw call each missing function.
fn callers_of_missing(code: &CodeIndex, anchors: &Anchors) -> FxHashMap<u64, Vec<Site>> {
    let mut callers: FxHashMap<u64, Vec<Site>> = FxHashMap::default();
    for anchor in anchors.values().flatten() {
        if anchor.callee != ALLOCATOR && code.lacks(anchor.callee) {
            callers.entry(anchor.callee).or_default().push(anchor.site);
        }
    }
    callers
}

/// The functions that the profile does not know, under the position of each of their calls.
fn candidates_by_call(
    code: &CodeIndex,
    profiled: &FxHashSet<u64>,
) -> FxHashMap<RelativeSite, Vec<u64>> {
    // Instances of one template all have their calls in the same positions, which says nothing.
    let mut instances: FxHashMap<_, usize> = FxHashMap::default();
    for function in code.functions.values() {
        *instances.entry(&function.position).or_default() += 1;
    }
    let mut candidates: FxHashMap<RelativeSite, Vec<u64>> = FxHashMap::default();
    for (&guid, function) in &code.functions {
        if profiled.contains(&guid) || instances[&function.position] > 1 {
            continue;
        }
        for call in &function.calls {
            candidates
                .entry(RelativeSite::of(call.site))
                .or_default()
                .push(guid);
        }
    }
    candidates
}

fn only_unique_suffix_differs(inputs: &MatchInputs, old: u64, new: u64) -> bool {
    match (inputs.known_name(old), inputs.known_name(new)) {
        (Some(old), Some(new)) => {
            without_unique_suffix(old.symbol()) == without_unique_suffix(new.symbol())
        }
        _ => false,
    }
}
