//! The language of filters and searches: blank-separated terms that must all hold.
//!
//! | Term     | Finds                                               |
//! | -------- | --------------------------------------------------- |
//! | `word`   | a substring, or a subsequence when matching fuzzily |
//! | `'word`  | a substring, even when matching fuzzily             |
//! | `^start` | a text that starts so                               |
//! | `end$`   | a text that ends so                                 |
//! | `!word`  | a row that does not have the substring              |
//!
//! These are as in fzf. A term with a capital letter minds case. A number also matches an id of that value.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

use super::Value;
use crate::symbols::{Name, parse_id};

/// The least number that is also taken as the start of a longer id. Fewer digits would match ids by chance.
const LEAST_ID_PREFIX: u64 = 1000;

/// A parsed filter or search.
///
/// Where a method takes `fuzzy`, that lets a plain term match as a subsequence, so that `sgn` finds `State::GetNode`.
#[derive(Clone, Debug, Default)]
pub struct Query {
    terms: Vec<Term>,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        Query {
            terms: text.split_whitespace().filter_map(Term::parse).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Whether matching fuzzily could find more.
    pub fn can_be_fuzzy(&self) -> bool {
        self.terms.iter().any(|term| term.can_be_fuzzy)
    }

    /// Whether a row with these cells passes. Each term may hit a different one of them.
    pub fn matches(&self, values: &[Value], fuzzy: bool) -> bool {
        self.terms.iter().all(|term| term.holds_for(values, fuzzy))
    }

    /// The characters of `text` to highlight as hits. The numbers count characters, not bytes.
    pub fn marks(&self, text: &str, fuzzy: bool) -> Vec<usize> {
        let mut marks = Vec::new();
        for term in self.positive_terms() {
            if let Some(offset) = term.find(text) {
                let first = text[..offset].chars().count();
                let length = term.text.chars().count();
                marks.extend(first..first + length);
            } else if fuzzy && term.can_be_fuzzy {
                let matcher = SkimMatcherV2::default();
                if let Some((_score, indices)) = matcher.fuzzy_indices(text, &term.text) {
                    marks.extend(indices);
                }
            }
        }
        marks
    }

    fn positive_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.is_negated)
    }
}

/// Appends to `out` all the text that a term can hit in `value`, starting with its words. Ids are left out.
pub fn searched_text(value: &Value, out: &mut String) {
    out.push_str(value.words());
    out.push(' ');
    match value {
        Value::Code(code, ..) => out.push_str(code),
        Value::Name(name) if name.symbol() != name.readable() => out.push_str(name.symbol()),
        Value::Position(position) => out.push_str(&position.file),
        Value::Change(sides) => {
            for side in sides.iter() {
                searched_text(side, out);
            }
        }
        Value::List(items) => {
            for item in items {
                searched_text(item, out);
            }
        }
        _ => {}
    }
}

/// One word of a query.
#[derive(Clone, Debug)]
pub struct Term {
    /// The word without its operators. It is never empty.
    pub text: String,
    minds_case: bool,
    /// Whether the word had no operator. Only then may it match as a subsequence.
    pub can_be_fuzzy: bool,
    at_start: bool,
    at_end: bool,
    pub is_negated: bool,
    /// The value of `text`, if that is a number.
    pub id: Option<u64>,
}

impl Term {
    /// Reads one word of a query. Operators alone, as while the user is still typing, make no term.
    pub fn parse(word: &str) -> Option<Self> {
        let mut text = word;
        let is_negated = take_prefix(&mut text, '!');
        let is_quoted = take_prefix(&mut text, '\'');
        let at_start = take_prefix(&mut text, '^');
        let at_end = take_suffix(&mut text, '$');
        if text.is_empty() {
            return None;
        }
        Some(Term {
            text: text.to_owned(),
            minds_case: text.chars().any(char::is_uppercase),
            can_be_fuzzy: !(is_negated || is_quoted || at_start || at_end),
            at_start,
            at_end,
            is_negated,
            id: parse_id(text),
        })
    }

    /// Whether a row with these cells passes this term.
    fn holds_for(&self, values: &[Value], fuzzy: bool) -> bool {
        let is_hit = values.iter().any(|value| self.hits(value, fuzzy));
        if self.is_negated { !is_hit } else { is_hit }
    }

    /// Whether the term is found in one cell, regardless of its negation.
    fn hits(&self, value: &Value, fuzzy: bool) -> bool {
        match value {
            Value::Text(text, _) => self.is_in(text, fuzzy),
            // Only whole words count, or `add` would find every added row.
            Value::Code(code, words, _) => {
                self.text == *code || words.split(' ').any(|word| word == self.text)
            }
            Value::Change(sides) => sides.iter().any(|side| self.hits(side, fuzzy)),
            Value::Name(name) => self.hits_name(name, fuzzy),
            Value::Position(position) => self.find(&position.file).is_some(),
            Value::Id(id) => self.hits_id(*id),
            Value::List(items) => items.iter().any(|item| self.hits(item, fuzzy)),
            _ => false,
        }
    }

