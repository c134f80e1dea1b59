//! Which gaps each root reaches.
//!
//! In a large program most roots reach most gaps. So a search from one root serves only to look at that root, and
//! whatever is asked of all roots is answered for all at once.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::depth::Depths;
use super::program::{FunctionId, GapReason, Program};
use crate::id::IdVec;

/// How many reasons are listed for a root that the user did not name.
pub const MOST_REASONS: usize = 50;

/// One bit for each of the starts that are followed through the graph together.
type StartBits = [u64; 8];
const STARTS_AT_ONCE: usize = 8 * size_of::<StartBits>();

/// Each gap that `root` reaches, the nearest first. A cycle is named once, by the member reached first.
pub fn reasons(program: &Program, depths: &Depths, root: FunctionId) -> Vec<GapReason> {
    let mut reasons = Vec::new();
    let mut named = FxHashSet::default();
    let mut seen = FxHashSet::from_iter([root]);
    let mut level = vec![root];
    while !level.is_empty() {
        // This is the order that `nearest_reasons` gives to those at one distance.
        level.sort_unstable();
        for function in std::mem::take(&mut level) {
            for reason in depths.own_reasons(program, function) {
                if named.insert(depths.identify(reason)) {
                    reasons.push(reason);
                }
            }
            for callee in program.functions[function].callees() {
                if !depths.is_bounded(callee) && seen.insert(callee) {
                    level.push(callee);
                }
            }
        }
    }
    reasons
}

/// The first [`MOST_REASONS`] of [`reasons`] for every function, found by spreading each gap to the callers with room.
pub fn nearest_reasons(program: &Program, depths: &Depths) -> IdVec<FunctionId, Vec<GapReason>> {
    let mut nearest: IdVec<FunctionId, Vec<GapReason>> =
        vec![Vec::new(); program.functions.len()].into();
    // The same lists with a number for each gap, which is quicker to search for.
    let mut numbers: IdVec<FunctionId, Vec<u32>> = vec![Vec::new(); program.functions.len()].into();
    let mut number_of = FxHashMap::default();
    let mut queue = VecDeque::new();
    for function in program.functions.ids() {
        for reason in depths.own_reasons(program, function) {
            let next = number_of.len() as u32;
            let number = *number_of.entry(depths.identify(reason)).or_insert(next);
            nearest[function].push(reason);
            numbers[function].push(number);
            queue.push_back((function, reason, number));
        }
    }
    while let Some((function, reason, number)) = queue.pop_front() {
        for &caller in &depths.callers[function] {
            if numbers[caller].len() < MOST_REASONS && !numbers[caller].contains(&number) {
                nearest[caller].push(reason);
                numbers[caller].push(number);
                queue.push_back((caller, reason, number));
            }
        }
    }
    nearest
}

/// Every gap once. A cycle is named by a member that is called from outside it, if there is one.
pub fn all_reasons(program: &Program, depths: &Depths) -> Vec<GapReason> {
    let is_entry = |function: FunctionId| {
        let component = depths.component_number(function);
        let mut callers = depths.callers[function].iter();
        callers.any(|&caller| depths.component_number(caller) != component)
    };
    let mut reasons: Vec<GapReason> = program
        .functions
        .ids()
        .flat_map(|function| depths.own_reasons(program, function))
        .collect();
    reasons.sort_by_cached_key(|&reason| (depths.identify(reason), !is_entry(reason.function)));
    reasons.dedup_by_key(|reason| depths.identify(*reason));
    reasons
}

/// The functions from which `function` can be reached, with itself.
pub fn callers_of(depths: &Depths, function: FunctionId) -> FxHashSet<FunctionId> {
    let mut seen = FxHashSet::from_iter([function]);
    let mut pending = vec![function];
    while let Some(callee) = pending.pop() {
        for &caller in &depths.callers[callee] {
            if seen.insert(caller) {
                pending.push(caller);
            }
        }
    }
    seen
}

/// A number for every function that is not bounded. The members of a cycle share theirs.
pub struct Counts {
    by_component: Vec<usize>,
}

impl Counts {
    /// How many gaps each function reaches.
    pub fn of_gaps(program: &Program, depths: &Depths) -> Self {
        let gaps = all_reasons(program, depths);
        let starts: Vec<_> = gaps.iter().map(|reason| reason.function).collect();
        let calls = calls_between_components(program, depths).into_iter();
        let steps: Vec<_> = calls.map(|(caller, callee)| (callee, caller)).collect();
        Self::spread(depths, &starts, &steps)
    }

    /// How many of `roots` reach each function.
    pub fn of_roots(program: &Program, depths: &Depths, roots: &[FunctionId]) -> Self {
        let mut steps = calls_between_components(program, depths);
        steps.reverse();
        Self::spread(depths, roots, &steps)
    }

    pub fn get(&self, depths: &Depths, function: FunctionId) -> usize {
        self.by_component[depths.component_number(function)]
    }

    /// Counts the starts that lead to each component. All `steps` into a component come before those out of it.
    fn spread(depths: &Depths, starts: &[FunctionId], steps: &[(usize, usize)]) -> Self {
        let zeros = || vec![0; depths.component_count()];
        let add_batch = |mut counts: Vec<usize>, batch: &[FunctionId]| {
            let mut reached = vec![StartBits::default(); counts.len()];
            for (bit, &start) in batch.iter().enumerate() {
                reached[depths.component_number(start)][bit / 64] |= 1 << (bit % 64);
            }
            for &(from, to) in steps {
                let bits = reached[from];
                for (word, more) in reached[to].iter_mut().zip(bits) {
                    *word |= more;
                }
            }
            for (count, bits) in counts.iter_mut().zip(reached) {
                *count += bits
                    .iter()
                    .map(|word| word.count_ones() as usize)
                    .sum::<usize>();
            }
            counts
        };
        let by_component = starts
            .par_chunks(STARTS_AT_ONCE)
            .fold(zeros, add_batch)
            .reduce(zeros, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect());
        Counts { by_component }
    }
}

/// The calls that lead to a gap, as the numbers of the caller's and the callee's components, sorted.
fn calls_between_components(program: &Program, depths: &Depths) -> Vec<(usize, usize)> {
    let mut calls = Vec::new();
    for (caller, function) in program.functions.entries() {
        for callee in function.callees() {
            let from = depths.component_number(caller);
            let to = depths.component_number(callee);
            if from != to && !depths.is_bounded(callee) {
                calls.push((from, to));
            }
        }
    }
    calls.sort_unstable();
    calls.dedup();
    calls
}
