//! Commands as people type and read them. No shell is ever given one.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::recording::BuildCommand;

/// The flags that the user has typed. Only quotes and backslashes have a meaning in them.
pub fn split_flags(text: &str) -> Result<Vec<String>> {
    shlex::split(text).ok_or_else(|| Error::new(format!("a quote is not closed in `{text}`")))
}

/// The text that `split_flags` makes these words of.
pub fn join_words(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")
}

/// What a shell would be given to do the same.
pub fn shell_line(command: &BuildCommand) -> String {
    let mut line = format!("cd {} && ", quote(&command.directory.to_string_lossy()));
    for (name, value) in &command.environment {
        line += &format!("{}={} ", quote(name), quote(value));
    }
    line + &join_words(&command.arguments)
}

/// shlex also quotes a word for an `=` or a `+`, which most flags have.
fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=+,./:".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    shlex::try_quote(word).unwrap_or(word.into())
}
