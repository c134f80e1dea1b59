//! The search for each frame of the profile in the loaded code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::Cause;
use super::code::{CodeIndex, SourceCall, SourceFunction};
use super::nearby::{self, CalleeInColumn, CallsByCallee};
use super::rename;
use super::whereabouts::Whereabouts;
use crate::id::IdVec;
use crate::memprof::inputs::MatchInputs;
use crate::memprof::matching::Matching;
use crate::memprof::profile::{FrameId, Site};
use crate::memprof::salvage::{self, Anchor, Anchors};

/// How many lines a call that is known only by its position may have moved, if it kept its column.
const MAX_LINE_DRIFT: u32 = 3;
/// How many columns such a call may have moved, if it kept its line.
const MAX_COLUMN_DRIFT: u32 = 8;
/// How many calls of one callee in one column vote on a function's shift. Each is compared with all the others.
const MAX_VOTERS: usize = 64;

pub fn all_frames(
    inputs: &MatchInputs,
    matching: &Matching,
    code: &CodeIndex,
) -> IdVec<FrameId, Whereabouts> {
    let profile = &inputs.profile;
    let anchors = salvage::profile_anchors(profile);
    let locator = Locator::new(inputs, code, &anchors);
    let mut located: FxHashMap<Site, Whereabouts> = profile
        .frames
        .iter()
        .map(|frame| (frame.site, locator.locate(frame.site)))
        .collect();

    let renames = rename::guess(inputs, code, &anchors, &located);
    for (site, whereabouts) in &mut located {
        if *whereabouts == Whereabouts::Outside
            && let Some(&renamed) = renames.get(&site.guid)
        {
            *whereabouts = renamed;
        }
    }
    profile
        .frames
        .entries()
        .map(
            |(id, frame)| match salvaged_site(matching, id, frame.site) {
                Some(site) => Whereabouts::Salvaged(site),
                None => located[&frame.site],
            },
        )
        .collect()
}

/// Where salvage moved a frame, in the first module in which it did.
fn salvaged_site(matching: &Matching, frame: FrameId, profiled: Site) -> Option<Site> {
    matching
        .all_module_frames()
        .iter()
        .map(|frames| frames.site(frame))
        .find(|&site| site != profiled)
}

/// What is known of the profile and the code as a whole, by which single sites are located.
struct Locator<'a> {
    code: &'a CodeIndex,
    anchors: &'a Anchors,
    /// Sites that still lead where the profile saw them lead, so that nothing else has moved there.
    confirmed: FxHashSet<Site>,
    /// The calls of each function that has a site that is not confirmed.
    calls_by_callee: FxHashMap<u64, CallsByCallee<'a>>,
    /// By how many lines most of a function's moved calls have moved.
    shifts: FxHashMap<u64, i32>,
    /// The profiled binary lacked linkage names. It then lacks whole frames too, and the rest have odd offsets.
    has_short_names: bool,
    /// In a profile with columns, a call without one was made by the optimizer out of several.
    has_columns: bool,
}

/// A site that a call may have moved to. The least is the likeliest, so the order of the fields matters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MoveCandidate {
    /// The call there is not known to have the same callee.
    is_by_position_only: bool,
    differs_in_line_and_column: bool,
    lines_away: u32,
    columns_away: u32,
    site: Site,
}

