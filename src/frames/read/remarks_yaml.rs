//! The same remarks on frames, in a file from `-fsave-optimization-record`.

use super::remarks::Collector;
use crate::frames::model::{Evidence, Record};
use crate::input::{Fault, Input, Log};
use crate::llvm::remarks;

pub use crate::llvm::remarks::is_yaml as probe;

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Record>, Fault> {
    let mut collector = Collector::new(input.path, Evidence::YamlRemark);
    remarks::read_yaml(
        input,
        log,
        &["prologepilog", "stack-frame-layout"],
        |remark| {
            remark
                .message
                .lines()
                .filter(|_| remark.pass != "prologepilog")
                .for_each(|line| collector.layout(line, &remark.position));
            remark.pass != "prologepilog" || collector.size(&remark)
        },
    );
    log.records += collector.records.len();
    Ok(collector.records)
}
