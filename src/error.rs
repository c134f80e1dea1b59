//! The one error type of everything above the readers.

use std::fmt;

/// Why something that the user asked for cannot be done.
///
/// The message is one clause in the style of a compiler's: it starts in lower case, has no full stop, quotes the
/// user's own words in backticks, and gives the remedy after a semicolon. For example:
/// ``no unit's name contains `lexer`; --view units lists them``. Presenters show it as it is.
///
/// Damage within an input is a [`Fault`](crate::input::Fault) instead, which also says where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
}

/// A value, or the [`Error`] that tells the user why there is none.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Error {
            message: message.into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
