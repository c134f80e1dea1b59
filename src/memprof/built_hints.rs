//! What a build that used the profile did with its contexts. Graph knows that, and tells Matches in these terms.

use rustc_hash::FxHashMap;

use super::explain::Cause;
use crate::view::Link;

/// One reason why a cold context gets no hint, in words for programs and for people.
#[derive(Clone, Copy)]
pub struct LossCause {
    /// Part of the command-line contract.
    pub code: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    pub remedy: &'static str,
}

impl From<Cause> for LossCause {
    fn from(cause: Cause) -> Self {
        LossCause {
            code: cause.code(),
            title: cause.title(),
            meaning: cause.meaning(),
            remedy: cause.remedy(),
        }
    }
}

/// Why no call of the IR has the stack id of a frame whose function is loaded.
#[derive(Clone, Copy)]
pub enum FrameCause {
    /// LLVM does not find the frame.
    Unmatched(LossCause),
    /// An allocation was inlined at the frame, and that copy has its own hints.
    InlinedAllocation,
}

/// The hint that a build gave one context.
#[derive(Clone)]
pub enum BuiltHint {
    Cold,
    /// The build had it as cold, and could not hint it. The link leads to what was in the way.
    Missed(LossCause, Link),
    /// The build did not have it as cold.
    NotCold,
}

/// The hints of the contexts that a build's graph or report mentions.
#[derive(Default)]
pub struct BuiltHints {
    /// By full stack id.
    pub by_hash: FxHashMap<u64, BuiltHint>,
    /// Some of them are only predicted.
    pub has_predictions: bool,
}

/// Something that works out a build's hints when they are first asked for, perhaps in parallel.
pub trait HintSource: Send + Sync {
    fn built_hints(&self) -> &BuiltHints;
}
