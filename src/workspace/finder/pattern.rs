//! How well a query matches one name.
//!
//! The words of a query may come in any order, and each must match. They take the operators of a filter. A word without
//! one may also be misspelt, or be only some letters of the name.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;

use super::letters::LetterSet;
use super::typo::{self, is_word_boundary};
use crate::symbols::split_file;
use crate::view::Term;

/// The matcher fills a table of the word's length by the name's. Beyond this many cells it scores more roughly.
const MOST_MATCHER_CELLS: usize = 1 << 16;
/// A shorter word with a slip is no likelier than an abbreviation: `rsrv` may be `rsrc` or `reserve`.
const LEAST_SURE_TYPO: usize = 5;

/// What a thing is found by.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// As it is shown: `void ns::Index<int>::add(Note)`.
    pub label: &'a str,
    /// Without any types: `ns::Index::add`.
    pub path: &'a str,
    /// The end of `path`: `add`.
    pub own: &'a str,
    /// Other text, such as its file.
    pub also: &'a str,
    /// Its mangled names, with blanks between them.
    pub symbols: &'a str,
    pub ids: &'a [u64],
    /// The letters of all that text.
    pub letters: &'a LetterSet,
}

/// How freely a query was read. Of all matches, only those of the strictest reading are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Literal,
    /// With a slip, or in another case.
    Misspelt,
    /// Some letters of the qualified name, from the start of one of its words.
    Abbreviated,
    /// Letters in order anywhere in the label.
    Scattered,
}

/// Where a word matches, with what that costs in the ranking.
#[derive(Clone, Copy)]
enum Spot {
    WholeName = 0,
    StartOfOwnName = 2,
    WordOfOwnName = 3,
    WithinOwnName = 5,
    WordOfScope = 8,
    WithinScope = 10,
    /// In the parameters, the template arguments, the file or the symbol.
    Elsewhere = 24,
}

/// What each slip adds to the cost.
const SLIP_COST: u32 = 4;

/// How well a query matches a name. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub reading: Reading,
    /// The words leave some of the thing's own name out.
    is_partial: bool,
    cost: u32,
}

/// How one word matches a name.
struct WordFit {
    reading: Reading,
    spot: Spot,
    slips: u32,
    /// How many letters of the thing's own name it accounts for.
    covered: usize,
}

/// A parsed query of the finder.
#[derive(Clone, Default)]
pub struct Pattern {
    words: Vec<Word>,
}

/// One word of a query.
#[derive(Clone)]
struct Word {
    term: Term,
    /// The same in lower case, for the freer readings. A word with an operator has none.
    caseless: Option<Term>,
    letters: LetterSet,
    /// Letters alone occur in mangled names by chance, so only a word with something else is looked for there.
    may_be_mangled: bool,
}

impl Pattern {
    pub fn parse(text: &str) -> Self {
        let mut words = Vec::new();
        for word in text.split_whitespace() {
            // `index.cpp:add` is two words, and so is `index.cpp:` while the line is being typed.
            let (file, name) = split_file(word);
            words.extend(file.and_then(Word::parse));
            words.extend(Word::parse(name));
        }
        Pattern { words }
    }

    /// Whether a freer reading could find more than the literal one.
    pub(super) fn can_be_read_freely(&self) -> bool {
        self.words.iter().any(|word| word.caseless.is_some())
    }

    /// Whether it asks for anything, and does not only rule things out.
    pub(super) fn asks_for_something(&self) -> bool {
        self.wanted_words().next().is_some()
    }

