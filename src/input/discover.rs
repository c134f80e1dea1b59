//! The search that expands the paths that the user named into the files to open.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::os::unix::DirEntryExt;
use walkdir::{DirEntry, WalkDir};

use super::origin::Origin;
use super::scaffolding;
use crate::recording::{CURRENT, MARKER, USUAL_FOLDER, holds_recordings};

/// The folders of version control systems and of the file system itself, which hold no dumps.
const FOREIGN_FOLDERS: [&str; 5] = [".git", ".hg", ".svn", ".jj", "lost+found"];

/// A file that the user named, or that lies in a directory that the user named.
#[derive(Clone)]
pub struct InputFile {
    pub origin: Origin,
    /// Whether the user named this very file. Only then is it an error for the file to be of no use.
    pub named: bool,
    pub obstacle: Option<Obstacle>,
}

/// Why a file will not be opened.
#[derive(Clone)]
pub enum Obstacle {
    /// It is not for us, for this reason.
    Unwanted(String),
    /// A build system compiled it for its own use, as the words say.
    Scaffolding(&'static str),
    /// It may hold dumps, but this error keeps us from it.
    Unreadable(String),
    /// It is a hard link to the file with this label.
    SameAs(String),
}

/// What is the same for all names of one file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileIdentity {
    device: u64,
    inode: u64,
}

impl From<&std::fs::Metadata> for FileIdentity {
    fn from(metadata: &std::fs::Metadata) -> Self {
        FileIdentity {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}

impl FileIdentity {
    /// The identity of the file that `path` leads to, if there is one.
    pub fn of(path: &Path) -> Option<Self> {
        Some(FileIdentity::from(&path.metadata().ok()?))
    }
}

impl InputFile {
    fn named(origin: Origin) -> Self {
        InputFile {
            origin,
            named: true,
            obstacle: None,
        }
    }

    fn in_directory(path: PathBuf, obstacle: Option<Obstacle>) -> Self {
        InputFile {
            origin: Origin::File(path),
            named: false,
            obstacle,
        }
    }
}

/// Lists the files of `origins`, in the order named, and by name within a directory.
///
/// A file that is reached twice is listed once. What lies at or below one of the real paths `excluded` is left out,
/// unless it is named.
pub fn discover(origins: &[Origin], excluded: &[PathBuf]) -> Vec<InputFile> {
    let is_excluded = |file: &InputFile| {
        let is_below = |path: PathBuf| excluded.iter().any(|other| path.starts_with(other));
        !excluded.is_empty() && file.origin.real_path().is_some_and(is_below)
    };
    let mut list = FileList::default();
    for origin in origins {
        match origin {
            Origin::File(path) if path.is_dir() => {
                let mut listing = files_below(path);
                // Asking every file for its identity takes nearly as long as reading it.
                if origins.len() == 1 && !listing.may_repeat {
                    listing.files.retain(|file| !is_excluded(file));
                    return listing.files;
                }
                for file in listing.files {
                    if !is_excluded(&file) {
                        list.add(file);
                    }
                }
            }
            _ => list.add(InputFile::named(origin.clone())),
        }
    }
    list.files
}

/// The files that were found so far.
#[derive(Default)]
struct FileList {
    files: Vec<InputFile>,
    /// For each file, the index of the name under which it is read.
    by_identity: FxHashMap<FileIdentity, usize>,
}

impl FileList {
    fn add(&mut self, mut file: InputFile) {
        let Some(identity) = file.origin.file().and_then(FileIdentity::of) else {
            self.files.push(file);
            return;
        };
        let next = self.files.len();
        let first = *self.by_identity.entry(identity).or_insert(next);
        if let Some(earlier) = self.files.get_mut(first) {
            if earlier.origin.real_path() == file.origin.real_path() {
                // A file may be met in a directory before the argument that names it, or its folder.
                earlier.named |= file.named;
                if file.obstacle.is_none() {
                    earlier.obstacle = None;
                }
                return;
            }
            if earlier.obstacle.is_some() {
                self.by_identity.insert(identity, next);
            } else if file.obstacle.is_none() {
                earlier.named |= file.named;
                file.obstacle = Some(Obstacle::SameAs(earlier.origin.label()));
            }
        }
        self.files.push(file);
    }
}

/// A file or folder that a build system made for its own use.
#[derive(Clone, Copy)]
struct Scaffolding {
    depth: usize,
    reason: &'static str,
}

/// The files below one directory.
struct Listing {
    files: Vec<InputFile>,
    /// Two of them may be one file, since one is a symbolic link or both have one inode number.
    may_repeat: bool,
}

/// Every file in the directory `root` and below it, also those that cannot be opened.
fn files_below(root: &Path) -> Listing {
    let mut recordings = RecordingFolders::default();
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_foreign_folder(entry) && recordings.admit(entry));
    let mut files = Vec::new();
    let mut inodes = FxHashSet::default();
    let mut may_repeat = false;
    let mut within: Option<Scaffolding> = None;
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                files.push(unreachable_file(root, &error));
                continue;
            }
        };
        let depth = entry.depth();
        if depth > 0 && within.is_none_or(|outer| outer.depth >= depth) {
            let reason = scaffolding::reason_to_pass_over(entry.path());
            within = reason.map(|reason| Scaffolding { depth, reason });
        }
        if entry.file_type().is_dir() {
            continue;
        }
        may_repeat |= entry.path_is_symlink() || !inodes.insert(entry.ino());
        let mut obstacle = within.map(|outer| Obstacle::Scaffolding(outer.reason));
        if !entry.file_type().is_file() {
            // Opening a named pipe would wait for a writer that may never come.
            obstacle = Some(Obstacle::Unwanted("not a regular file".to_owned()));
        }
        files.push(InputFile::in_directory(entry.into_path(), obstacle));
    }
    Listing { files, may_repeat }
}

/// For each folder of recordings that a walk has come upon, the one entry that is listed.
#[derive(Default)]
struct RecordingFolders(Vec<PathBuf>);

impl RecordingFolders {
    /// Of such a folder only the latest recording is read. `.passlens` is read only if it is named, since the build
    /// that it repeats lies beside it; its marker is listed, to say so.
    fn admit(&mut self, entry: &DirEntry) -> bool {
        let path = entry.path();
        if entry.file_type().is_dir() && holds_recordings(path) {
            let is_read = entry.depth() == 0 || entry.file_name() != USUAL_FOLDER;
            self.0
                .push(path.join(if is_read { CURRENT } else { MARKER }));
        }
        let mut listed = self.0.iter();
        listed.all(|listed| listed.parent() != path.parent() || listed == path)
    }
}

fn unreachable_file(root: &Path, error: &walkdir::Error) -> InputFile {
    let path = error.path().unwrap_or(root);
    let obstacle = match error.io_error() {
        None => Obstacle::Unwanted("a loop of symbolic links".to_owned()),
        // A link that leads nowhere hides nothing.
        Some(error) if error.kind() == io::ErrorKind::NotFound => {
            Obstacle::Unwanted(error.to_string())
        }
        Some(error) => Obstacle::Unreadable(format!("cannot be read: {error}")),
    };
    InputFile {
        named: error.depth() == 0,
        ..InputFile::in_directory(path.to_owned(), Some(obstacle))
    }
}

/// The directory that the user named never counts as foreign.
fn is_foreign_folder(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    entry.depth() > 0 && FOREIGN_FOLDERS.iter().any(|&folder| name == folder)
}
