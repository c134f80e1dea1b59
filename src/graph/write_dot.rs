//! DOT in LLVM's dialect, with its colours and highlight attributes.

use std::io::{Result, Write};

use super::ids::Ids;
use super::model::{Blocker, Graph, Node, Types};
use super::scope::Selection;
use crate::view::Emphasis;
use crate::view::format::{inert, size};

fn colour(types: Types, emphasis: Emphasis) -> &'static str {
    match (types, emphasis) {
        (Types::NOT_COLD, Emphasis::Dim) => "lightpink",
        (Types::NOT_COLD, _) => "brown1",
        (Types::COLD, Emphasis::Dim) => "lightskyblue",
        (Types::COLD, _) => "cyan",
        (Types::BOTH, Emphasis::Bright) => "magenta",
        (Types::BOTH, _) => "mediumorchid1",
        _ => "gray",
    }
}

fn tooltip(ids: &Ids, count: usize) -> String {
    if count >= 100 {
        format!("ContextIds: ({count} ids)")
    } else {
        ids.iter().fold("ContextIds:".into(), |text, id| {
            text + " " + &id.to_string()
        })
    }
}

/// For a quoted record label. Graphviz would also read `&name;` as an entity.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in inert(text).chars() {
        escaped
            .extend(matches!(character, '\\' | '"' | '{' | '}' | '<' | '>' | '|').then_some('\\'));
        escaped.push(character);
        escaped.push_str(if character == '&' { "amp;" } else { "" });
    }
    escaped
}

fn label(graph: &Graph, node: &Node, is_readable: bool) -> String {
    let id = node.id.map_or(String::new(), |id| format!(" NodeId: {id}"));
    let mut lines = vec![format!(
        "OrigId: {}{}{id}",
        if node.is_allocation { "Alloc" } else { "" },
        node.orig_id
    )];
    lines.extend(node.calls.iter().map(|(caller, callee)| {
        format!(
            "{} -> {}",
            caller.symbol(),
            callee.as_ref().map_or("", |callee| callee.symbol())
        )
    }));
    lines.extend(node.blocker.as_ref().map(|blocker| {
        format!(
            "null call ({})",
            if *blocker == Blocker::Recursive {
                "recursive"
            } else {
                "external"
            }
        )
    }));
    if is_readable {
        lines.push(node.title());
        lines.extend(node.position.as_ref().map(|position| position.brief()));
        lines.extend(
            graph
                .bytes(&node.ids)
                .map(|(all, cold)| format!("{}, {} cold", size(all), size(cold))),
        );
    }
    lines
        .iter()
        .map(|line| escape(line))
        .collect::<Vec<_>>()
        .join("\\n")
}

pub fn write(
    out: &mut dyn Write,
    graph: &Graph,
    selection: &Selection,
    is_readable: bool,
) -> Result<()> {
    writeln!(
        out,
        "digraph \"{0}\" {{\n\tlabel=\"{0}\";\n",
        escape(&graph.stage)
    )?;
    let is_shown: Vec<bool> = graph
        .nodes
        .iter()
        .map(|node| selection.shows(&node.ids))
        .collect();
    for (index, node) in graph
        .nodes
        .iter()
        .enumerate()
        .filter(|&(index, _)| is_shown[index])
    {
        let (name, emphasis) = (index + 1, selection.emphasis(&node.ids));
        let font = if emphasis == Emphasis::Bright {
            "fontsize=\"30\","
        } else {
            ""
        };
        let style = if node.is_clone {
            "color=\"blue\",style=\"filled,bold,dashed\""
        } else {
            "style=\"filled\""
        };
        let (ids, fill, label) = (
            tooltip(&node.ids, node.id_count),
            colour(node.types, emphasis),
            label(graph, node, is_readable),
        );
        writeln!(
            out,
            "\tNode{name:#x} [shape=record,tooltip=\"N{name:#x} {ids}\",{font}fillcolor=\"{fill}\",{style},label=\"{{{label}}}\"];"
        )?;
        for edge in node
            .callees
            .iter()
            .map(|&edge| &graph.edges[edge])
            .filter(|edge| is_shown[edge.callee])
        {
            let emphasis = selection.emphasis(&edge.ids);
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
            let (callee, ids, fill) = (
                edge.callee + 1,
                tooltip(&edge.ids, edge.id_count),
                colour(edge.types, emphasis),
            );
            writeln!(
                out,
                "\tNode{name:#x} -> Node{callee:#x}[tooltip=\"{ids}\",fillcolor=\"{fill}\",color=\"{fill}\"{dotted}{weight}];"
            )?;
        }
    }
    writeln!(out, "}}")
}
