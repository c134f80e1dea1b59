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
//!
//! LLVM reads the format with `YAMLMemProfReader`.

mod general;
mod layout;
mod scalars;
mod scanner;
#[cfg(test)]
mod tests;

use self::layout::{
    BlockEnd, DATA, RECORDS, key_level, reindent, starts_record, take_block, without_blank_tabs,
    without_comment,
};
use self::scanner::RecordScanner;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::memprof::profile::{FunctionRecord, Profile};

/// The comment that LLVM's own output starts with.
const SUMMARY: &str = "# MemProfSummary:";

pub fn probe(input: &Input) -> bool {
    // The listing of a raw profile has the same summary.
    let has_summary = input.has_line(SUMMARY, |line| line.trim_start().starts_with('#'));
    if has_summary && !input.text.contains("MemprofProfile:") {
        return true;
    }
    ["HeapProfileRecords", "DataAccessProfiles"]
        .iter()
        .any(|key| input.has_line(key, |line| starts_with_key(line, key)))
}

/// Whether a line starts with this key, in block style or flow style, quoted or not.
fn starts_with_key(line: &str, key: &str) -> bool {
    let Some((before, after)) = line.split_once(key) else {
        return false;
    };
    before.trim_matches(['-', '{', ' ', '"', '\'']).is_empty()
        && after.trim_start_matches(['"', '\'', ' ']).starts_with(':')
}

pub fn read(input: &Input, log: &mut Log) -> Result<Profile, Fault> {
    let mut reader = YamlProfileReader {
        text: input.text,
        rest: input.text,
        profile: Profile::new(input.path, "yaml"),
        log,
        lines: scan::LineCounter::default(),
        scanner: RecordScanner::default(),
        is_block_style: false,
        awaits_end_marker: false,
        is_in_records: false,
        record_indent: None,
        last_record: None,
    };
    reader.read_lines();
    if !reader.is_block_style {
        let document = flow_document(input.text);
        reader.parse_block(document, document, general::document);
    }
    if reader.awaits_end_marker {
        reader.report_cut_off();
    }
    let profile = reader.profile;
    if log.records == 0
        && let Some(first) = &log.first_skip
    {
        let message = format!("no record could be read: {}", first.message);
        return Err(Fault::new(first.location, message));
    }
    Ok(profile)
}

/// The first document of a text in flow style, from its opening brace.
fn flow_document(text: &str) -> &str {
    let mut document = &text[text.find('{').unwrap_or(0)..];
    for marker in ["\n...", "\n---"] {
        if let Some(end) = document.find(marker) {
            document = &document[..end];
        }
    }
    document
}

/// The profile so far, and where in the file's structure the reading is.
struct YamlProfileReader<'a> {
    text: &'a str,
    /// The end of `text` that is still to be read.
    rest: &'a str,
    profile: Profile,
    log: &'a mut Log,
    lines: scan::LineCounter,
    scanner: RecordScanner<'a>,
    /// A top-level key or the summary has started a line.
    is_block_style: bool,
    /// The text is LLVM's own output, whose closing `...` is still to come.
    awaits_end_marker: bool,
    is_in_records: bool,
    /// The indentation of the dashes in the list of records, once one was seen.
    record_indent: Option<usize>,
    /// The GUID of the record that was read last, if it was added.
    last_record: Option<u64>,
}

