//! What a user can ask of a subject, by which key, and what comes of it.

use std::any::Any;
use std::sync::Arc;

use super::{Pane, Subject, pane};
use crate::error::{Error, Result};

/// The commands of one subject, as an enum of that subject's own.
///
/// After a reload the explorer applies a pane's commands again, to a build that may have changed. So a command states
/// a result ("do not inline this call") and is never a toggle, and it names things by what survives a rebuild, never
/// by a position in a list. If the thing is gone, `apply` fails with an error that names it, and the user is told.
pub trait SubjectCommand: Send + Sync + 'static {
    type Subject: Subject;

    /// Makes the subject as it is after this command. The old one stays as it was.
    fn apply(&self, subject: &Self::Subject) -> Result<Outcome<Self::Subject>>;

    /// Whether this command decides all that `older` did, so that nothing is lost if `older` no longer applies.
    fn supersedes(&self, _older: &Self) -> bool {
        false
    }
}

/// A command of any subject, behind the one type that a presenter sees.
#[derive(Clone)]
pub struct Command(Arc<dyn AnyCommand>);

impl Command {
    pub fn new(command: impl SubjectCommand) -> Self {
        Command(Arc::new(command))
    }

    /// See [`SubjectCommand::supersedes`].
    pub fn supersedes(&self, older: &Command) -> bool {
        self.0.supersedes_any(&*older.0)
    }

    pub(super) fn apply_to(&self, subject: &dyn Any) -> Result<Outcome<Arc<dyn Pane>>> {
        self.0.apply_to_any(subject)
    }
}

/// [`SubjectCommand`] without its types, so that it can stand behind a pointer.
trait AnyCommand: Any + Send + Sync {
    fn apply_to_any(&self, subject: &dyn Any) -> Result<Outcome<Arc<dyn Pane>>>;
    fn supersedes_any(&self, older: &dyn Any) -> bool;
}

impl<C: SubjectCommand> AnyCommand for C {
    fn apply_to_any(&self, subject: &dyn Any) -> Result<Outcome<Arc<dyn Pane>>> {
        let Some(subject) = subject.downcast_ref() else {
            return Err(Error::new("that command is for another pane"));
        };
        let outcome = self.apply(subject)?;
        Ok(Outcome {
            next: pane::<C::Subject>(outcome.next),
            message: outcome.message,
            view: outcome.view,
            is_move: outcome.is_move,
        })
    }

    fn supersedes_any(&self, older: &dyn Any) -> bool {
        older
            .downcast_ref()
            .is_some_and(|older| self.supersedes(older))
    }
}

/// What came of a command.
pub struct Outcome<T> {
    /// The new subject, or the new pane.
    pub next: T,
    /// What to tell the user, in whole sentences.
    pub message: Option<String>,
    /// The view to show next, if not the present one.
    pub view: Option<&'static str>,
    /// `Esc` takes back a move, such as a change of scope. Anything else is a setting, which stays.
    pub is_move: bool,
}

impl<T> Outcome<T> {
    /// The outcome of a command that changes a setting.
    pub fn setting(next: T) -> Self {
        Outcome {
            next,
            message: None,
            view: None,
            is_move: false,
        }
    }

    /// The outcome of a command that `Esc` takes back.
    pub fn moved(next: T) -> Self {
        Outcome {
            is_move: true,
            ..Outcome::setting(next)
        }
    }

    pub fn saying(mut self, message: impl Into<String>) -> Self {
        self.message = Some(message.into());
        self
    }

    pub fn showing(mut self, view: &'static str) -> Self {
        self.view = Some(view);
        self
    }
}

/// A key that only some views have, with its words for the footer and the help.
#[derive(Clone, Copy, Debug)]
pub struct Shortcut {
    pub key: char,
    /// A word or two for the footer.
    pub label: &'static str,
    pub help: &'static str,
}

impl Shortcut {
    pub const fn new(key: char, label: &'static str, help: &'static str) -> Self {
        Shortcut { key, label, help }
    }
}

/// A shortcut of a view, and where its command comes from.
#[derive(Clone)]
pub struct Binding {
    pub shortcut: Shortcut,
    pub source: CommandSource,
}

/// Turns what the user typed into a command.
pub type CommandParser = Arc<dyn Fn(&str) -> Result<Command> + Send + Sync>;

/// Where the command of a shortcut comes from.
#[derive(Clone)]
pub enum CommandSource {
    /// It is the same in every row of the view.
    Fixed(Command),
    /// The selected row gives it.
    Row,
    /// The subject gives it once it has saved the user's work. See [`Subject::save`].
    Save,
    /// It is made from the answer to a question.
    Prompt {
        question: String,
        parse: CommandParser,
    },
}
