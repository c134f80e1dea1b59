//! The filter language: blank-separated terms that must all hold.
//!
//! `word` is a substring, or a subsequence when matching fuzzily; `'word` is always a substring; `^start`, `end$` and
//! `!not` are as in fzf. A term with a capital letter minds case. A number also matches an id of that value.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

use super::Value;
use crate::symbols::parse_id;

#[derive(Clone, Debug, Default)]
pub struct Query {
    terms: Vec<Term>,
}

#[derive(Clone, Debug)]
struct Term {
    text: String,
    minds_case: bool,
    exact: bool,
    at_start: bool,
    at_end: bool,
    negated: bool,
    id: Option<u64>,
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
        self.terms.iter().any(|term| !term.exact)
    }

    /// Each term may hit a different one of `values`.
    pub fn matches(&self, values: &[Value], fuzzy: bool) -> bool {
        self.terms
            .iter()
            .all(|term| values.iter().any(|value| term.hits(value, fuzzy)) != term.negated)
    }

    /// What `matches` would say, where that follows from a row's label and from its `searched_text`.
    pub fn decides(&self, label: &str, all: &str, fuzzy: bool) -> Option<bool> {
        let holds = |term: &Term| !term.negated && term.is_in(label, fuzzy);
        let is_plain =
            |term: &&Term| !(term.negated || term.at_start || term.at_end || term.id.is_some());
        if self.terms.iter().all(holds) {
            return Some(true);
        }
        self.terms
            .iter()
            .filter(is_plain)
            .any(|term| !term.is_in(all, fuzzy))
            .then_some(false)
    }

    /// Higher is better; 0 when the hit is not in this text.
    pub fn score(&self, matcher: &SkimMatcherV2, text: &str) -> i64 {
        let positive = self.terms.iter().filter(|term| !term.negated);
        positive
            .filter_map(|term| matcher.fuzzy_match(text, &term.text))
            .sum()
    }

    /// Which characters of `text` to mark, by their number.
    pub fn marks(&self, text: &str, fuzzy: bool) -> Vec<usize> {
        let mut marks = Vec::new();
        for term in self.terms.iter().filter(|term| !term.negated) {
            if let Some(at) = term.find(text) {
                let first = text[..at].chars().count();
                marks.extend(first..first + term.text.chars().count());
            } else if fuzzy && !term.exact {
                marks.extend(
                    SkimMatcherV2::default()
                        .fuzzy_indices(text, &term.text)
                        .unwrap_or_default()
                        .1,
                );
            }
        }
        marks
    }
}

/// Appends all that a term other than an id can hit in the value, starting with its words.
pub fn searched_text(value: &Value, out: &mut String) {
    out.extend([value.words(), " "]);
    match value {
        Value::Code(code, ..) => out.push_str(code),
        Value::Name(name) if name.symbol() != name.readable() => out.push_str(name.symbol()),
        Value::Position(position) => out.push_str(&position.file),
        Value::Change(change) => change.iter().for_each(|side| searched_text(side, out)),
        Value::List(items) => items.iter().for_each(|item| searched_text(item, out)),
        _ => {}
    }
}

impl Term {
    fn parse(word: &str) -> Option<Self> {
        let (negated, word) = word
            .strip_prefix('!')
            .map_or((false, word), |rest| (true, rest));
        let (quoted, word) = word
            .strip_prefix('\'')
            .map_or((false, word), |rest| (true, rest));
        let (at_start, word) = word
            .strip_prefix('^')
            .map_or((false, word), |rest| (true, rest));
        let (at_end, word) = word
            .strip_suffix('$')
            .map_or((false, word), |rest| (true, rest));
        let id = parse_id(word);
        let (minds_case, exact) = (
            word.chars().any(char::is_uppercase),
            negated || quoted || at_start || at_end,
        );
        (!word.is_empty()).then(|| Term {
            text: word.into(),
            minds_case,
            exact,
            at_start,
            at_end,
            negated,
            id,
        })
    }

    fn hits(&self, value: &Value, fuzzy: bool) -> bool {
        let in_text = |text: &str| self.is_in(text, fuzzy);
        match value {
            Value::Text(text, _) => in_text(text),
            // Whole, or `add` would find every added row.
            Value::Code(code, words, _) => {
                self.text == *code || words.split(' ').any(|word| word == self.text)
            }
            Value::Change(change) => change.iter().any(|side| self.hits(side, fuzzy)),
            Value::Name(name) => {
                // Nearly any few letters occur in order in a mangled name, so that is searched exactly.
                let is_mangled = !std::ptr::eq(name.symbol(), name.readable());
                in_text(name.readable()) || (is_mangled && self.find(name.symbol()).is_some())
            }
            Value::Position(position) => self.find(&position.file).is_some(),
            // People type the first few digits of a long id.
            Value::Id(id) => self.id.is_some_and(|wanted| {
                wanted == *id || (wanted > 999 && id.to_string().starts_with(&self.text))
            }),
            Value::List(items) => items.iter().any(|item| self.hits(item, fuzzy)),
            _ => false,
        }
    }

    fn is_in(&self, text: &str, fuzzy: bool) -> bool {
        if fuzzy && !self.exact {
            self.is_subsequence(text)
        } else {
            self.find(text).is_some()
        }
    }

    /// The byte offset of the term in `text`.
    fn find(&self, text: &str) -> Option<usize> {
        let (bytes, needle) = (text.as_bytes(), self.text.as_bytes());
        let is_at = |at: &usize| {
            let there = bytes.get(*at..at + needle.len());
            there.is_some_and(|there| {
                if self.minds_case {
                    there == needle
                } else {
                    there.eq_ignore_ascii_case(needle)
                }
            })
        };
        if self.at_end {
            // `name$` should find a function although its parameters follow.
            let ends = [Some(bytes.len()), text.find('(')].into_iter().flatten();
            return ends
                .filter_map(|end| end.checked_sub(needle.len()))
                .filter(|&at| at == 0 || !self.at_start)
                .find(is_at);
        }
        if self.at_start {
            return Some(0).filter(is_at);
        }
        memchr::memchr2_iter(needle[0], self.other_case(needle[0]), bytes).find(is_at)
    }

    fn is_subsequence(&self, text: &str) -> bool {
        let next = |from: usize, byte: u8| {
            memchr::memchr2(byte, self.other_case(byte), &text.as_bytes()[from..])
                .map(|at| from + at + 1)
        };
        self.text.bytes().try_fold(0, next).is_some()
    }

    fn other_case(&self, byte: u8) -> u8 {
        if self.minds_case {
            byte
        } else {
            byte.to_ascii_uppercase()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbols::Name;

    fn hits(query: &str, fuzzy: bool) -> bool {
        let (query, values) = (
            Query::parse(query),
            [
                Name::new("_ZN5State7GetNodeEi").into(),
                Value::Id(u64::MAX - 1),
            ],
        );
        let (is_hit, mut all) = (query.matches(&values, fuzzy), String::new());
        values
            .iter()
            .for_each(|value| searched_text(value, &mut all));
        assert_ne!(query.decides(values[0].words(), &all, fuzzy), Some(!is_hit));
        is_hit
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
