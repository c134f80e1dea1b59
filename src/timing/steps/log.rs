//! What one log of a build system says.

use crate::id::{IdVec, define_id};

define_id! {
    /// A [`Step`] of one log.
    pub StepId
}

/// The steps of one log, each with its latest time. All times are in milliseconds.
#[derive(Clone)]
pub struct StepLog {
    pub system: BuildSystem,
    pub path: String,
    pub steps: IdVec<StepId, Step>,
    /// The lasting names of the steps that were up to date, and so have no time. Only cargo says.
    pub fresh: Vec<String>,
    /// How many steps could run at once, where the log says.
    pub jobs: Option<usize>,
    /// When the run began, as text that sorts by time. Only cargo says.
    pub started: Option<String>,
}

/// The writer of a log.
#[derive(Clone, Copy, PartialEq)]
pub enum BuildSystem {
    Ninja,
    Cargo,
}

impl BuildSystem {
    pub fn name(self) -> &'static str {
        match self {
            BuildSystem::Ninja => "ninja",
            BuildSystem::Cargo => "cargo",
        }
    }
}

/// One command of a build.
#[derive(Clone, PartialEq)]
pub struct Step {
    /// Its main output, or cargo's name for the unit.
    pub name: String,
    /// The name without what an update changes, which is a crate's version.
    pub lasting_name: String,
    pub other_outputs: Vec<String>,
    pub kind: StepKind,
    /// It counts from the start of the step's own run.
    pub start: u64,
    pub end: u64,
    pub is_in_last_run: bool,
    /// The names and lengths of its parts, such as cargo's `frontend` and `codegen`.
    pub sections: Vec<(String, u64)>,
}

impl Step {
    pub fn length(&self) -> u64 {
        self.end - self.start
    }
}

/// What a step does, as far as its name shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepKind {
    Link,
    Archive,
    Compile,
    /// One run of rustc that makes a program.
    CompileAndLink,
    Other,
}

impl StepKind {
    pub fn name(self) -> &'static str {
        match self {
            StepKind::Link => "link",
            StepKind::Archive => "archive",
            StepKind::Compile => "compile",
            StepKind::CompileAndLink => "compile+link",
            StepKind::Other => "other",
        }
    }
}

pub fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}
