//! Worst-case stack depth. Tail calls count as calls, and an unknown frame as 0.
//!
//! The longest simple path through a cycle is intractable. So from where a cycle is entered its members are numbered by
//! distance, and only calls to the next distance are followed. That gives a real path, whatever the order of the inputs.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::program::{FunctionId, Gap, GapReason, Program};
use crate::id::{Id, IdVec};
use crate::lazy::Lazy;

/// A recursion limit that would unroll a cycle to more functions than this is not applied.
const MOST_UNROLLED: u64 = 2_000_000;

/// The heaviest path from a function, as far as its own component goes.
#[derive(Clone, Default)]
struct LocalPath {
    bytes: u64,
    within: Vec<FunctionId>,
    exit: Option<FunctionId>,
}

/// A function with its distance or, under recursion limits, with how many limited functions are open.
type State = (FunctionId, u64);

/// A strongly connected component of the call graph.
struct Component {
    is_cycle: bool,
    /// How often limited functions can be entered, if their limits break every cycle here.
    entries: Option<u64>,
    is_bounded: bool,
    rests_on_settings: bool,
}

/// The worst-case depth from every function of a program.
pub struct Depths {
    component_of: IdVec<FunctionId, usize>,
    components: Vec<Component>,
    local_paths: IdVec<FunctionId, Lazy<LocalPath>>,
    pub callers: IdVec<FunctionId, Vec<FunctionId>>,
}

/// Components, callees first.
fn components(
    count: usize,
    edges: impl Iterator<Item = (FunctionId, FunctionId)>,
) -> Vec<Vec<FunctionId>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, 0);
    for _ in 0..count {
        graph.add_node(());
    }
    graph.extend_with_edges(
        edges.map(|(from, to)| (NodeIndex::new(from.index()), NodeIndex::new(to.index()))),
    );
    petgraph::algo::kosaraju_scc(&graph)
        .into_iter()
        .map(|members| {
            members
                .into_iter()
                .map(|node| FunctionId::from_index(node.index()))
                .collect()
        })
        .collect()
}

impl Depths {
    pub fn new(program: &Program) -> Self {
        let functions = &program.functions;
        let edges = || {
            functions.entries().flat_map(|(caller, function)| {
                function.callees.iter().map(move |&callee| (caller, callee))
            })
        };
        let (groups, mut callers, mut component_of) = (
            components(functions.len(), edges()),
            IdVec::<FunctionId, _>::from(vec![Vec::new(); functions.len()]),
            IdVec::<FunctionId, _>::from(vec![0; functions.len()]),
        );
        edges().for_each(|(caller, callee)| callers[callee].push(caller));
        groups.iter().enumerate().for_each(|(group, members)| {
            members
                .iter()
                .for_each(|&member| component_of[member] = group)
        });
        // What still goes round once calls of limited functions are left out.
        let mut is_unlimited = IdVec::<FunctionId, _>::from(vec![false; functions.len()]);
        for members in components(
            functions.len(),
            edges().filter(|&(_, callee)| functions[callee].recursion_limit.is_none()),
        ) {
            let first = &functions[members[0]];
            is_unlimited[members[0]] = members.len() > 1
                || (first.recursion_limit.is_none() && first.callees.contains(&members[0]));
        }
        let local_paths = functions.iter().map(|_| Lazy::new()).collect();
        let mut depths = Depths {
            component_of,
            components: Vec::new(),
            local_paths,
            callers,
        };
        for (group, members) in groups.iter().enumerate() {
            let is_cycle = members.len() > 1 || functions[members[0]].callees.contains(&members[0]);
            let entries = members
                .iter()
                .filter_map(|&member| functions[member].recursion_limit)
                .map(u64::from)
                .sum::<u64>();
            let entries = Some(entries).filter(|entries| {
                is_cycle
                    && !members.iter().any(|&member| is_unlimited[member])
                    && entries * members.len() as u64 <= MOST_UNROLLED
            });
            let outer = || {
                members
                    .iter()
                    .flat_map(|&member| &functions[member].callees)
                    .filter_map(|&callee| depths.components.get(depths.component_of[callee]))
            };
            let is_bounded = (!is_cycle || entries.is_some())
                && members
                    .iter()
                    .all(|&member| functions[member].gaps.is_empty())
                && outer().all(|other| other.is_bounded);
            let rests_on_settings = members.iter().any(|&member| functions[member].is_stated)
                || outer().any(|other| other.rests_on_settings);
            depths.components.push(Component {
                is_cycle,
                entries,
                is_bounded,
                rests_on_settings,
            });
            // Those that later components call are done now, so that nothing ever recurses.
            for &member in members.iter().filter(|&&member| {
                depths.callers[member]
                    .iter()
                    .any(|&caller| depths.component_of[caller] != group)
            }) {
                depths.local_path(program, member);
            }
        }
        depths
    }

    fn component(&self, function: FunctionId) -> &Component {
        &self.components[self.component_of[function]]
    }

