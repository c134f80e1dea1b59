//! The joined trees of a build, and what is known of each of their nodes.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::pairing::{Bodies, Explanation, Pairing};
use super::roots::{self, Presence, Tree, TreeId};
use crate::binary::inlined::{CodeNodeId, CodeTree};
use crate::id::{Id, IdVec};
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::{DecisionInUnit, Forest};
use crate::inlining::model::{Decision, Stage};
use crate::inlining::outputs::{CodePlace, OutputFunctionId, Outputs};
use crate::lazy::Lazy;
use crate::symbols::{Name, Naming, Position, most_exactly_named};

/// A function, or a call in its tree. It is in the code, in the remarks, or in both.
#[derive(Clone)]
pub struct TreeNode {
    pub tree: TreeId,
    /// The root of a function of the outputs has one even without debug information.
    pub code: Option<CodeNodeId>,
    pub call: Option<CallPath>,
}

/// The tree of every function that the remarks or the outputs know.
pub struct Trees {
    pub forest: Arc<Forest>,
    pub outputs: Arc<Outputs>,
    all: IdVec<TreeId, Tree>,
    pub(super) of_function: IdVec<OutputFunctionId, TreeId>,
    /// The ids of the trees that follow those of the forest.
    further_ids: Lazy<Vec<String>>,
    bodies: Lazy<Bodies>,
    pairings: IdVec<TreeId, Lazy<Pairing>>,
    pub(super) bytes_of_decisions: Lazy<FxHashMap<DecisionInUnit, u64>>,
}

impl TreeNode {
    pub fn is_root(&self) -> bool {
        match self.code {
            Some(code) => code == CodeNodeId::ROOT,
            None => self.call.as_ref().is_none_or(|call| call.steps.is_empty()),
        }
    }

    /// Whether it is an inlined copy in the code.
    pub fn is_copy(&self) -> bool {
        self.code.is_some() && !self.is_root()
    }
}

