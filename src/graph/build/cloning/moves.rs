//! The moving of contexts from a node to one of its clones.

use crate::graph::alloc_types::AllocTypes;
use crate::graph::build::draft::{Draft, DraftNode};
use crate::graph::context_ids::ContextIds;
use crate::graph::model::{ContextEdge, GraphEdgeId, GraphNodeId};

/// Makes a clone of a node, with no edges yet. A clone of a clone belongs to the original.
pub fn add_clone(draft: &mut Draft, node: GraphNodeId) -> GraphNodeId {
    let original = draft.original(node);
    let clone = draft.nodes.push(DraftNode {
        is_allocation: draft.nodes[node].is_allocation,
        calls: draft.nodes[node].calls.clone(),
        clone_of: Some(original),
        ..DraftNode::default()
    });
    draft.nodes[original].clones.push(clone);
    clone
}

/// Leads all contexts of an edge to a clone of its callee.
pub fn move_edge(draft: &mut Draft, edge: GraphEdgeId, clone: GraphNodeId) {
    let ids = draft.edges[edge].ids.clone();
    move_contexts(draft, edge, clone, &ids);
}

/// Leads some contexts of an edge to a clone of its callee, and on from there. The edges that this empties stay. It
/// follows `moveEdgeToExistingCalleeClone`.
pub fn move_contexts(draft: &mut Draft, edge: GraphEdgeId, clone: GraphNodeId, ids: &ContextIds) {
    let ContextEdge {
        caller,
        callee: old,
        ..
    } = draft.edges[edge];
    move_on_caller_side(draft, edge, clone, ids);
    for onward in draft.nodes[old].callees.clone() {
        let mut callee = draft.edges[onward].callee;
        if callee == old {
            if caller == old {
                continue;
            }
            // The clone of a node that calls itself calls itself too.
            callee = clone;
        }
        let moved = draft.edges[onward].ids.intersection(ids);
        take_ids(draft, onward, &moved);
        draft.connect(clone, callee, &moved, draft.types_of(&moved));
    }
    draft.nodes[old].types = draft.types_of_edges(old);
}

fn move_on_caller_side(draft: &mut Draft, edge: GraphEdgeId, clone: GraphNodeId, ids: &ContextIds) {
    let ContextEdge { caller, types, .. } = draft.edges[edge];
    if ids.len() < draft.edges[edge].ids.len() {
        let types = draft.types_of(ids);
        draft.nodes[clone].types |= types;
        draft.connect(caller, clone, ids, types);
        take_ids(draft, edge, ids);
        return;
    }
    draft.nodes[clone].types |= types;
    if draft.edge(caller, clone).is_some() {
        draft.connect(caller, clone, ids, types);
        draft.remove_edge(edge);
    } else {
        draft.change_callee(edge, clone);
    }
}

/// Takes ids off an edge, and gives it the types of the rest.
fn take_ids(draft: &mut Draft, edge: GraphEdgeId, ids: &ContextIds) {
    draft.edges[edge].ids.remove_all(ids);
    draft.edges[edge].types = draft.types_of(&draft.edges[edge].ids);
}

/// It follows `removeNoneTypeCalleeEdges`.
pub fn remove_empty_callee_edges(draft: &mut Draft, node: GraphNodeId) {
    for edge in draft.nodes[node].callees.clone() {
        if draft.edges[edge].types == AllocTypes::None {
            draft.remove_edge(edge);
        }
    }
}
