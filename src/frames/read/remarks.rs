//! LLVM's remarks on frames, from `-Rpass-analysis=prologepilog` (`prolog-epilog` from LLVM 23)
//! and `=stack-frame-layout`.
//!
//! ```text
//! a.c:23:1: remark: 840 stack bytes in function 'task'
//! a.c:23:1: remark:
//! Function: task
//! Offset: [SP-840], Type: Variable, Align: 16, Size: 300
//!     first @ a.c:28
//! ```

use super::diagnostic;
use super::remark_records::{self, RemarkRecords};
use crate::frames::model::{Evidence, StackSlot};
use crate::input::{FileLocation, Input, Log, scan};
use crate::llvm::remarks::{self, Remark};
use crate::loading::{Part, RemarkReader, UnknownForm};
use crate::symbols::Position;

/// The words between the size and the symbol in a remark on a frame's size.
const BEFORE_SYMBOL: &str = " stack bytes in function";
const SLOT_START: &str = "Offset: [SP";

pub fn probe(input: &Input) -> bool {
    input.has_line(BEFORE_SYMBOL, |line| {
        remarks::text::parse(line).is_some() || parse_bare_size(line).is_some()
    }) || input.has_line(SLOT_START, |line| parse_slot(line.trim()).is_some())
}

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(TextFrameRemarks {
        records: RemarkRecords::new(path, Evidence::TextRemark),
        position: None,
        lost_slots: 0,
    })
}

/// The reader of one log.
struct TextFrameRemarks {
    records: RemarkRecords,
    /// That of the latest remark. A layout's lines follow their remark, and have none.
    position: Option<Position>,
    /// How many lines of slots were damaged, or belonged to no function.
    lost_slots: usize,
}

impl RemarkReader for TextFrameRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        let is_size = remark.message.contains(BEFORE_SYMBOL);
        // A layout's message starts on the next line.
        self.position = if is_size || remark.message.trim().is_empty() {
            position(remark)
        } else {
            None
        };
        if is_size {
            let (bytes, symbol) = parse_size(remark.message)
                .ok_or(UnknownForm("expected N stack bytes in function 'SYMBOL'"))?;
            self.records.add_size(symbol, bytes, self.position.as_ref());
        }
        Ok(())
    }

    fn read_other_line(&mut self, line: &str) {
        let text = line.split(" [-Rpass").next().unwrap_or(line).trim();
        if let Some(symbol) = text.strip_prefix("Function: ")
            && !symbol.starts_with(' ')
        {
            self.records.start_layout(symbol, self.position.as_ref());
        } else if text.starts_with(SLOT_START) {
            let added = parse_slot(text).and_then(|slot| self.records.add_slot(slot));
            if added.is_none() {
                self.lost_slots += 1;
            }
        } else if let Some(size) = parse_bare_size(text) {
            self.records
                .add_size(size.symbol, size.bytes, size.position.as_ref());
        } else if !is_source_excerpt(line) {
            self.records.add_user(text);
        }
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        if self.lost_slots > 0 {
            log.skipped += self.lost_slots;
            let message = format!(
                "slots skipped: {}; they are damaged, or follow no `Function:` line",
                self.lost_slots
            );
            log.warn(FileLocation::File, message);
        }
        self.records.finish(log)
    }
}

/// The position of a remark, also in clang-cl's style.
fn position(remark: &Remark) -> Option<Position> {
    if let Some((before, _)) = remark.source.split_once("remark:") {
        let position = diagnostic::position(before);
        if position.line > 0 {
            return Some(position);
        }
    }
    remark.position.clone()
}

/// The size and the symbol in `840 stack bytes in function 'task'`.
fn parse_size(message: &str) -> Option<(u64, &str)> {
    let (bytes, rest) = scan::number(message)?;
    let quoted = rest.strip_prefix(BEFORE_SYMBOL)?.trim_start();
    let (symbol, _) = quoted.strip_prefix('\'')?.rsplit_once('\'')?;
    (!symbol.is_empty()).then_some((bytes, symbol))
}

/// A remark on a size that lacks the word `remark`, as lld prints it.
struct BareSize<'a> {
    position: Option<Position>,
    bytes: u64,
    symbol: &'a str,
}

fn parse_bare_size(line: &str) -> Option<BareSize<'_>> {
    let (before, _) = line.split_once(BEFORE_SYMBOL)?;
    let place = before.trim_end_matches(|character: char| character.is_ascii_digit());
    if !place.ends_with(": ") || is_source_excerpt(line) {
        return None;
    }
    let (bytes, symbol) = parse_size(&line[place.len()..])?;
    Some(BareSize {
        position: Some(diagnostic::position(place)).filter(|position| position.line > 0),
        bytes,
        symbol,
    })
}

/// Whether clang printed `line` to quote the source under a remark.
fn is_source_excerpt(line: &str) -> bool {
    line.contains(" | ")
}

/// Parses `Offset: [SP-840], Type: Variable, Align: 16, Size: 300`.
fn parse_slot(line: &str) -> Option<StackSlot> {
    let (offset, rest) = line.strip_prefix(SLOT_START)?.split_once("], Type: ")?;
    let (kind, _) = rest.split_once(',')?;
    let (_, size) = rest.split_once("Size: ")?;
    remark_records::slot(offset, kind, size)
}
