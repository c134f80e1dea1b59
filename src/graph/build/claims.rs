//! Which contexts belong to which call, where the inline chains of several calls end at one stack node.
//!
//! It follows the first half of `updateStackNodes`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::draft::{CallRef, Draft};
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::model::GraphNodeId;

/// The calls of one function that have one inline chain, and the contexts that they get.
pub struct Claim<'a> {
    /// The longest start of the calls' stack ids that all have nodes, innermost first.
    pub chain: &'a [u64],
    pub calls: Vec<CallRef<'a>>,
    pub ids: ContextIds,
}

impl Claim<'_> {
    /// Whether the call's own chain goes on beyond the stack ids that have nodes.
    fn is_cut_short(&self) -> bool {
        self.chain.last() != self.calls[0].call.stack_ids.last()
    }

    fn matches(&self, other: &Claim) -> bool {
        self.chain == other.chain && self.calls[0].function == other.calls[0].function
    }
}

/// The claims whose chains end at one node.
pub enum NodeClaims<'a> {
    /// One call has this stack id alone, so it takes over the node with all its contexts.
    Whole(Claim<'a>),
    /// Each claim gets a new node.
    Divided(Vec<Claim<'a>>),
}

/// For each context that was duplicated, the ids of its copies.
type DuplicateIds = FxHashMap<ContextId, Vec<ContextId>>;

/// Decides the contexts of every call, and duplicates those that calls in several functions claim.
pub fn settle<'a>(
    draft: &mut Draft,
    call_sites: &[CallRef<'a>],
) -> BTreeMap<GraphNodeId, NodeClaims<'a>> {
    let mut duplicates = DuplicateIds::default();
    let mut settled = BTreeMap::new();
    for (node, mut claims) in group_by_outermost_node(draft, call_sites) {
        let claims = if claims.len() == 1 && claims[0].chain.len() == 1 {
            NodeClaims::Whole(claims.remove(0))
        } else {
            NodeClaims::Divided(divide_contexts(draft, node, claims, &mut duplicates))
        };
        settled.insert(node, claims);
    }
    if !duplicates.is_empty() {
        propagate_duplicates(draft, &duplicates);
    }
    settled
}

fn group_by_outermost_node<'a>(
    draft: &Draft,
    call_sites: &[CallRef<'a>],
) -> BTreeMap<GraphNodeId, Vec<Claim<'a>>> {
    let mut groups: BTreeMap<GraphNodeId, Vec<Claim>> = BTreeMap::new();
    for &site in call_sites {
        let stack_ids = &site.call.stack_ids;
        let length = stack_ids
            .iter()
            .take_while(|id| draft.by_stack_id.contains_key(id))
            .count();
        let chain = &stack_ids[..length];
        let Some(outermost) = chain.last() else {
            continue;
        };
        let node = draft.by_stack_id[outermost];
        if !draft.is_recursive(node) {
            groups.entry(node).or_default().push(Claim {
                chain,
                calls: vec![site],
                ids: ContextIds::default(),
            });
        }
    }
    groups
}

/// Divides a node's ids among the calls whose chains end at it, the longest chains first.
fn divide_contexts<'a>(
    draft: &mut Draft,
    node: GraphNodeId,
    mut claims: Vec<Claim<'a>>,
    duplicates: &mut DuplicateIds,
) -> Vec<Claim<'a>> {
    // The sort is stable and calls come in file order, so those of one function stay together.
    claims.sort_by_key(|claim| (Reverse(claim.chain.len()), claim.chain));
    let mut unclaimed = draft.ids_of(node);
    let mut granted = Vec::new();
    let mut claims = claims.into_iter().peekable();
    while !unclaimed.is_empty()
        && let Some(mut claim) = claims.next()
    {
        let Some(mut ids) = ids_along(draft, claim.chain, &unclaimed) else {
            continue;
        };
        // A context that goes on to a caller's node has left the rest of this call's chain.
        if claim.is_cut_short() {
            for &edge in &draft.nodes[node].callers {
                ids.remove_all(&draft.edges[edge].ids);
            }
        }
        if ids.is_empty() {
            continue;
        }
        while let Some(matching) = claims.next_if(|next| next.matches(&claim)) {
            claim.calls.extend(matching.calls);
        }
        if claims.peek().is_some_and(|next| next.chain == claim.chain) {
            // Another function has the same chain: it keeps the ids, and this one gets copies.
            claim.ids = duplicate_all(draft, &ids, duplicates);
        } else {
            unclaimed.remove_all(&ids);
            claim.ids = ids;
        }
        granted.push(claim);
    }
    granted
}

/// Those of `ids` that lie on every edge along a chain, or `None` where an edge is missing or has none of them.
pub fn ids_along(draft: &Draft, chain: &[u64], ids: &ContextIds) -> Option<ContextIds> {
    let mut ids = Cow::Borrowed(ids);
    for pair in chain.windows(2).rev() {
        let callee = draft.by_stack_id[&pair[0]];
        let caller = draft.by_stack_id[&pair[1]];
        if draft.is_recursive(callee) {
            return None;
        }
        let edge = draft.edge(caller, callee)?;
        ids = Cow::Owned(ids.intersection(&draft.edges[edge].ids));
        if ids.is_empty() {
            return None;
        }
    }
    Some(ids.into_owned())
}

fn duplicate_all(draft: &mut Draft, ids: &ContextIds, duplicates: &mut DuplicateIds) -> ContextIds {
    let duplicate = |&original: &ContextId| {
        let copy = draft.duplicate_context(original);
        duplicates.entry(original).or_default().push(copy);
        copy
    };
    ids.iter().map(duplicate).collect()
}

/// Puts each copy on every edge that its original is on. It follows `propagateDuplicateContextIds`.
fn propagate_duplicates(draft: &mut Draft, duplicates: &DuplicateIds) {
    for (edge, buckets) in draft.edges.iter_mut().zip(draft.buckets.iter_mut()) {
        let copies = edge
            .ids
            .iter()
            .filter_map(|id| duplicates.get(id))
            .flatten()
            .copied()
            .collect();
        edge.ids.insert_all(&copies);
        buckets.fit(edge.ids.len());
    }
}
