//! The source files and headers of a build, each once however it is spelled, and each read at most once.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::directives::{self, Directives};
use super::traced::modified;
use crate::id::{IdVec, define_id};
use crate::input::{self, Limits, Origin, find_below_roots};
use crate::symbols::{is_library_path, normalise_path};

define_id! {
    /// A source file or header of the build.
    pub FileId
}

/// A file that a trace or an `#include` names.
pub struct SourceFile {
    /// The real path, or the trace's own if the file is not there.
    pub path: String,
    /// The path by which it was first reached. It may lead through a link, beside which the compiler looks for headers.
    pub reached_as: PathBuf,
    pub is_library: bool,
    pub modified: Option<SystemTime>,
    contents: Contents,
}

/// What is known of a file's text.
enum Contents {
    Unread,
    Missing,
    Read(Rc<Directives>),
}

/// All files that were named so far.
pub struct SourceFiles<'a> {
    source_roots: &'a [PathBuf],
    files: IdVec<FileId, SourceFile>,
    by_path: FxHashMap<String, FileId>,
    /// Every path that was tried.
    by_spelling: FxHashMap<PathBuf, Option<FileId>>,
}

impl std::ops::Index<FileId> for SourceFiles<'_> {
    type Output = SourceFile;

    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id]
    }
}

impl<'a> SourceFiles<'a> {
    pub fn new(source_roots: &'a [PathBuf]) -> Self {
        SourceFiles {
            source_roots,
            files: IdVec::default(),
            by_path: FxHashMap::default(),
            by_spelling: FxHashMap::default(),
        }
    }

    /// The regular file at this path, if there is one.
    pub fn at(&mut self, path: &Path) -> Option<FileId> {
        if let Some(&known) = self.by_spelling.get(path) {
            return known;
        }
        let mut found = None;
        if path.is_file()
            && let Ok(real) = path.canonicalize()
        {
            found = Some(self.add(&real.to_string_lossy(), path, Contents::Unread));
        }
        self.by_spelling.insert(path.to_owned(), found);
        found
    }

    /// The file that a compiler in `directory` called `name`. One that is not there is looked for below the source roots.
    pub fn find(&mut self, directory: &Path, name: &str) -> Option<FileId> {
        if let Some(file) = self.at(&directory.join(name)) {
            return Some(file);
        }
        // Another machine's `<time.h>` must not be taken for a namesake in the project.
        if self.source_roots.is_empty() || is_library_path(name) {
            return None;
        }
        let relative = normalise_path(name);
        let path = find_below_roots(self.source_roots, relative.trim_start_matches('/'))?;
        self.at(&path)
    }

    /// As `find`, but a file that is nowhere gets an id too.
    pub fn named(&mut self, directory: &Path, name: &str) -> FileId {
        match self.find(directory, name) {
            Some(file) => file,
            None => self.missing(name),
        }
    }

    pub fn missing(&mut self, name: &str) -> FileId {
        let path = normalise_path(name);
        self.add(&path, Path::new(&*path), Contents::Missing)
    }

    fn add(&mut self, path: &str, reached_as: &Path, contents: Contents) -> FileId {
        if let Some(&known) = self.by_path.get(path) {
            return known;
        }
        let id = self.files.push(SourceFile {
            path: path.to_owned(),
            reached_as: reached_as.to_owned(),
            is_library: is_library_path(path),
            modified: match contents {
                Contents::Missing => None,
                _ => modified(reached_as),
            },
            contents,
        });
        self.by_path.insert(path.to_owned(), id);
        id
    }

    /// What a file includes. `None` if it cannot be read.
    pub fn directives(&mut self, id: FileId) -> Option<Rc<Directives>> {
        let file = &mut self.files[id];
        if matches!(file.contents, Contents::Unread) {
            let origin = Origin::File(file.reached_as.clone());
            file.contents = match input::open_source_code(&origin, Limits::default()) {
                Ok(text) => Contents::Read(Rc::new(directives::scan(&text))),
                Err(_) => Contents::Missing,
            };
        }
        match &file.contents {
            Contents::Read(directives) => Some(directives.clone()),
            _ => None,
        }
    }

    pub fn into_paths(self) -> IdVec<FileId, String> {
        self.files.into_iter().map(|file| file.path).collect()
    }
}
