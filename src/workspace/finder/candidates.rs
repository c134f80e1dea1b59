//! A list of names, and their order for a query. It knows nothing of what they name, so any list can be searched.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use super::letters::LetterSet;
use super::pattern::{Fit, Names, Pattern, Reading, abbreviation_matcher};
use crate::task::Cancel;

/// Scoring an abbreviation costs microseconds a name, so only this many get it: the shortest of the best.
const MOST_SCORED: usize = 2000;

/// One name to add to [`Candidates`].
#[derive(Default)]
pub struct Candidate {
    /// As it is shown. One that is found by `also` or `ids` alone has none.
    pub label: String,
    /// The qualified name without types, if that is not the label.
    pub path: Option<String>,
    /// Other text that it is found by, with a lower rank.
    pub also: String,
    /// Its mangled names, with blanks between them.
    pub symbols: String,
    pub ids: Vec<u64>,
    pub standing: Standing,
}

/// What decides among names that match equally well. The least is the first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    /// It is a library's, or one of the input files, and so seldom what is meant.
    pub is_secondary: bool,
    pub weight: Reverse<u32>,
}

/// Names that can be searched. They are known by their indices, in the order in which they were collected.
#[derive(Default)]
pub struct Candidates {
    /// The text of all, in one piece: chasing each one's pointers would take longer than matching it.
    text: String,
    ids: Vec<u64>,
    entries: Vec<Entry>,
}

/// Where the parts of one candidate are.
struct Entry {
    label: Range<usize>,
    path: Range<usize>,
    own_start: usize,
    also: Range<usize>,
    symbols: Range<usize>,
    ids: Range<usize>,
    letters: LetterSet,
    standing: Standing,
}

/// The candidates that match.
pub struct Ranked {
    /// The indices of as many as were asked for, the best first.
    pub best: Vec<usize>,
    /// The number of all.
    pub count: usize,
}

/// A candidate that something other than its name speaks for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Preferred {
    /// It goes before all that has a higher number.
    pub precedence: u32,
    pub index: usize,
}

/// A candidate that matches. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    precedence: u32,
    fit: Fit,
    /// Only abbreviations are scored.
    score: Reverse<i64>,
    standing: Standing,
    own_length: u32,
    index: u32,
}

impl FromIterator<Candidate> for Candidates {
    fn from_iter<Items: IntoIterator<Item = Candidate>>(items: Items) -> Self {
        let mut candidates = Candidates::default();
        for candidate in items {
            candidates.push(&candidate);
        }
        candidates
    }
}

impl Candidates {
    fn push(&mut self, candidate: &Candidate) {
        let label = self.append(&candidate.label);
        let path_text = candidate.path.as_ref().unwrap_or(&candidate.label);
        let path = match candidate.label.find(path_text) {
            Some(offset) => label.start + offset..label.start + offset + path_text.len(),
            None => self.append(path_text),
        };
        let also = self.append(&candidate.also);
        let symbols = self.append(&candidate.symbols);
        let first_id = self.ids.len();
        self.ids.extend(&candidate.ids);
        self.entries.push(Entry {
            letters: LetterSet::of(&self.text[label.start..]),
            own_start: path.start + own_name_start(path_text),
            label,
            path,
            also,
            symbols,
            ids: first_id..self.ids.len(),
            standing: candidate.standing,
        });
    }

    fn append(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(text);
        start..self.text.len()
    }

    fn names(&self, index: usize) -> Names<'_> {
        let entry = &self.entries[index];
        Names {
            label: &self.text[entry.label.clone()],
            path: &self.text[entry.path.clone()],
            own: &self.text[entry.own_start..entry.path.end],
            also: &self.text[entry.also.clone()],
            symbols: &self.text[entry.symbols.clone()],
            ids: &self.ids[entry.ids.clone()],
            letters: &entry.letters,
        }
    }

    /// The best `most` of all that match. An empty pattern matches all that have a label.
    pub fn rank(&self, pattern: &Pattern, most: usize, cancel: &Cancel) -> Ranked {
        let plain = |index| Preferred {
            precedence: 0,
            index,
        };
        self.rank_found(pattern, most, |is_free| {
            (0..self.entries.len())
                .into_par_iter()
                .filter(|_| !cancel.is_set())
                .filter_map(|index| self.rank_of(plain(index), pattern, is_free))
                .collect()
        })
    }

    /// The best `most` of those among `chosen` that match.
    pub(super) fn rank_among(
        &self,
        pattern: &Pattern,
        chosen: &[Preferred],
        most: usize,
    ) -> Ranked {
        self.rank_found(pattern, most, |is_free| {
            let rank_of = |&one| self.rank_of(one, pattern, is_free);
            chosen.iter().filter_map(rank_of).collect()
        })
    }

    /// Orders what `find` gives. That is asked to read the pattern freely only if it finds nothing literally.
    fn rank_found(
        &self,
        pattern: &Pattern,
        most: usize,
        find: impl Fn(bool) -> Vec<Rank>,
    ) -> Ranked {
        let mut found = find(false);
        if found.is_empty() && pattern.can_be_read_freely() {
            found = find(true);
        }
        let strictest = found.iter().map(|rank| rank.fit.reading).min();
        found.retain(|rank| Some(rank.fit.reading) == strictest);
        if strictest >= Some(Reading::Abbreviated) {
            self.score_the_best(pattern, &mut found);
        }
        let count = found.len();
        if most < count {
            found.select_nth_unstable(most);
            found.truncate(most);
        }
        found.par_sort_unstable();
        let best = found.iter().map(|rank| rank.index as usize).collect();
        Ranked { best, count }
    }

    fn rank_of(&self, candidate: Preferred, pattern: &Pattern, is_free: bool) -> Option<Rank> {
        let names = self.names(candidate.index);
        if names.label.is_empty() && !pattern.asks_for_something() {
            return None;
        }
        let fit = pattern.fit(&names, is_free)?;
        // An empty pattern lists equals in their own order.
        let own_length = if pattern.asks_for_something() {
            names.own.len()
        } else {
            0
        };
        Some(Rank {
            precedence: candidate.precedence,
            fit,
            score: Reverse(i64::MIN),
            standing: self.entries[candidate.index].standing,
            own_length: own_length as u32,
            index: candidate.index as u32,
        })
    }

    fn score_the_best(&self, pattern: &Pattern, found: &mut [Rank]) {
        if MOST_SCORED < found.len() {
            let roughly = |rank: &Rank| (rank.precedence, rank.fit, rank.own_length, rank.index);
            found.select_nth_unstable_by_key(MOST_SCORED, roughly);
        }
        let matcher = abbreviation_matcher();
        found.par_iter_mut().take(MOST_SCORED).for_each(|rank| {
            rank.score = Reverse(pattern.score(&matcher, &self.names(rank.index as usize)));
        });
    }
}

/// Where a thing's own name starts: after its scopes, its class in CoreCLR's spelling, or its folders.
fn own_name_start(path: &str) -> usize {
    // The last character is never a separator, even in `operator/`.
    let head = &path.as_bytes()[..path.len().saturating_sub(1)];
    let is_separator = |at: usize| {
        let is_in_prose = path.as_bytes()[at + 1] == b' ';
        matches!(head[at], b':' | b'/' | b'\\') && !is_in_prose
    };
    let separator = (0..head.len()).rfind(|&at| is_separator(at));
    separator.map_or(0, |at| at + 1)
}
