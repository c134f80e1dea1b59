//! The marks of the source view: each allocation of the graph, with the temperatures of its contexts.

use std::sync::Arc;

use super::{allocations, node_details};
use crate::graph::model::{AllocId, ByteTotals, GraphNodeId};
use crate::graph::pane::{ALLOCATIONS_VIEW, DIAGRAM_VIEW, PANE};
use crate::graph::subject::Graphs;
use crate::view::format::{counted, size};
use crate::view::{Details, FileName, Link, Mark, MarkKind, MarkedRow, Prominence, Tone, Value};

/// Its bytes are in its text alone, since a profile puts the same ones in the margin.
const ALLOCATION: MarkKind = MarkKind::new("alloc", Tone::Plain, Prominence::Usual);

/// An allocation's row in Allocations.
struct AllocationRow {
    graphs: Arc<Graphs>,
    allocation: AllocId,
    /// The allocation's node, and then its clones.
    nodes: Vec<GraphNodeId>,
}

pub fn of(graphs: &Arc<Graphs>, file: &FileName) -> Vec<Mark> {
    let mut marks = Vec::new();
    if !graphs.has_graph() {
        return marks;
    }
    for (allocation, nodes) in graphs.graph().allocations() {
        let node = graphs.node(nodes[0]);
        let Some(position) = node.position.as_ref().filter(|at| file.holds(at)) else {
            continue;
        };
        let row = AllocationRow {
            graphs: graphs.clone(),
            allocation,
            nodes,
        };
        marks.push(Mark {
            about: allocation.to_string().into(),
            function: node.function().cloned(),
            ..Mark::new(&ALLOCATION, position.clone(), row)
        });
    }
    marks
}

impl MarkedRow for AllocationRow {
    fn text(&self) -> String {
        let graph = self.graphs.graph();
        let ids = graph.ids_of_nodes(&self.nodes);
        let contexts = counted(ids.len(), "context");
        let temperature = match graph.bytes(&ids) {
            Some(ByteTotals { cold, all, .. }) => format!("{} of {} cold", size(cold), size(all)),
            None => {
                let types = self.nodes.iter().map(|&node| graph.nodes[node].types);
                let words: Vec<_> = types
                    .map(|types| Value::from(types).words().to_owned())
                    .collect();
                words.join(", ")
            }
        };
        format!("{contexts} in the graph: {temperature}")
    }

    fn link(&self) -> Link {
        Link::to_row(
            PANE,
            ALLOCATIONS_VIEW,
            allocations::key(self.allocation, None),
        )
    }

    fn details(&self) -> Details {
        node_details::details(&self.graphs, self.nodes[0], DIAGRAM_VIEW)
    }
}
