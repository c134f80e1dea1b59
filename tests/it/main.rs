//! The real binary, as users and their scripts meet it. Tests marked `ignore` drive real compilers.

#![allow(clippy::unwrap_used)]

mod archives;
mod build_steps;
mod callbacks;
mod cloning_against_llvm;
mod code_size;
mod command_line;
mod comparing;
mod containers;
mod depth;
mod dotnet;
mod firmware;
mod frames;
mod function;
mod funnel;
mod graph;
mod imports;
mod include_cuts;
mod inlines;
mod inputs;
mod manual;
mod matches;
mod matches_against_llvm;
mod painted;
mod real_builds;
mod real_containers;
mod real_frames;
mod real_inlines;
mod real_record;
mod real_remarks;
mod real_timing;
mod record;
mod remarks;
mod samples;
mod support;
mod targets;
mod terminal;
mod timing;
mod wasm;
