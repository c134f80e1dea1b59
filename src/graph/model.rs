//! One stage of the graph, from whatever source. An edge runs from caller to callee.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::ids::Ids;
use crate::llvm::ir::ContextSize;
use crate::symbols::{Name, Position, without_clone_suffix};
use crate::view::{Tone, Value};

/// A set drawn from not cold and cold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Types = Types(0);
    pub const NOT_COLD: Types = Types(1);
    pub const COLD: Types = Types(2);
    pub const BOTH: Types = Types(3);

    pub fn of(is_cold: bool) -> Self {
        if is_cold {
            Types::COLD
        } else {
            Types::NOT_COLD
        }
    }

    pub fn word(self) -> &'static str {
        ["none", "notcold", "cold", "mixed"][usize::from(self.0)]
    }
}

impl std::ops::BitOrAssign for Types {
    fn bitor_assign(&mut self, other: Types) {
        self.0 |= other.0;
    }
}

impl FromIterator<Types> for Types {
    fn from_iter<I: IntoIterator<Item = Types>>(all: I) -> Self {
        Types(all.into_iter().fold(0, |bits, types| bits | types.0))
    }
}

impl From<Types> for Value {
    fn from(types: Types) -> Self {
        Value::toned(
            types.word(),
            [Tone::Faint, Tone::Plain, Tone::Cold, Tone::Warning][usize::from(types.0)],
        )
    }
}

/// Why a node has no call. LLVM labels nearly all of these `null call (external)`.
#[derive(Clone, Debug, PartialEq)]
pub enum Blocker {
    Outside,
    /// With the function that makes the call.
    Indirect(Name),
    /// With the caller and the function that it calls.
    AmbiguousTailCall(Name, Name),
    OtherCallee(Name, Name),
    /// Calls have this stack id, but their inline chains are not this context's.
    OtherChain,
    Recursive,
    /// The DOT alone does not tell.
    Unexplained,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// LLVM's NodeId. Version 19 prints none.
    pub id: Option<u32>,
    /// The alloc id or stack id; 0 for a node made later, a clone included.
    pub orig_id: u64,
    pub is_allocation: bool,
    /// The alloc id that it has, or that it was cloned from.
    pub allocation: Option<u64>,
    pub is_clone: bool,
    /// Caller and callee of each call that it stands for.
    pub calls: Vec<(Name, Option<Name>)>,
    /// `Some` when it has no call.
    pub blocker: Option<Blocker>,
    /// For a node without a call, the function that the profile has its stack id in.
    pub profiled_in: Option<Name>,
    pub position: Option<Position>,
    pub types: Types,
    pub ids: Ids,
    /// More than `ids` holds where a DOT abbreviates the set.
    pub id_count: usize,
    pub callers: Vec<usize>,
    pub callees: Vec<usize>,
}

impl Node {
    pub fn function(&self) -> Option<&Name> {
        match &self.blocker {
            Some(
                Blocker::Indirect(caller)
                | Blocker::AmbiguousTailCall(caller, _)
                | Blocker::OtherCallee(caller, _),
            ) => Some(caller),
            _ => self
                .calls
                .first()
                .map(|call| &call.0)
                .or(self.profiled_in.as_ref()),
        }
    }

    /// `load → make_buffer`
    pub fn title(&self) -> String {
        let callee = match (&self.blocker, self.calls.first()) {
            (Some(Blocker::AmbiguousTailCall(_, callee) | Blocker::OtherCallee(_, callee)), _)
            | (_, Some((_, Some(callee)))) => callee.brief(),
            _ if self.is_allocation => "allocation".into(),
            _ if self.profiled_in.is_some() => "(call not found)".into(),
            _ => "(indirect call)".into(),
        };
        match (self.function(), &self.blocker) {
            (Some(function), _) => format!("{} → {callee}", function.brief()),
            (None, Some(Blocker::Outside)) => "(frame outside the module)".into(),
            (None, _) => "(no call)".into(),
        }
    }

    /// The symbols of its call, without what cloning adds to them.
    pub fn uncloned_call(&self) -> (Option<&str>, Option<&str>) {
        let call = self.calls.first();
        let callee = call
            .and_then(|call| call.1.as_ref())
            .filter(|_| !self.is_allocation);
        [call.map(|call| &call.0), callee]
            .map(|name| name.map(|name| without_clone_suffix(name.symbol())))
            .into()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Edge {
    pub caller: usize,
    pub callee: usize,
    pub types: Types,
    pub ids: Ids,
    pub id_count: usize,
    /// It closes a cycle.
    pub is_back: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Context {
    pub types: Types,
    pub allocation: Option<u64>,
    /// The profiled contexts that it stands for: full hash and bytes.
    pub sizes: Vec<ContextSize>,
    /// The id that it is a duplicate of.
    pub original: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub stage: String,
    pub path: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub contexts: BTreeMap<u32, Context>,
    /// What to know before trusting it.
    pub notes: Vec<String>,
}

impl Graph {
    pub fn add_edge(&mut self, edge: Edge) {
        self.nodes[edge.caller].callees.push(self.edges.len());
        self.nodes[edge.callee].callers.push(self.edges.len());
        self.edges.push(edge);
    }

    pub fn is_abbreviated(&self) -> bool {
        self.nodes.iter().any(|node| node.ids.len() < node.id_count)
            || self.edges.iter().any(|edge| edge.ids.len() < edge.id_count)
    }

    /// Each allocation's node, and then its clones.
    pub fn allocations(&self) -> BTreeMap<u64, Vec<usize>> {
        let mut allocations = BTreeMap::<u64, Vec<usize>>::new();
        for (index, node) in self.nodes.iter().enumerate() {
            node.allocation
                .into_iter()
                .for_each(|id| allocations.entry(id).or_default().push(index));
        }
        allocations
    }

    pub fn ids_of(&self, allocation: u64) -> Ids {
        self.nodes
            .iter()
            .filter(|node| node.allocation == Some(allocation))
            .flat_map(|node| node.ids.iter().copied())
            .collect()
    }

    /// All bytes and the cold ones, each hash counted once: duplicate ids repeat hashes. `None` without sizes.
    pub fn bytes(&self, ids: &[u32]) -> Option<(u64, u64)> {
        let mut by_hash = FxHashMap::default();
        for context in ids.iter().filter_map(|id| self.contexts.get(id)) {
            by_hash.extend(context.sizes.iter().map(
                |&ContextSize {
                     full_stack_id: hash,
                     bytes,
                 }| {
                    (
                        hash,
                        (
                            bytes,
                            if context.types == Types::COLD {
                                bytes
                            } else {
                                0
                            },
                        ),
                    )
                },
            ));
        }
        by_hash
            .into_values()
            .reduce(|a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1)))
    }

    /// The edges that a context takes from its allocation outwards. Turns round a cycle are taken once.
    pub fn path(&self, start: usize, id: u32) -> Vec<usize> {
        let (mut path, mut seen, mut next) = (Vec::new(), vec![start], 0);
        while let Some(&node) = seen.get(next) {
            for &edge in self.nodes[node]
                .callers
                .iter()
                .filter(|&&edge| self.edges[edge].ids.has(id))
            {
                if !seen.contains(&self.edges[edge].caller) {
                    seen.push(self.edges[edge].caller);
                    path.push(edge);
                }
            }
            next += 1;
        }
        path
    }
}
