//! A DOT has no sizes, positions or causes. It gets them from the other inputs.

use rustc_hash::FxHashMap;

use super::model::{Blocker, Context, Graph, Node, Types};
use super::stages::{Stage, Stages};
use crate::llvm::ir::ContextSize;

impl Stages {
    /// The other stages of the same run.
    fn siblings<'a>(&'a self, dot: &'a Graph) -> impl Iterator<Item = &'a Graph> {
        let run = |path: &'a str| path.rsplit_once("ccg.").map_or("", |(prefix, _)| prefix);
        self.all
            .iter()
            .filter_map(Stage::dot)
            .filter(move |other| run(&other.path) == run(&dot.path))
    }

    pub(super) fn complete(&self, mut graph: Graph) -> Graph {
        self.find_allocations(&mut graph);
        let parts = graph
            .nodes
            .iter()
            .map(|node| (&node.ids, node.types))
            .chain(graph.edges.iter().map(|edge| (&edge.ids, edge.types)));
        let mut contexts = std::collections::BTreeMap::<u32, Context>::new();
        for (&id, types) in parts.flat_map(|(ids, types)| ids.iter().map(move |id| (id, types))) {
            let context = contexts.entry(id).or_default();
            context.types = if types == Types::BOTH {
                context.types
            } else {
                types
            };
        }
        for node in graph.nodes.iter().filter(|node| node.is_allocation) {
            node.ids
                .iter()
                .for_each(|&id| contexts.entry(id).or_default().allocation = node.allocation);
        }
        graph.contexts = contexts;
        if let Some(built) = self.all.iter().position(Stage::is_of_ir) {
            borrow_from_ir(&mut graph, self.graph(built));
        }
        self.explain_null_calls(&mut graph);
        // Ids mean something only within one link, whose report most likely lies beside its DOT.
        let folder = |path: &str| std::path::Path::new(path).parent().map(ToOwned::to_owned);
        let numbered = || self.hints.iter().filter(|line| line.context_id.is_some());
        let report = numbered()
            .find(|line| folder(&line.path) == folder(&graph.path))
            .or(numbered().next())
            .map(|line| &line.path);
        for line in numbered().filter(|line| Some(&line.path) == report) {
            if let Some(context) = line.context_id.and_then(|id| graph.contexts.get_mut(&id)) {
                context.types = Types::of(line.is_cold);
                context.sizes.extend(
                    line.hash
                        .map(|(full_stack_id, bytes)| ContextSize {
                            full_stack_id,
                            bytes,
                        })
                        .filter(|size| !context.sizes.contains(size)),
                );
            }
        }
        if graph.is_abbreviated() {
            graph.notes.push("LLVM abbreviated the larger id sets in this DOT, so a scope may lack nodes. Exact scoping needs the IR.".into());
        }
        graph
    }

    /// Every clone of an allocation is labelled `Alloc0`; its ids and its label tell where it came from.
    fn find_allocations(&self, graph: &mut Graph) {
        let is_original = |node: &&Node| node.is_allocation && !node.is_clone;
        let mut by_id = FxHashMap::default();
        for node in self
            .siblings(graph)
            .flat_map(|sibling| &sibling.nodes)
            .filter(is_original)
        {
            by_id.extend(node.ids.iter().map(|&id| (id, node.orig_id)));
        }
        let function = |node: &Node| node.uncloned_call().0.map(str::to_owned);
        let originals: Vec<_> = graph
            .nodes
            .iter()
            .filter(is_original)
            .map(|node| (function(node), node.orig_id))
            .collect();
        for node in graph.nodes.iter_mut().filter(|node| node.is_allocation) {
            let (own, first) = (
                function(node),
                node.ids.first().map_or(u64::MAX, |&id| id.into()),
            );
            let by_label = || {
                originals
                    .iter()
                    .filter(|(other, id)| *other == own && *id < first)
                    .map(|(_, id)| *id)
                    .max()
            };
            node.allocation = if node.is_clone {
                node.ids
                    .iter()
                    .find_map(|id| by_id.get(id).copied())
                    .or_else(by_label)
            } else {
                Some(node.orig_id)
            };
        }
    }

    /// At `poststackupdate` a node still has the call that it later loses.
    fn explain_null_calls(&self, graph: &mut Graph) {
        let Some(earlier) = self
            .siblings(graph)
            .find(|sibling| sibling.stage == "poststackupdate")
        else {
            return;
        };
        let calls: FxHashMap<_, _> = earlier
            .nodes
            .iter()
            .map(|node| ((node.id, node.orig_id), node.calls.first().cloned()))
            .collect();
        for node in graph
            .nodes
            .iter_mut()
            .filter(|node| node.blocker == Some(Blocker::Unexplained))
        {
            node.blocker = Some(match calls.get(&(node.id, node.orig_id)).cloned() {
                None => Blocker::Unexplained,
                Some(None) => Blocker::Outside,
                Some(Some((caller, None))) => Blocker::Indirect(caller),
                Some(Some((caller, Some(callee)))) => Blocker::OtherCallee(caller, callee),
            });
        }
    }
}

fn borrow_from_ir(graph: &mut Graph, built: &Graph) {
    let by_stack_id: FxHashMap<u64, &Node> = built
        .nodes
        .iter()
        .filter(|node| !node.is_allocation && node.orig_id != 0)
        .map(|node| (node.orig_id, node))
        .collect();
    let mut by_call: FxHashMap<_, Vec<&Node>> = FxHashMap::default();
    built
        .nodes
        .iter()
        .for_each(|node| by_call.entry(node.uncloned_call()).or_default().push(node));
    // ThinLTO numbers the same program differently.
    let allocations = built.allocations();
    let is_alike = |node: &Node| {
        node.allocation
            .and_then(|id| allocations.get(&id))
            .is_some_and(|same| built.nodes[same[0]].uncloned_call() == node.uncloned_call())
    };
    let has_same_ids = graph
        .nodes
        .iter()
        .filter(|node| node.is_allocation)
        .all(is_alike);
    for node in &mut graph.nodes {
        let alike = by_call
            .get(&node.uncloned_call())
            .map_or(&[][..], Vec::as_slice);
        let by_ids = || {
            alike
                .iter()
                .find(|other| alike.len() == 1 || (has_same_ids && other.ids.meets(&node.ids)))
                .filter(|_| !node.calls.is_empty() || has_same_ids)
        };
        let twin = by_stack_id
            .get(&node.orig_id)
            .filter(|_| !node.is_allocation)
            .or_else(by_ids);
        if let Some((position, blocker)) =
            twin.map(|twin| (twin.position.clone(), twin.blocker.clone()))
        {
            node.position = position;
            node.blocker = node.blocker.take().map(|own| {
                blocker
                    .filter(|_| own == Blocker::Unexplained)
                    .unwrap_or(own)
            });
        }
    }
    for (id, context) in graph.contexts.iter_mut().filter(|_| has_same_ids) {
        if let Some(known) = built
            .contexts
            .get(id)
            .filter(|known| known.original.is_none())
        {
            *context = known.clone();
        }
    }
}
