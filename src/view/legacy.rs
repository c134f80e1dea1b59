//! Commands as strings, until each subject has its own enum.
#![allow(dead_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use super::{Binding, Command, CommandSource, Outcome, Shortcut, Subject, SubjectCommand, Table};
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct OldCommand {
    pub id: &'static str,
    pub key: char,
    pub label: &'static str,
    pub help: &'static str,
    pub argument: Argument,
}
impl OldCommand {
    pub const fn new(
        id: &'static str,
        key: char,
        label: &'static str,
        help: &'static str,
        argument: Argument,
    ) -> Self {
        OldCommand {
            id,
            key,
            label,
            help,
            argument,
        }
    }
}
#[derive(Clone, Copy)]
pub enum Argument {
    None,
    Row,
    Typed(&'static str),
}
pub struct OldOutcome<P> {
    pub pane: P,
    pub message: String,
    pub view: Option<&'static str>,
    pub is_move: bool,
}
impl<P> OldOutcome<P> {
    pub fn setting(pane: P, message: impl Into<String>) -> Self {
        OldOutcome {
            pane,
            message: message.into(),
            view: None,
            is_move: false,
        }
    }
    pub fn moved(pane: P, message: impl Into<String>) -> Self {
        OldOutcome {
            is_move: true,
            ..OldOutcome::setting(pane, message)
        }
    }
}
pub trait OldApply: Subject {
    fn apply(&self, command: &str, argument: &str)
    -> std::result::Result<OldOutcome<Self>, String>;
}
pub struct Stringly<S>(&'static str, String, PhantomData<fn(S)>);
pub fn stringly<S>(id: &'static str, argument: impl ToString) -> Stringly<S> {
    Stringly(id, argument.to_string(), PhantomData)
}
impl<S: OldApply> SubjectCommand for Stringly<S> {
    type Subject = S;
    fn apply(&self, subject: &S) -> Result<Outcome<S>> {
        let old = subject.apply(self.0, &self.1).map_err(Error::new)?;
        Ok(Outcome {
            next: old.pane,
            message: Some(old.message).filter(|it| !it.is_empty()),
            view: old.view,
            is_move: old.is_move,
        })
    }
}
impl<M: OldApply, R: Send + Sync + 'static> Table<M, R> {
    pub fn old_command(
        self,
        command: OldCommand,
        argument: impl Fn(&M, &R) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        let source = match command.argument {
            Argument::None => CommandSource::Fixed(Command::new(stringly::<M>(command.id, ""))),
            Argument::Row => CommandSource::Row,
            Argument::Typed(question) => CommandSource::Prompt {
                question,
                parse: Arc::new(move |text| Ok(Command::new(stringly::<M>(command.id, text)))),
            },
        };
        let shortcut = Shortcut::new(command.key, command.label, command.help);
        self.bind(Binding { shortcut, source }, move |model, row| {
            Some(Command::new(stringly::<M>(
                command.id,
                argument(model, row)?,
            )))
        })
    }
    pub fn old_commands(self, commands: impl IntoIterator<Item = OldCommand>) -> Self {
        commands.into_iter().fold(self, |table, command| {
            table.old_command(command, |_, _| None)
        })
    }
}
