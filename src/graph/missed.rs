//! Cold contexts that cloning cannot give their hint, and the node that stops each.

use rustc_hash::FxHashMap;

use super::model::{Graph, Types};
use super::read::hinted_sizes::HintLine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Hinted,
    /// At this node, which has no call.
    Blocked(usize),
    /// Not-cold contexts take the same nodes, and differ at most in their turns round a cycle.
    Inseparable,
}

/// Cloning works from the allocation outwards, until a call is reached that only cold contexts make.
fn predict(graph: &Graph, allocation: usize, id: u32) -> Fate {
    let is_settled = |ids: &[u32]| {
        ids.iter().all(|id| {
            graph
                .contexts
                .get(id)
                .is_some_and(|context| context.types == Types::COLD)
        })
    };
    let mut company = std::borrow::Cow::Borrowed(&graph.nodes[allocation].ids);
    if graph.nodes[allocation].types == Types::COLD {
        return Fate::Hinted;
    }
    for edge in graph
        .path(allocation, id)
        .into_iter()
        .map(|edge| &graph.edges[edge])
    {
        company = std::borrow::Cow::Owned(company.common(&edge.ids));
        if graph.nodes[edge.caller].calls.is_empty() {
            return Fate::Blocked(edge.caller);
        } else if is_settled(&company) {
            return Fate::Hinted;
        }
    }
    Fate::Inseparable
}

/// For each cold context its allocation's node and its fate. LLVM's own report, where loaded, overrules the prediction.
pub fn fates(graph: &Graph, hints: &[HintLine]) -> FxHashMap<u32, (usize, Fate)> {
    let mut reported: FxHashMap<u64, (bool, bool)> = FxHashMap::default();
    for line in hints.iter().filter(|line| line.decided_by == "cloning") {
        let (ever, always) = reported
            .entry(line.hash.map_or(0, |(hash, _)| hash))
            .or_insert((false, true));
        (*ever, *always) = (*ever || line.is_hinted_cold, *always && line.is_hinted_cold);
    }
    let mut fates = FxHashMap::default();
    for (index, node) in graph
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| node.is_allocation)
    {
        for (&id, context) in node
            .ids
            .iter()
            .filter_map(|id| Some((id, graph.contexts.get(id)?)))
            .filter(|(_, context)| context.types == Types::COLD)
        {
            let fate = match (
                context
                    .sizes
                    .first()
                    .and_then(|size| reported.get(&size.full_stack_id)),
                predict(graph, index, id),
            ) {
                (Some((_, true)), _) => Fate::Hinted,
                (Some((false, _)), Fate::Hinted) => Fate::Inseparable,
                (_, predicted) => predicted,
            };
            fates.insert(id, (index, fate));
        }
    }
    fates
}
