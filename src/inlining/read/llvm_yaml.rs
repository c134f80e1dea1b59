//! The inliner's remarks in a file from `-fsave-optimization-record`.

use super::{Units, llvm_message};
use crate::inlining::model::{Producer, Unit};
use crate::input::{Fault, Input, Log};
use crate::llvm::remarks;

pub use crate::llvm::remarks::is_yaml as probe;

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Unit>, Fault> {
    let mut units = Units::new(input.path, Producer::Llvm);
    remarks::read_yaml(input, log, &["inline", "always-inline"], |remark| {
        // Concatenated files have no markers, but nothing is inlined once code generation has begun.
        if matches!(
            remark.pass,
            "asm-printer" | "prologepilog" | "regalloc" | "annotation-remarks"
        ) {
            units.end_unit();
        }
        remark.message.is_empty() || llvm_message::add(&mut units.open, remark)
    });
    let units = units.finish();
    log.records += units.iter().map(|unit| unit.decisions.len()).sum::<usize>();
    Ok(units)
}
