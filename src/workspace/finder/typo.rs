//! Finds a misspelt word within a name.
//!
//! A slip is a letter that is wrong, missing or added, or two that changed places. A table of edit distances for each
//! of 200,000 names would be too slow, so each slip is simply tried where the letters first differ.

use std::ops::Range;

/// A shorter word is one slip away from too many others.
const LEAST_FOR_ONE_SLIP: usize = 4;
const LEAST_FOR_TWO_SLIPS: usize = 9;
/// From this length on, a misspelt word need not be typed to its end.
const LEAST_UNFINISHED: usize = 6;

/// Where a name has a word, give or take some slips.
pub struct Typo {
    /// The bytes of the name.
    pub range: Range<usize>,
    pub slips: u32,
}

/// How many slips a word may have.
pub fn slips_allowed(word: &str) -> u32 {
    match word.len() {
        LEAST_FOR_TWO_SLIPS.. => 2,
        LEAST_FOR_ONE_SLIP.. => 1,
        _ => 0,
    }
}

/// The last of the places where `name` has `word` with the fewest slips. `word` is in lower case.
pub fn find(word: &str, name: &str) -> Option<Typo> {
    let allowed = slips_allowed(word);
    let (word, name) = (word.as_bytes(), name.as_bytes());
    let last_start = (name.len() + allowed as usize).checked_sub(word.len())?;
    let mut best: Option<Typo> = None;
    for start in 0..name.len().min(last_start + 1) {
        if !starts_alike(word, name, start) || !is_word_boundary(name, start) {
            continue;
        }
        let attempt = Attempt {
            name,
            may_stop_anywhere: word.len() >= LEAST_UNFINISHED,
        };
        for slips in 0..=best.as_ref().map_or(allowed, |typo| typo.slips) {
            if let Some(end) = attempt.end_of(word, start, slips) {
                let range = start..end;
                best = Some(Typo { range, slips });
                break;
            }
        }
    }
    best
}

/// Whether the word's first two letters and the name's two at `start` have one in common, as they do after any one slip.
fn starts_alike(word: &[u8], name: &[u8], start: usize) -> bool {
    let is_in_word = |at: usize| {
        let letter = name.get(at).map(u8::to_ascii_lowercase);
        letter.is_some() && (letter == word.first().copied() || letter == word.get(1).copied())
    };
    is_in_word(start) || is_in_word(start + 1)
}

/// Whether a word of a name starts or ends at this offset, as at each `|` of `|get|_|Node|Id|2|`.
pub fn is_word_boundary(name: &[u8], offset: usize) -> bool {
    if offset == 0 || offset >= name.len() {
        return true;
    }
    let (before, after) = (name[offset - 1], name[offset]);
    let is_punctuation = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    is_punctuation(before)
        || is_punctuation(after)
        || (before.is_ascii_lowercase() && after.is_ascii_uppercase())
        || before.is_ascii_digit() != after.is_ascii_digit()
}

/// A name in which a word is looked for.
struct Attempt<'a> {
    name: &'a [u8],
    /// If not, the word must end where a word of the name does.
    may_stop_anywhere: bool,
}

impl Attempt<'_> {
    /// Where `word` ends if it starts at the offset `at`. It recurses once for each of the `slips`.
    fn end_of(&self, mut word: &[u8], mut at: usize, slips: u32) -> Option<usize> {
        let letter_at = |at: usize| self.name.get(at).map(u8::to_ascii_lowercase);
        while let [first, rest @ ..] = word
            && letter_at(at) == Some(*first)
        {
            word = rest;
            at += 1;
        }
        if word.is_empty() && (self.may_stop_anywhere || is_word_boundary(self.name, at)) {
            return Some(at);
        }
        let slips = slips.checked_sub(1)?;
        let has_letter = at < self.name.len();
        let mut furthest = None;
        if let [first, second, rest @ ..] = word
            && letter_at(at) == Some(*second)
            && letter_at(at + 1) == Some(*first)
        {
            furthest = self.end_of(rest, at + 2, slips);
        }
        if let [_added_or_wrong, rest @ ..] = word {
            furthest = furthest.max(self.end_of(rest, at, slips));
            if has_letter {
                furthest = furthest.max(self.end_of(rest, at + 1, slips));
            }
        }
        if has_letter {
            furthest = furthest.max(self.end_of(word, at + 1, slips));
        }
        furthest
    }
}
