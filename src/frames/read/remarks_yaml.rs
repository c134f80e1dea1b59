//! LLVM's remarks on frames, in a file from `-fsave-optimization-record`.
//!
//! They are read from their names and fields, since the wording around those changes between versions.

use super::remark_records::{self, RemarkRecords};
use crate::frames::model::{Evidence, StackSlot};
use crate::input::Log;
use crate::llvm::remarks::{Argument, Remark};
use crate::loading::{Part, RemarkReader, UnknownForm};

/// LLVM 23 renamed the first to the second.
pub const PASSES: &[&str] = &["prologepilog", "prolog-epilog", "stack-frame-layout"];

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
        if !PASSES.contains(&remark.pass) {
            return Ok(());
        }
        if remark.function.is_empty() {
            return Err(UnknownForm("the remark names no function"));
        }
        match remark.name {
            "StackLayout" => self.read_layout(remark),
            _ => self.read_size(remark),
        }
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        self.records.finish(log)
    }
}

impl YamlFrameRemarks {
    fn read_size(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        let bytes = remark
            .argument("NumStackBytes")
            .and_then(|argument| argument.value.parse().ok())
            .ok_or(UnknownForm("expected a number in NumStackBytes"))?;
        self.records
            .add_size(&remark.function, bytes, remark.position.as_ref());
        Ok(())
    }

    fn read_layout(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        self.records
            .start_layout(&remark.function, remark.position.as_ref());
        // The fields of each slot start with its offset.
        for fields in remark.arguments.chunk_by(|_, next| next.key != "Offset") {
            if fields[0].key != "Offset" {
                continue;
            }
            let slot =
                slot(fields).ok_or(UnknownForm("expected a slot's Offset, Type and Size"))?;
            self.records.add_slot(slot);
            for field in fields.iter().filter(|field| field.key == "DataLoc") {
                self.records.add_user(&field.value);
            }
        }
        Ok(())
    }
}

fn slot(fields: &[Argument]) -> Option<StackSlot> {
    let value = |key: &str| Some(&*fields.iter().find(|field| field.key == key)?.value);
    let mut slot = remark_records::slot(value("Offset")?, value("Type")?, value("Size")?)?;
    slot.is_scalable |= value("ScalableOffset").is_some();
    Some(slot)
}
