//! Which file on this machine a path in an input means.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::input::{Origin, find_below_roots};
use crate::recording::Recording;
use crate::symbols::file_stem;
use crate::workspace::loaded::Workspace;
use crate::workspace::request::Request;
use crate::workspace::source_files;

/// Where a path leads. Two paths are of one file if both are `Found` at one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Whereabouts {
    Found(PathBuf),
    /// It was found below a source root only once its leading folders were dropped, as any namesake could be.
    Guessed(PathBuf),
    /// It is relative, and leads to another file from each of several folders of the build.
    Several(Vec<PathBuf>),
    /// It may come with the folder of a dump that is named for the file, which tells it from its namesakes.
    Missing(Option<PathBuf>),
}

impl Whereabouts {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Whereabouts::Found(path) | Whereabouts::Guessed(path) => Some(path),
            Whereabouts::Several(_) | Whereabouts::Missing(_) => None,
        }
    }
}

/// Finds source files for one build. It asks the file system about each path once.
pub struct Locator<'a> {
    request: &'a Request,
    recording: Option<&'a Recording>,
    /// The folders that hold inputs. Recursive make runs the compiler in each, and there a bare name means another file.
    folders: BTreeSet<&'a Path>,
    known: FxHashMap<String, Whereabouts>,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let sources = workspace.present_sources().iter();
        let loaded = sources.filter(|source| source.is_loaded());
        let mut folders: BTreeSet<&Path> = loaded
            .filter_map(|source| source.file.as_deref()?.parent())
            .collect();
        let recording = workspace.recording();
        let units = recording
            .iter()
            .flat_map(|recording| &recording.manifest.units);
        folders.extend(units.map(|unit| unit.command.directory.as_path()));
        Locator {
            request: &workspace.request,
            recording,
            folders,
            known: FxHashMap::default(),
        }
    }

    /// Where `file` is, as the input with the path `input` spells it.
    pub fn locate(&mut self, file: &str, input: Option<&str>) -> Whereabouts {
        if !self.known.contains_key(file) {
            self.known.insert(file.to_owned(), self.in_any_folder(file));
        }
        let anywhere = &self.known[file];
        match (anywhere, input) {
            (Whereabouts::Several(candidates), Some(input)) => {
                let unit = self
                    .recording
                    .and_then(|recording| recording.unit_holding(Path::new(input)));
                let own = match unit {
                    Some(unit) => real_file(unit.resolve(file)),
                    None => beside(input, file, candidates),
                };
                own.map_or_else(|| anywhere.clone(), Whereabouts::Found)
            }
            (Whereabouts::Missing(_), Some(input)) => match self.above(input, file) {
                Some(path) => Whereabouts::Found(path),
                None => Whereabouts::Missing(folder_of_own_dump(input, file)),
            },
            _ => anywhere.clone(),
        }
    }

    fn in_any_folder(&self, file: &str) -> Whereabouts {
        let usual = match source_files::origin(self.request, file) {
            Some(Origin::BuiltIn(path, _)) => return Whereabouts::Found(path.into()),
            origin => origin.and_then(|origin| origin.real_path()),
        };
        let beside_inputs = self.folders.iter().map(|folder| folder.join(file));
        let mut candidates: BTreeSet<PathBuf> = beside_inputs.filter_map(real_file).collect();
        let roots = &self.request.source_roots;
        let mut is_guess = false;
        if find_below_roots(roots, file).is_some() {
            // The user has said where the sources are, so a copy beside the build is none of them.
            let real_roots: Vec<_> = roots.iter().flat_map(|root| root.canonicalize()).collect();
            candidates.retain(|path| real_roots.iter().any(|root| path.starts_with(root)));
            is_guess = !roots.iter().any(|root| root.join(file).is_file());
        }
        if !is_guess {
            candidates.extend(usual.clone());
        }
        let mut candidates = Vec::from_iter(candidates);
        if candidates.len() > 1 {
            return Whereabouts::Several(candidates);
        }
        match (candidates.pop(), usual) {
            (Some(only), _) => Whereabouts::Found(only),
            (None, Some(guess)) => Whereabouts::Guessed(guess),
            (None, None) => Whereabouts::Missing(None),
        }
    }

    /// Looks in the folders between an input and the named one, in any of which the compiler may have run.
    fn above(&self, input: &str, file: &str) -> Option<PathBuf> {
        let is_within_named = |folder: &&Path| {
            let mut named = self.request.origins.iter().filter_map(Origin::file);
            named.any(|named| folder.starts_with(named))
        };
        let mut folders = Path::new(input).ancestors().take_while(is_within_named);
        folders.find_map(|folder| real_file(folder.join(file)))
    }
}

/// The candidate that `file` means in the folder of `input`.
///
/// A log or a program may hold the units of all folders below its own. So where those have candidates too, only a dump
/// that is named for the file can tell.
fn beside(input: &str, file: &str, candidates: &[PathBuf]) -> Option<PathBuf> {
    let folder = std::path::absolute(input).ok()?;
    let folder = folder.parent()?.canonicalize().ok()?;
    let own = real_file(folder.join(file)).filter(|own| candidates.contains(own))?;
    let mut others = candidates.iter().filter(|&other| *other != own);
    let has_others_below = others.any(|other| other.starts_with(&folder));
    (file_stem(input) == file_stem(file) || !has_others_below).then_some(own)
}

fn folder_of_own_dump(input: &str, file: &str) -> Option<PathBuf> {
    let is_own = file_stem(input) == file_stem(file) && Path::new(file).is_relative();
    if !is_own {
        return None;
    }
    Path::new(input).parent().map(Path::to_owned)
}

fn real_file(path: PathBuf) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|path| path.is_file())
}
