//! Every graph that the inputs give. A DOT has no sizes, positions or causes; it gets them from the other inputs.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::build::{self, has_contexts};
use super::model::{Blocker, Context, Graph, Node, Types};
use super::read::hinted_sizes::HintLine;
use crate::llvm::ir::Mib;
use crate::memprof::{self, Inputs};
use crate::symbols::without_clone_suffix;

/// In the order that LLVM goes through them.
pub const LLVM_STAGES: [&str; 7] =
    ["prestackupdate", "beforestackfixup", "poststackupdate", "postbuild", "cloned", "aftermerge", "clonefuncassign"];

/// Stack ids, with the full hash and the bytes.
type SizedStack = (Vec<u64>, (u64, u64));

enum Origin {
    Ir,
    Dot(Graph),
    Profile,
}

pub struct Stage {
    pub name: String,
    origin: Origin,
    graph: OnceLock<Graph>,
}

impl Stage {
    /// Before `postbuild`, whether a node has a call is not settled.
    pub fn is_early(&self) -> bool {
        LLVM_STAGES[..3].contains(&self.name.as_str())
    }

    pub fn is_of_profile(&self) -> bool {
        matches!(self.origin, Origin::Profile)
    }

    fn dot(&self) -> Option<&Graph> {
        if let Origin::Dot(dot) = &self.origin { Some(dot) } else { None }
    }
}

pub struct Stages {
    /// In LLVM's order; of several with one name, the best first.
    pub all: Vec<Stage>,
    pub inputs: Arc<Inputs>,
    pub hints: Vec<HintLine>,
    matching: memprof::Options,
    pub allows_recursion: bool,
}

impl Stages {
    pub fn new(inputs: Arc<Inputs>, dots: Vec<Graph>, hints: Vec<HintLine>, matching: memprof::Options) -> Self {
        let stage = |name: &str, origin| Stage { name: name.into(), origin, graph: OnceLock::new() };
        let mut all: Vec<Stage> = dots.into_iter().map(|dot| stage(&dot.stage.clone(), Origin::Dot(dot))).collect();
        all.extend(inputs.modules.iter().any(has_contexts).then(|| stage("postbuild", Origin::Ir)));
        all.extend((!inputs.contexts.is_empty()).then(|| stage("profile", Origin::Profile)));
        // A whole DOT has LLVM's own numbers for duplicate ids, so it beats the IR; an abbreviated one does not.
        all.sort_by_cached_key(|stage| {
            let rank = stage
                .dot()
                .map_or((1, 0), |dot| (if dot.is_abbreviated() { 2 } else { 0 }, usize::MAX - dot.nodes.len()));
            (LLVM_STAGES.iter().position(|name| *name == stage.name).unwrap_or(usize::MAX), rank)
        });
        Stages { all, inputs, hints, matching, allows_recursion: true }
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|stage| stage.name == name)
    }

    pub fn graph(&self, stage: usize) -> &Graph {
        self.all[stage].graph.get_or_init(|| match &self.all[stage].origin {
            Origin::Ir => {
                let stacks = OnceLock::new();
                build::from_ir(&self.inputs.modules, self.allows_recursion, |mib| self.sizes_from_profile(mib, &stacks))
            }
            Origin::Profile => build::from_profile(&self.inputs, &self.matching),
            Origin::Dot(dot) => self.complete(dot.clone()),
        })
    }

    /// A MIB's stack is the start of those of the contexts that it stands for.
    fn sizes_from_profile(&self, mib: &Mib, sorted: &OnceLock<Vec<SizedStack>>) -> Vec<(u64, u64)> {
        let sorted = sorted.get_or_init(|| {
            let ids: Vec<u64> = self.inputs.profile.frames.iter().map(|frame| frame.site.stack_id()).collect();
            let ids_of = |stack| self.inputs.profile.stack(stack).iter().map(|frame| ids[frame.0 as usize]).collect();
            let mut stacks: Vec<SizedStack> = self
                .inputs
                .contexts
                .iter()
                .map(|context| (ids_of(context.stack), (context.id, context.counters.bytes)))
                .collect();
            stacks.sort_unstable();
            stacks
        });
        let from = sorted.partition_point(|(ids, _)| *ids < mib.stack_ids);
        sorted[from..].iter().take_while(|(ids, _)| ids.starts_with(&mib.stack_ids)).map(|&(_, size)| size).collect()
    }

    /// The other stages of the same run.
    fn siblings<'a>(&'a self, dot: &'a Graph) -> impl Iterator<Item = &'a Graph> {
        let run = |path: &'a str| path.rsplit_once("ccg.").map_or("", |(prefix, _)| prefix);
        self.all.iter().filter_map(Stage::dot).filter(move |other| run(&other.path) == run(&dot.path))
    }

    fn complete(&self, mut graph: Graph) -> Graph {
        self.find_allocations(&mut graph);
        let parts = graph
            .nodes
            .iter()
            .map(|node| (&node.ids, node.types))
            .chain(graph.edges.iter().map(|edge| (&edge.ids, edge.types)));
        let mut contexts = std::collections::BTreeMap::<u32, Context>::new();
        for (&id, types) in parts.flat_map(|(ids, types)| ids.iter().map(move |id| (id, types))) {
            let context = contexts.entry(id).or_default();
            context.types = if types == Types::BOTH { context.types } else { types };
        }
        for node in graph.nodes.iter().filter(|node| node.is_allocation) {
            node.ids.iter().for_each(|&id| contexts.entry(id).or_default().allocation = node.allocation);
        }
        graph.contexts = contexts;
        if let Some(built) = self.all.iter().position(|stage| matches!(stage.origin, Origin::Ir)) {
            borrow_from_ir(&mut graph, self.graph(built));
        }
        self.explain_null_calls(&mut graph);
        // Ids mean something only within one link, whose report most likely lies beside its DOT.
        let folder = |path: &str| std::path::Path::new(path).parent().map(ToOwned::to_owned);
        let numbered = || self.hints.iter().filter(|line| line.context_id.is_some());
        let report = numbered()
            .find(|line| folder(&line.path) == folder(&graph.path))
            .or(numbered().next())
            .map(|line| &line.path);
        for line in numbered().filter(|line| Some(&line.path) == report) {
            if let Some(context) = line.context_id.and_then(|id| graph.contexts.get_mut(&id)) {
                context.types = Types::of(line.is_cold);
                context.sizes.extend(line.hash.filter(|size| !context.sizes.contains(size)));
            }
        }
        if graph.is_abbreviated() {
            graph.notes.push("LLVM abbreviated the larger id sets in this DOT, so a scope may lack nodes. Exact scoping needs the IR.".into());
        }
        graph
    }

    /// Every clone of an allocation is labelled `Alloc0`; its ids and its label tell where it came from.
    fn find_allocations(&self, graph: &mut Graph) {
        let is_original = |node: &&Node| node.is_allocation && !node.is_clone;
        let mut by_id = FxHashMap::default();
        for node in self.siblings(graph).flat_map(|sibling| &sibling.nodes).filter(is_original) {
            by_id.extend(node.ids.iter().map(|&id| (id, node.orig_id)));
        }
        let function = |node: &Node| node.calls.first().map(|call| without_clone_suffix(call.0.symbol()).to_owned());
        let originals: Vec<_> =
            graph.nodes.iter().filter(is_original).map(|node| (function(node), node.orig_id)).collect();
        for node in graph.nodes.iter_mut().filter(|node| node.is_allocation) {
            let (own, first) = (function(node), node.ids.first().map_or(u64::MAX, |&id| id.into()));
            let by_label =
                || originals.iter().filter(|(other, id)| *other == own && *id < first).map(|(_, id)| *id).max();
            node.allocation = if node.is_clone {
                node.ids.iter().find_map(|id| by_id.get(id).copied()).or_else(by_label)
            } else {
                Some(node.orig_id)
            };
        }
    }

    /// At `poststackupdate` a node still has the call that it later loses.
    fn explain_null_calls(&self, graph: &mut Graph) {
        let Some(earlier) = self.siblings(graph).find(|sibling| sibling.stage == "poststackupdate") else { return };
        let calls: FxHashMap<_, _> =
            earlier.nodes.iter().map(|node| ((node.id, node.orig_id), node.calls.first().cloned())).collect();
        for node in graph.nodes.iter_mut().filter(|node| node.blocker == Some(Blocker::Unexplained)) {
            node.blocker = Some(match calls.get(&(node.id, node.orig_id)).cloned() {
                None => Blocker::Unexplained,
                Some(None) => Blocker::Outside,
                Some(Some((caller, None))) => Blocker::Indirect(caller),
                Some(Some((caller, Some(callee)))) => Blocker::OtherCallee(caller, callee),
            });
        }
    }
}

