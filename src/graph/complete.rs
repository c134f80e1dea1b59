//! The completion of a DOT, which has no sizes, positions or causes, from the other inputs.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::alloc_types::AllocTypes;
use super::context_ids::ContextId;
use super::model::{AllocId, Blocker, ContextNode, Graph, GraphContext, UnclonedCall};
use super::read::hinted_sizes::HintLine;
use super::stage_name::StageName;

const ABBREVIATED_NOTE: &str = "LLVM abbreviated the larger id sets in this DOT, so a scope may lack nodes. Exact scoping needs the IR.";

/// What else was loaded beside a DOT.
pub struct OtherInputs<'a> {
    /// The DOTs of all stages of the same run, as they were read.
    pub same_run: Vec<&'a Graph>,
    pub from_ir: Option<&'a Graph>,
    pub hints: &'a [HintLine],
}

pub fn complete(graph: &mut Graph, others: &OtherInputs) {
    assign_allocations(graph, &others.same_run);
    graph.contexts = collect_contexts(graph);
    if let Some(built) = others.from_ir {
        copy_from_ir(graph, built);
    }
    explain_null_calls(graph, &others.same_run);
    add_reported_sizes(graph, others.hints);
    if graph.is_abbreviated() {
        graph.notes.push(ABBREVIATED_NOTE.into());
    }
}

fn original_allocations(graph: &Graph) -> impl Iterator<Item = &ContextNode> {
    graph
        .nodes
        .iter()
        .filter(|node| node.is_allocation && !node.is_clone)
}

/// Gives each allocation node its alloc id. Every clone is labelled `Alloc0`, so its origin is found by its contexts
/// in another stage, or else by its function.
fn assign_allocations(graph: &mut Graph, same_run: &[&Graph]) {
    let mut by_context = FxHashMap::default();
    for node in same_run.iter().flat_map(|dot| original_allocations(dot)) {
        by_context.extend(node.ids.iter().map(|&id| (id, AllocId(node.orig_id))));
    }
    let mut by_function: FxHashMap<Option<String>, Vec<AllocId>> = FxHashMap::default();
    for node in original_allocations(graph) {
        let function = node.uncloned_call().caller.map(str::to_owned);
        by_function
            .entry(function)
            .or_default()
            .push(AllocId(node.orig_id));
    }
    for node in graph.nodes.iter_mut().filter(|node| node.is_allocation) {
        node.allocation = if node.is_clone {
            let known = node.ids.iter().find_map(|id| by_context.get(id).copied());
            known.or_else(|| origin_in_function(node, &by_function))
        } else {
            Some(AllocId(node.orig_id))
        };
    }
}

/// The allocation of a clone's function that it came from. An allocation's context ids directly follow its alloc id.
fn origin_in_function(
    clone: &ContextNode,
    by_function: &FxHashMap<Option<String>, Vec<AllocId>>,
) -> Option<AllocId> {
    let function = clone.uncloned_call().caller.map(str::to_owned);
    let first_context = clone.ids.first().map_or(u64::MAX, |id| id.0.into());
    let candidates = by_function.get(&function)?.iter().copied();
    candidates
        .filter(|allocation| allocation.0 < first_context)
        .max()
}

/// Lists the contexts that the nodes and edges mention. Any of those with a single type gives a context its type.
fn collect_contexts(graph: &Graph) -> BTreeMap<ContextId, GraphContext> {
    let of_nodes = graph.nodes.iter().map(|node| (&node.ids, node.types));
    let of_edges = graph.edges.iter().map(|edge| (&edge.ids, edge.types));
    let mut contexts = BTreeMap::<ContextId, GraphContext>::new();
    for (ids, types) in of_nodes.chain(of_edges) {
        for &id in ids.iter() {
            let context = contexts.entry(id).or_default();
            if types != AllocTypes::Both {
                context.types = types;
            }
        }
    }
    for node in graph.nodes.iter().filter(|node| node.is_allocation) {
        for &id in node.ids.iter() {
            contexts.entry(id).or_default().allocation = node.allocation;
        }
    }
    contexts
}

/// Takes positions, causes and sizes from the graph that was built from the IR.
fn copy_from_ir(graph: &mut Graph, built: &Graph) {
    let has_same_ids = is_numbered_alike(graph, built);
    let built_nodes = BuiltNodes::new(built, has_same_ids);
    for node in graph.nodes.iter_mut() {
        let Some(counterpart) = built_nodes.counterpart(node) else {
            continue;
        };
        node.position = counterpart.position.clone();
        if node.blocker == Some(Blocker::Unexplained) && counterpart.blocker.is_some() {
            node.blocker = counterpart.blocker.clone();
        }
    }
    if !has_same_ids {
        return;
    }
    for (id, context) in &mut graph.contexts {
        // Duplicate ids have no fixed numbers.
        if let Some(known) = built.contexts.get(id)
            && known.original.is_none()
        {
            *context = known.clone();
        }
    }
}

