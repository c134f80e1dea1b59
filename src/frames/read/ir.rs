//! Calls from LLVM IR. It lacks those that code generation adds, such as `memcpy` and wide divisions.

use crate::frames::model::{Binding, Call, Evidence, Record, Target};
use crate::id::IdVec;
use crate::llvm::ir::{IrCall, IrCallee, IrFunction, IrFunctionId, Linkage, Module};

pub fn records(module: &Module) -> Vec<Record> {
    let mut places: IdVec<IrFunctionId, _> = vec![None; module.functions.len()].into();
    module
        .definitions()
        .enumerate()
        .for_each(|(place, (index, _))| places[index] = Some(place as isize));
    let is_32_bit_x86 = module.triple.starts_with('i') && module.triple.contains("86");
    let return_address =
        (!module.triple.is_empty()).then_some(if module.triple.starts_with("x86_64") {
            8
        } else {
            4 * u64::from(is_32_bit_x86)
        });
    let record = |(place, (_, function)): (usize, (IrFunctionId, &IrFunction))| {
        let call = |call: &IrCall| {
            let target = match call
                .callee
                .function()
                .map(|callee| (&module.functions[callee], places[callee]))
            {
                Some((callee, Some(other))) if callee.linkage == Linkage::Local => {
                    Target::Sibling(other - place as isize)
                }
                Some((callee, _)) => Target::Symbol(callee.name.clone()),
                None => Some(Target::Indirect).filter(|_| call.callee != IrCallee::Assembly)?,
            };
            Some(Call {
                target,
                at: module.position_in_caller(call).map(Ok),
            })
        };
        let sub = function.subprogram.map(|sub| &module.subprograms[sub]);
        Record {
            binding: [Binding::Local, Binding::Weak, Binding::Strong][function.linkage as usize],
            position: sub.map(|sub| sub.position()),
            calls: Some(module.calls_of(function).iter().filter_map(call).collect()),
            return_address,
            ..Record::new(function.name.clone(), None, Evidence::Ir, &module.path)
        }
    };
    module.definitions().enumerate().map(record).collect()
}
