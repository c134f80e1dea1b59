//! Builds the graph as LLVM's `memprof-context-disambiguation` does.
//!
//! The LLVM functions that these files name are in `llvm/lib/Transforms/IPO/MemProfContextDisambiguation.cpp`.
//! `from_ir` runs the steps: contexts are added to a `draft`, `attach` gives its nodes their calls, and `callees`
//! checks those calls against the profiled callees. That is the stage `postbuild`, from which `cloning` goes on.
//!
//! The order in which nodes and edges are made is kept throughout, since ids follow from it. So is LLVM's habit of
//! updating types step by step: they can differ from what the ids would give, and its DOT shows them.

mod attach;
mod callees;
mod claims;
mod cloning;
mod draft;
pub mod from_ir;
pub mod from_profile;
mod hash_order;
mod important;
mod tail_calls;
