//! The merged profile and the modules that it is matched against.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::options::{Options, Temperature};
use super::profile::{AllocSite, CallSite, Counters, FrameId, Profile, Record, StackId, full_id};
use crate::binary::elf::Image;
use crate::llvm::ir::Module;
use crate::symbols::{Name, canonical, md5_id, profile_guid};

/// A distinct allocation stack. Bytes are counted over these, never over records.
pub struct Context {
    pub id: u64,
    pub stack: StackId,
    pub counters: Counters,
}

pub struct Inputs {
    pub profile: Profile,
    /// Largest first.
    pub contexts: Vec<Context>,
    /// For each stack of the profile that is a context, its index.
    context_of: Vec<u32>,
    pub modules: Arc<[Module]>,
    /// For each module, the GUID of each subprogram.
    pub guids: Vec<Vec<u64>>,
    /// What was done to the profiles that the user should know.
    pub notes: Vec<String>,
    names: OnceLock<FxHashMap<u64, Name>>,
}

/// Of two entries with one stack LLVM keeps the larger, and on a tie the one that is not cold.
pub fn replaces(later: &Counters, kept: &Counters, options: &Options) -> bool {
    later.bytes > kept.bytes || (later.bytes == kept.bytes && options.temperature(later) == Temperature::NotCold)
}

impl Inputs {
    pub fn new(profiles: Vec<Profile>, modules: Arc<[Module]>, images: &[Image]) -> Self {
        let (mut profile, notes) = merge(profiles);
        name_from_binaries(&mut profile, images);
        let (contexts, context_of) = contexts(&profile);
        let guids = modules
            .iter()
            .map(|module| module.subprograms.par_iter().map(|sub| md5_id(sub.name.symbol())).collect())
            .collect();
        Inputs { profile, contexts, context_of, modules, guids, notes, names: OnceLock::new() }
    }

    pub fn context_of(&self, alloc: &AllocSite) -> usize {
        self.context_of[alloc.stack.0 as usize] as usize
    }

    pub fn known_name(&self, guid: u64) -> Option<&Name> {
        self.names.get_or_init(|| self.collect_names()).get(&guid)
    }

    /// The GUID in hex, as `llvm-profdata` prints it, where nothing loaded has the name.
    pub fn name(&self, guid: u64) -> Name {
        self.known_name(guid).cloned().unwrap_or_else(|| Name::new(&format!("{guid:#x}")))
    }

    fn collect_names(&self) -> FxHashMap<u64, Name> {
        let used = guids(&self.profile);
        let mut names = self.profile.names.clone();
        for module in self.modules.iter() {
            let known = module
                .functions
                .iter()
                .map(|function| &function.name)
                .chain(module.subprograms.iter().map(|sub| &sub.name));
            for name in known {
                let stem = canonical(name.symbol());
                names
                    .entry(md5_id(stem))
                    .or_insert_with(|| if stem == name.symbol() { name.clone() } else { Name::new(stem) });
            }
        }
        // A profile made with other flags than the IR knows its functions by other spellings.
        if used.iter().any(|guid| !names.contains_key(guid)) {
            for sub in self.modules.iter().flat_map(|module| &module.subprograms) {
                let before_static = sub.name.symbol().replacen("_ZL", "_Z", 1);
                for spelling in
                    [&sub.short_name, sub.name.symbol().split(".__uniq.").next().unwrap_or_default(), &before_static]
                {
                    names.extend(
                        Some(md5_id(spelling))
                            .filter(|guid| used.contains(guid) && !names.contains_key(guid))
                            .map(|guid| (guid, Name::new(spelling))),
                    );
                }
            }
        }
        names
    }
}

fn guids(profile: &Profile) -> FxHashSet<u64> {
    profile.frames.iter().map(|frame| frame.site.guid).chain(profile.records.keys().copied()).collect()
}

fn name_from_binaries(profile: &mut Profile, images: &[Image]) {
    let mut nameless = guids(profile);
    nameless.retain(|guid| !profile.names.contains_key(guid));
    if !nameless.is_empty() {
        let found = images.par_iter().flat_map_iter(Image::names).filter(|name| nameless.contains(&profile_guid(name)));
        for name in found.collect::<Vec<_>>() {
            profile.name(name);
        }
    }
}

