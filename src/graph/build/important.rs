//! The largest cold contexts, whose edges LLVM repairs where inlining within a cycle has broken them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::hash_order::Buckets;
use crate::graph::alloc_types::AllocTypes;
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::model::GraphNodeId;
use crate::llvm::ir::Mib;

/// The default of `-memprof-top-n-important`.
const MOST_IMPORTANT: usize = 10;

/// The largest cold contexts that have been seen so far.
#[derive(Default)]
pub struct ImportantContexts<'a> {
    /// A later context of the same size takes the place here, but the earlier one is still repaired.
    by_size: BTreeMap<u64, ContextId>,
    contexts: BTreeMap<ContextId, ImportantContext<'a>>,
}

/// A context's stack, and the nodes that calls along it were given.
struct ImportantContext<'a> {
    stack_ids: &'a [u64],
    node_of_chain: FxHashMap<&'a [u64], GraphNodeId>,
}

impl<'a> ImportantContexts<'a> {
    /// Keeps a context if it is among the largest cold ones. Only the sizes in the IR count, as LLVM has no others.
    pub fn consider(&mut self, id: ContextId, mib: &Mib, stack_ids: &'a [u64]) {
        if !mib.is_cold || mib.sizes.is_empty() {
            return;
        }
        let bytes = mib
            .sizes
            .iter()
            .map(|size| size.bytes)
            .fold(0, u64::wrapping_add);
        if self.by_size.len() == MOST_IMPORTANT
            && let Some(smallest) = self.by_size.first_entry()
        {
            if bytes <= *smallest.key() {
                return;
            }
            self.contexts.remove(&smallest.remove());
        }
        self.by_size.insert(bytes, id);
        self.contexts.insert(
            id,
            ImportantContext {
                stack_ids,
                node_of_chain: FxHashMap::default(),
            },
        );
    }

    /// Notes that the contexts in `ids` pass through `node` where their stacks have this inline chain.
    pub fn record_node(&mut self, chain: &'a [u64], node: GraphNodeId, ids: &ContextIds) {
        for (&id, context) in &mut self.contexts {
            if ids.has(id) {
                context.node_of_chain.insert(chain, node);
            }
        }
    }

    /// Leads each context along the nodes that cover its stack, and off other edges to their callers. It follows
    /// what LLVM does under `-memprof-fixup-important`.
    pub fn repair_edges(&self, draft: &mut Draft) {
        for (&id, context) in &self.contexts {
            let ids = ContextIds::single(id);
            let nodes = context.covering_nodes();
            let mut taken = Vec::new();
            for (&callee, &caller) in nodes.iter().zip(nodes.iter().skip(1)) {
                // An edge that exists keeps its types.
                let types = match draft.edge(caller, callee) {
                    Some(_) => AllocTypes::None,
                    None => AllocTypes::Cold,
                };
                taken.push(draft.connect_with(Buckets::OF_ONE_ID, caller, callee, &ids, types));
                for &edge in &draft.nodes[callee].callers {
                    if !taken.contains(&edge) {
                        draft.edges[edge].ids.remove_all(&ids);
                    }
                }
            }
        }
    }
}

impl ImportantContext<'_> {
    /// Covers the stack from its innermost id with the longest recorded chains, as far as any fits.
    fn covering_nodes(&self) -> Vec<GraphNodeId> {
        let longest = self
            .node_of_chain
            .keys()
            .map(|chain| chain.len())
            .max()
            .unwrap_or(0);
        let mut nodes = Vec::new();
        let mut rest = self.stack_ids;
        loop {
            let mut starts = (1..=rest.len().min(longest))
                .rev()
                .map(|length| &rest[..length]);
            let Some((chain, &node)) =
                starts.find_map(|start| self.node_of_chain.get_key_value(start))
            else {
                return nodes;
            };
            nodes.push(node);
            rest = &rest[chain.len()..];
        }
    }
}
