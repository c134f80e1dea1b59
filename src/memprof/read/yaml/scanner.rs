//! Records in LLVM's own layout. It gives up at the first line that is anything else, and ignores indentation.

use rustc_hash::FxHashMap;

use super::{guid, integer, is_blank, level, starts_record};
use crate::input::scan;
use crate::memprof::profile::{
    AllocSite, CallSite, Counters, FrameId, Profile, ProfileFrame, Record, Site,
};

#[derive(Default)]
pub struct Scanner<'a> {
    /// Nearly every line is a frame that has been seen before.
    known_frames: FxHashMap<&'a str, FrameId>,
    stack: Vec<FrameId>,
}

/// The lines ahead, trimmed, without blank ones.
struct Cursor<'a> {
    line: &'a str,
    /// From the start of `line`, and from the next.
    here: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    fn advance(&mut self) {
        loop {
            self.here = self.rest;
            self.line = scan::next_line(&mut self.rest)
                .unwrap_or("...")
                .trim_ascii();
            if !is_blank(self.line) {
                return;
            }
        }
    }

    fn eat(&mut self, line: &str) -> bool {
        let is_there = self.line == line;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn value_of(&mut self, key: &str) -> Option<&'a str> {
        let value = self.line.strip_prefix(key)?.trim_ascii_start();
        self.advance();
        Some(value)
    }
}

fn plain_guid(text: &str, profile: &mut Profile) -> Option<u64> {
    let is_plain = text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'));
    is_plain.then(|| guid(text, profile).ok())?
}

impl<'a> Scanner<'a> {
    /// Takes one record off `rest`, or leaves `rest` as it is.
    pub fn record(&mut self, rest: &mut &'a str, profile: &mut Profile) -> Option<(u64, Record)> {
        let indent = scan::indent(rest);
        let mut cursor = Cursor {
            line: "",
            here: rest,
            rest,
        };
        cursor.advance();
        let guid = plain_guid(cursor.value_of("- GUID: ")?, profile)?;
        let mut record = Record::default();
        if cursor.eat("AllocSites:") {
            while cursor.eat("- Callstack:") {
                let stack = self.frames(&mut cursor, profile)?;
                let mut counters = Counters::default();
                cursor.eat("MemInfoBlock:").then_some(())?;
                while let Some((name, value)) = cursor
                    .line
                    .split_once(": ")
                    .filter(|(name, _)| !name.starts_with('-'))
                {
                    counters
                        .set(name, integer(value.trim_ascii_start())?)
                        .then_some(())?;
                    cursor.advance();
                }
                record.allocs.push(AllocSite { stack, counters });
            }
        }
        if cursor.eat("CallSites:") {
            while cursor.eat("- Frames:") {
                let stack = self.frames(&mut cursor, profile)?;
                record.calls.push(CallSite {
                    stack,
                    callees: callees(&mut cursor, profile)?,
                });
            }
        }
        let next = scan::next_line(&mut { cursor.here }).unwrap_or_default();
        let is_outside =
            scan::indent(next) <= indent && level(next).is_none() && !cursor.line.starts_with("- ");
        (starts_record(next, indent) || is_outside).then(|| *rest = cursor.here)?;
        Some((guid, record))
    }

    fn frames(
        &mut self,
        cursor: &mut Cursor<'a>,
        profile: &mut Profile,
    ) -> Option<crate::memprof::profile::StackId> {
        self.stack.clear();
        while let Some(fields) = cursor.value_of("- { Function: ") {
            let id = match self.known_frames.get(fields) {
                Some(&id) => id,
                None => {
                    let frame = frame(fields, profile)?;
                    *self
                        .known_frames
                        .entry(fields)
                        .or_insert(profile.add_frame(frame))
                }
            };
            self.stack.push(id);
        }
        (!self.stack.is_empty()).then(|| profile.add_stack(&self.stack))
    }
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
    Some(ProfileFrame {
        site,
        is_inline: rest.strip_suffix(" }")?.parse().ok()?,
    })
}

/// LLVM wraps this list over several lines.
fn callees(cursor: &mut Cursor, profile: &mut Profile) -> Option<Vec<u64>> {
    let Some(list) = cursor.value_of("CalleeGuids: ") else {
        return Some(Vec::new());
    };
    let (mut line, mut callees) = (list.strip_prefix('[')?, Vec::new());
    loop {
        for item in line.strip_suffix([']', ','])?.split(',') {
            callees.push(plain_guid(item.trim_ascii(), profile)?);
        }
        if line.ends_with(']') {
            return Some(callees);
        }
        line = cursor.value_of("")?;
    }
}