impl Trees {
    pub fn new(forest: &Arc<Forest>, outputs: &Arc<Outputs>) -> Self {
        let all = roots::join(forest, outputs);
        let mut of_function = IdVec::from(vec![TreeId::from_index(0); outputs.functions.len()]);
        for (id, tree) in all.entries() {
            if let Some(function) = tree.function() {
                of_function[function] = id;
            }
        }
        Trees {
            forest: forest.clone(),
            outputs: outputs.clone(),
            of_function,
            further_ids: Lazy::new(),
            bodies: Lazy::new(),
            pairings: all.iter().map(|_| Lazy::new()).collect(),
            bytes_of_decisions: Lazy::new(),
            all,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = TreeId> + use<> {
        self.all.ids()
    }

    /// The trees that an id or a name given by the user stands for: those that it names most exactly.
    pub fn named(&self, wanted: &str) -> Vec<TreeId> {
        if let Some(tree) = self.ids().find(|&tree| self.tree_id(tree) == wanted) {
            return vec![tree];
        }
        // GCC's remarks know a function by its signature, and the outputs by its symbol.
        let names = self.all.ids().map(|tree| {
            let root = self.root(tree);
            let symbol = self
                .function(tree)
                .map(|id| &self.outputs.functions[id].code.name);
            let remarked = root
                .call
                .as_ref()
                .map(|call| &self.forest.caller(call).name);
            (tree.index(), remarked.into_iter().chain(symbol))
        });
        let indices = most_exactly_named(names, wanted, Naming::Bare);
        indices.into_iter().map(TreeId::from_index).collect()
    }

    pub fn presence(&self, tree: TreeId) -> Presence {
        self.all[tree].presence
    }

    pub fn function(&self, tree: TreeId) -> Option<OutputFunctionId> {
        self.all[tree].function()
    }

    /// Whether its function is in an object that no loaded program was linked from.
    pub fn is_spare(&self, tree: TreeId) -> bool {
        self.function(tree)
            .is_some_and(|id| self.outputs.functions[id].is_spare)
    }

    pub fn code_tree(&self, tree: TreeId) -> Option<&CodeTree> {
        self.outputs.tree(self.function(tree)?)
    }

    /// The tree of the debug information that holds a node, and the node's id there.
    fn in_code(&self, node: &TreeNode) -> Option<(&CodeTree, CodeNodeId)> {
        self.code_tree(node.tree).zip(node.code)
    }

    /// The decisions behind a tree's copies. It is `None` where one side is missing, so that there is nothing to pair.
    pub(super) fn pairing(&self, tree: TreeId) -> Option<&Pairing> {
        if self.forest.roots.is_empty() {
            return None;
        }
        let code = self.code_tree(tree)?;
        let pair = || {
            let bodies = self.bodies.get_or_init_serially(|| bodies(&self.forest));
            Pairing::new(&self.forest, bodies, code, self.all[tree].root)
        };
        Some(self.pairings[tree].get_or_init_serially(pair))
    }

    /// Pairs these trees on all cores, for a view that will ask about each.
    pub fn prepare(&self, trees: &[TreeId]) {
        if self.outputs.has_debug_info && !self.forest.roots.is_empty() {
            trees.par_iter().for_each(|&tree| {
                self.pairing(tree);
            });
        }
    }

    fn explanation(&self, node: &TreeNode) -> Option<&Explanation> {
        let code = node.code?;
        Some(&self.pairing(node.tree)?.nodes[code])
    }

    pub fn root(&self, tree: TreeId) -> TreeNode {
        TreeNode {
            tree,
            code: self.function(tree).map(|_| CodeNodeId::ROOT),
            call: self.all[tree].root.map(CallPath::of_root),
        }
    }

    /// The node of a place in the code.
    pub fn at(&self, place: CodePlace) -> TreeNode {
        self.at_code(self.of_function[place.function], place.node)
    }

    fn at_code(&self, tree: TreeId, code: CodeNodeId) -> TreeNode {
        if code == CodeNodeId::ROOT {
            return self.root(tree);
        }
        TreeNode {
            tree,
            code: Some(code),
            call: self
                .pairing(tree)
                .and_then(|pairing| pairing.nodes[code].call.clone()),
        }
    }

    /// The node of a function or a call of the remarks.
    pub fn of_call(&self, path: &CallPath) -> TreeNode {
        if path.steps.is_empty() {
            return self.root(path.root.into());
        }
        TreeNode {
            tree: path.root.into(),
            code: self.copy_of(path),
            call: Some(path.clone()),
        }
    }

    fn copy_of(&self, path: &CallPath) -> Option<CodeNodeId> {
        self.pairing(path.root.into())?.copies.get(path).copied()
    }

    /// Whether a call is inlined, by its remark or, after the remark said otherwise, by the code.
    pub fn is_call_inlined(&self, path: &CallPath) -> bool {
        self.forest.is_inlined(path) || self.copy_of(path).is_some()
    }

    /// The calls directly in a node: in the order of the decisions, and then those that no remark explains.
    pub fn children(&self, node: &TreeNode) -> Vec<TreeNode> {
        let without_copy = |call: CallPath| TreeNode {
            tree: node.tree,
            code: None,
            call: Some(call),
        };
        let Some((tree, code)) = self.in_code(node) else {
            let calls = node.call.iter().flat_map(|call| self.forest.children(call));
            return calls.map(without_copy).collect();
        };
        let mut children: Vec<TreeNode> = tree
            .children(code)
            .map(|child| self.at_code(node.tree, child))
            .collect();
        if let Some(explanation) = self.explanation(node) {
            children.extend(explanation.rest.iter().cloned().map(without_copy));
            children.sort_by(|one, other| {
                (one.call.is_none(), &one.call).cmp(&(other.call.is_none(), &other.call))
            });
        }
        children
    }

    /// The node that holds a call. A root is its own parent.
    pub fn parent(&self, node: &TreeNode) -> TreeNode {
        match (self.in_code(node), &node.call) {
            (Some((tree, code)), _) => self.at_code(node.tree, tree.nodes[code].parent),
            (None, Some(call)) if !node.is_root() => self.of_call(&call.parent()),
            _ => node.clone(),
        }
    }

    /// About how many calls are directly in a node, without listing them.
    pub fn breadth(&self, node: &TreeNode) -> usize {
        let listed = node
            .call
            .as_ref()
            .map_or(0, |call| self.forest.child_nodes(call).len());
        let copies = self
            .in_code(node)
            .map(|(tree, code)| tree.children(code).count());
        listed.max(copies.unwrap_or(0))
    }

    /// The callee, or for a root the function itself. A remark knows a name better than `-gline-tables-only` does.
    pub fn name(&self, node: &TreeNode) -> &Name {
        let is_further = node.tree.index() >= self.forest.roots.len();
        match (&node.call, self.function(node.tree)) {
            (Some(call), _) if !(is_further && node.is_root()) => &self.forest.function(call).name,
            (_, Some(function)) => {
                let code = &self.outputs.functions[function].code;
                match code.tree.as_ref().zip(node.code) {
                    Some((tree, copy)) if node.is_copy() => &tree.function(copy).name,
                    _ => &code.name,
                }
            }
            // Every tree that has no function is one of the forest's.
            (_, None) => &self.forest.caller(&path_in_forest(node.tree)).name,
        }
    }

    /// The function whose tree holds the node.
    pub fn caller(&self, node: &TreeNode) -> &Name {
        self.name(&self.root(node.tree))
    }

    pub fn decision(&self, node: &TreeNode) -> Option<&Decision> {
        self.forest.decision(node.call.as_ref()?)
    }

    /// Where the call is, or for a root where the function is.
    pub fn position(&self, node: &TreeNode) -> Option<Position> {
        if let Some(call) = &node.call {
            let remarked = match self.forest.decision(call) {
                Some(decision) => &decision.position,
                None => &self.forest.caller(call).position,
            };
            if remarked.is_some() {
                return remarked.clone();
            }
        }
        match node.code? {
            CodeNodeId::ROOT => {
                let function = self.function(node.tree)?;
                self.outputs.functions[function].code.position()
            }
            copy => self.code_tree(node.tree)?.position(copy),
        }
    }

    /// Whether the node is a successful inline. A root is no call, so it is not.
    pub fn is_inlined(&self, node: &TreeNode) -> bool {
        node.is_copy()
            || self
                .decision(node)
                .is_some_and(|decision| decision.is_inlined)
    }

    /// Whether its remark calls it a miss, and a later step inlined it without one.
    pub fn is_late(&self, node: &TreeNode) -> bool {
        node.is_copy()
            && self
                .decision(node)
                .is_some_and(|decision| !decision.is_inlined)
    }

    /// Whether it is code that several calls share. LLVM gives that no line, when it merges their instructions.
    pub fn is_merged(&self, node: &TreeNode) -> bool {
        if !node.is_copy() || node.call.is_some() {
            return false;
        }
        self.in_code(node).is_some_and(|(tree, code)| {
            tree.nodes[code].line == 0 && tree.nodes[code].file.is_some()
        })
    }

    pub fn is_inherited(&self, node: &TreeNode) -> bool {
        match self.explanation(node) {
            Some(explanation) => explanation.is_inherited,
            None => node
                .call
                .as_ref()
                .is_some_and(|call| self.forest.is_inherited(call)),
        }
    }

    /// Whether something that is not inherited lies at or below it.
    pub fn leads_to_own(&self, node: &TreeNode) -> bool {
        match self.explanation(node) {
            Some(explanation) => explanation.leads_to_own,
            None => node
                .call
                .as_ref()
                .is_none_or(|call| self.forest.leads_to_own(call)),
        }
    }

    /// The successful inlines below it, inherited ones too.
    pub fn size(&self, node: &TreeNode) -> u64 {
        if let Some(explanation) = self.explanation(node) {
            return explanation.size;
        }
        match (&node.call, self.in_code(node)) {
            (Some(call), _) => self.forest.size(call),
            (None, Some((tree, code))) => tree.nodes[code].descendants.into(),
            (None, None) => 0,
        }
    }

    /// The id that reports print. That of a remark is the one that `replay` takes.
    pub fn id(&self, node: &TreeNode) -> String {
        match (&node.call, node.code) {
            _ if node.is_root() => self.tree_id(node.tree),
            (Some(call), _) => self.forest.id(call),
            (None, code) => format!("{}/{}", self.tree_id(node.tree), code.map_or(0, Id::index)),
        }
    }

    /// What names a node's row. A copy's key is its parent's, a `/` and a number, so that a link can find its way down.
    pub fn key(&self, node: &TreeNode) -> String {
        if let Some(call) = &node.call
            && node.code.is_none()
        {
            return self.forest.id(call);
        }
        let mut key = self.tree_id(node.tree);
        if let Some((tree, code)) = self.in_code(node) {
            let mut chain: Vec<CodeNodeId> =
                std::iter::once(code).chain(tree.ancestors(code)).collect();
            chain.reverse();
            for (parent, child) in chain.iter().zip(&chain[1..]) {
                key += &format!("/{}", child.index() - parent.index());
            }
        }
        key
    }

    pub fn tree_id(&self, tree: TreeId) -> String {
        let Some(further) = tree.index().checked_sub(self.forest.roots.len()) else {
            return self.forest.id(&path_in_forest(tree));
        };
        let ids = self.further_ids.get_or_init_serially(|| {
            let functions = self
                .all
                .iter()
                .skip(self.forest.roots.len())
                .filter_map(Tree::function);
            self.forest
                .further_ids(functions.map(|id| &self.outputs.functions[id].code.name))
        });
        ids[further].clone()
    }
}

/// The root of one of the forest's own trees, which have the numbers of their roots.
fn path_in_forest(tree: TreeId) -> CallPath {
    CallPath::of_root(Id::from_index(tree.index()))
}

fn bodies(forest: &Forest) -> Bodies {
    let mut bodies = Bodies::default();
    for path in forest.root_paths() {
        if forest.unit(&path).stage != Stage::Link {
            let name = forest.caller(&path).name.clone();
            bodies.entry(name).or_default().push(path.root);
        }
    }
    bodies
}
