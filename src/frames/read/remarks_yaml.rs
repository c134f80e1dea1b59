//! LLVM's remarks on frames, in a file from `-fsave-optimization-record`.

use super::remark_records::RemarkRecords;
use crate::frames::model::Evidence;
use crate::input::Log;
use crate::llvm::remarks::Remark;
use crate::loading::{Part, RemarkReader, UnknownForm};

const SIZE_PASS: &str = "prologepilog";
const LAYOUT_PASS: &str = "stack-frame-layout";
pub const PASSES: &[&str] = &[SIZE_PASS, LAYOUT_PASS];

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(YamlFrameRemarks {
        records: RemarkRecords::new(path, Evidence::YamlRemark),
    })
}

/// The reader of one YAML file.
struct YamlFrameRemarks {
    records: RemarkRecords,
}

impl RemarkReader for YamlFrameRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if remark.pass == SIZE_PASS {
            self.records
                .read_size(remark)
                .ok_or(UnknownForm("its message is of no known form"))?;
        }
        if remark.pass == LAYOUT_PASS {
            for line in remark.message.lines() {
                self.records
                    .read_layout_line(line, remark.position.as_ref());
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        self.records.finish(log)
    }
}
