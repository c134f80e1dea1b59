//! Names for contexts and allocations that survive a rebuild. Commands hold these, since LLVM gives its ids afresh in
//! each build.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::context_ids::ContextId;
use super::model::{AllocId, ContextNode, Graph};
use crate::error::{Error, Result};
use crate::symbols::{Name, Position};

/// The place of an item among those that nothing else tells it from, such as the second of three.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AmongAlike {
    index: usize,
    count: usize,
}

impl AmongAlike {
    fn of<T: PartialEq>(item: T, alike: &[T]) -> Option<Self> {
        let index = alike.iter().position(|other| *other == item)?;
        Some(AmongAlike {
            index,
            count: alike.len(),
        })
    }

    /// The item in the same place, provided that there are as many as there were.
    fn pick<T: Copy>(self, alike: &[T]) -> Option<T> {
        (alike.len() == self.count).then(|| alike[self.index])
    }
}

/// An allocation, by its function and its position there.
#[derive(Clone)]
pub struct AllocationKey {
    function: Option<Name>,
    position: Option<Position>,
    at_position: AmongAlike,
    /// It finds the allocation when its line has moved.
    in_function: AmongAlike,
}

/// The allocations of one function, and those of them that are at one position.
#[derive(Default)]
struct AllocationCandidates {
    in_function: Vec<AllocId>,
    at_position: Vec<AllocId>,
}

impl AllocationCandidates {
    fn new(graph: &Graph, function: Option<&Name>, position: Option<&Position>) -> Self {
        let mut candidates = AllocationCandidates::default();
        for (id, nodes) in graph.allocations() {
            let node = &graph.nodes[nodes[0]];
            if node.function() == function {
                candidates.in_function.push(id);
                if node.position.as_ref() == position {
                    candidates.at_position.push(id);
                }
            }
        }
        candidates
    }
}

impl AllocationKey {
    /// The key of an allocation, or `None` if the graph has no node for it.
    pub fn new(graph: &Graph, id: AllocId) -> Option<Self> {
        let node = graph
            .nodes
            .iter()
            .find(|node| node.allocation == Some(id))?;
        let candidates = AllocationCandidates::new(graph, node.function(), node.position.as_ref());
        Some(AllocationKey {
            function: node.function().cloned(),
            position: node.position.clone(),
            at_position: AmongAlike::of(id, &candidates.at_position)?,
            in_function: AmongAlike::of(id, &candidates.in_function)?,
        })
    }

    /// The id that the allocation has in this graph.
    pub fn find(&self, graph: &Graph) -> Result<AllocId> {
        let candidates =
            AllocationCandidates::new(graph, self.function.as_ref(), self.position.as_ref());
        if let Some(id) = self.at_position.pick(&candidates.at_position) {
            return Ok(id);
        }
        if let Some(id) = self.in_function.pick(&candidates.in_function) {
            return Ok(id);
        }
        let function = function_in_message(self.function.as_ref());
        Err(Error::new(if candidates.in_function.is_empty() {
            format!("the graph has no allocation in {function}")
        } else {
            format!("the allocations in {function} have changed; choose one again")
        }))
    }
}

/// A context, by its full hash where that is known, and by the calls that it passes through.
#[derive(Clone)]
pub struct ContextKey {
    full_hash: Option<u64>,
    /// It stands in for an unknown full hash, and tells apart the duplicates that share one.
    path_hash: u64,
    /// Contexts that differ only in their turns round a cycle have the same path.
    on_path: AmongAlike,
    /// For messages.
    allocated_in: Option<Name>,
}

/// The keys of all contexts of one graph. They are made together, so that a long list of links stays cheap.
pub struct ContextKeys {
    keys: FxHashMap<ContextId, ContextKey>,
}

impl ContextKeys {
    pub fn new(graph: &Graph) -> Self {
        let path_hashes = path_hashes(graph);
        let mut by_path: FxHashMap<u64, Vec<ContextId>> = FxHashMap::default();
        for id in graph.contexts.keys() {
            let path_hash = path_hashes.get(id).copied().unwrap_or(0);
            by_path.entry(path_hash).or_default().push(*id);
        }
        let allocations = graph.allocations();
        let mut keys = FxHashMap::default();
        for (path_hash, ids) in by_path {
            for (index, id) in ids.iter().enumerate() {
                let context = &graph.contexts[id];
                let nodes = context
                    .allocation
                    .and_then(|allocation| allocations.get(&allocation));
                let key = ContextKey {
                    full_hash: context.sizes.first().map(|size| size.full_stack_id),
                    path_hash,
                    on_path: AmongAlike {
                        index,
                        count: ids.len(),
                    },
                    allocated_in: nodes
                        .and_then(|nodes| graph.nodes[nodes[0]].function())
                        .cloned(),
                };
                keys.insert(*id, key);
            }
        }
        ContextKeys { keys }
    }

    pub fn get(&self, id: ContextId) -> Option<ContextKey> {
        self.keys.get(&id).cloned()
    }

    /// The id that a context has in `graph`, which these keys must have been made from.
    pub fn find(&self, graph: &Graph, wanted: &ContextKey) -> Result<ContextId> {
        let mut with_hash = Vec::new();
        let mut on_path = Vec::new();
        for (&id, context) in &graph.contexts {
            if wanted.full_hash.is_some_and(|hash| context.has_hash(hash)) {
                with_hash.push(id);
            }
            if self.keys[&id].path_hash == wanted.path_hash {
                on_path.push(id);
            }
        }
        if let [only] = with_hash[..] {
            return Ok(only);
        }
        // Where both builds know hashes, a context with another hash is another context.
        let may_be_wanted = |id: &ContextId| {
            wanted.full_hash.is_none()
                || graph.contexts[id].sizes.is_empty()
                || with_hash.contains(id)
        };
        if let Some(id) = wanted.on_path.pick(&on_path).filter(may_be_wanted) {
            return Ok(id);
        }
        let context = wanted.describe();
        Err(Error::new(
            if with_hash.is_empty() && !on_path.iter().any(may_be_wanted) {
                format!("{context} is not in the graph")
            } else {
                format!("{context} cannot be told from others; choose it again")
            },
        ))
    }
}

impl ContextKey {
    fn describe(&self) -> String {
        let function = function_in_message(self.allocated_in.as_ref());
        match self.full_hash {
            Some(hash) => {
                format!("the context with full hash {hash}, which allocates in {function},")
            }
            None => format!("the chosen context of an allocation in {function}"),
        }
    }
}

/// For each context, the sum of the hashes of its nodes. A sum needs no order, so one pass over the nodes gives all.
fn path_hashes(graph: &Graph) -> FxHashMap<ContextId, u64> {
    let mut sums: FxHashMap<ContextId, u64> = FxHashMap::default();
    for node in &graph.nodes {
        let hash = node_hash(node);
        for &id in node.ids.iter() {
            let sum = sums.entry(id).or_default();
            *sum = sum.wrapping_add(hash);
        }
    }
    sums
}

/// Hashes what a rebuild keeps of a node: its stack id, which comes from the source, and the symbols of its call.
fn node_hash(node: &ContextNode) -> u64 {
    // `FxHasher` is nearly linear, so different paths could have equal sums of its hashes.
    let mut hasher = DefaultHasher::new();
    node.stack_id().hash(&mut hasher);
    node.uncloned_call().hash(&mut hasher);
    hasher.finish()
}

fn function_in_message(function: Option<&Name>) -> String {
    match function {
        Some(name) => format!("`{}`", name.brief()),
        None => "an unknown function".into(),
    }
}
