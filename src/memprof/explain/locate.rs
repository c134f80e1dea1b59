//! Finds each frame of the profile in the loaded code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Place};
use super::{Cause, rename};
use crate::id::IdVec;
use crate::memprof::inputs::MatchInputs;
use crate::memprof::matching::Matching;
use crate::memprof::profile::{FrameId, Site};
use crate::memprof::salvage::{self, Anchors};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    Found,
    /// Salvage moved it here, so LLVM finds it.
    Salvaged(Site),
    /// The call is likely here now.
    Moved(Site),
    /// The function is there and the call is not.
    Gone,
    /// The function likely has this GUID now.
    Renamed(u64),
    /// In none of the loaded modules.
    Outside,
    /// It cannot be looked for.
    Unusable(Cause),
}

impl Whereabouts {
    /// The profile's site as it would be today.
    pub fn site(self, profiled: Site) -> Option<Site> {
        match self {
            Whereabouts::Found => Some(profiled),
            Whereabouts::Salvaged(site) | Whereabouts::Moved(site) => Some(site),
            Whereabouts::Renamed(guid) => Some(Site { guid, ..profiled }),
            _ => None,
        }
    }
}

struct Locator<'a> {
    code: &'a Code,
    anchors: &'a Anchors,
    /// Sites that still lead where the profile saw them lead, so that nothing else has moved there.
    confirmed: FxHashSet<Site>,
    /// By how many lines most of a function's moved calls have moved.
    shifts: FxHashMap<u64, u32>,
    /// The profiled binary lacked linkage names. It then lacks whole frames too, and the rest have odd offsets.
    has_short_names: bool,
    /// In a profile with columns, a call without one was made by the optimizer out of several.
    has_columns: bool,
}

pub fn all(inputs: &MatchInputs, matching: &Matching, code: &Code) -> IdVec<FrameId, Whereabouts> {
    let profile = &inputs.profile;
    let anchors = salvage::profile_anchors(profile);
    let is_confirmed = |&&(site, callee): &&(Site, u64)| {
        code.places_at(site)
            .iter()
            .any(|place| place.leads_to(callee))
    };
    let confirmed = anchors
        .values()
        .flatten()
        .filter(is_confirmed)
        .map(|&(site, _)| site)
        .collect();
    let is_short = |guid: &&u64| {
        code.misspelled.get(guid) == Some(&Cause::NoLinkageNames) && !code.declared.contains(guid)
    };
    let is_mangled = |guid: &&u64| {
        code.declared.contains(guid) && inputs.name_or_guid(**guid).symbol().starts_with('_')
    };
    let has_short_names =
        anchors.keys().filter(is_short).count() > anchors.keys().filter(is_mangled).count();
    let has_columns = profile.frames.iter().any(|frame| frame.site.column != 0);
    let mut locator = Locator {
        code,
        anchors: &anchors,
        confirmed,
        shifts: FxHashMap::default(),
        has_short_names,
        has_columns,
    };
    locator.shifts = anchors
        .iter()
        .filter_map(|(&guid, calls)| Some((guid, locator.shift(guid, calls)?)))
        .collect();
    let mut located: FxHashMap<Site, Whereabouts> = profile
        .frames
        .iter()
        .map(|frame| (frame.site, locator.locate(frame.site)))
        .collect();
    let renames = rename::guess(inputs, code, &anchors, &located);
    for (site, whereabouts) in located
        .iter_mut()
        .filter(|(_, whereabouts)| **whereabouts == Whereabouts::Outside)
    {
        *whereabouts = renames
            .get(&site.guid)
            .copied()
            .unwrap_or(Whereabouts::Outside);
    }
    let whereabouts = |(index, frame): (FrameId, &crate::memprof::profile::ProfileFrame)| {
        let salvaged = matching
            .spellings
            .iter()
            .map(|spelling| spelling.sites[index])
            .find(|&site| site != frame.site);
        salvaged.map_or(located[&frame.site], Whereabouts::Salvaged)
    };
    profile.frames.entries().map(whereabouts).collect()
}

