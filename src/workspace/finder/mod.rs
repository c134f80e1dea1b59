//! The finder: one hit for each function, file, header, timer or id that a query may mean.
//!
//! `things` gathers what can be found from the views of all panes. `pattern` says how well a query matches one name,
//! `candidates` ranks a list of names by that, and `lines` knows what stands at a line of a source file. `hits` is what
//! a presenter gets.
//!
//! Any other list is searched in the same way by collecting [`Candidate`]s into [`Candidates`], and ranking those with a
//! [`Pattern`].

mod candidates;
mod hits;
mod letters;
mod lines;
mod pattern;
#[cfg(test)]
mod tests;
mod things;
mod typo;

use std::sync::Arc;

pub use self::candidates::{Candidate, Candidates, Standing};
pub use self::hits::{Hit, Hits};
use self::lines::LineIndex;
pub use self::pattern::Pattern;
use self::things::{ThingId, Things};
use crate::id::Id;
use crate::task::Cancel;
use crate::view::NamedPane;

/// Everything that can be found.
pub struct SearchIndex {
    things: Arc<Things>,
    /// One for each thing, in their order.
    candidates: Candidates,
    lines: LineIndex,
}

impl SearchIndex {
    /// Builds every view that is indexed or on the function page. The first of `panes` is the Overview.
    pub fn new(panes: &[NamedPane]) -> Self {
        let things = Things::gather(panes);
        let (candidates, lines) = rayon::join(|| things.candidates(), || LineIndex::new(&things));
        SearchIndex {
            things: Arc::new(things),
            candidates,
            lines,
        }
    }

    /// Finds the things that match `text`, and keeps the best `most` of them, or all.
    pub fn search(&self, text: &str, most: Option<usize>, cancel: &Cancel) -> Hits {
        let mut at_line = None;
        let mut words = Vec::new();
        for word in text.split_whitespace() {
            match self.lines.things_at(word) {
                Some(things) => at_line = Some(things),
                None => words.push(word),
            }
        }
        let query = Pattern::parse(&words.join(" "));
        let most = most.unwrap_or(usize::MAX);
        let ranked = match at_line {
            Some(things) => self.candidates.rank_among(&query, &things, most),
            None => self.candidates.rank(&query, most, cancel),
        };
        let hit = |&index: &usize| Hit::new(&self.things, ThingId::from_index(index));
        Hits {
            best: ranked.best.iter().map(hit).collect(),
            count: ranked.count,
            query,
        }
    }
}
