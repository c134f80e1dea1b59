//! A function's name, both as its symbol and as people read it.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::demangle::demangle;
use super::signature::{brief, is_followed_by_annotation};
use crate::lazy::Lazy;

/// A function's name. It is cheap to clone, and is demangled only when first read.
///
/// Names are compared and hashed by their symbols alone, so a map of names can be searched with a `&str`.
#[derive(Clone)]
pub struct Name {
    forms: Arc<NameForms>,
}

/// The forms of a name, which all clones of a [`Name`] share.
struct NameForms {
    symbol: Box<str>,
    /// It holds `None` if the symbol is readable as it is.
    readable: Lazy<Option<Box<str>>>,
    /// It is kept because every search by name goes through the brief forms of all functions.
    brief: Lazy<Box<str>>,
}

impl Name {
    pub fn new(symbol: &str) -> Self {
        // With this LLVM marks a name that is to get no prefix, and some of its dumps keep the mark.
        let symbol = symbol.strip_prefix('\x01').unwrap_or(symbol);
        let forms = Arc::new(NameForms {
            symbol: symbol.into(),
            readable: Lazy::new(),
            brief: Lazy::new(),
        });
        Name { forms }
    }

    /// A name whose readable form is given, because demangling its symbol would not yield it.
    pub fn shown_as(symbol: &str, readable: &str) -> Self {
        let forms = Arc::new(NameForms {
            symbol: symbol.into(),
            readable: Lazy::from(Some(readable.into())),
            brief: Lazy::new(),
        });
        Name { forms }
    }

    /// The name as its producer wrote it.
    pub fn symbol(&self) -> &str {
        &self.forms.symbol
    }

    /// The demangled name, or the symbol itself if that is not mangled.
    pub fn readable(&self) -> &str {
        let symbol = self.symbol();
        let demangled = || demangle(symbol).map(String::into_boxed_str);
        match self.forms.readable.get_or_init_serially(demangled) {
            Some(readable) => readable,
            None => symbol,
        }
    }

    /// The name without return type, parameters and template arguments, for use within a sentence.
    ///
    /// A name with an annotation, such as `fib (stub)`, stays whole.
    pub fn brief(&self) -> String {
        self.brief_text().to_owned()
    }

    /// As [`Name::brief`], without a copy.
    pub(super) fn brief_text(&self) -> &str {
        self.forms.brief.get_or_init_serially(|| {
            let path = brief(self.readable());
            if is_followed_by_annotation(&path) {
                return self.readable().into();
            }
            path.into()
        })
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.symbol() == other.symbol()
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.symbol().hash(state);
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self.symbol()
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.symbol().fmt(formatter)
    }
}
