//! The decision behind each inlined copy in one function, and the places of the decisions that left no copy.
//!
//! The nesting is always that of the debug information. A copy looks for its call among those of the nodes above it,
//! the nearest first. It has to look further than its parent where remarks nest otherwise: GCC names only the outermost
//! caller, and LLVM knows nothing of what rustc inlined before it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::pool::{Pool, WantedCopy};
use crate::binary::inlined::{CodeNodeId, CodeTree};
use crate::id::IdVec;
use crate::inlining::call_path::{CallPath, RootId};
use crate::inlining::forest::Forest;
use crate::inlining::model::Producer;
use crate::symbols::{Name, Position};

/// A copy looks for its call so many levels up. Real chains are far shorter.
const MOST_LEVELS_SEARCHED: usize = 64;

/// What the remarks add to one node of the code.
#[derive(Clone, Default)]
pub struct Explanation {
    /// The decision that made it. For the root it is the function's tree of remarks.
    pub call: Option<CallPath>,
    /// The calls in it that have no copy: misses, and inlines that left no instruction.
    pub rest: Vec<CallPath>,
    /// The successful inlines below it.
    pub size: u64,
    /// It was decided in another function, and came along when that was inlined.
    pub is_inherited: bool,
    /// It, or something below it, is not inherited.
    pub leads_to_own: bool,
}

/// One function's code with the remarks on it.
pub struct Pairing {
    pub nodes: IdVec<CodeNodeId, Explanation>,
    /// The first copy of each call that has one.
    pub copies: FxHashMap<CallPath, CodeNodeId>,
}

/// The trees of remarks from before any link, by their functions' symbols.
pub type Bodies = FxHashMap<Name, Vec<RootId>>;

/// The state of pairing one function.
struct PairingSearch<'a> {
    forest: &'a Forest,
    bodies: &'a Bodies,
    tree: &'a CodeTree,
    nodes: IdVec<CodeNodeId, Explanation>,
    /// The calls that the remarks list under each node.
    listed: FxHashMap<CodeNodeId, Pool>,
    /// The inlines of a node's own function. They explain what a link inherited, or a call that was inlined late.
    brought_along: FxHashMap<CodeNodeId, Pool>,
}

impl Pairing {
    pub fn new(forest: &Forest, bodies: &Bodies, tree: &CodeTree, root: Option<RootId>) -> Self {
        let mut search = PairingSearch {
            forest,
            bodies,
            tree,
            nodes: vec![Explanation::default(); tree.nodes.len()].into(),
            listed: FxHashMap::default(),
            brought_along: FxHashMap::default(),
        };
        if let Some(root) = root {
            search.explain(CodeNodeId::ROOT, CallPath::of_root(root));
        }
        // A call goes to the shallowest copy that fits it.
        let mut level: Vec<CodeNodeId> = tree.children(CodeNodeId::ROOT).collect();
        while !level.is_empty() {
            for &node in &level {
                if let Some(call) = search.find_call(node) {
                    search.explain(node, call);
                }
            }
            level = level.iter().flat_map(|&node| tree.children(node)).collect();
        }
        search.place_the_rest(root);
        search.finish(root)
    }
}

