//! The columns and keys of the views whose rows are nodes.

use std::cmp::Reverse;

use super::node_details;
use super::shared::{KeyTargets, with_heading_and_keys};
use crate::graph::causes;
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::model::{ByteTotals, ContextNode, Graph, GraphContext, GraphNodeId};
use crate::graph::subject::Graphs;
use crate::view::{Column, Compared, Emphasis, InSentence, Table, Tone, Value};

/// A row that stands for a node.
pub trait NodeRow: Send + Sync + 'static {
    /// The view that has such rows.
    const VIEW: &'static str;

    fn node_id(&self) -> GraphNodeId;

    /// The contexts that the row counts.
    fn context_ids<'a>(&self, graph: &'a Graph) -> &'a ContextIds {
        &graph.nodes[self.node_id()].ids
    }
}

/// Adds the column that says what is highlighted where bold and dim cannot be seen.
pub fn with_highlight_mark<R: NodeRow>(table: Table<Graphs, R>) -> Table<Graphs, R> {
    table.column(
        Column::text("highlighted", "").for_people(),
        |graphs, row| match graphs.selection().emphasis(&node(graphs, row).ids) {
            Emphasis::Bright => "*",
            _ => "",
        },
    )
}

/// Adds all that follows the name of a node: the other columns, the details, the heading and the keys.
pub fn with_node_columns<R: NodeRow>(graphs: &Graphs, table: Table<Graphs, R>) -> Table<Graphs, R> {
    let table = with_data_columns(with_visible_columns(table))
        .key(|graphs, row| graphs.graph().node_number(row.node_id()).to_string())
        .emphasis(|graphs, row| graphs.selection().emphasis(row.context_ids(graphs.graph())))
        .pairing_key(|graphs, row| node_details::pairing_key(node(graphs, row)))
        .function(|graphs, row| node(graphs, row).function().cloned())
        .position(|graphs, row| node(graphs, row).position.clone())
        .details(|graphs, row| node_details::details(graphs, row.node_id(), R::VIEW));
    with_heading_and_keys(graphs, table, |graphs, row| {
        key_targets(graphs, node(graphs, row))
    })
}

fn with_visible_columns<R: NodeRow>(table: Table<Graphs, R>) -> Table<Graphs, R> {
    let types = Column::text("type", "Type")
        .compared(Compared::AsVerdict)
        .filtered();
    let cold = Column::size("cold_bytes", "Cold")
        .in_sentence(InSentence::Titled)
        .optional();
    let remark = Column::text("note", "Note")
        .for_people()
        .filtered()
        .optional();
    let number = Column::count("node_id", "Node")
        .in_sentence(InSentence::Omitted)
        .compared(Compared::Not)
        .optional();
    table
        .column(types, |graphs, row| node(graphs, row).types)
        .column(cold, |graphs, row| {
            bytes(graphs, row).map(|bytes| bytes.cold)
        })
        .column(remark, |graphs, row| note(graphs, node(graphs, row)))
        .column(
            Column::text("location", "Where").optional(),
            |graphs, row| node(graphs, row).position.clone(),
        )
        .column(Column::size("bytes", "Bytes").optional(), |graphs, row| {
            bytes(graphs, row).map(|bytes| bytes.all)
        })
        .column(number, |graphs, row| {
            graphs.graph().node_number(row.node_id())
        })
}

fn with_data_columns<R: NodeRow>(table: Table<Graphs, R>) -> Table<Graphs, R> {
    table
        .column(Column::data("symbol").searched(), |graphs, row| {
            node(graphs, row)
                .function()
                .map(|name| Value::text(name.symbol()))
        })
        .column(Column::data("orig_id").searched(), |graphs, row| {
            Value::Id(node(graphs, row).orig_id)
        })
        .column(Column::data("alloc_id"), |graphs, row| {
            node(graphs, row).allocation
        })
        .column(Column::data("clone"), |graphs, row| {
            node(graphs, row).is_clone
        })
        .column(
            Column::data("cause").compared(Compared::AsVerdict),
            |graphs, row| {
                causes::of_node(&graphs.stages, node(graphs, row)).map(|cause| cause.code)
            },
        )
        .column(Column::data("context_ids"), |graphs, row| {
            Value::from_iter(row.context_ids(graphs.graph()).iter().copied())
        })
        .column(Column::data("callee_ids"), |graphs, row| {
            callee_numbers(graphs.graph(), node(graphs, row))
        })
}

fn node<'a>(graphs: &'a Graphs, row: &impl NodeRow) -> &'a ContextNode {
    graphs.node(row.node_id())
}

fn bytes(graphs: &Graphs, row: &impl NodeRow) -> Option<ByteTotals> {
    let graph = graphs.graph();
    graph.bytes(row.context_ids(graph))
}

fn note(graphs: &Graphs, node: &ContextNode) -> Value {
    if let Some(cause) = causes::of_node(&graphs.stages, node) {
        return Value::toned(cause.title, Tone::Bad);
    }
    let mut words = Vec::new();
    if let Some(id) = node.allocation {
        words.push(format!("alloc {id}"));
    }
    if node.is_clone {
        words.push("clone".into());
    }
    words.join(" ").into()
}

fn callee_numbers(graph: &Graph, node: &ContextNode) -> Value {
    node.callees
        .iter()
        .map(|&edge| graph.node_number(graph.edges[edge].callee))
        .collect()
}

/// What a key on a node acts on: its largest cold context within the scope, and that one's allocation.
fn key_targets(graphs: &Graphs, node: &ContextNode) -> KeyTargets {
    let graph = graphs.graph();
    let weight = |&id: &ContextId| {
        let is_cold = graph.contexts.get(&id).map(GraphContext::is_cold);
        (is_cold, graph.bytes(&[id]), Reverse(id))
    };
    let in_scope = node
        .ids
        .iter()
        .copied()
        .filter(|&id| graphs.selection().shows_context(id));
    let context = in_scope.max_by_key(weight);
    let of_context = context.and_then(|id| graph.contexts.get(&id)?.allocation);
    KeyTargets {
        allocation: node.allocation.or(of_context),
        context,
    }
}
