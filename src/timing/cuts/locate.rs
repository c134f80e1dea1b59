//! Works out which source file a trace is of, and in which folder the compiler ran. A trace says neither for certain.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::database::{Database, SearchFlags};
use super::files::{FileId, SourceFiles};
use super::traced::{SOURCE_EXTENSIONS, UnitTrace};
use crate::recording::DATABASE;

/// So many of a trace's relative paths are tried in each folder that the compiler may have run in.
const TRIED_PATHS: usize = 8;

/// Where a unit was compiled, and from what.
pub struct UnitPlace {
    pub directory: PathBuf,
    pub source: Option<FileId>,
    pub flags: SearchFlags,
    pub defined_macros: Vec<String>,
}

/// The finder of units' places. It keeps the databases that it has read.
#[derive(Default)]
pub struct UnitLocator {
    /// For each folder that was tried, its database.
    databases: FxHashMap<PathBuf, Option<Rc<Database>>>,
    pub failures: Vec<String>,
}

impl UnitLocator {
    pub fn locate(&mut self, trace: &UnitTrace, files: &mut SourceFiles) -> UnitPlace {
        if let Some(database) = self.nearest_database(trace)
            && let Some(command) = database.command_of(trace)
        {
            // A database names the folders of the machine that wrote it, which a copied build has left.
            let directory = if command.directory.is_dir() {
                command.directory.clone()
            } else {
                likeliest_directory(trace, files)
            };
            return UnitPlace {
                source: Some(files.named(&directory, &command.file)),
                directory,
                flags: command.search_flags(),
                defined_macros: command.defined_macros(),
            };
        }
        let directory = likeliest_directory(trace, files);
        let source = match &trace.source {
            Some(source) => Some(files.named(&directory, source)),
            None => source_by_name(trace, &directory, files),
        };
        UnitPlace {
            directory,
            source,
            flags: SearchFlags::default(),
            defined_macros: Vec::new(),
        }
    }

    fn nearest_database(&mut self, trace: &UnitTrace) -> Option<Rc<Database>> {
        let mut folders = trace.path.as_ref()?.ancestors().skip(1);
        folders.find_map(|folder| self.database_in(folder))
    }

    fn database_in(&mut self, folder: &Path) -> Option<Rc<Database>> {
        if let Some(known) = self.databases.get(folder) {
            return known.clone();
        }
        let path = folder.join(DATABASE);
        let mut database = None;
        if path.is_file() {
            match Database::read(&path) {
                Ok(read) => database = Some(Rc::new(read)),
                Err(error) => self.failures.push(error.to_string()),
            }
        }
        self.databases.insert(folder.to_owned(), database.clone());
        database
    }
}

/// Of the trace's folder, those above it and the current one, the first in which most of its relative paths exist.
fn likeliest_directory(trace: &UnitTrace, files: &mut SourceFiles) -> PathBuf {
    let headers = trace.headers.iter().map(|header| &header.path);
    let paths = trace.source.iter().chain(headers);
    let relative: Vec<_> = paths
        .filter(|path| !path.starts_with('/'))
        .take(TRIED_PATHS)
        .collect();
    let current = std::env::current_dir().unwrap_or_default();
    let above = trace.path.iter().flat_map(|path| path.ancestors().skip(1));
    let mut best = None;
    for folder in above.chain([current.as_path()]) {
        let exists = |path: &&&String| files.at(&folder.join(path)).is_some();
        let count = relative.iter().filter(exists).count();
        if best.is_none_or(|(_, most)| count > most) {
            best = Some((folder, count));
        }
    }
    best.map(|(folder, _)| folder.to_owned())
        .unwrap_or_default()
}

/// The source file that a trace is named after: `a.cpp` for `a.json`, and `db/a.cc` for `CMakeFiles/x.dir/db/a.cc.json`.
fn source_by_name(trace: &UnitTrace, directory: &Path, files: &mut SourceFiles) -> Option<FileId> {
    let path = trace.path.as_ref()?;
    let full = path
        .to_str()?
        .trim_end_matches(".gz")
        .trim_end_matches(".zst");
    let full = full.strip_suffix(".json").unwrap_or(full);
    let name = match full.rsplit_once(".dir/") {
        Some((_, in_target)) => in_target.replace("__/", "../"),
        None => Path::new(full).file_name()?.to_str()?.to_owned(),
    };
    let mut names = Vec::new();
    match name.rsplit_once('.') {
        Some((_, extension)) if SOURCE_EXTENSIONS.contains(&extension) => names.push(name.clone()),
        _ => names.extend(SOURCE_EXTENSIONS.map(|extension| format!("{name}.{extension}"))),
    }

    let mut folders = vec![path.parent()?.to_owned(), directory.to_owned()];
    for header in &trace.headers {
        if header.includer.is_none()
            && let Some(file) = files.find(directory, &header.path)
            && !files[file].is_library
        {
            let above = Path::new(&files[file].path).ancestors().skip(1);
            folders.extend(above.map(Path::to_owned));
        }
    }
    let mut places = folders
        .iter()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let nearby = places.find_map(|place| files.at(&place));
    nearby.or_else(|| names.iter().find_map(|name| files.find(directory, name)))
}
