//! WebAssembly modules and relocatable objects: their functions, and what each takes of the shadow stack.
//!
//! The engine keeps locals and return addresses where a program cannot reach them. What needs an address lives on a second
//! stack in linear memory, the shadow stack, whose pointer is a global. `module` and `names` read the sections, `pointer`
//! finds that global, and `walk` follows it through a function with the values of `value`. `tables` says what a
//! `call_indirect` can reach, and `lines` where in the source a place is.

mod analysis;
mod arity;
mod code_file;
mod component;
mod lines;
mod module;
mod names;
mod pointer;
mod results;
mod returned;
mod state;
mod step;
mod tables;
mod value;
mod walk;

pub use analysis::{WasmAnalysis, analyse};
pub use code_file::code_file;
pub use lines::WasmLines;
pub use module::{WasmFunctionId, WasmModule};
pub use names::WasmBinding;
pub use pointer::StackPointer;
pub use results::{WasmCall, WasmCallee, WasmCode};

use crate::input::Input;

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(b"\0asm")
}