fn contexts(profile: &Profile) -> (Vec<Context>, Vec<u32>) {
    let ids: FxHashMap<StackId, u64> =
        profile.context_stacks().into_par_iter().map(|stack| (stack, full_id(profile.sites(stack)))).collect();
    let (mut by_id, options) = (FxHashMap::<u64, Context>::default(), Options::default());
    for &AllocSite { stack, counters } in profile.records.values().flat_map(|record| &record.allocs) {
        let id = ids[&stack];
        if by_id.get(&id).is_none_or(|kept| replaces(&counters, &kept.counters, &options)) {
            by_id.insert(id, Context { id, stack, counters });
        }
    }
    let mut contexts: Vec<Context> = by_id.into_values().collect();
    contexts.sort_unstable_by_key(|context| (std::cmp::Reverse(context.counters.bytes), context.id));
    let indices: FxHashMap<u64, u32> = contexts.iter().zip(0..).map(|(context, index)| (context.id, index)).collect();
    let mut context_of = vec![0; profile.stack_count()];
    ids.iter().for_each(|(stack, id)| context_of[stack.0 as usize] = indices[id]);
    (contexts, context_of)
}

/// Adds up the counters of equal contexts. `llvm-profdata merge` would keep only the first profile.
fn merge(mut profiles: Vec<Profile>) -> (Profile, Vec<String>) {
    if profiles.len() < 2 {
        return (profiles.pop().unwrap_or_default(), Vec::new());
    }
    let (mut merged, mut notes, mut count) = (Profile::new("", "merged"), Vec::new(), 0);
    let mut seen: Vec<(Vec<(u64, Counters)>, &Profile)> = Vec::new();
    let mut places: FxHashMap<(u64, usize, u64), usize> = FxHashMap::default();
    for profile in &profiles {
        merged.names.extend(profile.names.clone());
        let (contexts, context_of) = contexts(profile);
        let content: Vec<_> = contexts.iter().map(|context| (context.id, context.counters)).collect();
        let original = seen
            .iter()
            .find(|(other, first)| *other == content && !content.is_empty() && first.format != profile.format);
        notes.extend(
            original.map(|(_, first)| {
                format!("{} holds the same run as {}, and is counted once.", profile.path, first.path)
            }),
        );
        let is_copy = original.is_some();
        count += usize::from(!is_copy);
        let frames: Vec<FrameId> = profile.frames.iter().map(|&frame| merged.add_frame(frame)).collect();
        let mut adopt = |stack: StackId| {
            merged.add_stack(&profile.stack(stack).iter().map(|frame| frames[frame.0 as usize]).collect::<Vec<_>>())
        };
        let stacks: Vec<StackId> = (0..profile.stack_count() as u32).map(|stack| adopt(StackId(stack))).collect();
        for (&guid, record) in &profile.records {
            let Record { allocs, calls } = merged.records.entry(guid).or_default();
            let mut added = FxHashSet::default();
            for alloc in record.allocs.iter().filter(|_| !is_copy) {
                let context = &contexts[context_of[alloc.stack.0 as usize] as usize];
                let place = *places.entry((guid, 0, context.id)).or_insert(allocs.len());
                if place == allocs.len() {
                    allocs.push(AllocSite { stack: stacks[alloc.stack.0 as usize], counters: Counters::default() });
                }
                if added.insert(context.id) {
                    allocs[place].counters.add(context.counters);
                }
            }
            for call in &record.calls {
                let stack = stacks[call.stack.0 as usize];
                let place = *places.entry((guid, 1, stack.0.into())).or_insert(calls.len());
                if place == calls.len() {
                    calls.push(CallSite { stack, callees: Vec::new() });
                }
                let new: Vec<u64> =
                    call.callees.iter().copied().filter(|callee| !calls[place].callees.contains(callee)).collect();
                calls[place].callees.extend(new);
            }
        }
        let is_known = |merged: &Profile| merged.data == profile.data && (is_copy || content.is_empty());
        if !is_known(&merged) {
            merged.data.extend(profile.data.iter().cloned());
        }
        if !is_copy {
            seen.push((content, profile));
        }
    }
    notes.extend(
        (count > 1)
            .then(|| format!("{count} profiles were merged; the counters of a context that is in several are added.")),
    );
    (merged, notes)
}
