//! Cold contexts that cloning cannot give their hint, and the node that stops each.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::alloc_types::AllocTypes;
use super::context_ids::ContextId;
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

/// Where a cold context starts, and whether it gets its hint.
#[derive(Clone, Copy)]
pub struct ColdContext {
    pub allocation: GraphNodeId,
    pub result: CloningResult,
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

/// Predicts the result for each cold context. LLVM's own report, where loaded, overrules the prediction.
pub fn cold_contexts(graph: &Graph, hints: &[HintLine]) -> ColdContexts {
    let reported = reported_by_hash(hints);
    let mut cold = ColdContexts::default();
    for (allocation, node) in graph.nodes.entries() {
        if !node.is_allocation {
            continue;
        }
        for &id in node.ids.iter() {
            let Some(context) = graph.contexts.get(&id).filter(|context| context.is_cold()) else {
                continue;
            };
            let report = context
                .sizes
                .first()
                .and_then(|size| reported.get(&size.full_stack_id));
            let result = match (report, predict(graph, allocation, id)) {
                (Some(ReportedCold::Always), _) => CloningResult::Hinted,
                (Some(ReportedCold::Never), CloningResult::Hinted) => CloningResult::Inseparable,
                (_, predicted) => predicted,
            };
            cold.insert(id, ColdContext { allocation, result });
        }
    }
    cold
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

/// Follows a context from its allocation outwards, as cloning does, until it reaches a call that only cold contexts
/// make.
fn predict(graph: &Graph, allocation: GraphNodeId, id: ContextId) -> CloningResult {
    if graph.nodes[allocation].types == AllocTypes::Cold {
        return CloningResult::Hinted;
    }
    let is_cold = |id| graph.contexts.get(&id).is_some_and(GraphContext::is_cold);
    let mut on_same_path = Cow::Borrowed(&graph.nodes[allocation].ids);
    for edge in graph.context_edges(allocation, id) {
        let edge = &graph.edges[edge];
        if graph.nodes[edge.caller].calls.is_empty() {
            return CloningResult::Blocked(edge.caller);
        }
        on_same_path = Cow::Owned(on_same_path.intersection(&edge.ids));
        if on_same_path.iter().copied().all(is_cold) {
            return CloningResult::Hinted;
        }
    }
    CloningResult::Inseparable
}
