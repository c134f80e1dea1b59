//! GCC's `.ci` files, from `-fcallgraph-info=su`.
//!
//! ```text
//! graph: { title: "a.c"
//! node: { title: "a.c:helper" label: "helper\na.c:4:21\n96 bytes (static)" }
//! node: { title: "fill" label: "fill\na.h:9:6" shape : ellipse }
//! edge: { sourcename: "a.c:helper" targetname: "fill" label: "a.c:4:51" }
//! ```
//!
//! Backslashes in a path are not escaped, so a label is searched and never split at every `\n`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::frames::model::{
    CallSite, CallTarget, Evidence, FrameRecord, QualifierList, RecordedCall, SymbolBinding,
};
use crate::input::{Fault, Input, Log};
use crate::symbols::{Name, Position};

const GRAPH_START: &str = "graph: { title: \"";
const NODE_START: &str = "node: { title: \"";
const EDGE_START: &str = "edge: { sourcename: \"";
const BEFORE_LABEL: &str = "\" label: \"";
const ITEM_END: &str = "\" }";

pub fn probe(input: &Input) -> bool {
    input.has_line(GRAPH_START, |line| {
        line.trim_start().starts_with(GRAPH_START)
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<FrameRecord>, Fault> {
    let source = Arc::from(input.path);
    let mut graphs = UnitGraphs::default();
    // Edges wait for the end of their graph, since one may come before the node that it leads to.
    let mut edges = Vec::new();
    for (number, line) in input.lines() {
        let line = line.trim();
        if let Some(title) = line.strip_prefix(GRAPH_START) {
            graphs.forget_unfinished_calls();
            graphs.unit = Some(title.trim_end_matches('"'));
        } else if let Some(text) = line.strip_prefix(NODE_START) {
            let is_declaration = text.ends_with("ellipse }");
            if !is_declaration && graphs.add_node(text, &source).is_none() {
                log.skip(number, "expected a node with a title and a label");
            }
        } else if let Some(text) = line.strip_prefix(EDGE_START) {
            edges.push((number, text));
        } else if line == "}" && graphs.unit.is_some() {
            for (number, text) in edges.drain(..) {
                if graphs.add_edge(text).is_none() {
                    log.skip(number, "expected an edge from a function defined here");
                    graphs.forget_calls_of_source(text);
                }
            }
            graphs.finish_unit();
        }
    }
    if graphs.unit.is_some() {
        graphs.forget_unfinished_calls();
        log.warn(
            input.end(),
            "the graph is cut off; its sizes are used and its calls are not",
        );
    }
    log.records += graphs.records.len();
    Ok(graphs.records)
}

/// The name of a symbol. GCC puts a `*` before one that the source gives with `asm("name")`.
fn symbol_name(title: &str) -> Name {
    Name::new(title.strip_prefix('*').unwrap_or(title))
}

/// The graphs of a file as far as they are read, one for each translation unit.
#[derive(Default)]
struct UnitGraphs<'a> {
    records: Vec<FrameRecord>,
    /// How many of the records are from graphs that were read to their end.
    finished: usize,
    /// The title of the graph that is being read.
    unit: Option<&'a str>,
    /// The indices of the other records, by the titles of their nodes.
    by_title: FxHashMap<&'a str, usize>,
}

impl<'a> UnitGraphs<'a> {
    /// Adds the function that a node defines. Returns `None` if the node is malformed.
    fn add_node(&mut self, text: &'a str, source: &Arc<str>) -> Option<()> {
        let (title, label) = text.strip_suffix(ITEM_END)?.split_once(BEFORE_LABEL)?;
        let local_name = self.local_name(title);
        let name = symbol_name(local_name.unwrap_or(title));
        let mut record = FrameRecord {
            binding: match local_name {
                Some(_) => SymbolBinding::LocalOrWeak,
                None => SymbolBinding::Strong,
            },
            calls: Some(Vec::new()),
            ..FrameRecord::new(name, None, Evidence::CallGraphInfo, source)
        };
        let mut name_and_position = label;
        if let Some((before, after)) = label.split_once(" bytes (")
            && let Some((start, bytes)) = before.rsplit_once("\\n")
        {
            name_and_position = start;
            record.bytes = Some(bytes.parse().ok()?);
            if let Some(list) = after.split(')').next().and_then(QualifierList::parse) {
                record.qualifier = Some(list.qualifier);
                record.ignores_assembly = list.ignores_assembly;
            }
        }
        if let Some((_, rest)) = name_and_position.split_once("\\n") {
            record.position = rest.split("\\n0 dynamic").next().map(Position::parse);
        }
        self.by_title.insert(title, self.records.len());
        self.records.push(record);
        Some(())
    }

    /// Adds the call that an edge stands for. Returns `None` if it is malformed, or its caller is unknown.
    fn add_edge(&mut self, text: &str) -> Option<()> {
        let (caller, rest) = text.split_once("\" targetname: \"")?;
        let caller = *self.by_title.get(caller.trim_end_matches('"'))?;
        let rest = rest.strip_suffix(ITEM_END)?;
        let (callee, site) = match rest.split_once(BEFORE_LABEL) {
            Some((callee, label)) => (callee, Some(CallSite::Source(Position::parse(label)))),
            None => (rest, None),
        };
        let target = match self.by_title.get(callee) {
            Some(&index) => CallTarget::sibling(caller, index),
            None if callee == "__indirect_call" => CallTarget::Indirect,
            None => CallTarget::Symbol(symbol_name(self.local_name(callee).unwrap_or(callee))),
        };
        if let Some(calls) = &mut self.records[caller].calls {
            calls.push(RecordedCall {
                target,
                site,
                in_code: None,
            });
        }
        Some(())
    }

    /// The name in a title of the form `UNIT:NAME`, which static and weak functions have.
    fn local_name<'t>(&self, title: &'t str) -> Option<&'t str> {
        title
            .strip_prefix(self.unit.unwrap_or_default())?
            .strip_prefix(':')
    }

    fn finish_unit(&mut self) {
        self.finished = self.records.len();
        self.unit = None;
        self.by_title = FxHashMap::default();
    }

    /// Marks as unknown the calls of the function that a damaged edge starts at.
    fn forget_calls_of_source(&mut self, edge: &str) {
        let title = edge.split('"').next().unwrap_or_default();
        if let Some(&caller) = self.by_title.get(title) {
            self.records[caller].calls = None;
        }
    }

    /// Marks as unknown the calls in a graph without an end. Any function may have lost some, and would look bounded.
    fn forget_unfinished_calls(&mut self) {
        for record in &mut self.records[self.finished..] {
            record.calls = None;
        }
    }
}
