//! LLVM's remarks on frames, in a file from `-fsave-optimization-record`.

use super::remarks::Collector;
use crate::frames::model::Evidence;
use crate::input::Log;
use crate::llvm::remarks::Remark;
use crate::loading::{Part, RemarkReader, UnknownForm};

const SIZE_PASS: &str = "prologepilog";
const LAYOUT_PASS: &str = "stack-frame-layout";
pub const PASSES: &[&str] = &[SIZE_PASS, LAYOUT_PASS];

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(YamlFrameRemarks(Collector::new(path, Evidence::YamlRemark)))
}

/// The reader of one YAML file.
struct YamlFrameRemarks(Collector);

impl RemarkReader for YamlFrameRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if remark.pass == SIZE_PASS && !self.0.size(remark) {
            return Err(UnknownForm("its message is of no known form"));
        }
        if remark.pass == LAYOUT_PASS {
            for line in remark.message.lines() {
                self.0.layout(line, &remark.position);
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        log.records += self.0.records.len();
        Part::new(self.0.records)
    }
}