    fn hits_name(&self, name: &Name, fuzzy: bool) -> bool {
        if self.is_in(name.readable(), fuzzy) {
            return true;
        }
        // A symbol that is not mangled is the very string that has just been searched.
        let is_mangled = !std::ptr::eq(name.symbol(), name.readable());
        // Nearly any few letters occur in order in a mangled name, so that is never searched fuzzily.
        is_mangled && self.find(name.symbol()).is_some()
    }

    pub fn hits_id(&self, id: u64) -> bool {
        let Some(wanted) = self.id else {
            return false;
        };
        // People type the first few digits of a long id.
        wanted == id || (wanted >= LEAST_ID_PREFIX && id.to_string().starts_with(&self.text))
    }

    fn is_in(&self, text: &str, fuzzy: bool) -> bool {
        if fuzzy && self.can_be_fuzzy {
            self.is_subsequence_of(text)
        } else {
            self.find(text).is_some()
        }
    }

    /// The byte offset at which the term is a substring of `text`, as far as `^` and `$` allow.
    pub fn find(&self, text: &str) -> Option<usize> {
        if self.at_end {
            if let Some(start) = self.find_ending_at(text, text.len()) {
                return Some(start);
            }
            // `name$` should find a function although its parameters follow.
            let parameters_start = text.find('(')?;
            return self.find_ending_at(text, parameters_start);
        }
        if self.at_start {
            return self.is_at(text, 0).then_some(0);
        }
        let first = self.text.as_bytes()[0];
        let mut candidates = memchr::memchr2_iter(first, self.other_case(first), text.as_bytes());
        candidates.find(|&start| self.is_at(text, start))
    }

    /// The byte offset at which the term starts in `text`, if it ends at `end`.
    fn find_ending_at(&self, text: &str, end: usize) -> Option<usize> {
        let start = end.checked_sub(self.text.len())?;
        if self.at_start && start > 0 {
            return None;
        }
        self.is_at(text, start).then_some(start)
    }

    /// Whether `text` has the term at the byte offset `start`.
    fn is_at(&self, text: &str, start: usize) -> bool {
        let needle = self.text.as_bytes();
        let Some(candidate) = text.as_bytes().get(start..start + needle.len()) else {
            return false;
        };
        if self.minds_case {
            candidate == needle
        } else {
            candidate.eq_ignore_ascii_case(needle)
        }
    }

    /// Whether `text` has the term's bytes in order, with anything between them.
    pub fn is_subsequence_of(&self, text: &str) -> bool {
        let mut rest = text.as_bytes();
        for byte in self.text.bytes() {
            let Some(offset) = memchr::memchr2(byte, self.other_case(byte), rest) else {
                return false;
            };
            rest = &rest[offset + 1..];
        }
        true
    }

    /// The second byte that matches `byte` of the term. A term that ignores case is all in lower case.
    fn other_case(&self, byte: u8) -> u8 {
        if self.minds_case {
            byte
        } else {
            byte.to_ascii_uppercase()
        }
    }
}

/// Removes `operator` from the start of `text`, and returns whether it was there.
fn take_prefix(text: &mut &str, operator: char) -> bool {
    let Some(rest) = text.strip_prefix(operator) else {
        return false;
    };
    *text = rest;
    true
}

/// Removes `operator` from the end of `text`, and returns whether it was there.
fn take_suffix(text: &mut &str, operator: char) -> bool {
    let Some(rest) = text.strip_suffix(operator) else {
        return false;
    };
    *text = rest;
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(query: &str, fuzzy: bool) -> bool {
        let query = Query::parse(query);
        let values = [
            Name::new("_ZN5State7GetNodeEi").into(),
            Value::Id(u64::MAX - 1),
        ];
        query.matches(&values, fuzzy)
    }

    #[test]
    fn terms_follow_fzf() {
        for query in [
            "getnode",
            "GetNode",
            "^state node$",
            "(int)$",
            "!edge",
            "'State::",
            "_ZN5State",
            "",
            "!",
        ] {
            assert!(hits(query, false), "{query}");
        }
        for query in ["GETNODE", "^node", "state$", "!node", "sgn", "node edge"] {
            assert!(!hits(query, false), "{query}");
        }
        assert!(hits("sgn", true));
        assert!(!hits("'sgn", true));
    }

    #[test]
    fn ids_are_found_in_decimal_signed_and_hex() {
        for query in ["18446744073709551614", "-2", "0xFFFFFFFFFFFFFFFE", "184467"] {
            assert!(hits(query, false), "{query}");
        }
        assert!(!hits("-3", false));
    }

    #[test]
    fn marks_count_characters() {
        assert_eq!(Query::parse("e(").marks("größe(int)", false), [4, 5]);
        assert_eq!(Query::parse("gn").marks("GetNode", true), [0, 3]);
    }
}
