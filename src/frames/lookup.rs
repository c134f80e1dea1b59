//! The search for the functions that the user names. Names are indexed once, since a settings file may hold thousands.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use wildmatch::WildMatch;

use super::program::{FunctionId, Gap, Program};
use crate::error::Error;
use crate::id::Id;
use crate::lazy::Lazy;
use crate::settings::Version;
use crate::symbols::{
    Name, Naming, Position, most_exactly_named, near_names, path_from_end, split_file,
    without_clone_suffix,
};

/// How many roughly similar names are compared letter by letter with a misspelt one.
const MOST_COMPARED: usize = 500;

/// The indexes of one program's names. Each is made when first needed, and most builds need none.
pub struct NameIndex {
    by_symbol: Lazy<Spellings>,
    /// This one demangles every name.
    by_readable_name: Lazy<Spellings>,
    sketches: Lazy<Vec<Sketch>>,
    /// What globs are matched against.
    glob_spellings: Lazy<Vec<(String, FunctionId)>>,
}

/// The hashes of some spellings of every function, sorted.
struct Spellings(Vec<(u64, FunctionId)>);

impl Spellings {
    fn new(program: &Program, hashes: fn(&Name) -> Vec<u64>) -> Self {
        let of_function = |index| {
            let id = FunctionId::from_index(index);
            names(program, id)
                .flat_map(hashes)
                .map(move |hash| (hash, id))
        };
        let mut entries: Vec<_> = (0..program.functions.len())
            .into_par_iter()
            .flat_map_iter(of_function)
            .collect();
        entries.sort_unstable();
        entries.dedup();
        Spellings(entries)
    }

    /// The functions that may be spelt `text`.
    fn candidates(&self, text: &str) -> impl Iterator<Item = FunctionId> + Clone {
        let wanted = hash(text);
        let start = self.0.partition_point(|&(hash, _)| hash < wanted);
        let end = self.0.partition_point(|&(hash, _)| hash <= wanted);
        self.0[start..end].iter().map(|&(_, id)| id)
    }
}

fn hash(text: &str) -> u64 {
    FxBuildHasher.hash_one(text)
}

/// The hashes of what [`Naming::Readable`] and [`Naming::Qualified`] match.
fn readable_hashes(name: &Name) -> Vec<u64> {
    let brief = name.brief();
    let mut hashes = vec![
        hash(name.readable()),
        hash(&brief),
        hash(&brief.replace("<>", "")),
        hash(without_clone_suffix(name.symbol())),
    ];
    hashes.dedup();
    hashes
}

/// The length and the set of letters of a name without its scopes. Names that are alike have sketches that are.
#[derive(Clone, Copy)]
struct Sketch {
    length: usize,
    letters: u128,
}

impl Sketch {
    fn of(name: &str) -> Self {
        let last_part = name.rsplit(':').next().unwrap_or(name);
        let mut letters = 0;
        for byte in last_part.bytes() {
            letters |= 1 << (byte % 128);
        }
        Sketch {
            length: last_part.len(),
            letters,
        }
    }

    fn distance(self, other: Sketch) -> usize {
        self.length.abs_diff(other.length) + (self.letters ^ other.letters).count_ones() as usize
    }
}

impl NameIndex {
    pub fn new() -> Self {
        NameIndex {
            by_symbol: Lazy::new(),
            by_readable_name: Lazy::new(),
            sketches: Lazy::new(),
            glob_spellings: Lazy::new(),
        }
    }

    /// The functions that a name given by the user stands for. `file.c:name` picks one of several statics.
    pub fn find(&self, program: &Program, wanted: &str) -> Vec<FunctionId> {
        let (file, name) = file_and_name(wanted);
        let search = |spellings: &Spellings| -> Vec<FunctionId> {
            let candidates = spellings
                .candidates(name)
                .filter(|&id| can_be_named(program, id))
                .filter(|&id| file.is_none_or(|file| is_in_file(program, id, file)))
                .map(|id| (id.index(), names(program, id)));
            // A bound must not rest on a `free` of the settings file that was taken for some class's.
            let found = most_exactly_named(candidates, name, Naming::Qualified);
            prefer_linked(
                program,
                found.into_iter().map(FunctionId::from_index).collect(),
            )
        };
        let by_symbol = || Spellings::new(program, |name| vec![hash(name.symbol())]);
        let found = search(self.by_symbol.get_or_init(by_symbol));
        if !found.is_empty() {
            return found;
        }
        search(
            self.by_readable_name
                .get_or_init(|| Spellings::new(program, readable_hashes)),
        )
    }

