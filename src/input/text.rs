//! The cleaning of text, which undoes what terminals, shells and CI systems add to a compiler's output.
//!
//! Line numbers change only where JSON is rendered, and then [`AddedLines`] leads back to those of the file.

use rayon::prelude::*;

use super::limits::Limits;
use super::log::Fault;
use super::prefixes::Prefixes;
use super::rendered::{AddedLines, render_diagnostics};
use super::scan;
use super::timestamps::{after_timestamp, has_timestamps};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// The byte that starts a terminal's escape sequence, such as a change of colour.
const ESCAPE: u8 = 0x1b;
/// Text gains no-break spaces when it is copied from a web page.
const NO_BREAK_SPACE: char = '\u{a0}';
/// The first of the two bytes of a no-break space in UTF-8.
const NO_BREAK_SPACE_START: u8 = 0xc2;
/// How many bytes one thread searches at a time.
const SEARCH_CHUNK_LENGTH: usize = 16 << 20;
/// How IR, YAML remarks, time traces and YAML profiles start when LLVM wrote them to a file of their own.
const DOCUMENT_STARTS: [&str; 5] = [
    "; ModuleID",
    "--- !",
    "{\"traceEvents\"",
    "---\n# MemProfSummary:",
    "---\nHeapProfileRecords:",
];

/// Turns the bytes of a text file into UTF-8 whose lines end in `\n` alone and hold no escapes or CI timestamps.
///
/// The usual file needs none of this and is taken over as it is, since a copy would double the memory.
pub fn clean(bytes: Vec<u8>, limits: Limits) -> Result<String, Fault> {
    let mut text = decode(bytes);
    if may_have_display_characters(&text) {
        text = text.replace(NO_BREAK_SPACE, " ");
        // Where there is no line feed at all, carriage returns end the lines.
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        text = rewrite_lines(&text, push_as_displayed);
    }
    if has_timestamps(&text) {
        text = rewrite_lines(&text, push_without_timestamp);
    }
    check_line_lengths(&text, limits.line)?;
    Ok(text)
}

/// Whether [`clean`] would accept a text and leave it as it is. This runs on the calling thread alone.
pub fn is_clean(text: &str, limits: Limits) -> bool {
    !has_display_byte(text.as_bytes())
        && !has_timestamps(text)
        && check_line_lengths(text, limits.line).is_ok()
}

/// Takes off what build tools wrap a compiler's lines in: prefixes, and JSON.
pub fn unwrap_log(mut text: String, added: &mut AddedLines) -> String {
    // This spares the largest inputs two passes.
    if DOCUMENT_STARTS.iter().any(|start| text.starts_with(start)) {
        return text;
    }
    let prefixes = Prefixes::learn(&text);
    if !prefixes.is_empty() {
        text = rewrite_lines(&text, |line, out| out.push_str(prefixes.strip(line)));
    }
    render_diagnostics(&text, added).unwrap_or(text)
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. Invalid bytes become replacement characters.
fn decode(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if text.starts_with(BYTE_ORDER_MARK) => decode_to_copy(text.as_bytes()),
        // Valid UTF-8 keeps its buffer.
        Ok(text) => text,
        Err(error) => decode_to_copy(error.as_bytes()),
    }
}

fn decode_to_copy(bytes: &[u8]) -> String {
    // A byte order mark overrides the encoding that is named here, and is dropped.
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

/// A quick test that passes every text with an escape sequence, a carriage return or a no-break space.
fn may_have_display_characters(text: &str) -> bool {
    text.as_bytes()
        .par_chunks(SEARCH_CHUNK_LENGTH)
        .any(has_display_byte)
}

fn has_display_byte(bytes: &[u8]) -> bool {
    memchr::memchr3(ESCAPE, b'\r', NO_BREAK_SPACE_START, bytes).is_some()
}

/// A copy of `text` in which each line is replaced by what `push_line` appends for it.
fn rewrite_lines(text: &str, push_line: impl Fn(&str, &mut String)) -> String {
    let mut rewritten = String::with_capacity(text.len());
    for line in text.split('\n') {
        push_line(line, &mut rewritten);
        rewritten.push('\n');
    }
    // No line feed followed the last piece.
    rewritten.pop();
    rewritten
}

/// Appends the text that a terminal would end up showing for `line`.
fn push_as_displayed(line: &str, out: &mut String) {
    let line = line.trim_end_matches('\r');
    // A carriage return within a line is a progress display being overwritten by what follows.
    let displayed = line.rsplit('\r').next().unwrap_or_default();
    out.extend(anstream::adapter::strip_str(displayed));
}

fn push_without_timestamp(line: &str, out: &mut String) {
    out.push_str(after_timestamp(line).unwrap_or(line));
}

/// Fails at the first line that has more than `limit` bytes.
fn check_line_lengths(text: &str, limit: u64) -> Result<(), Fault> {
    // Nearly every file is shorter than the limit as a whole, which spares a pass over its lines.
    if text.len() as u64 <= limit {
        return Ok(());
    }
    for (index, line) in scan::lines(text).enumerate() {
        if line.len() as u64 > limit {
            let message =
                format!("a line is longer than {limit} bytes; raise the limit with --max-line");
            return Err(Fault::line(index + 1, message));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(bytes: &[u8]) -> String {
        clean(bytes.to_vec(), Limits::default()).unwrap()
    }

    #[test]
    fn escapes_go_and_tabs_stay() {
        assert_eq!(
            cleaned(b"\x1b[1ma.c:1:f\x1b[0m\t8\tstatic\r\n[1/2]\rb\r\n"),
            "a.c:1:f\t8\tstatic\nb\n"
        );
    }

    #[test]
    fn ci_timestamps_go_but_wamrs_own_prefix_stays() {
        let wamr = "[09:06:54:689 - 70000A7C1000]: func f stack 0\n";
        for stamp in [
            "",
            "2026-01-02T03:04:05.6789012Z ",
            "[2026-01-02 03:04:05] ",
            "[03:04:05] ",
            "03:04:05 ",
        ] {
            assert_eq!(
                cleaned(format!("{stamp}{wamr}{stamp}  x").as_bytes()),
                format!("{wamr}  x")
            );
        }
    }
}
