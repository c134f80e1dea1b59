//! From paths to panes, and what spans them: the overview, the finder and the function page.

mod finder;
mod formats;
mod function;
mod load;
mod overview;
mod request;
mod settings;
mod source;
mod source_files;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use finder::Hits;
pub use load::Progress;
pub use request::Request;
pub use source::{Source, Status};

use crate::symbols::Name;
use crate::view::{Cancel, Details, Pane, PaneId, RowId, View, format};

pub type NamedPane = (PaneId, Arc<dyn Pane>);
pub type Panes = [NamedPane];

pub struct Workspace {
    request: Arc<Request>,
    pub sources: Arc<Vec<Source>>,
    panes: Vec<NamedPane>,
    index: OnceLock<finder::Index>,
}

impl Workspace {
    pub fn load(request: &Arc<Request>, progress: &Progress) -> Arc<Self> {
        let (sources, mut panes) = load::load(request, progress);
        let sources = Arc::new(sources);
        panes.insert(0, (PaneId::Overview, overview::pane(&sources, &panes)));
        Arc::new(Workspace { request: request.clone(), sources, panes, index: OnceLock::new() })
    }

    pub fn panes(&self) -> &Panes {
        &self.panes
    }

    pub fn pane(&self, id: PaneId) -> Option<&Arc<dyn Pane>> {
        self.panes.iter().find(|(other, _)| *other == id).map(|(_, pane)| pane)
    }

    /// `build/ · 34 files`
    pub fn title(&self) -> String {
        let loaded = format::counted(self.sources.iter().filter(|source| source.is_loaded()).count(), "file");
        match &self.request.origins[..] {
            [only] if self.sources.len() == 1 => only.label(),
            [only] => format!("{} · {loaded}", only.label()),
            _ => loaded,
        }
    }

    fn is_empty(&self) -> bool {
        !self.request.origins.is_empty()
            && !self.sources.iter().any(|source| source.is_loaded() && source.formats != ["settings"])
    }

    /// Nothing could be loaded, or the options make no sense for what was.
    pub fn is_useless(&self) -> bool {
        self.is_empty() || self.panes.iter().any(|(_, pane)| pane.refusal().is_some())
    }

    /// Why the run must end with status 2, a line for each input.
    pub fn errors(&self) -> Vec<String> {
        let is_fatal = |source: &&Source| source.is_error() || (source.named && self.is_empty());
        let mut errors: Vec<_> = self.sources.iter().filter(is_fatal).filter_map(Source::problem).collect();
        if errors.is_empty() && self.is_empty() {
            let paths: Vec<_> = self.request.origins.iter().map(|origin| origin.label()).collect();
            let looked_at = format::counted(self.sources.len(), "file");
            errors.push(format!("{}: no compiler output recognised among {looked_at}", paths.join(", ")));
        }
        errors.extend(self.panes.iter().filter(|_| !self.is_empty()).filter_map(|(_, pane)| pane.refusal()));
        errors
    }

    pub fn warnings(&self) -> Vec<String> {
        let errors = self.errors();
        self.sources.iter().flat_map(Source::warnings).filter(|warning| !errors.contains(warning)).collect()
    }

    pub fn search(&self, query: &str, most: Option<usize>, cancel: &Cancel) -> Hits {
        self.index.get_or_init(|| finder::Index::new(&self.panes)).search(query, most, cancel)
    }

    pub fn function_page(&self, name: &Name, panes: &Panes) -> Arc<dyn Pane> {
        function::page(name, panes)
    }

    /// Refuses a path that is one of the inputs.
    pub fn may_write(&self, path: &Path) -> Result<(), String> {
        let Ok(target) = path.canonicalize() else { return Ok(()) };
        let is_target = |source: &Source| {
            let is_input = source.named
                || (source.is_loaded() && !source.formats.iter().all(|format| format.ends_with("-replay")))
                || matches!(source.status, Status::Failed(_));
            is_input && source.file.as_ref().is_some_and(|file| file.canonicalize().is_ok_and(|file| file == target))
        };
        if self.sources.iter().any(is_target) {
            return Err(format!("{} is an input, and inputs are never overwritten", path.display()));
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
