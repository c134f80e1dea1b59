//! Finds the logs of a build that only repeat another.
//!
//! Only logs are compared. A compiler writes one `.su` file, trace, module or remarks file for each unit, so two of
//! those with equal bytes are two compiles. Two logs with equal bytes are one that was saved twice.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::formats::{FOLDED, Recognised};
use super::telltales;
use crate::input::{self, InputFile};
use crate::loading::{Purpose, Shape};

/// The formats that may stand in a log, but usually have a file for each unit.
const OF_ONE_UNIT: [&str; 2] = ["stack-usage", FOLDED];

/// How much must be known of each log of a build to find the copies.
#[derive(Clone, Copy, PartialEq)]
pub enum CopySearch {
    /// There is only one file.
    None,
    WholeFiles,
    /// cargo has cached some messages, which a saved log may hold among others.
    Lines,
}

impl CopySearch {
    pub fn among(files: &[InputFile]) -> Self {
        let is_cached =
            |file: &InputFile| file.origin.file().is_some_and(input::is_cached_by_cargo);
        if files.len() < 2 {
            CopySearch::None
        } else if files.iter().any(is_cached) {
            CopySearch::Lines
        } else {
            CopySearch::WholeFiles
        }
    }

    /// The digest of a file with this text and these formats, if it is a log.
    pub fn digest(self, text: &str, found: &[Recognised]) -> Option<LogDigest> {
        let is_of_log = |found: &Recognised| {
            let format = found.format;
            format.shape == Shape::Log
                && format.purpose != Purpose::Export
                && !OF_ONE_UNIT.contains(&format.name)
        };
        if self == CopySearch::None || !found.iter().any(is_of_log) {
            return None;
        }
        let mut lines = Vec::new();
        if self == CopySearch::Lines {
            let records = telltales::lines(text);
            lines.extend(records.map(|record| FxBuildHasher.hash_one(record.line.trim())));
        }
        let whole = FxBuildHasher.hash_one(text.trim());
        Some(LogDigest { whole, lines })
    }
}

/// Hashes of a log's clean text, so that colours, prefixes and compression make no difference.
pub struct LogDigest {
    whole: u64,
    /// One for each line with a telltale phrase.
    lines: Vec<u64>,
}

/// The logs that count, by what they hold. Each is known by a number of the caller's.
#[derive(Default)]
pub struct Originals {
    by_text: FxHashMap<u64, usize>,
    by_line: FxHashMap<u64, usize>,
}

impl Originals {
    /// Returns the earlier log that this one is a copy of, or else adds it.
    pub fn add(&mut self, log: usize, digest: &LogDigest) -> Option<usize> {
        let first = *self.by_text.entry(digest.whole).or_insert(log);
        if first != log {
            return Some(first);
        }
        for &line in &digest.lines {
            self.by_line.entry(line).or_insert(log);
        }
        None
    }

    /// A log that has these cached messages, if the logs have them all.
    pub fn holder_of(&self, cached: &LogDigest) -> Option<usize> {
        let mut lines = cached.lines.iter();
        if !lines.all(|line| self.by_line.contains_key(line)) {
            return None;
        }
        self.by_line.get(cached.lines.first()?).copied()
    }
}
