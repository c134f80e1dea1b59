//! The reading of object files and programs: symbols, code, unwind tables and debug information.

pub mod code;
pub mod container;
mod debug_file;
pub mod dwarf;
pub mod functions;
pub mod inlined;
pub mod layout;
pub mod object_file;
pub mod parameters;
mod pointer_types;
pub mod processor;
pub mod source;
mod split_dwarf;
pub mod unwind;
pub mod variables;
pub mod wasm;
