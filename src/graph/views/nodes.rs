//! Nodes: drawn, and with their callers and callees.

use std::sync::Arc;

use super::{Graphs, allocations, missed};
use crate::graph::ids::Ids;
use crate::graph::lanes::{self, MOST_LANES, Rung};
use crate::graph::model::{Graph, Node, Types};
use crate::symbols::{Name, PairingKey};
use crate::view::format::size;
use crate::view::{
    Column, Compared, Details, Emphasis, Kind, Line, Link, Table, Tone, Value, View,
};

pub fn pairing_key(node: &Node) -> PairingKey {
    let exact = node
        .function()
        .map(|name| PairingKey::of_name(name).exact)
        .unwrap_or_default();
    PairingKey {
        exact,
        ..PairingKey::of_text(&node.title())
    }
    .at(node.position.clone())
}

/// LLVM's NodeId, or the place in the file where there is none.
pub fn number(graph: &Graph, node: usize) -> u32 {
    graph.nodes[node].id.unwrap_or(node as u32 + 1)
}

pub fn link(graph: &Graph, node: usize, view: &'static str) -> Link {
    Link::to_row(crate::graph::PANE, view, number(graph, node))
}

pub fn line(graph: &Graph, index: usize, view: &'static str) -> Line {
    let node = &graph.nodes[index];
    let (mark, tone) = if node.calls.is_empty() {
        ("✗ ", Tone::Bad)
    } else {
        ("  ", Tone::Plain)
    };
    let trail = format!(
        "{} {}",
        node.position
            .as_ref()
            .map(|at| at.brief())
            .unwrap_or_default(),
        node.types.word()
    );
    Line {
        function: node.function().cloned(),
        ..Line::item(node.title(), trail)
            .lead(mark, tone)
            .at(node.position.clone())
            .link(link(graph, index, view))
    }
}

/// What a key on a node acts on: its largest cold context within the scope, and that one's allocation.
fn chosen_ids(graphs: &Graphs, node: &Node) -> (Option<u64>, Option<u32>) {
    let graph = graphs.graph();
    let in_scope = node
        .ids
        .iter()
        .copied()
        .filter(|&id| graphs.selection().shows(&Ids::from_iter([id])));
    let weight = |&id: &u32| {
        (
            graph
                .contexts
                .get(&id)
                .map(|context| context.types == Types::COLD),
            graph.bytes(&[id]),
            std::cmp::Reverse(id),
        )
    };
    let context = in_scope.max_by_key(weight);
    (
        node.allocation
            .or_else(|| graph.contexts.get(&context?)?.allocation),
        context,
    )
}

pub fn details(graphs: &Graphs, index: usize, view: &'static str) -> Details {
    let graph = graphs.graph();
    let node = &graph.nodes[index];
    let mut details = node.function().map_or_else(
        || Details::titled(&node.title()),
        |name| Details::titled(name.readable()),
    );
    if let Some(blocker) = &node.blocker {
        details.push(Line::new(missed::describe(blocker).meaning, Tone::Bad).lead("✗ ", Tone::Bad));
    }
    details.field_if(
        "Calls",
        node.calls
            .first()
            .and_then(|call| call.1.as_ref())
            .map(Name::readable),
    );
    details.field_if("At", node.position.as_ref());
    details.field_if(
        "Bytes",
        graph
            .bytes(&node.ids)
            .map(|(all, cold)| format!("{}, {} cold", size(all), size(cold))),
    );
    details.field_if("Alloc id", node.allocation);
    details.field_if(
        "Stack id",
        Some(node.orig_id).filter(|&id| id != 0 && !node.is_allocation),
    );
    details.field_if(
        "Also",
        (node.calls.len() > 1).then(|| {
            format!(
                "{} more calls with the same inline chain",
                node.calls.len() - 1
            )
        }),
    );
    details.field_if(
        "Clone",
        node.is_clone
            .then_some("made to separate cold from not-cold callers"),
    );
    let neighbours = |edges: &[usize], is_caller: bool| {
        let ends = edges.iter().map(|&edge| {
            if is_caller {
                graph.edges[edge].caller
            } else {
                graph.edges[edge].callee
            }
        });
        ends.filter(|&end| graphs.selection().shows(&graph.nodes[end].ids))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|end| line(graph, end, view))
    };
    details.list("Callers", neighbours(&node.callers, true));
    details.list("Callees", neighbours(&node.callees, false));
    let heading = if node.ids.len() < node.id_count {
        format!("Contexts ({} of {} known)", node.ids.len(), node.id_count)
    } else {
        "Contexts".into()
    };
    details.list(
        heading,
        node.ids
            .iter()
            .map(|&id| allocations::context_line(graphs, id)),
    );
    details
}

