//! Calls from LLVM IR. It lacks those that code generation adds, such as `memcpy` and wide divisions.

use crate::frames::model::{
    CallSite, CallTarget, Evidence, FrameRecord, RecordedCall, SymbolBinding,
};
use crate::id::IdVec;
use crate::llvm::ir::{IrCall, IrCallee, IrFunctionId, Linkage, Module};

/// For each function that a module defines, the index of its record.
type RecordIndices = IdVec<IrFunctionId, Option<usize>>;

/// A record without a size for each definition of `module`.
pub fn records(module: &Module) -> Vec<FrameRecord> {
    let mut indices = RecordIndices::from(vec![None; module.functions.len()]);
    for (index, (id, _)) in module.definitions().enumerate() {
        indices[id] = Some(index);
    }
    let return_address = return_address(&module.triple);
    let mut records = Vec::new();
    for (index, (_, function)) in module.definitions().enumerate() {
        let calls = module
            .calls_of(function)
            .iter()
            .filter_map(|call| recorded_call(module, call, index, &indices));
        records.push(FrameRecord {
            binding: match function.linkage {
                Linkage::Local => SymbolBinding::Local,
                Linkage::Weak => SymbolBinding::Weak,
                Linkage::Strong => SymbolBinding::Strong,
            },
            position: function
                .subprogram
                .map(|id| module.subprograms[id].position()),
            calls: Some(calls.collect()),
            return_address,
            ..FrameRecord::new(function.name.clone(), None, Evidence::Ir, &module.path)
        });
    }
    records
}

/// The bytes that a call pushes on the target of `triple`, if the module names one.
fn return_address(triple: &str) -> Option<u64> {
    if triple.is_empty() {
        None
    } else if triple.starts_with("x86_64") {
        Some(8)
    } else if triple.starts_with('i') && triple.contains("86") {
        Some(4)
    } else {
        Some(0)
    }
}

/// A call of the record at index `caller`. Inline assembly is none.
fn recorded_call(
    module: &Module,
    call: &IrCall,
    caller: usize,
    indices: &RecordIndices,
) -> Option<RecordedCall> {
    let target = match call.callee.function() {
        Some(id) => {
            let callee = &module.functions[id];
            match indices[id] {
                Some(index) if callee.linkage == Linkage::Local => {
                    CallTarget::sibling(caller, index)
                }
                _ => CallTarget::Symbol(callee.name.clone()),
            }
        }
        None if call.callee == IrCallee::Assembly => return None,
        None => CallTarget::Indirect,
    };
    Some(RecordedCall {
        target,
        site: module.position_in_caller(call).map(CallSite::Source),
        in_code: None,
    })
}
