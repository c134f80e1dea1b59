//! The native functions that WAMR makes of a module: their calls, their wasm names, and the folding of stubs and wrappers.

use std::collections::BTreeMap;

use super::model::{CallTarget, FrameRecord, RecordedCall};
use super::program::{FunctionId, Program};
use super::read::wasm::WasmFile;
use super::shown_stack::WamrCalls;
use crate::symbols::Name;

/// Which of the native functions of one wasm function a symbol is.
#[derive(Clone, Copy, PartialEq)]
enum NativeKind {
    Internal,
    Entry,
    Wrapper,
}

/// What a symbol such as `aot_func_internal#3` says.
struct NativeSymbol<'s> {
    /// It is `aot_func`, unless WAMR was built with another.
    prefix: &'s str,
    /// It counts the functions that the module defines.
    number: u64,
    kind: NativeKind,
}

impl<'s> NativeSymbol<'s> {
    fn parse(symbol: &'s str) -> Option<Self> {
        let (prefix, suffix) = symbol.split_once('#')?;
        let kind = if suffix.ends_with("_wrapper") {
            NativeKind::Wrapper
        } else if prefix.ends_with("_internal") {
            NativeKind::Internal
        } else {
            NativeKind::Entry
        };
        Some(NativeSymbol {
            prefix: prefix.trim_end_matches("_internal"),
            number: suffix.trim_end_matches("_wrapper").parse().ok()?,
            kind,
        })
    }
}

/// The native functions that WAMR makes of one wasm function, as records or as functions.
struct NativeFunctions<T> {
    /// `aot_func_internal#N`, which is the body if it exists.
    internal: Option<T>,
    /// `aot_func#N`. Beside an internal function it is a stub that checks the stack, and otherwise the body.
    entry: Option<T>,
    /// `aot_func#N_wrapper`.
    wrapper: Option<T>,
}

impl<T> NativeFunctions<T> {
    const NONE: Self = NativeFunctions {
        internal: None,
        entry: None,
        wrapper: None,
    };

    fn of_kind(&mut self, kind: NativeKind) -> &mut Option<T> {
        match kind {
            NativeKind::Internal => &mut self.internal,
            NativeKind::Entry => &mut self.entry,
            NativeKind::Wrapper => &mut self.wrapper,
        }
    }
}

/// The indices of one input's records, by WAMR's numbers.
type NativeRecords = BTreeMap<u64, NativeFunctions<usize>>;

pub fn is_native_function(record: &FrameRecord) -> bool {
    NativeSymbol::parse(record.name.symbol()).is_some()
}

/// Gives the functions of WAMR's logs and `.su` files the calls that the module has, unless their IR or code is loaded.
///
/// LLVM may have inlined some of those calls. That only makes a depth too high.
pub fn add_calls(records: &mut [FrameRecord], modules: &[WasmFile]) -> WamrCalls {
    let mut by_source = BTreeMap::<_, NativeRecords>::new();
    let mut has_repeats = false;
    for (index, record) in records.iter().enumerate() {
        let Some(symbol) = NativeSymbol::parse(record.name.symbol()) else {
            continue;
        };
        if record.calls.is_some() {
            return WamrCalls::NotNeeded;
        }
        let of_source = by_source.entry(record.source.clone()).or_default();
        let native = of_source
            .entry(symbol.number)
            .or_insert(NativeFunctions::NONE);
        has_repeats |= native.of_kind(symbol.kind).replace(index).is_some();
    }
    if by_source.is_empty() {
        return WamrCalls::NotNeeded;
    }
    let module = match modules {
        [] => return WamrCalls::NotNeeded,
        [module] => module,
        _ => return WamrCalls::SeveralModules,
    };
    // The modules of one process all count from 0.
    let mut numbers = by_source.values().flat_map(NativeRecords::keys);
    if has_repeats || numbers.any(|&number| number >= module.records.len() as u64) {
        return WamrCalls::OtherModule;
    }
    for natives in by_source.values() {
        add_calls_of_one_input(records, natives, module);
    }
    WamrCalls::FromModule
}

fn add_calls_of_one_input(records: &mut [FrameRecord], natives: &NativeRecords, module: &WasmFile) {
    for (&number, native) in natives {
        if let Some(wrapper) = native.wrapper {
            records[wrapper].calls = Some(Vec::new());
        }
        if let (Some(stub), Some(body)) = (native.entry, native.internal) {
            records[stub].calls = Some(vec![RecordedCall {
                target: CallTarget::sibling(stub, body),
                site: None,
                in_code: None,
            }]);
        }
        let original = &module.records[number as usize];
        let Some(body) = native.internal.or(native.entry) else {
            continue;
        };
        if original.wasm.is_none_or(|origin| !origin.is_whole) {
            continue;
        }
        let name = records[body].name.clone();
        let prefix = NativeSymbol::parse(name.symbol()).map_or("", |symbol| symbol.prefix);
        let mut calls = original.calls.clone().unwrap_or_default();
        for call in &mut calls {
            match &call.target {
                CallTarget::Sibling(distance) => {
                    let callee = number.wrapping_add_signed(*distance as i64);
                    let known = natives.get(&callee);
                    call.target = match known.and_then(|known| known.entry.or(known.internal)) {
                        Some(index) => CallTarget::sibling(body, index),
                        None => CallTarget::Symbol(Name::new(&format!("{prefix}#{callee}"))),
                    };
                }
                // It runs on this stack like any other function of the host.
                CallTarget::SystemCall(name) => call.target = CallTarget::Import(name.clone()),
                _ => {}
            }
        }
        records[body].calls = Some(calls);
        records[body].defined_at.clone_from(&original.defined_at);
    }
}

/// Folds stubs and wrappers under their bodies. With several `modules` it is not known whose names the numbers have.
pub fn fold(program: &mut Program, modules: &[WasmFile]) {
    let mut by_source_and_number = BTreeMap::new();
    for id in program.functions.ids() {
        let function = &mut program.functions[id];
        let Some(NativeSymbol { number, kind, .. }) = NativeSymbol::parse(function.name.symbol())
        else {
            continue;
        };
        function.is_wrapper = kind == NativeKind::Wrapper;
        let sized = program.records_of(id).find(|record| record.bytes.is_some());
        let source = sized.map(|record| record.source.clone());
        let native = by_source_and_number
            .entry((source, number))
            .or_insert(NativeFunctions::NONE);
        native.of_kind(kind).get_or_insert(id);
    }
    for ((_, number), native) in by_source_and_number {
        let name = match modules {
            [module] => module.names.get(&number),
            _ => None,
        };
        fold_one(program, &native, name.map(|name| Name::new(name)));
    }
}

fn fold_one(program: &mut Program, native: &NativeFunctions<FunctionId>, wasm_name: Option<Name>) {
    let body = native.internal.or(native.entry);
    let all = [native.internal, native.entry, native.wrapper];
    for id in all.into_iter().flatten() {
        let function = &mut program.functions[id];
        let is_body = body == Some(id);
        if !is_body {
            function.folded_under = body;
        }
        let suffix = if is_body {
            ""
        } else if function.is_wrapper {
            " (wrapper)"
        } else {
            " (stub)"
        };
        if let Some(name) = &wasm_name {
            let readable = format!("{}{suffix}", name.readable());
            function.name = Name::shown_as(function.name.symbol(), &readable);
        }
    }
}
