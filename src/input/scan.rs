//! Small, fast pieces for line scanners.

use memchr::{memchr, memchr_iter, memmem, memrchr};

/// As `str::lines`, several times faster on long files.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || next_line(&mut rest))
}

/// Takes the first line off `rest`.
pub fn next_line<'a>(rest: &mut &'a str) -> Option<&'a str> {
    if rest.is_empty() {
        return None;
    }
    let (line, after) = match memchr(b'\n', rest.as_bytes()) {
        Some(end) => (&rest[..end], &rest[end + 1..]),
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
        rest = &rest[memrchr(b'\n', &rest.as_bytes()[..hit]).map_or(0, |end| end + 1)..];
        next_line(&mut rest)
    })
}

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

/// Numbers the lines of offsets that come in order, so that many damaged records do not each count from the start.
#[derive(Default)]
pub struct LineCounter {
    offset: usize,
    lines_before: usize,
}

impl LineCounter {
    pub fn line_at(&mut self, text: &str, offset: usize) -> usize {
        self.lines_before +=
            count_lines(&text[std::mem::replace(&mut self.offset, offset)..offset]);
        self.lines_before + 1
    }
}

/// What follows the first `needle`.
pub fn after<'a>(text: &'a str, needle: &str) -> Option<&'a str> {
    memmem::find(text.as_bytes(), needle.as_bytes()).map(|at| &text[at + needle.len()..])
}

/// `str::split_once` for short texts, where that spends longer preparing its search than searching.
pub fn split<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let (skipped, byte) = separator
        .bytes()
        .enumerate()
        .find(|&(_, byte)| byte != b' ')?;
    memchr::memchr_iter(byte, text.as_bytes()).find_map(|at| {
        let (before, rest) = text.split_at_checked(at.checked_sub(skipped)?)?;
        Some((before, rest.strip_prefix(separator)?))
    })
}

/// The decimal number that `text` starts with, and the rest.
pub fn number<T: std::str::FromStr>(text: &str) -> Option<(T, &str)> {
    let (digits, rest) = text.split_at(
        text.bytes()
            .position(|byte| !byte.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    Some((digits.parse().ok()?, rest))
}

/// The first blank-separated word, and the rest without its leading blanks.
pub fn word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(
        text.bytes()
            .position(|byte| byte.is_ascii_whitespace())
            .unwrap_or(text.len()),
    );
    (word, rest.trim_ascii_start())
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}
