//! The merging of clones. Cloning for one allocation at a time can leave a call with edges to several clones of one
//! callee, while it can call only one. It follows `mergeClones`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::moves::{add_clone, move_edge, remove_empty_callee_edges};
use crate::graph::build::draft::Draft;
use crate::graph::model::{AllocId, GraphEdgeId, GraphNodeId};

/// Brings a graph from the stage `cloned` to `aftermerge`.
pub fn merge_clones(draft: &mut Draft) {
    let mut visited = FxHashSet::default();
    for allocation in draft.allocations() {
        merge_callers_first(draft, allocation, &mut visited);
        for clone in draft.nodes[allocation].clones.clone() {
            merge_callers_first(draft, clone, &mut visited);
        }
    }
}

/// One round over the callers of a node. Merging makes new callers, so rounds go on until one finds nothing new.
struct Round {
    node: GraphNodeId,
    edges: std::vec::IntoIter<GraphEdgeId>,
    has_found_caller: bool,
}

impl Round {
    fn new(draft: &Draft, node: GraphNodeId) -> Self {
        Round {
            node,
            edges: draft.nodes[node].callers.clone().into_iter(),
            has_found_caller: false,
        }
    }
}

fn merge_callers_first(
    draft: &mut Draft,
    start: GraphNodeId,
    visited: &mut FxHashSet<GraphNodeId>,
) {
    if !visited.insert(start) {
        return;
    }
    let mut path = vec![Round::new(draft, start)];
    while let Some(round) = path.last_mut() {
        if let Some(edge) = round.edges.next() {
            let caller = draft.edges[edge].caller;
            let is_still_here = !draft.is_removed(edge) && draft.edges[edge].callee == round.node;
            if is_still_here && visited.insert(caller) {
                round.has_found_caller = true;
                path.push(Round::new(draft, caller));
            }
        } else if round.has_found_caller {
            *round = Round::new(draft, round.node);
        } else {
            merge_callees(draft, round.node);
            path.pop();
        }
    }
}

/// It follows `mergeNodeCalleeClones`.
fn merge_callees(draft: &mut Draft, node: GraphNodeId) {
    if !draft.has_ids(node) {
        return;
    }
    for mut edges in edges_by_original(draft, node) {
        edges.retain(|&edge| !draft.is_removed(edge));
        if edges.len() < 2 {
            continue;
        }
        // The callee with the fewest callers is the likeliest to serve as the merged node.
        edges.sort_by_cached_key(|&edge| {
            let callee = &draft.nodes[draft.edges[edge].callee];
            let is_original = callee.clone_of.is_none();
            (callee.callers.len(), is_original, draft.first_id(edge))
        });
        let sharers = callers_that_can_share(draft, node, &edges);
        merge_edges(draft, &edges, &sharers);
    }
}

/// A node's callee edges, in groups that lead to one original and its clones.
fn edges_by_original(draft: &Draft, node: GraphNodeId) -> Vec<Vec<GraphEdgeId>> {
    let mut groups: Vec<Vec<GraphEdgeId>> = Vec::new();
    let mut positions = FxHashMap::default();
    for &edge in &draft.nodes[node].callees {
        let original = draft.original(draft.edges[edge].callee);
        if draft.nodes[original].clones.is_empty() {
            continue;
        }
        let position = *positions.entry(original).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(edge),
            None => groups.push(vec![edge]),
        }
    }
    groups
}

/// Leads `edges` to one node, and with them the edges from `sharers` to the same callees.
fn merge_edges(draft: &mut Draft, edges: &[GraphEdgeId], sharers: &FxHashSet<GraphNodeId>) {
    let mut merged = None;
    for &edge in edges {
        if draft.is_removed(edge) {
            continue;
        }
        let callee = draft.edges[edge].callee;
        let is_shared = |draft: &Draft, other| sharers.contains(&draft.edges[other].caller);
        let mut callers = draft.nodes[callee].callers.iter();
        if merged.is_none() && callers.all(|&other| other == edge || is_shared(draft, other)) {
            merged = Some(callee);
            continue;
        }
        let target = *merged.get_or_insert_with(|| add_clone(draft, callee));
        move_edge(draft, edge, target);
        for other in draft.nodes[callee].callers.clone() {
            if is_shared(draft, other) {
                move_edge(draft, other, target);
            }
        }
        remove_empty_callee_edges(draft, callee);
        remove_empty_callee_edges(draft, target);
    }
}

/// The other nodes that call all the callees of `edges`, and reach through each of them no allocation that `node`
/// does not. It follows `findOtherCallersToShareMerge`.
fn callers_that_can_share(
    draft: &Draft,
    node: GraphNodeId,
    edges: &[GraphEdgeId],
) -> FxHashSet<GraphNodeId> {
    let first_callee = &draft.nodes[draft.edges[edges[0]].callee];
    let callers = first_callee.callers.iter();
    let mut sharers: FxHashSet<GraphNodeId> = callers
        .map(|&edge| draft.edges[edge].caller)
        .filter(|&caller| caller != node)
        .collect();
    for &edge in edges {
        let reached: FxHashSet<AllocId> = allocations_along(draft, edge).collect();
        sharers.retain(|&caller| {
            let parallel = draft.edge(caller, draft.edges[edge].callee);
            parallel.is_some_and(|it| allocations_along(draft, it).all(|id| reached.contains(&id)))
        });
    }
    sharers
}

fn allocations_along(draft: &Draft, edge: GraphEdgeId) -> impl Iterator<Item = AllocId> {
    let ids = draft.edges[edge].ids.iter();
    ids.filter_map(|&id| draft.context(id).allocation)
}
