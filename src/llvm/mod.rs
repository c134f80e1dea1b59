//! LLVM formats that several subjects share.

mod bitstream;
pub mod ir;
pub mod remarks;
