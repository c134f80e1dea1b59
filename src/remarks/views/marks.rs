//! The marks of the source view: each loop with its verdict, and the remarks that no other pane has a mark for.

use std::sync::Arc;

use super::{cells, details};
use crate::remarks::loops::Verdict;
use crate::remarks::pane::{ALL_VIEW, LOOPS_VIEW, PANE, PASSES_OF_OTHER_PANES};
use crate::remarks::subject::{Item, Remarks, Urgency};
use crate::symbols::Position;
use crate::view::{Details, FileName, Link, Mark, MarkKind, MarkedRow, Prominence, Tone};

const SCALAR: MarkKind = MarkKind::new("scalar", Tone::Warning, Prominence::Foremost)
    .sign("✗")
    .several("copies");
const VECTOR: MarkKind = MarkKind::new("vector", Tone::Good, Prominence::Notable)
    .sign("✓")
    .several("copies");
const FAILURE: MarkKind = MarkKind::new("failure", Tone::Bad, Prominence::Foremost).sign("!");
const REMARK: MarkKind = MarkKind::new("remark", Tone::Plain, Prominence::Usual).sign("•");
const ROUTINE: MarkKind = MarkKind::new("routine", Tone::Faint, Prominence::Routine).sign("·");

/// A loop's row in Loops, or a remark's in All.
struct ItemRow {
    remarks: Arc<Remarks>,
    item: Item,
}

pub fn of(remarks: &Arc<Remarks>, file: &FileName) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (id, one) in remarks.loops.entries() {
        // Only the baseline has it, and its lines may have moved since.
        if one.verdict == Verdict::Unreported {
            continue;
        }
        // A library's loop is also marked at the project's code that is nearest to it.
        let mut positions: Vec<&Position> =
            one.position.iter().chain(&one.nearest_position).collect();
        positions.dedup();
        for position in positions.into_iter().filter(|at| file.holds(at)) {
            marks.push(mark(remarks, Item::Loop(id), position.clone()));
        }
    }
    for (id, remark) in remarks.set.remarks.entries() {
        let Some(position) = remarks.set.position_of(id).filter(|at| file.holds(at)) else {
            continue;
        };
        let pass = remarks.set.pass(id).unwrap_or_default();
        if !remark.is_of_loop && !PASSES_OF_OTHER_PANES.contains(&pass) {
            marks.push(mark(remarks, Item::Remark(id), position));
        }
    }
    marks
}

fn mark(remarks: &Arc<Remarks>, item: Item, position: Position) -> Mark {
    let kind = match remarks.urgency(item) {
        Urgency::Failure => &FAILURE,
        Urgency::MissedLoop => &SCALAR,
        Urgency::VectorizedLoop => &VECTOR,
        Urgency::Missed | Urgency::Other => &REMARK,
        Urgency::Routine => &ROUTINE,
    };
    let about = match item {
        Item::Loop(_) => cells::sentence(remarks, item).into(),
        Item::Remark(id) => remarks.set.message(id).into(),
    };
    let row = ItemRow {
        remarks: remarks.clone(),
        item,
    };
    Mark {
        about,
        function: remarks.name(item).cloned(),
        count: remarks.count(item),
        ..Mark::new(kind, position, row)
    }
}

impl MarkedRow for ItemRow {
    fn text(&self) -> String {
        let sentence = cells::sentence(&self.remarks, self.item);
        match (self.item, self.remarks.pass(self.item)) {
            (Item::Remark(_), Some(pass)) => format!("{pass}: {sentence}"),
            _ => sentence,
        }
    }

    fn link(&self) -> Link {
        let view = match self.item {
            Item::Loop(_) => LOOPS_VIEW,
            Item::Remark(_) => ALL_VIEW,
        };
        Link::to_row(PANE, view, cells::key(&self.remarks, self.item))
    }

    fn details(&self) -> Details {
        details::of_item(&self.remarks, self.item)
    }
}
