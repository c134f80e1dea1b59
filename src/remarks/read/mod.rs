//! The readers of remarks, each of which fills a `RemarkSet`.

pub mod gcc;
mod llvm_loops;
pub mod llvm_text;
pub mod records;
mod units;
mod wordings;
