//! LLVM's remarks on frames, from `-Rpass-analysis=prologepilog` and `=stack-frame-layout`.
//!
//! ```text
//! a.c:23:1: remark: 840 stack bytes in function 'task'
//! a.c:23:1: remark:
//! Function: task
//! Offset: [SP-840], Type: Variable, Align: 16, Size: 300
//!     first @ a.c:28
//! ```

use std::sync::Arc;

use crate::frames::model::{Evidence, Qualifier, Record, Slot};
use crate::input::{Input, Log, scan};
use crate::llvm::remarks::{self, Remark};
use crate::loading::{Part, RemarkReader, UnknownForm};
use crate::symbols::{Name, Position};

const SIZE: &str = " stack bytes in function";

pub fn probe(input: &Input) -> bool {
    input.has_line(SIZE, |line| remarks::text::parse(line).is_some())
        || input.has_line("Offset: [SP", |line| slot(line.trim()).is_some())
}

pub fn start(path: &str) -> Box<dyn RemarkReader> {
    Box::new(TextFrameRemarks {
        collector: Collector::new(path, Evidence::TextRemark),
        position: None,
    })
}

/// The reader of one log.
struct TextFrameRemarks {
    collector: Collector,
    /// That of the latest remark. A layout's lines follow their remark, and have none.
    position: Option<Position>,
}

impl RemarkReader for TextFrameRemarks {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        if remark.message.contains(SIZE) && !self.collector.size(remark) {
            return Err(UnknownForm("expected N stack bytes in function 'SYMBOL'"));
        }
        self.position = remark.position.clone();
        Ok(())
    }

    fn read_other_line(&mut self, line: &str) {
        self.collector.layout(
            line.split(" [-Rpass").next().unwrap_or(line),
            &self.position,
        );
    }

    fn finish(self: Box<Self>, log: &mut Log) -> Part {
        log.records += self.collector.records.len();
        Part::new(self.collector.records)
    }
}

fn slot(line: &str) -> Option<Slot> {
    let (offset, rest) = line.strip_prefix("Offset: [SP")?.split_once("], Type: ")?;
    let (kind, size) = (rest.split(',').next()?, rest.split_once("Size: ")?.1);
    let magnitude: i64 = offset
        .get(1..)
        .and_then(scan::number)
        .map_or(0, |(magnitude, _)| magnitude);
    let (offset, is_scalable) = (
        if offset.starts_with('-') {
            -magnitude
        } else {
            magnitude
        },
        line.contains("vscale"),
    );
    Some(Slot {
        offset,
        size: scan::number(size.trim_start_matches("vscale x "))?.0,
        kind: kind.into(),
        is_scalable,
        users: Vec::new(),
    })
}

pub struct Collector {
    pub records: Vec<Record>,
    source: Arc<str>,
    evidence: Evidence,
    /// The record whose layout is being read.
    open: Option<usize>,
}

impl Collector {
    pub fn new(path: &str, evidence: Evidence) -> Self {
        Collector {
            records: Vec::new(),
            source: path.into(),
            evidence,
            open: None,
        }
    }

    fn add(&mut self, symbol: &str, bytes: Option<u64>, position: &Option<Position>) -> usize {
        self.records.push(Record {
            position: position.clone(),
            ..Record::new(Name::new(symbol), bytes, self.evidence, &self.source)
        });
        self.records.len() - 1
    }

    /// False if it gives no size.
    pub fn size(&mut self, remark: &Remark) -> bool {
        let Some((bytes, rest)) = scan::number(remark.message) else {
            return false;
        };
        let symbol = rest
            .strip_prefix(SIZE)
            .and_then(|rest| rest.trim().strip_prefix('\'')?.strip_suffix('\''))
            .unwrap_or(&remark.function);
        self.open = None;
        (!symbol.is_empty())
            .then(|| self.add(symbol, Some(bytes), &remark.position))
            .is_some()
    }

    /// Takes any line; a layout's follow its `Function:`.
    pub fn layout(&mut self, line: &str, position: &Option<Position>) {
        if let Some(symbol) = line
            .trim()
            .strip_prefix("Function: ")
            .filter(|symbol| !symbol.starts_with(' '))
        {
            // The size comes just before, but other threads of a build may print in between.
            let known = (0..self.records.len()).rev().take(64).find(|&index| {
                self.records[index].name.symbol() == symbol && self.records[index].slots.is_empty()
            });
            self.open = Some(known.unwrap_or_else(|| self.add(symbol, None, position)));
        }
        let Some(record) = self.open.map(|open| &mut self.records[open]) else {
            return;
        };
        if let Some(slot) = slot(line.trim()) {
            record.qualifier = record
                .qualifier
                .or((&*slot.kind == "VariableSized" || slot.is_scalable)
                    .then_some(Qualifier::Dynamic));
            record.slots.push(slot);
        } else if let Some((slot, (name, place))) = record
            .slots
            .last_mut()
            .zip(line.trim().split_once(" @ "))
            .filter(|_| !line.contains(" | "))
        {
            slot.users.push((name.into(), Position::parse(place)));
        }
    }
}
