//! The distinct allocation stacks of a profile.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::options::{Options, Temperature};
use super::profile::{AllocSite, Counters, Profile, StackId, full_id};

/// Bytes are counted over these, never over records.
pub struct Context {
    pub id: u64,
    pub stack: StackId,
    pub counters: Counters,
}

/// Of two entries with one stack LLVM keeps the larger, and on a tie the one that is not cold.
pub fn replaces(later: &Counters, kept: &Counters, options: &Options) -> bool {
    later.bytes > kept.bytes
        || (later.bytes == kept.bytes && options.temperature(later) == Temperature::NotCold)
}

/// The largest first, and for each stack that is a context its index.
pub fn contexts(profile: &Profile) -> (Vec<Context>, Vec<u32>) {
    let ids: FxHashMap<StackId, u64> = profile
        .context_stacks()
        .into_par_iter()
        .map(|stack| (stack, full_id(profile.sites(stack))))
        .collect();
    let (mut by_id, options) = (FxHashMap::<u64, Context>::default(), Options::default());
    for &AllocSite { stack, counters } in profile.records.values().flat_map(|record| &record.allocs)
    {
        let id = ids[&stack];
        if by_id
            .get(&id)
            .is_none_or(|kept| replaces(&counters, &kept.counters, &options))
        {
            by_id.insert(
                id,
                Context {
                    id,
                    stack,
                    counters,
                },
            );
        }
    }
    let mut contexts: Vec<Context> = by_id.into_values().collect();
    contexts
        .sort_unstable_by_key(|context| (std::cmp::Reverse(context.counters.bytes), context.id));
    let indices: FxHashMap<u64, u32> = contexts
        .iter()
        .zip(0..)
        .map(|(context, index)| (context.id, index))
        .collect();
    let mut context_of = vec![0; profile.stack_count()];
    ids.iter()
        .for_each(|(stack, id)| context_of[stack.0 as usize] = indices[id]);
    (contexts, context_of)
}
