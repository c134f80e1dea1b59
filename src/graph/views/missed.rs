//! The Missed view: cold bytes that get no hint, by the node that blocks them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::contexts::{self, ContextAt};
use super::links;
use super::shared::{KeyTargets, with_heading_and_keys};
use crate::graph::causes;
use crate::graph::context_ids::ContextId;
use crate::graph::missed::{Basis, CloningResult};
use crate::graph::model::{ContextNode, Graph, GraphNodeId, Towards};
use crate::graph::pane::{ALLOCATIONS_VIEW, MISSED_VIEW, PANE};
use crate::graph::subject::Graphs;
use crate::memprof::LossCause;
use crate::symbols::{Name, PairingKey, Position};
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Finding, Kind, Line, Link, Table, Tone, Value, View};

pub const PREDICTED_NOTE: &str = "Which hints are missed is only predicted. Load the IR, the clonefuncassign DOT or the report of hinted sizes.";

/// A node with all the contexts that it blocks, or one of those contexts.
struct MissedRow {
    /// The blocking node, or the allocation's where there is none.
    node: GraphNodeId,
    result: CloningResult,
    /// The largest first. It is never empty.
    contexts: Vec<ContextAt>,
    cold_bytes: Option<u64>,
    is_context: bool,
}

impl MissedRow {
    fn largest(&self) -> ContextAt {
        self.contexts[0]
    }

    fn ids(&self) -> impl Iterator<Item = ContextId> {
        self.contexts.iter().map(|context| context.id)
    }

    fn cause(&self, graphs: &Graphs) -> Option<LossCause> {
        causes::of_result(&graphs.stages, graphs.graph(), self.result)
    }
}

pub fn view(graphs: &Arc<Graphs>) -> View {
    let why = Column::text("why", "Cause")
        .compared(Compared::AsVerdict)
        .for_people()
        .filtered();
    let table = Table::new(graphs, node_rows(graphs))
        .column(Column::size("cold_bytes", "Cold").bar(), |_, row| {
            row.cold_bytes
        })
        .column(why, cause_title)
        .column(
            Column::new(Kind::Sentence, "name", "Blocking node, and its contexts"),
            title,
        )
        .column(Column::text("location", "Where").optional(), location)
        .column(Column::data("cause"), |graphs, row| {
            row.cause(graphs).map(|cause| cause.code)
        })
        .column(Column::data("message"), |graphs, row| {
            row.cause(graphs)
                .map(|cause| format!("{} {}", cause.meaning, cause.remedy))
        })
        .column(Column::data("node_id"), |graphs, row| {
            graphs.node(row.node).llvm_id
        })
        .column(Column::data("context_ids"), |_, row| {
            Value::from_iter(row.ids())
        })
        .column(Column::data("basis").appended(), basis)
        .children(context_rows)
        .pairing_key(pairing_key)
        .is_walked(|_, _| false)
        .link(link)
        .function(|graphs, row| graphs.node(row.node).function().cloned())
        .position(|graphs, row| graphs.node(row.node).position.clone())
        .details(details);
    let mut table = with_heading_and_keys(graphs, table, key_targets);
    if has_predictions(graphs) {
        table = table.note(Tone::Warning, PREDICTED_NOTE);
    }
    if graphs.cold_contexts().is_none() {
        table = table.when_empty(
            "This stage cannot tell what is blocked. That needs IR with !memprof, or a DOT from postbuild on.",
        );
    } else if !graphs.graph().nodes.is_empty() {
        table = table.when_empty("Nothing blocks a cold context in this scope.");
    }
    table.finish()
}

/// The pane's line on the Overview, if the stage shows what is blocked.
pub fn finding(graphs: &Graphs) -> Option<Finding> {
    let cold_count = graphs.cold_contexts()?.len();
    let mut rows = node_rows(graphs);
    rows.retain(|row| !causes::is_left_over(&graphs.stages, graphs.graph(), row.result));
    let caveat = if has_predictions(graphs) {
        ", as predicted"
    } else {
        ""
    };
    if let Some(worst) = rows.first()
        && let Some(cause) = worst.cause(graphs)
    {
        let ids: Vec<ContextId> = rows.iter().flat_map(MissedRow::ids).collect();
        let amount = match graphs.graph().bytes(&ids) {
            Some(bytes) => format!("{} of cold memory", size(bytes.cold)),
            None => counted(ids.len(), "cold context"),
        };
        let text = format!(
            "No hint for {amount}{caveat}; most at {} ({})",
            title(graphs, worst),
            cause.title
        );
        return Some(Finding::new(
            Tone::Warning,
            text,
            Link::to_view(PANE, MISSED_VIEW),
        ));
    }
    let text = if graphs.graph().nodes.is_empty() {
        "The graph is empty".into()
    } else {
        format!(
            "Nothing blocks any of {}{caveat}",
            counted(cold_count, "cold context")
        )
    };
    Some(Finding::new(
        Tone::Plain,
        text,
        Link::to_view(PANE, ALLOCATIONS_VIEW),
    ))
}

