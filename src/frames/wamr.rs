//! The folding of WAMR's stubs and wrappers under their functions, which gives all three the wasm name.

use std::collections::BTreeMap;

use super::program::{FunctionId, Program};
use crate::binary::wasm::WasmNames;
use crate::symbols::Name;

/// The native functions that WAMR makes of one wasm function.
#[derive(Default)]
struct NativeFunctions {
    /// `aot_func_internal#N`, which is the body if it exists.
    internal: Option<FunctionId>,
    /// `aot_func#N`. Beside an internal function it is a stub that checks the stack, and otherwise the body.
    entry: Option<FunctionId>,
    /// `aot_func#N_wrapper`.
    wrapper: Option<FunctionId>,
}

pub fn fold(program: &mut Program, names: Option<&WasmNames>) {
    let mut by_source_and_number = BTreeMap::<_, NativeFunctions>::new();
    for id in program.functions.ids() {
        let function = &mut program.functions[id];
        let Some((prefix, suffix)) = function.name.symbol().split_once('#') else {
            continue;
        };
        let is_internal = prefix.ends_with("_internal");
        let is_wrapper = suffix.ends_with("_wrapper");
        function.is_wrapper = is_wrapper;
        let Ok(number) = suffix.trim_end_matches("_wrapper").parse::<u64>() else {
            continue;
        };
        let sized = program.records_of(id).find(|record| record.bytes.is_some());
        let source = sized.map(|record| record.source.clone());
        let native = by_source_and_number.entry((source, number)).or_default();
        if is_wrapper {
            native.wrapper.get_or_insert(id);
        } else if is_internal {
            native.internal.get_or_insert(id);
        } else {
            native.entry.get_or_insert(id);
        }
    }
    for ((_, number), native) in by_source_and_number {
        let name = names.and_then(|names| names.get(&number));
        fold_one(program, &native, name.map(|name| Name::new(name)));
    }
}

fn fold_one(program: &mut Program, native: &NativeFunctions, wasm_name: Option<Name>) {
    let body = native.internal.or(native.entry);
    for id in [native.internal, native.entry, native.wrapper]
        .into_iter()
        .flatten()
    {
        let function = &mut program.functions[id];
        let suffix = if body == Some(id) {
            ""
        } else {
            function.folded_under = body;
            if function.is_wrapper {
                " (wrapper)"
            } else {
                " (stub)"
            }
        };
        if let Some(name) = &wasm_name {
            let readable = format!("{}{suffix}", name.readable());
            function.name = Name::shown_as(function.name.symbol(), &readable);
        }
    }
}
