//! The bytes of code that the nodes of the joined trees became.

use rustc_hash::FxHashMap;

use super::roots::Presence;
use super::trees::{TreeNode, Trees};
use crate::binary::inlined::CodeNodeId;
use crate::inlining::forest::DecisionInUnit;
use crate::inlining::outputs::CodePlace;

impl Trees {
    /// The bytes that a function or an inline became, with all that was inlined into it.
    pub fn bytes(&self, node: &TreeNode) -> Option<u64> {
        let function = self.function(node.tree)?;
        match node.code {
            Some(node) => self.outputs.bytes(CodePlace { function, node }),
            None => self.self_bytes(node),
        }
    }

    /// Its bytes without those of what was inlined into it.
    pub fn self_bytes(&self, node: &TreeNode) -> Option<u64> {
        let tree = self.code_tree(node.tree)?;
        match node.code {
            Some(CodeNodeId::ROOT) => Some(self.bytes(node)?.saturating_sub(tree.inlined_bytes())),
            Some(copy) => Some(tree.nodes[copy].self_bytes.into()),
            None => self.is_inlined(node).then_some(0),
        }
    }

    /// The bytes of all copies that a decision made, in its own function and in those that inherit it.
    pub fn bytes_of_decision(&self, node: &TreeNode) -> Option<u64> {
        let sums = self
            .bytes_of_decisions
            .get_or_init_serially(|| self.sum_by_decision());
        let decision = self.forest.decision_id(node.call.as_ref()?)?;
        if let Some(&sum) = sums.get(&decision) {
            return Some(sum);
        }
        let is_all_known = match self.presence(node.tree) {
            Presence::InOutput(_) => self.code_tree(node.tree).is_some(),
            Presence::Eliminated => self.outputs.has_whole_trees(),
            Presence::Unknown => false,
        };
        (is_all_known && self.is_inlined(node)).then_some(0)
    }

    fn sum_by_decision(&self) -> FxHashMap<DecisionInUnit, u64> {
        let mut places = FxHashMap::<_, Vec<CodePlace>>::default();
        for (function, &tree) in self.of_function.entries() {
            let Some(pairing) = self.pairing(tree) else {
                continue;
            };
            for (node, explanation) in pairing.nodes.entries() {
                if let Some(call) = &explanation.call
                    && let Some(id) = self.forest.decision_id(call)
                {
                    let copies = places.entry(id).or_default();
                    copies.push(CodePlace { function, node });
                }
            }
        }
        let sums = places.into_iter();
        sums.map(|(id, places)| (id, self.outputs.bytes_once(places)))
            .collect()
    }
}
