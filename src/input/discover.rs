//! The search that expands the paths that the user named into the files to open.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::origin::Origin;

/// The folders of version control systems, which hold many files and no dumps.
const REPOSITORY_FOLDERS: [&str; 4] = [".git", ".hg", ".svn", ".jj"];

/// A file that the user named, or that lies in a directory that the user named.
#[derive(Clone)]
pub struct InputFile {
    pub origin: Origin,
    /// Whether the user named this very file. Only then is it an error for the file to be of no use.
    pub named: bool,
    /// The reason why the file will not be opened, if there is one.
    pub obstacle: Option<String>,
}

impl InputFile {
    fn named(origin: Origin) -> Self {
        InputFile {
            origin,
            named: true,
            obstacle: None,
        }
    }

    fn in_directory(path: PathBuf, obstacle: Option<String>) -> Self {
        InputFile {
            origin: Origin::File(path),
            named: false,
            obstacle,
        }
    }
}

/// Lists the files of `origins`, in the order named, and by name within a directory.
///
/// A file that is reached twice is listed once.
pub fn discover(origins: &[Origin]) -> Vec<InputFile> {
    let named_paths: FxHashSet<PathBuf> = origins.iter().map(canonical_path).collect();
    let mut seen_paths = FxHashSet::default();
    let mut files = Vec::new();
    for origin in origins {
        let found = match origin {
            Origin::File(path) if path.is_dir() => files_below(path),
            _ => vec![InputFile::named(origin.clone())],
        };
        for mut file in found {
            let path = canonical_path(&file.origin);
            // A file may be met in a directory before the argument that names it.
            if named_paths.contains(&path) && !path.is_dir() {
                file.named = true;
            }
            if seen_paths.insert(path) {
                files.push(file);
            }
        }
    }
    files
}

/// A path that is the same however an input was reached. An input that is not a file has its label for one.
fn canonical_path(origin: &Origin) -> PathBuf {
    match origin.file() {
        Some(path) => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        None => origin.label().into(),
    }
}

/// Every file in the directory `root` and below it, also those that cannot be opened.
fn files_below(root: &Path) -> Vec<InputFile> {
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_repository_folder(entry));
    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.file_type().is_file() => {
                files.push(InputFile::in_directory(entry.into_path(), None));
            }
            Ok(entry) => {
                // Opening a named pipe would wait for a writer that may never come.
                let obstacle = "not a regular file".to_owned();
                files.push(InputFile::in_directory(entry.into_path(), Some(obstacle)));
            }
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let obstacle = match error.io_error() {
                    Some(io_error) => io_error.to_string(),
                    None => "a loop of symbolic links".to_owned(),
                };
                files.push(InputFile::in_directory(path, Some(obstacle)));
            }
        }
    }
    files
}

/// Whether `entry` belongs to a version control system. The directory that the user named never counts as such.
fn is_repository_folder(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.depth() > 0 && REPOSITORY_FOLDERS.iter().any(|&folder| name == folder)
}
