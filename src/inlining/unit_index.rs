//! The lookups that spare each flip a search of its whole unit.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Decision, DecisionId, InlineFunctionId, InlineNodeId, InlineUnit};
use super::site::{is_mangled, without_discriminator};
use crate::id::IdVec;

/// The ways up a unit's trees, and from a function to its inlines.
pub struct UnitIndex {
    /// A decision has several nodes once a shared one has been copied.
    nodes: IdVec<DecisionId, Vec<InlineNodeId>>,
    parents: IdVec<InlineNodeId, Vec<InlineNodeId>>,
    /// The functions that have the node as a direct child.
    holders: IdVec<InlineNodeId, Vec<InlineFunctionId>>,
    /// The successful inlines of each callee.
    pub inlines: IdVec<InlineFunctionId, Vec<DecisionId>>,
    /// The functions that start at each file and line.
    pub by_start: FxHashMap<(Arc<str>, u32), Vec<InlineFunctionId>>,
    /// A site has a discriminator or a linkage name. Clang's `-fdebug-info-for-profiling` makes both.
    pub may_have_discriminators: bool,
}

/// The ways down to some decisions: for each node and function above them, the children that lead there.
#[derive(Default)]
pub struct Ancestry {
    pub under_nodes: FxHashMap<InlineNodeId, Vec<InlineNodeId>>,
    pub under_functions: FxHashMap<InlineFunctionId, Vec<InlineNodeId>>,
}

/// The calls that are shown under one parent.
#[derive(Default)]
pub struct Siblings {
    numbers: FxHashMap<InlineNodeId, u32>,
    /// How many have each callee and site.
    counts: FxHashMap<(InlineFunctionId, Option<Box<str>>), usize>,
}

impl Siblings {
    pub fn of(unit: &InlineUnit, in_order: impl Iterator<Item = InlineNodeId>) -> Self {
        let mut siblings = Siblings::default();
        for (number, node) in (1..).zip(in_order) {
            let decision = unit.decision(node);
            siblings.numbers.insert(node, number);
            *siblings
                .counts
                .entry((decision.callee, decision.site.clone()))
                .or_default() += 1;
        }
        siblings
    }

    /// A call's number among them, from 1, unless it is not shown.
    pub fn number(&self, node: InlineNodeId) -> Option<u32> {
        self.numbers.get(&node).copied()
    }

    /// How many have this decision's callee and site.
    pub fn sharing_site(&self, decision: &Decision) -> usize {
        let key = (decision.callee, decision.site.clone());
        self.counts.get(&key).copied().unwrap_or(0)
    }
}

impl UnitIndex {
    pub fn of(unit: &InlineUnit) -> Self {
        let mut index = UnitIndex {
            nodes: vec![Vec::new(); unit.decisions.len()].into(),
            parents: vec![Vec::new(); unit.nodes.len()].into(),
            holders: vec![Vec::new(); unit.nodes.len()].into(),
            inlines: vec![Vec::new(); unit.functions.len()].into(),
            by_start: FxHashMap::default(),
            may_have_discriminators: false,
        };
        for (id, node) in unit.nodes.entries() {
            index.nodes[node.decision].push(id);
            for &child in &node.children {
                index.parents[child].push(id);
            }
        }
        for (id, function) in unit.functions.entries() {
            for &child in &function.children {
                index.holders[child].push(id);
            }
            if let Some(start) = &function.position {
                let key = (start.file.clone(), start.line);
                index.by_start.entry(key).or_default().push(id);
            }
        }
        for (id, decision) in unit.decisions.entries() {
            if decision.is_inlined {
                index.inlines[decision.callee].push(id);
            }
            if let Some(site) = decision.site.as_deref() {
                index.may_have_discriminators |=
                    without_discriminator(site) != site || is_mangled(site);
            }
        }
        index
    }

    pub fn ancestry(&self, decisions: impl IntoIterator<Item = DecisionId>) -> Ancestry {
        let mut pending: Vec<InlineNodeId> = Vec::new();
        for decision in decisions {
            pending.extend(&self.nodes[decision]);
        }
        let mut ancestry = Ancestry::default();
        let mut seen = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            for &parent in &self.parents[node] {
                ancestry.under_nodes.entry(parent).or_default().push(node);
                pending.push(parent);
            }
            for &function in &self.holders[node] {
                ancestry
                    .under_functions
                    .entry(function)
                    .or_default()
                    .push(node);
            }
        }
        ancestry
    }
}
