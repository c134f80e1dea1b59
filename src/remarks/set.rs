//! The remarks of one file or of a whole build, with equal ones counted once.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::id::{IdVec, define_id};
use crate::llvm::remarks::RemarkKind;
use crate::symbols::{Name, Position, StringId, Strings, is_library_path, normalise_path};

define_id! {
    /// A [`CountedRemark`] of a set.
    pub RemarkId
}

define_id! {
    /// A source file, however its path is spelt.
    pub FileId
}

define_id! {
    /// A [`Function`] of a set.
    pub FunctionId
}

define_id! {
    /// A [`LoopRemarks`] of a set.
    pub LoopRemarksId
}

/// A position whose file is interned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

/// The function whose code a pass was working on, into which the remark's own line may have been inlined.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Function {
    Named(Name),
    /// GCC only says where it is defined.
    DefinedAt(Place),
}

/// What makes two remarks equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RemarkKey {
    /// opt and linkers print no kind and no pass, and GCC no pass.
    pub kind: Option<RemarkKind>,
    pub pass: Option<StringId>,
    /// The pass's own name for this sort of remark. It is empty in a log.
    pub reason: StringId,
    pub function: Option<FunctionId>,
    pub place: Option<Place>,
    pub message: StringId,
}

/// A remark, and how often it was made.
#[derive(Clone, Copy)]
pub struct CountedRemark {
    pub key: RemarkKey,
    pub count: u64,
    /// The largest of its copies'. Each unit's copy of an inline function has the counts of the same profile.
    pub hotness: Option<u64>,
    /// It is the vectorizer's verdict on a loop, or explains one.
    pub is_of_loop: bool,
}

/// Another place that a remark speaks of, such as the store that clobbers a load.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RelatedPlace {
    pub remark: RemarkId,
    /// The key of the argument, such as `ClobberedBy`.
    pub role: StringId,
    pub place: Place,
}

/// What makes two loops one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopKey {
    pub function: Option<FunctionId>,
    pub place: Option<Place>,
    /// Where its first analysis is, if it has no function or is in Rust's library. All of Rust's loops over slices are
    /// at one line there, and only this tells them apart.
    pub first_analysis: Option<Place>,
    /// A hash of what that analysis says, for a loop of a known function. It may be at the loop's own place.
    pub first_words: Option<u64>,
}

/// Whether a loop in this file may be any `for` over an iterator.
pub fn is_in_rusts_library(file: &str) -> bool {
    file.ends_with(".rs") && is_library_path(file)
}

/// What became of the copies of a loop. Inlining, unrolling and each unit that has the function make copies.
#[derive(Clone, Copy, Default)]
pub struct Copies {
    pub vectorized: u64,
    /// Those that stay scalar, the interleaved ones among them.
    pub scalar: u64,
    pub interleaved: u64,
}

impl Copies {
    pub const NONE: Copies = Copies {
        vectorized: 0,
        scalar: 0,
        interleaved: 0,
    };
    pub const VECTORIZED: Copies = Copies {
        vectorized: 1,
        ..Copies::NONE
    };
    pub const SCALAR: Copies = Copies {
        scalar: 1,
        ..Copies::NONE
    };
    pub const INTERLEAVED: Copies = Copies {
        interleaved: 1,
        ..Copies::SCALAR
    };
}

/// A loop that the vectorizer looked at, with all that it said.
pub struct LoopRemarks {
    pub key: LoopKey,
    pub copies: Copies,
    /// In the order in which they were made. One may be listed several times.
    pub remarks: Vec<RemarkId>,
}

/// Some remarks, with the strings, files and functions that they name.
#[derive(Default)]
pub struct RemarkSet {
    pub strings: Strings,
    /// Each as the first remark spelt it.
    pub files: IdVec<FileId, Arc<str>>,
    pub functions: IdVec<FunctionId, Function>,
    pub remarks: IdVec<RemarkId, CountedRemark>,
    pub related: FxHashSet<RelatedPlace>,
    pub loops: IdVec<LoopRemarksId, LoopRemarks>,
    /// In some log, the remarks on one loop are not all from one source file, so their order is in doubt.
    pub has_mixed_units: bool,
    /// It has every spelling of a file, and the normalised one.
    file_ids: FxHashMap<Arc<str>, FileId>,
    function_ids: FxHashMap<Function, FunctionId>,
    /// It holds the ids alone, since a second copy of each key would double the memory.
    remark_ids: HashTable<RemarkId>,
    loop_ids: FxHashMap<LoopKey, LoopRemarksId>,
}

