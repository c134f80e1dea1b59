//! The structure of a YAML profile as its keys show it, even where its indentation is lost.

use std::borrow::Cow;

use crate::input::scan;
use crate::memprof::counters::is_counter;

pub const RECORDS: &str = "HeapProfileRecords:";
pub const DATA: &str = "DataAccessProfiles:";

/// The indentation of one level in a restored block. It leaves room for the dashes in front of a key.
const LEVEL_INDENT: usize = 8;
/// What a line that continues a value is indented by, beyond its key.
const CONTINUATION_INDENT: usize = 4;

/// How deep a key lies in a profile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyLevel {
    Section = 0,
    /// In a function's record, or directly in the section of data accesses.
    Record = 1,
    /// In an allocation, a call site or a sampled record.
    Entry = 2,
    /// In a frame, a block of counters or a location.
    Field = 3,
}

/// The level of a line within a section, known from its key alone: no key occurs at two levels.
pub fn key_level(line: &str) -> Option<KeyLevel> {
    let item = line.trim_ascii().trim_start_matches(['-', ' ']);
    match item.split(':').next()? {
        "GUID" | "AllocSites" | "CallSites" => Some(KeyLevel::Record),
        "SampledRecords" | "KnownColdSymbols" | "KnownColdStrHashes" => Some(KeyLevel::Record),
        "Callstack" | "MemInfoBlock" | "Frames" | "CalleeGuids" => Some(KeyLevel::Entry),
        "Symbol" | "Hash" | "AccessCount" | "Locations" => Some(KeyLevel::Entry),
        "Function" | "LineOffset" | "Column" | "IsInlineFrame" => Some(KeyLevel::Field),
        "FileName" | "Line" => Some(KeyLevel::Field),
        key if is_counter(key) => Some(KeyLevel::Field),
        _ => None,
    }
}

/// Whether a line is empty or only a comment.
pub fn is_blank(line: &str) -> bool {
    matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

pub fn without_comment(line: &str) -> &str {
    let mut hashes = line.match_indices('#').map(|(offset, _)| offset);
    match hashes.find(|&offset| line[..offset].ends_with([' ', '\t'])) {
        Some(offset) => &line[..offset],
        None => line,
    }
}

/// Empties the lines that hold only a comment or blanks. LLVM lets them start with a tab, and a YAML library does not.
pub fn without_blank_tabs(block: &str) -> Cow<'_, str> {
    if !block.contains('\t') {
        return block.into();
    }
    let mut cleaned = String::new();
    for line in scan::lines(block) {
        if !is_blank(line) {
            cleaned.push_str(line);
        }
        cleaned.push('\n');
    }
    cleaned.into()
}

/// Whether this line starts a record, in a list whose dashes stand at `indent`.
pub fn starts_record(line: &str, indent: usize) -> bool {
    let Some(item) = line.trim_ascii().strip_prefix('-') else {
        return false;
    };
    if !item.is_empty() && !item.starts_with(' ') {
        return false;
    }
    if key_level(line) == Some(KeyLevel::Record) {
        return true;
    }
    let is_flow_record = item.trim_start().starts_with('{') && item.contains("GUID");
    scan::indent(line) == indent && (item.is_empty() || is_flow_record)
}

/// Where a block of lines ends at the latest.
#[derive(Clone, Copy, PartialEq)]
pub enum BlockEnd {
    NextRecord,
    NextSection,
}

/// Takes the first line off `rest`, with those that belong to it.
pub fn take_block<'a>(rest: &mut &'a str, end: BlockEnd) -> &'a str {
    let start = *rest;
    let first = scan::next_line(rest).unwrap_or_default();
    let indent = scan::indent(first);
    let mut open_brackets = bracket_balance(first);
    let mut ahead = *rest;
    while let Some(line) = scan::next_line(&mut ahead) {
        let goes_on = is_blank(line)
            || scan::indent(line) > indent
            || line.trim_ascii_start().starts_with("- ")
            || key_level(line).is_some()
            || open_brackets > 0;
        let is_next_section = matches!(line.trim_ascii(), "..." | "---" | DATA | RECORDS);
        let is_next_record = end == BlockEnd::NextRecord && starts_record(line, indent);
        if !goes_on || is_next_section || is_next_record {
            break;
        }
        open_brackets += bracket_balance(line);
        *rest = ahead;
    }
    &start[..start.len() - rest.len()]
}

/// How many more brackets and braces a line opens than it closes.
fn bracket_balance(line: &str) -> isize {
    if is_blank(line) {
        return 0;
    }
    let content = without_comment(line);
    content.matches(['[', '{']).count() as isize - content.matches([']', '}']).count() as isize
}

/// Gives back the indentation that a paste took away. Without it a YAML library finds no allocations, and no error.
pub fn reindent(block: &str) -> Cow<'_, str> {
    if is_indented(block) {
        return block.into();
    }
    let mut restored = String::new();
    let mut level = KeyLevel::Section;
    for line in scan::lines(block) {
        let line = line.trim_ascii();
        let indent = if let Some(own) = own_level(line) {
            level = own;
            LEVEL_INDENT * level as usize
        } else {
            level = level.max(KeyLevel::Record);
            LEVEL_INDENT * level as usize + CONTINUATION_INDENT
        };
        let dashes = line.len() - line.trim_start_matches(['-', ' ']).len();
        restored.push_str(&" ".repeat(indent.saturating_sub(dashes)));
        restored.push_str(line);
        restored.push('\n');
    }
    restored.into()
}

fn is_indented(block: &str) -> bool {
    let mut lines = scan::lines(block).filter(|line| !is_blank(line));
    let indent = lines.next().map_or(0, scan::indent);
    lines.any(|line| scan::indent(line) > indent + 1)
}

/// The level of a trimmed line, unless it only continues the line before.
fn own_level(line: &str) -> Option<KeyLevel> {
    if line == DATA {
        return Some(KeyLevel::Section);
    }
    // The old form of a call site, `- - { ... }`, is a frame within a list.
    let is_frame = line.starts_with('-') && line.contains('{') && line.contains("Function");
    match key_level(line) {
        None if is_frame => Some(KeyLevel::Field),
        level => level,
    }
}
