//! Several profiles as one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::ContextTable;
use super::profile::{AllocSite, CallSite, Counters, FrameId, Profile, Record, StackId};
use crate::id::{Id, IdVec};

/// Adds up the counters of equal contexts. `llvm-profdata merge` would keep only the first profile.
pub fn merge(mut profiles: Vec<Profile>) -> (Profile, Vec<String>) {
    if profiles.len() < 2 {
        return (profiles.pop().unwrap_or_default(), Vec::new());
    }
    let (mut merged, mut notes, mut count) = (Profile::new("", "merged"), Vec::new(), 0);
    let mut seen: Vec<(Vec<(u64, Counters)>, &Profile)> = Vec::new();
    let mut places: FxHashMap<(u64, usize, u64), usize> = FxHashMap::default();
    for profile in &profiles {
        merged.names.extend(profile.names.clone());
        let ContextTable {
            contexts,
            context_of_stack,
        } = ContextTable::new(profile);
        let content: Vec<_> = contexts
            .iter()
            .map(|context| (context.full_stack_id, context.counters))
            .collect();
        let original = seen.iter().find(|(other, first)| {
            *other == content && !content.is_empty() && first.format != profile.format
        });
        notes.extend(original.map(|(_, first)| {
            format!(
                "{} holds the same run as {}, and is counted once.",
                profile.path, first.path
            )
        }));
        let is_copy = original.is_some();
        count += usize::from(!is_copy);
        let frames: IdVec<FrameId, FrameId> = profile
            .frames
            .iter()
            .map(|&frame| merged.add_frame(frame))
            .collect();
        let mut adopt = |stack: StackId| {
            merged.add_stack(
                &profile
                    .stack(stack)
                    .iter()
                    .map(|&frame| frames[frame])
                    .collect::<Vec<_>>(),
            )
        };
        let stacks: IdVec<StackId, StackId> = profile.all_stacks().map(&mut adopt).collect();
        for (&guid, record) in &profile.records {
            let Record { allocs, calls } = merged.records.entry(guid).or_default();
            let mut added = FxHashSet::default();
            for alloc in record.allocs.iter().filter(|_| !is_copy) {
                let context = &contexts[context_of_stack[alloc.stack]];
                let place = *places
                    .entry((guid, 0, context.full_stack_id))
                    .or_insert(allocs.len());
                if place == allocs.len() {
                    allocs.push(AllocSite {
                        stack: stacks[alloc.stack],
                        counters: Counters::default(),
                    });
                }
                if added.insert(context.full_stack_id) {
                    allocs[place].counters.add(context.counters);
                }
            }
            for call in &record.calls {
                let stack = stacks[call.stack];
                let place = *places
                    .entry((guid, 1, stack.index() as u64))
                    .or_insert(calls.len());
                if place == calls.len() {
                    calls.push(CallSite {
                        stack,
                        callees: Vec::new(),
                    });
                }
                let new: Vec<u64> = call
                    .callees
                    .iter()
                    .copied()
                    .filter(|callee| !calls[place].callees.contains(callee))
                    .collect();
                calls[place].callees.extend(new);
            }
        }
        let is_known =
            |merged: &Profile| merged.data == profile.data && (is_copy || content.is_empty());
        if !is_known(&merged) {
            merged.data.extend(profile.data.iter().cloned());
        }
        if !is_copy {
            seen.push((content, profile));
        }
    }
    notes.extend((count > 1).then(|| {
        format!(
            "{count} profiles were merged; the counters of a context that is in several are added."
        )
    }));
    (merged, notes)
}