    /// The functions that a name in a settings file of `version` stands for.
    ///
    /// A name is a glob only if no function has it, since `operator*` and `f(char*)` are names too.
    pub fn find_stated(
        &self,
        program: &Program,
        wanted: &str,
        version: Version,
    ) -> Vec<FunctionId> {
        let found = self.find(program, wanted);
        if found.is_empty() && version.is_glob(wanted) {
            return self.find_by_glob(program, wanted);
        }
        found
    }

    fn find_by_glob(&self, program: &Program, glob: &str) -> Vec<FunctionId> {
        let (file, glob) = file_and_name(glob);
        let glob = WildMatch::new(glob);
        let spellings = self.glob_spellings.get_or_init(|| glob_spellings(program));
        let mut found: Vec<_> = spellings
            .iter()
            .filter(|(spelling, _)| glob.matches(spelling))
            .map(|&(_, id)| id)
            .filter(|&id| can_be_named(program, id))
            .filter(|&id| file.is_none_or(|file| is_in_file(program, id, file)))
            .collect();
        found.dedup();
        prefer_linked(program, found)
    }

    /// The error for a name that [`NameIndex::find`] finds nothing for.
    pub fn no_such_function(&self, program: &Program, wanted: &str) -> Error {
        let sketches = self.sketches.get_or_init(|| {
            let functions = program.functions.par_iter();
            functions
                .map(|function| Sketch::of(&function.name.brief()))
                .collect()
        });
        let sketch = Sketch::of(wanted);
        let distances = sketches.iter().map(|other| other.distance(sketch));
        let mut ranked: Vec<_> = distances.zip(program.functions.ids()).collect();
        if ranked.len() > MOST_COMPARED {
            ranked.select_nth_unstable(MOST_COMPARED);
            ranked.truncate(MOST_COMPARED);
        }
        let near = near_names(ranked.iter().map(|&(_, id)| program.name(id)), wanted);
        Error::new(format!(
            "no function is named `{wanted}`; near names: {near}"
        ))
    }
}

/// Leaves out the functions that the linker dropped, unless it dropped them all.
fn prefer_linked(program: &Program, mut found: Vec<FunctionId>) -> Vec<FunctionId> {
    if found.iter().any(|&id| !program.functions[id].is_dropped) {
        found.retain(|&id| !program.functions[id].is_dropped);
    }
    found
}

/// Every name of every function as a glob sees it, in the order of the functions.
fn glob_spellings(program: &Program) -> Vec<(String, FunctionId)> {
    let of_function = |index| {
        let id = FunctionId::from_index(index);
        names(program, id).map(move |name| (glob_spelling(name), id))
    };
    (0..program.functions.len())
        .into_par_iter()
        .flat_map_iter(of_function)
        .collect()
}

/// The readable name without parameters. A mangled symbol spells its parameters' types, so that `*Timer*` would
/// match every function that takes a timer.
pub fn glob_spelling(name: &Name) -> String {
    name.brief()
}

/// The parts of `file.c:name`, or only the name.
pub fn file_and_name(wanted: &str) -> (Option<&str>, &str) {
    split_file(without_drive(wanted))
}

/// `\src\a.c:f` for `C:\src\a.c:f`, so that the first colon ends the file.
fn without_drive(wanted: &str) -> &str {
    match wanted.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic() => &wanted[2..],
        _ => wanted,
    }
}

fn can_be_named(program: &Program, id: FunctionId) -> bool {
    let function = &program.functions[id];
    let is_outside = matches!(function.gaps[..], [Gap::UnknownCallee | Gap::Import]);
    program.is_defined(id) || is_outside || function.is_stated
}

/// Whether `function` is defined in `file`, or is a static of that unit.
fn is_in_file(program: &Program, function: FunctionId, file: &str) -> bool {
    let position = program.position_with_folder(function);
    let unit = program
        .records_of(function)
        .next()
        .and_then(|record| record.position.as_ref());
    position
        .iter()
        .chain(unit)
        .any(|position| is_path_of(position, file))
}

/// Whether the path of `position` ends with the whole parts of `file`, whichever way their slashes lean.
pub fn is_path_of(position: &Position, file: &str) -> bool {
    let mut parts = path_from_end(&position.file);
    path_from_end(file).all(|part| parts.next() == Some(part))
}

fn names(program: &Program, function: FunctionId) -> impl Iterator<Item = &Name> {
    let aliases = program
        .naming_records(function)
        .flat_map(|record| &record.aliases);
    std::iter::once(program.name(function)).chain(aliases)
}
