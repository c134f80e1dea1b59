//! Small, fast functions from which the readers of text formats are built.

use memchr::{memchr, memchr_iter, memmem, memrchr};

/// The lines of `text`. This is several times faster than `str::lines` on long files.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || next_line(&mut rest))
}

/// Takes the first line off `rest`, and returns it without its line feed.
pub fn next_line<'a>(rest: &mut &'a str) -> Option<&'a str> {
    if rest.is_empty() {
        return None;
    }
    let (line, after) = match memchr(b'\n', rest.as_bytes()) {
        Some(end) => (&rest[..end], &rest[end + 1..]),
        // The empty rest is a slice of the text too, so that `offset_in` works on it.
        None => rest.split_at(rest.len()),
    };
    *rest = after;
    Some(line)
}

/// The lines that contain `needle`, found without visiting the others.
pub fn lines_with<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = &'a str> {
    let finder = memmem::Finder::new(needle);
    let mut rest = text;
    std::iter::from_fn(move || {
        let hit = finder.find(rest.as_bytes())?;
        if let Some(previous_line_end) = memrchr(b'\n', &rest.as_bytes()[..hit]) {
            rest = &rest[previous_line_end + 1..];
        }
        next_line(&mut rest)
    })
}

/// The number of line feeds in `text`, so a last line without one does not count.
pub fn count_lines(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}

/// Where `part`, a slice of `text`, starts in it.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The number, from 1, of the line where `part`, a slice of `text`, starts.
pub fn line_number(text: &str, part: &str) -> usize {
    count_lines(&text[..offset_in(text, part)]) + 1
}

/// A count of the lines up to some offset in a text, which only moves forward.
///
/// With it, many damaged records do not each count their lines from the start.
#[derive(Default)]
pub struct LineCounter {
    offset: usize,
    lines_before: usize,
}

impl LineCounter {
    /// The number, from 1, of the line at `offset`, which must not be less than in the call before.
    pub fn line_at(&mut self, text: &str, offset: usize) -> usize {
        self.lines_before += count_lines(&text[self.offset..offset]);
        self.offset = offset;
        self.lines_before + 1
    }
}

/// What follows the first `needle` in `text`.
pub fn after<'a>(text: &'a str, needle: &str) -> Option<&'a str> {
    let start = memmem::find(text.as_bytes(), needle.as_bytes())?;
    Some(&text[start + needle.len()..])
}

/// What precedes and what follows the first `separator`, which must be more than blanks.
///
/// This is `str::split_once` for short texts, where that spends longer preparing its search than searching.
pub fn split<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    // Blanks are common, so the search is for the separator's first other byte.
    let leading_blanks = separator.bytes().position(|byte| byte != b' ')?;
    let searched_byte = separator.as_bytes()[leading_blanks];
    for hit in memchr_iter(searched_byte, text.as_bytes()) {
        if let Some(start) = hit.checked_sub(leading_blanks)
            && let Some((before, rest)) = text.split_at_checked(start)
            && let Some(after) = rest.strip_prefix(separator)
        {
            return Some((before, after));
        }
    }
    None
}

/// The decimal number that `text` starts with, and the rest.
pub fn number<T: std::str::FromStr>(text: &str) -> Option<(T, &str)> {
    let end = text.bytes().position(|byte| !byte.is_ascii_digit());
    let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
    let number = digits.parse().ok()?;
    Some((number, rest))
}

/// The first blank-separated word of `text`, and the rest without its leading blanks.
pub fn word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace());
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The number of blanks and tabs that `line` starts with.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}