    fn local_path(&self, program: &Program, entry: FunctionId) -> &LocalPath {
        self.local_paths[entry].get_or_init_serially(|| {
            let is_inside =
                |function: &FunctionId| self.component_of[*function] == self.component_of[entry];
            let counts = |function: FunctionId| {
                u64::from(program.functions[function].recursion_limit.is_some())
            };
            let mut distances = FxHashMap::from_iter([(entry, 0)]);
            let mut queue = std::collections::VecDeque::from([entry]);
            while let Some(function) = queue
                .pop_front()
                .filter(|_| self.component(entry).entries.is_none())
            {
                let distance = distances[&function] + 1;
                for callee in program.functions[function]
                    .callees
                    .iter()
                    .copied()
                    .filter(is_inside)
                {
                    distances.entry(callee).or_insert_with(|| {
                        queue.push_back(callee);
                        distance
                    });
                }
            }
            let next = |(function, level): (FunctionId, u64)| {
                let step = move |&callee: &FunctionId| {
                    (
                        callee,
                        level + self.component(entry).entries.map_or(1, |_| counts(callee)),
                    )
                };
                let is_allowed = |&(callee, level): &(FunctionId, u64)| {
                    self.component(entry)
                        .entries
                        .map_or_else(|| distances[&callee] == level, |most| level <= most)
                };
                program.functions[function]
                    .callees
                    .iter()
                    .filter(|callee| is_inside(callee))
                    .map(step)
                    .filter(is_allowed)
            };
            let start = (
                entry,
                self.component(entry).entries.map_or(0, |_| counts(entry)),
            );
            // For each state its depth, and the state or the outer function that its heaviest path goes on to.
            let mut best = FxHashMap::<State, (u64, Option<Result<State, FunctionId>>)>::default();
            let mut pending = vec![start];
            while let Some(&state) = pending.last() {
                let before = pending.len();
                pending.extend(next(state).filter(|state| !best.contains_key(state)));
                if pending.len() == before {
                    let function = &program.functions[state.0];
                    let exits = function
                        .callees
                        .iter()
                        .filter(|callee| !is_inside(callee))
                        .map(|&callee| (self.local_path(program, callee).bytes, Err(callee)));
                    let heaviest = next(state)
                        .map(|state| (best[&state].0, Ok(state)))
                        .chain(exits)
                        .filter(|way| way.0 > 0)
                        .max();
                    best.insert(
                        state,
                        (
                            function
                                .cost()
                                .saturating_add(heaviest.map_or(0, |way| way.0)),
                            heaviest.map(|way| way.1),
                        ),
                    );
                    pending.pop();
                }
            }
            let states: Vec<_> =
                std::iter::successors(Some(start), |state| best[state].1?.ok()).collect();
            LocalPath {
                bytes: best[&start].0,
                exit: states.last().and_then(|last| best[last].1?.err()),
                within: states.into_iter().map(|state| state.0).collect(),
            }
        })
    }

    pub fn bytes(&self, program: &Program, function: FunctionId) -> u64 {
        self.local_path(program, function).bytes
    }

    /// It ends at the last frame that adds bytes.
    pub fn path(&self, program: &Program, root: FunctionId) -> Vec<FunctionId> {
        std::iter::successors(Some(self.local_path(program, root)), |part| {
            Some(self.local_path(program, part.exit?))
        })
        .flat_map(|part| part.within.clone())
        .collect()
    }

    /// Whether no gap can be reached from it, on the heaviest path or off it.
    pub fn is_bounded(&self, function: FunctionId) -> bool {
        self.component(function).is_bounded
    }

    pub fn rests_on_settings(&self, function: FunctionId) -> bool {
        self.component(function).rests_on_settings
    }

    /// The number of the component that `function` is in. Callees have lower numbers than their callers.
    pub fn component_number(&self, function: FunctionId) -> usize {
        self.component_of[function]
    }

    pub fn component_count(&self) -> usize {
        self.components.len()
    }

    /// The gaps of `function` itself, and the recursion that it is part of.
    pub fn own_reasons(
        &self,
        program: &Program,
        function: FunctionId,
    ) -> impl Iterator<Item = GapReason> {
        let component = self.component(function);
        let is_recursive = component.is_cycle && component.entries.is_none();
        let recursion = is_recursive.then_some(Gap::Recursion);
        let gaps = program.functions[function].gaps.iter().copied();
        recursion
            .into_iter()
            .chain(gaps)
            .map(move |gap| GapReason { gap, function })
    }

    /// Names a gap the same way from whichever root it is reached.
    pub fn identify(&self, GapReason { gap, function }: GapReason) -> (Gap, usize) {
        (
            gap,
            if gap == Gap::Recursion {
                self.component_of[function]
            } else {
                function.index()
            },
        )
    }

    /// The functions that nothing outside their own cycle calls, one for each cycle.
    pub fn uncalled(&self) -> Vec<FunctionId> {
        let mut is_taken = vec![false; self.components.len()];
        for (callee, callers) in self.callers.entries() {
            is_taken[self.component_of[callee]] |= callers
                .iter()
                .any(|&caller| self.component_of[caller] != self.component_of[callee]);
        }
        self.callers
            .ids()
            .filter(|&function| {
                !std::mem::replace(&mut is_taken[self.component_of[function]], true)
            })
            .collect()
    }
}
