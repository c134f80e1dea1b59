//! LLVM's `-memprof-dot-scope`, with its two ids: what is shown, and what is highlighted.

use super::ids::Ids;
use super::model::Graph;
use crate::view::Emphasis;

#[derive(clap::Args, Clone, Default)]
#[group(id = "graph")]
pub struct Options {
    #[command(flatten)]
    pub scope: Scope,
    /// Which of LLVM's stages to show, or `profile` [default: postbuild]
    #[arg(long, value_name = "NAME", help_heading = "Graph")]
    pub stage: Option<String>,
    /// Add demangled names, positions and sizes to the labels of --format dot
    #[arg(long, help_heading = "Graph")]
    pub readable: bool,
    /// LLVM's option of that name, for a graph built from IR [default: true]
    #[arg(
        long = "memprof-allow-recursive-callsites",
        value_name = "BOOL",
        help_heading = "Graph",
        hide_possible_values = true
    )]
    pub allows_recursion: Option<bool>,
}

#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct Scope {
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

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Extent {
    #[default]
    All,
    Alloc,
    Context,
}

/// A scope applied to one graph.
#[derive(Default)]
pub struct Selection {
    shown: Option<Ids>,
    highlighted: Option<Ids>,
}

impl Selection {
    /// As in LLVM, only nodes are asked: every edge between two shown nodes is shown.
    pub fn shows(&self, ids: &Ids) -> bool {
        self.shown.as_ref().is_none_or(|shown| shown.meets(ids))
    }

    pub fn emphasis(&self, ids: &Ids) -> Emphasis {
        self.highlighted
            .as_ref()
            .map_or(Emphasis::Normal, |chosen| {
                if chosen.meets(ids) {
                    Emphasis::Bright
                } else {
                    Emphasis::Dim
                }
            })
    }
}

fn no_such(kind: &str, wanted: u64, known: impl Iterator<Item = u64>, graph: &Graph) -> String {
    let mut near: Vec<u64> = known.collect();
    near.sort_by_key(|id| id.abs_diff(wanted));
    near.truncate(5);
    near.sort_unstable();
    let near = near
        .iter()
        .map(u64::to_string)
        .collect::<Vec<_>>()
        .join(", ");
    let caveat = if graph.is_abbreviated() {
        " (but this DOT abbreviates some id sets; load the IR)"
    } else {
        ""
    };
    format!(
        "the graph has no {kind} id {wanted}{caveat}; {}",
        if near.is_empty() {
            "it has none at all".into()
        } else {
            format!("the nearest are {near}")
        }
    )
}

impl Scope {
    pub fn select(self, graph: &Graph) -> Result<Selection, String> {
        let allocation = |id: u64| {
            let known = graph.allocations();
            known
                .contains_key(&id)
                .then(|| graph.ids_of(id))
                .ok_or_else(|| no_such("alloc", id, known.into_keys(), graph))
        };
        let context = |id: u64| {
            let known = u32::try_from(id)
                .ok()
                .filter(|id| graph.contexts.contains_key(id));
            known.map(|id| Ids::from_iter([id])).ok_or_else(|| {
                no_such(
                    "context",
                    id,
                    graph.contexts.keys().map(|&id| id.into()),
                    graph,
                )
            })
        };
        let (shown, highlighted) = match (self.extent, self.alloc_id, self.context_id) {
            (Extent::Alloc, None, _) => {
                Err("-memprof-dot-scope=alloc requires -memprof-dot-alloc-id")?
            }
            (Extent::Context, _, None) => {
                Err("-memprof-dot-scope=context requires -memprof-dot-context-id")?
            }
            (Extent::All, Some(_), Some(_)) => Err(
                "-memprof-dot-scope=all can't have both -memprof-dot-alloc-id and -memprof-dot-context-id",
            )?,
            (Extent::All, alloc, id) => {
                (None, alloc.map(allocation).or(id.map(context)).transpose()?)
            }
            (Extent::Alloc, Some(alloc), id) => {
                (Some(allocation(alloc)?), id.map(context).transpose()?)
            }
            (Extent::Context, _, Some(id)) => (Some(context(id)?), None),
        };
        Ok(Selection { shown, highlighted })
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
