//! MemProf YAML, as `llvm-profdata show --memory` writes it and people write it for tests.
//!
//! ```text
//! HeapProfileRecords:
//!   - GUID: _Z3foov
//!     AllocSites:
//!       - Callstack:
//!           - { Function: _Z3foov, LineOffset: 6, Column: 12, IsInlineFrame: false }
//!         MemInfoBlock:
//!           TotalSize: 64
//! ```
//!
//! The file is taken record by record, so that a damaged one costs no other. A record in LLVM's own layout goes
//! through a scanner many times faster than a YAML library; any other goes to the library.

mod general;
mod scanner;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use self::scanner::Scanner;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::memprof::profile::{FIELDS, Profile, Record};

const RECORDS: &str = "HeapProfileRecords:";
const DATA: &str = "DataAccessProfiles:";
const SUMMARY: &str = "# MemProfSummary:";

pub fn probe(input: &Input) -> bool {
    let is_key = |line: &str, key: &str| {
        line.split_once(key).is_some_and(|(before, rest)| {
            before.trim_matches(['-', '{', ' ', '"', '\'']).is_empty()
                && rest.trim_start_matches(['"', '\'', ' ']).starts_with(':')
        })
    };
    let has_summary = input.has_line(SUMMARY, |line| line.trim_start().starts_with('#'))
        && !input.text.contains("MemprofProfile:");
    has_summary
        || ["HeapProfileRecords", "DataAccessProfiles"]
            .iter()
            .any(|key| input.has_line(key, |line| is_key(line, key)))
}

/// How deep a line lies in a profile, told by its key alone: no key occurs at two levels.
fn level(line: &str) -> Option<usize> {
    let item = line.trim_ascii().trim_start_matches(['-', ' ']);
    Some(match item.split(':').next()? {
        "GUID" | "AllocSites" | "CallSites" | "SampledRecords" | "KnownColdSymbols"
        | "KnownColdStrHashes" => 1,
        "Callstack" | "MemInfoBlock" | "Frames" | "CalleeGuids" | "Symbol" | "Hash"
        | "AccessCount" | "Locations" => 2,
        "Function" | "LineOffset" | "Column" | "IsInlineFrame" | "FileName" | "Line" => 3,
        key if FIELDS.iter().any(|(name, _)| *name == key) => 3,
        _ => return None,
    })
}

fn is_blank(line: &str) -> bool {
    matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

/// Whether this line starts a record, in a list whose dashes stand at `indent`.
fn starts_record(line: &str, indent: usize) -> bool {
    let Some(item) = line
        .trim_ascii()
        .strip_prefix('-')
        .filter(|item| item.is_empty() || item.starts_with(' '))
    else {
        return false;
    };
    level(line) == Some(1)
        || (scan::indent(line) == indent
            && (item.is_empty() || (item.trim_start().starts_with('{') && item.contains("GUID"))))
}

/// Takes the first line off `rest`, with those that belong to it.
fn take_block<'a>(rest: &mut &'a str, is_record: bool) -> &'a str {
    let block = *rest;
    let mut line = scan::next_line(rest).unwrap_or_default();
    let (indent, mut open_brackets) = (scan::indent(line), 0);
    loop {
        let code = line.split(" #").next().unwrap_or_default();
        open_brackets +=
            code.matches(['[', '{']).count() as isize - code.matches([']', '}']).count() as isize;
        let mut ahead = *rest;
        let Some(next) = scan::next_line(&mut ahead) else {
            break;
        };
        let is_item = next.trim_ascii_start().starts_with("- ");
        let goes_on = is_blank(next)
            || scan::indent(next) > indent
            || is_item
            || level(next).is_some()
            || open_brackets > 0;
        if !goes_on
            || (is_record && starts_record(next, indent))
            || matches!(next.trim_ascii(), "..." | "---" | DATA | RECORDS)
        {
            break;
        }
        (line, *rest) = (next, ahead);
    }
    &block[..block.len() - rest.len()]
}

/// Gives back the indentation that a paste took away. Without it a YAML library finds no allocations, and no error.
fn reindent(block: &str) -> Cow<'_, str> {
    let mut lines = scan::lines(block).filter(|line| !is_blank(line));
    let indent = lines.next().map_or(0, scan::indent);
    if lines.any(|line| scan::indent(line) > indent + 1) {
        return block.into();
    }
    let mut depth = 0;
    let restore = |line: &str| {
        let line = line.trim_ascii();
        // The old form of a call site, `- - { ... }`, is a frame within a list.
        let dashes = line.len() - line.trim_start_matches(['-', ' ']).len();
        let is_frame = line.starts_with('-') && line.contains('{') && line.contains("Function");
        depth = if line == DATA {
            0
        } else {
            level(line)
                .or(is_frame.then_some(3))
                .unwrap_or(depth.max(1))
        };
        let is_continuation = level(line).is_none() && line != DATA && !is_frame;
        format!(
            "{}{line}\n",
            " ".repeat((8 * depth + 4 * usize::from(is_continuation)).saturating_sub(dashes))
        )
    };
    scan::lines(block).map(restore).collect()
}

