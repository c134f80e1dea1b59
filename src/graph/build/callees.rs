//! Checks that each node's call leads to its callee nodes. Where it does not, the node is split, bridged by tail
//! calls, or loses its call; this is where cold contexts get blocked.

use rustc_hash::FxHashMap;

use super::draft::{CallRef, Draft, DraftNode};
use crate::graph::model::{Blocker, Edge, Types};
use crate::llvm::ir::{FunctionRef, IrCall, LinkedModules};

/// The default of `-memprof-tail-call-search-depth`.
const TAIL_CALL_DEPTH: usize = 5;

#[derive(Clone)]
enum Chains<'a> {
    None,
    /// Innermost call first.
    One(Vec<CallRef<'a>>),
    Several,
}

struct Checker<'a, 'd> {
    draft: &'d mut Draft<'a>,
    program: &'d LinkedModules<'a>,
    tail_nodes: FxHashMap<*const IrCall, usize>,
    searches: FxHashMap<(FunctionRef, FunctionRef, usize), Chains<'a>>,
}

pub fn check<'a>(draft: &mut Draft<'a>, program: &LinkedModules<'a>) {
    let mut checker = Checker {
        draft,
        program,
        tail_nodes: FxHashMap::default(),
        searches: FxHashMap::default(),
    };
    for node in checker.draft.attached.clone() {
        let calls = checker.draft.nodes[node].calls.clone();
        if checker.split_by_callee(node, &calls) {
            continue;
        }
        let mut blocker = None;
        let fitting = calls.iter().position(|&call| {
            checker
                .bridge(node, call)
                .map_err(|why| blocker.get_or_insert(why).clone())
                .is_ok()
        });
        let is_like = |first: usize, call: &CallRef| {
            checker.callee(*call).is_some() && checker.callee(*call) == checker.callee(calls[first])
        };
        let kept = fitting.map(|first| {
            std::iter::once(calls[first])
                .chain(
                    calls[first + 1..]
                        .iter()
                        .copied()
                        .filter(|call| is_like(first, call)),
                )
                .collect()
        });
        let node = &mut checker.draft.nodes[node];
        (node.calls, node.lost_call, node.blocker) =
            (kept.unwrap_or_default(), Some(calls[0]), blocker);
    }
}

