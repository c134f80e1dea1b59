//! What a loaded profile adds to LLVM's graph: the sizes of contexts, and the functions of frames that have no call.

use rustc_hash::FxHashMap;

use super::model::Graph;
use crate::id::IdVec;
use crate::llvm::ir::{ContextSize, Mib};
use crate::memprof::{FrameId, MatchInputs};

/// A profiled context as its stack ids, innermost first, with its size.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SizedStack {
    stack_ids: Vec<u64>,
    size: ContextSize,
}

/// The contexts of a profile, sorted by stack so that those which start alike lie together.
pub struct ProfiledSizes {
    stacks: Vec<SizedStack>,
}

impl ProfiledSizes {
    pub fn new(inputs: &MatchInputs) -> Self {
        let profile = &inputs.profile;
        let stack_ids: IdVec<FrameId, u64> = profile
            .frames
            .iter()
            .map(|frame| frame.site.stack_id())
            .collect();
        let mut stacks = Vec::with_capacity(inputs.contexts.len());
        for context in &inputs.contexts {
            let frames = profile.stack(context.stack);
            stacks.push(SizedStack {
                stack_ids: frames.iter().map(|&frame| stack_ids[frame]).collect(),
                size: context.size(),
            });
        }
        stacks.sort_unstable();
        ProfiledSizes { stacks }
    }

    /// The sizes of the contexts that a MIB stands for, which are those whose stacks start with the MIB's.
    pub fn of_mib(&self, mib: &Mib) -> Vec<ContextSize> {
        let first = self
            .stacks
            .partition_point(|stack| stack.stack_ids < mib.stack_ids);
        self.stacks[first..]
            .iter()
            .take_while(|stack| stack.stack_ids.starts_with(&mib.stack_ids))
            .map(|stack| stack.size)
            .collect()
    }
}

/// Gives each node whose call was not found the function in which the profile has its stack id.
pub fn name_outside_frames(graph: &mut Graph, inputs: &MatchInputs) {
    let mut unnamed: FxHashMap<u64, _> = graph
        .nodes
        .iter_mut()
        .filter(|node| node.is_not_found())
        .map(|node| (node.orig_id, node))
        .collect();
    for frame in inputs.profile.frames.iter() {
        if unnamed.is_empty() {
            break;
        }
        if let Some(node) = unnamed.remove(&frame.site.stack_id()) {
            node.profiled_in = inputs.known_name(frame.site.guid).cloned();
        }
    }
}
