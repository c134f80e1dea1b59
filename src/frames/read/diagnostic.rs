//! The start of a compiler's diagnostic, in its various styles:
//!
//! ```text
//! a.c:2:5: warning: MESSAGE          GCC and clang
//! a.c(2,5): warning: MESSAGE         clang-cl
//! a.c(2,5): warning G1A2B: MESSAGE   clang-cl, through MSBuild
//! a.c +2:5: warning: MESSAGE         clang's -fdiagnostics-format=vi
//! warning: a.c:2:5: MESSAGE          llc, lld and rustc
//! Warning: MESSAGE                   gfortran, some lines below the position
//! ```

use crate::symbols::Position;

const SEVERITIES: [&str; 4] = ["warning", "error", "Warning", "Error"];

/// What stands before a diagnostic's message.
pub struct Heading<'a> {
    pub before_severity: &'a str,
    pub after_severity: &'a str,
    /// Only gfortran writes the severity with a capital.
    pub is_fortran: bool,
}

impl<'a> Heading<'a> {
    /// Splits `text` at its last severity. A tool that passes a diagnostic on may put its own in front.
    pub fn parse(text: &'a str) -> Option<Self> {
        for (colon, _) in text.rmatch_indices(':') {
            let words = without_code(&text[..colon]);
            for severity in SEVERITIES {
                if let Some(before) = words.strip_suffix(severity) {
                    // The position starts after what such a tool wrote.
                    let own = trim(before.trim_end_matches("fatal "));
                    let own = own.rsplit(": ").next().unwrap_or(own);
                    return Some(Heading {
                        before_severity: own,
                        after_severity: trim(&text[colon + 1..]),
                        is_fortran: severity.starts_with(char::is_uppercase),
                    });
                }
            }
        }
        None
    }
}

/// `a.c(2): warning` for `a.c(2): warning G1A2B`.
fn without_code(text: &str) -> &str {
    let is_code = |word: &str| {
        word.bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    match text.rsplit_once(' ') {
        Some((start, last)) if is_code(last) => start,
        _ => text,
    }
}

fn trim(text: &str) -> &str {
    text.trim().trim_end_matches([':', ' '])
}

/// Reads a position in any of the styles. Its line is 0 if `text` is no position.
pub fn position(text: &str) -> Position {
    let text = trim(text);
    if let Some((file, numbers)) = text
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
        && let Some(position) = numbered(file, numbers, ',')
    {
        return position;
    }
    if let Some((file, numbers)) = text.rsplit_once(" +")
        && let Some(position) = numbered(file, numbers, ':')
    {
        return position;
    }
    // clang's -fdiagnostics-print-source-range-info adds ranges, as in `a.c:2:5:{2:1-2:9}`.
    Position::parse(text.split(":{").next().unwrap_or(text))
}

fn numbered(file: &str, numbers: &str, separator: char) -> Option<Position> {
    let (line, column) = numbers.split_once(separator).unwrap_or((numbers, "0"));
    Some(Position::new(
        file,
        line.parse().ok()?,
        column.parse().ok()?,
    ))
}
