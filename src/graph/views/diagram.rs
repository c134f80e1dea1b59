//! The Diagram view: the graph, drawn with one node to a line.

use std::sync::Arc;

use super::links;
use super::node_columns::{NodeRow, with_highlight_mark, with_node_columns};
use crate::graph::lanes::{self, DiagramLine, MOST_LANES};
use crate::graph::model::GraphNodeId;
use crate::graph::pane::{DIAGRAM_VIEW, NODES_VIEW};
use crate::graph::subject::Graphs;
use crate::view::{Column, Kind, Table, Tone, View};

impl NodeRow for DiagramLine {
    const VIEW: &'static str = DIAGRAM_VIEW;

    fn node_id(&self) -> GraphNodeId {
        self.node
    }
}

pub fn view(graphs: &Arc<Graphs>) -> View {
    let graph = graphs.graph();
    let diagram = lanes::draw(graph, &graphs.selection().shown_nodes(graph));
    let mut table = Table::new(graphs, diagram.lines);
    if diagram.is_cut {
        let note = format!(
            "Only {MOST_LANES} lanes are drawn. Scope to an allocation (a) or a context (c)."
        );
        table = table.note(Tone::Faint, note);
    }
    let table = with_highlight_mark(table)
        .column(
            Column::new(Kind::Drawing, "drawing", "").for_people(),
            |_, line| line.drawing.clone(),
        )
        .column(
            Column::new(Kind::Sentence, "name", "Callers above, allocations ◆ below"),
            title,
        )
        .link(|graphs, line| Some(links::to_node(graphs.graph(), line.node, NODES_VIEW)));
    with_node_columns(graphs, table).ordered_from(0).finish()
}

/// The node's title, and the cycles that it closes.
fn title(graphs: &Graphs, line: &DiagramLine) -> String {
    let mut title = graphs.node(line.node).title();
    for &callee in &line.loops_to {
        title += " ↻";
        if callee != line.node {
            title += &format!(" node {}", graphs.graph().node_number(callee));
        }
    }
    title
}
