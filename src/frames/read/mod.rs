//! The readers of Frames, one for each format. Each makes frame records.

pub mod call_graph_info;
mod diagnostic;
pub mod elf;
mod elf_code;
pub mod ir;
mod remark_records;
pub mod remarks;
pub mod remarks_yaml;
pub mod stack_usage;
mod startup;
pub mod wamr;
pub mod warnings;
pub mod wasm;
