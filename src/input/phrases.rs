//! The search for many phrases in one pass over a text.

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::{memchr, memrchr};

/// A list of phrases, prepared for searching.
pub struct Phrases(AhoCorasick);

/// The first phrase of a line.
pub struct PhraseHit<'a> {
    /// The phrase's index in its list.
    pub phrase: usize,
    pub line: &'a str,
    /// Where in the line the phrase starts.
    pub start: usize,
}

impl Phrases {
    pub fn new<'a>(phrases: impl Iterator<Item = &'a str>) -> Self {
        // Only this kind of match gets the vectorised search.
        let built = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(phrases);
        Phrases(built.expect("a few short phrases are within every limit"))
    }

    /// A hit for each line that holds a phrase, found without visiting the other lines.
    pub fn in_lines<'a>(&'a self, text: &'a str) -> impl Iterator<Item = PhraseHit<'a>> {
        let mut rest = text;
        std::iter::from_fn(move || {
            let found = self.0.find(rest)?;
            let (before, after) = rest.as_bytes().split_at(found.start());
            let line_start = memrchr(b'\n', before).map_or(0, |end| end + 1);
            let line_end = found.start() + memchr(b'\n', after).unwrap_or(after.len());
            let line = &rest[line_start..line_end];
            rest = &rest[line_end..];
            Some(PhraseHit {
                phrase: found.pattern().as_usize(),
                line,
                start: found.start() - line_start,
            })
        })
    }
}
