//! Worst-case stack depth: the heaviest path from every function, and whether that is a bound.
//!
//! A function needs the larger of its own frame and, over its calls, the bytes under the call plus the callee's depth.
//! An unknown frame counts as 0. The components of the call graph are worked through callees first, so nothing recurses.

mod components;
mod paths;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use self::components::{Component, Cycle};
pub use self::paths::PathFrame;
use self::paths::Paths;
use super::program::{FunctionId, Gap, GapReason, Program};
use crate::id::{Id, IdVec};

/// The worst-case depth from every function of a program.
pub struct Depths {
    component_of: IdVec<FunctionId, usize>,
    /// One for each component.
    certainties: Vec<Certainty>,
    /// Whether the function is in a cycle that nothing limits.
    is_recursive: IdVec<FunctionId, bool>,
    paths: Paths,
    pub callers: IdVec<FunctionId, Vec<FunctionId>>,
}

/// How far the depths of a component can be relied on.
#[derive(Clone, Copy)]
struct Certainty {
    is_bounded: bool,
    rests_on_settings: bool,
}

impl Depths {
    pub fn new(program: &Program) -> Self {
        let count = program.functions.len();
        let mut depths = Depths {
            component_of: vec![0; count].into(),
            certainties: Vec::new(),
            is_recursive: vec![false; count].into(),
            paths: Paths::new(count),
            callers: callers(program),
        };
        for component in components::callees_first(program) {
            depths.add(program, &component);
        }
        depths
    }

    fn add(&mut self, program: &Program, component: &Component) {
        for &member in &component.members {
            self.component_of[member] = self.certainties.len();
        }
        if let Cycle::Unlimited { culprits } = &component.cycle {
            for &culprit in culprits {
                self.is_recursive[culprit] = true;
            }
        }
        self.certainties.push(self.certainty(program, component));
        self.paths.add(program, component);
    }

    fn certainty(&self, program: &Program, component: &Component) -> Certainty {
        let mut is_bounded = !matches!(component.cycle, Cycle::Unlimited { .. });
        let mut rests_on_settings = false;
        for &member in &component.members {
            let function = &program.functions[member];
            is_bounded &= function.gaps.is_empty();
            rests_on_settings |= function.is_stated;
            for callee in function.callees() {
                // The component itself is not in the list yet.
                if let Some(other) = self.certainties.get(self.component_of[callee]) {
                    is_bounded &= other.is_bounded;
                    rests_on_settings |= other.rests_on_settings;
                }
            }
        }
        Certainty {
            is_bounded,
            rests_on_settings,
        }
    }

    pub fn bytes(&self, function: FunctionId) -> u64 {
        self.paths.bytes(function)
    }

    /// The heaviest path from `root`. It ends at the last frame that adds bytes.
    pub fn path(&self, root: FunctionId) -> Vec<PathFrame> {
        self.paths.frames(root)
    }

    /// Whether no gap can be reached from it, on the heaviest path or off it.
    pub fn is_bounded(&self, function: FunctionId) -> bool {
        self.certainties[self.component_of[function]].is_bounded
    }

    pub fn rests_on_settings(&self, function: FunctionId) -> bool {
        self.certainties[self.component_of[function]].rests_on_settings
    }

    /// The number of the component that `function` is in. Callees have lower numbers than their callers.
    pub fn component_number(&self, function: FunctionId) -> usize {
        self.component_of[function]
    }

    /// The fewest calls that lead from `start` back to it, with `start` at both ends. It is empty if none do.
    pub fn shortest_cycle(&self, program: &Program, start: FunctionId) -> Vec<FunctionId> {
        let mut caller_of = FxHashMap::default();
        let mut waiting = VecDeque::from([start]);
        while !caller_of.contains_key(&start)
            && let Some(caller) = waiting.pop_front()
        {
            for callee in program.functions[caller].callees() {
                let is_in_cycle = self.component_of[callee] == self.component_of[start];
                if is_in_cycle && !caller_of.contains_key(&callee) {
                    caller_of.insert(callee, caller);
                    waiting.push_back(callee);
                }
            }
        }
        let mut cycle = Vec::new();
        let mut function = start;
        while let Some(caller) = caller_of.remove(&function) {
            cycle.push(function);
            function = caller;
        }
        if !cycle.is_empty() {
            cycle.push(start);
        }
        cycle.reverse();
        cycle
    }

    pub fn component_count(&self) -> usize {
        self.certainties.len()
    }

    /// The gaps of `function` itself, and the recursion that it is part of.
    pub fn own_reasons(
        &self,
        program: &Program,
        function: FunctionId,
    ) -> impl Iterator<Item = GapReason> {
        let recursion = self.is_recursive[function].then_some(Gap::Recursion);
        let gaps = program.functions[function].gaps.iter().copied();
        recursion
            .into_iter()
            .chain(gaps)
            .map(move |gap| GapReason { gap, function })
    }

    /// Names a gap the same way from whichever root it is reached.
    pub fn identify(&self, GapReason { gap, function }: GapReason) -> (Gap, usize) {
        match gap {
            Gap::Recursion => (gap, self.component_of[function]),
            _ => (gap, function.index()),
        }
    }

    /// The functions that nothing outside their own cycle calls, one for each cycle. Dropped code calls nothing.
    pub fn uncalled(&self, program: &Program) -> Vec<FunctionId> {
        let mut is_covered = vec![false; self.component_count()];
        for (caller, function) in program.functions.entries() {
            for callee in function.callees() {
                if !function.is_dropped && self.component_of[caller] != self.component_of[callee] {
                    is_covered[self.component_of[callee]] = true;
                }
            }
        }
        let mut uncalled = Vec::new();
        for function in program.functions.ids() {
            let component = self.component_of[function];
            if !is_covered[component] && program.may_be_root(function) {
                is_covered[component] = true;
                uncalled.push(function);
            }
        }
        uncalled
    }
}

fn callers(program: &Program) -> IdVec<FunctionId, Vec<FunctionId>> {
    let mut callers = IdVec::<FunctionId, _>::from(vec![Vec::new(); program.functions.len()]);
    for (caller, function) in program.functions.entries() {
        for callee in function.callees() {
            callers[callee].push(caller);
        }
    }
    callers
}
