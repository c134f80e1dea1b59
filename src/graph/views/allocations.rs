//! The views that list allocations and their contexts: ranked by cold bytes, and as a plain list of ids.

use std::cmp::Reverse;
use std::sync::Arc;

use super::contexts::{self, ContextAt};
use super::shared::{KeyTargets, with_heading_and_keys};
use super::{links, missed, node_details};
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::missed::CloningResult;
use crate::graph::model::{AllocId, ByteTotals, Graph, GraphContext, GraphNodeId};
use crate::graph::pane::DIAGRAM_VIEW;
use crate::graph::subject::Graphs;
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Column, Compared, Details, Kind, Link, Table, Tone, Value, View};

const NO_SIZES_NOTE: &str = "No sizes are known. Compile with -mllvm -memprof-report-hinted-sizes, or load that report or the profile.";

/// An allocation, or one of its contexts.
struct AllocationRow {
    allocation: AllocId,
    /// The allocation's node, or the clone that this context is on.
    node: GraphNodeId,
    /// Empty in the row of a context.
    clones: Vec<GraphNodeId>,
    context: Option<ContextId>,
    ids: ContextIds,
}

impl AllocationRow {
    fn context_at(&self) -> Option<ContextAt> {
        Some(ContextAt {
            id: self.context?,
            allocation: self.node,
        })
    }

    fn known_context<'a>(&self, graphs: &'a Graphs) -> Option<&'a GraphContext> {
        graphs.graph().contexts.get(&self.context?)
    }

    fn bytes(&self, graphs: &Graphs) -> Option<ByteTotals> {
        graphs.graph().bytes(&self.ids)
    }
}

/// The allocations in scope, with the most cold bytes first.
pub fn ranked(graphs: &Arc<Graphs>) -> View {
    let rows = rank(graphs, allocation_rows(graphs.graph()));
    let lacks_sizes = !rows.is_empty() && !graphs.graph().has_sizes();
    let mut table = table(graphs, rows);
    if lacks_sizes {
        table = table.note(Tone::Faint, NO_SIZES_NOTE);
    }
    table
        .children(|graphs, row| rank(graphs, context_rows(graphs.graph(), row)))
        .has_children(|_, row| row.context.is_none())
        .finish()
}

/// Every allocation and context, whatever the scope, to pick one from.
pub fn all_ids(graphs: &Arc<Graphs>) -> View {
    let mut rows = Vec::new();
    for allocation in allocation_rows(graphs.graph()) {
        let contexts = context_rows(graphs.graph(), &allocation);
        rows.push(allocation);
        rows.extend(contexts);
    }
    table(graphs, rows)
        .summary("Every id: / finds one, a or c scopes to it, A or m highlights it")
        .finish()
}

fn allocation_rows(graph: &Graph) -> Vec<AllocationRow> {
    let mut rows = Vec::new();
    for (allocation, nodes) in graph.allocations() {
        rows.push(AllocationRow {
            allocation,
            node: nodes[0],
            clones: nodes[1..].to_vec(),
            context: None,
            ids: graph.ids_of_nodes(&nodes),
        });
    }
    rows
}

fn context_rows(graph: &Graph, parent: &AllocationRow) -> Vec<AllocationRow> {
    if parent.context.is_some() {
        return Vec::new();
    }
    let mut rows = Vec::with_capacity(parent.ids.len());
    for &id in parent.ids.iter() {
        let mut nodes = std::iter::once(&parent.node).chain(&parent.clones).copied();
        rows.push(AllocationRow {
            allocation: parent.allocation,
            node: nodes
                .find(|&node| graph.nodes[node].ids.has(id))
                .unwrap_or(parent.node),
            clones: Vec::new(),
            context: Some(id),
            ids: ContextIds::single(id),
        });
    }
    rows
}

fn rank(graphs: &Graphs, mut rows: Vec<AllocationRow>) -> Vec<AllocationRow> {
    rows.retain(|row| graphs.selection().shows(&row.ids));
    rows.sort_by_cached_key(|row| Reverse(row.bytes(graphs).map(|bytes| (bytes.cold, bytes.all))));
    rows
}

