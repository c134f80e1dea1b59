//! What the common reasons mean, and what to try. A reason is known by its words, since a log has nothing else.

/// What to say of one reason.
#[derive(PartialEq)]
pub struct Advice {
    /// The reason in a few words, for a column or a heading.
    pub title: &'static str,
    /// A message with any of these has this reason.
    pub phrases: &'static [&'static str],
    pub meaning: &'static str,
    pub remedy: &'static str,
}

/// The index of the first advice in `list` that is for this message.
pub fn index_in(list: &[Advice], message: &str) -> Option<usize> {
    list.iter()
        .position(|advice| advice.phrases.iter().any(|phrase| message.contains(phrase)))
}
