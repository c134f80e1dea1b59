//! The inliner's remarks in a log, from `-Rpass=inline`, `-pass-remarks=inline` or rustc's `-Cremark=inline`.

use super::llvm_message;
use super::units::Units;
use crate::inlining::model::Producer;
use crate::input::{Input, Log};
use crate::llvm::remarks::{self, Remark};
use crate::loading::{Part, RemarkReader, UnknownForm};

/// Whether a line is one of the inliner's remarks. A replay file may imitate a remark, but gives no cost.
fn is_of_inliner(line: &str) -> bool {
    let has_verb =
        line.contains(" inlined into ") || line.contains("' increases the cost of inlining '");
    has_verb && super::llvm_replay::is_remark(line)
}

pub fn probe(input: &Input) -> bool {
    input.has_line(" inlined into ", |line| {
        is_of_inliner(line) && remarks::text::parse(line).is_some()
    })
}

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(TextInlineRemarks {
        units: Units::new(path, Producer::Llvm),
        records: 0,
    })
}

/// The reader of one log.
struct TextInlineRemarks {
    units: Units,
    records: usize,
}

impl RemarkReader for TextInlineRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if !is_of_inliner(remark.source) {
            self.read_other_line(remark.source);
        } else if llvm_message::add(&mut self.units.open, remark) {
            self.records += 1;
        } else {
            return Err(UnknownForm(
                "an inlining remark that is cut off or of no known form",
            ));
        }
        Ok(())
    }

    fn read_other_line(&mut self, line: &str) {
        self.units.end_unit_at(line);
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        log.records += self.records;
        Part::new(self.units.finish())
    }
}
