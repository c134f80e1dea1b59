//! A function as all panes together know it.

use std::sync::Arc;

use super::mentions::{Mention, SectionId};
use crate::symbols::{Identity, Name};

/// One function, with every name that the inputs give it and every row that is about it.
#[derive(Clone)]
pub struct JoinedFunction {
    /// The most exact first. There is at least one.
    pub spellings: Vec<Name>,
    pub identity: Arc<Identity>,
    /// The file that defines it, if any input says.
    pub file: Option<Arc<str>>,
    /// Another file defines a function with the same symbol.
    pub has_namesakes: bool,
    pub mentions: Vec<Mention>,
}

impl JoinedFunction {
    pub fn name(&self) -> &Name {
        &self.spellings[0]
    }

    /// Its file, if that is needed to tell it from its namesakes.
    pub fn distinguishing_file(&self) -> Option<&str> {
        if self.has_namesakes {
            self.file.as_deref()
        } else {
            None
        }
    }

    /// A name that finds this function and no other.
    pub fn reference(&self) -> String {
        let symbol = self.name().symbol();
        match self.distinguishing_file() {
            Some(file) => format!("{file}:{symbol}"),
            None => symbol.to_owned(),
        }
    }

    pub fn mentions_in(&self, section: SectionId) -> impl Iterator<Item = &Mention> {
        self.mentions
            .iter()
            .filter(move |mention| mention.section == section)
    }
}
