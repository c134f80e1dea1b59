//! Object files and programs.

pub mod code;
pub mod dwarf;
pub mod elf;
pub mod functions;
pub mod unwind;
pub mod wasm;
