//! Decides which spellings are of one function.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::joined::JoinedFunction;
use super::mentions::{Mention, Mentions, SectionViews, Spelling};
use super::statics;
use crate::id::Id;
use crate::symbols::{Identity, Name, is_dotnet_name, without_clone_suffix};

/// Joins the spellings that are wanted into functions, in the order of their base names.
pub fn functions(
    mentions: &Mentions,
    is_wanted: impl Fn(&Name) -> bool + Sync,
) -> Vec<JoinedFunction> {
    let sections = &mentions.sections;
    let mut parsed: Vec<ParsedSpelling> = mentions
        .spellings
        .par_iter()
        .filter(|spelling| is_wanted(&spelling.name))
        .map(ParsedSpelling::new)
        .collect();
    parsed.par_sort_by(ParsedSpelling::compare);
    parsed
        .par_chunk_by(|a, b| a.identity.base == b.identity.base)
        .flat_map_iter(|namesakes| {
            let overloads = join_overloads(namesakes, sections).into_iter();
            overloads.flat_map(|function| statics::split(function, sections))
        })
        .collect()
}

/// A spelling, with what its name says of the function.
struct ParsedSpelling<'a> {
    spelling: &'a Spelling,
    identity: Arc<Identity>,
    vagueness: Vagueness,
}

/// How little a spelling says of its function, the weightiest field first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Vagueness {
    lacks_exact_name: bool,
    lacks_parameters: bool,
    is_clone: bool,
}

impl<'a> ParsedSpelling<'a> {
    fn new(spelling: &'a Spelling) -> Self {
        let identity = Identity::of(&spelling.name);
        let symbol = spelling.name.symbol();
        let vagueness = Vagueness {
            lacks_exact_name: identity.exact.is_none(),
            lacks_parameters: !identity.has_parameters(),
            is_clone: without_clone_suffix(symbol) != symbol,
        };
        ParsedSpelling {
            spelling,
            identity: Arc::new(identity),
            vagueness,
        }
    }

    /// Orders spellings by their base names, and those of one base name with the most exact first.
    fn compare(&self, other: &Self) -> Ordering {
        let by_base = self.identity.base.cmp(&other.identity.base);
        by_base.then_with(|| self.vagueness.cmp(&other.vagueness))
    }

    /// Whether it is `Class:Method(...)`. The rules for the types of C++ would make one function of its overloads.
    fn is_of_dotnet(&self) -> bool {
        self.identity.has_parameters() && is_dotnet_name(&self.identity.base)
    }

    /// The name that it shares with the function's clones and variants.
    fn original_name(&self) -> &str {
        match &self.identity.exact {
            Some(exact) => exact,
            None => without_clone_suffix(self.spelling.name.symbol()),
        }
    }

    fn defining_sections(&self, sections: &SectionViews) -> SectionSet {
        let mut set = 0;
        for mention in &self.spelling.mentions {
            if mention.is_definition(sections) {
                set |= 1 << mention.section.index();
            }
        }
        set
    }
}

/// A set of sections, with a bit for each. The subjects declare far fewer than 64.
type SectionSet = u64;

/// One of the functions of a base name, while spellings are added to it.
struct Overload {
    function: JoinedFunction,
    /// The sections that hold a definition of it.
    defined_in: SectionSet,
}

impl Overload {
    fn new(identity: &Arc<Identity>) -> Self {
        let function = JoinedFunction {
            spellings: Vec::new(),
            identity: identity.clone(),
            file: None,
            has_namesakes: false,
            mentions: Vec::new(),
        };
        Overload {
            function,
            defined_in: 0,
        }
    }
}

/// Makes functions of the spellings of one base name, which come with the most exact first.
///
/// Each spelling goes to the function that it agrees with best, and to all of them if several are as good.
fn join_overloads(namesakes: &[ParsedSpelling], sections: &SectionViews) -> Vec<JoinedFunction> {
    let mut overloads = Vec::<Overload>::new();
    let mut owners_by_name = FxHashMap::<&str, Vec<usize>>::default();
    owners_by_name.reserve(namesakes.len());
    // A template can have thousands of instances in one list, which need not be held against each other.
    let mut all_defined_in = SectionSet::MAX;
    for parsed in namesakes {
        let defined_in = parsed.defining_sections(sections);
        let owners = owners_by_name
            .entry(parsed.original_name())
            .or_insert_with(|| {
                if parsed.is_of_dotnet() || all_defined_in & defined_in != 0 {
                    return Vec::new();
                }
                best_agreeing(&overloads, &parsed.identity, defined_in)
            });
        if owners.is_empty() {
            owners.push(overloads.len());
            overloads.push(Overload::new(&parsed.identity));
            all_defined_in &= defined_in;
        }
        let is_shared = owners.len() > 1;
        let Spelling { name, mentions } = parsed.spelling;
        for &owner in owners.iter() {
            let overload = &mut overloads[owner];
            let mentions = mentions.iter().map(|&mention| Mention {
                is_shared,
                ..mention
            });
            overload.function.mentions.extend(mentions);
            overload.function.spellings.push(name.clone());
            if !is_shared {
                overload.defined_in |= defined_in;
            }
        }
    }
    overloads
        .into_iter()
        .map(|overload| overload.function)
        .collect()
}

/// The indices of the overloads that a name agrees with best. A new exact name is always of a new function.
fn best_agreeing(
    overloads: &[Overload],
    identity: &Identity,
    defined_in: SectionSet,
) -> Vec<usize> {
    let mut best = Vec::new();
    if identity.exact.is_some() {
        return best;
    }
    let mut best_score = 0;
    for (index, overload) in overloads.iter().enumerate() {
        // What one list has as two definitions is two functions, such as C's `parse` and C++'s.
        if overload.defined_in & defined_in != 0 {
            continue;
        }
        let Some(score) = overload.function.identity.agreement(identity) else {
            continue;
        };
        if score > best_score {
            best_score = score;
            best.clear();
        }
        if score == best_score {
            best.push(index);
        }
    }
    best
}
