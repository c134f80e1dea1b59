//! The timestamps that CI systems put in front of each line of a log.

use super::scan;

/// How many bytes of a text are searched for a timestamp. A downloaded log may start with a few lines that have none.
const PROBED_LENGTH: usize = 1 << 16;

// In these patterns a `0` stands for any digit.
const DATE_PATTERNS: [&str; 2] = ["0000-00-00T", "0000-00-00 "];
const TIME_PATTERN: &str = "00:00:00";
const ZONE_PATTERNS: [&str; 5] = ["Z", "+00:00", "-00:00", "+0000", "-0000"];

/// Whether a line near the start of `text` has a timestamp.
pub fn has_timestamps(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(PROBED_LENGTH)];
    let may_start_one = |first: char| first == '[' || first.is_ascii_digit();
    scan::lines(start)
        .any(|line| line.starts_with(may_start_one) && after_timestamp(line).is_some())
}

/// What follows the timestamp that `line` starts with, if it has one.
///
/// The forms are `2026-01-02T03:04:05.678Z `, the same with a blank for the `T` or in brackets, `[03:04:05] ` and
/// `03:04:05 `.
pub fn after_timestamp(line: &str) -> Option<&str> {
    let rest = match line.strip_prefix('[') {
        Some(bracketed) => after_date_and_time(bracketed)?.strip_prefix(']')?,
        None => after_date_and_time(line)?,
    };
    if rest.is_empty() {
        return Some(rest);
    }
    rest.strip_prefix(' ')
}

/// What follows the time of day that `text` starts with. The date, the fraction of a second and the zone are optional.
fn after_date_and_time(text: &str) -> Option<&str> {
    let mut rest = skip_any_pattern(text, &DATE_PATTERNS);
    rest = after_pattern(rest, TIME_PATTERN)?;
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        rest = fraction.trim_start_matches(|character: char| character.is_ascii_digit());
    }
    Some(skip_any_pattern(rest, &ZONE_PATTERNS))
}

/// What follows the first of `patterns` that `text` starts with, or else all of `text`.
fn skip_any_pattern<'a>(text: &'a str, patterns: &[&str]) -> &'a str {
    patterns
        .iter()
        .find_map(|pattern| after_pattern(text, pattern))
        .unwrap_or(text)
}

/// What follows `pattern`, if `text` starts with it.
fn after_pattern<'a>(text: &'a str, pattern: &str) -> Option<&'a str> {
    for (byte, expected) in text.bytes().zip(pattern.bytes()) {
        let fits = match expected {
            b'0' => byte.is_ascii_digit(),
            _ => byte == expected,
        };
        if !fits {
            return None;
        }
    }
    text.get(pattern.len()..)
}
