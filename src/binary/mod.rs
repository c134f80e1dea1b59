//! Object files and programs.

pub mod dwarf;
pub mod elf;
