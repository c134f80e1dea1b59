//! The view of callers and callees: every node, which unfolds in either direction.

use std::sync::Arc;

use super::node_columns::{NodeRow, with_highlight_mark, with_node_columns};
use crate::graph::context_ids::ContextIds;
use crate::graph::model::{Graph, GraphEdgeId, GraphNodeId, Towards};
use crate::graph::pane::NODES_VIEW;
use crate::graph::subject::Graphs;
use crate::view::{Column, Kind, Table, View};

/// A node at the top of the tree, or one that was reached from its parent row.
struct NeighbourRow {
    node: GraphNodeId,
    via: Option<FollowedEdge>,
    /// The nodes of the rows above, to stop at a cycle.
    ancestors: Vec<GraphNodeId>,
}

/// The edge that led to a row.
#[derive(Clone, Copy)]
struct FollowedEdge {
    edge: GraphEdgeId,
    towards: Towards,
}

impl NeighbourRow {
    fn closes_cycle(&self) -> bool {
        self.ancestors.contains(&self.node)
    }
}

impl NodeRow for NeighbourRow {
    const VIEW: &'static str = NODES_VIEW;

    fn node_id(&self) -> GraphNodeId {
        self.node
    }

    fn context_ids<'a>(&self, graph: &'a Graph) -> &'a ContextIds {
        match self.via {
            Some(via) => &graph.edges[via.edge].ids,
            None => &graph.nodes[self.node].ids,
        }
    }
}

pub fn view(graphs: &Arc<Graphs>) -> View {
    let shown = graphs
        .graph()
        .nodes
        .ids()
        .filter(|&node| graphs.shows_node(node));
    let rows = shown.map(|node| NeighbourRow {
        node,
        via: None,
        ancestors: Vec::new(),
    });
    let table = with_highlight_mark(Table::new(graphs, rows))
        .column(
            Column::new(Kind::Sentence, "name", "Node, with callers ↑ and callees ↓"),
            title,
        )
        .children(children)
        .is_walked(|_, _| false);
    with_node_columns(graphs, table).finish()
}

fn title(graphs: &Graphs, row: &NeighbourRow) -> String {
    let arrow = match row.via.map(|via| via.towards) {
        None => "",
        Some(Towards::Callers) => "↑ ",
        Some(Towards::Callees) => "↓ ",
    };
    let again = if row.closes_cycle() { " ↻ again" } else { "" };
    format!("{arrow}{}{again}", graphs.node(row.node).title())
}

/// A top row unfolds in both directions, and any other goes on in its own.
fn children(graphs: &Graphs, parent: &NeighbourRow) -> Vec<NeighbourRow> {
    if parent.closes_cycle() {
        return Vec::new();
    }
    let graph = graphs.graph();
    let mut rows = Vec::new();
    for towards in [Towards::Callers, Towards::Callees] {
        if parent.via.is_some_and(|via| via.towards != towards) {
            continue;
        }
        for &edge in graph.nodes[parent.node].edges(towards) {
            let node = graph.edges[edge].end(towards);
            if graphs.shows_node(node) {
                rows.push(NeighbourRow {
                    node,
                    via: Some(FollowedEdge { edge, towards }),
                    ancestors: [&parent.ancestors[..], &[parent.node]].concat(),
                });
            }
        }
    }
    rows
}
