//! The allocation contexts of a profile: the distinct stacks that allocate.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::counters::Counters;
use super::options::{Options, Temperature};
use super::profile::{Profile, StackId, full_stack_id};
use crate::id::{Id, IdVec, define_id};
use crate::llvm::ir::ContextSize;

define_id! {
    /// A context of one profile. A smaller id means at least as many bytes.
    pub ProfiledContextId
}

/// A whole call stack that allocates, with what the profile measured for it.
///
/// Bytes are counted over contexts and never over records, since several records may repeat one context.
pub struct ProfiledContext {
    /// LLVM's hash of the stack, by which its reports and `!memprof` refer to the context.
    pub full_stack_id: u64,
    pub stack: StackId,
    pub counters: Counters,
}

impl ProfiledContext {
    /// The context as `!memprof` would list it.
    pub fn size(&self) -> ContextSize {
        ContextSize {
            full_stack_id: self.full_stack_id,
            bytes: self.counters.bytes,
        }
    }
}

/// The contexts of a profile, and the way to them from its stacks.
pub struct ContextTable {
    /// Every context, the largest first.
    pub contexts: IdVec<ProfiledContextId, ProfiledContext>,
    /// The context of each allocation's stack. The entries of other stacks mean nothing.
    pub context_of_stack: IdVec<StackId, ProfiledContextId>,
}

impl ContextTable {
    pub fn new(profile: &Profile) -> Self {
        let full_ids: FxHashMap<StackId, u64> = profile
            .context_stacks()
            .into_par_iter()
            .map(|stack| (stack, full_stack_id(profile.sites(stack))))
            .collect();
        let mut contexts = distinct_contexts(profile, &full_ids);
        contexts.sort_unstable_by_key(|context| {
            (Reverse(context.counters.bytes), context.full_stack_id)
        });

        let by_full_id: FxHashMap<u64, ProfiledContextId> = contexts
            .entries()
            .map(|(id, context)| (context.full_stack_id, id))
            .collect();
        let placeholder = ProfiledContextId::from_index(0);
        let mut context_of_stack = IdVec::from(vec![placeholder; profile.all_stacks().len()]);
        for (&stack, full_id) in &full_ids {
            context_of_stack[stack] = by_full_id[full_id];
        }
        ContextTable {
            contexts,
            context_of_stack,
        }
    }
}

/// One context for each full stack id, in no particular order.
fn distinct_contexts(
    profile: &Profile,
    full_ids: &FxHashMap<StackId, u64>,
) -> IdVec<ProfiledContextId, ProfiledContext> {
    let options = Options::default();
    let mut by_full_id: FxHashMap<u64, ProfiledContext> = FxHashMap::default();
    for alloc in profile.records.values().flat_map(|record| &record.allocs) {
        let full_stack_id = full_ids[&alloc.stack];
        if let Some(kept) = by_full_id.get(&full_stack_id)
            && !replaces(&alloc.counters, &kept.counters, &options)
        {
            continue;
        }
        let context = ProfiledContext {
            full_stack_id,
            stack: alloc.stack,
            counters: alloc.counters,
        };
        by_full_id.insert(full_stack_id, context);
    }
    by_full_id.into_values().collect()
}

/// Whether a later entry replaces one with the same stack. LLVM keeps the larger, and on a tie the one that is not cold.
pub fn replaces(later: &Counters, kept: &Counters, options: &Options) -> bool {
    later.bytes > kept.bytes
        || (later.bytes == kept.bytes && options.temperature(later) == Temperature::NotCold)
}
