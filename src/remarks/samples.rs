//! Charges the samples of a CPU profile to the functions that remarks are about.

use rustc_hash::FxHashMap;

use super::set::{FunctionId, RemarkSet};
use crate::id::IdVec;
use crate::symbols::{Identity, Name};
use crate::timing::SampledFunction;

/// A function of the profile, in the form in which names compare.
struct Profiled {
    identity: Identity,
    samples: u64,
}

/// The samples in each function's own code. It is `None` if the profile has none of them, as one of the compiler has not.
///
/// A profile that leaves out parameters does not tell overloads apart, so each gets the samples of all.
pub fn by_function(
    set: &RemarkSet,
    profile: &[SampledFunction],
) -> Option<IdVec<FunctionId, Option<u64>>> {
    if profile.is_empty() {
        return None;
    }
    let mut by_base = FxHashMap::<String, Vec<Profiled>>::default();
    for function in profile {
        let identity = Identity::of(&Name::new(&function.name));
        by_base
            .entry(identity.base.clone())
            .or_default()
            .push(Profiled {
                identity,
                samples: function.samples,
            });
    }
    let samples_of = |id: FunctionId| {
        let identity = Identity::of(set.name(Some(id))?);
        let namesakes = by_base.get(&identity.base).into_iter().flatten();
        let same = namesakes.filter(|one| one.identity.agreement(&identity).is_some());
        Some(same.map(|one| one.samples).fold(0, u64::saturating_add))
    };
    let samples: IdVec<FunctionId, Option<u64>> = set.functions.ids().map(samples_of).collect();
    samples
        .iter()
        .any(|&count| count > Some(0))
        .then_some(samples)
}
