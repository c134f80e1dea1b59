//! The search for the heaviest path from each function.
//!
//! The longest simple path through a cycle is intractable. So from where a cycle is entered its members are numbered by
//! distance, and only calls to the next distance are followed. That gives a real path, whatever the order of the inputs.
//!
//! That takes one search for each member, which is too many for a huge cycle. There a single numbering serves all
//! members: by their distance to the one that has the heaviest way out.

use super::components::{self, Component, Cycle};
use crate::frames::program::{FunctionId, Program};
use crate::id::{Id, IdVec, define_id};

/// A cycle is searched from each member only if its members times its calls are no more than this.
const MOST_SEARCHED: usize = 10_000_000;

define_id! {
    /// A step of some path.
    StepId
}

/// A function on a path, with the rest of that path. Paths share their ends.
#[derive(Clone, Copy)]
struct Step {
    function: FunctionId,
    /// The bytes from here to the end.
    depth: u64,
    next: Option<StepId>,
}

/// A function on a path, and what it adds to it.
#[derive(Clone, Copy)]
pub struct PathFrame {
    pub function: FunctionId,
    /// The bytes under its call of the next function, or at the end of the path its whole frame.
    pub bytes: u64,
}

/// The heaviest path from each function whose component has been added.
pub struct Paths {
    steps: IdVec<StepId, Step>,
    first_steps: IdVec<FunctionId, StepId>,
}

/// A call within a cycle.
#[derive(Clone, Copy)]
struct InnerCall {
    /// The callee's index among the members.
    callee: usize,
    bytes_under: u64,
}

/// A cycle, with its members known by their indices.
struct CycleGraph {
    calls: Vec<Vec<InnerCall>>,
    /// For each member, its heaviest path that goes to no other member.
    ways_out: Vec<Step>,
}

/// The members of a cycle, numbered by their distance from one of them.
struct Distances {
    of_member: Vec<usize>,
    nearest_first: Vec<usize>,
}

impl Distances {
    fn new(start: usize, neighbours: &[Vec<usize>]) -> Self {
        let mut of_member = vec![usize::MAX; neighbours.len()];
        of_member[start] = 0;
        let mut nearest_first = vec![start];
        let mut visited = 0;
        while let Some(&member) = nearest_first.get(visited) {
            visited += 1;
            for &neighbour in &neighbours[member] {
                if of_member[neighbour] == usize::MAX {
                    of_member[neighbour] = of_member[member] + 1;
                    nearest_first.push(neighbour);
                }
            }
        }
        Distances {
            of_member,
            nearest_first,
        }
    }
}

impl Paths {
    pub fn new(function_count: usize) -> Self {
        Paths {
            steps: IdVec::default(),
            first_steps: vec![StepId::from_index(0); function_count].into(),
        }
    }

    pub fn bytes(&self, function: FunctionId) -> u64 {
        self.steps[self.first_steps[function]].depth
    }

    pub fn frames(&self, root: FunctionId) -> Vec<PathFrame> {
        let mut frames = Vec::new();
        let mut next = Some(self.first_steps[root]);
        while let Some(id) = next {
            let step = self.steps[id];
            next = step.next;
            let rest = next.map_or(0, |next| self.steps[next].depth);
            frames.push(PathFrame {
                function: step.function,
                bytes: step.depth - rest,
            });
        }
        frames
    }

    /// Finds the paths from the members of `component`. All that it calls must have been added.
    pub fn add(&mut self, program: &Program, component: &Component) {
        let members = &component.members;
        if let Cycle::None = component.cycle {
            let step = self.way_out(program, members[0], |_| true);
            self.start_with(step);
            return;
        }
        let graph = self.cycle_graph(program, members);
        let call_count: usize = graph.calls.iter().map(Vec::len).sum();
        let is_small = members.len().saturating_mul(call_count) <= MOST_SEARCHED;
        match component.cycle {
            Cycle::Limited { entries } => self.unroll(program, &graph, entries),
            Cycle::Unlimited { .. } if is_small => self.search_from_each(&graph),
            _ => self.search_towards_heaviest(program, &graph),
        }
    }

    /// Makes `step` the start of its function's path.
    fn start_with(&mut self, step: Step) {
        self.first_steps[step.function] = self.steps.push(step);
    }

    /// Lets `step` go on to `next`, if that is heavier than the way that it has.
    fn consider(&self, step: &mut Step, bytes_under: u64, next: StepId) {
        let depth = bytes_under.saturating_add(self.steps[next].depth);
        if depth > step.depth {
            step.depth = depth;
            step.next = Some(next);
        }
    }

