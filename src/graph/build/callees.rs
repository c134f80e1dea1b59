//! Checks that each node's call leads to its callee nodes. Where it does not, the node is split, bridged by tail
//! calls, or loses its call; this is where cold contexts get blocked.
//!
//! It follows `handleCallsitesWithMultipleTargets`.

use rustc_hash::FxHashMap;

use super::draft::{CallRef, Draft, DraftNode};
use super::tail_calls::{TailCallSearch, TailChains};
use crate::graph::alloc_types::AllocTypes;
use crate::graph::model::{Blocker, ContextEdge, GraphEdgeId, GraphNodeId};
use crate::llvm::ir::{FunctionRef, IrCall, LinkedModules};
use crate::symbols::Name;

pub fn check<'a>(draft: &mut Draft<'a>, program: &LinkedModules<'a>) {
    let nodes = draft.attached.clone();
    let mut checker = CalleeChecker {
        draft,
        program,
        tail_calls: TailCallSearch::new(program),
        tail_call_nodes: FxHashMap::default(),
    };
    for node in nodes {
        checker.check_node(node);
    }
}

/// The state of the check, which is shared by all nodes.
struct CalleeChecker<'a, 'd> {
    draft: &'d mut Draft<'a>,
    program: &'d LinkedModules<'a>,
    tail_calls: TailCallSearch<'a, 'd>,
    /// The nodes that were made for tail calls, by the address of the call.
    tail_call_nodes: FxHashMap<*const IrCall, GraphNodeId>,
}

/// An edge to a node with a call, and the function of that call, which the profile therefore saw called.
#[derive(Clone, Copy)]
struct ProfiledCallee {
    edge: GraphEdgeId,
    function: FunctionRef,
}

/// One of the nodes that a node is split into.
#[derive(Clone, Copy)]
struct SplitPart {
    /// `None` for the part that collects the edges which fit no call.
    callee: Option<FunctionRef>,
    node: GraphNodeId,
}

