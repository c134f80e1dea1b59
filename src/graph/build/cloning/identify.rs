//! The making of clones, one allocation at a time and callers first. It follows `identifyClones`.
//!
//! LLVM recurses. Here a stack of visits stands for that, and a visit can be interrupted to make another.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::moves::{add_clone, move_contexts, remove_empty_callee_edges};
use crate::graph::alloc_types::AllocTypes;
use crate::graph::build::draft::Draft;
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::model::{GraphEdgeId, GraphNodeId};

/// Brings a graph from the stage `postbuild` to `cloned`.
pub fn identify_clones(draft: &mut Draft) {
    for allocation in draft.allocations() {
        let ids = Rc::new(draft.ids_of(allocation));
        let mut cloner = Cloner {
            draft,
            visited: FxHashSet::default(),
        };
        let mut path = Vec::from_iter(cloner.begin(allocation, ids));
        while let Some(visit) = path.last_mut() {
            match cloner.resume(visit) {
                Some(of_caller) => path.push(of_caller),
                None => drop(path.pop()),
            }
        }
    }
    for node in draft.nodes.ids() {
        remove_empty_callee_edges(draft, node);
    }
}

/// The work on one node.
struct Visit {
    node: GraphNodeId,
    /// The contexts that are being told apart.
    ids: Rc<ContextIds>,
    /// The node's caller edges as they were when the phase began.
    edges: Vec<GraphEdgeId>,
    /// The position in `edges` of the one whose turn it is.
    next: usize,
    phase: Phase,
}

enum Phase {
    /// The callers are cloned, except those along back edges.
    Callers,
    /// The node is cloned for one edge after another.
    Splitting,
    /// The caller of the present edge, which is a back edge, is being cloned for `ids`. The edge had `id_count` ids.
    BackEdge {
        ids: Rc<ContextIds>,
        id_count: usize,
    },
}

/// The cloning for one allocation.
struct Cloner<'a, 'd> {
    draft: &'d mut Draft<'a>,
    visited: FxHashSet<GraphNodeId>,
}

impl Cloner<'_, '_> {
    /// A visit to a node, unless it has had one or cannot be cloned.
    fn begin(&mut self, node: GraphNodeId, ids: Rc<ContextIds>) -> Option<Visit> {
        let known = &self.draft.nodes[node];
        if known.calls.is_empty() || known.clone_of.is_some() || !self.visited.insert(node) {
            return None;
        }
        Some(Visit {
            node,
            ids,
            edges: known.callers.clone(),
            next: 0,
            phase: Phase::Callers,
        })
    }

    /// Goes on with a visit until it ends, or until a caller needs one.
    fn resume(&mut self, visit: &mut Visit) -> Option<Visit> {
        match std::mem::replace(&mut visit.phase, Phase::Splitting) {
            Phase::Callers => {
                if let Some(of_caller) = self.next_caller(visit) {
                    visit.phase = Phase::Callers;
                    return Some(of_caller);
                }
                if self.is_settled(visit.node) {
                    return None;
                }
                self.sort_callers(visit.node);
                visit.edges = self.draft.nodes[visit.node].callers.clone();
                visit.next = 0;
            }
            Phase::BackEdge { ids, id_count } => {
                self.finish_back_edge(visit, &ids, id_count);
                visit.next += 1;
            }
            Phase::Splitting => {}
        }
        self.split(visit)
    }

    fn next_caller(&mut self, visit: &mut Visit) -> Option<Visit> {
        while let Some(&edge) = visit.edges.get(visit.next) {
            visit.next += 1;
            if self.draft.is_removed(edge) || self.draft.edges[edge].is_back {
                continue;
            }
            let of_caller = self.begin(self.draft.edges[edge].caller, visit.ids.clone());
            if of_caller.is_some() {
                return of_caller;
            }
        }
        None
    }

    /// Whether a node has one type or one caller, so that a clone would tell nothing apart.
    fn is_settled(&self, node: GraphNodeId) -> bool {
        let node = &self.draft.nodes[node];
        node.types.is_single() || node.callers.len() <= 1
    }

    /// Puts the cold edges first and the not-cold ones last, so that the original tends to stay not cold.
    fn sort_callers(&mut self, node: GraphNodeId) {
        let mut callers = std::mem::take(&mut self.draft.nodes[node].callers);
        callers.sort_by_cached_key(|&edge| match self.draft.first_id(edge) {
            Some(first) => (cloning_order(self.draft.edges[edge].types), first),
            None => (u8::MAX, ContextId(0)),
        });
        self.draft.nodes[node].callers = callers;
    }

