pub mod call_graph_info;
pub mod elf;
pub mod ir;
pub mod remarks;
pub mod remarks_yaml;
pub mod stack_usage;
pub mod wamr;
pub mod warnings;
