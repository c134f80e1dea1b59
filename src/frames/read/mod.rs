//! The readers of Frames, one for each format. Each makes frame records.

pub mod call_graph_info;
mod diagnostic;
pub mod ir;
mod object_code;
pub mod object_file;
mod remark_records;
pub mod remarks;
pub mod remarks_yaml;
pub mod stack_usage;
mod startup;
pub mod wamr;
pub mod warnings;
pub mod wasm;