    fn wanted_words(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| !word.term.is_negated)
    }

    /// How well it matches, if it does. Unless `is_free`, only the literal reading is tried.
    pub(super) fn fit(&self, names: &Names, is_free: bool) -> Option<Fit> {
        let mut reading = Reading::Literal;
        let mut cost = 0;
        let mut covered = 0;
        for word in &self.words {
            let literal = word.literal_fit(&word.term, names);
            if word.term.is_negated {
                if literal.is_some() {
                    return None;
                }
                continue;
            }
            let fit = match literal {
                Some(fit) => fit,
                None if is_free => word.free_fit(names)?,
                None => return None,
            };
            reading = reading.max(fit.reading);
            cost += fit.spot as u32 + fit.slips * SLIP_COST;
            covered += fit.covered;
        }
        Some(Fit {
            reading,
            is_partial: covered == 0 || covered < count_letters(names.own),
            cost,
        })
    }

    /// How well the letters of an abbreviation fall on the words of a name. Higher is better.
    pub(super) fn score(&self, matcher: &SkimMatcherV2, names: &Names) -> i64 {
        let mut score = 0;
        for term in self.words.iter().filter_map(|word| word.caseless.as_ref()) {
            let mut texts = [names.own, names.path, names.label].into_iter();
            let of_word = texts.find_map(|text| matcher.fuzzy_match(text, &term.text));
            score += of_word.unwrap_or(0);
        }
        score
    }

    /// The characters of `text` to highlight as hits. The numbers count characters, not bytes.
    pub fn marks(&self, text: &str) -> Vec<usize> {
        self.wanted_words()
            .flat_map(|word| word.marks(text))
            .collect()
    }
}

/// The matcher that scores abbreviations.
pub fn abbreviation_matcher() -> SkimMatcherV2 {
    SkimMatcherV2::default()
        .ignore_case()
        .element_limit(MOST_MATCHER_CELLS)
}

impl Word {
    fn parse(text: &str) -> Option<Self> {
        let term = Term::parse(text)?;
        // A number is an id, and one that is nearly right is another id.
        let is_plain = term.can_be_fuzzy && term.id.is_none();
        Some(Word {
            caseless: Term::parse(&text.to_ascii_lowercase()).filter(|_| is_plain),
            letters: LetterSet::of(&term.text),
            may_be_mangled: !term.text.chars().all(char::is_alphabetic),
            term,
        })
    }

    /// Where `term`, which is this word in some case, is a substring or an id.
    fn literal_fit(&self, term: &Term, names: &Names) -> Option<WordFit> {
        if term.id.is_some() && names.ids.iter().any(|&id| term.hits_id(id)) {
            return Some(WordFit::whole(names));
        }
        if !self.letters.may_be_within(names.letters) {
            return None;
        }
        if let Some(start) = term.find(names.own) {
            let start = names.own_start() + start;
            return Some(WordFit::in_path(names, start, start + term.text.len()));
        }
        if let Some(start) = term.find(names.path) {
            return Some(WordFit::in_path(names, start, start + term.text.len()));
        }
        let symbols = if self.may_be_mangled {
            names.symbols
        } else {
            ""
        };
        let others = [names.label, names.also].into_iter();
        let mut others = others.chain(symbols.split_terminator(' '));
        let text = others.find(|text| term.find(text).is_some())?;
        if text.len() == term.text.len() && text != names.also {
            return Some(WordFit::whole(names));
        }
        Some(WordFit::at(Spot::Elsewhere, Reading::Literal))
    }

    fn free_fit(&self, names: &Names) -> Option<WordFit> {
        let term = self.caseless.as_ref()?;
        let missing = self.letters.count_missing_from(names.letters);
        if missing > typo::slips_allowed(&term.text) {
            return None;
        }
        if term.text != self.term.text
            && let Some(fit) = self.literal_fit(term, names)
        {
            let reading = Reading::Misspelt;
            return Some(WordFit { reading, ..fit });
        }
        if let Some(typo) = typo::find(&term.text, names.path) {
            let is_sure = term.text.len() >= LEAST_SURE_TYPO;
            return Some(WordFit {
                reading: if is_sure {
                    Reading::Misspelt
                } else {
                    Reading::Abbreviated
                },
                slips: typo.slips,
                ..WordFit::in_path(names, typo.range.start, typo.range.end)
            });
        }
        if missing > 0 {
            return None;
        }
        if let Some(start) = abbreviation_start(term, names.own) {
            let spot = match start {
                0 => Spot::StartOfOwnName,
                _ => Spot::WordOfOwnName,
            };
            return Some(WordFit::at(spot, Reading::Abbreviated));
        }
        if abbreviation_start(term, names.path).is_some() {
            return Some(WordFit::at(Spot::WordOfScope, Reading::Abbreviated));
        }
        let is_scattered = term.is_subsequence_of(names.label);
        is_scattered.then_some(WordFit::at(Spot::Elsewhere, Reading::Scattered))
    }