impl PairingSearch<'_> {
    fn explain(&mut self, node: CodeNodeId, call: CallPath) {
        let below = self.forest.children(&call);
        if !below.is_empty() {
            self.listed.insert(node, Pool::new(self.forest, below));
        }
        self.nodes[node].call = Some(call);
    }

    /// A miss comes last, since it may be of another call at the same place, as those of a destructor are.
    fn find_call(&mut self, node: CodeNodeId) -> Option<CallPath> {
        let (forest, tree) = (self.forest, self.tree);
        let copy = |holder| WantedCopy {
            tree,
            node,
            holder,
            wants_inline: true,
        };
        let holders = || tree.ancestors(node).take(MOST_LEVELS_SEARCHED);
        for holder in holders() {
            if let Some(pool) = self.listed.get_mut(&holder)
                && let Some(call) = pool.take(forest, copy(holder))
            {
                // GCC may have missed the call in its own function, and have inlined it once that was inlined.
                let parent = tree.nodes[node].parent;
                if holder != parent && forest.unit(&call).producer == Producer::Gcc {
                    self.take_miss(copy(parent));
                }
                return Some(call);
            }
        }
        holders()
            .find_map(|holder| self.body_of(holder)?.take(forest, copy(holder)))
            .or_else(|| holders().find_map(|holder| self.take_miss(copy(holder))))
    }

    fn take_miss(&mut self, copy: WantedCopy) -> Option<CallPath> {
        let wanted = WantedCopy {
            wants_inline: false,
            ..copy
        };
        self.listed.get_mut(&copy.holder)?.take(self.forest, wanted)
    }

    fn body_of(&mut self, node: CodeNodeId) -> Option<&mut Pool> {
        if !self.brought_along.contains_key(&node) {
            let mut inlines = self.forest.children(&self.root_of_body(node)?);
            inlines.retain(|call| self.forest.is_inlined(call));
            self.brought_along
                .insert(node, Pool::new(self.forest, inlines));
        }
        self.brought_along.get_mut(&node)
    }

    /// The tree of remarks of the function that a node is a copy of.
    fn root_of_body(&self, node: CodeNodeId) -> Option<CallPath> {
        let source = self.tree.function(node);
        let name = match &self.nodes[node].call {
            Some(call) => &self.forest.function(call).name,
            None => &source.name,
        };
        let mut roots = self
            .bodies
            .get(name)?
            .iter()
            .copied()
            .map(CallPath::of_root);
        roots.find(
            |root| match (&self.forest.caller(root).position, &source.position) {
                (Some(own), Some(other)) => own.file_name() == other.file_name(),
                _ => true,
            },
        )
    }

    /// Puts the calls that no copy took under their holders, unless they are of another function's tree.
    fn place_the_rest(&mut self, root: Option<RootId>) {
        let mut pools: Vec<_> = std::mem::take(&mut self.listed).into_iter().collect();
        pools.sort_by_key(|(holder, _)| *holder);
        let starts = FunctionStarts::of(self.tree);
        for (holder, pool) in pools {
            for call in pool.into_rest().filter(|call| Some(call.root) == root) {
                let miss = self.forest.decision(&call).filter(|call| !call.is_inlined);
                let inner = miss.and_then(|miss| starts.holder_of(miss.position.as_ref()?, holder));
                self.nodes[inner.unwrap_or(holder)].rest.push(call);
            }
        }
    }

    fn finish(self, root: Option<RootId>) -> Pairing {
        let PairingSearch {
            forest,
            tree,
            mut nodes,
            ..
        } = self;
        let mut copies = FxHashMap::default();
        for id in tree.calls() {
            nodes[id].is_inherited = match &nodes[id].call {
                Some(call) => Some(call.root) != root || forest.is_inherited(call),
                None => nodes[tree.nodes[id].parent].is_inherited,
            };
            if let Some(call) = &nodes[id].call {
                copies.entry(call.clone()).or_insert(id);
            }
        }
        for id in nodes.ids().rev() {
            let node = &mut nodes[id];
            for call in &node.rest {
                let inlines = forest
                    .size(call)
                    .saturating_add(forest.is_inlined(call).into());
                node.size = node.size.saturating_add(inlines);
                node.leads_to_own |= forest.leads_to_own(call);
            }
            node.leads_to_own |= !node.is_inherited;
            if id != CodeNodeId::ROOT {
                let (size, leads_to_own) = (node.size, node.leads_to_own);
                let parent = &mut nodes[tree.nodes[id].parent];
                parent.size = parent.size.saturating_add(size).saturating_add(1);
                parent.leads_to_own |= leads_to_own;
            }
        }
        Pairing { nodes, copies }
    }
}

/// The nodes of one tree, by the file and the line at which their functions start.
struct FunctionStarts<'a> {
    tree: &'a CodeTree,
    nodes: BTreeMap<(&'a str, u32), Vec<CodeNodeId>>,
}

impl<'a> FunctionStarts<'a> {
    fn of(tree: &'a CodeTree) -> Self {
        let mut nodes = BTreeMap::<_, Vec<_>>::new();
        for node in tree.calls() {
            if let Some(start) = &tree.function(node).position {
                nodes
                    .entry((start.file_name(), start.line))
                    .or_default()
                    .push(node);
            }
        }
        FunctionStarts { tree, nodes }
    }

    /// The one copy below `outer` that a call must be in, where it cannot be in the lines of `outer` itself.
    ///
    /// Debug information does not say where a function ends, so a call below the start of `outer` stays there.
    fn holder_of(&self, call: &Position, outer: CodeNodeId) -> Option<CodeNodeId> {
        let file = call.file_name();
        let start = self.tree.function(outer).position.as_ref()?;
        if start.file_name() == file && start.line <= call.line {
            return None;
        }
        let (_, copies) = self
            .nodes
            .range((file, 0)..=(file, call.line))
            .next_back()?;
        let first = copies.partition_point(|&copy| copy <= outer);
        let mut below = copies[first..]
            .iter()
            .take_while(|&&copy| self.tree.is_within(copy, outer));
        match (below.next(), below.next()) {
            (Some(&only), None) => Some(only),
            _ => None,
        }
    }
}
