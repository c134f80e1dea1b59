//! The readers of what LLVM writes about its graph.

pub mod dot;
pub mod hinted_sizes;
