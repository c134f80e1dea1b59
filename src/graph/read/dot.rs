//! The DOT that `-memprof-export-to-dot` writes for each stage, in the dialects of LLVM 19, 22 and ThinLTO.
//!
//! ```text
//! digraph "postbuild" {
//!     Node0xA [shape=record,tooltip="N0xA ContextIds: 1 2",fillcolor="cyan",label="{OrigId: Alloc0 NodeId: 1\nf -\> _Znam}"];
//!     Node0xB -> Node0xA[tooltip="ContextIds: (143 ids)",fillcolor="cyan",color="cyan"];
//! }
//! ```

use rustc_hash::FxHashMap;

use crate::graph::alloc_types::AllocTypes;
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::model::{Blocker, ContextEdge, ContextNode, Graph, GraphNodeId, NodeCall};
use crate::graph::stage_name::StageName;
use crate::id::IdVec;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::symbols::Name;

const GRAPH_START: &str = "digraph \"";

pub fn probe(input: &Input) -> bool {
    if !input.may_have(GRAPH_START) {
        return false;
    }
    let Some(title) = title(input) else {
        return false;
    };
    StageName::parse(title).llvm_order().is_some()
        || input.has_line("ContextIds:", |line| line.contains("OrigId:"))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Graph, Fault> {
    let mut reader = DotReader::default();
    reader.graph.stage = StageName::parse(title(input).unwrap_or_default());
    reader.graph.path = input.path.into();
    let mut is_closed = false;
    for (number, line) in input
        .lines()
        .skip_while(|(_, line)| !line.contains(GRAPH_START))
    {
        let line = line.trim();
        if is_closed {
            if line.starts_with("digraph") {
                log.warn(
                    FileLocation::Line(number),
                    "only the first graph of a file is read; give each stage its own file",
                );
                break;
            }
        } else if line == "}" {
            is_closed = true;
        } else if line.starts_with("Node")
            && let Some((head, attributes)) = line.split_once('[')
            && reader.read_statement(number, head, attributes).is_none()
        {
            log.skip(
                number,
                "expected a node or edge with its ContextIds, colour and label",
            );
        }
    }
    if !is_closed {
        log.warn(input.end(), "the graph is cut off here");
    }
    let mut graph = reader.connect_edges(log);
    infer_abbreviated_ids(&mut graph);
    log.records += graph.nodes.len() + graph.edges.len();
    Ok(graph)
}

/// The name of the first graph in the file, which LLVM sets to the stage.
fn title<'a>(input: &Input<'a>) -> Option<&'a str> {
    scan::lines_with(input.text, GRAPH_START).find_map(|line| {
        let rest = line.trim_start().strip_prefix(GRAPH_START)?;
        rest.split('"').next()
    })
}

/// What has been read of a DOT so far.
#[derive(Default)]
struct DotReader<'a> {
    graph: Graph,
    /// By their names in the file, such as `Node0xA`.
    nodes: FxHashMap<&'a str, GraphNodeId>,
    edges: Vec<PendingEdge<'a>>,
    names: FxHashMap<String, Name>,
}

/// An edge that waits for the end of the file, since it may come before its nodes.
struct PendingEdge<'a> {
    line_number: usize,
    caller: &'a str,
    callee: &'a str,
    contexts: ListedContexts,
    is_back: bool,
}

impl<'a> DotReader<'a> {
    /// Reads a node or an edge from the text before and after its `[`. Returns `None` if it is malformed.
    fn read_statement(
        &mut self,
        line_number: usize,
        head: &'a str,
        attributes: &str,
    ) -> Option<()> {
        if let Some((caller, callee)) = head.split_once("->") {
            self.edges.push(PendingEdge {
                line_number,
                caller: caller.trim(),
                callee: callee.trim(),
                contexts: ListedContexts::parse(attributes)?,
                is_back: attribute(attributes, "style") == Some("dotted"),
            });
        } else {
            let node = self.parse_node(attributes)?;
            self.nodes.insert(head.trim(), self.graph.nodes.push(node));
        }
        Some(())
    }

    fn parse_node(&mut self, attributes: &str) -> Option<ContextNode> {
        let label = attribute(attributes, "label")?;
        let lines = label_lines(label.strip_prefix('{')?.strip_suffix('}')?);
        let head = lines[0].strip_prefix("OrigId: ")?;
        let (orig_id, rest) = scan::number(head.trim_start_matches("Alloc"))?;
        let calls: Vec<NodeCall> = lines[1..]
            .iter()
            .filter_map(|line| self.parse_call(line))
            .collect();
        let blocker = if !calls.is_empty() {
            None
        } else if lines.iter().any(|line| line == "null call (recursive)") {
            Some(Blocker::Recursive)
        } else {
            Some(Blocker::Unexplained)
        };
        let contexts = ListedContexts::parse(attributes)?;
        Some(ContextNode {
            llvm_id: rest
                .strip_prefix(" NodeId: ")
                .and_then(|id| id.parse().ok()),
            orig_id,
            is_allocation: head.starts_with("Alloc"),
            is_clone: attribute(attributes, "style").is_some_and(|style| style.contains("dashed")),
            blocker,
            calls,
            types: contexts.types,
            ids: contexts.ids,
            id_count: contexts.count,
            ..ContextNode::default()
        })
    }

