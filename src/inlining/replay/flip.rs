//! The user's wish for one call, in a form that can be carried over to the next build.

use super::llvm_lines::ReplayLine;
use crate::inlining::call_key::CallKey;
use crate::inlining::call_path::CallPath;

/// The wish that one call be inlined, or not.
#[derive(Clone)]
pub struct Flip {
    pub call: CallKey,
    pub inline: bool,
    /// What the compiler decided when left alone. A build that follows the replay file does not show that.
    pub originally_inlined: bool,
    /// LLVM's lines for the call. They stand in where a later build gives no site for it, or does not mention it.
    pub lines: Vec<ReplayLine>,
    /// Whether those lines need the format without discriminators.
    pub ignores_discriminators: bool,
}

impl Flip {
    /// Whether it asks for what the compiler does anyway, which takes the call out of an LLVM file.
    pub fn is_undo(&self) -> bool {
        self.inline == self.originally_inlined
    }

    pub fn reversed(&self) -> Flip {
        Flip {
            inline: !self.inline,
            ..self.clone()
        }
    }
}

/// A flip that is in force in an LLVM plan.
#[derive(Clone)]
pub struct AppliedFlip {
    /// Its lines are those that the plan holds for it.
    pub flip: Flip,
    /// The call, if this build mentions it.
    pub path: Option<CallPath>,
}
