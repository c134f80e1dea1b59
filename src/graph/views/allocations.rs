//! Allocations and their contexts.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Graphs, SCOPE_CONTEXT, missed, nodes};
use crate::graph::ids::Ids;
use crate::graph::missed::Fate;
use crate::graph::model::Types;
use crate::llvm::ir::ContextSize;
use crate::symbols::PairingKey;
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Kind, Line, Link, Table, Tone, Value, View};

pub struct Row {
    allocation: u64,
    /// The allocation's node, or the clone that this context is on.
    node: usize,
    clones: usize,
    context: Option<u32>,
    ids: Ids,
}

/// The callers along a context, nearest first, from the one that parts it from the other temperature.
pub fn context_title(graphs: &Graphs, node: usize, id: u32) -> String {
    let graph = graphs.graph();
    let name = |&edge: &usize| {
        graph.nodes[graph.edges[edge].caller]
            .function()
            .map_or("?".into(), |name| name.brief())
    };
    let path = graph.path(node, id);
    let is_parted = |&edge: &usize| graph.edges[edge].types != Types::BOTH;
    let shared = path
        .iter()
        .position(is_parted)
        .filter(|&shared| shared > 1)
        .unwrap_or(0);
    let shown = path.iter().skip(shared).take(8).map(name);
    let names = (shared > 0)
        .then(|| "…".into())
        .into_iter()
        .chain(shown)
        .chain((path.len() > shared + 8).then(|| "…".into()));
    names
        .map(|name| format!("‹ {name}"))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Every call along a context, since ids are each build's own.
pub fn context_lineage(graphs: &Graphs, node: usize, id: u32) -> PairingKey {
    let graph = graphs.graph();
    // A DOT has no lines, so there only the temperature tells two contexts through the same functions apart.
    let exact = graph
        .contexts
        .get(&id)
        .map(|context| context.types.word().into())
        .unwrap_or_default();
    let mut pairing_key = PairingKey {
        exact,
        ..PairingKey::default()
    };
    for node in std::iter::once(node).chain(
        graph
            .path(node, id)
            .into_iter()
            .map(|edge| graph.edges[edge].caller),
    ) {
        let call = nodes::pairing_key(&graph.nodes[node]);
        // What is known of a node without a call depends on what else is loaded.
        pairing_key.name.extend([
            if graph.nodes[node].calls.is_empty() {
                "?"
            } else {
                &call.name
            },
            " ‹ ",
        ]);
        pairing_key.order.extend(call.order);
    }
    pairing_key
}

pub fn context_line(graphs: &Graphs, id: u32) -> Line {
    let graph = graphs.graph();
    let types = graph
        .contexts
        .get(&id)
        .map_or(Types::NONE, |context| context.types);
    let trail = format!(
        "{} {}",
        types.word(),
        graph
            .bytes(&[id])
            .map(|bytes| size(bytes.0))
            .unwrap_or_default()
    );
    Line::item(format!("context {id}"), trail).link(Link::View(
        crate::view::ViewLink::new(crate::graph::PANE, "diagram").after(
            crate::view::legacy::stringly::<Graphs>(SCOPE_CONTEXT.id, id),
        ),
    ))
}

/// Its largest profiled context, in Matches.
pub fn in_matches(graphs: &Graphs, sizes: &[ContextSize]) -> Option<Link> {
    let ContextSize {
        full_stack_id: hash,
        ..
    } = sizes
        .iter()
        .max_by_key(|size| size.bytes)
        .filter(|_| !graphs.stages.inputs.contexts.is_empty())?;
    Some(Link::to_row(crate::memprof::PANE, "contexts", hash))
}

pub fn context_details(graphs: &Graphs, node: usize, id: u32) -> Details {
    let graph = graphs.graph();
    let context = graph.contexts.get(&id).cloned().unwrap_or_default();
    let bytes = graph
        .bytes(&[id])
        .map_or(String::new(), |bytes| format!(", {}", size(bytes.0)));
    let mut details = Details::titled(&format!("Context {id}: {}{bytes}", context.types.word()));
    if let Some(cause) = graphs
        .fates()
        .and_then(|fates| missed::cause(graph, fates.get(&id)?.1))
    {
        details.push(
            Line::new(
                format!("It gets no cold hint. {}", cause.meaning),
                Tone::Bad,
            )
            .lead("✗ ", Tone::Bad),
        );
    }
    details.field_if(
        "Copy of",
        context.original.map(|original| {
            format!("context {original}, made because two functions inline the same calls")
        }),
    );
    let path = graph
        .path(node, id)
        .into_iter()
        .map(|edge| graph.edges[edge].caller);
    details.lines.extend(
        std::iter::once(node)
            .chain(path)
            .map(|node| nodes::line(graph, node, "diagram")),
    );
    let profiled = |size_of: &ContextSize| {
        Line::item(size_of.full_stack_id.to_string(), size(size_of.bytes))
            .link(in_matches(graphs, &[*size_of]))
    };
    details.list(
        "Profiled contexts, by full hash",
        context.sizes.iter().map(profiled),
    );
    details
}

fn allocations(graphs: &Graphs) -> Vec<Row> {
    let graph = graphs.graph();
    let row = |(allocation, nodes): (u64, Vec<usize>)| {
        let ids = nodes
            .iter()
            .flat_map(|&node| graph.nodes[node].ids.iter().copied())
            .collect();
        Row {
            allocation,
            node: nodes[0],
            clones: nodes.len() - 1,
            context: None,
            ids,
        }
    };
    graph.allocations().into_iter().map(row).collect()
}

fn contexts(graphs: &Graphs, parent: &Row) -> Vec<Row> {
    let nodes = &graphs.graph().nodes;
    let clones: Vec<usize> = (0..if parent.clones > 0 { nodes.len() } else { 0 })
        .filter(|&node| nodes[node].allocation == Some(parent.allocation))
        .collect();
    let row = |&id: &u32| {
        let node = clones
            .iter()
            .copied()
            .find(|&node| nodes[node].ids.has(id))
            .unwrap_or(parent.node);
        Row {
            allocation: parent.allocation,
            node,
            clones: 0,
            context: Some(id),
            ids: Ids::from_iter([id]),
        }
    };
    parent
        .ids
        .iter()
        .filter(|_| parent.context.is_none())
        .map(row)
        .collect()
}

fn rank(graphs: &Graphs, mut rows: Vec<Row>) -> Vec<Row> {
    rows.retain(|row| graphs.selection().shows(&row.ids));
    rows.sort_by_cached_key(|row| {
        Reverse(
            graphs
                .graph()
                .bytes(&row.ids)
                .map(|(all, cold)| (cold, all)),
        )
    });
    rows
}

pub fn ranked(graphs: &Arc<Graphs>) -> View {
    let rows = rank(graphs, allocations(graphs));
    let lacks_sizes = !rows.is_empty()
        && graphs
            .graph()
            .contexts
            .values()
            .all(|context| context.sizes.is_empty());
    table(graphs, rows)
        .notes(Tone::Faint, lacks_sizes.then_some("No sizes are known. Compile with -mllvm -memprof-report-hinted-sizes, or load that report or the profile."))
        .children(|graphs, row| rank(graphs, contexts(graphs, row)))
        .has_children(|_, row| row.context.is_none())
        .finish()
}

/// The picker: every id, whatever the scope.
pub fn ids(graphs: &Arc<Graphs>) -> View {
    let with_contexts = |row: Row| {
        let contexts = contexts(graphs, &row);
        std::iter::once(row).chain(contexts)
    };
    table(
        graphs,
        allocations(graphs)
            .into_iter()
            .flat_map(with_contexts)
            .collect(),
    )
    .summary("Every id: / finds one, a or c scopes to it, A or m highlights it")
    .finish()
}

fn table(graphs: &Arc<Graphs>, rows: Vec<Row>) -> Table<Graphs, Row> {
    let missed_ids = |graphs: &Graphs, row: &Row| {
        let fates = graphs.fates()?;
        Some(
            row.ids
                .iter()
                .copied()
                .filter(|id| fates.get(id).is_some_and(|fate| fate.1 != Fate::Hinted))
                .collect::<Vec<_>>(),
        )
    };
    let table = Table::new(graphs, rows)
        .column(Column::size("cold_bytes", "Cold").bar(), |graphs, row| {
            graphs.graph().bytes(&row.ids).map(|bytes| bytes.1)
        })
        .column(Column::size("bytes", "Bytes").optional(), |graphs, row| {
            graphs.graph().bytes(&row.ids).map(|bytes| bytes.0)
        })
        .column(Column::renumbered_id().for_people().filtered(), |_, row| {
            row.context
                .map_or(format!("alloc {}", row.allocation), |id| {
                    format!("context {id}")
                })
        })
        .column(
            Column::new(
                Kind::Sentence,
                "name",
                "Allocation, and its contexts' callers",
            ),
            |graphs, row| {
                row.context.map_or_else(
                    || graphs.graph().nodes[row.node].title(),
                    |id| context_title(graphs, row.node, id),
                )
            },
        )
        .column(
            Column::text("note", "Note")
                .compared(Compared::Exactly)
                .for_people()
                .filtered(),
            move |graphs, row| match (
                missed_ids(graphs, row).unwrap_or_default().len(),
                row.context,
            ) {
                (0, None) => (row.clones > 0)
                    .then(|| counted(row.clones, "clone"))
                    .into(),
                (0, Some(id)) => graphs
                    .graph()
                    .contexts
                    .get(&id)
                    .map(|context| context.types)
                    .into(),
                (_, Some(_)) => Value::toned("missed", Tone::Bad),
                (count, None) => Value::toned(format!("{count} missed"), Tone::Bad),
            },
        )
        .column(
            Column::text("location", "Where").optional(),
            |graphs, row| {
                graphs.graph().nodes[row.node]
                    .position
                    .clone()
                    .filter(|_| row.context.is_none())
            },
        )
        .column(Column::data("alloc_id"), |_, row| row.allocation)
        .column(Column::data("context_id"), |_, row| row.context)
        .column(Column::data("clones"), |_, row| row.clones)
        .column(
            Column::size("missed_bytes", "Missed").hidden_if(true),
            move |graphs, row| {
                graphs
                    .graph()
                    .bytes(&row.ids)
                    .and(missed_ids(graphs, row))
                    .map(|ids| graphs.graph().bytes(&ids).map_or(0, |bytes| bytes.1))
            },
        )
        .column(Column::data("hashes").filtered(), |graphs, row| {
            row.context
                .and_then(|id| graphs.graph().contexts.get(&id))
                .map(|context| {
                    Value::from_iter(
                        context
                            .sizes
                            .iter()
                            .map(|size| Value::Id(size.full_stack_id)),
                    )
                })
        })
        .key(|_, row| format!("{} {:?}", row.allocation, row.context))
        .pairing_key(|graphs, row| match row.context {
            Some(id) => context_lineage(graphs, row.node, id),
            None => nodes::pairing_key(&graphs.graph().nodes[row.node]),
        })
        .emphasis(|graphs, row| graphs.selection().emphasis(&row.ids))
        .function(|graphs, row| graphs.graph().nodes[row.node].function().cloned())
        .position(|graphs, row| graphs.graph().nodes[row.node].position.clone())
        .link(|graphs, row| {
            let id = row.context?;
            in_matches(graphs, &graphs.graph().contexts.get(&id)?.sizes).or(Some(Link::View(
                crate::view::ViewLink::new(crate::graph::PANE, "diagram").after(
                    crate::view::legacy::stringly::<Graphs>(SCOPE_CONTEXT.id, id),
                ),
            )))
        })
        .details(|graphs, row| {
            row.context.map_or_else(
                || nodes::details(graphs, row.node, "diagram"),
                |id| context_details(graphs, row.node, id),
            )
        });
    graphs.dress(table, |_, row| (Some(row.allocation), row.context))
}
