//! MemProf: heap profiles, and how LLVM matches them to IR.

mod allocator;
mod contexts;
mod explain;
mod hinting;
mod inputs;
mod llvm_output;
mod matching;
mod merge;
mod options;
mod profile;
pub mod read;
mod salvage;
mod views;

pub use contexts::ProfiledContext;
pub use inputs::MatchInputs;
pub use options::Options;
pub use options::Temperature;
pub use profile::{FrameId, Profile, StackId, full_stack_id};
pub use views::Matches;