impl<'a> CalleeChecker<'a, '_> {
    fn check_node(&mut self, node: GraphNodeId) {
        let calls = self.draft.nodes[node].calls.clone();
        let callees: Vec<_> = calls.iter().map(|&site| self.callee(site)).collect();
        let profiled = self.profiled_callees(node);
        if profiled
            .iter()
            .any(|callee| callees.contains(&Some(callee.function)))
        {
            self.split_by_callee(node, &calls, &callees, &profiled);
        } else {
            self.keep_fitting_calls(node, &calls);
        }
    }

    fn callee(&self, site: CallRef) -> Option<FunctionRef> {
        self.program.callee(site.function, site.call)
    }

    fn name(&self, function: FunctionRef) -> Name {
        self.program.function(function).name.clone()
    }

    fn profiled_callees(&self, node: GraphNodeId) -> Vec<ProfiledCallee> {
        let mut profiled = Vec::new();
        for &edge in &self.draft.nodes[node].callees {
            let callee = &self.draft.nodes[self.draft.edges[edge].callee];
            if let Some(site) = callee.calls.first() {
                profiled.push(ProfiledCallee {
                    edge,
                    function: site.function,
                });
            }
        }
        profiled
    }

    /// The blocker of a call that does not name the profiled callee.
    fn mismatch(&self, site: CallRef) -> Blocker {
        let caller = self.name(site.function);
        match self.callee(site) {
            None => Blocker::Indirect { caller },
            Some(callee) => Blocker::OtherCallee {
                caller,
                callee: self.name(callee),
            },
        }
    }

    /// Gives each profiled callee a node with the calls that name it. The first such callee keeps the node itself.
    /// `callees` has the callee of each of `calls`.
    fn split_by_callee(
        &mut self,
        node: GraphNodeId,
        calls: &[CallRef<'a>],
        callees: &[Option<FunctionRef>],
        profiled: &[ProfiledCallee],
    ) {
        let mut parts: Vec<SplitPart> = Vec::new();
        for &ProfiledCallee { edge, function } in profiled {
            let callee = callees.contains(&Some(function)).then_some(function);
            let part = match parts.iter().find(|part| part.callee == callee) {
                Some(&part) => part,
                None => {
                    let keeps_node =
                        callee.is_some() && parts.iter().all(|part| part.callee.is_none());
                    let node = if keeps_node {
                        node
                    } else {
                        self.add_attached_node()
                    };
                    let part = SplitPart { callee, node };
                    self.give_calls(part, calls, callees);
                    parts.push(part);
                    part
                }
            };
            if part.node != node {
                move_callee_edge(self.draft, edge, part.node);
            }
        }
        for part in parts {
            remove_empty_caller_edges(self.draft, part.node);
        }
    }

    fn add_attached_node(&mut self) -> GraphNodeId {
        let node = self.draft.nodes.push(DraftNode::default());
        self.draft.attached.push(node);
        node
    }

    /// Gives a part those of `calls` that name its callee, or a blocker if it has no callee.
    fn give_calls(
        &mut self,
        part: SplitPart,
        calls: &[CallRef<'a>],
        callees: &[Option<FunctionRef>],
    ) {
        let mut own_calls = Vec::new();
        let mut blocker = None;
        if part.callee.is_some() {
            for (&site, &callee) in calls.iter().zip(callees) {
                if callee == part.callee {
                    own_calls.push(site);
                }
            }
        } else {
            blocker = Some(self.mismatch(calls[0]));
        }
        self.set_calls(part.node, own_calls);
        let node = &mut self.draft.nodes[part.node];
        node.lost_call = Some(calls[0]);
        node.blocker = blocker;
    }

    /// LLVM lists nodes by their first call, so a node whose first call changes goes to the end of that list.
    fn set_calls(&mut self, node: GraphNodeId, calls: Vec<CallRef<'a>>) {
        if let (Some(old), Some(new)) = (self.draft.nodes[node].calls.first(), calls.first())
            && !std::ptr::eq(old.call, new.call)
        {
            self.draft.attached.retain(|&other| other != node);
            self.draft.attached.push(node);
        }
        self.draft.nodes[node].calls = calls;
    }

    /// Leaves a node the first call that reaches all its profiled callees, and the later calls of the same function.
    fn keep_fitting_calls(&mut self, node: GraphNodeId, calls: &[CallRef<'a>]) {
        let mut kept = Vec::new();
        let mut first_blocker = None;
        for (index, &site) in calls.iter().enumerate() {
            if let Err(blocker) = self.bridge_callees(node, site) {
                first_blocker.get_or_insert(blocker);
                continue;
            }
            kept.push(site);
            if let Some(callee) = self.callee(site) {
                let later = calls[index + 1..].iter().copied();
                kept.extend(later.filter(|&other| self.callee(other) == Some(callee)));
            }
            break;
        }
        self.set_calls(node, kept);
        let node = &mut self.draft.nodes[node];
        node.lost_call = Some(calls[0]);
        node.blocker = first_blocker;
    }

    /// Puts in the tail calls between what `site` calls and each profiled callee, and stops at the first callee that
    /// no single chain reaches. It follows `calleesMatch`.
    fn bridge_callees(&mut self, node: GraphNodeId, site: CallRef<'a>) -> Result<(), Blocker> {
        for profiled in self.profiled_callees(node) {
            let Some(callee) = self.callee(site) else {
                return Err(self.mismatch(site));
            };
            if callee == profiled.function {
                continue;
            }
            match self.tail_calls.chains(callee, profiled.function) {
                TailChains::One(chain) => self.insert_tail_calls(profiled.edge, chain),
                TailChains::None => return Err(self.mismatch(site)),
                TailChains::Several => {
                    return Err(Blocker::AmbiguousTailCall {
                        caller: self.name(site.function),
                        callee: self.name(callee),
                    });
                }
            }
        }
        Ok(())
    }

    /// Replaces an edge with a path through a node for each tail call.
    fn insert_tail_calls(&mut self, edge: GraphEdgeId, chain: Vec<CallRef<'a>>) {
        let draft = &mut *self.draft;
        let ContextEdge {
            caller,
            mut callee,
            types,
            ..
        } = draft.edges[edge];
        let buckets = draft.buckets[edge];
        let ids = draft.remove_edge(edge);
        for site in chain {
            let between = *self.tail_call_nodes.entry(site.call).or_insert_with(|| {
                let node = draft.nodes.push(DraftNode {
                    calls: vec![site],
                    ..DraftNode::default()
                });
                draft.tail_calls.push(node);
                node
            });
            draft.nodes[between].types |= types;
            draft.connect_with(buckets, between, callee, &ids, types);
            callee = between;
        }
        draft.connect_with(buckets, caller, callee, &ids, types);
    }
}

/// Gives an edge another caller, and moves its ids along on the edges from the old caller's callers.
fn move_callee_edge(draft: &mut Draft, edge: GraphEdgeId, new: GraphNodeId) {
    let ContextEdge {
        caller: old,
        callee,
        types,
        ..
    } = draft.edges[edge];
    let is_self_call = callee == old;
    let ids = draft.remove_edge(edge);
    let callee = if is_self_call { new } else { callee };
    draft.connect_with(draft.buckets[edge], new, callee, &ids, types);
    draft.nodes[new].types |= types;
    let remaining = draft.nodes[old].callees.iter();
    draft.nodes[old].types = remaining.map(|&edge| draft.edges[edge].types).collect();
    if is_self_call {
        return;
    }
    for outer in draft.nodes[old].callers.clone() {
        let caller = draft.edges[outer].caller;
        if caller == old {
            continue;
        }
        let moved = draft.edges[outer].ids.intersection(&ids);
        draft.edges[outer].ids.remove_all(&moved);
        draft.edges[outer].types = draft.types_of(&draft.edges[outer].ids);
        draft.connect(caller, new, &moved, draft.types_of(&moved));
    }
}

fn remove_empty_caller_edges(draft: &mut Draft, node: GraphNodeId) {
    for edge in draft.nodes[node].callers.clone() {
        if draft.edges[edge].types == AllocTypes::None {
            draft.remove_edge(edge);
        }
    }
}
