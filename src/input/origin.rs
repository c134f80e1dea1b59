//! The sources of input: files, members of archives, standard input, and the built-in demo.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Member;
use crate::lazy::Lazy;

/// Where the bytes of an input come from.
#[derive(Clone)]
pub enum Origin {
    /// A file, or a directory that has yet to be searched.
    File(PathBuf),
    Member(Arc<Member>),
    /// Standard input. Its bytes are kept once they are read, so that a reload sees them again.
    Stdin(Arc<Lazy<Vec<u8>>>),
    /// The name and the bytes of a file that is compiled into passlens, as the demo's are.
    BuiltIn(&'static str, &'static [u8]),
}

impl Origin {
    /// The origin that a command-line argument names, where `-` is standard input.
    pub fn from_argument(path: PathBuf) -> Self {
        if path.as_os_str() == "-" {
            Origin::Stdin(Arc::default())
        } else {
            Origin::File(path)
        }
    }

    /// What the input is called in messages and in the list of sources.
    pub fn label(&self) -> String {
        match self {
            Origin::File(path) => path.display().to_string(),
            Origin::Member(member) => member.label.clone(),
            Origin::Stdin(_) => "<stdin>".to_owned(),
            Origin::BuiltIn(name, _) => name.to_string(),
        }
    }

    /// The name without any folder or archive.
    pub fn file_name(&self) -> String {
        match self {
            Origin::File(path) => path.file_name().unwrap_or_default().display().to_string(),
            Origin::Member(member) => member.file_name.clone(),
            Origin::Stdin(_) | Origin::BuiltIn(..) => self.label(),
        }
    }

    pub fn is_member(&self) -> bool {
        matches!(self, Origin::Member(_))
    }

    /// The file that holds the input, be it alone or among others.
    pub fn holder(&self) -> Option<&Path> {
        match self {
            Origin::Member(member) => member.holder.as_deref(),
            _ => self.file(),
        }
    }

    /// The path without symbolic links, if the input is in the file system and exists.
    pub fn real_path(&self) -> Option<PathBuf> {
        self.file()?.canonicalize().ok()
    }

    /// The path, if the input is in the file system.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Origin::File(path) => Some(path),
            Origin::Member(_) | Origin::Stdin(_) | Origin::BuiltIn(..) => None,
        }
    }
}