    /// Moves edges to clones until the node is settled, or until the caller along a back edge needs a visit.
    fn split(&mut self, visit: &mut Visit) -> Option<Visit> {
        while let Some(&edge) = visit.edges.get(visit.next)
            && !self.is_settled(visit.node)
        {
            let caller = self.draft.edges[edge].caller;
            let ids = self.draft.edges[edge].ids.intersection(&visit.ids);
            if ids.is_empty() || self.draft.nodes[caller].calls.is_empty() {
                visit.next += 1;
                continue;
            }
            let ids = Rc::new(ids);
            if self.draft.edges[edge].is_back {
                // Its caller has waited until the cold contexts that do not recurse had left this node.
                if let Some(of_caller) = self.begin(caller, ids.clone()) {
                    let id_count = self.draft.edges[edge].ids.len();
                    visit.phase = Phase::BackEdge { ids, id_count };
                    return Some(of_caller);
                }
                self.move_to_clone(edge, &ids);
            } else if self.clone_would_differ(visit.node, &ids) {
                self.move_to_clone(edge, &ids);
            }
            visit.next += 1;
        }
        None
    }

    /// Moves the contexts of a back edge whose caller has just been cloned, which may have put them on a new edge.
    fn finish_back_edge(&mut self, visit: &mut Visit, ids: &ContextIds, id_count: usize) {
        let mut edge = visit.edges[visit.next];
        let caller = self.draft.edges[edge].caller;
        remove_empty_callee_edges(self.draft, caller);
        if !self.draft.is_removed(edge) && self.draft.edges[edge].ids.len() < id_count {
            let mut callers = self.draft.nodes[visit.node].callers.iter().copied();
            let from_clone = callers.find(|other| {
                let known = &self.draft.edges[*other];
                self.draft.nodes[known.caller].clone_of == Some(caller)
                    && known.ids.intersects(ids)
                    && !visit.edges.contains(other)
            });
            edge = from_clone.unwrap_or(edge);
            visit.edges[visit.next] = edge;
        }
        let ids = self.draft.edges[edge].ids.intersection(ids);
        if !ids.is_empty() {
            self.move_to_clone(edge, &ids);
        }
    }

    /// Whether a clone for these contexts would get another hint than the node, itself or along some callee edge.
    fn clone_would_differ(&self, node: GraphNodeId, ids: &ContextIds) -> bool {
        let node = &self.draft.nodes[node];
        if self.draft.types_of(ids).hint() != node.types.hint() {
            return true;
        }
        node.callees
            .iter()
            .any(|&edge| conflict(self.types_along(edge, ids), self.draft.edges[edge].types))
    }

    /// The types of those of `ids` that an edge has.
    fn types_along(&self, edge: GraphEdgeId, ids: &ContextIds) -> AllocTypes {
        self.draft
            .types_of(&self.draft.edges[edge].ids.intersection(ids))
    }

    fn move_to_clone(&mut self, edge: GraphEdgeId, ids: &ContextIds) {
        let node = self.draft.edges[edge].callee;
        let clone = match self.fitting_clone(node, ids) {
            Some(clone) => clone,
            None => add_clone(self.draft, node),
        };
        move_contexts(self.draft, edge, clone, ids);
    }

    /// The first clone that gives these contexts the hints that they need. It follows `allocTypesMatchClone`.
    fn fitting_clone(&self, node: GraphNodeId, ids: &ContextIds) -> Option<GraphNodeId> {
        let draft = &*self.draft;
        let types = draft.types_of(ids);
        let conflicts_along = |edge: GraphEdgeId, clone: GraphNodeId| {
            let of_clone = draft.edge(clone, draft.edges[edge].callee);
            of_clone.is_some_and(|it| conflict(self.types_along(edge, ids), draft.edges[it].types))
        };
        draft.nodes[node].clones.iter().copied().find(|&clone| {
            let of_clone = draft.nodes[clone].types;
            if of_clone.hint() != types.hint() {
                return false;
            }
            let mut callees = draft.nodes[node].callees.iter();
            (of_clone.is_single() && types.is_single())
                || !callees.any(|&edge| conflicts_along(edge, clone))
        })
    }
}

fn cloning_order(types: AllocTypes) -> u8 {
    match types {
        AllocTypes::Cold => 0,
        AllocTypes::Both => 1,
        AllocTypes::None => 2,
        AllocTypes::NotCold => 3,
    }
}

/// Whether two sets of contexts need different hints. An empty set needs none.
fn conflict(one: AllocTypes, other: AllocTypes) -> bool {
    one != AllocTypes::None && other != AllocTypes::None && one.hint() != other.hint()
}