fn borrow_from_ir(graph: &mut Graph, built: &Graph) {
    let label = |node: &Node| node.calls.first().map(|call| without_clone_suffix(call.0.symbol()).to_owned());
    let callee = |node: &Node| {
        node.calls.first().and_then(|call| call.1.as_ref()).map(|name| without_clone_suffix(name.symbol()).to_owned())
    };
    let by_stack_id: FxHashMap<u64, &Node> = built
        .nodes
        .iter()
        .filter(|node| !node.is_allocation && node.orig_id != 0)
        .map(|node| (node.orig_id, node))
        .collect();
    let mut by_call: FxHashMap<_, Vec<&Node>> = FxHashMap::default();
    built.nodes.iter().for_each(|node| {
        by_call.entry((label(node), callee(node).filter(|_| !node.is_allocation))).or_default().push(node)
    });
    // ThinLTO numbers the same program differently.
    let allocations = built.allocations();
    let is_alike = |node: &Node| {
        node.allocation
            .and_then(|id| allocations.get(&id))
            .is_some_and(|same| label(&built.nodes[same[0]]) == label(node))
    };
    let has_same_ids = graph.nodes.iter().filter(|node| node.is_allocation).all(is_alike);
    for node in &mut graph.nodes {
        let alike =
            by_call.get(&(label(node), callee(node).filter(|_| !node.is_allocation))).map_or(&[][..], Vec::as_slice);
        let by_ids = || {
            alike
                .iter()
                .find(|other| alike.len() == 1 || (has_same_ids && other.ids.meets(&node.ids)))
                .filter(|_| !node.calls.is_empty() || has_same_ids)
        };
        if let Some(twin) = by_stack_id.get(&node.orig_id).filter(|_| !node.is_allocation).or_else(by_ids) {
            node.position = twin.position.clone();
            node.blocker = node
                .blocker
                .take()
                .map(|own| twin.blocker.clone().filter(|_| own == Blocker::Unexplained).unwrap_or(own));
        }
    }
    for (id, context) in graph.contexts.iter_mut().filter(|_| has_same_ids) {
        if let Some(known) = built.contexts.get(id).filter(|known| known.original.is_none()) {
            *context = known.clone();
        }
    }
}
