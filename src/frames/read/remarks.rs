//! LLVM's remarks on frames, from `-Rpass-analysis=prologepilog` and `=stack-frame-layout`.
//!
//! ```text
//! a.c:23:1: remark: 840 stack bytes in function 'task'
//! a.c:23:1: remark:
//! Function: task
//! Offset: [SP-840], Type: Variable, Align: 16, Size: 300
//!     first @ a.c:28
//! ```

use super::remark_records::{BEFORE_SYMBOL, RemarkRecords, SLOT_START, parse_slot};
use crate::frames::model::Evidence;
use crate::input::{Input, Log};
use crate::llvm::remarks::{self, Remark};
use crate::loading::{Part, RemarkReader, UnknownForm};
use crate::symbols::Position;

pub fn probe(input: &Input) -> bool {
    input.has_line(BEFORE_SYMBOL, |line| remarks::text::parse(line).is_some())
        || input.has_line(SLOT_START, |line| parse_slot(line.trim()).is_some())
}

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(TextFrameRemarks {
        records: RemarkRecords::new(path, Evidence::TextRemark),
        position: None,
    })
}

/// The reader of one log.
struct TextFrameRemarks {
    records: RemarkRecords,
    /// That of the latest remark. A layout's lines follow their remark, and have none.
    position: Option<Position>,
}

impl RemarkReader for TextFrameRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if remark.message.contains(BEFORE_SYMBOL) {
            self.records
                .read_size(remark)
                .ok_or(UnknownForm("expected N stack bytes in function 'SYMBOL'"))?;
        }
        self.position = remark.position.clone();
        Ok(())
    }

    fn read_other_line(&mut self, line: &str) {
        let without_flag = line.split(" [-Rpass").next().unwrap_or(line);
        self.records
            .read_layout_line(without_flag, self.position.as_ref());
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        self.records.finish(log)
    }
}
