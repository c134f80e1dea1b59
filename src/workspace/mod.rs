//! From paths to panes, and what spans them: the overview, the finder, the function page and comparison.

mod builds;
mod comparison;
mod finder;
mod formats;
mod function;
mod load;
mod overview;
mod progress;
mod request;
mod settings;
mod source;
mod source_files;
mod watch;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use finder::Hits;
pub use function::FunctionMatch;
pub use progress::Progress;
pub use request::{BuildInputs, Request};
pub use source::{LoadState, Source};
pub use watch::{Rebuilt, Watcher};

use crate::lazy::Lazy;
use crate::view::{Cancel, Details, Pane, PaneId, RowId, View, format, write};

pub type NamedPane = (PaneId, Arc<dyn Pane>);
pub type Panes = [NamedPane];

pub struct Workspace {
    pub request: Arc<Request>,
    /// The earlier ones in order, and then the present one.
    builds: Vec<builds::Build>,
    refusal: Option<String>,
    panes: Vec<NamedPane>,
    index: Lazy<finder::Index>,
}

impl Workspace {
    pub fn load(request: &Arc<Request>, progress: &Progress) -> Arc<Self> {
        let mut builds = builds::load_all(request, progress);
        let comparison::Compared { panes, refusal } = comparison::compare(request, &mut builds);
        Arc::new(Workspace {
            request: request.clone(),
            builds,
            refusal,
            panes,
            index: Lazy::new(),
        })
    }

    fn all_sources(&self) -> impl Iterator<Item = &Source> {
        self.builds.iter().flat_map(|build| build.sources.iter())
    }

    pub fn panes(&self) -> &Panes {
        &self.panes
    }

    pub fn pane(&self, id: PaneId) -> Option<&Arc<dyn Pane>> {
        self.panes
            .iter()
            .find(|(other, _)| *other == id)
            .map(|(_, pane)| pane)
    }

    /// `build/ · 34 files`, or `vs old/`
    pub fn title(&self) -> String {
        let loaded = format::counted(
            self.all_sources()
                .filter(|source| source.is_loaded())
                .count(),
            "file",
        );
        match (&self.builds[..], &self.request.origins[..]) {
            ([.., baseline, _], _) => format!("vs {}", baseline.label),
            (_, [only]) if self.all_sources().count() == 1 => only.label(),
            (_, [only]) => format!("{} · {loaded}", only.label()),
            _ => loaded,
        }
    }

    /// Nothing could be loaded of some build, or the options make no sense for what was.
    pub fn is_useless(&self) -> bool {
        self.builds.iter().any(builds::Build::is_empty) || self.refusals().next().is_some()
    }

    fn refusals(&self) -> impl Iterator<Item = String> {
        self.panes
            .iter()
            .filter_map(|(_, pane)| pane.refusal())
            .chain(self.refusal.clone())
    }

    /// Why the run must end with status 2, a line for each input.
    pub fn errors(&self) -> Vec<String> {
        let mut errors: Vec<_> = self.builds.iter().flat_map(builds::Build::errors).collect();
        errors.extend(
            self.refusals()
                .filter(|_| !self.builds.iter().any(builds::Build::is_empty)),
        );
        errors
    }

    pub fn warnings(&self) -> Vec<String> {
        let errors = self.errors();
        self.all_sources()
            .flat_map(Source::warnings)
            .filter(|warning| !errors.contains(warning))
            .collect()
    }

    pub fn search(&self, query: &str, most: Option<usize>, cancel: &Cancel) -> Hits {
        self.index
            .get_or_init(|| finder::Index::new(&self.panes))
            .search(query, most, cancel)
    }

    /// `panes` are this workspace's, perhaps with other settings. Of several statics, the one in the file `near` is taken.
    pub fn function(
        &self,
        panes: &Panes,
        name: &str,
        near: Option<&str>,
    ) -> Result<FunctionMatch, String> {
        function::find(panes, name, near)
    }

    pub fn write_file(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), String> {
        self.may_write(path)?;
        write::atomically(path, write)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// Refuses a path that is one of the inputs.
    pub fn may_write(&self, path: &Path) -> Result<(), String> {
        let Ok(target) = path.canonicalize() else {
            return Ok(());
        };
        let is_target = |source: &Source| {
            let is_input = source.named
                || (source.is_loaded()
                    && !source
                        .formats
                        .iter()
                        .all(|format| format.ends_with("-replay")))
                || matches!(source.status, LoadState::Failed(_));
            is_input
                && source
                    .file
                    .as_ref()
                    .is_some_and(|file| file.canonicalize().is_ok_and(|file| file == target))
        };
        if self.all_sources().any(is_target) {
            return Err(format!(
                "{} is an input, and inputs are never overwritten",
                path.display()
            ));
        }
        Ok(())
    }

    pub fn find_source(&self, file: &str) -> Option<PathBuf> {
        source_files::find(&self.request, file)
    }

    /// The view's own details of a row, and then its source lines.
    pub fn details(&self, view: &View, row: RowId) -> Details {
        let mut details = view.details(row);
        if let Some(position) = view.rows.position(row) {
            source_files::quote(&self.request, &position, &mut details);
        }
        details
    }
}
