//! The search for every path at which one inline stands.
//!
//! Once a call is blocked in its own function, it comes up again wherever that function is inlined. So each of those
//! paths needs a line of its own.

use rustc_hash::FxHashMap;

use crate::id::IdVec;
use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{Decision, InlineNodeId, InlineUnit};

/// The search stops just past this many paths, since shared subtrees can stand at billions.
pub const MOST_INSTANCES: usize = 20_000;

/// The paths of the inline at `path`: first in its own function, then in all that inherit it.
pub fn instances(forest: &Forest, path: &CallPath) -> Vec<CallPath> {
    let Some(decision) = forest.decision(path) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (index, unit) in forest.units.entries() {
        let is_same = |other: &Decision| is_same_inline(forest.unit(path), decision, unit, other);
        if !unit.decisions.iter().any(is_same) {
            continue;
        }
        let leads_there = nodes_leading_to(unit, is_same);
        let first = forest.roots.partition_point(|root| root.unit < index);
        let roots = forest.root_paths().skip(first);
        for root in roots.take_while(|root| forest.roots[root.root].unit == index) {
            let below = forest.descend(&root, |path| {
                path.node().is_some_and(|node| leads_there[node])
            });
            let room = (MOST_INSTANCES + 1).saturating_sub(found.len());
            found.extend(
                below
                    .filter(|path| forest.decision(path).is_some_and(is_same))
                    .take(room),
            );
        }
    }
    found.sort_by_key(|path| (forest.is_inherited(path), path.steps.len()));
    found
}

/// Another unit has its own copy of an inline function, and makes the same decision there.
fn is_same_inline(
    unit: &InlineUnit,
    decision: &Decision,
    other_unit: &InlineUnit,
    other: &Decision,
) -> bool {
    if std::ptr::eq(unit, other_unit) && !unit.is_inferred {
        return std::ptr::eq(decision, other);
    }
    other.is_inlined
        && other.site == decision.site
        && other_unit.functions[other.callee].name == unit.functions[decision.callee].name
        && other_unit.functions[other.caller].name == unit.functions[decision.caller].name
}

/// For each node, whether a wanted decision lies at or below it.
pub fn nodes_leading_to(
    unit: &InlineUnit,
    is_wanted: impl Fn(&Decision) -> bool,
) -> IdVec<InlineNodeId, bool> {
    let mut parents: FxHashMap<InlineNodeId, Vec<InlineNodeId>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (id, node) in unit.nodes.entries() {
        for &child in &node.children {
            parents.entry(child).or_default().push(id);
        }
        if is_wanted(unit.decision(id)) {
            pending.push(id);
        }
    }
    let mut leads_there = IdVec::from(vec![false; unit.nodes.len()]);
    while let Some(node) = pending.pop() {
        if leads_there[node] {
            continue;
        }
        leads_there[node] = true;
        if let Some(parents) = parents.get(&node) {
            pending.extend(parents);
        }
    }
    leads_there
}
