//! The search for many phrases in one pass over a text.

use aho_corasick::{AhoCorasick, Input, MatchKind};
use memchr::{memchr, memrchr};

/// Words that are on nearly every line of some large files, such as profiles.
///
/// The vectorised search stops wherever a phrase's first four bytes are, so a phrase is searched for without such a lead.
const COMMON_LEADS: [&str; 4] = ["Offset", "Inline", "inline", "stack"];

/// A list of phrases, prepared for searching.
pub struct Phrases {
    /// Finds what follows each phrase's lead.
    search: AhoCorasick,
    /// For each phrase, the common word that it starts with, or nothing.
    leads: Vec<&'static str>,
}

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
        let (leads, rests): (Vec<_>, Vec<_>) = phrases.map(split_lead).unzip();
        // Only this kind of match gets the vectorised search.
        let built = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(rests);
        let search = built.expect("a few short phrases are within every limit");
        Phrases { search, leads }
    }

    /// The index of the first phrase in `text`, and where it starts.
    fn find(&self, text: &str) -> Option<(usize, usize)> {
        let mut from = 0;
        loop {
            let found = self.search.find(Input::new(text).range(from..))?;
            let phrase = found.pattern().as_usize();
            if let Some(before) = text[..found.start()].strip_suffix(self.leads[phrase]) {
                return Some((phrase, before.len()));
            }
            from = found.start() + 1;
        }
    }

    /// A hit for each line that holds a phrase, found without visiting the other lines.
    pub fn in_lines<'a>(&'a self, text: &'a str) -> impl Iterator<Item = PhraseHit<'a>> {
        let mut rest = text;
        std::iter::from_fn(move || {
            let (phrase, start) = self.find(rest)?;
            let (before, after) = rest.as_bytes().split_at(start);
            let line_start = memrchr(b'\n', before).map_or(0, |end| end + 1);
            let line_end = start + memchr(b'\n', after).unwrap_or(after.len());
            let line = &rest[line_start..line_end];
            rest = &rest[line_end..];
            Some(PhraseHit {
                phrase,
                line,
                start: start - line_start,
            })
        })
    }
}

/// The common word that a phrase starts with, or nothing, and the rest of the phrase.
fn split_lead(phrase: &str) -> (&'static str, &str) {
    for lead in COMMON_LEADS {
        if let Some(rest) = phrase.strip_prefix(lead) {
            return (lead, rest);
        }
    }
    ("", phrase)
}

#[cfg(test)]
mod tests {
    use super::Phrases;

    #[test]
    fn a_phrase_is_found_only_with_its_lead() {
        let phrases = Phrases::new(["Inlines into ", "into x"].into_iter());
        let text = "moves into y\n> Inlines into y\nmoves into x";
        let hits = phrases.in_lines(text).map(|hit| (hit.phrase, hit.start));
        assert_eq!(hits.collect::<Vec<_>>(), [(0, 2), (1, 6)]);
    }
}
