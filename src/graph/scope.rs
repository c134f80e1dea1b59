//! LLVM's `-memprof-dot-scope`, with its two ids: what is shown, and what is highlighted.

use super::context_ids::{ContextId, ContextIds};
use super::model::{AllocId, Graph, GraphNodeId};
use crate::error::{Error, Result};
use crate::id::IdVec;
use crate::view::Emphasis;

/// How many existing ids an error suggests in place of one that does not exist.
const SUGGESTED_IDS: usize = 5;

/// The part of a graph to show and the part to highlight, by the ids of one build.
#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct GraphScope {
    /// Show everything, or only the nodes of one allocation or context
    #[arg(
        long = "scope",
        value_name = "SCOPE",
        alias = "memprof-dot-scope",
        value_enum,
        default_value_t,
        help_heading = "Graph"
    )]
    pub extent: Extent,
    /// The allocation to scope to, or with --scope all to highlight
    #[arg(
        long,
        value_name = "N",
        alias = "memprof-dot-alloc-id",
        help_heading = "Graph"
    )]
    pub alloc_id: Option<u64>,
    /// The context to scope to, or with another scope to highlight
    #[arg(
        long,
        value_name = "N",
        alias = "memprof-dot-context-id",
        help_heading = "Graph"
    )]
    pub context_id: Option<u64>,
}

/// How much of the graph is shown. The variants have no docs, since clap would print them in the help.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Extent {
    #[default]
    All,
    Alloc,
    Context,
}

impl GraphScope {
    pub fn of_allocation(extent: Extent, allocation: AllocId) -> Self {
        GraphScope {
            extent,
            alloc_id: Some(allocation.0),
            context_id: None,
        }
    }

    pub fn of_context(extent: Extent, context: ContextId) -> Self {
        GraphScope {
            extent,
            alloc_id: None,
            context_id: Some(context.0.into()),
        }
    }

    /// Finds the contexts that the ids stand for. It refuses the combinations that LLVM refuses.
    pub fn select(self, graph: &Graph) -> Result<Selection> {
        let mut selection = Selection::default();
        match (self.extent, self.alloc_id, self.context_id) {
            (Extent::Alloc, None, _) => {
                return Err(Error::new(
                    "-memprof-dot-scope=alloc requires -memprof-dot-alloc-id",
                ));
            }
            (Extent::Context, _, None) => {
                return Err(Error::new(
                    "-memprof-dot-scope=context requires -memprof-dot-context-id",
                ));
            }
            (Extent::All, Some(_), Some(_)) => {
                return Err(Error::new(
                    "-memprof-dot-scope=all can't have both -memprof-dot-alloc-id and -memprof-dot-context-id",
                ));
            }
            (Extent::All, None, None) => {}
            (Extent::All, Some(allocation), None) => {
                selection.highlighted = Some(contexts_of_allocation(graph, allocation)?);
            }
            (Extent::All, None, Some(context)) => {
                selection.highlighted = Some(single_context(graph, context)?);
            }
            (Extent::Alloc, Some(allocation), context) => {
                selection.shown = Some(contexts_of_allocation(graph, allocation)?);
                if let Some(context) = context {
                    selection.highlighted = Some(single_context(graph, context)?);
                }
            }
            (Extent::Context, _, Some(context)) => {
                selection.shown = Some(single_context(graph, context)?);
            }
        }
        Ok(selection)
    }

    pub fn describe(self) -> String {
        match (self.extent, self.alloc_id, self.context_id) {
            (Extent::Context, _, Some(id)) => format!("context {id}"),
            (Extent::Alloc, Some(alloc), Some(id)) => {
                format!("alloc {alloc}, context {id} highlighted")
            }
            (Extent::Alloc, Some(alloc), None) => format!("alloc {alloc}"),
            (_, Some(alloc), _) => format!("all, alloc {alloc} highlighted"),
            (_, _, Some(id)) => format!("all, context {id} highlighted"),
            _ => "all".into(),
        }
    }
}

/// A scope applied to one graph.
#[derive(Default)]
pub struct Selection {
    /// `None` shows everything.
    shown: Option<ContextIds>,
    highlighted: Option<ContextIds>,
}

impl Selection {
    /// Whether a node with these contexts is shown. As in LLVM, every edge between two shown nodes is shown.
    pub fn shows(&self, ids: &ContextIds) -> bool {
        self.shown
            .as_ref()
            .is_none_or(|shown| shown.intersects(ids))
    }

    pub fn shows_context(&self, id: ContextId) -> bool {
        self.shown.as_ref().is_none_or(|shown| shown.has(id))
    }

    /// For each node of the graph, whether it is shown.
    pub fn shown_nodes(&self, graph: &Graph) -> IdVec<GraphNodeId, bool> {
        graph
            .nodes
            .iter()
            .map(|node| self.shows(&node.ids))
            .collect()
    }

    pub fn emphasis(&self, ids: &ContextIds) -> Emphasis {
        match &self.highlighted {
            None => Emphasis::Normal,
            Some(highlighted) if highlighted.intersects(ids) => Emphasis::Bright,
            Some(_) => Emphasis::Dim,
        }
    }
}

fn contexts_of_allocation(graph: &Graph, number: u64) -> Result<ContextIds> {
    let allocations = graph.allocations();
    match allocations.get(&AllocId(number)) {
        Some(nodes) => Ok(graph.ids_of_nodes(nodes)),
        None => {
            let known = allocations.keys().map(|id| id.0).collect();
            Err(no_such_id(graph, "alloc", number, known))
        }
    }
}

fn single_context(graph: &Graph, number: u64) -> Result<ContextIds> {
    if let Ok(id) = u32::try_from(number).map(ContextId)
        && graph.contexts.contains_key(&id)
    {
        return Ok(ContextIds::single(id));
    }
    let known = graph.contexts.keys().map(|id| id.0.into()).collect();
    Err(no_such_id(graph, "context", number, known))
}

fn no_such_id(graph: &Graph, kind: &str, wanted: u64, mut known: Vec<u64>) -> Error {
    known.sort_by_key(|id| id.abs_diff(wanted));
    known.truncate(SUGGESTED_IDS);
    known.sort_unstable();
    let nearest: Vec<String> = known.iter().map(u64::to_string).collect();
    let suggestion = if nearest.is_empty() {
        "it has none at all".into()
    } else {
        format!("the nearest are {}", nearest.join(", "))
    };
    let caveat = if graph.is_abbreviated() {
        " (but this DOT abbreviates some id sets; load the IR)"
    } else {
        ""
    };
    Error::new(format!(
        "the graph has no {kind} id {wanted}{caveat}; {suggestion}"
    ))
}
