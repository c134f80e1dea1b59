pub mod stack_usage;
pub mod wamr;