fn table(graphs: &Arc<Graphs>, rows: Vec<AllocationRow>) -> Table<Graphs, AllocationRow> {
    // The rows' notes need the same analysis, which is too costly to run while a row is drawn.
    let caveat = missed::has_predictions(graphs).then_some(missed::PREDICTED_NOTE);
    let name = Column::new(
        Kind::Sentence,
        "name",
        "Allocation, and its contexts' callers",
    );
    let remark = Column::text("note", "Note")
        .compared(Compared::Exactly)
        .for_people()
        .filtered();
    let table = Table::new(graphs, rows)
        .notes(Tone::Warning, caveat)
        .column(Column::size("cold_bytes", "Cold").bar(), |graphs, row| {
            row.bytes(graphs).map(|bytes| bytes.cold)
        })
        .column(Column::size("bytes", "Bytes").optional(), |graphs, row| {
            row.bytes(graphs).map(|bytes| bytes.all)
        })
        .column(Column::renumbered_id().for_people().filtered(), |_, row| {
            id_label(row)
        })
        .column(name, title)
        .column(remark, note)
        .column(Column::text("location", "Where").optional(), location)
        .column(Column::data("alloc_id"), |_, row| row.allocation)
        .column(Column::data("context_id"), |_, row| row.context)
        .column(Column::data("clones"), |_, row| row.clones.len())
        .column(
            Column::size("missed_bytes", "Missed").hidden_if(true),
            missed_bytes,
        )
        .column(Column::data("hashes").filtered(), hashes)
        .key(|_, row| key(row.allocation, row.context))
        .pairing_key(pairing_key)
        .emphasis(|graphs, row| graphs.selection().emphasis(&row.ids))
        .function(|graphs, row| graphs.node(row.node).function().cloned())
        .position(|graphs, row| graphs.node(row.node).position.clone())
        .link(link)
        .details(details);
    with_heading_and_keys(graphs, table, |_, row| KeyTargets {
        allocation: Some(row.allocation),
        context: row.context,
    })
}

/// The key of an allocation's row, or of that of one of its contexts.
pub fn key(allocation: AllocId, context: Option<ContextId>) -> String {
    format!("{allocation} {:?}", context.map(|id| id.0))
}

fn id_label(row: &AllocationRow) -> String {
    match row.context {
        Some(id) => format!("context {id}"),
        None => format!("alloc {}", row.allocation),
    }
}

fn title(graphs: &Graphs, row: &AllocationRow) -> String {
    match row.context_at() {
        Some(context) => contexts::title(graphs.graph(), context),
        None => graphs.node(row.node).title(),
    }
}

fn note(graphs: &Graphs, row: &AllocationRow) -> Value {
    let missed = missed_ids(graphs, row).map_or(0, |ids| ids.len());
    match (missed, row.context) {
        (0, None) => (!row.clones.is_empty())
            .then(|| counted(row.clones.len(), "clone"))
            .into(),
        (0, Some(_)) => row
            .known_context(graphs)
            .map(|context| context.types)
            .into(),
        (_, None) => Value::toned(format!("{missed} missed"), Tone::Bad),
        (_, Some(_)) => Value::toned("missed", Tone::Bad),
    }
}

fn location(graphs: &Graphs, row: &AllocationRow) -> Option<Position> {
    match row.context {
        Some(_) => None,
        None => graphs.node(row.node).position.clone(),
    }
}

/// The row's cold contexts that get no hint, or `None` if the stage does not show that.
fn missed_ids(graphs: &Graphs, row: &AllocationRow) -> Option<Vec<ContextId>> {
    let cold = graphs.cold_contexts()?;
    let is_missed = |id: &ContextId| {
        cold.get(id)
            .is_some_and(|context| context.result != CloningResult::Hinted)
    };
    Some(row.ids.iter().copied().filter(is_missed).collect())
}

/// The cold bytes that get no hint, or `None` if the row has no sizes or the stage does not show that.
fn missed_bytes(graphs: &Graphs, row: &AllocationRow) -> Option<u64> {
    row.bytes(graphs)?;
    let missed = graphs.graph().bytes(&missed_ids(graphs, row)?);
    Some(missed.map_or(0, |bytes| bytes.cold))
}

fn hashes(graphs: &Graphs, row: &AllocationRow) -> Option<Value> {
    let sizes = &row.known_context(graphs)?.sizes;
    Some(
        sizes
            .iter()
            .map(|size| Value::Id(size.full_stack_id))
            .collect(),
    )
}

fn pairing_key(graphs: &Graphs, row: &AllocationRow) -> PairingKey {
    match row.context_at() {
        Some(context) => contexts::pairing_key(graphs.graph(), context),
        None => node_details::pairing_key(graphs.node(row.node)),
    }
}

/// A context leads to its largest profiled context in Matches, or else to its diagram.
fn link(graphs: &Graphs, row: &AllocationRow) -> Option<Link> {
    let sizes = &row.known_context(graphs)?.sizes;
    if let Some(largest) = sizes.iter().max_by_key(|size| size.bytes)
        && let Some(link) = links::to_matches(graphs, largest.full_stack_id)
    {
        return Some(link);
    }
    links::to_context(graphs, row.context?).map(Link::View)
}

fn details(graphs: &Graphs, row: &AllocationRow) -> Details {
    match row.context_at() {
        Some(context) => contexts::details(graphs, context),
        None => node_details::details(graphs, row.node, DIAGRAM_VIEW),
    }
}
