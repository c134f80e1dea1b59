//! The messages of LLVM's remarks on frames, which are the same in a log and in YAML.

use std::sync::Arc;

use crate::frames::model::{Evidence, FrameRecord, Qualifier, SlotKind, SlotUser, StackSlot};
use crate::input::{Log, scan};
use crate::llvm::remarks::Remark;
use crate::loading::Part;
use crate::symbols::{Name, Position};

/// The words between the size and the symbol in a remark on a frame's size.
pub const BEFORE_SYMBOL: &str = " stack bytes in function";
pub const SLOT_START: &str = "Offset: [SP";

/// How many records back a layout looks for its function. The size comes just before it, but other threads of a build
/// may print in between.
const LOOK_BACK: usize = 64;

/// The records made of one input's remarks so far.
pub struct RemarkRecords {
    records: Vec<FrameRecord>,
    source: Arc<str>,
    evidence: Evidence,
    /// The index of the record whose layout is being read.
    open_layout: Option<usize>,
}

impl RemarkRecords {
    pub fn new(path: &str, evidence: Evidence) -> Self {
        RemarkRecords {
            records: Vec::new(),
            source: path.into(),
            evidence,
            open_layout: None,
        }
    }

    /// Adds the record for a remark on a frame's size. Returns `None` if the remark lacks the size or the function.
    pub fn read_size(&mut self, remark: &Remark) -> Option<()> {
        let (bytes, rest) = scan::number(remark.message)?;
        self.open_layout = None;
        let symbol = quoted_symbol(rest).unwrap_or(&remark.function);
        if symbol.is_empty() {
            return None;
        }
        self.add(symbol, Some(bytes), remark.position.as_ref());
        Some(())
    }

    /// Reads a line that may belong to a layout: its `Function:`, a slot, or a variable in the latest slot.
    pub fn read_layout_line(&mut self, line: &str, position: Option<&Position>) {
        let text = line.trim();
        if let Some(symbol) = text.strip_prefix("Function: ")
            && !symbol.starts_with(' ')
        {
            self.start_layout(symbol, position);
        }
        let Some(index) = self.open_layout else {
            return;
        };
        let record = &mut self.records[index];
        if let Some(slot) = parse_slot(text) {
            if slot.kind == SlotKind::VariableSized || slot.is_scalable {
                record.qualifier = Some(Qualifier::Dynamic);
            }
            record.slots.push(slot);
        } else if let Some(slot) = record.slots.last_mut()
            && let Some((name, position)) = text.split_once(" @ ")
            && !is_source_excerpt(line)
        {
            slot.users.push(SlotUser {
                name: name.into(),
                position: Position::parse(position),
            });
        }
    }

    pub fn finish(self, log: &mut Log) -> Part {
        log.records += self.records.len();
        Part::new(self.records)
    }

    fn start_layout(&mut self, symbol: &str, position: Option<&Position>) {
        let mut recent = self.records.iter().enumerate().rev().take(LOOK_BACK);
        let known =
            recent.find(|(_, record)| record.name.symbol() == symbol && record.slots.is_empty());
        self.open_layout = Some(match known {
            Some((index, _)) => index,
            None => self.add(symbol, None, position),
        });
    }

    /// Adds a record, and returns its index.
    fn add(&mut self, symbol: &str, bytes: Option<u64>, position: Option<&Position>) -> usize {
        self.records.push(FrameRecord {
            position: position.cloned(),
            ..FrameRecord::new(Name::new(symbol), bytes, self.evidence, &self.source)
        });
        self.records.len() - 1
    }
}

fn quoted_symbol(after_size: &str) -> Option<&str> {
    let quoted = after_size.strip_prefix(BEFORE_SYMBOL)?.trim();
    quoted.strip_prefix('\'')?.strip_suffix('\'')
}

/// Whether clang printed `line` to quote the source under a remark.
fn is_source_excerpt(line: &str) -> bool {
    line.contains(" | ")
}

/// Parses `Offset: [SP-840], Type: Variable, Align: 16, Size: 300`.
pub fn parse_slot(line: &str) -> Option<StackSlot> {
    let (offset, rest) = line.strip_prefix(SLOT_START)?.split_once("], Type: ")?;
    let kind = match rest.split(',').next()? {
        "Spill" => SlotKind::Spill,
        "Protector" => SlotKind::Protector,
        "VariableSized" => SlotKind::VariableSized,
        _ => SlotKind::Other,
    };
    let (_, size) = rest.split_once("Size: ")?;
    let (size, _) = scan::number(size.trim_start_matches("vscale x "))?;
    let distance: i64 = offset
        .get(1..)
        .and_then(scan::number)
        .map_or(0, |(distance, _)| distance);
    Some(StackSlot {
        offset: if offset.starts_with('-') {
            -distance
        } else {
            distance
        },
        size,
        kind,
        is_scalable: line.contains("vscale"),
        users: Vec::new(),
    })
}
