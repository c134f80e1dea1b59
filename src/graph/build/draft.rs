//! The graph while it is being built, when edges can still be moved and removed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::hash_order::Buckets;
use crate::graph::alloc_types::AllocTypes;
use crate::graph::context_ids::{ContextId, ContextIds};
use crate::graph::model::{
    AllocId, Blocker, ContextEdge, ContextNode, Graph, GraphContext, GraphEdgeId, GraphNodeId,
};
use crate::id::{Id, IdVec};
use crate::llvm::ir::{FunctionRef, IrCall};

/// A call of the IR, with the function that makes it.
#[derive(Clone, Copy)]
pub struct CallRef<'a> {
    pub function: FunctionRef,
    pub call: &'a IrCall,
}

/// A node under construction. Its context ids are those of its edges.
#[derive(Default)]
pub struct DraftNode<'a> {
    /// The alloc id or stack id; 0 for a node made later.
    pub orig_id: u64,
    pub is_allocation: bool,
    /// Its call, and then those that match it. All are in one function.
    pub calls: Vec<CallRef<'a>>,
    /// The call that it had before its callees were checked, which still gives its position.
    pub lost_call: Option<CallRef<'a>>,
    pub blocker: Option<Blocker>,
    pub types: AllocTypes,
    pub callers: Vec<GraphEdgeId>,
    pub callees: Vec<GraphEdgeId>,
    /// The original, if it is a clone.
    pub clone_of: Option<GraphNodeId>,
    pub clones: Vec<GraphNodeId>,
}

/// A graph under construction. Its node ids are not those of the finished graph, which leaves some nodes out.
#[derive(Default)]
pub struct Draft<'a> {
    pub nodes: IdVec<GraphNodeId, DraftNode<'a>>,
    /// A removed edge stays here, without ids and in no node's lists.
    pub edges: IdVec<GraphEdgeId, ContextEdge>,
    /// The size of LLVM's set of each edge's ids.
    pub buckets: IdVec<GraphEdgeId, Buckets>,
    removed: IdVec<GraphEdgeId, bool>,
    /// By caller and callee.
    edge_between: FxHashMap<(GraphNodeId, GraphNodeId), GraphEdgeId>,
    pub by_stack_id: FxHashMap<u64, GraphNodeId>,
    /// Context `n` is at `n - 1`.
    contexts: Vec<GraphContext>,
    /// The nodes that have been given a call, in that order.
    pub attached: Vec<GraphNodeId>,
    /// The nodes that were made for tail calls, in that order.
    pub tail_calls: Vec<GraphNodeId>,
    /// A stack id that occurs twice in one context blocks its node.
    blocks_recursion: bool,
}

impl<'a> Draft<'a> {
    pub fn new(allows_recursion: bool) -> Self {
        Draft {
            blocks_recursion: !allows_recursion,
            ..Draft::default()
        }
    }

    /// Adds an allocation, whose alloc id is the last context id given out so far. It follows `addAllocNode`.
    pub fn add_allocation(&mut self) -> GraphNodeId {
        self.nodes.push(DraftNode {
            orig_id: self.contexts.len() as u64,
            is_allocation: true,
            ..DraftNode::default()
        })
    }

    /// Adds a context, with a node for each new stack id in `callers`, which are those beyond the allocation's own.
    /// It follows `addStackNodesForMIB`.
    pub fn add_context(
        &mut self,
        allocation: GraphNodeId,
        mut context: GraphContext,
        callers: &[u64],
    ) -> ContextId {
        let types = context.types;
        context.allocation = Some(AllocId(self.nodes[allocation].orig_id));
        let id = self.push_context(context);
        self.nodes[allocation].types |= types;
        let mut callee = allocation;
        let mut seen = FxHashSet::default();
        for &stack_id in callers {
            let caller = self.stack_node_or_new(stack_id);
            if self.blocks_recursion && !seen.insert(stack_id) {
                self.nodes[caller].blocker = Some(Blocker::Recursive);
            }
            self.nodes[caller].types |= types;
            let edge = self.edge_or_new(caller, callee, Buckets::OF_ONE_ID);
            self.edges[edge].types |= types;
            self.edges[edge].ids.insert(id);
            self.buckets[edge].fit(self.edges[edge].ids.len());
            callee = caller;
        }
        id
    }

