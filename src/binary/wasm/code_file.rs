//! The functions of a module with their bytes, in the form that native programs give. There are no trees of inlined calls.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::module::WasmModule;
use super::names::WasmBinding;
use crate::binary::inlined::{CodeFile, CodeFunction, DebugInfo};
use crate::input::{Fault, Input, Log};

pub fn code_file(input: &Input) -> Result<CodeFile, Fault> {
    // The reader of frames gives the warnings.
    let module = WasmModule::parse(input.bytes, &mut Log::default())?;
    let mut functions = Vec::new();
    let mut has_all_symbols = true;
    for (id, function) in module.definitions() {
        let name = module.name(id);
        // wasm-ld demangles the names of C++, and then they cannot show that a symbol is missing.
        has_all_symbols &= function.is_named() && !name.symbol().contains(['(', ':']);
        functions.push(CodeFunction {
            name,
            aliases: module.aliases(id),
            bytes: Some(function.code_bytes()),
            cold_bytes: 0,
            is_local: function.binding() == Some(WasmBinding::Local),
            is_weak: function.binding() == Some(WasmBinding::Weak),
            file: None,
            tree: None,
        });
    }
    Ok(CodeFile {
        path: input.path.into(),
        is_linked: !module.is_relocatable,
        is_dsym: false,
        has_all_symbols,
        fingerprint: FxBuildHasher.hash_one(input.bytes),
        functions,
        debug_info: DebugInfo::Unsupported,
        problems: Vec::new(),
    })
}
