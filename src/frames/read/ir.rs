//! Calls from LLVM IR. It lacks those that code generation adds, such as `memcpy` and wide divisions.

use crate::frames::model::{Binding, Call, Evidence, Record, Target};
use crate::llvm::ir::{Callee, Linkage, Module};
use crate::symbols::Position;

pub fn records(module: &Module) -> Vec<Record> {
    let mut places = vec![None; module.functions.len()];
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
    let record = |(place, (_, function)): (usize, (usize, &crate::llvm::ir::Function))| {
        let call = |call: &crate::llvm::ir::Call| {
            let target = match call
                .callee
                .function()
                .map(|callee| (&module.functions[callee], places[callee]))
            {
                Some((callee, Some(other))) if callee.linkage == Linkage::Local => {
                    Target::Sibling(other - place as isize)
                }
                Some((callee, _)) => Target::Symbol(callee.name.clone()),
                None => Some(Target::Indirect).filter(|_| call.callee != Callee::Assembly)?,
            };
            Some(Call {
                target,
                at: module.chain(call).last().map(|at| Ok(module.position(at))),
            })
        };
        let sub = function
            .subprogram
            .map(|sub| &module.subprograms[sub as usize]);
        Record {
            binding: [Binding::Local, Binding::Weak, Binding::Strong][function.linkage as usize],
            position: sub.map(|sub| Position {
                file: sub.file.clone(),
                line: sub.line,
                column: 0,
            }),
            calls: Some(
                module.calls[function.calls.clone()]
                    .iter()
                    .filter_map(call)
                    .collect(),
            ),
            return_address,
            ..Record::new(function.name.clone(), None, Evidence::Ir, &module.path)
        }
    };
    module.definitions().enumerate().map(record).collect()
}
