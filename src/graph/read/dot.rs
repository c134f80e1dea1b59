//! The DOT that `-memprof-export-to-dot` writes for each stage, in the dialects of LLVM 19, 22 and ThinLTO.
//!
//! ```text
//! digraph "postbuild" {
//!     Node0xA [shape=record,tooltip="N0xA ContextIds: 1 2",fillcolor="cyan",label="{OrigId: Alloc0 NodeId: 1\nf -\> _Znam}"];
//!     Node0xB -> Node0xA[tooltip="ContextIds: (143 ids)",fillcolor="cyan",color="cyan"];
//! }
//! ```

use rustc_hash::FxHashMap;

use crate::graph::ids::Ids;
use crate::graph::model::{Blocker, Edge, Graph, Node, Types};
use crate::graph::stages::LLVM_STAGES;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::symbols::Name;

fn stage<'a>(input: &Input<'a>) -> Option<&'a str> {
    scan::lines_with(input.text, "digraph \"").find_map(|line| {
        line.trim_start()
            .strip_prefix("digraph \"")?
            .split('"')
            .next()
    })
}

pub fn probe(input: &Input) -> bool {
    stage(input).is_some_and(|stage| {
        LLVM_STAGES.contains(&stage)
            || input.has_line("ContextIds:", |line| line.contains("OrigId:"))
    })
}

/// The last value of an attribute: LLVM 19 repeats some.
fn attribute<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let (mut rest, mut found) = (list, None);
    while let Some((key, value)) = rest.split_once("=\"") {
        let mut is_escaped = false;
        let end = value.bytes().position(|byte| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = byte == b'\\';
                byte == b'"'
            }
        })?;
        found = Some(&value[..end])
            .filter(|_| key.rsplit([',', ' ']).next() == Some(name))
            .or(found);
        rest = &value[end + 1..];
    }
    found
}

fn types_and_ids(list: &str) -> Option<(Types, Ids, usize)> {
    let types = match attribute(list, "fillcolor")? {
        "brown1" | "lightpink" => Types::NOT_COLD,
        "cyan" | "lightskyblue" => Types::COLD,
        "mediumorchid1" | "magenta" => Types::BOTH,
        _ => Types::NONE,
    };
    let ids = attribute(list, "tooltip")?
        .split_once("ContextIds:")?
        .1
        .trim();
    if let Some(abbreviated) = ids.strip_prefix('(') {
        return Some((types, Ids::default(), scan::number(abbreviated)?.0));
    }
    let ids: Ids = ids
        .split_ascii_whitespace()
        .map(|id| id.parse().ok())
        .collect::<Option<_>>()?;
    let count = ids.len();
    Some((types, ids, count))
}

fn label_lines(label: &str) -> Vec<String> {
    let (mut lines, mut characters) = (vec![String::new()], label.chars());
    while let Some(character) = characters.next() {
        match (
            character,
            if character == '\\' {
                characters.next()
            } else {
                None
            },
        ) {
            (_, Some('n')) => lines.push(String::new()),
            (_, escaped) => lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.push(escaped.unwrap_or(character))),
        }
    }
    lines
}

fn node(list: &str, names: &mut FxHashMap<String, Name>) -> Option<Node> {
    let lines = label_lines(
        attribute(list, "label")?
            .strip_prefix('{')?
            .strip_suffix('}')?,
    );
    let head = lines[0].strip_prefix("OrigId: ")?;
    let (orig_id, rest) = scan::number(head.trim_start_matches("Alloc"))?;
    let mut name = |symbol: &str| {
        names
            .entry(symbol.into())
            .or_insert_with(|| Name::new(symbol))
            .clone()
    };
    let calls = lines[1..].iter().filter_map(|line| line.split_once(" ->"));
    let calls: Vec<_> = calls
        .map(|(caller, callee)| {
            (
                name(caller),
                Some(callee.trim())
                    .filter(|callee| !callee.is_empty())
                    .map(&mut name),
            )
        })
        .collect();
    let is_recursive = lines.iter().any(|line| line == "null call (recursive)");
    let (types, ids, id_count) = types_and_ids(list)?;
    Some(Node {
        id: rest
            .strip_prefix(" NodeId: ")
            .and_then(|id| id.parse().ok()),
        orig_id,
        is_allocation: head.starts_with("Alloc"),
        is_clone: attribute(list, "style").is_some_and(|style| style.contains("dashed")),
        blocker: calls.is_empty().then_some(if is_recursive {
            Blocker::Recursive
        } else {
            Blocker::Unexplained
        }),
        calls,
        types,
        ids,
        id_count,
        ..Node::default()
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Graph, Fault> {
    let mut graph = Graph {
        stage: stage(input).unwrap_or_default().into(),
        path: input.path.into(),
        ..Graph::default()
    };
    let (mut indices, mut edges, mut names, mut is_closed) = (
        FxHashMap::default(),
        Vec::new(),
        FxHashMap::default(),
        false,
    );
    for (number, line) in input
        .lines()
        .skip_while(|(_, line)| !line.contains("digraph \""))
    {
        if is_closed && line.trim_start().starts_with("digraph") {
            log.warn(
                FileLocation::Line(number),
                "only the first graph of a file is read; give each stage its own file",
            );
            break;
        }
        is_closed |= line.trim() == "}";
        let Some((head, list)) = line
            .split_once('[')
            .filter(|_| !is_closed && line.trim_start().starts_with("Node"))
        else {
            continue;
        };
        let is_read = match head.split_once("->") {
            Some((caller, callee)) => types_and_ids(list).map(|(types, ids, id_count)| {
                let is_back = attribute(list, "style") == Some("dotted");
                edges.push((
                    number,
                    caller.trim(),
                    callee.trim(),
                    Edge {
                        types,
                        ids,
                        id_count,
                        is_back,
                        ..Edge::default()
                    },
                ));
            }),
            None => node(list, &mut names).map(|node| {
                indices.insert(head.trim(), graph.nodes.len());
                graph.nodes.push(node);
            }),
        };
        if is_read.is_none() {
            log.skip(
                number,
                "expected a node or edge with its ContextIds, colour and label",
            );
        }
    }
    if !is_closed {
        log.warn(input.end(), "the graph is cut off here");
    }
    for (number, caller, callee, edge) in edges {
        match indices.get(caller).zip(indices.get(callee)) {
            Some((&caller, &callee)) => graph.add_edge(Edge {
                caller,
                callee,
                ..edge
            }),
            None => log.skip(number, "an edge of a node that the file does not have"),
        }
    }
    infer_abbreviated(&mut graph);
    log.records += graph.nodes.len() + graph.edges.len();
    Ok(graph)
}

/// A node holds the ids of all its edges, and its only callee edge holds all of its own.
fn infer_abbreviated(graph: &mut Graph) {
    let mut pending: Vec<usize> = (0..graph.nodes.len()).collect();
    let mut is_pending = vec![true; graph.nodes.len()];
    while let Some(index) = pending.pop() {
        is_pending[index] = false;
        let node = &mut graph.nodes[index];
        if node.ids.len() < node.id_count {
            node.ids = node
                .callers
                .iter()
                .chain(&node.callees)
                .flat_map(|&edge| graph.edges[edge].ids.iter().copied())
                .collect();
        }
        let [only] = node.callees[..] else { continue };
        let edge = &mut graph.edges[only];
        if edge.ids.len() < node.ids.len() && edge.id_count == node.id_count {
            edge.ids = node.ids.clone();
            pending.extend(
                Some(edge.callee)
                    .filter(|&callee| !std::mem::replace(&mut is_pending[callee], true)),
            );
        }
    }
}
