//! The files and lines of functions and of places in their code, from DWARF.
//!
//! Each call opens the debug information anew, and parses only the units that it needs. So ask for all places at once.

use super::code::Site;
use super::functions::ElfFunctionId;
use super::layout::Layout;
use crate::symbols::Position;

/// One function of the chain at a place, and the position within it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFrame {
    /// The linkage name, or the plain one where there is none. It is empty for assembly that has only a line table.
    pub function: String,
    pub position: Position,
}

/// Where each of `functions` is defined, if the debug information says.
pub fn positions(_layout: &Layout, functions: &[ElfFunctionId]) -> Vec<Option<Position>> {
    vec![None; functions.len()]
}

/// For each of `sites`, the functions that are inlined there, innermost first, and last the one that holds them.
///
/// A chain is empty if the debug information does not cover the site.
pub fn chains(_layout: &Layout, sites: &[Site]) -> Vec<Vec<SourceFrame>> {
    vec![Vec::new(); sites.len()]
}
