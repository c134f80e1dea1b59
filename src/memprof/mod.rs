//! MemProf: heap profiles, and how LLVM matches them to IR.
//!
//! The readers in `read` fill a [`Profile`], and `merge` makes one of several. `matching`, `salvage` and `hinting` do
//! what LLVM's `memprof-use` pass does with it. `explain` finds what LLVM leaves unsaid, `funnel` follows the cold bytes
//! to their hints, and `views` presents it all.

mod allocator;
mod built_hints;
mod contexts;
mod counters;
mod explain;
mod funnel;
mod hinting;
mod inputs;
mod llvm_output;
mod loader;
mod matches;
mod matching;
mod merge;
mod module_frames;
mod options;
mod profile;
mod read;
mod salvage;
mod treatment;
mod views;

pub use built_hints::{BuiltHint, BuiltHints, FrameCause, HintSource, LossCause};
pub use contexts::ProfiledContext;
pub use inputs::MatchInputs;
pub use loader::{FORMATS, loader};
pub use matches::{Matches, PANE};
pub use options::{Options, Temperature};
pub use profile::{FrameId, Profile, StackId, full_stack_id};
pub use views::links::CONTEXTS as CONTEXTS_VIEW;
