//! Everything that one request has loaded.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::builds::{self, Build, OlderBuilds};
use super::comparison;
use super::finder::{Hits, SearchIndex};
use super::overview::OVERVIEW;
use super::project;
use super::request::Request;
use super::source::Source;
use super::subjects::SUBJECTS;
use crate::error::{Error, Result};
use crate::input::Origin;
use crate::lazy::Lazy;
use crate::loading::Purpose;
use crate::recording::Recording;
use crate::task::{Cancel, Task};
use crate::view::{FileWriter, NamedPane, Pane, PaneId, Spelling, ViewLink, format, write};

/// The panes that have a number key, in its order. They are known before anything is loaded.
pub fn numbered_panes() -> Vec<PaneId> {
    let subjects = SUBJECTS.iter().map(|subject| subject.pane);
    std::iter::once(OVERVIEW).chain(subjects).collect()
}

/// The builds that a request names, as panes, with what became of each file.
///
/// It is all that the explorer and the command line work from, so the two cannot disagree. It is a snapshot: it never
/// changes and can be shared between threads, and a reload makes a new one. Loading never fails as a whole. A bad
/// file loses nothing of the others, and is reported by `errors` or `warnings`.
pub struct Workspace {
    pub request: Arc<Request>,
    /// The older ones in order, and then the present one.
    builds: Vec<Build>,
    /// As `numbered_panes` lists them.
    panes: Vec<NamedPane>,
    /// Why nothing that was asked for could be compared.
    refusal: Option<Error>,
    /// Why no check can pass: something is missing that might have failed it.
    pub doubts: Vec<String>,
    /// When its inputs had been read.
    pub(super) loaded_at: SystemTime,
    index: Lazy<SearchIndex>,
    project_folders: Vec<String>,
}

impl Workspace {
    pub fn load(request: &Arc<Request>, task: &Task) -> Arc<Self> {
        Workspace::load_beside(OlderBuilds::default(), request, task)
    }

    /// The same, with the older builds of `request` loaded already.
    pub fn load_beside(older: OlderBuilds, request: &Arc<Request>, task: &Task) -> Arc<Self> {
        let mut builds = builds::load_all(older, request, task);
        let shown = comparison::compare(request, &mut builds);
        let recording = builds.last().and_then(|build| build.recordings.first());
        let project_folders = project::spellings(request, recording);
        Arc::new(Workspace {
            request: request.clone(),
            builds,
            panes: shown.panes,
            refusal: shown.refusal,
            doubts: shown.doubts,
            loaded_at: SystemTime::now(),
            index: Lazy::new(),
            project_folders,
        })
    }

    /// How its names and paths are written for people.
    pub fn spelling(&self) -> Spelling<'_> {
        Spelling {
            raw_names: self.request.options.raw_names,
            project_folders: &self.project_folders,
        }
    }

    pub(super) fn all_sources(&self) -> impl Iterator<Item = &Source> {
        self.builds.iter().flat_map(|build| build.sources.iter())
    }

    pub(super) fn present_sources(&self) -> &[Source] {
        self.builds.last().map_or(&[], |build| &build.sources)
    }

    /// The recording that the present build is, if it is one.
    pub fn recording(&self) -> Option<&Recording> {
        match &self.builds.last()?.recordings[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn panes(&self) -> &[NamedPane] {
        &self.panes
    }

    /// The subjects' panes of the baseline. There are none without one.
    pub fn baseline_panes(&self) -> &[NamedPane] {
        match &self.builds[..] {
            [.., baseline, _present] => &baseline.panes,
            _ => &[],
        }
    }

    pub fn pane(&self, id: PaneId) -> Option<&Arc<dyn Pane>> {
        NamedPane::find(&self.panes, id)
    }

    /// A few words on what is loaded: `build/ · 34 files`, or `vs old/`.
    pub fn title(&self) -> String {
        if let [.., baseline, _present] = &self.builds[..] {
            if self.recording().is_some_and(Recording::is_trial) {
                return "the trial".to_owned();
            }
            return format!("vs {}", baseline.label);
        }
        let loaded = self.all_sources().filter(|source| source.is_loaded());
        let loaded = format::counted(loaded.count(), "file");
        match &self.request.origins[..] {
            [only] if self.all_sources().count() == 1 => only.label(),
            [only] => format!("{} · {loaded}", only.label()),
            _ => loaded,
        }
    }

    /// Whether nothing could be loaded of some build, or the options make no sense for what was.
    pub fn is_useless(&self) -> bool {
        self.has_empty_build() || self.refusals().next().is_some()
    }

    fn has_empty_build(&self) -> bool {
        self.builds.iter().any(Build::is_empty)
    }

    fn refusals(&self) -> impl Iterator<Item = Error> {
        let of_panes = self.panes.iter().filter_map(|named| named.pane.refusal());
        of_panes.chain(self.refusal.clone())
    }

    /// Why the run must end with status 2.
    pub fn errors(&self) -> Vec<Error> {
        let mut errors: Vec<Error> = self.builds.iter().flat_map(Build::errors).collect();
        // An option that finds nothing in an empty build is not the cause.
        if !self.has_empty_build() {
            errors.extend(self.refusals());
        }
        errors
    }

    /// Whether the subjects' options or the settings file ask for a check.
    pub fn has_checks(&self) -> bool {
        let mut sources = self.all_sources();
        let has_settings = sources.any(|source| source.serves(Purpose::Settings));
        self.request.options.has_checks(has_settings)
    }

    /// What else is wrong with the inputs.
    pub fn warnings(&self) -> Vec<String> {
        let errors: Vec<String> = self.errors().iter().map(Error::to_string).collect();
        self.all_sources()
            .flat_map(Source::warnings)
            .filter(|warning| !errors.contains(warning))
            .collect()
    }

    /// The things of all panes that match `query`, the best first. The first search builds the index.
    pub fn search(&self, query: &str, most: Option<usize>, cancel: &Cancel) -> Hits {
        let index = self.index.get_or_init(|| SearchIndex::new(&self.panes));
        index.search(query, most, cancel)
    }

    /// Where the allocation context with this full hash is drawn.
    pub fn link_to_context(&self, hash: u64) -> Option<ViewLink> {
        let mut panes = self.panes.iter();
        panes.find_map(|named| named.pane.link_to_context(hash))
    }

    /// Refuses a path that is one of the inputs.
    pub fn may_write(&self, path: &Path) -> Result<()> {
        let Ok(target) = path.canonicalize() else {
            return Ok(());
        };
        let inputs = self.all_sources().filter(|source| is_input(source));
        // A thin archive is the file of none of its members.
        let named = self.request.all_origins().filter_map(Origin::file);
        for file in inputs
            .filter_map(|source| source.file.as_deref())
            .chain(named)
        {
            if file.canonicalize().is_ok_and(|file| file == target) {
                return Err(Error::new(format!(
                    "{} is an input, and inputs are never overwritten",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}

/// A file that was passed over is no input, and neither is an old export that merely lies in a directory.
fn is_input(source: &Source) -> bool {
    let mut formats = source.formats.iter();
    let holds_more_than_exports = formats.any(|format| format.purpose != Purpose::Export);
    let is_read = source.is_loaded() && holds_more_than_exports;
    source.named || source.has_failed() || source.is_duplicate() || is_read
}

impl FileWriter for Workspace {
    fn write_file(
        &self,
        path: &Path,
        contents: &dyn Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.may_write(path)?;
        write::atomically(path, contents)
            .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
    }
}
