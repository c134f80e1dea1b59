//! One unit's graph of includes, and what would leave it with each of them.
//!
//! An include is a node between its two files, so that what it dominates can be asked.

use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, NodeFiltered};
use rustc_hash::FxHashMap;

use super::branches::BranchEvidence;
use super::directives::IncludeForm;
use super::files::FileId;
use super::search::{HeaderSearch, ResolvedIncludes, Target};
use super::unit_file::{Inclusion, UnitFile};
use super::unit_includes::UnitIncludes;

/// Whether the files on disk can be trusted to be what the compiler read. The worst comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceState {
    Read,
    Newer,
    /// Other ways to a header may be hidden, so a saving may be too high.
    Missing,
}

/// What removing one include would do to one unit.
pub struct UnitSaving {
    pub includer: FileId,
    pub header: FileId,
    pub lines: Vec<u32>,
    /// The time saved if every undecided `#if` is true.
    pub time: u64,
    /// The time saved if none is.
    pub time_at_most: u64,
    /// Whether the unit would no longer read the header, in the first of those cases and in the second.
    pub frees_header: bool,
    pub may_free_header: bool,
}

/// A file, an include, or the command line above them all.
#[derive(Default)]
struct IncludeNode {
    time: u64,
    /// It is an include under an `#if` that the traces do not decide.
    is_doubtful: bool,
}

/// An include in one of the project's files.
struct Candidate {
    node: NodeIndex,
    includer: FileId,
    header: FileId,
    lines: Vec<u32>,
}

/// The includes of one unit.
#[derive(Default)]
pub struct IncludeGraph {
    graph: DiGraph<IncludeNode, ()>,
    root: NodeIndex,
    nodes: FxHashMap<FileId, NodeIndex>,
    /// The files whose includes have yet to be added.
    waiting: Vec<FileId>,
    candidates: Vec<Candidate>,
    /// The files that could not be read or found, each with the node at which it was wanted.
    wanted: Vec<(NodeIndex, String)>,
    /// Those of them that the unit is sure to have read.
    pub missing: Vec<String>,
    pub newer: Vec<String>,
}

impl IncludeGraph {
    pub fn new(unit: &UnitIncludes, search: &mut HeaderSearch, evidence: &BranchEvidence) -> Self {
        let mut graph = IncludeGraph::default();
        graph.root = graph.graph.add_node(IncludeNode::default());
        for &file in unit.forced.iter().chain([&unit.source]) {
            let node = graph.node_of(file);
            graph.graph.add_edge(graph.root, node, ());
        }
        while let Some(file) = graph.waiting.pop() {
            let includes = search.resolve(unit, file);
            let unit_file = UnitFile::new(unit, file, search.files);
            graph.note_doubts(&unit_file, includes.as_ref());
            let may_hide_includes = includes
                .as_ref()
                .is_none_or(|known| known.directives.has_computed_include);
            for (header, inclusion) in unit_file.inclusions(includes.as_ref(), evidence) {
                // The trace may show an include that the file has since lost, or one from the command line.
                let can_be_cut =
                    unit_file.is_projects && (may_hide_includes || !inclusion.lines.is_empty());
                graph.add_include(&unit_file, header, inclusion, can_be_cut);
            }
        }
        if !graph.wanted.is_empty() {
            let certain = graph.dominance(|node| !node.is_doubtful).dominators;
            let wanted = std::mem::take(&mut graph.wanted).into_iter();
            let read = wanted.filter(|&(node, _)| certain.immediate_dominator(node).is_some());
            graph.missing = read.map(|(_, name)| name).collect();
        }
        graph
    }

    pub fn sources(&self) -> SourceState {
        if !self.missing.is_empty() {
            SourceState::Missing
        } else if !self.newer.is_empty() {
            SourceState::Newer
        } else {
            SourceState::Read
        }
    }

    fn node_of(&mut self, file: FileId) -> NodeIndex {
        *self.nodes.entry(file).or_insert_with(|| {
            self.waiting.push(file);
            self.graph.add_node(IncludeNode::default())
        })
    }

    fn note_doubts(&mut self, own: &UnitFile, includes: Option<&ResolvedIncludes>) {
        let file = &own.files[own.id];
        let Some(includes) = includes else {
            self.wanted.push((self.nodes[&own.id], file.path.clone()));
            return;
        };
        if !own.is_projects {
            return;
        }
        if own.unit.written.is_some() && file.modified > own.unit.written {
            self.newer.push(file.path.clone());
        }
        for (include, target) in includes.iter() {
            if target == Target::NotFound
                && include.form == IncludeForm::Quoted
                && include.branch.is_none()
            {
                self.wanted
                    .push((self.nodes[&own.id], include.name.clone()));
            }
        }
    }

    fn add_include(
        &mut self,
        includer: &UnitFile,
        header: FileId,
        inclusion: Inclusion,
        can_be_cut: bool,
    ) {
        let node = self.graph.add_node(IncludeNode {
            time: 0,
            is_doubtful: !inclusion.is_certain,
        });
        let from = self.node_of(includer.id);
        let to = self.node_of(header);
        self.graph.add_edge(from, node, ());
        self.graph.add_edge(node, to, ());
        // The time of a header that is read several times goes with each include, whatever the others do.
        let traced = includer.unit.traced.get(&header);
        let is_read_again = traced.is_some_and(|traced| traced.readings > 1);
        let bearer = &mut self.graph[if is_read_again { node } else { to }];
        bearer.time = bearer.time.saturating_add(inclusion.time);
        if can_be_cut {
            self.candidates.push(Candidate {
                node,
                includer: includer.id,
                header,
                lines: inclusion.lines,
            });
        }
    }

    /// One for each include of the project that this unit is sure to meet.
    pub fn savings(&self) -> Vec<UnitSaving> {
        let least = self.dominance(|_| true);
        let most = self.dominance(|node| !node.is_doubtful);
        let mut savings = Vec::new();
        for candidate in &self.candidates {
            let node = candidate.node;
            if most.dominators.immediate_dominator(node).is_none() {
                continue;
            }
            let header = self.nodes[&candidate.header];
            savings.push(UnitSaving {
                includer: candidate.includer,
                header: candidate.header,
                lines: candidate.lines.clone(),
                time: least.times[node.index()],
                time_at_most: most.times[node.index()],
                frees_header: least.dominators.immediate_dominator(header) == Some(node),
                may_free_header: most.dominators.immediate_dominator(header) == Some(node),
            });
        }
        savings
    }

    fn dominance(&self, is_kept: fn(&IncludeNode) -> bool) -> Dominance {
        let graph = NodeFiltered::from_fn(&self.graph, |node| is_kept(&self.graph[node]));
        let dominators = simple_fast(&graph, self.root);
        let mut times: Vec<u64> = self.graph.node_weights().map(|node| node.time).collect();
        // A node's dominator is above it in any depth-first search, and so is finished after it.
        let mut search = DfsPostOrder::new(&graph, self.root);
        while let Some(node) = search.next(&graph) {
            if let Some(above) = dominators.immediate_dominator(node) {
                times[above.index()] = times[above.index()].saturating_add(times[node.index()]);
            }
        }
        Dominance { dominators, times }
    }
}

/// Which nodes can be reached only through which.
struct Dominance {
    dominators: Dominators<NodeIndex>,
    /// For each node, the time of all that it dominates.
    times: Vec<u64>,
}
