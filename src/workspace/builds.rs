//! The present build and the older ones, each with its own files.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::load;
use super::recordings::Recordings;
use super::request::{BuildInputs, Request};
use super::source::Source;
use crate::error::Error;
use crate::input::{self, InputFile, Origin};
use crate::loading::BuildRole;
use crate::recording::{DATABASE, MARKER, Recording};
use crate::task::Task;
use crate::view::NamedPane;
use crate::view::format::counted;

/// One loaded build.
pub struct Build {
    /// What the user knows it by, such as its folder.
    pub label: String,
    /// Whether any path was named for it. `replay --lint` alone names none, and needs none.
    has_origins: bool,
    pub sources: Arc<Vec<Source>>,
    /// One for each subject, not compared with anything.
    pub panes: Vec<NamedPane>,
    pub recordings: Vec<Recording>,
}

impl Build {
    /// Whether paths were named, and no compiler output could be loaded from them.
    pub fn is_empty(&self) -> bool {
        let is_output = |source: &Source| {
            let mut formats = source.formats.iter();
            source.is_loaded() && formats.all(|format| format.purpose.tells_of_build())
        };
        self.has_origins && !self.sources.iter().any(is_output)
    }

    /// Why it cannot be used as it was asked for, an error for each input.
    pub fn errors(&self) -> Vec<Error> {
        let is_empty = self.is_empty();
        let mut errors = Vec::new();
        for source in self.sources.iter() {
            if source.is_error() || (source.named && is_empty) {
                errors.extend(source.problem().map(Error::new));
            }
        }
        if errors.is_empty() && is_empty {
            let files = counted(self.sources.len(), "file");
            let mut message = format!(
                "{}: no compiler output recognised among {files}",
                self.label
            );
            if let Some(folder) = self.folder_with(MARKER) {
                message += &format!("; `passlens {}` opens the recording", folder.display());
            } else if let Some(code) = self.sources.iter().find(|source| source.is_other_code())
                && let Some(problem) = code.problem()
            {
                message += &format!("; {problem}");
            } else if let Some(command) = self.command_to_record() {
                message += &format!("; `{command}` compiles it again for its dumps");
            }
            errors.push(Error::new(message));
        }
        errors
    }

    /// The folder of the first of its files that has this name.
    fn folder_with(&self, name: &str) -> Option<&Path> {
        let mut files = self
            .sources
            .iter()
            .filter_map(|source| source.file.as_deref());
        files.find(|file| file.ends_with(name))?.parent()
    }

    /// The command that would record it, if its files show which build system it has.
    fn command_to_record(&self) -> Option<String> {
        let configured = self
            .folder_with(DATABASE)
            .or_else(|| self.folder_with("CMakeCache.txt"));
        if let Some(folder) = configured {
            return Some(format!("passlens record {}", folder.display()));
        }
        self.folder_with("Cargo.toml")?;
        Some("passlens record -- cargo build --release".to_owned())
    }
}

/// The older builds of a request, loaded ahead of its present one.
#[derive(Default)]
pub struct OlderBuilds(Vec<Build>);

impl OlderBuilds {
    pub fn load(request: &Request, task: &Task) -> Self {
        let listed = list(&request.older, request, task);
        OlderBuilds(load_older(listed, request, task))
    }
}

/// Loads the older builds that are not `ready`, and the present one, which comes last in the result.
pub fn load_all(ready: OlderBuilds, request: &Request, task: &Task) -> Vec<Build> {
    let mut builds = ready.0;
    let mut rest = request.older[builds.len()..].to_vec();
    rest.push(BuildInputs::new(request.origins.clone()));
    let mut older = list(&rest, request, task);
    let present = older.pop().expect("the present build was just added");
    if request.older.is_empty() {
        return vec![present.load(BuildRole::Alone, request, task)];
    }
    // A build of one large file keeps only one core busy.
    std::thread::scope(|scope| {
        let older = scope.spawn(|| load_older(older, request, task));
        let present = present.load(BuildRole::Present, request, task);
        builds.extend(older.join().unwrap_or_else(|panic| resume_unwind(panic)));
        builds.push(present);
    });
    builds
}

fn load_older(listed: Vec<ListedBuild>, request: &Request, task: &Task) -> Vec<Build> {
    let load_one = |build: ListedBuild| build.load(BuildRole::Older, request, task);
    listed.into_iter().map(load_one).collect()
}

/// A build whose files are found, but not yet read.
struct ListedBuild {
    inputs: BuildInputs,
    files: Vec<InputFile>,
    recordings: Recordings,
}

impl ListedBuild {
    fn load(self, role: BuildRole, request: &Request, task: &Task) -> Build {
        let mut loaded = load(request, &self.files, role, task);
        loaded.sources.splice(..0, self.recordings.sources);
        Build {
            has_origins: !self.inputs.origins.is_empty(),
            label: self.inputs.label,
            sources: Arc::new(loaded.sources),
            panes: loaded.panes,
            recordings: self.recordings.all,
        }
    }
}

/// Finds the files of all the builds first, so that the progress has its total.
fn list(builds: &[BuildInputs], request: &Request, task: &Task) -> Vec<ListedBuild> {
    task.progress.set_activity("Listing files");
    let mut listed = Vec::new();
    for inputs in builds {
        let mut files = discover(inputs, request);
        let recordings = Recordings::take_from(&mut files, request);
        listed.push(ListedBuild {
            inputs: inputs.clone(),
            files,
            recordings,
        });
    }
    let total = listed.iter().map(|build| build.files.len()).sum();
    task.progress.set_total(total);
    listed
}

/// A build that lies within this one's folder, as in `passlens . --baseline old/`, is no part of it.
fn discover(build: &BuildInputs, request: &Request) -> Vec<InputFile> {
    let own: Vec<PathBuf> = build.origins.iter().filter_map(Origin::real_path).collect();
    let mut others: Vec<PathBuf> = request
        .all_origins()
        .filter_map(Origin::real_path)
        .collect();
    others.retain(|other| !own.iter().any(|own| own.starts_with(other)));
    input::discover(&build.origins, &others)
}