/// The columns of a row that is a node, counting the contexts that `ids_of` gives.
fn columns<R: Send + Sync + 'static>(
    table: Table<Graphs, R>,
    view: &'static str,
    node_of: fn(&R) -> usize,
    ids_of: for<'a> fn(&'a Graph, &R) -> &'a Ids,
) -> Table<Graphs, R> {
    let get =
        move |graphs: &Graphs, row: &R| graphs.graph().nodes[node_of(row)].function().cloned();
    table
        .column(
            Column::text("type", "Type")
                .compared(Compared::AsVerdict)
                .filtered(),
            move |graphs, row| graphs.graph().nodes[node_of(row)].types,
        )
        .column(
            Column::size("cold_bytes", "Cold")
                .in_sentence(crate::view::InSentence::Titled)
                .optional(),
            move |graphs, row| {
                graphs
                    .graph()
                    .bytes(ids_of(graphs.graph(), row))
                    .map(|bytes| bytes.1)
            },
        )
        .column(
            Column::text("note", "Note")
                .for_people()
                .filtered()
                .optional(),
            move |graphs, row| {
                let node = &graphs.graph().nodes[node_of(row)];
                let allocation = node.allocation.map(|id| format!("alloc {id}"));
                let words: Vec<String> = allocation
                    .into_iter()
                    .chain(node.is_clone.then(|| "clone".into()))
                    .collect();
                node.blocker
                    .as_ref()
                    .map_or(words.join(" ").into(), |blocker| {
                        Value::toned(missed::describe(blocker).title, Tone::Bad)
                    })
            },
        )
        .column(
            Column::text("location", "Where").optional(),
            move |graphs, row| graphs.graph().nodes[node_of(row)].position.clone(),
        )
        .column(
            Column::size("bytes", "Bytes").optional(),
            move |graphs, row| {
                graphs
                    .graph()
                    .bytes(ids_of(graphs.graph(), row))
                    .map(|bytes| bytes.0)
            },
        )
        .column(
            Column::count("node_id", "Node")
                .in_sentence(crate::view::InSentence::Omitted)
                .compared(Compared::Not)
                .optional(),
            move |graphs, row| number(graphs.graph(), node_of(row)),
        )
        .column(Column::data("symbol").searched(), move |graphs, row| {
            get(graphs, row).map(|name| Value::text(name.symbol()))
        })
        .column(Column::data("orig_id").searched(), move |graphs, row| {
            Value::Id(graphs.graph().nodes[node_of(row)].orig_id)
        })
        .column(Column::data("alloc_id"), move |graphs, row| {
            graphs.graph().nodes[node_of(row)].allocation
        })
        .column(Column::data("clone"), move |graphs, row| {
            graphs.graph().nodes[node_of(row)].is_clone
        })
        .column(
            Column::data("cause").compared(Compared::AsVerdict),
            move |graphs, row| {
                graphs.graph().nodes[node_of(row)]
                    .blocker
                    .as_ref()
                    .map(|blocker| missed::describe(blocker).code)
            },
        )
        .column(Column::data("context_ids"), move |graphs, row| {
            Value::from_iter(ids_of(graphs.graph(), row).iter().copied())
        })
        .column(Column::data("callee_ids"), move |graphs, row| {
            let graph = graphs.graph();
            Value::from_iter(
                graph.nodes[node_of(row)]
                    .callees
                    .iter()
                    .map(|&edge| number(graph, graph.edges[edge].callee)),
            )
        })
        .key(move |graphs, row| number(graphs.graph(), node_of(row)).to_string())
        .emphasis(move |graphs, row| graphs.selection().emphasis(ids_of(graphs.graph(), row)))
        .pairing_key(move |graphs, row| pairing_key(&graphs.graph().nodes[node_of(row)]))
        .function(get)
        .position(move |graphs, row| graphs.graph().nodes[node_of(row)].position.clone())
        .details(move |graphs, row| details(graphs, node_of(row), view))
}

