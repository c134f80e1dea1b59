//! One stage of the graph, from whatever source. An edge runs from caller to callee.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;

use super::alloc_types::AllocTypes;
use super::context_ids::{ContextId, ContextIds};
use super::stage_name::StageName;
use crate::id::{Id, IdVec, define_id};
use crate::llvm::ir::ContextSize;
use crate::symbols::{Name, Position, without_clone_suffix};
use crate::view::Value;
use crate::view::format::size;

define_id! {
    /// The index of a node in one graph. It is not the number that LLVM prints.
    pub GraphNodeId
}

define_id! {
    /// The index of an edge in one graph.
    pub GraphEdgeId
}

/// LLVM's number for an allocation: the last context id that it had given out when it met the allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AllocId(pub u64);

impl fmt::Display for AllocId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<AllocId> for Value {
    fn from(id: AllocId) -> Self {
        id.0.into()
    }
}

/// Why a node has no call. LLVM labels nearly all of these `null call (external)`.
#[derive(Clone, Debug, PartialEq)]
pub enum Blocker {
    /// No call of the module has the node's stack id.
    Outside,
    Indirect {
        caller: Name,
    },
    /// Several chains of tail calls lead from `callee` to the function that the profile saw.
    AmbiguousTailCall {
        caller: Name,
        callee: Name,
    },
    /// The profile saw another function called than `callee`.
    OtherCallee {
        caller: Name,
        callee: Name,
    },
    /// Calls have this stack id, but their inline chains are not this context's.
    OtherChain,
    Recursive,
    /// The DOT does not say why, and no IR does.
    Unexplained,
}

/// A call that a node stands for.
#[derive(Clone, Debug)]
pub struct NodeCall {
    pub caller: Name,
    /// `None` for an indirect call.
    pub callee: Option<Name>,
}

/// The symbols of a node's call without what cloning adds to them, so that they are the same in every stage.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct UnclonedCall<'a> {
    pub caller: Option<&'a str>,
    /// `None` for an allocation too.
    pub callee: Option<&'a str>,
}

/// An allocation or a call site, with the contexts that pass through it. It is LLVM's `ContextNode`.
#[derive(Clone, Debug, Default)]
pub struct ContextNode {
    /// LLVM's `NodeId`. Version 19 prints none.
    pub llvm_id: Option<u32>,
    /// The alloc id or stack id; 0 for a node made later, a clone included.
    pub orig_id: u64,
    pub is_allocation: bool,
    /// The alloc id that it has, or that it was cloned from.
    pub allocation: Option<AllocId>,
    pub is_clone: bool,
    /// The first stack id of the call that it has or has lost, if it was built from IR.
    pub innermost_stack_id: Option<u64>,
    pub calls: Vec<NodeCall>,
    /// `Some` when it has no call.
    pub blocker: Option<Blocker>,
    /// For a node without a call, the function that the profile has its stack id in.
    pub profiled_in: Option<Name>,
    pub position: Option<Position>,
    pub types: AllocTypes,
    pub ids: ContextIds,
    /// The number of its contexts, which is more than `ids` holds where a DOT abbreviates the set.
    pub id_count: usize,
    pub callers: Vec<GraphEdgeId>,
    pub callees: Vec<GraphEdgeId>,
}

impl ContextNode {
    /// The function that the node lies in.
    pub fn function(&self) -> Option<&Name> {
        if let Some(
            Blocker::Indirect { caller }
            | Blocker::AmbiguousTailCall { caller, .. }
            | Blocker::OtherCallee { caller, .. },
        ) = &self.blocker
        {
            return Some(caller);
        }
        match self.calls.first() {
            Some(call) => Some(&call.caller),
            None => self.profiled_in.as_ref(),
        }
    }

    /// Whether no call was found for its stack id, as opposed to one that it then lost.
    pub fn is_not_found(&self) -> bool {
        matches!(
            self.blocker,
            Some(Blocker::Outside | Blocker::OtherChain | Blocker::Unexplained)
        )
    }

    /// The function that its call names, if it has a direct call.
    pub fn callee(&self) -> Option<&Name> {
        self.calls.first()?.callee.as_ref()
    }

    /// The stack id that it was made for, unless it is an allocation or was made later.
    pub fn stack_id(&self) -> Option<u64> {
        (!self.is_allocation && self.orig_id != 0).then_some(self.orig_id)
    }

    /// Its name for people, such as `load → make_buffer`.
    pub fn title(&self) -> String {
        match self.function() {
            Some(function) => format!("{} → {}", function.brief(), self.callee_title()),
            None if self.blocker == Some(Blocker::Outside) => "(frame outside the module)".into(),
            None => "(no call)".into(),
        }
    }

    fn callee_title(&self) -> String {
        if let Some(
            Blocker::AmbiguousTailCall { callee, .. } | Blocker::OtherCallee { callee, .. },
        ) = &self.blocker
        {
            callee.brief()
        } else if let Some(callee) = self.callee() {
            callee.brief()
        } else if self.is_allocation {
            "allocation".into()
        } else if self.profiled_in.is_some() {
            "(call not found)".into()
        } else {
            "(indirect call)".into()
        }
    }

    pub fn uncloned_call(&self) -> UnclonedCall<'_> {
        let Some(call) = self.calls.first() else {
            return UnclonedCall::default();
        };
        let callee = if self.is_allocation {
            None
        } else {
            call.callee.as_ref()
        };
        UnclonedCall {
            caller: Some(without_clone_suffix(call.caller.symbol())),
            callee: callee.map(|name| without_clone_suffix(name.symbol())),
        }
    }

    pub fn edges(&self, towards: Towards) -> &[GraphEdgeId] {
        match towards {
            Towards::Callers => &self.callers,
            Towards::Callees => &self.callees,
        }
    }
}