    /// Gives a copy of a context the next free id. It follows `duplicateContextIds`.
    pub fn duplicate_context(&mut self, original: ContextId) -> ContextId {
        let mut copy = self.context(original).clone();
        copy.original = Some(original);
        self.push_context(copy)
    }

    fn push_context(&mut self, context: GraphContext) -> ContextId {
        self.contexts.push(context);
        ContextId(self.contexts.len() as u32)
    }

    pub fn context(&self, id: ContextId) -> &GraphContext {
        &self.contexts[id.0 as usize - 1]
    }

    fn stack_node_or_new(&mut self, stack_id: u64) -> GraphNodeId {
        *self.by_stack_id.entry(stack_id).or_insert_with(|| {
            self.nodes.push(DraftNode {
                orig_id: stack_id,
                ..DraftNode::default()
            })
        })
    }

    /// The allocations' own nodes, in file order.
    pub fn allocations(&self) -> Vec<GraphNodeId> {
        let entries = self.nodes.entries();
        entries
            .filter(|(_, node)| node.is_allocation && node.clone_of.is_none())
            .map(|(id, _)| id)
            .collect()
    }

    /// The node that this one was cloned from, or else itself.
    pub fn original(&self, node: GraphNodeId) -> GraphNodeId {
        self.nodes[node].clone_of.unwrap_or(node)
    }

    pub fn is_recursive(&self, node: GraphNodeId) -> bool {
        self.nodes[node].blocker == Some(Blocker::Recursive)
    }

    pub fn edge(&self, caller: GraphNodeId, callee: GraphNodeId) -> Option<GraphEdgeId> {
        self.edge_between.get(&(caller, callee)).copied()
    }

    fn edge_or_new(
        &mut self,
        caller: GraphNodeId,
        callee: GraphNodeId,
        buckets: Buckets,
    ) -> GraphEdgeId {
        *self
            .edge_between
            .entry((caller, callee))
            .or_insert_with(|| {
                let edge = self.edges.push(ContextEdge {
                    caller,
                    callee,
                    types: AllocTypes::None,
                    ids: ContextIds::default(),
                    id_count: 0,
                    is_back: false,
                });
                self.buckets.push(buckets);
                self.removed.push(false);
                self.nodes[caller].callees.push(edge);
                self.nodes[callee].callers.push(edge);
                edge
            })
    }

    /// Adds ids and types to the edge between two nodes, making it if there is none.
    pub fn connect(
        &mut self,
        caller: GraphNodeId,
        callee: GraphNodeId,
        ids: &ContextIds,
        types: AllocTypes,
    ) -> GraphEdgeId {
        self.connect_with(Buckets::GROWN, caller, callee, ids, types)
    }

    /// As [`Draft::connect`], where LLVM makes a new edge's ids from a set with these buckets.
    pub fn connect_with(
        &mut self,
        buckets: Buckets,
        caller: GraphNodeId,
        callee: GraphNodeId,
        ids: &ContextIds,
        types: AllocTypes,
    ) -> GraphEdgeId {
        let edge = self.edge_or_new(caller, callee, buckets);
        self.edges[edge].ids.insert_all(ids);
        self.edges[edge].types |= types;
        self.buckets[edge].fit(self.edges[edge].ids.len());
        edge
    }

    /// Leads an edge to a node that its caller has no edge to. It keeps its place among the caller's edges.
    pub fn change_callee(&mut self, edge: GraphEdgeId, new: GraphNodeId) {
        let ContextEdge { caller, callee, .. } = self.edges[edge];
        self.edge_between.remove(&(caller, callee));
        self.edge_between.insert((caller, new), edge);
        self.nodes[callee].callers.retain(|&other| other != edge);
        self.nodes[new].callers.push(edge);
        self.edges[edge].callee = new;
    }

    /// The id of an edge that LLVM's set has first.
    pub fn first_id(&self, edge: GraphEdgeId) -> Option<ContextId> {
        self.buckets[edge].first(&self.edges[edge].ids)
    }

    pub fn is_removed(&self, edge: GraphEdgeId) -> bool {
        self.removed[edge]
    }

    /// Removes an edge, and returns the ids that it had.
    pub fn remove_edge(&mut self, edge: GraphEdgeId) -> ContextIds {
        let ContextEdge { caller, callee, .. } = self.edges[edge];
        self.edge_between.remove(&(caller, callee));
        self.removed[edge] = true;
        self.nodes[caller].callees.retain(|&other| other != edge);
        self.nodes[callee].callers.retain(|&other| other != edge);
        std::mem::take(&mut self.edges[edge].ids)
    }

