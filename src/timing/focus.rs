//! The timer whose callers and callees are shown.

use super::tree::{TimerId, TimerKey, TimerTree};

/// A timer, named by its text so that it can be found in any tree.
#[derive(Clone, Debug, PartialEq)]
pub enum TimerFocus {
    /// Every timer of this name.
    Name(String),
    NameAndDetail {
        name: String,
        detail: String,
    },
    /// The argument of `--timer`: a name, and perhaps a space and a detail. Names may hold spaces too, so it cannot
    /// be split before it is held against a timer.
    Typed(String),
}

impl TimerFocus {
    pub fn new(tree: &TimerTree, timer: TimerId, key: TimerKey) -> Self {
        let name = tree.name(timer).to_owned();
        match key {
            TimerKey::Name => TimerFocus::Name(name),
            TimerKey::NameAndDetail => TimerFocus::NameAndDetail {
                name,
                detail: tree.detail(timer).to_owned(),
            },
        }
    }

    pub fn matches(&self, tree: &TimerTree, timer: TimerId) -> bool {
        match self {
            TimerFocus::Name(name) => tree.name(timer) == name,
            TimerFocus::NameAndDetail { name, detail } => {
                tree.name(timer) == name && tree.detail(timer) == detail
            }
            TimerFocus::Typed(text) => {
                let Some(rest) = text.strip_prefix(tree.name(timer)) else {
                    return false;
                };
                rest.is_empty() || rest.strip_prefix(['\t', ' ']) == Some(tree.detail(timer))
            }
        }
    }

    /// The name and any detail, on one line.
    pub fn title(&self) -> String {
        let title = match self {
            TimerFocus::Name(text) | TimerFocus::Typed(text) => text.clone(),
            TimerFocus::NameAndDetail { name, detail } => format!("{name} {detail}"),
        };
        title.trim_end().replace('\t', " ")
    }
}
