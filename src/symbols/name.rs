use std::sync::Arc;

use super::demangle::demangle;
use super::signature::{brief, last_part};
use super::without_clone_suffix;
use crate::lazy::Lazy;

/// A function's name. Cheap to clone, and demangled only when first read.
#[derive(Clone)]
pub struct Name(Arc<Spellings>);

struct Spellings {
    symbol: Box<str>,
    readable: Lazy<Option<Box<str>>>,
}

impl Name {
    pub fn new(symbol: &str) -> Self {
        Name(Arc::new(Spellings {
            symbol: symbol.into(),
            readable: Lazy::new(),
        }))
    }

    /// For a symbol whose readable form cannot be had by demangling.
    pub fn shown_as(symbol: &str, readable: &str) -> Self {
        Name(Arc::new(Spellings {
            symbol: symbol.into(),
            readable: Lazy::from(Some(readable.into())),
        }))
    }

    pub fn symbol(&self) -> &str {
        &self.0.symbol
    }

    pub fn readable(&self) -> &str {
        self.0
            .readable
            .get_or_init_serially(|| demangle(self.symbol()).map(Into::into))
            .as_deref()
            .unwrap_or(self.symbol())
    }

    /// Without return type, parameters and template arguments, for use within a sentence.
    pub fn brief(&self) -> String {
        // After a blank the parentheses hold a remark of ours, such as `(stub)`.
        Some(brief(self.readable()))
            .filter(|brief| !brief.ends_with(' '))
            .unwrap_or_else(|| self.readable().into())
    }
}

/// How much of a function's name a user gave, the most first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Naming {
    Symbol,
    Readable,
    /// Without parameters, template arguments or a clone's suffix.
    Qualified,
    /// Without its outer scopes too.
    Bare,
}

/// The items that `wanted` names most exactly, and at least as exactly as `vaguest`.
pub fn most_exactly_named<'a, N: IntoIterator<Item = &'a Name>>(
    items: impl Iterator<Item = (usize, N)> + Clone,
    wanted: &str,
    vaguest: Naming,
) -> Vec<usize> {
    let is_named = |name: &Name, naming: Naming| match naming {
        Naming::Symbol => name.symbol() == wanted,
        Naming::Readable => name.readable() == wanted,
        Naming::Qualified => {
            let brief = name.brief();
            brief == wanted
                || brief.replace("<>", "") == wanted
                || without_clone_suffix(name.symbol()) == wanted
        }
        Naming::Bare => {
            let ends = |brief: &str| {
                brief
                    .strip_suffix(wanted)
                    .is_some_and(|scope| scope.is_empty() || scope.ends_with(':'))
            };
            ends(&name.brief().replace("<>", ""))
        }
    };
    let named = |naming: Naming| {
        let has_name = |(item, names): (usize, N)| {
            names
                .into_iter()
                .any(|name| is_named(name, naming))
                .then_some(item)
        };
        items.clone().filter_map(has_name).collect::<Vec<_>>()
    };
    let namings = [
        Naming::Symbol,
        Naming::Readable,
        Naming::Qualified,
        Naming::Bare,
    ];
    namings
        .into_iter()
        .filter(|naming| *naming <= vaguest)
        .map(named)
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

/// The few names most like a misspelt one, as a list in words.
pub fn near_names<'a>(names: impl Iterator<Item = &'a Name>, wanted: &str) -> String {
    let distance = |name: &str| {
        strsim::levenshtein(name, wanted).min(strsim::levenshtein(last_part(name), wanted))
    };
    let mut near: Vec<_> = names
        .map(Name::brief)
        .map(|name| (distance(&name), name))
        .collect();
    near.sort();
    near.dedup();
    near.into_iter()
        .take(3)
        .map(|near| near.1)
        .collect::<Vec<_>>()
        .join(", ")
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.symbol() == other.symbol()
    }
}

impl Eq for Name {}

impl std::hash::Hash for Name {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.symbol().hash(state);
    }
}

impl std::borrow::Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self.symbol()
    }
}

impl std::fmt::Debug for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.symbol().fmt(formatter)
    }
}
