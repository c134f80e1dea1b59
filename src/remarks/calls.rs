//! Names the call that keeps a loop scalar. LLVM's vectorizer gives only its position, where the inliner has a remark.

use super::set::{RemarkId, RemarkSet};
use crate::llvm::remarks::RemarkKind;

/// The inliner's message on a miss has the callee in front of one of these.
const AFTER_CALLEE: [&str; 2] = [" will not be inlined into ", " not inlined into "];
/// A macro puts all its calls at one position.
const MOST_CALLS: usize = 3;

/// A call that the inliner left as it was.
#[derive(Clone, Copy)]
pub struct MissedCall<'a> {
    pub callee: &'a str,
    pub remark: RemarkId,
}

/// The calls that were not inlined at the position of `analysis`, each callee once.
pub fn not_inlined_at(set: &RemarkSet, analysis: RemarkId) -> Vec<MissedCall<'_>> {
    let obstacle = set.remarks[analysis].key;
    if obstacle.place.is_none() {
        return Vec::new();
    }
    let mut in_function = Vec::new();
    let mut elsewhere = Vec::new();
    for (id, remark) in set.remarks.entries() {
        if remark.key.place != obstacle.place || remark.key.kind != Some(RemarkKind::Missed) {
            continue;
        }
        let Some(callee) = callee_in(set.message(id)) else {
            continue;
        };
        let call = MissedCall { callee, remark: id };
        if obstacle.function.is_some() && remark.key.function == obstacle.function {
            in_function.push(call);
        } else {
            elsewhere.push(call);
        }
    }
    if !in_function.is_empty() {
        return distinct(in_function);
    }
    // The line came here by inlining. Each instance of a template may call another function from it.
    let calls = distinct(elsewhere);
    if calls.len() == 1 { calls } else { Vec::new() }
}

fn callee_in(message: &str) -> Option<&str> {
    let (callee, _) = AFTER_CALLEE
        .iter()
        .find_map(|words| message.split_once(words))?;
    Some(callee.trim_matches('\''))
}

fn distinct(mut calls: Vec<MissedCall>) -> Vec<MissedCall> {
    calls.sort_by_key(|call| call.callee);
    calls.dedup_by_key(|call| call.callee);
    calls.truncate(MOST_CALLS);
    calls
}
