//! Positions in source code.

use std::fmt;
use std::sync::Arc;

use super::path::file_name;

/// A position in source code. Line and column count from 1, and are 0 where the producer gave none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn new(file: &str, line: u32, column: u32) -> Self {
        Position {
            file: file.into(),
            line,
            column,
        }
    }

    /// Reads `file`, `file:line` or `file:line:column`.
    ///
    /// The numbers are taken from the end, since a file's name may hold colons of its own.
    pub fn parse(text: &str) -> Self {
        let (file, [line, column]) = split_line_and_column(text);
        Position::new(file, line, column)
    }

    /// The file's name without its folders.
    pub fn file_name(&self) -> &str {
        file_name(&self.file)
    }

    /// The file's name and the line, as in `name.c:12`, for a narrow column.
    pub fn brief(&self) -> String {
        if self.line == 0 {
            self.file_name().to_owned()
        } else {
            format!("{}:{}", self.file_name(), self.line)
        }
    }
}

/// The file of a position, and its line and column, which are 0 where it has none.
pub(super) fn split_line_and_column(text: &str) -> (&str, [u32; 2]) {
    let Some((rest, last_number)) = split_last_number(text) else {
        return (text, [0, 0]);
    };
    match split_last_number(rest) {
        Some((file, line)) => (file, [line, last_number]),
        None => (rest, [last_number, 0]),
    }
}

/// Splits `rest:12` into `rest` and 12.
fn split_last_number(text: &str) -> Option<(&str, u32)> {
    let rest = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let digits = &text[rest.len()..];
    let rest = rest.strip_suffix(':')?;
    let number = digits.parse().ok()?;
    Some((rest, number))
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.line, self.column) {
            (0, _) => write!(formatter, "{}", self.file),
            (line, 0) => write!(formatter, "{}:{line}", self.file),
            (line, column) => write!(formatter, "{}:{line}:{column}", self.file),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_letter_is_no_line_number() {
        assert_eq!(
            Position::parse(r"C:\a.c:3:4"),
            Position::new(r"C:\a.c", 3, 4)
        );
        assert_eq!(Position::parse(r"C:\a.c"), Position::new(r"C:\a.c", 0, 0));
    }
}
