//! The readers of inlining decisions and of replay files, one for each format.

mod concatenated;
mod copies;
pub mod coreclr_replay;
pub mod coreclr_text;
pub mod coreclr_trace;
pub mod coreclr_xml;
pub mod gcc;
mod gcc_clones;
mod gcc_link;
mod gcc_message;
mod llvm_message;
pub mod llvm_replay;
pub mod llvm_text;
pub mod llvm_yaml;
mod logged;
mod units;
