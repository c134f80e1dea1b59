//! `-memprof-salvage-stale-profile`: pairs the calls of a profiled function with those that it has now, by callee.
//!
//! This follows `computeUndriftMap` and `extractCallsFromIR` in LLVM's `lib/Transforms/Instrumentation/MemProfUse.cpp`,
//! and `IndexedMemProfReader::getMemProfCallerCalleePairs`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::allocator::is_allocation;
use super::options::Options;
use super::profile::{FrameId, Profile, Site};
use crate::id::{Id, IdVec};
use crate::llvm::ir::{IrCallee, IrFunctionId, Module, SubprogramId};
use crate::symbols::profile_guid;

/// The GUID that stands for the allocator, as the callee of an allocation call.
pub const ALLOCATOR: u64 = 0;

/// A call with its callee, by which it can be recognized after it has moved.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Anchor {
    pub site: Site,
    /// The callee's GUID, or [`ALLOCATOR`].
    pub callee: u64,
}

/// The calls of each function in order of position, by the function's GUID.
pub type Anchors = FxHashMap<u64, Vec<Anchor>>;

/// Where LLVM would move each site of the profile in this module.
pub fn moves(profiled: &Anchors, module: &Module, options: &Options) -> FxHashMap<Site, Site> {
    let mut moves = FxHashMap::default();
    for (guid, present) in module_anchors(module, profiled, options) {
        let Some(old) = profiled.get(&guid) else {
            continue;
        };
        let same_callee = |x: usize, y: usize| old[x].callee == present[y].callee;
        for (x, y) in common_subsequence(old.len(), present.len(), same_callee) {
            moves.entry(old[x].site).or_insert(present[y].site);
        }
    }
    moves
}

/// The calls that the profile's contexts pass through.
pub fn profile_anchors(profile: &Profile) -> Anchors {
    // Stacks repeat the same few pairs endlessly; remembering a frame's last callee spares most of the hashing.
    let no_frame = FrameId::from_index(profile.frames.len());
    let mut last_callee: IdVec<FrameId, _> = vec![no_frame; profile.frames.len()].into();
    let mut calls = FxHashSet::default();
    for stack in profile.context_stacks() {
        let frames = profile.stack(stack);
        if let Some(&leaf) = frames.first() {
            calls.insert(Anchor {
                site: profile.frame(leaf).site,
                callee: ALLOCATOR,
            });
        }
        for (&callee, &caller) in frames.iter().zip(frames.iter().skip(1)) {
            if last_callee[caller] == callee {
                continue;
            }
            last_callee[caller] = callee;
            calls.insert(Anchor {
                site: profile.frame(caller).site,
                callee: profile.frame(callee).site.guid,
            });
        }
    }
    group_by_caller(calls)
}

/// The direct calls of a module, with those that were inlined on the way to them.
fn module_anchors(module: &Module, profiled: &Anchors, options: &Options) -> Anchors {
    let guids: IdVec<SubprogramId, u64> = module
        .subprograms
        .iter()
        .map(|subprogram| profile_guid(subprogram.name.symbol()))
        .collect();
    let mut callee_guids: IdVec<IrFunctionId, _> = vec![None; module.functions.len()].into();
    let mut calls = FxHashSet::default();
    for call in &module.calls {
        let IrCallee::Direct(function) = call.callee else {
            continue;
        };
        let mut callee = *callee_guids[function]
            .get_or_insert_with(|| profile_guid(module.functions[function].name.symbol()));
        let mut is_in_allocator = is_allocation(module, call, options);
        for (depth, location) in module.inline_chain(call).enumerate() {
            // Inlined wrappers of operator new may be missing from the profile; they count as the allocator.
            if depth > 0 && profiled.contains_key(&callee) {
                is_in_allocator = false;
            }
            let site = Site::at(module, location, guids[location.subprogram]);
            calls.insert(Anchor {
                site,
                callee: if is_in_allocator { ALLOCATOR } else { callee },
            });
            callee = site.guid;
        }
    }
    group_by_caller(calls)
}

fn group_by_caller(calls: FxHashSet<Anchor>) -> Anchors {
    let mut anchors = Anchors::default();
    for call in calls {
        anchors.entry(call.site.guid).or_default().push(call);
    }
    for calls in anchors.values_mut() {
        calls.sort_unstable();
    }
    anchors
}

/// The indices of the items that two lists have in common, last pair first, by Myers' greedy forward diff.
///
/// Among equally long answers it must pick the one that LLVM picks, in `longestCommonSequence` of
/// `Transforms/Utils/LongestCommonSequence.h`. As in Myers' paper, `x` indexes the left list and `y` the right, and
/// diagonal `k` is where `x - y == k`.
fn common_subsequence(
    left: usize,
    right: usize,
    is_equal: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    let mut rounds = search_forward(left as i32, right as i32, is_equal);
    let mut pairs = Vec::new();
    let mut x = left as i32;
    let mut y = right as i32;
    loop {
        let previous = path_before(&rounds, x - y);
        let previous_y = previous.x - previous.diagonal;
        while x > previous.x && y > previous_y {
            x -= 1;
            y -= 1;
            pairs.push((x as usize, y as usize));
        }
        if rounds.pop().is_none() {
            return pairs;
        }
        x = previous.x;
        y = previous_y;
    }
}

/// The rounds before the one that reaches the end of both lists. Round `d` holds the furthest `x` that `d` edits reach
/// on each of the diagonals `-d`, `-d + 2`, ..., `d`.
fn search_forward(left: i32, right: i32, is_equal: impl Fn(usize, usize) -> bool) -> Vec<Vec<i32>> {
    let mut rounds = Vec::new();
    for d in 0..=left + right {
        let mut round = Vec::with_capacity(d as usize + 1);
        for k in (-d..=d).step_by(2) {
            let previous = path_before(&rounds, k);
            let mut x = previous.x;
            if previous.diagonal < k {
                x += 1;
            }
            while x < left && x - k < right && is_equal(x as usize, (x - k) as usize) {
                x += 1;
            }
            if x >= left && x - k >= right {
                return rounds;
            }
            round.push(x);
        }
        rounds.push(round);
    }
    rounds
}

/// The furthest point of a path through the edit graph.
struct PathEnd {
    diagonal: i32,
    x: i32,
}

/// The path of the last round that the next round's path on diagonal `k` extends.
fn path_before(rounds: &[Vec<i32>], k: i32) -> PathEnd {
    let Some(last) = rounds.last() else {
        return PathEnd { diagonal: 1, x: 0 };
    };
    let d = rounds.len() as i32;
    let furthest = |k: i32| last[((k + d - 1) / 2) as usize];
    let comes_from_above = k == -d || (k != d && furthest(k - 1) < furthest(k + 1));
    let diagonal = if comes_from_above { k + 1 } else { k - 1 };
    PathEnd {
        diagonal,
        x: furthest(diagonal),
    }
}