impl Locator<'_> {
    /// Salvage pairs calls by callee alone, and often picks the wrong one of several. Columns tell them apart.
    fn shift(&self, guid: u64, calls: &[(Site, u64)]) -> Option<u32> {
        let (places, mut votes) = (
            &self.code.functions.get(&guid)?.places,
            FxHashMap::<i32, usize>::default(),
        );
        for &(site, callee) in calls
            .iter()
            .filter(|(site, _)| !self.confirmed.contains(site) && !site.lacks_line())
        {
            for place in places
                .iter()
                .filter(|place| place.site.column == site.column && place.leads_to(callee))
            {
                *votes
                    .entry(place.site.offset.wrapping_sub(site.offset).cast_signed())
                    .or_default() += 1;
            }
        }
        votes
            .into_iter()
            .max_by_key(|&(shift, votes)| (votes, -shift.abs(), shift))
            .map(|(shift, _)| shift.cast_unsigned())
    }

    fn locate(&self, site: Site) -> Whereabouts {
        let Some(function) = self.code.functions.get(&site.guid) else {
            let misspelled = self
                .code
                .misspelled
                .get(&site.guid)
                .filter(|&&cause| cause != Cause::NoLinkageNames || self.has_short_names);
            return misspelled
                .filter(|_| !self.code.declared.contains(&site.guid))
                .map_or(Whereabouts::Outside, |&cause| Whereabouts::Unusable(cause));
        };
        let lacks_columns = site.column != 0
            && !function.places.is_empty()
            && function.places.iter().all(|place| place.site.column == 0);
        let here = self.code.places_at(site);
        match function.flaw.or(lacks_columns.then_some(Cause::NoColumns)) {
            Some(flaw) => return Whereabouts::Unusable(flaw),
            None if self.has_short_names && here.is_empty() => {
                return Whereabouts::Unusable(Cause::NoLinkageNames);
            }
            None if site.lacks_line()
                || (site.column == 0 && self.has_columns && here.is_empty()) =>
            {
                return Whereabouts::Unusable(Cause::LineZero);
            }
            None if self.confirmed.contains(&site) => return Whereabouts::Found,
            None => {}
        }
        let expected = Site {
            offset: site
                .offset
                .wrapping_add(self.shifts.get(&site.guid).copied().unwrap_or(0)),
            ..site
        };
        match self.nearest(site, expected, &function.places) {
            // A call here that leads elsewhere may be a wrapper or an alias, unless it has slid here with its neighbours.
            Some((to, is_same_call))
                if here.is_empty() || (is_same_call && to == expected && to != site) =>
            {
                Whereabouts::Moved(to)
            }
            _ if !here.is_empty() => Whereabouts::Found,
            _ if function.is_defined => Whereabouts::Gone,
            _ => Whereabouts::Outside,
        }
    }

    fn callees(&self, site: Site) -> impl Iterator<Item = u64> {
        let anchors = self.anchors.get(&site.guid).map_or(&[][..], Vec::as_slice);
        anchors[anchors.partition_point(|anchor| anchor.0 < site)..]
            .iter()
            .take_while(move |anchor| anchor.0 == site)
            .map(|anchor| anchor.1)
    }

    /// The likeliest new place of a call, and whether it is known to have the same callee.
    fn nearest(&self, site: Site, expected: Site, places: &[Place]) -> Option<(Site, bool)> {
        let rank = |place: &Place| {
            let is_same_call = self.callees(site).any(|callee| place.leads_to(callee));
            // An indirect call, `malloc` or a renamed callee is known only by its position.
            let could_be = place.callee.as_ref().is_none_or(|(guid, _)| {
                !self.anchors.contains_key(guid)
                    && self
                        .callees(site)
                        .all(|callee| !self.code.functions.contains_key(&callee))
            });
            let (lines, columns) = (
                place.site.offset.abs_diff(expected.offset),
                place.site.column.abs_diff(site.column),
            );
            let is_alike =
                could_be && ((columns == 0 && lines <= 3) || (lines == 0 && columns <= 8));
            (is_same_call || is_alike).then_some((
                !is_same_call,
                lines > 0 && columns > 0,
                lines,
                columns,
                place.site,
            ))
        };
        let is_free =
            |place: &&Place| place.site == expected || !self.confirmed.contains(&place.site);
        places
            .iter()
            .filter(is_free)
            .filter_map(rank)
            .min()
            .map(|best| (best.4, !best.0))
    }
}
