//! The placing of clones in copies of their functions. It follows `assignFunctions`.
//!
//! A caller calls one copy of a function, with all the calls in it. That can force further clones, and one of those can
//! leave an allocation with cold contexts only.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::moves::{add_clone, move_edge, remove_empty_callee_edges};
use crate::graph::build::draft::{CallRef, Draft};
use crate::graph::model::{GraphEdgeId, GraphNodeId};
use crate::llvm::ir::{FunctionRef, IrCall};

/// One copy of a function. The original has the number 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FunctionCopy {
    function: FunctionRef,
    number: usize,
}

/// Brings a graph from the stage `aftermerge` to `clonefuncassign`, but for the names of the functions. `calls` are
/// those with metadata, in file order.
pub fn assign_functions(draft: &mut Draft, calls: &[CallRef]) {
    let mut called_copies = FxHashMap::default();
    for (function, nodes) in nodes_by_function(draft, calls) {
        let mut assigner = Assigner {
            draft,
            called_copies: &mut called_copies,
            function,
            copy_count: 0,
            placed: FxHashMap::default(),
            waiting: VecDeque::new(),
        };
        for node in nodes {
            assigner.place_with_clones(node);
        }
    }
}

/// The original nodes of each function in the order of their calls, with those for tail calls last.
fn nodes_by_function(draft: &Draft, calls: &[CallRef]) -> Vec<(FunctionRef, Vec<GraphNodeId>)> {
    let mut node_of_call: FxHashMap<*const IrCall, GraphNodeId> = FxHashMap::default();
    let allocations = draft.allocations();
    let originals = allocations.iter().chain(&draft.attached);
    for &node in originals.chain(&draft.tail_calls) {
        if let Some(site) = draft.nodes[node].calls.first() {
            node_of_call.insert(site.call, node);
        }
    }
    let tail_calls = draft.tail_calls.iter();
    let tail_calls = tail_calls.map(|&node| &draft.nodes[node].calls[0]);
    let mut functions: Vec<(FunctionRef, Vec<GraphNodeId>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for site in calls.iter().chain(tail_calls) {
        let position = *positions.entry(site.function).or_insert(functions.len());
        if position == functions.len() {
            functions.push((site.function, Vec::new()));
        }
        let (_, nodes) = &mut functions[position];
        nodes.extend(node_of_call.get(&std::ptr::from_ref(site.call)));
    }
    functions
}

/// The placing of one function's nodes.
struct Assigner<'a, 'd> {
    draft: &'d mut Draft<'a>,
    /// The copy that each node calls, where that has been decided.
    called_copies: &'d mut FxHashMap<GraphNodeId, FunctionCopy>,
    function: FunctionRef,
    copy_count: usize,
    /// The clone of the present call that each copy has.
    placed: FxHashMap<FunctionCopy, GraphNodeId>,
    /// The clones of the present call that have no copy yet.
    waiting: VecDeque<GraphNodeId>,
}

impl Assigner<'_, '_> {
    fn place_with_clones(&mut self, node: GraphNodeId) {
        if self.draft.nodes[node].clones.is_empty() {
            return;
        }
        self.placed.clear();
        if self.draft.has_ids(node) {
            self.waiting.push_back(node);
        }
        self.waiting.extend(&self.draft.nodes[node].clones);
        let mut clone_count = 0;
        while let Some(clone) = self.waiting.pop_front() {
            clone_count += 1;
            if clone_count <= self.copy_count {
                self.place_by_callers(clone);
            } else {
                self.place_in_new_copy(clone);
            }
        }
    }

    fn copy(&self, number: usize) -> FunctionCopy {
        FunctionCopy {
            function: self.function,
            number,
        }
    }

    /// The edges to a node from callers that have a call, as only those can be pointed at a copy.
    fn edges_from_calls(&self, node: GraphNodeId) -> Vec<GraphEdgeId> {
        let mut edges = self.draft.nodes[node].callers.clone();
        edges.retain(|&edge| {
            let caller = self.draft.edges[edge].caller;
            !self.draft.nodes[caller].calls.is_empty()
        });
        edges
    }

    fn copy_called_along(&self, edge: GraphEdgeId) -> Option<FunctionCopy> {
        let caller = self.draft.edges[edge].caller;
        self.called_copies.get(&caller).copied()
    }

    fn place_in_new_copy(&mut self, clone: GraphNodeId) {
        let copy = self.copy(self.copy_count);
        self.copy_count += 1;
        let edges = self.edges_from_calls(clone);
        let previous = edges.iter().find_map(|&edge| self.copy_called_along(edge));
        if previous.is_none() || copy.number == 0 {
            self.placed.insert(copy, clone);
            for edge in edges {
                let caller = self.draft.edges[edge].caller;
                self.called_copies.insert(caller, copy);
            }
            return;
        }
        for edge in edges {
            if !self.draft.is_removed(edge) && self.copy_called_along(edge) == previous {
                let caller = self.draft.edges[edge].caller;
                self.called_copies.insert(caller, copy);
                self.clone_other_callees(caller, clone);
            }
        }
        self.place_by_callers(clone);
    }

    /// Gives a caller that has changed to a new copy its own clones of the other calls that it reaches there.
    fn clone_other_callees(&mut self, caller: GraphNodeId, except: GraphNodeId) {
        for edge in self.draft.nodes[caller].callees.clone() {
            let callee = self.draft.edges[edge].callee;
            let has_call = !self.draft.nodes[callee].calls.is_empty();
            if has_call && callee != except && callee != caller && !self.draft.is_removed(edge) {
                self.move_to_new_clone(edge);
                remove_empty_callee_edges(self.draft, callee);
            }
        }
    }

    /// Moves an edge to a new clone, which calls the same copy as the node that the edge leaves.
    fn move_to_new_clone(&mut self, edge: GraphEdgeId) -> GraphNodeId {
        let callee = self.draft.edges[edge].callee;
        let clone = add_clone(self.draft, callee);
        move_edge(self.draft, edge, clone);
        remove_empty_callee_edges(self.draft, clone);
        if let Some(&copy) = self.called_copies.get(&callee) {
            self.called_copies.insert(clone, copy);
        }
        clone
    }

    /// Places a clone in the copy that its callers call. Those that call another copy, or one that is taken, get a
    /// further clone.
    fn place_by_callers(&mut self, clone: GraphNodeId) {
        let mut own = None;
        let mut further: FxHashMap<FunctionCopy, GraphNodeId> = FxHashMap::default();
        for edge in self.edges_from_calls(clone) {
            if self.draft.is_removed(edge) {
                continue;
            }
            let Some(called) = self.copy_called_along(edge) else {
                let copy = *own.get_or_insert_with(|| self.place_in_free_copy(clone));
                let caller = self.draft.edges[edge].caller;
                self.called_copies.insert(caller, copy);
                continue;
            };
            let is_taken = self.placed.get(&called).is_some_and(|&it| it != clone);
            if !is_taken && own.is_none_or(|own| own == called) {
                own = Some(called);
                self.placed.insert(called, clone);
                continue;
            }
            if let Some(&other) = further.get(&called) {
                move_edge(self.draft, edge, other);
                remove_empty_callee_edges(self.draft, other);
            } else {
                let other = self.move_to_new_clone(edge);
                further.insert(called, other);
                self.waiting.push_back(other);
            }
            remove_empty_callee_edges(self.draft, clone);
        }
        if own.is_none() {
            self.place_in_free_copy(clone);
        }
    }

    fn place_in_free_copy(&mut self, clone: GraphNodeId) -> FunctionCopy {
        let mut copy = self.copy(0);
        while self.placed.contains_key(&copy) {
            copy.number += 1;
        }
        self.placed.insert(copy, clone);
        copy
    }
}
