//! The title and details of a context, and its identity across builds.

use super::{links, node_details};
use crate::graph::alloc_types::AllocTypes;
use crate::graph::causes;
use crate::graph::context_ids::ContextId;
use crate::graph::model::{Graph, GraphNodeId};
use crate::graph::pane::DIAGRAM_VIEW;
use crate::graph::subject::Graphs;
use crate::llvm::ir::ContextSize;
use crate::memprof::LossCause;
use crate::symbols::PairingKey;
use crate::view::format::size;
use crate::view::{Details, Line, Tone};

/// How many callers a title names.
const CALLERS_IN_TITLE: usize = 8;

/// A context, with the allocation node that it starts at.
#[derive(Clone, Copy)]
pub struct ContextAt {
    pub id: ContextId,
    pub allocation: GraphNodeId,
}

/// The callers along a context, nearest first, from the one that parts it from the other temperature.
pub fn title(graph: &Graph, context: ContextAt) -> String {
    let edges = graph.context_edges(context.allocation, context.id);
    let parting = edges
        .iter()
        .position(|&edge| graph.edges[edge].types != AllocTypes::Both);
    // A single shared caller is named, since an ellipsis would save nothing.
    let skipped = parting.filter(|&shared| shared > 1).unwrap_or(0);
    let mut parts = Vec::new();
    if skipped > 0 {
        parts.push("‹ …".into());
    }
    for &edge in edges.iter().skip(skipped).take(CALLERS_IN_TITLE) {
        parts.push(match graph.nodes[graph.edges[edge].caller].function() {
            Some(function) => format!("‹ {}", function.brief()),
            None => "‹ ?".into(),
        });
    }
    if edges.len() > skipped + CALLERS_IN_TITLE {
        parts.push("‹ …".into());
    }
    parts.join(" ")
}

/// Identifies a context by every call along it, since ids are each build's own.
pub fn pairing_key(graph: &Graph, context: ContextAt) -> PairingKey {
    let mut key = PairingKey::default();
    // A DOT has no lines, so there only the temperature tells two contexts through the same functions apart.
    if let Some(known) = graph.contexts.get(&context.id) {
        key.exact = known.types.word().into();
    }
    for node in graph.context_nodes(context.allocation, context.id) {
        let node = &graph.nodes[node];
        let call = node_details::pairing_key(node);
        // What is known of a node without a call depends on what else is loaded.
        key.name += if node.calls.is_empty() {
            "?"
        } else {
            &call.name
        };
        key.name += " ‹ ";
        key.order.extend(call.order);
    }
    key
}

/// The title of a context's details, such as `Context 3: cold, 4 KiB`.
pub fn heading(graph: &Graph, id: ContextId) -> String {
    let types = graph
        .contexts
        .get(&id)
        .map_or(AllocTypes::None, |context| context.types);
    match graph.bytes(&[id]) {
        Some(bytes) => format!("Context {id}: {}, {}", types.word(), size(bytes.all)),
        None => format!("Context {id}: {}", types.word()),
    }
}

pub fn details(graphs: &Graphs, context: ContextAt) -> Details {
    let mut details = Details::titled(&heading(graphs.graph(), context.id));
    add_miss(&mut details, graphs, context.id);
    add_path(&mut details, graphs, context);
    details
}

/// Says why a context gets no cold hint, if that is so.
pub fn add_miss(details: &mut Details, graphs: &Graphs, id: ContextId) {
    if let Some(cause) = miss_cause(graphs, id) {
        let text = format!("It gets no cold hint here. {}", cause.meaning);
        details.push(Line::new(text, Tone::Bad).lead("✗ ", Tone::Bad));
    }
}

fn miss_cause(graphs: &Graphs, id: ContextId) -> Option<LossCause> {
    let cold = graphs.cold_contexts()?.get(&id)?;
    causes::of_result(&graphs.stages, graphs.graph(), cold.result)
}

/// Lists the nodes that a context passes through, and the profiled contexts that it stands for.
pub fn add_path(details: &mut Details, graphs: &Graphs, context: ContextAt) {
    let graph = graphs.graph();
    let known = graph.contexts.get(&context.id).cloned().unwrap_or_default();
    if let Some(original) = known.original {
        details.field(
            "Copy of",
            format!("context {original}, made because two functions inline the same calls"),
        );
    }
    for node in graph.context_nodes(context.allocation, context.id) {
        details.push(links::node_line(graph, node, DIAGRAM_VIEW));
    }
    let profiled_line = |profiled: &ContextSize| {
        Line::item(profiled.full_stack_id.to_string(), size(profiled.bytes))
            .link(links::to_matches(graphs, profiled.full_stack_id))
    };
    details.list(
        "Profiled contexts, by full hash",
        known.sizes.iter().map(profiled_line),
    );
}
