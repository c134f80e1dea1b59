//! The inliner's remarks in a log, from `-Rpass=inline`, `-pass-remarks=inline` or rustc's `-Cremark=inline`.

use super::{Units, llvm_message};
use crate::inlining::model::{Producer, Unit};
use crate::input::{Fault, Input, Log};
use crate::llvm::remarks::{self, Remark};

/// A replay file may imitate a remark, but gives no cost.
fn remark(line: &str) -> Option<Remark<'_>> {
    let is_ours =
        line.contains(" inlined into ") || line.contains("' increases the cost of inlining '");
    remarks::from_text(line).filter(|_| is_ours && super::llvm_replay::is_remark(line))
}

pub fn probe(input: &Input) -> bool {
    input.has_line(" inlined into ", |line| remark(line).is_some())
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Unit>, Fault> {
    let mut units = Units::new(input.path, Producer::Llvm);
    for (number, line) in input.lines() {
        match remark(line).map(|remark| llvm_message::add(&mut units.open, remark)) {
            Some(true) => log.records += 1,
            Some(false) => log.skip(
                number,
                "an inlining remark that is cut off or of no known form",
            ),
            None => units.end_unit_at(line),
        }
    }
    Ok(units.finish())
}
