//! What a user can ask of a subject, and what comes of it.

/// A key that only some views have.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub id: &'static str,
    pub key: char,
    /// A word or two for the footer.
    pub label: &'static str,
    pub help: &'static str,
    pub argument: Argument,
}

impl Command {
    pub const fn new(
        id: &'static str,
        key: char,
        label: &'static str,
        help: &'static str,
        argument: Argument,
    ) -> Self {
        Command {
            id,
            key,
            label,
            help,
            argument,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    None,
    /// Taken from the selected row.
    Row,
    /// Typed, after this prompt.
    Typed(&'static str),
}

pub struct Outcome<P> {
    pub pane: P,
    pub message: String,
    /// The view to show next, if not the present one.
    pub view: Option<&'static str>,
    /// A move, such as a change of scope, which `Esc` takes back. A setting stays.
    pub is_move: bool,
}

impl<P> Outcome<P> {
    pub fn setting(pane: P, message: impl Into<String>) -> Self {
        Outcome {
            pane,
            message: message.into(),
            view: None,
            is_move: false,
        }
    }

    pub fn moved(pane: P, message: impl Into<String>) -> Self {
        Outcome {
            is_move: true,
            ..Outcome::setting(pane, message)
        }
    }
}

/// The command that tells a subject that its own format has been written, with the path.
pub const EXPORTED: &str = "exported";
