//! Gives stack nodes their calls. A call with an inline chain spans several nodes, and gets a new one of its own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::draft::{CallRef, Draft, DraftNode};
use crate::graph::ids::Ids;
use crate::graph::model::{Blocker, Context, Types};
use crate::llvm::ir::Mib;

/// Calls of one function with one key: the longest start of their stack ids that all have nodes.
struct Claim<'a> {
    key: &'a [u64],
    calls: Vec<CallRef<'a>>,
    ids: Ids,
}

pub fn attach_calls<'a>(
    draft: &mut Draft<'a>,
    call_sites: &[CallRef<'a>],
    mut important: Important<'a>,
) {
    let mut groups: BTreeMap<usize, Vec<Claim>> = BTreeMap::new();
    for &site in call_sites {
        let key = &site.call.stack_ids[..site
            .call
            .stack_ids
            .iter()
            .take_while(|id| draft.by_stack_id.contains_key(id))
            .count()];
        key.last().into_iter().for_each(|last| {
            groups
                .entry(draft.by_stack_id[last])
                .or_default()
                .push(Claim {
                    key,
                    calls: vec![site],
                    ids: Ids::default(),
                })
        });
    }
    groups.retain(|&node, _| !is_recursive(draft, node));
    let is_plain =
        |claims: &[Claim]| matches!(claims, [Claim { key: [_], ids, .. }] if ids.is_empty());
    let mut duplicates: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    for (&node, claims) in groups.iter_mut().filter(|(_, claims)| !is_plain(claims)) {
        *claims = share_out(draft, node, std::mem::take(claims), &mut duplicates);
    }
    for edge in draft.edges.iter_mut().filter(|_| !duplicates.is_empty()) {
        edge.ids.add(
            &edge
                .ids
                .iter()
                .filter_map(|id| duplicates.get(id))
                .flatten()
                .copied()
                .collect(),
        );
    }

    // Depth first towards the callers, each node after them. The lists are copied, as attaching changes them.
    let mut is_visited = vec![false; draft.nodes.len()];
    for allocation in (0..draft.nodes.len())
        .filter(|&node| draft.nodes[node].is_allocation)
        .collect::<Vec<_>>()
    {
        let mut path = vec![(
            allocation,
            draft.nodes[allocation].callers.clone().into_iter(),
        )];
        while let Some((node, edges)) = path.last_mut() {
            if let Some(edge) = edges.find(|&edge| !draft.is_removed(edge)) {
                let caller = draft.edges[edge].caller;
                is_visited.resize(draft.nodes.len(), false);
                if !std::mem::replace(&mut is_visited[caller], true) {
                    path.push((caller, draft.nodes[caller].callers.clone().into_iter()));
                }
                continue;
            }
            let (node, claims) = (*node, groups.remove(node).unwrap_or_default());
            path.pop();
            let (available, is_plain) = (
                if claims.is_empty() {
                    Ids::default()
                } else {
                    draft.ids_of(node)
                },
                is_plain(&claims),
            );
            for claim in claims {
                let key = claim.key;
                let (owner, ids) = if is_plain {
                    draft.nodes[node].calls = claim.calls;
                    (node, available.clone())
                } else {
                    let Some(made) = carve_out(draft, claim, &available) else {
                        continue;
                    };
                    made
                };
                draft.attached.push(owner);
                important.record(key, owner, &ids);
            }
        }
    }
    important.fix_up(draft);
}

fn is_recursive(draft: &Draft, node: usize) -> bool {
    draft.nodes[node].blocker == Some(Blocker::Recursive)
}

/// Those of `ids` that lie on every edge along a key.
fn along(draft: &Draft, key: &[u64], ids: &Ids) -> Option<Ids> {
    let mut ids = std::borrow::Cow::Borrowed(ids);
    for pair in key.windows(2).rev() {
        let (callee, caller) = (draft.by_stack_id[&pair[0]], draft.by_stack_id[&pair[1]]);
        let edge = draft
            .edge(caller, callee)
            .filter(|_| !is_recursive(draft, callee))?;
        ids = std::borrow::Cow::Owned(
            Some(ids.common(&draft.edges[edge].ids)).filter(|ids| !ids.is_empty())?,
        );
    }
    Some(ids.into_owned())
}

/// Divides a node's ids among the calls whose keys end at it, the longest keys first.
fn share_out<'a>(
    draft: &mut Draft,
    node: usize,
    mut claims: Vec<Claim<'a>>,
    duplicates: &mut FxHashMap<u32, Vec<u32>>,
) -> Vec<Claim<'a>> {
    // The sort is stable and calls come in file order, so those of one function stay together.
    claims.sort_by_key(|claim| (Reverse(claim.key.len()), claim.key));
    let (mut pool, mut granted) = (draft.ids_of(node), Vec::new());
    let mut claims = claims.into_iter().peekable();
    while let Some(mut claim) = claims.next().filter(|_| !pool.is_empty()) {
        let Some(mut ids) = along(draft, claim.key, &pool) else {
            continue;
        };
        if claim.key.last() != claim.calls[0].call.stack_ids.last() {
            draft.nodes[node]
                .callers
                .iter()
                .for_each(|&edge| ids.remove(&draft.edges[edge].ids));
        }
        if ids.is_empty() {
            continue;
        }
        while let Some(matching) = claims.next_if(|next| {
            next.key == claim.key && next.calls[0].function == claim.calls[0].function
        }) {
            claim.calls.extend(matching.calls);
        }
        // Another function has the same chain: it keeps the ids, and this one gets copies.
        if claims.peek().is_some_and(|next| next.key == claim.key) {
            let duplicate = |&id: &u32| {
                draft.contexts.push(Context {
                    original: Some(id),
                    ..draft.contexts[id as usize - 1].clone()
                });
                duplicates
                    .entry(id)
                    .or_default()
                    .push(draft.contexts.len() as u32);
                draft.contexts.len() as u32
            };
            ids = ids.iter().map(duplicate).collect();
        } else {
            pool.remove(&ids);
        }
        granted.push(Claim { ids, ..claim });
    }
    granted
}

