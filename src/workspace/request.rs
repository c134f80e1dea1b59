use std::path::PathBuf;

use crate::input::{Limits, Origin};
use crate::view::PaneId;

/// The files of one build.
#[derive(Clone)]
pub struct BuildInputs {
    pub label: String,
    pub origins: Vec<Origin>,
}

impl BuildInputs {
    pub fn new(origins: Vec<Origin>) -> Self {
        let label = match &origins[..] {
            [] => String::new(),
            [Origin::BuiltIn(name, _), ..] => name
                .rsplit_once('/')
                .map_or(*name, |(folder, _)| folder)
                .into(),
            [only] => only.label(),
            [first, rest @ ..] => format!("{} and {} more", first.label(), rest.len()),
        };
        BuildInputs { label, origins }
    }
}

/// What to load, and the settings that each pane starts with.
#[derive(Clone, Default)]
pub struct Request {
    pub origins: Vec<Origin>,
    /// The builds to compare with, the oldest first. The last is the baseline.
    pub older: Vec<BuildInputs>,
    pub watches: bool,
    pub limits: Limits,

    pub source_roots: Vec<PathBuf>,
    /// Files that only feed other panes are recognised but not read.
    pub only: Option<PaneId>,
    pub options: super::subjects::SubjectOptions,
}

macro_rules! built_in {
    ($folder:literal: $($name:literal),* $(,)?) => {
        vec![$(Origin::BuiltIn(concat!($folder, $name), include_bytes!(concat!("../../assets/", $folder, $name)))),*]
    };
}

macro_rules! demo_build {
    ($folder:literal) => {
        built_in![$folder: "stack-usage.su", "notes.elf.zst", "profile.yaml.zst", "program.ll.zst", "ccg.cloned.dot",
            "hinted-sizes.txt", "remarks.opt.yaml.zst", "index.json.zst", "main.json.zst", "query.json.zst"]
    };
}

impl Request {
    pub fn all_origins(&self) -> impl Iterator<Item = &Origin> {
        self.older
            .iter()
            .flat_map(|build| &build.origins)
            .chain(&self.origins)
    }

    /// Real compiler output for the program in `assets/demo/src`.
    pub fn demo() -> Vec<Origin> {
        demo_build!("demo/build/")
    }

    /// The same for that program as it was when it was profiled.
    pub fn demo_baseline() -> BuildInputs {
        BuildInputs::new(demo_build!("demo/before/"))
    }

    pub fn demo_sources() -> Vec<Origin> {
        built_in!["demo/src/": "index.h", "index.cpp", "main.cpp", "query.cpp"]
    }
}
