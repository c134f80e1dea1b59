//! What LLVM leaves unsaid: where each profiled frame is in today's code, and why a context did not match.

mod blame;
mod cause;
mod code;
mod locate;
mod nearby;
mod rename;
mod whereabouts;

pub use blame::Blame;
pub use cause::Cause;
pub use whereabouts::Whereabouts;

use rayon::prelude::*;

use self::blame::BlameFinder;
use self::code::CodeIndex;
use super::contexts::ProfiledContextId;
use super::inputs::MatchInputs;
use super::matching::Matching;
use super::options::Options;
use super::profile::{FrameId, StackId};
use crate::id::{Id, IdVec};

/// Whether one context reaches the code, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// No IR is loaded.
    Untried,
    Matched,
    /// LLVM calls it matched, since it never compares callers with the IR; but this caller is not where it was.
    Stale(Cause, FrameId),
    /// It is not matched, and this frame is to blame.
    Unmatched(Cause, FrameId),
}

impl Verdict {
    pub fn blame(self) -> Option<Blame> {
        match self {
            Verdict::Stale(cause, frame) | Verdict::Unmatched(cause, frame) => {
                Some(Blame { cause, frame })
            }
            Verdict::Untried | Verdict::Matched => None,
        }
    }
}

/// The whereabouts of every frame of the profile, and the verdict on every context.
pub struct Explanation {
    pub code: CodeIndex,
    frames: IdVec<FrameId, Whereabouts>,
    pub verdicts: IdVec<ProfiledContextId, Verdict>,
}

impl Explanation {
    pub fn new(
        inputs: &MatchInputs,
        matching: &Matching,
        options: &Options,
        is_matched: impl Fn(ProfiledContextId) -> bool + Sync,
    ) -> Self {
        let code = CodeIndex::new(inputs, options);
        if inputs.modules.is_empty() {
            return Explanation {
                code,
                frames: vec![Whereabouts::Outside; inputs.profile.frames.len()].into(),
                verdicts: vec![Verdict::Untried; inputs.contexts.len()].into(),
            };
        }
        let frames = locate::all_frames(inputs, matching, &code);
        let finder = BlameFinder {
            inputs,
            code: &code,
            whereabouts: &frames,
        };
        let verdicts: Vec<Verdict> = inputs
            .contexts
            .par_iter()
            .enumerate()
            .map(|(index, context)| {
                if is_matched(ProfiledContextId::from_index(index)) {
                    verdict_on_match(&finder, context.stack)
                } else {
                    let blame = finder.blame_miss(context.stack);
                    Verdict::Unmatched(blame.cause, blame.frame)
                }
            })
            .collect();
        Explanation {
            code,
            frames,
            verdicts: verdicts.into(),
        }
    }

    pub fn whereabouts(&self, frame: FrameId) -> Whereabouts {
        self.frames[frame]
    }
}

fn verdict_on_match(finder: &BlameFinder, stack: StackId) -> Verdict {
    match finder.stale_caller(stack) {
        Some(blame) => Verdict::Stale(blame.cause, blame.frame),
        None => Verdict::Matched,
    }
}
