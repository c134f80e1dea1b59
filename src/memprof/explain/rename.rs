//! Guesses the new name of a profiled function that no module mentions.
//!
//! The candidates are functions that the profile does not know. One is taken when it makes the same calls, and either
//! stands where the old one was called or is the only one that does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Function};
use super::{Cause, Whereabouts};
use crate::memprof::inputs::MatchInputs;
use crate::memprof::profile::Site;
use crate::memprof::salvage::Anchors;

pub fn guess(
    inputs: &MatchInputs,
    code: &Code,
    anchors: &Anchors,
    located: &FxHashMap<Site, Whereabouts>,
) -> FxHashMap<u64, Whereabouts> {
    let profiled: FxHashSet<u64> = located
        .keys()
        .map(|site| site.guid)
        .chain(inputs.profile.records.keys().copied())
        .collect();
    let is_missing =
        |guid: &u64| !code.functions.contains_key(guid) && !code.declared.contains(guid);
    let candidate = |guid: u64| {
        code.functions
            .get(&guid)
            .filter(|_| !profiled.contains(&guid))
    };
    let mut callers: FxHashMap<u64, Vec<Site>> = FxHashMap::default();
    for &(site, callee) in anchors
        .values()
        .flatten()
        .filter(|(_, callee)| *callee != 0 && is_missing(callee))
    {
        callers.entry(callee).or_default().push(site);
    }
    // Instances of one template all have their calls in the same places, which says nothing.
    let mut instances: FxHashMap<_, usize> = FxHashMap::default();
    code.functions
        .values()
        .for_each(|function| *instances.entry(&function.position).or_default() += 1);
    let mut by_place: FxHashMap<(u32, u32), Vec<u64>> = FxHashMap::default();
    for (&guid, function) in code.functions.iter().filter(|(guid, function)| {
        candidate(**guid).is_some() && instances[&function.position] == 1
    }) {
        function.places.iter().for_each(|place| {
            by_place
                .entry((place.site.offset, place.site.column))
                .or_default()
                .push(guid)
        });
    }

    let mut renames = FxHashMap::default();
    for (&old, calls) in anchors.iter().filter(|(guid, _)| is_missing(guid)) {
        let callers = callers.get(&old).map_or(&[][..], Vec::as_slice);
        let places_now = callers
            .iter()
            .filter_map(|&site| located[&site].site(site))
            .flat_map(|site| code.places_at(site));
        let in_its_place = places_now
            .filter_map(|place| place.callee.as_ref())
            .map(|(guid, _)| *guid);
        let likeness = |new: u64| {
            Some((likeness(calls, candidate(new)?, is_missing), new))
                .filter(|(score, _)| *score > 0)
        };
        let by_caller = in_its_place.filter_map(likeness).max().map(|(_, new)| new);
        let by_body = || {
            let lined: Vec<_> = calls
                .iter()
                .filter(|(site, _)| !site.lacks_line())
                .collect();
            let is_in_view = callers.is_empty()
                || callers
                    .iter()
                    .any(|site| code.functions.contains_key(&site.guid));
            let has_call = |new: u64, &(site, callee): &(Site, u64)| {
                code.places_at(Site { guid: new, ..site })
                    .iter()
                    .any(|place| place.leads_to(callee) || (callee == old && place.leads_to(new)))
            };
            let alike = by_place
                .get(&(lined.first()?.0.offset, lined.first()?.0.column))?
                .iter()
                .copied();
            let alike: FxHashSet<u64> = alike
                .filter(|&new| lined.iter().all(|call| has_call(new, call)))
                .collect();
            alike
                .iter()
                .copied()
                .next()
                .filter(|_| alike.len() == 1 && (is_in_view || lined.len() > 1))
        };
        if let Some(new) = by_caller.or_else(by_body) {
            let stem = |guid: u64| {
                inputs
                    .known_name(guid)
                    .and_then(|name| name.symbol().split(".__uniq.").next())
            };
            let only_suffix_differs = stem(old).is_some() && stem(old) == stem(new);
            renames.insert(
                old,
                if only_suffix_differs {
                    Whereabouts::Unusable(Cause::UniqueNames)
                } else {
                    Whereabouts::Renamed(new)
                },
            );
        }
    }
    renames
}

/// How many of the old function's calls the new one makes too, to the same callee or at the same place.
fn likeness(calls: &[(Site, u64)], new: &Function, is_missing: impl Fn(&u64) -> bool) -> usize {
    let is_made = |&&(site, callee): &&(Site, u64)| {
        new.places.iter().any(|place| {
            let is_there = (place.site.offset, place.site.column) == (site.offset, site.column);
            place.leads_to(callee) || (is_there && (place.callee.is_none() || is_missing(&callee)))
        })
    };
    calls.iter().filter(is_made).count()
}