    /// The heaviest path from `id` that ends there, or goes on to a callee that `is_outside` its component.
    fn way_out(
        &self,
        program: &Program,
        id: FunctionId,
        is_outside: impl Fn(FunctionId) -> bool,
    ) -> Step {
        let function = &program.functions[id];
        let mut step = Step {
            function: id,
            depth: function.cost(),
            next: None,
        };
        for call in function.calls.iter().rev() {
            if is_outside(call.callee) {
                let next = self.first_steps[call.callee];
                self.consider(&mut step, function.bytes_under(call), next);
            }
        }
        step
    }

    fn cycle_graph(&self, program: &Program, members: &[FunctionId]) -> CycleGraph {
        let indices = components::indices(members);
        let mut graph = CycleGraph {
            calls: Vec::new(),
            ways_out: Vec::new(),
        };
        for &member in members {
            let function = &program.functions[member];
            let inner_calls = function.calls.iter().rev().filter_map(|call| {
                Some(InnerCall {
                    callee: *indices.get(&call.callee)?,
                    bytes_under: function.bytes_under(call),
                })
            });
            graph.calls.push(inner_calls.collect());
            let way_out = self.way_out(program, member, |callee| !indices.contains_key(&callee));
            graph.ways_out.push(way_out);
        }
        graph
    }

    /// Searches a cycle in which limited functions can be entered `entries` times in all.
    fn unroll(&mut self, program: &Program, graph: &CycleGraph, entries: usize) {
        let is_limited = |member: usize| {
            let function = graph.ways_out[member].function;
            program.functions[function].recursion_limit.is_some()
        };
        // The steps from each member, with one entry fewer to spare than in the present round.
        let mut previous: Vec<StepId> = Vec::new();
        for spare in 0..=entries {
            let mut present = Vec::with_capacity(graph.calls.len());
            for (member, calls) in graph.calls.iter().enumerate() {
                let mut step = graph.ways_out[member];
                for call in calls {
                    if !is_limited(call.callee) {
                        self.consider(&mut step, call.bytes_under, present[call.callee]);
                    } else if spare > 0 {
                        self.consider(&mut step, call.bytes_under, previous[call.callee]);
                    }
                }
                let id = self.steps.push(step);
                present.push(id);
                // Starting at a limited function uses up one entry.
                if spare + usize::from(is_limited(member)) == entries {
                    self.first_steps[step.function] = id;
                }
            }
            previous = present;
        }
    }

    fn search_from_each(&mut self, graph: &CycleGraph) {
        let callees: Vec<Vec<usize>> = graph
            .calls
            .iter()
            .map(|calls| calls.iter().map(|call| call.callee).collect())
            .collect();
        for entry in 0..callees.len() {
            self.search_from(graph, entry, &Distances::new(entry, &callees));
        }
    }

    /// Finds the heaviest path from `entry` that gets further from it with every call. Only that path is kept.
    fn search_from(&mut self, graph: &CycleGraph, entry: usize, distances: &Distances) {
        let mut best = graph.ways_out.clone();
        let mut next_members = vec![None; best.len()];
        for &member in distances.nearest_first.iter().rev() {
            for call in &graph.calls[member] {
                let is_further = distances.of_member[call.callee] > distances.of_member[member];
                let depth = call.bytes_under.saturating_add(best[call.callee].depth);
                if is_further && depth > best[member].depth {
                    best[member].depth = depth;
                    next_members[member] = Some(call.callee);
                }
            }
        }
        let path: Vec<usize> = std::iter::successors(Some(entry), |&at| next_members[at]).collect();
        let mut rest = None;
        for &member in path.iter().rev() {
            let mut step = best[member];
            step.next = rest.or(step.next);
            let id = self.steps.push(step);
            rest = Some(id);
            if member == entry {
                self.first_steps[step.function] = id;
            }
        }
    }

    /// Finds for all members the heaviest path that gets nearer to the heaviest way out with every call.
    ///
    /// In a cycle of tail calls no path is heavier.
    fn search_towards_heaviest(&mut self, program: &Program, graph: &CycleGraph) {
        let mut callers = vec![Vec::new(); graph.calls.len()];
        for (caller, calls) in graph.calls.iter().enumerate() {
            for call in calls {
                callers[call.callee].push(caller);
            }
        }
        let heaviest = (0..callers.len()).max_by_key(|&member| {
            let way_out = graph.ways_out[member];
            (way_out.depth, program.name(way_out.function).symbol())
        });
        let distances = Distances::new(heaviest.unwrap_or(0), &callers);
        for &member in &distances.nearest_first {
            let mut step = graph.ways_out[member];
            for call in &graph.calls[member] {
                if distances.of_member[call.callee] < distances.of_member[member] {
                    let next = self.first_steps[graph.ways_out[call.callee].function];
                    self.consider(&mut step, call.bytes_under, next);
                }
            }
            self.start_with(step);
        }
    }
}
