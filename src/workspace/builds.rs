//! The present build and the older ones, each with its own files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::load;
use super::recordings::Recordings;
use super::request::{BuildInputs, Request};
use super::source::Source;
use crate::error::Error;
use crate::input::{self, InputFile, Origin};
use crate::loading::BuildRole;
use crate::recording::{MARKER, Recording};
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
            let mut paths = self
                .sources
                .iter()
                .filter_map(|source| source.file.as_deref());
            if let Some(folder) = paths
                .find(|path| path.ends_with(MARKER))
                .and_then(Path::parent)
            {
                message += &format!("; `passlens {}` opens the recording", folder.display());
            } else if let Some(code) = self.sources.iter().find(|source| source.is_other_code())
                && let Some(problem) = code.problem()
            {
                message += &format!("; {problem}");
            }
            errors.push(Error::new(message));
        }
        errors
    }
}

/// The older builds of a request, loaded ahead of its present one.
#[derive(Default)]
pub struct OlderBuilds(Vec<Build>);

impl OlderBuilds {
    pub fn load(request: &Request, task: &Task) -> Self {
        OlderBuilds(load_more(Vec::new(), request.older.clone(), request, task))
    }
}

/// Loads the older builds that are not `ready` in order, and then the present one.
pub fn load_all(ready: OlderBuilds, request: &Request, task: &Task) -> Vec<Build> {
    let mut rest = request.older[ready.0.len()..].to_vec();
    rest.push(BuildInputs::new(request.origins.clone()));
    load_more(ready.0, rest, request, task)
}

/// Adds `all` to `builds`, which holds those that come before them.
fn load_more(
    mut builds: Vec<Build>,
    all: Vec<BuildInputs>,
    request: &Request,
    task: &Task,
) -> Vec<Build> {
    task.progress.set_activity("Listing files");
    let mut files: Vec<_> = all.iter().map(|build| discover(build, request)).collect();
    let recordings: Vec<_> = files
        .iter_mut()
        .map(|files| Recordings::take_from(files, request))
        .collect();
    task.progress.set_total(files.iter().map(Vec::len).sum());

    for ((inputs, files), recordings) in all.into_iter().zip(files).zip(recordings) {
        let role = if request.older.is_empty() {
            BuildRole::Alone
        } else if builds.len() < request.older.len() {
            BuildRole::Older
        } else {
            BuildRole::Present
        };
        let mut loaded = load(request, &files, role, task);
        loaded.sources.splice(..0, recordings.sources);
        builds.push(Build {
            label: inputs.label,
            has_origins: !inputs.origins.is_empty(),
            sources: Arc::new(loaded.sources),
            panes: loaded.panes,
            recordings: recordings.all,
        });
    }
    builds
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
