//! The steps from the records of all inputs to one program.

use super::model::{FrameRecord, RecordId};
use super::options::Sizes;
use super::program::{Program, ProgramFunction};
use super::{dropped, join, link, measure, read, wamr};
use crate::binary::wasm::WasmNames;
use crate::id::IdVec;
use crate::llvm::ir::Module;

/// What the readers of Frames made of one build.
pub struct FrameInputs {
    pub records: Vec<FrameRecord>,
    pub wasm_names: Vec<WasmNames>,
}

pub fn build_program(inputs: FrameInputs, modules: &[Module], sizes: Sizes) -> Program {
    let mut records = inputs.records;
    // IR has no sizes, so alone it would give only rows of unknowns. Nor is IR from before inlining the call graph.
    if !records.is_empty() {
        for module in modules.iter().filter(|module| !module.is_unoptimized) {
            records.extend(read::ir::records(module));
        }
    }
    let mut program = joined(records.into());
    measure::measure(&mut program, sizes);
    link::link(&mut program, sizes);
    dropped::mark(&mut program);
    // With several modules it is not known which one WAMR's numbers refer to.
    let names = match &inputs.wasm_names[..] {
        [names] => Some(names),
        _ => None,
    };
    wamr::fold(&mut program, names);
    program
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