impl<'a> Locator<'a> {
    fn new(inputs: &MatchInputs, code: &'a CodeIndex, anchors: &'a Anchors) -> Self {
        let mut confirmed = FxHashSet::default();
        for anchor in anchors.values().flatten() {
            let calls = code.calls_at(anchor.site);
            if calls.iter().any(|call| call.leads_to(anchor.callee)) {
                confirmed.insert(anchor.site);
            }
        }
        let mut shifts = FxHashMap::default();
        let mut calls_by_callee = FxHashMap::default();
        for (&guid, profiled) in anchors {
            let Some(function) = code.functions.get(&guid) else {
                continue;
            };
            if profiled
                .iter()
                .all(|anchor| confirmed.contains(&anchor.site))
            {
                continue;
            }
            let calls = CallsByCallee::new(function, &confirmed);
            if let Some(shift) = commonest_shift(profiled, &calls, &confirmed) {
                shifts.insert(guid, shift);
            }
            calls_by_callee.insert(guid, calls);
        }
        Locator {
            code,
            anchors,
            confirmed,
            calls_by_callee,
            shifts,
            has_short_names: has_short_names(inputs, code, anchors),
            has_columns: inputs
                .profile
                .frames
                .iter()
                .any(|frame| frame.site.column != 0),
        }
    }

    fn locate(&self, site: Site) -> Whereabouts {
        let Some(function) = self.code.functions.get(&site.guid) else {
            return self.locate_unknown_function(site.guid);
        };
        let has_call_here = !self.code.calls_at(site).is_empty();
        if let Some(cause) = self.why_unusable(site, function, has_call_here) {
            return Whereabouts::Unusable(cause);
        }
        if self.confirmed.contains(&site) {
            return Whereabouts::Found;
        }
        let shift = self.shifts.get(&site.guid).copied().unwrap_or(0);
        let expected = Site {
            offset: site.offset.wrapping_add_signed(shift),
            ..site
        };
        let candidates = self
            .possible_calls(function, site, expected)
            .into_iter()
            .filter_map(|call| self.candidate(site, expected, call));
        if let Some(best) = candidates.min() {
            // A call here that leads elsewhere may be a wrapper or an alias, unless it has slid here with its neighbours.
            let has_slid = !best.is_by_position_only && best.site == expected && best.site != site;
            if !has_call_here || has_slid {
                return Whereabouts::Moved(best.site);
            }
        }
        if has_call_here {
            Whereabouts::Found
        } else if function.is_defined {
            Whereabouts::Gone
        } else {
            Whereabouts::Outside
        }
    }

    fn locate_unknown_function(&self, guid: u64) -> Whereabouts {
        if self.code.declared.contains(&guid) {
            return Whereabouts::Outside;
        }
        match self.code.variant_guids.get(&guid) {
            Some(Cause::NoLinkageNames) if !self.has_short_names => Whereabouts::Outside,
            Some(&cause) => Whereabouts::Unusable(cause),
            None => Whereabouts::Outside,
        }
    }

    /// Why a site cannot be looked for in its function, if it cannot.
    fn why_unusable(
        &self,
        site: Site,
        function: &SourceFunction,
        has_call_here: bool,
    ) -> Option<Cause> {
        if function.flaw.is_some() {
            return function.flaw;
        }
        let calls = &function.calls;
        if site.column != 0 && !calls.is_empty() && !function.has_columns {
            return Some(Cause::NoColumns);
        }
        if self.has_short_names && !has_call_here {
            return Some(Cause::NoLinkageNames);
        }
        let is_merged_call = site.column == 0 && self.has_columns && !has_call_here;
        if site.lacks_line() || is_merged_call {
            return Some(Cause::LineZero);
        }
        None
    }

    /// The GUIDs of what the profile saw called at a site.
    fn profiled_callees(&self, site: Site) -> impl Iterator<Item = u64> {
        let anchors = self.anchors.get(&site.guid).map_or(&[][..], Vec::as_slice);
        let start = anchors.partition_point(|anchor| anchor.site < site);
        anchors[start..]
            .iter()
            .take_while(move |anchor| anchor.site == site)
            .map(|anchor| anchor.callee)
    }

