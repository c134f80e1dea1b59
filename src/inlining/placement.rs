//! Where in its caller's tree a new decision belongs.
//!
//! A success has a site that says so. A failure has none, but an earlier failure of the same call is inherited out of
//! sight, and marks the spot when the call comes up again in the outer function.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{
    Decision, DecisionId, InlineFunction, InlineFunctionId, InlineNodeId, InlineUnit, Standing,
};
use super::site::{short_name, split_frame};
use crate::id::Id;
use crate::symbols::Position;

/// A search by position gives up after this many inlines, and looks at no more of one list of children.
const MOST_SEARCHED: usize = 5000;

/// A list of children up to this length is searched faster than it is indexed.
const MOST_UNINDEXED: usize = 256;

/// The parent of a new node.
pub struct Placement {
    /// Indices into lists of children, from the caller down.
    pub route: Vec<usize>,
    /// The function whose source holds the call.
    pub container: InlineFunctionId,
}

impl Placement {
    pub fn directly_under(caller: InlineFunctionId) -> Self {
        Placement {
            route: Vec::new(),
            container: caller,
        }
    }
}

/// The sites directly under each function that has very many calls.
#[derive(Default)]
pub struct SiteIndex(FxHashMap<InlineFunctionId, IndexedChildren>);

/// The indices of a function's children by their sites.
#[derive(Default)]
struct IndexedChildren {
    /// How many children have been looked at.
    count: usize,
    by_site: FxHashMap<Box<str>, Vec<usize>>,
}

impl SiteIndex {
    /// Drops what is known of a function whose children have shifted.
    pub fn forget(&mut self, function: InlineFunctionId) {
        self.0.remove(&function);
    }

    fn children_at(
        &mut self,
        unit: &InlineUnit,
        function: InlineFunctionId,
        frame: &str,
    ) -> &[usize] {
        let indexed = self.0.entry(function).or_default();
        let children = &unit.functions[function].children;
        for (index, &child) in children.iter().enumerate().skip(indexed.count) {
            if let Some(site) = &unit.decision(child).site {
                indexed.by_site.entry(site.clone()).or_default().push(index);
            }
        }
        indexed.count = children.len();
        indexed.by_site.get(frame).map_or(&[], Vec::as_slice)
    }
}

/// Follows all of a site's frames but the last, as far as the tree has them.
pub fn by_site(
    unit: &InlineUnit,
    sites: &mut SiteIndex,
    caller: InlineFunctionId,
    frames: &[&str],
) -> Placement {
    let mut placement = Placement::directly_under(caller);
    let mut children = &unit.functions[caller].children;
    for (frame, inner_frame) in frames.iter().zip(frames.iter().skip(1)) {
        let found = if placement.route.is_empty() && children.len() > MOST_UNINDEXED {
            let indices = sites.children_at(unit, caller, frame).iter().copied();
            inline_at(unit, children, indices, frame, inner_frame)
        } else {
            inline_at(unit, children, 0..children.len(), frame, inner_frame)
        };
        let Some(index) = found else {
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
    indices: impl DoubleEndedIterator<Item = usize>,
    frame: &str,
    inner_frame: &str,
) -> Option<usize> {
    let mut there = indices.rev().filter(|&index| {
        let decision = unit.decision(children[index]);
        decision.is_inlined && decision.site.as_deref() == Some(frame)
    });
    let latest = there.next()?;
    let Some(second) = there.next() else {
        return Some(latest);
    };
    let name = split_frame(inner_frame).map_or("", |line| line.function);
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
    visited: usize,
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
        visited: 0,
        latest_above: DecisionId::from_index(0),
        container: caller,
    }];
    while seen.len() < MOST_SEARCHED
        && best_evidence != PlacementEvidence::Inherited
        && let Some(level) = levels.last_mut()
    {
        level.visited += 1;
        let next = level.unvisited.split_off_last();
        let Some(&id) = next.filter(|_| level.visited <= MOST_SEARCHED) else {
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
            if other.is_same_call(decision)
                && other.standing != Standing::Replaced
                && evidence > best_evidence
            {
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
            visited: 0,
            latest_above,
            container: other.callee,
        });
    }
    best
}

/// Whether the call may lie within its caller's own lines.
pub fn is_within_caller(unit: &InlineUnit, decision: &Decision) -> bool {
    let caller = &unit.functions[decision.caller];
    decision
        .position
        .as_ref()
        .is_some_and(|call| start_above(caller, call).is_some())
}

/// The line at which a function starts, if that is above the call in the same file.
fn start_above(function: &InlineFunction, call: &Position) -> Option<u32> {
    let start = function.position.as_ref()?;
    (start.file == call.file && start.line <= call.line).then_some(start.line)
}
