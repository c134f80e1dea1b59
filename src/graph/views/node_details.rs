//! The details of a node, and its identity across builds.

use super::links;
use crate::graph::causes;
use crate::graph::model::{ContextNode, GraphNodeId, Towards};
use crate::graph::subject::Graphs;
use crate::symbols::{Name, PairingKey};
use crate::view::{Details, Line, Tone};

pub fn pairing_key(node: &ContextNode) -> PairingKey {
    let mut key = PairingKey::of_text(&node.title());
    key.exact = node
        .function()
        .map(|name| PairingKey::of_name(name).exact)
        .unwrap_or_default();
    key.at(node.position.clone())
}

/// The details of a node, whose callers and callees link to their rows in `view`.
pub fn details(graphs: &Graphs, id: GraphNodeId, view: &'static str) -> Details {
    let node = graphs.node(id);
    let mut details = match node.function() {
        Some(function) => Details::titled(function.readable()),
        None => Details::titled(&node.title()),
    };
    if let Some(cause) = causes::of_node(&graphs.stages, node) {
        details.push(Line::new(cause.meaning, Tone::Bad).lead("✗ ", Tone::Bad));
    }
    details.field_if("Calls", node.callee().map(Name::readable));
    details.field_if("At", node.position.as_ref());
    details.field_if("Bytes", graphs.graph().bytes(&node.ids));
    details.field_if("Alloc id", node.allocation);
    details.field_if("Stack id", node.stack_id());
    if node.calls.len() > 1 {
        details.field(
            "Also",
            format!(
                "{} more calls with the same inline chain",
                node.calls.len() - 1
            ),
        );
    }
    if node.is_clone {
        details.field("Clone", "made to separate cold from not-cold callers");
    }
    details.list(
        "Callers",
        neighbour_lines(graphs, node, Towards::Callers, view),
    );
    details.list(
        "Callees",
        neighbour_lines(graphs, node, Towards::Callees, view),
    );
    let heading = if node.ids.len() < node.id_count {
        format!("Contexts ({} of {} known)", node.ids.len(), node.id_count)
    } else {
        "Contexts".into()
    };
    details.list(
        heading,
        node.ids.iter().map(|&id| links::context_line(graphs, id)),
    );
    details
}

/// A line for each shown caller or callee. The lines are made lazily, since a long list is cut.
fn neighbour_lines(
    graphs: &Graphs,
    node: &ContextNode,
    towards: Towards,
    view: &'static str,
) -> impl ExactSizeIterator<Item = Line> {
    let graph = graphs.graph();
    let ends = node
        .edges(towards)
        .iter()
        .map(|&edge| graph.edges[edge].end(towards));
    let shown: Vec<GraphNodeId> = ends.filter(|&end| graphs.shows_node(end)).collect();
    shown
        .into_iter()
        .map(move |end| links::node_line(graph, end, view))
}
