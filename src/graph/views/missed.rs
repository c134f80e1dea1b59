//! Missed cold bytes, by the node that blocks them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Graphs, SCOPE_CONTEXT, allocations, nodes};
use crate::graph::ids::Ids;
use crate::graph::missed::Fate;
use crate::graph::model::{Blocker, Graph};
use crate::symbols::PairingKey;
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Finding, Kind, Line, Link, Table, Tone, Value, View};

pub struct Cause {
    /// Part of the command-line contract.
    pub code: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    remedy: &'static str,
}

pub fn describe(blocker: &Blocker) -> Cause {
    let (code, title, meaning, remedy) = match blocker {
        Blocker::Indirect(_) => (
            "indirect-call",
            "indirect call",
            "A virtual call, or one through a pointer: LLVM cannot point it at a clone.",
            "Devirtualize it, or use ThinLTO with a PGO profile, which lets MemProf promote the call.",
        ),
        Blocker::Outside => (
            "outside-module",
            "outside the module",
            "No call here has this frame's stack id: it lies outside the module, did not match the profile, or lost its !callsite when it was optimized.",
            "Compile that code with the profile and link it with LTO. If it is here, match the IR from before optimization.",
        ),
        Blocker::AmbiguousTailCall(..) => (
            "ambiguous-tail-call",
            "ambiguous tail call",
            "Tail calls hid frames from the profile, and several chains of them lead to the profiled callee.",
            "Profile a binary built with -fno-optimize-sibling-calls.",
        ),
        Blocker::OtherCallee(..) => (
            "other-callee",
            "other callee",
            "The call goes to another function than the profile saw, and no single chain of tail calls links the two.",
            "Profile a binary built with -fno-optimize-sibling-calls, from the same source.",
        ),
        Blocker::OtherChain => (
            "inline-chain",
            "inline chain differs",
            "This frame is in the module, but only inlined along other calls than this context took.",
            "Link the module that has the other copy of this function.",
        ),
        Blocker::Recursive => (
            "recursive",
            "recursive",
            "The frame occurs twice in one stack.",
            "Leave -memprof-allow-recursive-callsites on.",
        ),
        Blocker::Unexplained => (
            "null-call",
            "null call",
            "The node has no call, and this DOT does not say why.",
            "Load the IR, or the poststackupdate DOT.",
        ),
    };
    Cause {
        code,
        title,
        meaning,
        remedy,
    }
}

pub fn cause(graph: &Graph, fate: Fate) -> Option<Cause> {
    match fate {
        Fate::Hinted => None,
        Fate::Blocked(node) => graph.nodes[node].blocker.as_ref().map(describe),
        Fate::Inseparable => Some(Cause {
            code: "inseparable",
            title: "not separated",
            meaning: "No node lacks its call, but cloning cannot part it from not-cold contexts, as happens in recursion.",
            remedy: "If most bytes are cold, -memprof-cloning-cold-threshold hints the whole allocation.",
        }),
    }
}

struct Row {
    /// The blocking node, or the allocation's where there is none.
    node: usize,
    fate: Fate,
    /// Each with its allocation's node.
    contexts: Vec<(u32, usize)>,
    bytes: Option<u64>,
    is_context: bool,
}

fn row(
    graph: &Graph,
    node: usize,
    fate: Fate,
    mut contexts: Vec<(u32, usize)>,
    is_context: bool,
) -> Row {
    contexts.sort_by_cached_key(|&(id, _)| (Reverse(graph.bytes(&[id])), id));
    let bytes = graph
        .bytes(&contexts.iter().map(|context| context.0).collect::<Vec<_>>())
        .map(|bytes| bytes.1);
    Row {
        node,
        fate,
        contexts,
        bytes,
        is_context,
    }
}

fn rows(graphs: &Graphs) -> Vec<Row> {
    let mut groups = BTreeMap::<usize, (Fate, Vec<_>)>::new();
    for (&id, &(allocation, fate)) in graphs.fates().into_iter().flatten() {
        if fate != Fate::Hinted && graphs.selection().shows(&Ids::from_iter([id])) {
            groups
                .entry(if let Fate::Blocked(node) = fate {
                    node
                } else {
                    allocation
                })
                .or_insert((fate, Vec::new()))
                .1
                .push((id, allocation));
        }
    }
    let mut rows: Vec<Row> = groups
        .into_iter()
        .map(|(node, (fate, contexts))| row(graphs.graph(), node, fate, contexts, false))
        .collect();
    rows.sort_by_key(|row| Reverse((row.bytes, row.contexts.len())));
    rows
}

fn title(graphs: &Graphs, row: &Row) -> String {
    let (graph, (id, allocation)) = (graphs.graph(), row.contexts[0]);
    let name = |node: usize| graph.nodes[node].function().map(|name| name.brief());
    if row.is_context {
        return format!(
            "context {id}: {} {}",
            name(allocation).unwrap_or_default(),
            allocations::context_title(graphs, allocation, id)
        );
    }
    // A frame without a call is known only by its neighbours.
    let node = &graph.nodes[row.node];
    let neighbour = |edges: &[usize]| {
        edges
            .iter()
            .map(|&edge| &graph.edges[edge])
            .find(|edge| edge.ids.has(id))
    };
    let called = neighbour(&node.callers)
        .and_then(|edge| graph.nodes[edge.caller].calls.first()?.1.as_ref());
    match (
        name(row.node),
        called,
        neighbour(&node.callees).and_then(|edge| name(edge.callee)),
    ) {
        (None, Some(called), Some(callee)) => format!("{} → {callee}", called.brief()),
        (None, None, Some(callee)) => format!("a caller of {callee}"),
        _ => node.title(),
    }
}

