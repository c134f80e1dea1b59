//! What LLVM leaves unsaid: where each profiled frame is in today's code, and why a context did not match.

mod cause;
mod code;
mod locate;
mod rename;

pub use cause::Cause;
pub use code::Code;
pub use locate::Whereabouts;

use rayon::prelude::*;

use super::contexts::ProfiledContextId;
use super::inputs::MatchInputs;
use super::matching::Matching;
use super::options::Options;
use super::profile::FrameId;
use crate::id::{Id, IdVec};

/// The fate of one context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// No IR is loaded.
    Untried,
    Matched,
    /// LLVM calls it matched, since it never compares callers with the IR; but this caller is not where it was.
    Stale(Cause, FrameId),
    /// With the frame that is to blame.
    Unmatched(Cause, FrameId),
}

impl Verdict {
    pub fn blame(self) -> Option<(Cause, FrameId)> {
        if let Verdict::Stale(cause, frame) | Verdict::Unmatched(cause, frame) = self {
            Some((cause, frame))
        } else {
            None
        }
    }
}

pub struct Explanation {
    pub code: Code,
    /// For each frame of the profile.
    frames: IdVec<FrameId, Whereabouts>,
    /// For each context.
    pub verdicts: IdVec<ProfiledContextId, Verdict>,
}

impl Explanation {
    pub fn new(
        inputs: &MatchInputs,
        matching: &Matching,
        options: &Options,
        is_matched: impl Fn(ProfiledContextId) -> bool + Sync,
    ) -> Self {
        let code = Code::new(inputs, options);
        if inputs.modules.is_empty() {
            let frames = vec![Whereabouts::Outside; inputs.profile.frames.len()].into();
            return Explanation {
                code,
                frames,
                verdicts: vec![Verdict::Untried; inputs.contexts.len()].into(),
            };
        }
        let frames = locate::all(inputs, matching, &code);
        let mut explanation = Explanation {
            code,
            frames,
            verdicts: IdVec::default(),
        };
        let verdict = |(index, context): (usize, &super::contexts::ProfiledContext)| {
            if !is_matched(ProfiledContextId::from_index(index)) {
                let (cause, frame) = cause::of_miss(inputs, &explanation, context.stack);
                return Verdict::Unmatched(cause, frame);
            }
            let stale = |&frame: &FrameId| {
                let cause = Cause::of(
                    explanation.whereabouts(frame),
                    inputs.profile.frame(frame).site,
                );
                cause
                    .filter(|cause| cause.is_staleness())
                    .map(|cause| Verdict::Stale(cause, frame))
            };
            inputs.profile.stack(context.stack)[1..]
                .iter()
                .find_map(stale)
                .unwrap_or(Verdict::Matched)
        };
        explanation.verdicts = inputs
            .contexts
            .par_iter()
            .enumerate()
            .map(verdict)
            .collect::<Vec<_>>()
            .into();
        explanation
    }

    pub fn whereabouts(&self, frame: FrameId) -> Whereabouts {
        self.frames[frame]
    }
}
