//! LLVM formats that several subjects share.

mod bits;
mod bitstream;
pub mod ir;
pub mod remarks;
