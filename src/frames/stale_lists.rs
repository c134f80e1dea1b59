//! The lists of targets that leave out a function with which a stack would no longer fit.
//!
//! A list is believed, and may rightly leave out a candidate, since two objects of one type are not told apart. So a
//! candidate is only reported where a verdict depends on it.

use rustc_hash::FxHashSet;

use super::budgets::BudgetVerdict;
use super::candidates::{self, Candidates, Fit};
use super::program::FunctionId;
use super::subject::Frames;
use super::unreached::{self, Reach};

/// So many of the functions that are left out are named for one root.
const MOST_NAMED: usize = 3;

/// A function that a call may well reach, and that the caller's list lacks.
struct LeftOut {
    caller: FunctionId,
    target: FunctionId,
}

/// A message for each root that fits only as long as its lists are complete, without a full stop.
pub fn messages(frames: &Frames) -> Vec<String> {
    let mut fitting = frames.judged_roots();
    fitting.retain(|&root| BudgetVerdict::of(frames, root) == Some(BudgetVerdict::Fits));
    if fitting.is_empty() || frames.settings.indirect_calls.is_empty() || !frames.has_machine_code()
    {
        return Vec::new();
    }
    let finder = Candidates::new(frames);
    let left_out = left_out(frames, &finder);
    if left_out.is_empty() {
        return Vec::new();
    }
    let widened = with_all(frames, &finder, &left_out);
    let mut messages = Vec::new();
    for root in fitting {
        if BudgetVerdict::of(&widened, root) == Some(BudgetVerdict::Fits) {
            continue;
        }
        let reached: FxHashSet<_> = widened.reached_from([root.function]).into_iter().collect();
        let mut causes: Vec<&LeftOut> = left_out.iter().collect();
        causes.retain(|one| reached.contains(&one.caller));
        // The likeliest cause is a function without a bound, or else the deepest.
        causes.sort_by_key(|one| (!frames.is_bounded(one.target), frames.depth(one.target)));
        let calls = causes.iter().rev().take(MOST_NAMED);
        let calls: Vec<String> = calls.map(|one| describe(frames, one)).collect();
        messages.push(format!(
            "{} may not fit if {}; list each such call under `indirect_calls` or `never_calls`",
            frames.program.name(root.function).brief(),
            calls.join(", or ")
        ));
    }
    messages
}

fn describe(frames: &Frames, one: &LeftOut) -> String {
    let name = |function| frames.program.name(function).brief();
    format!("{} calls {}", name(one.caller), name(one.target))
}

/// The candidates that are seen to be stored where a listed call reads, or that nothing else reaches.
fn left_out(frames: &Frames, finder: &Candidates) -> Vec<LeftOut> {
    let reaches = unreached::reaches(frames, finder);
    let mut left_out = Vec::new();
    for caller in frames.unstated_functions().ids() {
        let calls: Vec<_> = frames.unstated_calls(caller).collect();
        if calls.is_empty() || candidates::has_open_calls(frames, caller) {
            continue;
        }
        for candidate in candidates::offered(frames, &calls) {
            let Some(target) = frames.pointers().taken[candidate.taken].function else {
                continue;
            };
            let is_likely =
                candidate.fit == Fit::Stored || reaches[candidate.taken] == Reach::Unreached;
            if is_likely && frames.function(caller).call_to(target).is_none() {
                left_out.push(LeftOut { caller, target });
            }
        }
    }
    left_out.retain(|one| !is_ruled_out(frames, finder, one));
    left_out
}

fn is_ruled_out(frames: &Frames, finder: &Candidates, one: &LeftOut) -> bool {
    let stands_for = |name: &str, function| finder.find(frames, name).contains(&function);
    frames.settings.never_calls.iter().any(|(caller, callees)| {
        stands_for(caller, one.caller) && callees.iter().any(|name| stands_for(name, one.target))
    })
}

/// The build as it would be if the lists had all of `left_out`.
fn with_all(frames: &Frames, finder: &Candidates, left_out: &[LeftOut]) -> Frames {
    let mut picks = frames.picks.clone();
    for one in left_out {
        let change = picks.changes.entry(finder.key(frames, one.caller));
        change
            .or_default()
            .added
            .insert(finder.key(frames, one.target));
    }
    frames.with_picks(picks)
}
