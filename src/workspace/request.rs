//! What the user asked to load, and the built-in sample.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::subjects::SubjectOptions;
use crate::input::{Limits, Origin};
use crate::view::PaneId;

/// The files of one build.
#[derive(Clone)]
pub struct BuildInputs {
    /// What the user knows the build by.
    pub label: String,
    pub origins: Vec<Origin>,
}

impl BuildInputs {
    pub fn new(origins: Vec<Origin>) -> Self {
        BuildInputs {
            label: label_of(&origins),
            origins,
        }
    }
}

fn label_of(origins: &[Origin]) -> String {
    match origins {
        [] => String::new(),
        [Origin::BuiltIn(path, _), ..] => match path.rsplit_once('/') {
            Some((folder, _name)) => folder.to_owned(),
            None => (*path).to_owned(),
        },
        [only] => only.label(),
        [first, rest @ ..] => format!("{} and {} more", first.label(), rest.len()),
    }
}

/// The colours that the explorer is to use. The doc comments within it are the help texts.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum ThemeChoice {
    /// Ask the terminal for its background
    #[default]
    Auto,
    /// For a dark background
    Dark,
    /// For a light background
    Light,
}

/// What to load, and the settings that each pane starts with.
#[derive(Clone, Default)]
pub struct Request {
    /// The files and folders of the present build.
    pub origins: Vec<Origin>,
    /// The builds to compare with, the oldest first. The last is the baseline.
    pub older: Vec<BuildInputs>,
    /// Whether to load again after each rebuild.
    pub watches: bool,
    pub limits: Limits,
    /// Where to look for the program's source files.
    pub source_roots: Vec<PathBuf>,
    /// The one pane that is wanted, if not all are. Files that only feed other panes are recognised but not read.
    pub only: Option<PaneId>,
    /// Of a recording, the only units whose remarks and times are wanted. The code of the others is still read.
    pub detailed_units: Option<BTreeSet<String>>,
    pub options: SubjectOptions,
    pub theme: ThemeChoice,
}

/// The origins of files below `assets/`, which are compiled into the program.
macro_rules! built_in {
    ($folder:literal: $($name:literal),* $(,)?) => {
        vec![$(
            Origin::BuiltIn(
                concat!($folder, $name),
                include_bytes!(concat!("../../assets/", $folder, $name)),
            )
        ),*]
    };
}

/// The origins of one build of the sample.
macro_rules! demo_build {
    ($folder:literal) => {
        built_in![
            $folder:
            "stack-usage.su",
            "notes.elf.zst",
            "profile.yaml.zst",
            "program.ll.zst",
            "ccg.cloned.dot",
            "hinted-sizes.txt",
            "remarks.opt.yaml.zst",
            "index.json.zst",
            "main.json.zst",
            "query.json.zst",
        ]
    };
}

impl Request {
    /// The origins of the older builds, and then those of the present one.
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

    /// The compiler's output for the sample program as it was when it was profiled.
    pub fn demo_baseline() -> BuildInputs {
        BuildInputs::new(demo_build!("demo/before/"))
    }

    /// The sample program's source files.
    pub fn demo_sources() -> Vec<Origin> {
        built_in!["demo/src/": "index.h", "index.cpp", "main.cpp", "query.cpp"]
    }
}