/// Says without bold or dim what is highlighted.
fn highlight_mark(graphs: &Graphs, node: usize) -> &'static str {
    if graphs.selection().emphasis(&graphs.graph().nodes[node].ids) == Emphasis::Bright {
        "*"
    } else {
        ""
    }
}

pub fn diagram(graphs: &Arc<Graphs>) -> View {
    let graph = graphs.graph();
    let is_shown: Vec<bool> = graph
        .nodes
        .iter()
        .map(|node| graphs.selection().shows(&node.ids))
        .collect();
    let (rungs, is_cut) = lanes::draw(graph, &is_shown);
    let table = Table::new(graphs, rungs)
        .notes(
            Tone::Faint,
            is_cut.then(|| format!("Only {MOST_LANES} lanes are drawn. Scope to an allocation (a) or a context (c).")),
        )
        .column(Column::text("highlighted", "").for_people(), |graphs, rung| highlight_mark(graphs, rung.node))
        .column(Column::new(Kind::Drawing, "drawing", "").for_people(), |_, rung| rung.drawing.clone())
        .column(Column::new(Kind::Sentence, "name", "Callers above, allocations ◆ below"), |graphs, rung| {
            let graph = graphs.graph();
            let loops: String = rung
                .loops_to
                .iter()
                .map(|&to| if to == rung.node { " ↻".into() } else { format!(" ↻ node {}", number(graph, to)) })
                .collect();
            graph.nodes[rung.node].title() + &loops
        })
        .link(|graphs, rung| Some(link(graphs.graph(), rung.node, "nodes")));
    let table = columns(
        table,
        "diagram",
        |rung: &Rung| rung.node,
        |graph, rung| &graph.nodes[rung.node].ids,
    );
    graphs
        .dress(table, |graphs, rung| {
            chosen_ids(graphs, &graphs.graph().nodes[rung.node])
        })
        .ordered_from(0)
        .finish()
}

struct Step {
    node: usize,
    /// The edge that led here, and whether it led to a caller.
    via: Option<(usize, bool)>,
    /// The nodes before this one, to stop at a cycle.
    trail: Vec<usize>,
}

pub fn neighbours(graphs: &Arc<Graphs>) -> View {
    let shown = graphs
        .graph()
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| graphs.selection().shows(&node.ids));
    let table = Table::new(
        graphs,
        shown.map(|(node, _)| Step {
            node,
            via: None,
            trail: Vec::new(),
        }),
    )
    .column(
        Column::text("highlighted", "").for_people(),
        |graphs, step| highlight_mark(graphs, step.node),
    )
    .column(
        Column::new(Kind::Sentence, "name", "Node, with callers ↑ and callees ↓"),
        |graphs, step| {
            let arrow = step
                .via
                .map_or("", |(_, is_caller)| if is_caller { "↑ " } else { "↓ " });
            format!(
                "{arrow}{}{}",
                graphs.graph().nodes[step.node].title(),
                if step.trail.contains(&step.node) {
                    " ↻ again"
                } else {
                    ""
                }
            )
        },
    )
    .children(|graphs, step| {
        let (graph, mut steps) = (graphs.graph(), Vec::new());
        let goes_on = |&is_caller: &bool| {
            step.via.is_none_or(|via| via.1 == is_caller) && !step.trail.contains(&step.node)
        };
        for is_caller in [true, false].into_iter().filter(goes_on) {
            for &edge in if is_caller {
                &graph.nodes[step.node].callers
            } else {
                &graph.nodes[step.node].callees
            } {
                let node = if is_caller {
                    graph.edges[edge].caller
                } else {
                    graph.edges[edge].callee
                };
                let next = || Step {
                    node,
                    via: Some((edge, is_caller)),
                    trail: [&step.trail[..], &[step.node]].concat(),
                };
                steps.extend(graphs.selection().shows(&graph.nodes[node].ids).then(next));
            }
        }
        steps
    })
    .is_walked(|_, _| false);
    let table = columns(
        table,
        "nodes",
        |step: &Step| step.node,
        |graph, step| {
            step.via.map_or(&graph.nodes[step.node].ids, |(edge, _)| {
                &graph.edges[edge].ids
            })
        },
    );
    graphs
        .dress(table, |graphs, step| {
            chosen_ids(graphs, &graphs.graph().nodes[step.node])
        })
        .finish()
}