impl RemarkSet {
    pub fn intern_file(&mut self, path: &Arc<str>) -> FileId {
        if let Some(&id) = self.file_ids.get(path) {
            return id;
        }
        let normalised = self.file_ids.entry(normalise_path(path).into());
        let id = *normalised.or_insert_with(|| self.files.push(path.clone()));
        self.file_ids.insert(path.clone(), id);
        id
    }

    pub fn intern_place(&mut self, position: &Position) -> Place {
        Place {
            file: self.intern_file(&position.file),
            line: position.line,
            column: position.column,
        }
    }

    pub fn intern_function(&mut self, function: Function) -> FunctionId {
        let entry = self.function_ids.entry(function);
        *entry.or_insert_with_key(|function| self.functions.push(function.clone()))
    }

    /// Counts `count` more of a remark.
    pub fn add(&mut self, key: RemarkKey, count: u64, hotness: Option<u64>) -> RemarkId {
        let hash_of = |key: &RemarkKey| FxBuildHasher.hash_one(key);
        let known = &self.remarks;
        let entry = self.remark_ids.entry(
            hash_of(&key),
            |&id| known[id].key == key,
            |&id| hash_of(&known[id].key),
        );
        let new = || {
            self.remarks.push(CountedRemark {
                key,
                count: 0,
                hotness: None,
                is_of_loop: false,
            })
        };
        let id = *entry.or_insert_with(new).get();
        let remark = &mut self.remarks[id];
        remark.count += count;
        remark.hotness = remark.hotness.max(hotness);
        id
    }

    /// Adds copies and remarks to a loop, which may be new.
    pub fn add_to_loop(&mut self, key: LoopKey, copies: Copies, remarks: &[RemarkId]) {
        let id = *self.loop_ids.entry(key).or_insert_with(|| {
            self.loops.push(LoopRemarks {
                key,
                copies: Copies::NONE,
                remarks: Vec::new(),
            })
        });
        let known = &mut self.loops[id];
        known.copies.vectorized += copies.vectorized;
        known.copies.scalar += copies.scalar;
        known.copies.interleaved += copies.interleaved;
        known.remarks.extend(remarks);
        for &remark in remarks {
            self.remarks[remark].is_of_loop = true;
        }
    }

    /// The key of the loop that `verdict` is about, and that `analysis` explains.
    pub fn loop_key(&self, verdict: RemarkId, analysis: &[RemarkId]) -> LoopKey {
        let RemarkKey {
            function, place, ..
        } = self.remarks[verdict].key;
        let is_shared_line = place.is_some_and(|at| is_in_rusts_library(&self.files[at.file]));
        let first = analysis.first().map(|&id| self.remarks[id].key);
        let first = first.filter(|_| function.is_none() || is_shared_line);
        let first_analysis = first.and_then(|first| first.place);
        LoopKey {
            function,
            place,
            first_analysis: first_analysis.filter(|&at| Some(at) != place),
            first_words: first
                .filter(|_| function.is_some())
                .map(|first| FxBuildHasher.hash_one(self.strings.get(first.message))),
        }
    }

    pub fn position(&self, place: Place) -> Position {
        Position {
            file: self.files[place.file].clone(),
            line: place.line,
            column: place.column,
        }
    }

    pub fn position_of(&self, remark: RemarkId) -> Option<Position> {
        Some(self.position(self.remarks[remark].key.place?))
    }

    pub fn message(&self, remark: RemarkId) -> &str {
        self.strings.get(self.remarks[remark].key.message)
    }

    pub fn pass(&self, remark: RemarkId) -> Option<&str> {
        Some(self.strings.get(self.remarks[remark].key.pass?))
    }

    pub fn name(&self, function: Option<FunctionId>) -> Option<&Name> {
        match &self.functions[function?] {
            Function::Named(name) => Some(name),
            Function::DefinedAt(_) => None,
        }
    }

    /// The number of remarks as the compilers made them.
    pub fn total(&self) -> u64 {
        self.remarks.iter().map(|remark| remark.count).sum()
    }
}
