use std::sync::{Arc, OnceLock};

use super::demangle::demangle;

/// A function's name. Cheap to clone, and demangled only when first read.
#[derive(Clone)]
pub struct Name(Arc<Spellings>);

struct Spellings {
    symbol: Box<str>,
    readable: OnceLock<Option<Box<str>>>,
}

impl Name {
    pub fn new(symbol: &str) -> Self {
        Name(Arc::new(Spellings { symbol: symbol.into(), readable: OnceLock::new() }))
    }

    /// For a symbol whose readable form cannot be had by demangling.
    pub fn shown_as(symbol: &str, readable: &str) -> Self {
        Name(Arc::new(Spellings { symbol: symbol.into(), readable: OnceLock::from(Some(readable.into())) }))
    }

    pub fn symbol(&self) -> &str {
        &self.0.symbol
    }

    pub fn readable(&self) -> &str {
        self.0.readable.get_or_init(|| demangle(self.symbol()).map(Into::into)).as_deref().unwrap_or(self.symbol())
    }

    /// Without return type, parameters and template arguments, for use within a sentence.
    pub fn brief(&self) -> String {
        super::signature::brief(self.readable())
    }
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
