//! The writer of DOT in LLVM's dialect, with its colours and highlight attributes.
//!
//! It follows what `-memprof-export-to-dot` does in LLVM's `MemProfContextDisambiguation.cpp`.

use std::fmt;
use std::io::{Result, Write};

use super::alloc_types::AllocTypes;
use super::context_ids::ContextIds;
use super::model::{Blocker, ContextEdge, ContextNode, Graph, GraphNodeId};
use super::scope::Selection;
use crate::id::Id;
use crate::view::Emphasis;
use crate::view::format::inert;

/// From this many ids on, LLVM gives only their number.
const ABBREVIATED_FROM: usize = 100;

/// What the labels of nodes hold.
#[derive(Clone, Copy, PartialEq)]
pub enum DotLabels {
    AsLlvm,
    /// Demangled names, positions and sizes follow LLVM's lines.
    Readable,
}

pub fn write(
    out: &mut dyn Write,
    graph: &Graph,
    selection: &Selection,
    labels: DotLabels,
) -> Result<()> {
    let title = escape(graph.stage.as_str());
    writeln!(out, "digraph \"{title}\" {{\n\tlabel=\"{title}\";\n")?;
    let is_shown = selection.shown_nodes(graph);
    for (id, node) in graph.nodes.entries() {
        if !is_shown[id] {
            continue;
        }
        let label = label(graph, node, labels);
        write_node(out, id, node, &label, selection.emphasis(&node.ids))?;
        for &edge in &node.callees {
            let edge = &graph.edges[edge];
            if is_shown[edge.callee] {
                write_edge(out, edge, selection.emphasis(&edge.ids))?;
            }
        }
    }
    writeln!(out, "}}")
}

fn write_node(
    out: &mut dyn Write,
    id: GraphNodeId,
    node: &ContextNode,
    label: &str,
    emphasis: Emphasis,
) -> Result<()> {
    let name = address(id);
    let ids = Tooltip {
        ids: &node.ids,
        count: node.id_count,
    };
    let font = if emphasis == Emphasis::Bright {
        "fontsize=\"30\","
    } else {
        ""
    };
    let fill = colour(node.types, emphasis);
    let style = if node.is_clone {
        "color=\"blue\",style=\"filled,bold,dashed\""
    } else {
        "style=\"filled\""
    };
    writeln!(
        out,
        "\tNode{name:#x} [shape=record,tooltip=\"N{name:#x} {ids}\",{font}fillcolor=\"{fill}\",{style},label=\"{{{label}}}\"];"
    )
}

fn write_edge(out: &mut dyn Write, edge: &ContextEdge, emphasis: Emphasis) -> Result<()> {
    let caller = address(edge.caller);
    let callee = address(edge.callee);
    let ids = Tooltip {
        ids: &edge.ids,
        count: edge.id_count,
    };
    let fill = colour(edge.types, emphasis);
    let dotted = if edge.is_back {
        ",style=\"dotted\""
    } else {
        ""
    };
    let weight = if emphasis == Emphasis::Bright {
        ",penwidth=\"2.0\",weight=\"2\""
    } else {
        ""
    };
    writeln!(
        out,
        "\tNode{caller:#x} -> Node{callee:#x}[tooltip=\"{ids}\",fillcolor=\"{fill}\",color=\"{fill}\"{dotted}{weight}];"
    )
}

/// The number that stands where LLVM writes a node's address.
fn address(node: GraphNodeId) -> usize {
    node.index() + 1
}

fn colour(types: AllocTypes, emphasis: Emphasis) -> &'static str {
    match (types, emphasis) {
        (AllocTypes::NotCold, Emphasis::Dim) => "lightpink",
        (AllocTypes::NotCold, _) => "brown1",
        (AllocTypes::Cold, Emphasis::Dim) => "lightskyblue",
        (AllocTypes::Cold, _) => "cyan",
        (AllocTypes::Both, Emphasis::Bright) => "magenta",
        (AllocTypes::Both, _) => "mediumorchid1",
        (AllocTypes::None, _) => "gray",
    }
}

/// The context ids of a node or edge, as its tooltip lists them.
struct Tooltip<'a> {
    ids: &'a ContextIds,
    count: usize,
}

impl fmt::Display for Tooltip<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("ContextIds:")?;
        if self.count >= ABBREVIATED_FROM {
            return write!(formatter, " ({} ids)", self.count);
        }
        for id in self.ids.iter() {
            write!(formatter, " {id}")?;
        }
        Ok(())
    }
}

fn label(graph: &Graph, node: &ContextNode, labels: DotLabels) -> String {
    let kind = if node.is_allocation { "Alloc" } else { "" };
    let mut lines = vec![match node.llvm_id {
        Some(id) => format!("OrigId: {kind}{} NodeId: {id}", node.orig_id),
        None => format!("OrigId: {kind}{}", node.orig_id),
    }];
    for call in &node.calls {
        let callee = call.callee.as_ref().map_or("", |callee| callee.symbol());
        lines.push(format!("{} -> {callee}", call.caller.symbol()));
    }
    match node.blocker {
        Some(Blocker::Recursive) => lines.push("null call (recursive)".into()),
        Some(_) => lines.push("null call (external)".into()),
        None => {}
    }
    if labels == DotLabels::Readable {
        lines.push(node.title());
        if let Some(position) = &node.position {
            lines.push(position.brief());
        }
        if let Some(bytes) = graph.bytes(&node.ids) {
            lines.push(bytes.to_string());
        }
    }
    let escaped: Vec<String> = lines.iter().map(|line| escape(line)).collect();
    escaped.join("\\n")
}

/// Escapes text for a quoted record label.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in inert(text).chars() {
        match character {
            '\\' | '"' | '{' | '}' | '<' | '>' | '|' => {
                escaped.push('\\');
                escaped.push(character);
            }
            // Graphviz would read `&name;` as an entity.
            '&' => escaped.push_str("&amp;"),
            _ => escaped.push(character),
        }
    }
    escaped
}
