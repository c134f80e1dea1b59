//! MemProf: heap profiles, and how LLVM matches them to IR.

mod allocator;
mod contexts;
mod explain;
mod hinting;
mod inputs;
mod llvm_output;
mod loader;
mod matching;
mod merge;
mod options;
mod profile;
mod read;
mod salvage;
mod views;

use crate::view::PaneId;
pub use contexts::ProfiledContext;
pub use inputs::MatchInputs;
pub use loader::{FORMATS, loader};
pub use options::Options;
pub use options::Temperature;
pub use profile::{FrameId, Profile, StackId, full_stack_id};
pub use views::Matches;

pub const PANE: PaneId = PaneId::new("matches", "Matches");
