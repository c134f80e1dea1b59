//! Decides which spellings are of one function.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mentions::{Mention, Mentions, Shelf, Spelling};
use super::statics;
use crate::symbols::{Identity, Name, without_clone_suffix};
use crate::view::RowPosition;

#[derive(Clone)]
pub struct Function {
    /// The most exact first.
    pub spellings: Vec<Name>,
    pub identity: Arc<Identity>,
    pub file: Option<Arc<str>>,
    /// Another file defines a function with the same symbol.
    pub has_namesakes: bool,
    pub mentions: Vec<Mention>,
}

impl Function {
    pub fn name(&self) -> &Name {
        &self.spellings[0]
    }

    pub fn reference(&self) -> String {
        let file = self.file.as_ref().filter(|_| self.has_namesakes);
        file.map_or(String::new(), |file| format!("{file}:")) + self.name().symbol()
    }
}

pub fn functions(mentions: &Mentions, keeps: impl Fn(&Name) -> bool + Sync) -> Vec<Function> {
    let kept = mentions
        .spellings
        .par_iter()
        .filter(|spelling| keeps(&spelling.name));
    let mut known: Vec<_> = kept
        .map(|spelling| (Arc::new(Identity::of(&spelling.name)), spelling))
        .collect();
    known.par_sort_by(|(a, one), (b, other)| {
        let vagueness = |identity: &Identity, Spelling { name, .. }: &Spelling| {
            (
                identity.exact.is_none(),
                !identity.has_parameters(),
                without_clone_suffix(name.symbol()) != name.symbol(),
            )
        };
        a.base
            .cmp(&b.base)
            .then_with(|| vagueness(a, one).cmp(&vagueness(b, other)))
    });
    let split = |function| statics::split(function, &mentions.shelves);
    let namesakes = known.par_chunk_by(|a, b| a.0.base == b.0.base);
    namesakes
        .flat_map_iter(|namesakes| {
            overloads(namesakes, &mentions.shelves)
                .into_iter()
                .flat_map(split)
        })
        .collect()
}

/// Each spelling goes to the function that it agrees with best, and to all of them if several are as good.
fn overloads(namesakes: &[(Arc<Identity>, &Spelling)], shelves: &[Shelf]) -> Vec<Function> {
    let defining = |mentions: &[Mention]| {
        let defines = |mention: &&Mention| {
            !mention.is_shared
                && shelves[mention.shelf].page_section.row_position == RowPosition::Definition
        };
        mentions
            .iter()
            .filter(defines)
            .fold(0u64, |set, mention| set | 1 << mention.shelf)
    };
    let (mut functions, mut by_spelling) = (
        Vec::<Function>::new(),
        FxHashMap::<&str, Vec<usize>>::default(),
    );
    // For each function, the shelves that hold a definition of it.
    let mut definitions = Vec::<u64>::new();
    for (identity, Spelling { name, mentions }) in namesakes {
        let own = defining(mentions);
        let owners = by_spelling.entry(
            identity
                .exact
                .as_deref()
                .unwrap_or(without_clone_suffix(name.symbol())),
        );
        let owners = owners.or_insert_with(|| {
            // What one list has as two definitions is two functions, such as C's `parse` and C++'s.
            let rivals = (0..functions.len())
                .filter(|&index| identity.exact.is_none() && definitions[index] & own == 0);
            let scores: Vec<_> = rivals
                .filter_map(|index| Some((functions[index].identity.agreement(identity)?, index)))
                .collect();
            let best = scores.iter().map(|score| score.0).max();
            scores
                .into_iter()
                .filter(|score| Some(score.0) == best)
                .map(|score| score.1)
                .collect()
        });
        if owners.is_empty() {
            owners.push(functions.len());
            let (spellings, file, mentions) = Default::default();
            functions.push(Function {
                spellings,
                identity: identity.clone(),
                file,
                has_namesakes: false,
                mentions,
            });
            definitions.push(0);
        }
        for &owner in owners.iter() {
            functions[owner].spellings.push(name.clone());
            functions[owner]
                .mentions
                .extend(mentions.iter().map(|&mention| Mention {
                    is_shared: owners.len() > 1,
                    ..mention
                }));
            definitions[owner] |= if owners.len() == 1 { own } else { 0 };
        }
    }
    functions
}