impl<'a> Checker<'a, '_> {
    fn callee(&self, site: CallRef) -> Option<FunctionRef> {
        self.program.callee(site.function, site.call)
    }

    /// The node's callee edges that lead to a node with a call, each with that call's function.
    fn profiled_callees(&self, node: usize) -> Vec<(usize, FunctionRef)> {
        let function_of = |&edge: &usize| {
            Some((
                edge,
                self.draft.nodes[self.draft.edges[edge].callee]
                    .calls
                    .first()?
                    .function,
            ))
        };
        self.draft.nodes[node]
            .callees
            .iter()
            .filter_map(function_of)
            .collect()
    }

    fn mismatch(&self, site: CallRef, is_ambiguous: bool) -> Blocker {
        let name = |function: FunctionRef| self.program.function(function).name.clone();
        match self.callee(site) {
            None => Blocker::Indirect(name(site.function)),
            Some(callee) if is_ambiguous => {
                Blocker::AmbiguousTailCall(name(site.function), name(callee))
            }
            Some(callee) => Blocker::OtherCallee(name(site.function), name(callee)),
        }
    }

    /// False if no call of the node names the function of any callee node.
    fn split_by_callee(&mut self, node: usize, calls: &[CallRef<'a>]) -> bool {
        let callees: Vec<_> = calls.iter().map(|&call| self.callee(call)).collect();
        let edges = self.profiled_callees(node);
        if !edges
            .iter()
            .any(|&(_, function)| callees.contains(&Some(function)))
        {
            return false;
        }
        // By callee; `None` collects the edges that fit no call.
        let mut parts: Vec<(Option<FunctionRef>, usize)> = Vec::new();
        for (edge, function) in edges {
            let callee = Some(function).filter(|_| callees.contains(&Some(function)));
            let part = parts
                .iter()
                .find(|part| part.0 == callee)
                .map(|part| part.1)
                .unwrap_or_else(|| {
                    let keeps_node = callee.is_some() && parts.iter().all(|part| part.0.is_none());
                    let part = if keeps_node {
                        node
                    } else {
                        self.draft.add_node(DraftNode::default())
                    };
                    let own = calls
                        .iter()
                        .zip(&callees)
                        .filter(|(_, other)| callee.is_some() && **other == callee)
                        .map(|(&call, _)| call)
                        .collect();
                    let blocker = callee.is_none().then(|| self.mismatch(calls[0], false));
                    let made = &mut self.draft.nodes[part];
                    (made.calls, made.lost_call, made.blocker) = (own, Some(calls[0]), blocker);
                    self.draft.attached.extend((!keeps_node).then_some(part));
                    parts.push((callee, part));
                    part
                });
            if part != node {
                self.move_callee_edge(edge, part);
            }
        }
        for (_, part) in parts {
            for edge in self.draft.nodes[part].callers.clone() {
                if self.draft.edges[edge].types == Types::NONE {
                    self.draft.remove_edge(edge);
                }
            }
        }
        true
    }

    /// Its ids go along on the edges from the callers.
    fn move_callee_edge(&mut self, edge: usize, to: usize) {
        let draft = &mut *self.draft;
        let Edge {
            caller: from,
            callee,
            types,
            ..
        } = draft.edges[edge];
        let ids = draft.remove_edge(edge);
        draft.connect(to, if callee == from { to } else { callee }, &ids, types);
        draft.nodes[to].types |= types;
        draft.nodes[from].types = draft.nodes[from]
            .callees
            .iter()
            .map(|&edge| draft.edges[edge].types)
            .collect();
        for outer in draft.nodes[from]
            .callers
            .clone()
            .into_iter()
            .filter(|_| callee != from)
        {
            let (caller, moved) = (
                draft.edges[outer].caller,
                draft.edges[outer].ids.common(&ids),
            );
            if caller != from {
                draft.edges[outer].ids.remove(&moved);
                draft.edges[outer].types = draft.types_of(&draft.edges[outer].ids);
                draft.connect(caller, to, &moved, draft.types_of(&moved));
            }
        }
    }

    /// Puts in a node for each tail call between what `site` calls and each profiled callee.
    fn bridge(&mut self, node: usize, site: CallRef<'a>) -> Result<(), Blocker> {
        for (edge, profiled) in self.profiled_callees(node) {
            let chain = match self
                .callee(site)
                .map(|callee| (callee != profiled).then(|| self.tail_calls(callee, profiled, 1)))
            {
                Some(None) => continue,
                Some(Some(Chains::One(chain))) => chain,
                found => {
                    return Err(self.mismatch(site, matches!(found, Some(Some(Chains::Several)))));
                }
            };
            let draft = &mut *self.draft;
            let Edge {
                mut callee, types, ..
            } = draft.edges[edge];
            let ids = draft.remove_edge(edge);
            for call in chain {
                let between = *self.tail_nodes.entry(call.call).or_insert_with(|| {
                    draft.add_node(DraftNode {
                        calls: vec![call],
                        ..Default::default()
                    })
                });
                draft.nodes[between].types |= types;
                draft.connect(between, callee, &ids, types);
                callee = between;
            }
            draft.connect(node, callee, &ids, types);
        }
        Ok(())
    }

    fn tail_calls(&mut self, from: FunctionRef, to: FunctionRef, depth: usize) -> Chains<'a> {
        if let Some(known) = self.searches.get(&(from, to, depth)) {
            return known.clone();
        }
        let mut found = Chains::None;
        for call in self
            .program
            .calls(from)
            .iter()
            .filter(|call| call.is_tail && depth <= TAIL_CALL_DEPTH)
        {
            let site = CallRef {
                function: from,
                call,
            };
            let Some(callee) = self.callee(site) else {
                continue;
            };
            found = match (
                found,
                if callee == to {
                    Chains::One(Vec::new())
                } else {
                    self.tail_calls(callee, to, depth + 1)
                },
            ) {
                (found, Chains::None) => found,
                (Chains::None, Chains::One(inner)) => Chains::One([inner, vec![site]].concat()),
                _ => Chains::Several,
            };
        }
        self.searches.insert((from, to, depth), found.clone());
        found
    }
}
