//! The readers of inlining decisions and of replay files, one for each format.

pub mod coreclr_replay;
pub mod coreclr_text;
pub mod coreclr_xml;
pub mod gcc;
mod llvm_message;
pub mod llvm_replay;
pub mod llvm_text;
pub mod llvm_yaml;
mod units;