    /// Parses `caller -> callee`. An indirect call has nothing after the arrow.
    fn parse_call(&mut self, line: &str) -> Option<NodeCall> {
        let (caller, callee) = line.split_once(" ->")?;
        let callee = callee.trim();
        Some(NodeCall {
            caller: self.intern(caller),
            callee: (!callee.is_empty()).then(|| self.intern(callee)),
        })
    }

    fn intern(&mut self, symbol: &str) -> Name {
        self.names
            .entry(symbol.into())
            .or_insert_with(|| Name::new(symbol))
            .clone()
    }

    fn connect_edges(mut self, log: &mut Log) -> Graph {
        for edge in self.edges {
            let (Some(&caller), Some(&callee)) =
                (self.nodes.get(edge.caller), self.nodes.get(edge.callee))
            else {
                log.skip(
                    edge.line_number,
                    "an edge of a node that the file does not have",
                );
                continue;
            };
            self.graph.add_edge(ContextEdge {
                caller,
                callee,
                types: edge.contexts.types,
                ids: edge.contexts.ids,
                id_count: edge.contexts.count,
                is_back: edge.is_back,
            });
        }
        self.graph
    }
}

/// What the colour and the tooltip of a node or edge say of its contexts.
struct ListedContexts {
    types: AllocTypes,
    /// Empty if the tooltip gives only their number.
    ids: ContextIds,
    count: usize,
}

impl ListedContexts {
    fn parse(attributes: &str) -> Option<Self> {
        let types = match attribute(attributes, "fillcolor")? {
            "brown1" | "lightpink" => AllocTypes::NotCold,
            "cyan" | "lightskyblue" => AllocTypes::Cold,
            "mediumorchid1" | "magenta" => AllocTypes::Both,
            _ => AllocTypes::None,
        };
        let (_, list) = attribute(attributes, "tooltip")?.split_once("ContextIds:")?;
        if let Some(abbreviated) = list.trim().strip_prefix('(') {
            let (count, _) = scan::number(abbreviated)?;
            return Some(ListedContexts {
                types,
                ids: ContextIds::default(),
                count,
            });
        }
        let words = list.trim().split_ascii_whitespace();
        let ids: ContextIds = words
            .map(|word| word.parse().ok().map(ContextId))
            .collect::<Option<_>>()?;
        let count = ids.len();
        Some(ListedContexts { types, ids, count })
    }
}

/// The last value of an attribute: LLVM 19 repeats some.
fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = attributes;
    let mut found = None;
    while let Some((before, value)) = rest.split_once("=\"") {
        let end = closing_quote(value)?;
        if before.rsplit([',', ' ']).next() == Some(name) {
            found = Some(&value[..end]);
        }
        rest = &value[end + 1..];
    }
    found
}

/// The offset of the first quote that no backslash escapes.
fn closing_quote(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate() {
        if is_escaped {
            is_escaped = false;
        } else if byte == b'\\' {
            is_escaped = true;
        } else if byte == b'"' {
            return Some(offset);
        }
    }
    None
}

/// Splits a label at each `\n` and removes its other escapes. There is always at least one line.
fn label_lines(label: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut characters = label.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            line.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => lines.push(std::mem::take(&mut line)),
            Some(escaped) => line.push(escaped),
            None => line.push(character),
        }
    }
    lines.push(line);
    lines
}

/// Recovers what it can of abbreviated id sets: a node holds the ids of all its edges, and its only callee edge
/// holds all of the node's.
fn infer_abbreviated_ids(graph: &mut Graph) {
    let mut pending: Vec<GraphNodeId> = graph.nodes.ids().collect();
    let mut is_pending: IdVec<GraphNodeId, bool> = vec![true; graph.nodes.len()].into();
    while let Some(id) = pending.pop() {
        is_pending[id] = false;
        let node = &mut graph.nodes[id];
        if node.ids.len() < node.id_count {
            let edges = node.callers.iter().chain(&node.callees);
            node.ids = edges
                .flat_map(|&edge| graph.edges[edge].ids.iter().copied())
                .collect();
        }
        let [only] = node.callees[..] else { continue };
        let edge = &mut graph.edges[only];
        if edge.ids.len() < node.ids.len() && edge.id_count == node.id_count {
            edge.ids = node.ids.clone();
            if !is_pending[edge.callee] {
                is_pending[edge.callee] = true;
                pending.push(edge.callee);
            }
        }
    }
}
