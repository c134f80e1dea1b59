//! The strongly connected components of the call graph, and what limits the cycles among them.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::frames::program::{FunctionId, Program};
use crate::id::Id;

/// A recursion limit that would unroll a cycle to more functions than this is not applied.
const MOST_UNROLLED: usize = 2_000_000;

/// Functions that can all reach each other, or one function that is in no cycle.
pub struct Component {
    /// In a [`Cycle::Limited`], each comes after those of its callees that have no limit.
    pub members: Vec<FunctionId>,
    pub cycle: Cycle,
}

/// Whether the stack can grow by going round a component.
pub enum Cycle {
    None,
    /// Only tail calls go round, and they leave nothing on the stack.
    OfTailCalls,
    /// Every way round enters a function with a recursion limit. The limits add up to `entries`.
    Limited {
        entries: usize,
    },
    /// `culprits` are the members that still go round under the limits.
    Unlimited {
        culprits: Vec<FunctionId>,
    },
}

/// Every component, after all those that it calls.
pub fn callees_first(program: &Program) -> impl Iterator<Item = Component> {
    let all: Vec<FunctionId> = program.functions.ids().collect();
    let groups = strongly_connected(program, &all, |callee| Some(callee.index()));
    groups.into_iter().map(|members| classify(program, members))
}

/// The index of each of `members`.
pub fn indices(members: &[FunctionId]) -> FxHashMap<FunctionId, usize> {
    members.iter().copied().zip(0..).collect()
}

/// The components among `functions`, callees first. Only a callee that `index_of` finds among them counts.
fn strongly_connected(
    program: &Program,
    functions: &[FunctionId],
    index_of: impl Fn(FunctionId) -> Option<usize>,
) -> Vec<Vec<FunctionId>> {
    let mut graph = DiGraph::<FunctionId, ()>::with_capacity(functions.len(), 0);
    for &function in functions {
        graph.add_node(function);
    }
    for (from, &caller) in functions.iter().enumerate() {
        for to in program.functions[caller].callees().filter_map(&index_of) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    let functions_at = |nodes: Vec<NodeIndex>| nodes.into_iter().map(|node| graph[node]).collect();
    let groups = petgraph::algo::kosaraju_scc(&graph);
    groups.into_iter().map(functions_at).collect()
}

fn goes_round(program: &Program, members: &[FunctionId]) -> bool {
    members.len() > 1 || program.functions[members[0]].call_to(members[0]).is_some()
}

fn classify(program: &Program, members: Vec<FunctionId>) -> Component {
    let cycle = if !goes_round(program, &members) {
        Cycle::None
    } else if has_only_tail_calls(program, &members) {
        Cycle::OfTailCalls
    } else {
        return apply_limits(program, &members);
    };
    Component { members, cycle }
}

fn has_only_tail_calls(program: &Program, members: &[FunctionId]) -> bool {
    let indices = indices(members);
    members.iter().all(|&member| {
        let function = &program.functions[member];
        function
            .calls
            .iter()
            .filter(|call| indices.contains_key(&call.callee))
            .all(|call| function.is_left_for_good(call))
    })
}

/// Finds what still goes round in a cycle, once the calls of functions with a recursion limit are left out.
fn apply_limits(program: &Program, members: &[FunctionId]) -> Component {
    let limit = |function: FunctionId| program.functions[function].recursion_limit;
    let mut unlimited = indices(members);
    unlimited.retain(|&member, _| limit(member).is_none());
    let groups = strongly_connected(program, members, |callee| unlimited.get(&callee).copied());

    let mut culprits = Vec::new();
    for group in &groups {
        if limit(group[0]).is_none() && goes_round(program, group) {
            culprits.extend(group);
        }
    }
    let limits = members.iter().filter_map(|&member| limit(member));
    let entries = limits.fold(0, |sum: usize, limit| sum.saturating_add(limit as usize));
    if culprits.is_empty() && entries.saturating_mul(members.len()) > MOST_UNROLLED {
        culprits = members.to_vec();
    }
    Component {
        members: groups.concat(),
        cycle: if culprits.is_empty() {
            Cycle::Limited { entries }
        } else {
            Cycle::Unlimited { culprits }
        },
    }
}
