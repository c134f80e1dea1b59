//! Finds the units that a build holds twice, and lets only the newer count.
//!
//! An archive repeats the objects beside it, and IR as text repeats the bitcode that it was made of. After a rebuild
//! one of the two may be stale. Two units are one if their names agree, and a linker could not take both.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::read_file::ReadSource;
use super::source::{LoadState, PassedOver};
use crate::binary::functions::CodeSymbols;
use crate::binary::object_file;
use crate::input::{self, FileLocation, Limits, Origin};
use crate::llvm::ir::{Linkage, Module};

/// The functions that a unit defines, by the hashes of their symbols.
#[derive(Default)]
struct Definitions {
    functions: FxHashMap<u64, Definition>,
    /// A module's source file, as its compiler was given it.
    source_name: String,
}

/// What tells a function from a namesake.
#[derive(Clone, Copy)]
struct Definition {
    is_strong: bool,
    /// The hash of its source file's path, where debug information gives that.
    file: Option<u64>,
}

impl Definitions {
    fn of_module(module: &Module) -> Self {
        let mut definitions = Definitions::default();
        definitions.source_name.clone_from(&module.source_name);
        for (_, function) in module.definitions() {
            let file = function.subprogram.map(|id| &module.subprograms[id].file);
            let definition = Definition {
                is_strong: function.linkage == Linkage::Strong,
                file: file.map(|file| FxBuildHasher.hash_one(file)),
            };
            let symbol = FxBuildHasher.hash_one(function.name.symbol());
            definitions.functions.insert(symbol, definition);
        }
        definitions
    }

    fn of_object(file: &object::File) -> Self {
        let mut definitions = Definitions::default();
        for function in CodeSymbols::of(file).functions {
            let definition = Definition {
                is_strong: !function.is_local && !function.is_weak,
                file: None,
            };
            for name in function.names {
                let name = FxBuildHasher.hash_one(name);
                definitions.functions.insert(name, definition);
            }
        }
        definitions
    }

    /// Whether both have a strong definition of one function, or else just the same functions.
    fn are_of_one_unit(&self, other: &Definitions) -> bool {
        let mut shared = 0;
        for (symbol, ours) in &self.functions {
            let Some(theirs) = other.functions.get(symbol) else {
                continue;
            };
            // Debug information has whole paths, which agree wherever the compiler was started.
            let is_of_one_file = match (ours.file, theirs.file) {
                (Some(ours), Some(theirs)) => ours == theirs,
                _ => self.source_name == other.source_name,
            };
            if !is_of_one_file {
                continue;
            }
            if ours.is_strong && theirs.is_strong {
                return true;
            }
            shared += 1;
        }
        shared > 0 && shared == self.functions.len() && shared == other.functions.len()
    }
}

/// How new an input is. Of two, the greater counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Age {
    /// A member has its archive's time, since archivers no longer record its own.
    modified: SystemTime,
    /// Text is made of bitcode, so at equal times it is the text that may be stale.
    is_binary: bool,
    /// `ar q` puts a new version of a member after the old.
    index: usize,
}

impl Age {
    fn of(read: &[ReadSource], index: usize) -> Self {
        let source = &read[index].source;
        let metadata = source.file.as_ref().and_then(|file| file.metadata().ok());
        let modified = metadata.and_then(|metadata| metadata.modified().ok());
        Age {
            modified: modified.unwrap_or_else(SystemTime::now),
            is_binary: read[index].is_binary,
            index,
        }
    }
}

/// Leaves out each input or module of which `read` has an equal or newer version.
pub fn drop_older(read: &mut [ReadSource], limits: Limits) {
    drop_older_files(read, limits);
    drop_older_modules(read);
}

/// An input that has the same file name as a member of an archive, or is that member.
struct FileVersion {
    age: Age,
    is_member: bool,
    digest: u64,
    definitions: Definitions,
}

impl FileVersion {
    /// Few inputs have a namesake in an archive, so those are read once more, and the others cost nothing.
    fn read(origin: &Origin, age: Age, limits: Limits) -> Option<Self> {
        // A pipe cannot be read twice.
        if origin.file().is_some_and(|path| !path.is_file()) {
            return None;
        }
        let opened = input::open(origin, limits, |_| true).ok()?;
        let bytes = opened.whole().bytes;
        let object = object_file::parse(bytes).ok();
        Some(FileVersion {
            age,
            is_member: origin.is_member(),
            // Darwin's archives pad their members with line feeds.
            digest: FxBuildHasher.hash_one(bytes.trim_ascii_end()),
            definitions: object
                .as_ref()
                .map(Definitions::of_object)
                .unwrap_or_default(),
        })
    }

    /// Two files outside archives are always two compiles.
    fn may_repeat(&self, other: &FileVersion) -> bool {
        self.is_member || other.is_member
    }
}

