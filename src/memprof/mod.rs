//! MemProf: heap profiles, and how LLVM matches them to IR.

mod allocator;
mod explain;
mod hinting;
mod inputs;
mod llvm_output;
mod matching;
mod options;
mod profile;
pub mod read;
mod salvage;
mod views;

pub use inputs::Inputs;
pub use options::Options;
pub use profile::Profile;
pub use views::Matches;
