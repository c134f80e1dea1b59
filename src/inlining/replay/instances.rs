//! The search for every path at which one inline stands.
//!
//! Once a call is blocked in its own function, it comes up again wherever that function is inlined. So each of those
//! paths needs a line of its own.

use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{Decision, InlineUnit};

/// The search stops just past this many paths, since shared subtrees can stand at billions.
pub const MOST_INSTANCES: usize = 20_000;

/// The paths of the inline at `path`: first in its own function, then in all that inherit it.
pub fn instances(forest: &Forest, path: &CallPath) -> Vec<CallPath> {
    let Some(decision) = forest.decision(path) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    let alike = forest.inlines_like(forest.unit(path), decision);
    for in_unit in alike.chunk_by(|one, next| one.unit == next.unit) {
        let unit_id = in_unit[0].unit;
        let unit = &forest.units[unit_id];
        let is_same = |other: &Decision| is_same_inline(forest.unit(path), decision, unit, other);
        let same = in_unit
            .iter()
            .map(|inline| inline.decision)
            .filter(|&id| is_same(&unit.decisions[id]));
        let ancestry = forest.index(unit_id).ancestry(same);
        let functions = ancestry.under_functions.keys();
        let mut roots: Vec<_> = functions
            .filter_map(|&function| forest.root_of(unit_id, function))
            .collect();
        roots.sort();
        for root in roots {
            let below = forest.descend_within(&CallPath::of_root(root), &ancestry);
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
