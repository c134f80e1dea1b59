//! Finds the file that an `#include` names.
//!
//! The folders of a unit's command are searched first. The compiler's own folders, and all of them where no command is
//! known, are learned from the traces: `<sys/time.h>` at `/usr/include/sys/time.h` shows that `/usr/include` is one.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::database::SearchFlags;
use super::directives::{Directives, Include, IncludeForm};
use super::files::{FileId, SourceFiles};
use super::unit_includes::UnitIncludes;
use crate::symbols::is_library_path;

/// The search for the headers of one build.
pub struct HeaderSearch<'a, 'roots> {
    pub files: &'a mut SourceFiles<'roots>,
    /// The project's come first, and then the deepest, as a compiler has its C++ library before the C library.
    learned: Vec<PathBuf>,
    /// For each set of flags and each includer, the candidates for each of its includes.
    candidates: FxHashMap<SearchFlags, FxHashMap<FileId, Rc<[Candidates]>>>,
    /// For an includer and a header that was traced within it, the name that it is included by.
    traced_names: FxHashMap<(FileId, FileId), Option<String>>,
}

/// The files that an include may mean.
enum Candidates {
    Certain(FileId),
    /// Those in the learned folders, whose order is a guess.
    Possible(Vec<FileId>),
}

/// What an include means in one unit.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    File(FileId),
    /// The likeliest of several.
    Guessed(FileId),
    NotFound,
}

impl Target {
    pub fn file(self) -> Option<FileId> {
        match self {
            Target::File(file) | Target::Guessed(file) => Some(file),
            Target::NotFound => None,
        }
    }
}

/// The includes of one file in one unit.
pub struct ResolvedIncludes {
    pub directives: Rc<Directives>,
    /// One for each include.
    targets: Vec<Target>,
}

impl ResolvedIncludes {
    pub fn iter(&self) -> impl Iterator<Item = (&Include, Target)> {
        self.directives
            .includes
            .iter()
            .zip(self.targets.iter().copied())
    }
}

/// The name by which `includer` includes a header that was traced within it.
///
/// The folder that this shows the compiler to search is added to `learned`.
fn learn_from_include(
    includer: FileId,
    header: FileId,
    files: &mut SourceFiles,
    learned: &mut FxHashSet<PathBuf>,
) -> Option<String> {
    let directives = files.directives(includer)?;
    let path = &files[header].reached_as;
    let includes = directives.includes.iter();
    let fitting = includes.filter(|include| path.ends_with(&include.name));
    let include = fitting.max_by_key(|include| include.name.len())?;
    let parts_of_name = Path::new(&include.name).components().count();
    let folder = path.ancestors().nth(parts_of_name)?;
    let is_beside = files[includer].reached_as.parent() == Some(folder);
    let was_searched = include.form != IncludeForm::Quoted || !is_beside;
    if was_searched && let Ok(folder) = folder.canonicalize() {
        learned.insert(folder);
    }
    Some(include.name.clone())
}

impl<'a, 'roots> HeaderSearch<'a, 'roots> {
    pub fn new(units: &[UnitIncludes], files: &'a mut SourceFiles<'roots>) -> Self {
        let mut traced_names = FxHashMap::default();
        let mut learned = FxHashSet::default();
        for (&includer, traced) in units.iter().flat_map(|unit| &unit.traced) {
            for &(header, _) in &traced.included {
                traced_names
                    .entry((includer, header))
                    .or_insert_with(|| learn_from_include(includer, header, files, &mut learned));
            }
        }
        let mut learned = Vec::from_iter(learned);
        learned.sort_by_cached_key(|folder| {
            let is_library = is_library_path(&format!("{}/", folder.display()));
            (
                is_library,
                Reverse(folder.components().count()),
                folder.clone(),
            )
        });
        HeaderSearch {
            files,
            learned,
            candidates: FxHashMap::default(),
            traced_names,
        }
    }

    /// What a file includes in this unit. `None` if the file cannot be read.
    pub fn resolve(&mut self, unit: &UnitIncludes, includer: FileId) -> Option<ResolvedIncludes> {
        let directives = self.files.directives(includer)?;
        let all_candidates = self.candidates_of(&unit.flags, includer, &directives);
        let mut traced = FxHashMap::default();
        for &(header, _) in unit.included_by(includer) {
            if let Some(Some(name)) = self.traced_names.get(&(includer, header)) {
                traced.insert(name, header);
            }
        }
        let mut targets = Vec::new();
        for (include, candidates) in directives.includes.iter().zip(&*all_candidates) {
            targets.push(match (traced.get(&include.name), candidates) {
                (Some(&header), _) | (None, &Candidates::Certain(header)) => Target::File(header),
                (None, Candidates::Possible(files)) => self.likeliest(unit, files),
            });
        }
        Some(ResolvedIncludes {
            directives,
            targets,
        })
    }

    fn likeliest(&self, unit: &UnitIncludes, files: &[FileId]) -> Target {
        if let Some(&read) = files.iter().find(|file| unit.traced.contains_key(file)) {
            return Target::File(read);
        }
        match *files {
            [] => Target::NotFound,
            [only] => Target::File(only),
            // The system's namesakes, such as the two `<stdint.h>`, include one another.
            [first, ..] if self.files[first].is_library => Target::File(first),
            [first, ..] => Target::Guessed(first),
        }
    }

    fn candidates_of(
        &mut self,
        flags: &SearchFlags,
        includer: FileId,
        directives: &Directives,
    ) -> Rc<[Candidates]> {
        if let Some(known) = self
            .candidates
            .get(flags)
            .and_then(|known| known.get(&includer))
        {
            return known.clone();
        }
        let includes = directives.includes.iter();
        let found: Rc<[_]> = includes
            .map(|include| self.look_for(flags, includer, include))
            .collect();
        let known = self.candidates.entry(flags.clone()).or_default();
        known.insert(includer, found.clone());
        found
    }

    fn look_for(&mut self, flags: &SearchFlags, includer: FileId, include: &Include) -> Candidates {
        let beside = self.files[includer].reached_as.parent().map(Path::to_owned);
        let mut certain: Vec<&PathBuf> = Vec::new();
        if include.form == IncludeForm::Quoted {
            certain.extend(beside.iter().chain(&flags.quoted));
        }
        let mut learned = &self.learned[..];
        if include.form == IncludeForm::Next {
            let path = Path::new(&self.files[includer].path);
            let own = learned.iter().position(|folder| path.starts_with(folder));
            learned = &learned[own.map_or(0, |own| own + 1)..];
        } else {
            certain.extend(flags.user.iter().chain(&flags.system));
        }
        let mut in_folder = |folder: &PathBuf| self.files.at(&folder.join(&include.name));
        if let Some(file) = certain.into_iter().find_map(&mut in_folder) {
            return Candidates::Certain(file);
        }
        let mut possible: Vec<FileId> = learned.iter().filter_map(in_folder).collect();
        possible.dedup();
        Candidates::Possible(possible)
    }
}
