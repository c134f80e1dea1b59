//! The paths at which a rebuild shows, and the files whose changes are our own doing.

use std::path::{Path, PathBuf};

use super::request::Request;
use super::settings;
use crate::input::{FileIdentity, InputFile, Origin};
use crate::view::write;

/// A chain of symbolic links is followed this far, since it may be a loop.
const MOST_LINKS: usize = 16;

/// The paths to watch, absolute as in events. They change when a link is pointed elsewhere.
#[derive(Clone, Default)]
pub struct WatchedPaths {
    /// The real paths of the inputs, and of each place where a settings file may appear.
    pub roots: Vec<PathBuf>,
    /// The symbolic links on the way to them.
    pub links: Vec<PathBuf>,
}

impl WatchedPaths {
    /// `files` are those that the request's folders hold, of which some may be links to elsewhere.
    pub fn of(request: &Request, files: &[InputFile]) -> Self {
        let mut paths = WatchedPaths::default();
        for path in request.all_origins().filter_map(Origin::file) {
            paths.add(path);
        }
        for path in settings::candidates(request) {
            paths.add(&path);
        }
        for path in files.iter().filter_map(|file| file.origin.file()) {
            if path.is_symlink() {
                paths.add(path);
            }
        }
        paths
    }

    fn add(&mut self, path: &Path) {
        for step in path.ancestors() {
            let mut link = in_real_folder(step);
            for _ in 0..MOST_LINKS {
                let Ok(target) = link.read_link() else { break };
                let next = in_real_folder(&link.with_file_name("").join(target));
                self.links.push(std::mem::replace(&mut link, next));
            }
        }
        let root = absolute(path);
        if !self.roots.iter().any(|known| root.starts_with(known)) {
            self.roots.push(root);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.roots.iter().chain(&self.links)
    }

    /// Whether a change at `path` may change an input.
    pub fn is_touched_by(&self, path: &Path) -> bool {
        self.all()
            .any(|watched| path.starts_with(watched) || watched.starts_with(path))
    }
}

/// The files that passlens itself writes to, which would otherwise call for a reload after each report.
pub struct OwnOutput {
    named: Option<PathBuf>,
    /// Where the shell has sent standard output and standard error.
    streams: Vec<FileIdentity>,
}

impl OwnOutput {
    pub fn new(named: Option<&Path>) -> Self {
        OwnOutput {
            named: named.map(absolute),
            streams: write::standard_streams(),
        }
    }

    pub fn includes(&self, path: &Path) -> bool {
        let is_named = |named: &PathBuf| {
            named.file_name() == path.file_name() && *named == in_real_folder(path)
        };
        self.named.as_ref().is_some_and(is_named)
            || write::is_temporary(path)
            || FileIdentity::of(path).is_some_and(|file| self.streams.contains(&file))
    }
}

/// A path as events give it: absolute and without links, even if the file is missing at the moment.
pub fn absolute(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| in_real_folder(path))
}

/// The absolute path with the links of its folders resolved, but not that of its last part.
fn in_real_folder(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    if let Some(folder) = whole.parent()
        && let Some(name) = whole.file_name()
        && let Ok(real_folder) = folder.canonicalize()
    {
        return real_folder.join(name);
    }
    whole
}
