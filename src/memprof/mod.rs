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

pub use inputs::MatchInputs;
pub use options::Options;
pub use options::Temperature;
pub use profile::{Profile, full_id};
pub use views::Matches;
