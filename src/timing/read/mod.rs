//! The readers of timing formats. Each has a cheap `probe`, and a `read` that gives one report for each run of a tool,
//! or the steps of a build system.

mod build_log;
pub mod cargo_timings;
mod cells;
pub mod folded;
pub mod gcc;
pub mod jit_csv;
pub mod jit_text;
pub mod jit_trace;
mod llvm_groups;
pub mod llvm_json;
mod llvm_runs;
pub mod llvm_text;
pub mod mlir;
pub mod ninja_log;
mod ninja_runs;
pub mod rustc;
mod spans;
pub mod subzero;
pub mod trace;
mod trace_events;
