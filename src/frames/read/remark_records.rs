//! The records that LLVM's remarks on frames make, whether they are from a log or from YAML.

use std::sync::Arc;

use crate::frames::model::{Evidence, FrameRecord, Qualifier, SlotKind, SlotUser, StackSlot};
use crate::input::{Log, scan};
use crate::loading::Part;
use crate::symbols::{Name, Position};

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

    pub fn add_size(&mut self, symbol: &str, bytes: u64, position: Option<&Position>) {
        self.open_layout = None;
        self.add(symbol, Some(bytes), position);
    }

    /// Adds a slot to the layout that is being read. Returns `None` if there is none.
    pub fn add_slot(&mut self, slot: StackSlot) -> Option<()> {
        let record = &mut self.records[self.open_layout?];
        if slot.kind == SlotKind::VariableSized || slot.is_scalable {
            record.qualifier = Some(Qualifier::Dynamic);
        }
        record.slots.push(slot);
        Some(())
    }

    /// Adds a variable to the latest slot, if `text` is of the form `first @ a.c:28`.
    pub fn add_user(&mut self, text: &str) {
        if let Some(index) = self.open_layout
            && let Some(slot) = self.records[index].slots.last_mut()
            && let Some((name, position)) = text.split_once(" @ ")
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

    pub fn start_layout(&mut self, symbol: &str, position: Option<&Position>) {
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

/// A slot from the texts of its offset, type and size, such as `-840`, `Variable` and `300`.
pub fn slot(offset: &str, kind: &str, size: &str) -> Option<StackSlot> {
    let kind = match kind {
        "Spill" => SlotKind::Spill,
        "Protector" => SlotKind::Protector,
        "VariableSized" => SlotKind::VariableSized,
        _ => SlotKind::Other,
    };
    let (bytes, _) = scan::number(size.trim_start_matches("vscale x "))?;
    let (distance, _) = scan::number::<i64>(offset.trim_start_matches(['+', '-']))?;
    Some(StackSlot {
        offset: if offset.starts_with('-') {
            -distance
        } else {
            distance
        },
        size: bytes,
        kind,
        is_scalable: offset.contains("vscale") || size.contains("vscale"),
        users: Vec::new(),
    })
}
