//! `-memprof-salvage-stale-profile`: pairs the calls of a profiled function with those that it has now, by callee.

use rustc_hash::{FxHashMap, FxHashSet};

use super::allocator::is_allocation;
use super::profile::{FrameId, Profile, Site};
use crate::id::{Id, IdVec};
use crate::llvm::ir::{IrCallee, IrFunctionId, Module, SubprogramId};
use crate::symbols::profile_guid;

/// For each function its calls in order of position, each with the callee's GUID, or 0 for an allocation.
pub type Anchors = FxHashMap<u64, Vec<(Site, u64)>>;

fn group(calls: FxHashSet<(Site, u64)>) -> Anchors {
    let mut anchors = Anchors::default();
    calls
        .into_iter()
        .for_each(|call| anchors.entry(call.0.guid).or_default().push(call));
    anchors.values_mut().for_each(|list| list.sort_unstable());
    anchors
}

pub fn profile_anchors(profile: &Profile) -> Anchors {
    // Stacks repeat the same few pairs endlessly; remembering a frame's last callee spares most of the hashing.
    let no_frame = FrameId::from_index(profile.frames.len());
    let mut last_callee: IdVec<FrameId, _> = vec![no_frame; profile.frames.len()].into();
    let mut calls = FxHashSet::default();
    for stack in profile
        .context_stacks()
        .into_iter()
        .map(|stack| profile.stack(stack))
    {
        calls.extend(stack.first().map(|&leaf| (profile.frame(leaf).site, 0)));
        for pair in stack
            .windows(2)
            .filter(|pair| std::mem::replace(&mut last_callee[pair[1]], pair[0]) != pair[0])
        {
            calls.insert((
                profile.frame(pair[1]).site,
                profile.frame(pair[0]).site.guid,
            ));
        }
    }
    group(calls)
}

fn module_anchors(module: &Module, profiled: &Anchors, with_hot_cold: bool) -> Anchors {
    let guids: IdVec<SubprogramId, u64> = module
        .subprograms
        .iter()
        .map(|sub| profile_guid(sub.name.symbol()))
        .collect();
    let mut callees: IdVec<IrFunctionId, _> = vec![None; module.functions.len()].into();
    let mut calls = FxHashSet::default();
    for call in &module.calls {
        let IrCallee::Direct(function) = call.callee else {
            continue;
        };
        let mut callee = *callees[function]
            .get_or_insert_with(|| profile_guid(module.functions[function].name.symbol()));
        let mut is_in_allocator = is_allocation(module, call, with_hot_cold);
        for (depth, location) in module.inline_chain(call).enumerate() {
            // Inlined wrappers of operator new may be missing from the profile; they count as the allocator.
            is_in_allocator &= depth == 0 || !profiled.contains_key(&callee);
            let site = Site::at(module, location, guids[location.subprogram]);
            calls.insert((site, if is_in_allocator { 0 } else { callee }));
            callee = site.guid;
        }
    }
    group(calls)
}

/// Where LLVM would move each profile location in this module.
pub fn moves(profiled: &Anchors, module: &Module, with_hot_cold: bool) -> FxHashMap<Site, Site> {
    let mut moves = FxHashMap::default();
    for (guid, present) in module_anchors(module, profiled, with_hot_cold) {
        let Some(old) = profiled.get(&guid) else {
            continue;
        };
        for (x, y) in common_subsequence(old.len(), present.len(), |x, y| old[x].1 == present[y].1)
        {
            moves.entry(old[x].0).or_insert(present[y].0);
        }
    }
    moves
}

/// Myers' greedy forward diff, last pair first. Among equally long answers it must pick the one that LLVM picks.
fn common_subsequence(
    left: usize,
    right: usize,
    is_equal: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    let (left, right) = (left as i32, right as i32);
    // Round `d` holds the furthest x on the diagonals -d, -d + 2, ..., d.
    let mut rounds: Vec<Vec<i32>> = Vec::new();
    // Where a path on diagonal `k` comes from: the diagonal and its x.
    let origin = |rounds: &[Vec<i32>], k: i32| {
        let Some(last) = rounds.last() else {
            return (1, 0);
        };
        let d = rounds.len() as i32;
        let furthest = |k: i32| last[((k + d - 1) / 2) as usize];
        let from = if k == -d || (k != d && furthest(k - 1) < furthest(k + 1)) {
            k + 1
        } else {
            k - 1
        };
        (from, furthest(from))
    };
    'search: for d in 0..=left + right {
        let mut round = Vec::with_capacity(d as usize + 1);
        for k in (-d..=d).step_by(2) {
            let (from, x) = origin(&rounds, k);
            let mut x = x + i32::from(from < k);
            while x < left && x - k < right && is_equal(x as usize, (x - k) as usize) {
                x += 1;
            }
            if x >= left && x - k >= right {
                break 'search;
            }
            round.push(x);
        }
        rounds.push(round);
    }
    let (mut pairs, mut x, mut y) = (Vec::new(), left, right);
    loop {
        let (from, from_x) = origin(&rounds, x - y);
        while x > from_x && y > from_x - from {
            (x, y) = (x - 1, y - 1);
            pairs.push((x as usize, y as usize));
        }
        if rounds.pop().is_none() {
            return pairs;
        }
        (x, y) = (from_x, from_x - from);
    }
}
