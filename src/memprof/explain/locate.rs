//! Finds each frame of the profile in the loaded code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Place};
use super::{Cause, rename};
use crate::memprof::inputs::Inputs;
use crate::memprof::matching::Matching;
use crate::memprof::options::Options;
use crate::memprof::profile::Site;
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
    /// Where salvage would put each site, were it on.
    pairs: FxHashMap<Site, Site>,
    /// Sites that still lead where the profile saw them lead, so that nothing else has moved there.
    confirmed: FxHashSet<Site>,
}

pub fn all(inputs: &Inputs, matching: &Matching, code: &Code, options: &Options) -> Vec<Whereabouts> {
    let profile = &inputs.profile;
    let anchors = salvage::profile_anchors(profile);
    let pairs =
        inputs.modules.iter().flat_map(|module| salvage::moves(&anchors, module, options.match_hot_cold_new)).collect();
    let is_confirmed =
        |&&(site, callee): &&(Site, u64)| code.places_at(site).iter().any(|place| place.leads_to(callee));
    let confirmed = anchors.values().flatten().filter(is_confirmed).map(|&(site, _)| site).collect();
    let locator = Locator { code, anchors: &anchors, pairs, confirmed };
    let mut located: FxHashMap<Site, Whereabouts> =
        profile.frames.iter().map(|frame| (frame.site, locator.locate(frame.site))).collect();
    let renames = rename::guess(inputs, code, &anchors, &located);
    for (site, whereabouts) in located.iter_mut().filter(|(_, whereabouts)| **whereabouts == Whereabouts::Outside) {
        *whereabouts = renames.get(&site.guid).copied().unwrap_or(Whereabouts::Outside);
    }
    let whereabouts = |(index, frame): (usize, &crate::memprof::profile::Frame)| {
        let salvaged = matching.spellings.iter().map(|spelling| spelling.sites[index]).find(|&site| site != frame.site);
        salvaged.map_or(located[&frame.site], Whereabouts::Salvaged)
    };
    profile.frames.iter().enumerate().map(whereabouts).collect()
}

impl Locator<'_> {
    fn locate(&self, site: Site) -> Whereabouts {
        let Some(function) = self.code.functions.get(&site.guid) else {
            let misspelled = self.code.misspelled.get(&site.guid).filter(|_| !self.code.declared.contains(&site.guid));
            return misspelled.map_or(Whereabouts::Outside, |&cause| Whereabouts::Unusable(cause));
        };
        let lacks_columns = site.column != 0
            && !function.places.is_empty()
            && function.places.iter().all(|place| place.site.column == 0);
        match function.flaw.filter(|&flaw| flaw != Cause::NoColumns).or(lacks_columns.then_some(Cause::NoColumns)) {
            Some(flaw) => return Whereabouts::Unusable(flaw),
            None if site.lacks_line() => return Whereabouts::Unusable(Cause::LineZero),
            None if self.confirmed.contains(&site) => return Whereabouts::Found,
            None => {}
        }
        let here = self.code.places_at(site);
        let paired = self.pairs.get(&site).copied().filter(|to| *to != site && !self.confirmed.contains(to));
        // A call here that leads elsewhere may be a wrapper or an alias; or an edit has slid another call into place.
        if !here.is_empty()
            && (paired.is_none() || here.iter().any(|place| place.callee.is_none()) || self.callees(site).eq([0]))
        {
            return Whereabouts::Found;
        }
        match paired.or_else(|| self.nearest(site, &function.places)) {
            Some(to) => Whereabouts::Moved(to),
            None if function.is_defined => Whereabouts::Gone,
            None => Whereabouts::Outside,
        }
    }

    fn callees(&self, site: Site) -> impl Iterator<Item = u64> {
        let anchors = self.anchors.get(&site.guid).map_or(&[][..], Vec::as_slice);
        anchors[anchors.partition_point(|anchor| anchor.0 < site)..]
            .iter()
            .take_while(move |anchor| anchor.0 == site)
            .map(|anchor| anchor.1)
    }

    /// For what salvage cannot pair: indirect calls, renamed callees, `malloc`.
    fn nearest(&self, site: Site, places: &[Place]) -> Option<Site> {
        let anchors = self.anchors.get(&site.guid).into_iter().flatten();
        let neighbours = anchors.filter_map(|(other, _)| Some((other.offset, self.pairs.get(other)?.offset)));
        let shift = neighbours
            .min_by_key(|(offset, _)| offset.abs_diff(site.offset))
            .map_or(0, |(from, to)| to.wrapping_sub(from));
        let distance = |place: &Place| place.site.offset.abs_diff(site.offset.wrapping_add(shift));
        let rank = |place: &Place| {
            let is_same_call = self.callees(site).any(|callee| place.leads_to(callee));
            let is_unprofiled = place.callee.as_ref().is_none_or(|(guid, _)| !self.anchors.contains_key(guid));
            // A callee that is still there and is not called here any more says that the call is gone.
            let is_open =
                self.callees(site).all(|callee| !self.code.functions.contains_key(&callee)) || place.callee.is_none();
            let is_alike = is_unprofiled && is_open && place.site.column == site.column && distance(place) <= 3;
            (is_same_call || is_alike)
                .then(|| (!is_same_call, distance(place), place.site.column.abs_diff(site.column), place.site))
        };
        places.iter().filter(|place| !self.confirmed.contains(&place.site)).filter_map(rank).min().map(|best| best.3)
    }
}
