//! The analysis of a whole module.

use rayon::prelude::*;

use super::module::WasmModule;
use super::pointer::StackPointer;
use super::results::WasmCode;
use super::returned;
use super::step::Premises;
use super::tables::Tables;
use super::walk::walk;

/// What the code of a module shows.
pub struct WasmAnalysis<'a> {
    pub pointer: StackPointer,
    /// One for each function that the module defines. Their bytes mean nothing while the pointer is unknown.
    pub codes: Vec<WasmCode<'a>>,
    pub tables: Tables,
}

pub fn analyse<'a>(module: &WasmModule<'a>) -> WasmAnalysis<'a> {
    let mut premises = Premises {
        module,
        pointer: None,
        returning: &returned::find(module),
    };
    let pointer = StackPointer::of(premises);
    premises.pointer = pointer.global();
    let codes: Vec<WasmCode> = module
        .defined()
        .par_iter()
        .map(|function| walk(premises, function))
        .collect();
    WasmAnalysis {
        pointer,
        tables: Tables::new(module, &codes),
        codes,
    }
}