/// Makes the node for a claim, and moves its ids off the stack nodes that it spans.
fn carve_out<'a>(draft: &mut Draft<'a>, claim: Claim<'a>, available: &Ids) -> Option<(usize, Ids)> {
    let ids = along(draft, claim.key, &claim.ids.common(available))?;
    let spanned: Vec<usize> = claim.key.iter().map(|id| draft.by_stack_id[id]).collect();
    let new = draft.add_node(DraftNode {
        calls: claim.calls,
        types: draft.types_of(&ids),
        ..Default::default()
    });
    for is_inwards in [true, false] {
        let edges = if is_inwards {
            &draft.nodes[spanned[0]].callees
        } else {
            &draft.nodes[spanned[spanned.len() - 1]].callers
        };
        for edge in edges.clone() {
            let moved = draft.edges[edge].ids.common(&ids);
            if !moved.is_empty() {
                let (caller, callee) = if is_inwards {
                    (new, draft.edges[edge].callee)
                } else {
                    (draft.edges[edge].caller, new)
                };
                draft.connect(caller, callee, &moved, draft.types_of(&moved));
                draft.take_off(edge, &moved);
            }
        }
    }
    for (index, &node) in spanned.iter().enumerate() {
        if index > 0 {
            let Some(edge) = draft.edge(node, spanned[index - 1]) else {
                continue;
            };
            draft.take_off(edge, &ids);
        }
        draft.nodes[node].types = if draft.nodes[node].callees.is_empty() {
            Types::NONE
        } else {
            draft.types_of_edges(node)
        };
    }
    Some((new, ids))
}

/// The largest cold contexts, whose edges LLVM repairs where inlining within a cycle has broken them.
#[derive(Default)]
pub struct Important<'a> {
    /// A later context of the same size takes the place here, but the earlier one is still repaired.
    by_size: BTreeMap<u64, u32>,
    contexts: BTreeMap<u32, Cover<'a>>,
}

struct Cover<'a> {
    stack_ids: &'a [u64],
    nodes: FxHashMap<&'a [u64], usize>,
}

impl<'a> Important<'a> {
    /// The default of `-memprof-top-n-important`.
    const COUNT: usize = 10;

    pub fn consider(&mut self, id: u32, mib: &Mib, stack_ids: &'a [u64]) {
        let Some(bytes) = mib
            .sizes
            .iter()
            .map(|size| size.bytes)
            .reduce(u64::wrapping_add)
            .filter(|_| mib.is_cold)
        else {
            return;
        };
        if self.by_size.len() == Self::COUNT {
            let Some(smallest) = self
                .by_size
                .first_entry()
                .filter(|smallest| bytes > *smallest.key())
            else {
                return;
            };
            self.contexts.remove(&smallest.remove());
        }
        self.by_size.insert(bytes, id);
        self.contexts.insert(
            id,
            Cover {
                stack_ids,
                nodes: FxHashMap::default(),
            },
        );
    }

    fn record(&mut self, key: &'a [u64], node: usize, ids: &Ids) {
        for (_, cover) in self.contexts.iter_mut().filter(|(id, _)| ids.has(**id)) {
            cover.nodes.insert(key, node);
        }
    }

    fn fix_up(&self, draft: &mut Draft) {
        for (&id, Cover { stack_ids, nodes }) in &self.contexts {
            let (mut rest, mut inner, mut used, only) =
                (*stack_ids, None, Vec::new(), Ids::from_iter([id]));
            let longest = nodes.keys().map(|key| key.len()).max().unwrap_or(0);
            while let Some((length, &node)) = (1..=rest.len().min(longest))
                .rev()
                .find_map(|length| Some((length, nodes.get(&rest[..length])?)))
            {
                rest = &rest[length..];
                let Some(callee) = inner.replace(node) else {
                    continue;
                };
                draft.connect(
                    node,
                    callee,
                    &only,
                    if draft.edge(node, callee).is_some() {
                        Types::NONE
                    } else {
                        Types::COLD
                    },
                );
                used.extend(draft.edge(node, callee));
                for &edge in draft.nodes[callee]
                    .callers
                    .iter()
                    .filter(|edge| !used.contains(edge))
                {
                    draft.edges[edge].ids.remove(&only);
                }
            }
        }
    }
}