/// A row for each node that keeps contexts in scope from their hint, with the most cold bytes first.
fn node_rows(graphs: &Graphs) -> Vec<MissedRow> {
    let Some(cold_contexts) = graphs.cold_contexts() else {
        return Vec::new();
    };
    let mut by_node = BTreeMap::new();
    for (&id, cold) in cold_contexts {
        let node = match cold.result {
            CloningResult::Hinted => continue,
            CloningResult::Blocked(node) => node,
            CloningResult::Inseparable => cold.allocation,
        };
        if !graphs.selection().shows_context(id) {
            continue;
        }
        let row = by_node.entry(node).or_insert(MissedRow {
            node,
            result: cold.result,
            contexts: Vec::new(),
            cold_bytes: None,
            is_context: false,
        });
        row.contexts.push(ContextAt {
            id,
            allocation: cold.allocation,
        });
    }
    let graph = graphs.graph();
    let mut rows: Vec<MissedRow> = by_node.into_values().collect();
    for row in &mut rows {
        row.contexts
            .sort_by_cached_key(|context| (Reverse(graph.bytes(&[context.id])), context.id));
        let ids: Vec<ContextId> = row.ids().collect();
        row.cold_bytes = graph.bytes(&ids).map(|bytes| bytes.cold);
    }
    rows.sort_by_key(|row| Reverse((row.cold_bytes, row.contexts.len())));
    rows
}

fn context_rows(graphs: &Graphs, parent: &MissedRow) -> Vec<MissedRow> {
    if parent.is_context {
        return Vec::new();
    }
    let mut rows = Vec::with_capacity(parent.contexts.len());
    for &context in &parent.contexts {
        rows.push(MissedRow {
            contexts: vec![context],
            cold_bytes: graphs.graph().bytes(&[context.id]).map(|bytes| bytes.cold),
            is_context: true,
            ..*parent
        });
    }
    rows
}

fn cause_title(graphs: &Graphs, row: &MissedRow) -> Option<Value> {
    if row.is_context {
        return None;
    }
    Some(Value::toned(row.cause(graphs)?.title, Tone::Bad))
}

/// How it is known that the row's largest context gets no hint.
fn basis(graphs: &Graphs, row: &MissedRow) -> Option<&'static str> {
    let cold = graphs.cold_contexts()?.get(&row.largest().id)?;
    Some(cold.basis.code())
}

/// Whether the result of some context is only predicted.
pub fn has_predictions(graphs: &Graphs) -> bool {
    let cold_contexts = graphs.cold_contexts();
    cold_contexts.is_some_and(|all| all.values().any(|cold| cold.basis == Basis::Predicted))
}

fn location(graphs: &Graphs, row: &MissedRow) -> Option<Position> {
    if row.is_context {
        return None;
    }
    graphs.node(row.node).position.clone()
}

fn title(graphs: &Graphs, row: &MissedRow) -> String {
    let graph = graphs.graph();
    let context = row.largest();
    if !row.is_context {
        return blocking_node_title(graph, &graph.nodes[row.node], context.id);
    }
    let function = graph.nodes[context.allocation]
        .function()
        .map(Name::brief)
        .unwrap_or_default();
    format!(
        "context {}: {function} {}",
        context.id,
        contexts::title(graph, context)
    )
}

/// Names a node. One whose function is unknown is named by its neighbours along the context.
fn blocking_node_title(graph: &Graph, node: &ContextNode, context: ContextId) -> String {
    if node.function().is_some() {
        return node.title();
    }
    let neighbour = |towards| {
        let mut edges = node.edges(towards).iter().map(|&edge| &graph.edges[edge]);
        let edge = edges.find(|edge| edge.ids.has(context))?;
        Some(&graph.nodes[edge.end(towards)])
    };
    let Some(callee) = neighbour(Towards::Callees).and_then(ContextNode::function) else {
        return node.title();
    };
    match neighbour(Towards::Callers).and_then(ContextNode::callee) {
        Some(function) => format!("{} → {}", function.brief(), callee.brief()),
        None => format!("a caller of {}", callee.brief()),
    }
}

fn pairing_key(graphs: &Graphs, row: &MissedRow) -> PairingKey {
    if row.is_context {
        contexts::pairing_key(graphs.graph(), row.largest())
    } else {
        PairingKey::of_text(&title(graphs, row)).at(graphs.node(row.node).position.clone())
    }
}

/// The blocking node in the diagram of the row's largest context.
fn link(graphs: &Graphs, row: &MissedRow) -> Option<Link> {
    let diagram = links::to_context(graphs, row.largest().id)?;
    Some(Link::View(
        diagram.row(graphs.graph().node_number(row.node)),
    ))
}

/// The details of the row's largest context, with the remedy.
fn details(graphs: &Graphs, row: &MissedRow) -> Details {
    let context = row.largest();
    let heading = if row.is_context {
        contexts::heading(graphs.graph(), context.id)
    } else {
        title(graphs, row)
    };
    let mut details = Details::titled(&heading);
    contexts::add_miss(&mut details, graphs, context.id);
    if let Some(cause) = row.cause(graphs) {
        details.push(Line::new(cause.remedy, Tone::Plain).lead("  ", Tone::Plain));
    }
    contexts::add_path(&mut details, graphs, context);
    details
}

fn key_targets(graphs: &Graphs, row: &MissedRow) -> KeyTargets {
    let context = row.largest();
    KeyTargets {
        allocation: graphs.node(context.allocation).allocation,
        context: Some(context.id),
    }
}
