//! The fast reader of records in LLVM's own layout.
//!
//! It gives up at the first line that is anything else, and ignores indentation.

use rustc_hash::FxHashMap;

use super::layout::{is_blank, key_level, starts_record};
use super::scalars::{guid, integer};
use crate::input::scan;
use crate::memprof::counters::Counters;
use crate::memprof::profile::{
    AllocSite, CallSiteEntry, FrameId, FunctionRecord, Profile, ProfileFrame, Site, StackId,
};

/// A scanner of records, with what it keeps from one to the next.
#[derive(Default)]
pub struct RecordScanner<'a> {
    /// Frames by their text, since nearly every line is a frame that has been seen before.
    known_frames: FxHashMap<&'a str, FrameId>,
    /// The frames of the stack that is being read.
    stack: Vec<FrameId>,
}

impl<'a> RecordScanner<'a> {
    /// Takes one record off `rest` and returns it with its GUID, or leaves `rest` as it is.
    pub fn record(
        &mut self,
        rest: &mut &'a str,
        profile: &mut Profile,
    ) -> Option<(u64, FunctionRecord)> {
        let indent = scan::indent(rest);
        let mut lines = LinesAhead::new(rest);
        let guid = plain_guid(lines.value_of("- GUID: ")?, profile)?;
        let mut record = FunctionRecord::default();
        if lines.eat("AllocSites:") {
            while lines.eat("- Callstack:") {
                let stack = self.stack(&mut lines, profile)?;
                let counters = counters(&mut lines)?;
                record.allocs.push(AllocSite { stack, counters });
            }
        }
        if lines.eat("CallSites:") {
            while lines.eat("- Frames:") {
                let stack = self.stack(&mut lines, profile)?;
                let callees = callees(&mut lines, profile)?;
                record.calls.push(CallSiteEntry { stack, callees });
            }
        }
        if !lines.is_past_record(indent) {
            return None;
        }
        *rest = lines.from_line;
        Some((guid, record))
    }

    fn stack(&mut self, lines: &mut LinesAhead<'a>, profile: &mut Profile) -> Option<StackId> {
        self.stack.clear();
        while let Some(fields) = lines.value_of("- { Function: ") {
            if let Some(&known) = self.known_frames.get(fields) {
                self.stack.push(known);
                continue;
            }
            let frame = frame(fields, profile)?;
            let id = profile.add_frame(frame);
            self.known_frames.insert(fields, id);
            self.stack.push(id);
        }
        if self.stack.is_empty() {
            return None;
        }
        Some(profile.add_stack(&self.stack))
    }
}

/// The lines ahead, trimmed, without blank ones.
struct LinesAhead<'a> {
    /// The present line. At the end of the text it is `...`.
    line: &'a str,
    /// The text from the start of the present line.
    from_line: &'a str,
    /// The text after the present line.
    after_line: &'a str,
}

impl<'a> LinesAhead<'a> {
    fn new(text: &'a str) -> Self {
        let mut lines = LinesAhead {
            line: "",
            from_line: text,
            after_line: text,
        };
        lines.advance();
        lines
    }

    fn advance(&mut self) {
        loop {
            self.from_line = self.after_line;
            self.line = scan::next_line(&mut self.after_line)
                .unwrap_or("...")
                .trim_ascii();
            if !is_blank(self.line) {
                return;
            }
        }
    }

    /// Passes over the present line if it is `line`, and returns whether it was.
    fn eat(&mut self, line: &str) -> bool {
        let is_there = self.line == line;
        if is_there {
            self.advance();
        }
        is_there
    }

    /// Takes the present line if it starts with `key`, and returns the rest of it.
    fn value_of(&mut self, key: &str) -> Option<&'a str> {
        let value = self.line.strip_prefix(key)?.trim_ascii_start();
        self.advance();
        Some(value)
    }

    /// Whether the present line is no part of a record that started at `indent`.
    fn is_past_record(&self, indent: usize) -> bool {
        let mut text = self.from_line;
        let untrimmed = scan::next_line(&mut text).unwrap_or_default();
        if starts_record(untrimmed, indent) {
            return true;
        }
        scan::indent(untrimmed) <= indent
            && key_level(untrimmed).is_none()
            && !self.line.starts_with("- ")
    }
}

/// The GUID that a scalar gives, if that needs none of YAML's rules for quotes and special characters.
fn plain_guid(text: &str, profile: &mut Profile) -> Option<u64> {
    let is_plain = text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'));
    if !is_plain {
        return None;
    }
    guid(text, profile).ok()
}

fn frame(fields: &str, profile: &mut Profile) -> Option<ProfileFrame> {
    let (function, rest) = fields.split_once(", LineOffset: ")?;
    let (offset, rest) = rest.split_once(", Column: ")?;
    let (column, rest) = rest.split_once(", IsInlineFrame: ")?;
    let site = Site {
        guid: plain_guid(function, profile)?,
        offset: integer(offset)?.try_into().ok()?,
        column: integer(column)?.try_into().ok()?,
    };
    let is_inline = rest.strip_suffix(" }")?.parse().ok()?;
    Some(ProfileFrame { site, is_inline })
}

fn counters(lines: &mut LinesAhead) -> Option<Counters> {
    if !lines.eat("MemInfoBlock:") {
        return None;
    }
    let mut counters = Counters::default();
    while let Some((name, value)) = lines.line.split_once(": ")
        && !name.starts_with('-')
    {
        let is_known = counters.set(name, integer(value.trim_ascii_start())?);
        if !is_known {
            return None;
        }
        lines.advance();
    }
    Some(counters)
}

/// Reads a call site's list of callees, if it has one. LLVM wraps the list over several lines.
fn callees(lines: &mut LinesAhead, profile: &mut Profile) -> Option<Vec<u64>> {
    let mut callees = Vec::new();
    let Some(list) = lines.value_of("CalleeGuids: ") else {
        return Some(callees);
    };
    let mut line = list.strip_prefix('[')?;
    loop {
        for item in line.strip_suffix([']', ','])?.split(',') {
            callees.push(plain_guid(item.trim_ascii(), profile)?);
        }
        if line.ends_with(']') {
            return Some(callees);
        }
        line = lines.line;
        lines.advance();
    }
}
