//! Gives stack nodes their calls. A call with an inline chain spans several nodes, and gets a new one of its own.
//!
//! It follows `assignStackNodesPostOrder`, which is the second half of `updateStackNodes`.

use super::claims::{self, Claim, NodeClaims, ids_along};
use super::draft::{CallRef, Draft, DraftNode};
use super::important::ImportantContexts;
use crate::graph::alloc_types::AllocTypes;
use crate::graph::context_ids::ContextIds;
use crate::graph::model::{GraphNodeId, Towards};
use crate::id::Id;

/// Walks depth first from each allocation towards the callers, and attaches a node's calls after those of its callers.
pub fn attach_calls<'a>(
    draft: &mut Draft<'a>,
    call_sites: &[CallRef<'a>],
    important: &mut ImportantContexts<'a>,
) {
    let mut claims = claims::settle(draft, call_sites);
    // The lists of edges are copied, as attaching changes them.
    let callers_of =
        |draft: &Draft, node: GraphNodeId| draft.nodes[node].callers.clone().into_iter();
    let mut is_visited = Vec::new();
    for allocation in draft.nodes.ids() {
        if !draft.nodes[allocation].is_allocation {
            continue;
        }
        let mut path = vec![(allocation, callers_of(draft, allocation))];
        while let Some((node, edges)) = path.last_mut() {
            let Some(edge) = edges.find(|&edge| !draft.is_removed(edge)) else {
                if let Some(claims) = claims.remove(node) {
                    attach_to_node(draft, *node, claims, important);
                }
                path.pop();
                continue;
            };
            let caller = draft.edges[edge].caller;
            // Attaching adds nodes.
            is_visited.resize(draft.nodes.len(), false);
            if !is_visited[caller.index()] {
                is_visited[caller.index()] = true;
                path.push((caller, callers_of(draft, caller)));
            }
        }
    }
}

fn attach_to_node<'a>(
    draft: &mut Draft<'a>,
    node: GraphNodeId,
    claims: NodeClaims<'a>,
    important: &mut ImportantContexts<'a>,
) {
    let available = draft.ids_of(node);
    match claims {
        NodeClaims::Whole(claim) => {
            draft.nodes[node].calls = claim.calls;
            draft.attached.push(node);
            important.record_node(claim.chain, node, &available);
        }
        NodeClaims::Divided(claims) => {
            for claim in claims {
                let chain = claim.chain;
                let Some(ids) = ids_along(draft, chain, &claim.ids.intersection(&available)) else {
                    continue;
                };
                let new = add_node_for_chain(draft, claim, &ids);
                draft.attached.push(new);
                important.record_node(chain, new, &ids);
            }
        }
    }
}

/// Makes the node for a claim, and moves `ids` to it from the stack nodes that its chain spans.
fn add_node_for_chain<'a>(
    draft: &mut Draft<'a>,
    claim: Claim<'a>,
    ids: &ContextIds,
) -> GraphNodeId {
    let spanned: Vec<GraphNodeId> = claim.chain.iter().map(|id| draft.by_stack_id[id]).collect();
    let types = draft.types_of(ids);
    let new = draft.nodes.push(DraftNode {
        calls: claim.calls,
        types,
        ..DraftNode::default()
    });
    move_edges(draft, spanned[0], new, Towards::Callees, ids);
    move_edges(
        draft,
        spanned[spanned.len() - 1],
        new,
        Towards::Callers,
        ids,
    );
    update_types(draft, spanned[0]);
    for (&callee, &caller) in spanned.iter().zip(&spanned[1..]) {
        if let Some(edge) = draft.edge(caller, callee) {
            draft.remove_ids(edge, ids);
            update_types(draft, caller);
        }
    }
    new
}

/// Moves `ids` from the edges on one side of `old` to like edges of `new`. It follows `connectNewNode`.
fn move_edges(
    draft: &mut Draft,
    old: GraphNodeId,
    new: GraphNodeId,
    towards: Towards,
    ids: &ContextIds,
) {
    let edges = match towards {
        Towards::Callers => draft.nodes[old].callers.clone(),
        Towards::Callees => draft.nodes[old].callees.clone(),
    };
    for edge in edges {
        let moved = draft.edges[edge].ids.intersection(ids);
        if moved.is_empty() {
            continue;
        }
        let neighbour = draft.edges[edge].end(towards);
        let types = draft.types_of(&moved);
        match towards {
            Towards::Callers => draft.connect(neighbour, new, &moved, types),
            Towards::Callees => draft.connect(new, neighbour, &moved, types),
        };
        draft.remove_ids(edge, &moved);
    }
}

/// Recomputes the types of a stack node. One that is left without callees gets none, and so drops out of the graph.
fn update_types(draft: &mut Draft, node: GraphNodeId) {
    draft.nodes[node].types = if draft.nodes[node].callees.is_empty() {
        AllocTypes::None
    } else {
        draft.types_of_edges(node)
    };
}
