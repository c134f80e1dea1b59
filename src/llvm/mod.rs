//! LLVM formats that several subjects share.

pub mod ir;
pub mod remarks;