    fn marks(&self, text: &str) -> Vec<usize> {
        let characters_in = |start: usize, end: usize| {
            let offsets = text.char_indices().map(|(offset, _)| offset).enumerate();
            let within = offsets.filter(|(_, offset)| (start..end).contains(offset));
            within.map(|(index, _)| index).collect()
        };
        let mut terms = std::iter::once(&self.term).chain(&self.caseless);
        // The thing's own name counts most in the ranking, so a match there is the one to show.
        let before_parameters = text.split('(').next().unwrap_or(text);
        let own_start = before_parameters.rfind("::").map_or(0, |at| at + 2);
        let find = |term: &Term| match term.find(&before_parameters[own_start..]) {
            Some(start) => Some(own_start + start),
            None => term.find(text),
        };
        if let Some(start) = terms.find_map(find) {
            return characters_in(start, start + self.term.text.len());
        }
        let Some(term) = &self.caseless else {
            return Vec::new();
        };
        if let Some(typo) = typo::find(&term.text, text) {
            return characters_in(typo.range.start, typo.range.end);
        }
        match abbreviation_matcher().fuzzy_indices(text, &term.text) {
            Some((_score, indices)) => indices,
            None => Vec::new(),
        }
    }
}

/// The offset of the first word of `text` from which on it has the term's letters in order.
fn abbreviation_start(term: &Term, text: &str) -> Option<usize> {
    let first = term.text.as_bytes()[0];
    let bytes = text.as_bytes();
    let mut starts = memchr::memchr2_iter(first, first.to_ascii_uppercase(), bytes);
    let start = starts.find(|&start| is_word_boundary(bytes, start))?;
    term.is_subsequence_of(&text[start..]).then_some(start)
}

fn count_letters(text: impl AsRef<[u8]>) -> usize {
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    text.as_ref().iter().filter(is_letter).count()
}

impl Names<'_> {
    /// The offset of the thing's own name within its path.
    fn own_start(&self) -> usize {
        self.path.len() - self.own.len()
    }
}

impl WordFit {
    fn at(spot: Spot, reading: Reading) -> Self {
        WordFit {
            reading,
            spot,
            slips: 0,
            covered: 0,
        }
    }

    fn whole(names: &Names) -> Self {
        WordFit {
            covered: names.own.len().max(1),
            ..WordFit::at(Spot::WholeName, Reading::Literal)
        }
    }

    /// The fit of a word that is these bytes of the path.
    fn in_path(names: &Names, start: usize, end: usize) -> Self {
        let path = names.path.as_bytes();
        let own_start = names.own_start();
        let starts_word = is_word_boundary(path, start);
        if end <= own_start {
            let spot = if starts_word {
                Spot::WordOfScope
            } else {
                Spot::WithinScope
            };
            return WordFit::at(spot, Reading::Literal);
        }
        let spot = if !starts_word {
            Spot::WithinOwnName
        } else if start > own_start {
            Spot::WordOfOwnName
        } else if end < path.len() {
            Spot::StartOfOwnName
        } else {
            return WordFit::whole(names);
        };
        WordFit {
            covered: count_letters(&path[start.max(own_start)..end]),
            ..WordFit::at(spot, Reading::Literal)
        }
    }
}
