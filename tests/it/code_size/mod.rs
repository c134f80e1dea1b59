//! Bytes of code, and inline trees from debug information.
//!
//! The expected bytes are those that llvm-nm and llvm-symbolizer give for the programs in `tests/data/inlining/code`.

mod against_llvm;
mod debug_files;
mod trees;
mod views;

use serde_json::Value;

use crate::support::{Folder, cells, data};

/// Each inlined function of `clang.elf` with its copies, its bytes and its own bytes.
const CLANG_SIZES: [&str; 5] = [
    "settle 2 58 58",
    "clamp 4 54 54",
    "scaled 2 49 17",
    "show 1 30 0",
    "blink 1 20 8",
];

fn built(name: &str) -> Vec<u8> {
    std::fs::read(data(&format!("inlining/code/built/{name}"))).unwrap()
}

/// A folder that holds these fixtures, whose names are parted by blanks.
fn folder_with(names: &str) -> Folder {
    let folder = Folder::new();
    for name in names.split(' ') {
        folder.write(name, built(name));
    }
    folder
}

fn sizes(report: &Value) -> Vec<String> {
    cells(&report["size"], "symbol copies bytes self_bytes")
}
