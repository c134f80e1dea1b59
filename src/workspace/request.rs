use std::path::PathBuf;

use crate::input::{Limits, Origin};
use crate::view::PaneId;
use crate::{frames, graph, inlining, memprof, timing};

/// What to load, and the settings that each pane starts with.
#[derive(Clone, Default)]
pub struct Request {
    pub origins: Vec<Origin>,
    pub limits: Limits,
    pub raw_names: bool,
    pub source_roots: Vec<PathBuf>,
    /// Files that only feed other panes are recognised but not read.
    pub only: Option<PaneId>,
    pub frames: frames::Options,
    pub matching: memprof::Options,
    pub graph: graph::Options,
    pub inlining: inlining::Options,
    pub timing: timing::Options,
}

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        vec![$(Origin::BuiltIn($name, include_bytes!(concat!("../../assets/", $name)))),*]
    };
}

impl Request {
    /// Real compiler output for the program in `assets/demo/src`.
    pub fn demo() -> Vec<Origin> {
        built_in![
            "demo/build/stack-usage.su",
            "demo/build/notes.elf.zst",
            "demo/build/profile.yaml.zst",
            "demo/build/program.ll.zst",
            "demo/build/ccg.cloned.dot",
            "demo/build/hinted-sizes.txt",
            "demo/build/remarks.opt.yaml.zst",
            "demo/build/index.json.zst",
            "demo/build/main.json.zst",
            "demo/build/query.json.zst",
        ]
    }

    pub fn demo_sources() -> Vec<Origin> {
        built_in!["demo/src/index.h", "demo/src/index.cpp", "demo/src/main.cpp", "demo/src/query.cpp"]
    }
}
