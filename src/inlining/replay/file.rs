//! A replay file that was opened to be edited further.

use super::llvm::LlvmPlan;
use crate::inlining::model::InlineUnit;

/// A replay file among the inputs.
pub enum ReplayFile {
    Llvm(LlvmPlan),
    /// The one that a recording was compiled with.
    Followed(LlvmPlan),
    CoreClr(Vec<InlineUnit>),
}