pub fn read(input: &Input, log: &mut Log) -> Result<Profile, Fault> {
    let mut reader = Reader {
        text: input.text,
        profile: Profile::new(input.path, "yaml"),
        log,
        lines: Default::default(),
    };
    let mut scanner = Scanner::default();
    let (mut rest, mut record_indent, mut is_open, mut is_block_style) =
        (input.text, None, false, false);
    let (mut in_records, mut last_record) = (false, None);
    loop {
        let mut ahead = rest;
        let Some(line) = scan::next_line(&mut ahead) else {
            break;
        };
        match line
            .trim_ascii()
            .split(" #")
            .next()
            .unwrap_or_default()
            .trim_ascii_end()
        {
            SUMMARY => (is_open, is_block_style) = (true, true),
            "..." => (is_open, in_records) = (false, false),
            RECORDS if !ahead.trim_start().starts_with('[') => {
                (in_records, record_indent, is_block_style) = (true, None, true)
            }
            key if key.starts_with(DATA) || key.starts_with(RECORDS) => {
                let block = take_block(&mut rest, false);
                reader.general(
                    block,
                    if key == DATA {
                        reindent(block)
                    } else {
                        block.into()
                    },
                    general::document,
                );
                (in_records, is_block_style, last_record) = (false, true, None);
                continue;
            }
            item if in_records
                && item.starts_with('-')
                && starts_record(line, *record_indent.get_or_insert(scan::indent(line))) =>
            {
                last_record = match scanner.record(&mut rest, &mut reader.profile) {
                    Some(record) => reader.add(vec![record]),
                    None => {
                        let block = take_block(&mut rest, true);
                        reader.general(block, reindent(block), general::records)
                    }
                };
                continue;
            }
            item if in_records && (level(line).is_some() || item.starts_with("- ")) => {
                let number = reader.line_of(line);
                reader.log.skip(number, "these lines belong to no record");
                take_block(&mut rest, true);
                continue;
            }
            _ => {}
        }
        rest = ahead;
    }
    if !is_block_style {
        let start = input.text.find('{').unwrap_or(0);
        let document = input.text[start..]
            .split("\n...")
            .next()
            .unwrap_or_default()
            .split("\n---")
            .next()
            .unwrap_or_default();
        reader.general(document, document.into(), general::document);
    }
    // LLVM's own output ends with `...`. Without it the last record may lack anything, even digits.
    if is_open {
        let last = scan::count_lines(input.text.trim_end()) + 1;
        match last_record.and_then(|guid| reader.profile.records.remove(&guid)) {
            Some(_) => {
                reader.log.records -= 1;
                reader.log.skip(
                    last,
                    "the profile is cut off here (no closing `...`), perhaps within this record",
                );
            }
            None => reader.log.warn(
                FileLocation::Line(last),
                "the profile is cut off here (no closing `...`)",
            ),
        }
    }
    match reader
        .log
        .warnings
        .first()
        .filter(|_| reader.log.records == 0 && reader.log.skipped > 0)
    {
        Some(note) => Err(Fault::new(
            note.location,
            note.message
                .replace("record skipped", "no record could be read"),
        )),
        None => Ok(reader.profile),
    }
}

struct Reader<'a> {
    text: &'a str,
    profile: Profile,
    log: &'a mut Log,
    lines: scan::LineCounter,
}

type Records = Vec<(u64, Record)>;

impl Reader<'_> {
    fn line_of(&mut self, part: &str) -> usize {
        self.lines
            .line_at(self.text, scan::offset_in(self.text, part))
    }

    /// Returns the GUID of the last record that was added. As in LLVM, a second record for one function is dropped.
    fn add(&mut self, records: Records) -> Option<u64> {
        let mut last = None;
        for (guid, record) in records {
            last = Some(guid).filter(|guid| !self.profile.records.contains_key(guid));
            match last {
                Some(_) => {
                    self.log.records +=
                        usize::from(self.profile.records.insert(guid, record).is_none())
                }
                None => self.log.warn(
                    FileLocation::File,
                    format!("a second record for GUID {guid:#x} is ignored, as LLVM does"),
                ),
            }
        }
        last
    }

    fn general(
        &mut self,
        block: &str,
        yaml: Cow<str>,
        parse: fn(&str, &mut Profile) -> Result<Records, Fault>,
    ) -> Option<u64> {
        let data_before = self.profile.data.len();
        match parse(&yaml, &mut self.profile) {
            Ok(records) => {
                self.log.records += self.profile.data.len() - data_before;
                return self.add(records);
            }
            Err(Fault { note, .. }) => {
                let within = if let FileLocation::Line(line) = note.location {
                    line.min(scan::count_lines(block.trim_end()) + 1)
                } else {
                    1
                };
                let line = self.line_of(block) + within - 1;
                self.log.skip(line, note.message);
            }
        }
        None
    }
}

/// An integer as LLVM's YAML reader takes it, where a leading 0 means octal.
fn integer(text: &str) -> Option<u64> {
    let prefixes = [("0x", 16), ("0X", 16), ("0b", 2), ("0o", 8), ("0", 8)];
    let prefixed = prefixes.iter().find_map(|&(prefix, radix)| {
        Some((
            text.strip_prefix(prefix).filter(|rest| !rest.is_empty())?,
            radix,
        ))
    });
    let (digits, radix) = prefixed.unwrap_or((text, 10));
    u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

/// Hex, or else a symbol.
fn guid(text: &str, profile: &mut Profile) -> Result<u64, String> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!(
            "`{text}` is no GUID; write it in hex with 0x, or give the symbol"
        ));
    }
    if text.starts_with("0x") || text.starts_with("0X") {
        return integer(text).ok_or_else(|| format!("`{text}` is not a 64-bit hex number"));
    }
    Ok(profile.add_name(text))
}
