//! The steps from the records of all inputs to one program.

use super::model::{FrameRecord, RecordId};
use super::options::{Options, StackKind};
use super::program::{Program, ProgramFunction};
use super::read::wasm::WasmFile;
use super::{dropped, join, link, measure, read, two_stacks, wamr};
use crate::id::IdVec;
use crate::llvm::ir::Module;

/// What the readers of Frames made of one build.
pub struct FrameInputs {
    pub records: Vec<FrameRecord>,
    pub wasm_files: Vec<WasmFile>,
}

pub fn build_program(inputs: FrameInputs, modules: &[Module], options: &Options) -> Program {
    let FrameInputs {
        mut records,
        mut wasm_files,
    } = inputs;
    let mut stack = None;
    if !wasm_files.is_empty() {
        let chosen = two_stacks::choose(records, &mut wasm_files, options.stack);
        records = chosen.records;
        stack = Some(chosen.shown);
    }
    let kind = stack.as_ref().map(|stack| stack.kind);
    // IR has no sizes, so alone it would give only rows of unknowns. Nor is IR from before inlining the call graph.
    if !records.is_empty() {
        for module in modules.iter().filter(|module| !module.is_unoptimized) {
            if kind.is_none_or(|kind| kind == stack_of(module)) {
                records.extend(read::ir::records(module));
            }
        }
    }
    wasm_files.retain(|file| !file.is_relocatable && kind == Some(StackKind::Native));
    if let Some(stack) = &mut stack {
        stack.wamr_calls = wamr::add_calls(&mut records, &wasm_files);
    }
    let mut program = joined(records.into());
    program.stack = stack;
    measure::measure(&mut program, options.sizes);
    link::link(&mut program, options.sizes);
    dropped::mark(&mut program);
    if kind != Some(StackKind::Shadow) {
        wamr::fold(&mut program, &wasm_files);
    }
    program
}

/// The stack that the code of some IR runs on.
fn stack_of(module: &Module) -> StackKind {
    if module.triple.starts_with("wasm") {
        StackKind::Shadow
    } else {
        StackKind::Native
    }
}

/// A program whose functions have their records, and no sizes or callees yet.
fn joined(records: IdVec<RecordId, FrameRecord>) -> Program {
    let functions = join::group(&records)
        .into_iter()
        .map(|group| ProgramFunction {
            rival: group.rival,
            ..ProgramFunction::new(records[group.records[0]].name.clone(), group.records)
        })
        .collect();
    Program::new(records, functions)
}
