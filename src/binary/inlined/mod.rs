//! The functions of an object or a program with their bytes, and from DWARF what was inlined into each.
//!
//! `code_map` says where the symbols' code and its `parts` lie, and `sections` loads the debug sections to fit it. `units` finds the
//! units that are whole. `walk` reads the trees of one, with names from `sources`, and `attribution` gives each byte to
//! one node. `read` puts all that together as a [`CodeFile`].

mod attribution;
mod code_map;
mod model;
mod parts;
mod read;
mod relocation;
pub mod sections;
mod sources;
mod units;
mod walk;

pub use code_map::CodeMap;
pub use model::{CodeFile, CodeFunction, CodeNodeId, CodeTree, DebugInfo, SourceFunction};
pub use read::{Detail, read};