    /// The calls among which the best candidate is: those near the expected line, and the nearest with the same callee.
    fn possible_calls(
        &self,
        function: &'a SourceFunction,
        site: Site,
        expected: Site,
    ) -> Vec<&'a SourceCall> {
        let first = expected.offset.saturating_sub(MAX_LINE_DRIFT);
        let last = expected.offset.saturating_add(MAX_LINE_DRIFT);
        let mut calls = Vec::from_iter(nearby::on_lines(function, first..=last));
        if let Some(by_callee) = self.calls_by_callee.get(&site.guid) {
            for callee in self.profiled_callees(site) {
                calls.extend(by_callee.nearest(callee, expected));
            }
        }
        calls
    }

    /// Rates `call` as the present form of the profile's call at `site`, if it can be that at all.
    fn candidate(&self, site: Site, expected: Site, call: &SourceCall) -> Option<MoveCandidate> {
        if call.site != expected && self.confirmed.contains(&call.site) {
            return None;
        }
        let lines_away = call.site.offset.abs_diff(expected.offset);
        let columns_away = call.site.column.abs_diff(site.column);
        let is_near = (columns_away == 0 && lines_away <= MAX_LINE_DRIFT)
            || (lines_away == 0 && columns_away <= MAX_COLUMN_DRIFT);
        let has_same_callee = self
            .profiled_callees(site)
            .any(|callee| call.leads_to(callee));
        let is_possible = has_same_callee || (is_near && self.could_have_same_callee(site, call));
        is_possible.then_some(MoveCandidate {
            is_by_position_only: !has_same_callee,
            differs_in_line_and_column: lines_away > 0 && columns_away > 0,
            lines_away,
            columns_away,
            site: call.site,
        })
    }

    /// Whether the callees leave it open. An indirect call, `malloc` or a renamed callee is known only by its position.
    fn could_have_same_callee(&self, site: Site, call: &SourceCall) -> bool {
        let Some(present) = call.callee_guid() else {
            return true;
        };
        !self.anchors.contains_key(&present)
            && self
                .profiled_callees(site)
                .all(|callee| !self.code.functions.contains_key(&callee))
    }
}

/// The number of lines by which most of a function's moved calls have moved.
///
/// Salvage pairs calls by callee alone, and often picks the wrong one of several. Columns tell them apart.
fn commonest_shift(
    profiled: &[Anchor],
    calls: &CallsByCallee,
    confirmed: &FxHashSet<Site>,
) -> Option<i32> {
    let mut moved: FxHashMap<CalleeInColumn, Vec<u32>> = FxHashMap::default();
    for &Anchor { site, callee } in profiled {
        if !confirmed.contains(&site) && !site.lacks_line() {
            let column = site.column;
            moved
                .entry(CalleeInColumn { callee, column })
                .or_default()
                .push(site.offset);
        }
    }
    let mut votes: FxHashMap<i32, usize> = FxHashMap::default();
    for (key, offsets) in moved {
        // Where the calls are evenly spaced, only the first and the last tell one shift from the next.
        let voters = offsets.len().min(MAX_VOTERS);
        for voter in 0..voters {
            let offset = offsets[voter * (offsets.len() - 1) / (voters - 1).max(1)];
            for call in calls.in_column(key) {
                let shift = call.site.offset.wrapping_sub(offset).cast_signed();
                *votes.entry(shift).or_default() += offsets.len() / voters;
            }
        }
    }
    let (shift, _) = votes
        .into_iter()
        .max_by_key(|&(shift, votes)| (votes, -shift.abs(), shift))?;
    Some(shift)
}

/// Whether the profile knows more functions by their short names than by their mangled ones.
fn has_short_names(inputs: &MatchInputs, code: &CodeIndex, anchors: &Anchors) -> bool {
    let mut short = 0;
    let mut mangled = 0;
    for guid in anchors.keys() {
        if code.declared.contains(guid) {
            if inputs.name_or_guid(*guid).symbol().starts_with('_') {
                mangled += 1;
            }
        } else if code.variant_guids.get(guid) == Some(&Cause::NoLinkageNames) {
            short += 1;
        }
    }
    short > mangled
}
