//! What the common reasons mean, and what to try. A reason is known by its words, since a log has nothing else.

use crate::symbols::Position;

/// What to say of one reason.
#[derive(PartialEq)]
pub struct Advice {
    /// The reason in a few words, for a column or a heading.
    pub title: &'static str,
    /// A message with any of these has this reason.
    pub phrases: &'static [&'static str],
    pub meaning: &'static str,
    pub remedy: &'static str,
    /// What to try in Rust instead, where `remedy` names a pragma or a flag of a C compiler.
    pub remedy_in_rust: Option<&'static str>,
}

impl Advice {
    /// What to try, in the language of the file at `position`.
    pub fn remedy_at(&self, position: Option<&Position>) -> &'static str {
        match self.remedy_in_rust {
            Some(remedy) if position.is_some_and(is_rust) => remedy,
            _ => self.remedy,
        }
    }
}

pub fn is_rust(position: &Position) -> bool {
    position.file.ends_with(".rs")
}

/// The index of the first advice in `list` that is for this message.
pub fn index_in(list: &[Advice], message: &str) -> Option<usize> {
    list.iter()
        .position(|advice| advice.phrases.iter().any(|phrase| message.contains(phrase)))
}
