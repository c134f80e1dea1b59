//! The graph while it is being built: edges can still move and go.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::ids::Ids;
use crate::graph::model::{Blocker, Context, Edge, Graph, Node, Types};
use crate::llvm::ir::{FunctionRef, IrCall};

#[derive(Clone, Copy)]
pub struct CallRef<'a> {
    pub function: FunctionRef,
    pub call: &'a IrCall,
}

#[derive(Default)]
pub struct DraftNode<'a> {
    pub orig_id: u64,
    pub is_allocation: bool,
    /// Its call, and then those that match it. All are in one function.
    pub calls: Vec<CallRef<'a>>,
    pub lost_call: Option<CallRef<'a>>,
    pub blocker: Option<Blocker>,
    pub types: Types,
    pub callers: Vec<usize>,
    pub callees: Vec<usize>,
}

#[derive(Default)]
pub struct Draft<'a> {
    pub nodes: Vec<DraftNode<'a>>,
    /// A removed edge stays here, without ids and in no node's lists.
    pub edges: Vec<Edge>,
    between: FxHashMap<(usize, usize), usize>,
    pub by_stack_id: FxHashMap<u64, usize>,
    /// Context `n` is at `n - 1`.
    pub contexts: Vec<Context>,
    /// The nodes that have been given a call, in that order.
    pub attached: Vec<usize>,
}

impl<'a> Draft<'a> {
    pub fn add_node(&mut self, node: DraftNode<'a>) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Its alloc id is the last context id given out so far.
    pub fn add_allocation(&mut self) -> usize {
        self.add_node(DraftNode {
            orig_id: self.contexts.len() as u64,
            is_allocation: true,
            ..Default::default()
        })
    }

    /// `callers` are the stack ids beyond the allocation's own.
    pub fn add_context(
        &mut self,
        allocation: usize,
        context: Context,
        callers: &[u64],
        allows_recursion: bool,
    ) -> u32 {
        let types = context.types;
        self.contexts.push(Context {
            allocation: Some(self.nodes[allocation].orig_id),
            ..context
        });
        let (id, mut callee, mut seen) =
            (self.contexts.len() as u32, allocation, FxHashSet::default());
        self.nodes[allocation].types |= types;
        for &stack_id in callers {
            let caller = *self.by_stack_id.entry(stack_id).or_insert(self.nodes.len());
            if caller == self.nodes.len() {
                self.add_node(DraftNode {
                    orig_id: stack_id,
                    ..Default::default()
                });
            }
            if !allows_recursion && !seen.insert(stack_id) {
                self.nodes[caller].blocker = Some(Blocker::Recursive);
            }
            self.nodes[caller].types |= types;
            let edge = self.edge_or_new(caller, callee);
            self.edges[edge].types |= types;
            self.edges[edge].ids.insert(id);
            callee = caller;
        }
        id
    }

    pub fn edge(&self, caller: usize, callee: usize) -> Option<usize> {
        self.between.get(&(caller, callee)).copied()
    }

    pub fn edge_or_new(&mut self, caller: usize, callee: usize) -> usize {
        *self.between.entry((caller, callee)).or_insert_with(|| {
            self.nodes[caller].callees.push(self.edges.len());
            self.nodes[callee].callers.push(self.edges.len());
            self.edges.push(Edge {
                caller,
                callee,
                ..Edge::default()
            });
            self.edges.len() - 1
        })
    }

    pub fn connect(&mut self, caller: usize, callee: usize, ids: &Ids, types: Types) {
        let edge = self.edge_or_new(caller, callee);
        self.edges[edge].ids.add(ids);
        self.edges[edge].types |= types;
    }

    pub fn is_removed(&self, edge: usize) -> bool {
        self.edge(self.edges[edge].caller, self.edges[edge].callee) != Some(edge)
    }

    /// Returns the ids that it had.
    pub fn remove_edge(&mut self, edge: usize) -> Ids {
        let Edge { caller, callee, .. } = self.edges[edge];
        self.between.remove(&(caller, callee));
        self.nodes[caller].callees.retain(|&other| other != edge);
        self.nodes[callee].callers.retain(|&other| other != edge);
        std::mem::take(&mut self.edges[edge].ids)
    }

    /// An edge that is left empty goes.
    pub fn take_off(&mut self, edge: usize, ids: &Ids) {
        self.edges[edge].ids.remove(ids);
        if self.edges[edge].ids.is_empty() {
            self.remove_edge(edge);
        }
    }

    fn edges_of(&self, node: usize) -> impl Iterator<Item = &Edge> {
        self.nodes[node]
            .callees
            .iter()
            .chain(&self.nodes[node].callers)
            .map(|&edge| &self.edges[edge])
    }

    pub fn ids_of(&self, node: usize) -> Ids {
        self.edges_of(node)
            .flat_map(|edge| edge.ids.iter().copied())
            .collect()
    }

    pub fn types_of_edges(&self, node: usize) -> Types {
        self.edges_of(node).map(|edge| edge.types).collect()
    }

    pub fn types_of(&self, ids: &Ids) -> Types {
        ids.iter()
            .map(|&id| self.contexts[id as usize - 1].types)
            .collect()
    }

    /// Marks the edges that close a cycle in a depth-first walk from the outermost calls.
    fn mark_back_edges(&mut self) {
        let (mut is_visited, mut is_on_path) =
            (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        for &root in self.attached.iter().filter(|&&node| {
            self.nodes[node].callers.is_empty() && !self.nodes[node].calls.is_empty()
        }) {
            let mut path = vec![(root, self.nodes[root].callees.iter())];
            while let Some((node, edges)) = path.last_mut() {
                let Some(&edge) = edges.next() else {
                    is_on_path[*node] = false;
                    path.pop();
                    continue;
                };
                let callee = self.edges[edge].callee;
                self.edges[edge].is_back |= is_on_path[callee];
                if !std::mem::replace(&mut is_visited[callee], true) {
                    is_on_path[callee] = true;
                    path.push((callee, self.nodes[callee].callees.iter()));
                }
            }
        }
    }

    /// Leaves out the nodes that have no type left. `describe` adds what only the source knows.
    pub fn finish(mut self, describe: impl Fn(&DraftNode, &mut Node)) -> Graph {
        self.mark_back_edges();
        let (mut graph, mut indices) = (Graph::default(), vec![None; self.nodes.len()]);
        for (index, draft) in self
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.types != Types::NONE)
        {
            let (
                ids,
                &DraftNode {
                    orig_id,
                    is_allocation,
                    types,
                    ..
                },
            ) = (self.ids_of(index), draft);
            let allocation = is_allocation.then_some(orig_id);
            let mut node = Node {
                id: Some(index as u32 + 1),
                orig_id,
                is_allocation,
                allocation,
                types,
                id_count: ids.len(),
                ids,
                ..Node::default()
            };
            describe(draft, &mut node);
            indices[index] = Some(graph.nodes.len());
            graph.nodes.push(node);
        }
        for &edge in self.nodes.iter().flat_map(|node| &node.callees) {
            let edge = std::mem::take(&mut self.edges[edge]);
            if let Some((caller, callee)) = indices[edge.caller].zip(indices[edge.callee]) {
                graph.add_edge(Edge {
                    caller,
                    callee,
                    id_count: edge.ids.len(),
                    ..edge
                });
            }
        }
        graph.contexts = (1..).zip(self.contexts).collect();
        graph
    }
}
