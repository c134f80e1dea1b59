//! Several profiles as one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::contexts;
use super::profile::{AllocSite, CallSite, Counters, FrameId, Profile, Record, StackId};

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
        let (contexts, context_of) = contexts(profile);
        let content: Vec<_> = contexts
            .iter()
            .map(|context| (context.id, context.counters))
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
        let frames: Vec<FrameId> = profile
            .frames
            .iter()
            .map(|&frame| merged.add_frame(frame))
            .collect();
        let mut adopt = |stack: StackId| {
            merged.add_stack(
                &profile
                    .stack(stack)
                    .iter()
                    .map(|frame| frames[frame.0 as usize])
                    .collect::<Vec<_>>(),
            )
        };
        let stacks: Vec<StackId> = (0..profile.stack_count() as u32)
            .map(|stack| adopt(StackId(stack)))
            .collect();
        for (&guid, record) in &profile.records {
            let Record { allocs, calls } = merged.records.entry(guid).or_default();
            let mut added = FxHashSet::default();
            for alloc in record.allocs.iter().filter(|_| !is_copy) {
                let context = &contexts[context_of[alloc.stack.0 as usize] as usize];
                let place = *places.entry((guid, 0, context.id)).or_insert(allocs.len());
                if place == allocs.len() {
                    allocs.push(AllocSite {
                        stack: stacks[alloc.stack.0 as usize],
                        counters: Counters::default(),
                    });
                }
                if added.insert(context.id) {
                    allocs[place].counters.add(context.counters);
                }
            }
            for call in &record.calls {
                let stack = stacks[call.stack.0 as usize];
                let place = *places
                    .entry((guid, 1, stack.0.into()))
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