pub fn findings(graphs: &Graphs) -> Vec<Finding> {
    let (Some(fates), rows) = (graphs.fates(), rows(graphs)) else {
        return Vec::new();
    };
    let graph = graphs.graph();
    let Some((first, cause)) = rows
        .first()
        .and_then(|first| Some((first, cause(graph, first.fate)?)))
    else {
        let text = if graph.nodes.is_empty() {
            "The graph is empty".into()
        } else {
            format!(
                "Nothing blocks any of {}",
                counted(fates.len(), "cold context")
            )
        };
        return vec![Finding::new(
            Tone::Plain,
            text,
            Link::to_view(crate::graph::PANE, "allocations"),
        )];
    };
    let ids: Vec<u32> = rows
        .iter()
        .flat_map(|row| &row.contexts)
        .map(|context| context.0)
        .collect();
    let amount = graph
        .bytes(&ids)
        .map_or(counted(ids.len(), "cold context"), |bytes| {
            format!("{} of cold memory", size(bytes.1))
        });
    vec![Finding::new(
        Tone::Warning,
        format!(
            "No hint for {amount}; most at {} ({})",
            title(graphs, first),
            cause.title
        ),
        Link::to_view(crate::graph::PANE, "missed"),
    )]
}

pub fn view(graphs: &Arc<Graphs>) -> View {
    let table = Table::new(graphs, rows(graphs))
        .column(Column::size("cold_bytes", "Cold").bar(), |_, row| row.bytes)
        .column(
            Column::text("why", "Cause")
                .compared(Compared::AsVerdict)
                .for_people()
                .filtered(),
            |graphs, row| {
                cause(graphs.graph(), row.fate)
                    .filter(|_| !row.is_context)
                    .map(|cause| Value::toned(cause.title, Tone::Bad))
            },
        )
        .column(
            Column::new(Kind::Sentence, "name", "Blocking node, and its contexts"),
            title,
        )
        .column(
            Column::text("location", "Where").optional(),
            |graphs, row| {
                graphs.graph().nodes[row.node]
                    .position
                    .clone()
                    .filter(|_| !row.is_context)
            },
        )
        .column(Column::data("cause"), |graphs, row| {
            cause(graphs.graph(), row.fate).map(|cause| cause.code)
        })
        .column(Column::data("message"), |graphs, row| {
            cause(graphs.graph(), row.fate)
                .map(|cause| format!("{} {}", cause.meaning, cause.remedy))
        })
        .column(Column::data("node_id"), |graphs, row| {
            graphs.graph().nodes[row.node].id
        })
        .column(Column::data("context_ids"), |_, row| {
            Value::from_iter(row.contexts.iter().map(|context| context.0))
        })
        .children(|graphs, parent| {
            let contexts = parent.contexts.iter().filter(|_| !parent.is_context);
            contexts
                .map(|&context| {
                    row(
                        graphs.graph(),
                        parent.node,
                        parent.fate,
                        vec![context],
                        true,
                    )
                })
                .collect()
        })
        .pairing_key(|graphs, row| match row.contexts[0] {
            (id, allocation) if row.is_context => {
                allocations::context_lineage(graphs, allocation, id)
            }
            _ => PairingKey::of_text(&title(graphs, row))
                .at(graphs.graph().nodes[row.node].position.clone()),
        })
        .is_walked(|_, _| false)
        .link(|graphs, row| {
            Some(Link::View(
                crate::view::ViewLink::new(crate::graph::PANE, "diagram")
                    .row(nodes::number(graphs.graph(), row.node))
                    .after(crate::view::legacy::stringly::<Graphs>(
                        SCOPE_CONTEXT.id,
                        row.contexts[0].0,
                    )),
            ))
        })
        .function(|graphs, row| graphs.graph().nodes[row.node].function().cloned())
        .position(|graphs, row| graphs.graph().nodes[row.node].position.clone())
        .details(|graphs, row| {
            let (id, allocation) = row.contexts[0];
            let mut details = allocations::context_details(graphs, allocation, id);
            let remedy = cause(graphs.graph(), row.fate)
                .map(|cause| Line::new(cause.remedy, Tone::Plain).lead("  ", Tone::Plain));
            details.lines.splice(2..2, remedy);
            if row.is_context {
                details
            } else {
                Details {
                    lines: [
                        Details::titled(&title(graphs, row)).lines,
                        details.lines.split_off(1),
                    ]
                    .concat(),
                }
            }
        });
    let table = graphs.dress(table, |graphs, row| {
        (
            graphs.graph().nodes[row.contexts[0].1].allocation,
            Some(row.contexts[0].0),
        )
    });
    match graphs.fates() {
        None => table.when_empty(
            "This stage cannot tell what is blocked. That needs IR with !memprof, or a DOT from postbuild on.",
        ),
        Some(_) if graphs.graph().nodes.is_empty() => table,
        Some(_) => table.when_empty("Nothing blocks a cold context in this scope."),
    }
    .finish()
}
