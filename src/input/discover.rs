//! Expands the paths that the user named into the files to open.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::lazy::Lazy;

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Stdin(Arc<Lazy<Vec<u8>>>),
    BuiltIn(&'static str, &'static [u8]),
}

impl Origin {
    /// `-` is standard input. Its bytes are kept, so that a reload sees them again.
    pub fn from_argument(path: PathBuf) -> Self {
        if path.as_os_str() == "-" {
            Origin::Stdin(Arc::default())
        } else {
            Origin::File(path)
        }
    }

    pub fn label(&self) -> String {
        match self {
            Origin::File(path) => path.display().to_string(),
            Origin::Stdin(_) => "<stdin>".into(),
            Origin::BuiltIn(name, _) => (*name).into(),
        }
    }

    pub fn file(&self) -> Option<&std::path::Path> {
        if let Origin::File(path) = self {
            Some(path)
        } else {
            None
        }
    }
}

#[derive(Clone)]
pub struct InputFile {
    pub origin: Origin,
    /// Named by the user, as opposed to met in a directory. Only then is it an error to be of no use.
    pub named: bool,
    /// Why it will not be opened.
    pub obstacle: Option<String>,
}

/// Files come in the order named, and by name within a directory. One reached twice is listed once.
pub fn discover(origins: &[Origin]) -> Vec<InputFile> {
    let identity = |origin: &Origin| match origin {
        Origin::File(path) => path.canonicalize().unwrap_or_else(|_| path.clone()),
        other => other.label().into(),
    };
    let named: FxHashSet<PathBuf> = origins.iter().map(identity).collect();
    let mut seen = FxHashSet::default();
    let mut all = Vec::new();
    for origin in origins {
        let found = match origin {
            Origin::File(path) if path.is_dir() => walk(path),
            _ => vec![InputFile {
                origin: origin.clone(),
                named: true,
                obstacle: None,
            }],
        };
        for mut found in found {
            let identity = identity(&found.origin);
            found.named |= named.contains(&identity) && !identity.is_dir();
            if seen.insert(identity) {
                all.push(found);
            }
        }
    }
    all
}

fn walk(root: &std::path::Path) -> Vec<InputFile> {
    let is_repository = |entry: &walkdir::DirEntry| {
        entry.depth() > 0
            && matches!(
                entry.file_name().to_str(),
                Some(".git" | ".hg" | ".svn" | ".jj")
            )
    };
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut found = Vec::new();
    for entry in entries.filter_entry(|entry| !is_repository(entry)) {
        let (path, obstacle) = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) if entry.file_type().is_file() => (entry.into_path(), None),
            // Opening a named pipe would wait for a writer that may never come.
            Ok(entry) => (entry.into_path(), Some("not a regular file".into())),
            Err(error) => {
                let reason = error
                    .io_error()
                    .map_or("a loop of symbolic links".into(), |io| io.to_string());
                (error.path().unwrap_or(root).to_owned(), Some(reason))
            }
        };
        found.push(InputFile {
            origin: Origin::File(path),
            named: false,
            obstacle,
        });
    }
    found
}
