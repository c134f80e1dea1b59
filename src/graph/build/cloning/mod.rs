//! LLVM's cloning, which gives cold contexts nodes of their own, and so decides which of them get their hint.
//!
//! `identify` makes the clones, `merge` leaves each call with one clone of a callee, and `assign` places the clones in
//! copies of their functions. Each step can change the type of an allocation, so only the last gives the result. All
//! three change the graph through `moves`.

mod assign;
mod identify;
mod merge;
mod moves;

pub use assign::assign_functions;
pub use identify::identify_clones;
pub use merge::merge_clones;
