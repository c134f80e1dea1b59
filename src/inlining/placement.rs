//! Where in its caller's tree a new decision belongs.
//!
//! A success has a site that says so. A failure has none, but an earlier failure of the same call is inherited out of
//! sight, and marks the spot when the call comes up again in the outer function.

use rustc_hash::FxHashSet;

use super::model::{
    Decision, DecisionId, InlineFunction, InlineFunctionId, InlineNodeId, InlineUnit,
};
use super::site::{short_name, split_frame};
use crate::id::Id;
use crate::symbols::Position;

/// A search by position gives up after this many nodes.
const MOST_SEARCHED: usize = 5000;

/// The parent of a new node.
pub struct Placement {
    /// Indices into lists of children, from the caller down.
    pub route: Vec<usize>,
    /// The function whose source holds the call.
    pub container: InlineFunctionId,
}

impl Placement {
    fn directly_under(caller: InlineFunctionId) -> Self {
        Placement {
            route: Vec::new(),
            container: caller,
        }
    }
}

/// Follows all of a site's frames but the last, as far as the tree has them.
pub fn by_site(unit: &InlineUnit, caller: InlineFunctionId, frames: &[&str]) -> Placement {
    let mut placement = Placement::directly_under(caller);
    let mut children = &unit.functions[caller].children;
    for (frame, inner_frame) in frames.iter().zip(frames.iter().skip(1)) {
        let Some(index) = inline_at(unit, children, frame, inner_frame) else {
            break;
        };
        let node = children[index];
        placement.route.push(index);
        placement.container = unit.decision(node).callee;
        children = &unit.node(node).children;
    }
    placement
}

/// The index of the latest inline at `frame`. Among several there, one of the function of `inner_frame` is preferred.
fn inline_at(
    unit: &InlineUnit,
    children: &[InlineNodeId],
    frame: &str,
    inner_frame: &str,
) -> Option<usize> {
    let mut there = (0..children.len()).rev().filter(|&index| {
        let decision = unit.decision(children[index]);
        decision.is_inlined && decision.site.as_deref() == Some(frame)
    });
    let latest = there.next()?;
    let Some(second) = there.next() else {
        return Some(latest);
    };
    let name = split_frame(inner_frame).map_or("", |(name, _)| name);
    let mut all = [latest, second].into_iter().chain(there);
    let named = all.find(|&index| has_frame_name(unit.callee(children[index]), name));
    Some(named.unwrap_or(latest))
}

fn has_frame_name(function: &InlineFunction, name: &str) -> bool {
    if let Some(frame) = &function.frame {
        return *frame.name == *name;
    }
    // Template arguments may be spelled otherwise in debug information.
    function.name.symbol() == name
        || short_name(&function.name).split('<').next() == name.split('<').next()
}

/// What speaks for a placement, the weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum PlacementEvidence {
    /// The function starts at this line above the call, if it does. The nearest wins.
    StartsAbove(Option<u32>),
    /// The same call failed there, and is being tried again.
    Retried,
    /// A failure of the same call was inherited there.
    Inherited,
}

/// A list of children that the search is going through, from the last to the first.
struct SearchLevel<'a> {
    unvisited: &'a [InlineNodeId],
    /// The latest decision above them. Any older one is inherited.
    latest_above: DecisionId,
    container: InlineFunctionId,
}

/// Places a decision that has no site. `has_failed` says whether the same call has failed before.
pub fn by_position(unit: &InlineUnit, decision: &Decision, has_failed: bool) -> Placement {
    let caller = decision.caller;
    let mut best = Placement::directly_under(caller);
    let Some(call) = &decision.position else {
        return best;
    };
    let caller_start = start_above(&unit.functions[caller], call);
    let mut best_evidence = PlacementEvidence::StartsAbove(caller_start);
    let mut route = Vec::new();
    let mut seen = FxHashSet::default();
    let mut levels = vec![SearchLevel {
        unvisited: &unit.functions[caller].children,
        latest_above: DecisionId::from_index(0),
        container: caller,
    }];
    while seen.len() < MOST_SEARCHED
        && best_evidence != PlacementEvidence::Inherited
        && let Some(level) = levels.last_mut()
    {
        let Some(&id) = level.unvisited.split_off_last() else {
            levels.pop();
            route.pop();
            continue;
        };
        let node = unit.node(id);
        let other = unit.decision(id);
        if !other.is_inlined {
            let evidence = if node.decision < level.latest_above {
                PlacementEvidence::Inherited
            } else {
                PlacementEvidence::Retried
            };
            if other.is_same_call(decision) && evidence > best_evidence {
                best_evidence = evidence;
                best = Placement {
                    route: route.clone(),
                    container: level.container,
                };
            }
            continue;
        }
        // Any other callee would have tried the call itself first. And a lambda lies within its caller's lines.
        let could_hold = other.is_always() || caller_start.is_none();
        if !(has_failed || could_hold) || !seen.insert(id) {
            continue;
        }
        route.push(level.unvisited.len());
        if could_hold {
            let evidence = PlacementEvidence::StartsAbove(start_above(unit.callee(id), call));
            if evidence > best_evidence {
                best_evidence = evidence;
                best = Placement {
                    route: route.clone(),
                    container: other.callee,
                };
            }
        }
        let latest_above = level.latest_above.max(node.decision);
        levels.push(SearchLevel {
            unvisited: &node.children,
            latest_above,
            container: other.callee,
        });
    }
    best
}

/// The line at which a function starts, if that is above the call in the same file.
fn start_above(function: &InlineFunction, call: &Position) -> Option<u32> {
    let start = function.position.as_ref()?;
    (start.file == call.file && start.line <= call.line).then_some(start.line)
}
