//! The choice of the one frame of a context that is to blame for its trouble.

use super::cause::Cause;
use super::code::{AllocationCall, CodeIndex};
use super::whereabouts::Whereabouts;
use crate::id::IdVec;
use crate::memprof::inputs::MatchInputs;
use crate::memprof::profile::{FrameId, Site, StackId};

/// A frame, and what is the matter with it.
#[derive(Clone, Copy)]
pub struct Blame {
    pub cause: Cause,
    pub frame: FrameId,
}

/// How far a context agrees with the inline chain of an allocation call. The greater is the better.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct ChainAgreement {
    is_whole_chain: bool,
    frames: usize,
}

/// What is needed to judge a context, once its frames are located.
pub struct BlameFinder<'a> {
    pub inputs: &'a MatchInputs,
    pub code: &'a CodeIndex,
    pub whereabouts: &'a IdVec<FrameId, Whereabouts>,
}

impl BlameFinder<'_> {
    /// The innermost caller of a matched context whose source has changed.
    pub fn stale_caller(&self, stack: StackId) -> Option<Blame> {
        let callers = &self.inputs.profile.stack(stack)[1..];
        self.problems(callers)
            .find(|blame| blame.cause.is_staleness())
    }

    /// Follows the context outwards as far as any allocation call in the IR does, and blames the frame where that ends.
    pub fn blame_miss(&self, stack: StackId) -> Blame {
        let frames = self.inputs.profile.stack(stack);
        let calls = match self.present_site(frames[0]) {
            Some(site) => self.code.calls_at(site),
            None => &[],
        };
        if !calls.is_empty() && calls.iter().all(|call| call.allocations.is_empty()) {
            return Blame {
                cause: Cause::NotAllocation,
                frame: frames[0],
            };
        }
        let best = calls
            .iter()
            .flat_map(|call| &call.allocations)
            .map(|allocation| self.agreement(allocation, frames))
            .max()
            .unwrap_or_default();
        let blame = self.blame_within(stack, best);

        // A function that nothing declares any more is not elsewhere: it went with the call to it, or with a flag.
        let guid = self.inputs.profile.frame(blame.frame).site.guid;
        if blame.cause == Cause::OtherModule && !self.code.declared.contains(&guid) {
            return self.caller_that_lost(blame.frame, frames).unwrap_or(blame);
        }
        blame
    }

    /// Blames one of the frames that LLVM compared, or else one that decides whose record the context is in.
    fn blame_within(&self, stack: StackId, agreement: ChainAgreement) -> Blame {
        let profile = &self.inputs.profile;
        let frames = profile.stack(stack);
        let compared = if agreement.is_whole_chain {
            &frames[..agreement.frames]
        } else {
            &frames[..frames.len().min(agreement.frames + 1)]
        };
        if let Some(blame) = self.problems(compared).next() {
            return blame;
        }
        let hides_record =
            |blame: &Blame| !blame.cause.is_staleness() && blame.cause != Cause::LineZero;
        if let Some(blame) = self.problems(profile.leaf_frames(stack)).find(hides_record) {
            return blame;
        }
        let cause = if agreement.is_whole_chain {
            Cause::InlinedOnlyHere
        } else {
            Cause::InlineChain
        };
        Blame {
            cause,
            frame: compared[compared.len() - 1],
        }
    }

    /// The first loaded caller of `missing`, if its own problem explains why that function is nowhere.
    fn caller_that_lost(&self, missing: FrameId, frames: &[FrameId]) -> Option<Blame> {
        for &frame in frames.iter().skip_while(|&&frame| frame != missing) {
            let blame = self.problem(frame)?;
            match blame.cause {
                Cause::OtherModule => {}
                Cause::CallGone | Cause::NoLinkageNames | Cause::NoDebugInfo => return Some(blame),
                _ => return None,
            }
        }
        None
    }

    fn agreement(&self, allocation: &AllocationCall, frames: &[FrameId]) -> ChainAgreement {
        let module = &self.inputs.modules[allocation.module];
        let chain = module
            .inline_chain(&module.calls[allocation.call])
            .skip(allocation.depth);
        let mut agreed = 0;
        for location in chain {
            let call = self.inputs.site_of(allocation.module, location);
            let profiled = frames
                .get(agreed)
                .and_then(|&frame| self.present_site(frame));
            if profiled != Some(call) && profiled != Some(Site { column: 0, ..call }) {
                return ChainAgreement {
                    is_whole_chain: false,
                    frames: agreed,
                };
            }
            agreed += 1;
        }
        ChainAgreement {
            is_whole_chain: true,
            frames: agreed,
        }
    }

    fn present_site(&self, frame: FrameId) -> Option<Site> {
        self.whereabouts[frame].site(self.inputs.profile.frame(frame).site)
    }

    fn problem(&self, frame: FrameId) -> Option<Blame> {
        let cause = self.whereabouts[frame].cause(self.inputs.profile.frame(frame).site)?;
        Some(Blame { cause, frame })
    }

    fn problems(&self, frames: &[FrameId]) -> impl Iterator<Item = Blame> {
        frames.iter().filter_map(|&frame| self.problem(frame))
    }
}