impl YamlProfileReader<'_> {
    fn read_lines(&mut self) {
        loop {
            let mut ahead = self.rest;
            let Some(line) = scan::next_line(&mut ahead) else {
                return;
            };
            let content = without_comment(line.trim_ascii()).trim_ascii_end();
            if self.read_marker(content, ahead) {
                self.rest = ahead;
            } else if content.starts_with(DATA) || content.starts_with(RECORDS) {
                self.read_section(content);
            } else if !self.is_in_records {
                self.rest = ahead;
            } else if content.starts_with('-') && self.is_record_start(line) {
                self.read_record();
            } else if key_level(line).is_some() || content.starts_with("- ") {
                let number = self.line_of(line);
                self.log.skip(number, "these lines belong to no record");
                take_block(&mut self.rest, BlockEnd::NextRecord);
            } else {
                self.rest = ahead;
            }
        }
    }

    /// Takes note of a line that only opens or closes something, and returns whether it is one.
    fn read_marker(&mut self, content: &str, ahead: &str) -> bool {
        match content {
            SUMMARY => {
                self.awaits_end_marker = true;
                self.is_block_style = true;
            }
            "..." => {
                self.awaits_end_marker = false;
                self.is_in_records = false;
            }
            RECORDS if !ahead.trim_start().starts_with('[') => {
                self.is_in_records = true;
                self.record_indent = None;
                self.is_block_style = true;
            }
            _ => return false,
        }
        true
    }

    fn is_record_start(&mut self, line: &str) -> bool {
        let indent = *self.record_indent.get_or_insert(scan::indent(line));
        starts_record(line, indent)
    }

    /// Reads a top-level key with all that is below it: the data accesses, or records in flow style.
    fn read_section(&mut self, first_line: &str) {
        let block = take_block(&mut self.rest, BlockEnd::NextSection);
        if first_line == DATA {
            self.parse_block(block, &reindent(block), general::document);
        } else {
            self.parse_block(block, block, general::document);
        }
        self.is_in_records = false;
        self.is_block_style = true;
        self.last_record = None;
    }

    fn read_record(&mut self) {
        if let Some((guid, record)) = self.scanner.record(&mut self.rest, &mut self.profile) {
            self.last_record = self.add_record(guid, record);
        } else {
            let block = take_block(&mut self.rest, BlockEnd::NextRecord);
            self.last_record = self.parse_block(block, &reindent(block), general::records);
        }
    }

    /// Adds a record and returns its GUID, unless the function has one: as in LLVM, a second record is dropped.
    fn add_record(&mut self, guid: u64, record: FunctionRecord) -> Option<u64> {
        if self.profile.records.contains_key(&guid) {
            let message = format!("a second record for GUID {guid:#x} is ignored, as LLVM does");
            self.log.warn(FileLocation::File, message);
            return None;
        }
        self.profile.records.insert(guid, record);
        self.log.records += 1;
        Some(guid)
    }

    /// Has the library parse `yaml`, which is `block` of the text line for line. Returns the GUID of its last record,
    /// if that was added.
    fn parse_block(
        &mut self,
        block: &str,
        yaml: &str,
        parse: fn(&str, &mut Profile) -> Result<general::KeyedRecords, Fault>,
    ) -> Option<u64> {
        let data_before = self.profile.data.len();
        let records = match parse(&without_blank_tabs(yaml), &mut self.profile) {
            Ok(records) => records,
            Err(fault) => {
                self.skip_block(block, fault);
                return None;
            }
        };
        self.log.records += self.profile.data.len() - data_before;
        let mut last = None;
        for (guid, record) in records {
            last = self.add_record(guid, record);
        }
        last
    }

    fn skip_block(&mut self, block: &str, fault: Fault) {
        let line_in_block = match fault.note.location {
            FileLocation::Line(line) => line.min(last_line(block)),
            _ => 1,
        };
        let line = self.line_of(block) + line_in_block - 1;
        self.log.skip(line, fault.note.message);
    }

    /// LLVM's own output ends with `...`. Without it the last record may lack anything, even digits, so it is dropped.
    fn report_cut_off(&mut self) {
        let line = last_line(self.text);
        if let Some(guid) = self.last_record
            && self.profile.records.remove(&guid).is_some()
        {
            self.log.records -= 1;
            self.log.skip(
                line,
                "the profile is cut off here (no closing `...`), perhaps within this record",
            );
        } else {
            self.log.warn(
                FileLocation::Line(line),
                "the profile is cut off here (no closing `...`)",
            );
        }
    }

    /// The number of the line on which a part of the text starts.
    fn line_of(&mut self, part: &str) -> usize {
        self.lines
            .line_at(self.text, scan::offset_in(self.text, part))
    }
}

/// The number of the last line that is not blank.
fn last_line(text: &str) -> usize {
    scan::count_lines(text.trim_end()) + 1
}
