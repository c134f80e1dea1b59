//! Links to nodes and contexts, and the lines of details that carry them.

use crate::graph::alloc_types::AllocTypes;
use crate::graph::command::GraphCommand;
use crate::graph::context_ids::ContextId;
use crate::graph::model::{Graph, GraphNodeId};
use crate::graph::pane::{DIAGRAM_VIEW, PANE};
use crate::graph::subject::Graphs;
use crate::memprof;
use crate::view::format::size;
use crate::view::{Line, Link, Tone, ViewLink};

pub fn to_node(graph: &Graph, node: GraphNodeId, view: &'static str) -> Link {
    Link::to_row(PANE, view, graph.node_number(node))
}

/// The diagram, scoped to one context.
pub fn to_context(graphs: &Graphs, id: ContextId) -> Option<ViewLink> {
    let key = graphs.context_key(id)?;
    Some(ViewLink::new(PANE, DIAGRAM_VIEW).after(GraphCommand::ScopeToContext(key)))
}

/// The row of a profiled context in Matches, if a profile is loaded.
pub fn to_matches(graphs: &Graphs, full_hash: u64) -> Option<Link> {
    if graphs.stages.inputs.contexts.is_empty() {
        return None;
    }
    Some(Link::to_row(
        memprof::PANE,
        memprof::CONTEXTS_VIEW,
        full_hash,
    ))
}

/// A line that names a node and leads to its row in `view`.
pub fn node_line(graph: &Graph, id: GraphNodeId, view: &'static str) -> Line {
    let node = &graph.nodes[id];
    let position = node
        .position
        .as_ref()
        .map(|position| position.brief())
        .unwrap_or_default();
    let line = Line::item(node.title(), format!("{position} {}", node.types.word()));
    let mut line = if node.calls.is_empty() {
        line.lead("✗ ", Tone::Bad)
    } else {
        line.lead("  ", Tone::Plain)
    };
    line.function = node.function().cloned();
    line.at(node.position.clone())
        .link(to_node(graph, id, view))
}

/// A line that names a context and scopes the diagram to it.
pub fn context_line(graphs: &Graphs, id: ContextId) -> Line {
    let graph = graphs.graph();
    let types = graph
        .contexts
        .get(&id)
        .map_or(AllocTypes::None, |context| context.types);
    let bytes = graph
        .bytes(&[id])
        .map(|bytes| size(bytes.all))
        .unwrap_or_default();
    Line::item(format!("context {id}"), format!("{} {bytes}", types.word()))
        .link(to_context(graphs, id).map(Link::View))
}