    /// Takes ids off an edge, and removes the edge if that leaves it empty.
    pub fn remove_ids(&mut self, edge: GraphEdgeId, ids: &ContextIds) {
        self.edges[edge].ids.remove_all(ids);
        if self.edges[edge].ids.is_empty() {
            self.remove_edge(edge);
        }
    }

    fn edges_of(&self, node: GraphNodeId) -> impl Iterator<Item = &ContextEdge> {
        let node = &self.nodes[node];
        node.callees
            .iter()
            .chain(&node.callers)
            .map(|&edge| &self.edges[edge])
    }

    pub fn ids_of(&self, node: GraphNodeId) -> ContextIds {
        self.edges_of(node)
            .flat_map(|edge| edge.ids.iter().copied())
            .collect()
    }

    pub fn has_ids(&self, node: GraphNodeId) -> bool {
        self.edges_of(node).any(|edge| !edge.ids.is_empty())
    }

    pub fn types_of_edges(&self, node: GraphNodeId) -> AllocTypes {
        self.edges_of(node).map(|edge| edge.types).collect()
    }

    pub fn types_of(&self, ids: &ContextIds) -> AllocTypes {
        ids.iter().map(|&id| self.context(id).types).collect()
    }

    /// Makes the graph, without the nodes that have no type left. `describe` adds what only the source knows.
    pub fn finish(mut self, describe: impl Fn(&DraftNode, &mut ContextNode)) -> Graph {
        let mut graph = Graph::default();
        let mut final_ids: IdVec<GraphNodeId, Option<GraphNodeId>> =
            vec![None; self.nodes.len()].into();
        for (id, draft_node) in self.nodes.entries() {
            if draft_node.types != AllocTypes::None {
                let mut node = self.finish_node(id);
                describe(draft_node, &mut node);
                final_ids[id] = Some(graph.nodes.push(node));
            }
        }
        for &edge in self.nodes.iter().flat_map(|node| &node.callees) {
            let edge = &mut self.edges[edge];
            if let (Some(caller), Some(callee)) = (final_ids[edge.caller], final_ids[edge.callee]) {
                let ids = std::mem::take(&mut edge.ids);
                graph.add_edge(ContextEdge {
                    caller,
                    callee,
                    id_count: ids.len(),
                    ids,
                    ..*edge
                });
            }
        }
        graph.contexts = (1..).map(ContextId).zip(self.contexts).collect();
        graph
    }

    fn finish_node(&self, id: GraphNodeId) -> ContextNode {
        let node = &self.nodes[id];
        let original = &self.nodes[self.original(id)];
        let ids = self.ids_of(id);
        ContextNode {
            llvm_id: Some(id.index() as u32 + 1),
            orig_id: node.orig_id,
            is_allocation: node.is_allocation,
            allocation: node.is_allocation.then_some(AllocId(original.orig_id)),
            is_clone: node.clone_of.is_some(),
            innermost_stack_id: node
                .calls
                .first()
                .or(node.lost_call.as_ref())
                .and_then(|site| site.call.stack_ids.first().copied()),
            types: node.types,
            id_count: ids.len(),
            ids,
            ..ContextNode::default()
        }
    }

    /// Marks the edges that close a cycle in a depth-first walk from the outermost calls.
    pub fn mark_back_edges(&mut self) {
        let mut is_visited: IdVec<GraphNodeId, bool> = vec![false; self.nodes.len()].into();
        let mut is_on_path = is_visited.clone();
        for &root in &self.attached {
            let known = &self.nodes[root];
            if !known.callers.is_empty()
                || known.calls.is_empty()
                || known.types == AllocTypes::None
            {
                continue;
            }
            let mut path = vec![(root, self.nodes[root].callees.iter())];
            while let Some((node, edges)) = path.last_mut() {
                let Some(&edge) = edges.next() else {
                    is_on_path[*node] = false;
                    path.pop();
                    continue;
                };
                let callee = self.edges[edge].callee;
                self.edges[edge].is_back |= is_on_path[callee];
                if !is_visited[callee] {
                    is_visited[callee] = true;
                    is_on_path[callee] = true;
                    path.push((callee, self.nodes[callee].callees.iter()));
                }
            }
        }
    }
}
