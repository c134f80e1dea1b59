//! The inliner's remarks in a file from `-fsave-optimization-record`.

use super::llvm_message;
use super::units::Units;
use crate::inlining::model::Producer;
use crate::input::Log;
use crate::llvm::remarks::Remark;
use crate::loading::{Part, RemarkReader, UnknownForm};

pub const PASSES: &[&str] = &["inline", "always-inline"];

/// Concatenated files have no markers between units, but nothing is inlined once one of these passes has run.
const CODE_GENERATION_PASSES: &[&str] = &[
    "asm-printer",
    "prologepilog",
    "regalloc",
    "annotation-remarks",
];

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(YamlInlineRemarks {
        units: Units::new(path, Producer::Llvm),
    })
}

/// The reader of one YAML file.
struct YamlInlineRemarks {
    units: Units,
}

impl RemarkReader for YamlInlineRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if CODE_GENERATION_PASSES.contains(&remark.pass) {
            self.units.end_unit();
        }
        let is_decision = PASSES.contains(&remark.pass) && !remark.message.is_empty();
        if is_decision && !llvm_message::add(&mut self.units.open, remark) {
            return Err(UnknownForm("its message is of no known form"));
        }
        Ok(())
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        let units = self.units.finish();
        log.records += units.iter().map(|unit| unit.decisions.len()).sum::<usize>();
        Part::new(units)
    }
}