/// The direction in which an edge is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Towards {
    Callers,
    Callees,
}

/// The contexts that pass from one node to another. It is LLVM's `ContextEdge`.
#[derive(Clone, Debug)]
pub struct ContextEdge {
    pub caller: GraphNodeId,
    pub callee: GraphNodeId,
    pub types: AllocTypes,
    pub ids: ContextIds,
    /// The number of its contexts, which is more than `ids` holds where a DOT abbreviates the set.
    pub id_count: usize,
    /// It closes a cycle.
    pub is_back: bool,
}

impl ContextEdge {
    pub fn end(&self, towards: Towards) -> GraphNodeId {
        match towards {
            Towards::Callers => self.caller,
            Towards::Callees => self.callee,
        }
    }
}

/// What is known of the context that one context id stands for.
#[derive(Clone, Debug, Default)]
pub struct GraphContext {
    pub types: AllocTypes,
    pub allocation: Option<AllocId>,
    /// The profiled contexts that it stands for.
    pub sizes: Vec<ContextSize>,
    /// The id that it is a duplicate of.
    pub original: Option<ContextId>,
}

impl GraphContext {
    pub fn is_cold(&self) -> bool {
        self.types == AllocTypes::Cold
    }

    pub fn has_hash(&self, full_stack_id: u64) -> bool {
        self.sizes
            .iter()
            .any(|size| size.full_stack_id == full_stack_id)
    }
}

/// The bytes that some contexts allocated, and how many of them are cold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteTotals {
    pub all: u64,
    pub cold: u64,
}

impl fmt::Display for ByteTotals {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, {} cold", size(self.all), size(self.cold))
    }
}

/// The call-site context graph at one stage. It is LLVM's `CallsiteContextGraph`.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub stage: StageName,
    /// The files that it came from.
    pub path: String,
    pub nodes: IdVec<GraphNodeId, ContextNode>,
    pub edges: IdVec<GraphEdgeId, ContextEdge>,
    pub contexts: BTreeMap<ContextId, GraphContext>,
    /// What to know before trusting it.
    pub notes: Vec<String>,
}

impl Graph {
    pub fn add_edge(&mut self, edge: ContextEdge) {
        let ContextEdge { caller, callee, .. } = edge;
        let id = self.edges.push(edge);
        self.nodes[caller].callees.push(id);
        self.nodes[callee].callers.push(id);
    }

    /// Whether it came from a DOT that gives only the size of some id sets.
    pub fn is_abbreviated(&self) -> bool {
        self.nodes.iter().any(|node| node.ids.len() < node.id_count)
            || self.edges.iter().any(|edge| edge.ids.len() < edge.id_count)
    }

    pub fn has_sizes(&self) -> bool {
        self.contexts
            .values()
            .any(|context| !context.sizes.is_empty())
    }

    /// The number by which users know a node: LLVM's, or its place in the file where there is none.
    pub fn node_number(&self, node: GraphNodeId) -> u32 {
        self.nodes[node].llvm_id.unwrap_or(node.index() as u32 + 1)
    }

    /// Each allocation's node, and then its clones.
    pub fn allocations(&self) -> BTreeMap<AllocId, Vec<GraphNodeId>> {
        let mut allocations = BTreeMap::<AllocId, Vec<GraphNodeId>>::new();
        for (id, node) in self.nodes.entries() {
            if let Some(allocation) = node.allocation {
                allocations.entry(allocation).or_default().push(id);
            }
        }
        allocations
    }

    pub fn ids_of_nodes(&self, nodes: &[GraphNodeId]) -> ContextIds {
        nodes
            .iter()
            .flat_map(|&node| self.nodes[node].ids.iter().copied())
            .collect()
    }

    /// The bytes of these contexts, or `None` if none has a size. Each hash counts once, since duplicate ids repeat
    /// hashes.
    pub fn bytes(&self, ids: &[ContextId]) -> Option<ByteTotals> {
        let mut by_hash = FxHashMap::default();
        for context in ids.iter().filter_map(|id| self.contexts.get(id)) {
            for size in &context.sizes {
                let all = size.bytes;
                let cold = if context.is_cold() { all } else { 0 };
                by_hash.insert(size.full_stack_id, ByteTotals { all, cold });
            }
        }
        by_hash.into_values().reduce(|sum, next| ByteTotals {
            all: sum.all.saturating_add(next.all),
            cold: sum.cold.saturating_add(next.cold),
        })
    }

    /// The edges that a context takes from its allocation outwards. Turns round a cycle are taken once.
    pub fn context_edges(&self, allocation: GraphNodeId, id: ContextId) -> Vec<GraphEdgeId> {
        let mut edges = Vec::new();
        let mut reached = vec![allocation];
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            for &edge_id in &self.nodes[node].callers {
                let edge = &self.edges[edge_id];
                if edge.ids.has(id) && !reached.contains(&edge.caller) {
                    reached.push(edge.caller);
                    edges.push(edge_id);
                }
            }
            next += 1;
        }
        edges
    }

    /// The nodes that a context passes through, from its allocation outwards.
    pub fn context_nodes(&self, allocation: GraphNodeId, id: ContextId) -> Vec<GraphNodeId> {
        let mut nodes = vec![allocation];
        for edge in self.context_edges(allocation, id) {
            nodes.push(self.edges[edge].caller);
        }
        nodes
    }
}
