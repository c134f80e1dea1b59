//! Cold contexts that cloning cannot give their hint, and the node that stops each.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::alloc_types::AllocTypes;
use super::context_ids::{ContextId, ContextIds};
use super::model::{Graph, GraphContext, GraphNodeId};
use super::read::hinted_sizes::{DecidedBy, HintLine};

/// What cloning does for a cold context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CloningResult {
    Hinted,
    /// It stops at this node, which has no call.
    Blocked(GraphNodeId),
    /// Not-cold contexts take the same nodes, and differ at most in their turns round a cycle.
    Inseparable,
}

/// How it is known whether a context gets its hint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// LLVM's report or its last DOT says so.
    Reported,
    /// The IR was cloned as LLVM clones it.
    Computed,
    /// The context was only followed to its first obstacle, which can mislead, above all in a cycle.
    Predicted,
}

impl Basis {
    /// Its name for programs, which is part of the command-line contract.
    pub fn code(self) -> &'static str {
        match self {
            Basis::Reported => "reported",
            Basis::Computed => "computed",
            Basis::Predicted => "predicted",
        }
    }
}

/// Where a cold context starts, and whether it gets its hint.
#[derive(Clone, Copy)]
pub struct ColdContext {
    pub allocation: GraphNodeId,
    pub result: CloningResult,
    pub basis: Basis,
}

/// All cold contexts of a graph.
pub type ColdContexts = FxHashMap<ContextId, ColdContext>;

/// How often LLVM's report says that cloning hinted one hash cold. Duplicate ids give a hash several lines.
#[derive(Clone, Copy, PartialEq)]
enum ReportedCold {
    Always,
    Sometimes,
    Never,
}

/// What there is to tell how cloning ends for the contexts of a graph.
pub enum Evidence<'a> {
    /// The graph was built from IR, and cloning that hints these contexts.
    OwnIr(&'a ContextIds),
    /// The graph is a DOT's, and the IR gives one with the same ids, but for those of duplicates.
    OtherIr {
        built: &'a Graph,
        hinted: &'a ContextIds,
    },
    /// The `clonefuncassign` DOT of the same link.
    LastDot(&'a Graph),
    Nothing,
}

/// Whether a context is hinted cold, and how that is known.
#[derive(Clone, Copy)]
struct KnownHint {
    is_cold: bool,
    basis: Basis,
}

impl Evidence<'_> {
    fn known_hints(&self, graph: &Graph) -> FxHashMap<ContextId, KnownHint> {
        let mut known = FxHashMap::default();
        let mut add = |id, is_cold, basis| known.insert(id, KnownHint { is_cold, basis });
        match self {
            Evidence::OwnIr(hinted) => {
                for &id in graph.contexts.keys() {
                    add(id, hinted.has(id), Basis::Computed);
                }
            }
            Evidence::OtherIr { built, hinted } => {
                for (&id, context) in &built.contexts {
                    if context.original.is_none() {
                        add(id, hinted.has(id), Basis::Computed);
                    }
                }
            }
            Evidence::LastDot(dot) => {
                for node in dot.nodes.iter().filter(|node| node.is_allocation) {
                    for &id in node.ids.iter() {
                        add(id, node.types == AllocTypes::Cold, Basis::Reported);
                    }
                }
            }
            Evidence::Nothing => {}
        }
        known
    }
}

/// The result for each cold context. LLVM's own report, where loaded, overrules the other evidence.
pub fn cold_contexts(graph: &Graph, hints: &[HintLine], evidence: &Evidence) -> ColdContexts {
    let reported = reported_by_hash(hints);
    let known_hints = evidence.known_hints(graph);
    let mut cold = ColdContexts::default();
    for (allocation, node) in graph.nodes.entries() {
        if !node.is_allocation {
            continue;
        }
        for &id in node.ids.iter() {
            let Some(context) = graph.contexts.get(&id).filter(|context| context.is_cold()) else {
                continue;
            };
            let known = reported_hint(context, &reported).or(known_hints.get(&id).copied());
            let result = match known {
                Some(KnownHint { is_cold: true, .. }) => CloningResult::Hinted,
                Some(_) => obstacle(graph, allocation, id).unwrap_or(CloningResult::Inseparable),
                None => obstacle(graph, allocation, id).unwrap_or(CloningResult::Hinted),
            };
            let basis = known.map_or(Basis::Predicted, |known| known.basis);
            cold.insert(
                id,
                ColdContext {
                    allocation,
                    result,
                    basis,
                },
            );
        }
    }
    cold
}

/// Gives the contexts of a later stage the obstacles that they have before cloning, so that a context has one cause.
/// A node without a call is never cloned, and keeps its number.
pub fn keep_obstacles(
    cold: &mut ColdContexts,
    graph: &Graph,
    cold_before: &ColdContexts,
    before: &Graph,
) {
    let ids = graph.nodes.ids();
    let by_number: FxHashMap<u32, GraphNodeId> =
        ids.map(|id| (graph.node_number(id), id)).collect();
    for (id, context) in cold {
        match cold_before.get(id).map(|known| known.result) {
            Some(CloningResult::Blocked(node)) => {
                if let Some(&same) = by_number.get(&before.node_number(node)) {
                    context.result = CloningResult::Blocked(same);
                }
            }
            Some(result) => context.result = result,
            None => {}
        }
    }
}

fn reported_hint(
    context: &GraphContext,
    reported: &FxHashMap<u64, ReportedCold>,
) -> Option<KnownHint> {
    let is_cold = match reported.get(&context.sizes.first()?.full_stack_id)? {
        ReportedCold::Always => true,
        ReportedCold::Never => false,
        ReportedCold::Sometimes => return None,
    };
    Some(KnownHint {
        is_cold,
        basis: Basis::Reported,
    })
}

fn reported_by_hash(hints: &[HintLine]) -> FxHashMap<u64, ReportedCold> {
    let mut reported = FxHashMap::default();
    for line in hints
        .iter()
        .filter(|line| line.decided_by == DecidedBy::Cloning)
    {
        let hash = line.size.map_or(0, |size| size.full_stack_id);
        let this_line = if line.is_hinted_cold {
            ReportedCold::Always
        } else {
            ReportedCold::Never
        };
        let so_far = reported.entry(hash).or_insert(this_line);
        if *so_far != this_line {
            *so_far = ReportedCold::Sometimes;
        }
    }
    reported
}

/// What a context meets on its way from its allocation to a call that only cold contexts make, if anything.
fn obstacle(graph: &Graph, allocation: GraphNodeId, id: ContextId) -> Option<CloningResult> {
    if graph.nodes[allocation].types == AllocTypes::Cold {
        return None;
    }
    let is_cold = |id| graph.contexts.get(&id).is_some_and(GraphContext::is_cold);
    let mut on_same_path = Cow::Borrowed(&graph.nodes[allocation].ids);
    for edge in graph.context_edges(allocation, id) {
        let edge = &graph.edges[edge];
        if graph.nodes[edge.caller].calls.is_empty() {
            return Some(CloningResult::Blocked(edge.caller));
        }
        on_same_path = Cow::Owned(on_same_path.intersection(&edge.ids));
        if on_same_path.iter().copied().all(is_cold) {
            return None;
        }
    }
    Some(CloningResult::Inseparable)
}
