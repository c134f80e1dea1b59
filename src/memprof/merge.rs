//! The merging of several profiles into one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::ContextTable;
use super::counters::Counters;
use super::profile::{AllocSite, CallSiteEntry, FrameId, Profile, StackId};
use crate::id::IdVec;

/// The sum of the loaded profiles.
#[derive(Default)]
pub struct MergedProfile {
    pub profile: Profile,
    /// What was done to the profiles that the user should know.
    pub notes: Vec<String>,
}

/// Adds up the counters of equal contexts. `llvm-profdata merge` would keep only the first profile.
pub fn merge(mut profiles: Vec<Profile>) -> MergedProfile {
    if profiles.len() < 2 {
        return MergedProfile {
            profile: profiles.pop().unwrap_or_default(),
            notes: Vec::new(),
        };
    }
    let mut merger = ProfileMerger {
        merged: Profile::new("", "merged"),
        ..ProfileMerger::default()
    };
    for profile in &profiles {
        merger.add(profile);
    }
    let count = merger.runs.len();
    if count > 1 {
        merger.notes.push(format!(
            "{count} profiles were merged; the counters of a context that is in several are added."
        ));
    }
    MergedProfile {
        profile: merger.merged,
        notes: merger.notes,
    }
}

/// A run of the program whose counters were added.
struct CountedRun<'a> {
    profile: &'a Profile,
    /// Each context's full stack id and counters, by which the same run is recognized in another format.
    contexts: Vec<(u64, Counters)>,
}

/// A merge in progress.
#[derive(Default)]
struct ProfileMerger<'a> {
    merged: Profile,
    notes: Vec<String>,
    runs: Vec<CountedRun<'a>>,
    /// Where each allocation entry is in its record, by the record's GUID and the full stack id.
    alloc_positions: FxHashMap<(u64, u64), usize>,
    /// Where each call-site entry is in its record, by the record's GUID and the stack.
    call_positions: FxHashMap<(u64, StackId), usize>,
}

impl<'a> ProfileMerger<'a> {
    fn add(&mut self, profile: &'a Profile) {
        let table = ContextTable::new(profile);
        let contexts = table
            .contexts
            .iter()
            .map(|context| (context.full_stack_id, context.counters))
            .collect();
        let run = CountedRun { profile, contexts };
        let original = self.original_of(&run);
        if let Some(original) = original {
            self.notes.push(format!(
                "{} holds the same run as {}, and is counted once.",
                profile.path, original.path
            ));
        }
        let is_copy = original.is_some();

        self.merged.names.extend(profile.names.clone());
        let stacks = self.add_stacks(profile);
        for (&guid, record) in &profile.records {
            if !is_copy {
                self.add_allocs(guid, &record.allocs, &table, &stacks);
            }
            self.add_calls(guid, &record.calls, &stacks);
        }
        let repeats_data = self.merged.data == profile.data && (is_copy || run.contexts.is_empty());
        if !repeats_data {
            self.merged.data.extend(profile.data.iter().cloned());
        }
        if !is_copy {
            self.runs.push(run);
        }
    }

    /// The profile already counted of which this one is a conversion to another format.
    fn original_of(&self, run: &CountedRun) -> Option<&'a Profile> {
        if run.contexts.is_empty() {
            return None;
        }
        let original = self.runs.iter().find(|counted| {
            counted.contexts == run.contexts && counted.profile.format != run.profile.format
        })?;
        Some(original.profile)
    }

    /// Adds a profile's frames and stacks, and returns the id that each of its stacks has in the merged profile.
    fn add_stacks(&mut self, profile: &Profile) -> IdVec<StackId, StackId> {
        let merged_frames: IdVec<FrameId, FrameId> = profile
            .frames
            .iter()
            .map(|&frame| self.merged.add_frame(frame))
            .collect();
        let mut merged_stacks = IdVec::default();
        for stack in profile.all_stacks() {
            let frames: Vec<FrameId> = profile
                .stack(stack)
                .iter()
                .map(|&frame| merged_frames[frame])
                .collect();
            merged_stacks.push(self.merged.add_stack(&frames));
        }
        merged_stacks
    }

    fn add_allocs(
        &mut self,
        guid: u64,
        allocs: &[AllocSite],
        table: &ContextTable,
        stacks: &IdVec<StackId, StackId>,
    ) {
        let merged = &mut self.merged.record_mut(guid).allocs;
        let mut added = FxHashSet::default();
        for alloc in allocs {
            let context = &table.contexts[table.context_of_stack[alloc.stack]];
            if !added.insert(context.full_stack_id) {
                continue;
            }
            let key = (guid, context.full_stack_id);
            let position = *self.alloc_positions.entry(key).or_insert(merged.len());
            match merged.get_mut(position) {
                Some(known) => known.counters.add(context.counters),
                None => merged.push(AllocSite {
                    stack: stacks[alloc.stack],
                    counters: context.counters,
                }),
            }
        }
    }

    fn add_calls(&mut self, guid: u64, calls: &[CallSiteEntry], stacks: &IdVec<StackId, StackId>) {
        let merged = &mut self.merged.record_mut(guid).calls;
        for call in calls {
            let stack = stacks[call.stack];
            let key = (guid, stack);
            let position = *self.call_positions.entry(key).or_insert(merged.len());
            if position == merged.len() {
                merged.push(CallSiteEntry {
                    stack,
                    callees: Vec::new(),
                });
            }
            let callees = &mut merged[position].callees;
            let new: Vec<u64> = call
                .callees
                .iter()
                .copied()
                .filter(|callee| !callees.contains(callee))
                .collect();
            callees.extend(new);
        }
    }
}