fn drop_older_files(read: &mut [ReadSource], limits: Limits) {
    for mut versions in namesakes_of_members(read, limits) {
        // Of equal inputs, the one outside an archive has the more useful name.
        versions.sort_by_key(|version| (version.is_member, version.age.index));
        let mut different: Vec<FileVersion> = Vec::new();
        for version in versions {
            let is_equal = |kept: &&FileVersion| kept.digest == version.digest;
            match different.iter().find(is_equal) {
                Some(kept) if version.is_member => {
                    replace(
                        read,
                        version.age.index,
                        kept.age.index,
                        PassedOver::Duplicate,
                    );
                }
                _ => different.push(version),
            }
        }
        different.sort_by_key(|version| Reverse(version.age));
        let mut newest: Vec<FileVersion> = Vec::new();
        for version in different {
            let is_same_unit = |kept: &&FileVersion| {
                kept.may_repeat(&version) && kept.definitions.are_of_one_unit(&version.definitions)
            };
            match newest.iter().find(is_same_unit) {
                Some(kept) => replace(read, version.age.index, kept.age.index, PassedOver::Older),
                None => newest.push(version),
            }
        }
    }
}

/// The groups of inputs that share a file name, and of which some are in an archive.
fn namesakes_of_members(read: &[ReadSource], limits: Limits) -> Vec<Vec<FileVersion>> {
    let mut by_name = FxHashMap::<String, Vec<(usize, &Origin)>>::default();
    for (index, one) in read.iter().enumerate() {
        if let Some(origin) = &one.origin
            && !one.contents.is_empty()
        {
            let namesakes = by_name.entry(origin.file_name()).or_default();
            namesakes.push((index, origin));
        }
    }
    let mut groups = Vec::new();
    for group in by_name.into_values() {
        if group.len() > 1 && group.iter().any(|(_, origin)| origin.is_member()) {
            let with_age = |(index, origin)| (Age::of(read, index), origin);
            let group: Vec<(Age, &Origin)> = group.into_iter().map(with_age).collect();
            groups.push(group);
        }
    }
    let read_group = |group: Vec<(Age, &Origin)>| {
        let versions = group.into_iter();
        let versions = versions.filter_map(|(age, origin)| FileVersion::read(origin, age, limits));
        versions.collect()
    };
    groups.into_par_iter().map(read_group).collect()
}

/// Lets the input at `kept` count in place of that at `dropped`.
fn replace(read: &mut [ReadSource], dropped: usize, kept: usize, why: fn(String) -> PassedOver) {
    read[kept].source.named |= read[dropped].source.named;
    let path = read[kept].source.path.clone();
    read[dropped].pass_over(why(path));
}

/// A module that has the same source file as another.
struct ModuleVersion {
    age: Age,
    /// Its place among the modules of its input.
    place: usize,
    definitions: Definitions,
}

/// For the place of each outdated module in one input, the index of the input that has the newer version.
type NewerInputs = FxHashMap<usize, usize>;

fn drop_older_modules(read: &mut [ReadSource]) {
    let mut older = FxHashMap::<usize, NewerInputs>::default();
    for mut versions in modules_of_one_source(read) {
        versions.sort_by_key(|version| Reverse(version.age));
        let mut newest: Vec<ModuleVersion> = Vec::new();
        for version in versions {
            // A log may show one module at several points, and none of those is stale.
            let is_same_unit = |kept: &&ModuleVersion| {
                kept.age.index != version.age.index
                    && kept.definitions.are_of_one_unit(&version.definitions)
            };
            match newest.iter().find(is_same_unit) {
                Some(kept) => {
                    let of_input = older.entry(version.age.index).or_default();
                    of_input.insert(version.place, kept.age.index);
                }
                None => newest.push(version),
            }
        }
    }
    for (index, newer_by_place) in older {
        drop_modules(read, index, &newer_by_place);
    }
}

/// The groups of modules that were compiled from source files of one name, for one target.
fn modules_of_one_source(read: &[ReadSource]) -> Vec<Vec<ModuleVersion>> {
    let mut by_source = FxHashMap::<(&str, &str), Vec<(usize, usize)>>::default();
    for (index, one) in read.iter().enumerate() {
        // The sections of a test file have no origin, and are meant to stand side by side.
        if one.origin.is_none() {
            continue;
        }
        for (place, module) in one.contents.modules.iter().enumerate() {
            let file_name = module.source_name.rsplit('/').next().unwrap_or_default();
            let architecture = module.triple.split('-').next().unwrap_or_default();
            let namesakes = by_source.entry((file_name, architecture));
            namesakes.or_default().push((index, place));
        }
    }
    let version = |(index, place): (usize, usize)| ModuleVersion {
        age: Age::of(read, index),
        place,
        definitions: Definitions::of_module(&read[index].contents.modules[place]),
    };
    let groups = by_source.into_values().filter(|group| group.len() > 1);
    groups
        .map(|group| group.into_iter().map(version).collect())
        .collect()
}

fn drop_modules(read: &mut [ReadSource], index: usize, newer_by_place: &NewerInputs) {
    let mut newer_path = String::new();
    let modules = std::mem::take(&mut read[index].contents.modules);
    for (place, module) in modules.into_iter().enumerate() {
        match newer_by_place.get(&place) {
            Some(&newer) => newer_path.clone_from(&read[newer].source.path),
            None => read[index].contents.modules.push(module),
        }
    }
    let one = &mut read[index];
    if one.contents.is_empty() {
        one.pass_over(PassedOver::Older(newer_path));
    } else if matches!(one.source.state, LoadState::Loaded) {
        let warning =
            format!("IR in it is left out, since {newer_path} has that module and is newer");
        one.source.log.warn(FileLocation::File, warning);
    }
}
