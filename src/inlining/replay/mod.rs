//! Replay files: what the user wants changed, written so that the compiler really does it.

mod candidates;
pub mod coreclr;
mod coreclr_writer;
pub mod file;
pub mod flip;
mod instances;
pub mod lint;
mod lint_coreclr;
mod lint_llvm;
pub mod llvm;
pub mod llvm_lines;
pub mod obedience;
pub mod plan;
pub mod problem;