/// Whether each alloc id means the same call in both graphs. ThinLTO numbers the same program differently.
pub fn is_numbered_alike(graph: &Graph, built: &Graph) -> bool {
    let allocations = built.allocations();
    let is_alike = |node: &ContextNode| {
        let same_id = node.allocation.and_then(|id| allocations.get(&id));
        same_id.is_some_and(|nodes| built.nodes[nodes[0]].uncloned_call() == node.uncloned_call())
    };
    graph
        .nodes
        .iter()
        .filter(|node| node.is_allocation)
        .all(is_alike)
}

/// The nodes of the graph from the IR, indexed by what a DOT says of a node.
struct BuiltNodes<'a> {
    by_stack_id: FxHashMap<u64, &'a ContextNode>,
    /// The nodes that lost their call, by that call's innermost stack id.
    by_lost_call: FxHashMap<u64, &'a ContextNode>,
    by_call: FxHashMap<UnclonedCall<'a>, Vec<&'a ContextNode>>,
    /// Context ids mean the same here as in the DOT.
    has_same_ids: bool,
}

impl<'a> BuiltNodes<'a> {
    fn new(built: &'a Graph, has_same_ids: bool) -> Self {
        let mut by_stack_id = FxHashMap::default();
        let mut by_lost_call = FxHashMap::default();
        let mut by_call: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for node in &built.nodes {
            if let Some(stack_id) = node.stack_id() {
                by_stack_id.insert(stack_id, node);
            }
            if let Some(stack_id) = node.innermost_stack_id
                && node.calls.is_empty()
            {
                by_lost_call.insert(stack_id, node);
            }
            by_call.entry(node.uncloned_call()).or_default().push(node);
        }
        BuiltNodes {
            by_stack_id,
            by_lost_call,
            by_call,
            has_same_ids,
        }
    }

    /// The node that stands for the same call as this node of the DOT.
    fn counterpart(&self, node: &ContextNode) -> Option<&'a ContextNode> {
        if let Some(stack_id) = node.stack_id() {
            // ThinLTO leaves an indirect call out, so the frames of its inline chain keep their own nodes.
            let of_lost_call = self.by_lost_call.get(&stack_id);
            let of_lost_call = of_lost_call.filter(|_| node.calls.is_empty());
            if let Some(&found) = self.by_stack_id.get(&stack_id).or(of_lost_call) {
                return Some(found);
            }
        }
        if node.calls.is_empty() && !self.has_same_ids {
            return None;
        }
        match self.by_call.get(&node.uncloned_call())?.as_slice() {
            [only] => Some(only),
            several if self.has_same_ids => several
                .iter()
                .copied()
                .find(|other| other.ids.intersects(&node.ids)),
            _ => None,
        }
    }
}

/// Says why nodes have no call from the `poststackupdate` DOT, where a node still has the call that it later loses.
fn explain_null_calls(graph: &mut Graph, same_run: &[&Graph]) {
    let Some(before) = same_run
        .iter()
        .find(|dot| dot.stage == StageName::PostStackUpdate)
    else {
        return;
    };
    let nodes_before: FxHashMap<_, &ContextNode> = before
        .nodes
        .iter()
        .map(|node| ((node.llvm_id, node.orig_id), node))
        .collect();
    for node in graph.nodes.iter_mut() {
        if node.blocker == Some(Blocker::Unexplained)
            && let Some(node_before) = nodes_before.get(&(node.llvm_id, node.orig_id))
        {
            node.blocker = Some(why_call_was_lost(node_before));
        }
    }
}

fn why_call_was_lost(node_before: &ContextNode) -> Blocker {
    // The frame may be outside the module, but in a ThinLTO link an indirect call looks the same.
    let Some(call) = node_before.calls.first() else {
        return Blocker::Unexplained;
    };
    let caller = call.caller.clone();
    match call.callee.clone() {
        None => Blocker::Indirect { caller },
        Some(callee) => Blocker::OtherCallee { caller, callee },
    }
}

/// Takes types and sizes from one hinted-size report. Ids mean something only within one link, whose report most
/// likely lies beside its DOT.
fn add_reported_sizes(graph: &mut Graph, hints: &[HintLine]) {
    let numbered = || hints.iter().filter(|line| line.context_id.is_some());
    let folder = Path::new(&graph.path).parent();
    let beside = numbered().find(|line| Path::new(&*line.path).parent() == folder);
    let Some(chosen) = beside.or(numbered().next()) else {
        return;
    };
    for line in numbered().filter(|line| line.path == chosen.path) {
        let Some(context) = line.context_id.and_then(|id| graph.contexts.get_mut(&id)) else {
            continue;
        };
        context.types = AllocTypes::of(line.is_cold);
        if let Some(size) = line.size
            && !context.sizes.contains(&size)
        {
            context.sizes.push(size);
        }
    }
}
