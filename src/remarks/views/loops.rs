//! The Loops view: each loop that the vectorizer looked at, with the reason why it stays scalar.

use std::sync::Arc;

use super::{cells, details};
use crate::llvm::remarks::RemarkKind;
use crate::remarks::loops::{Loop, Verdict};
use crate::remarks::set::RemarkId;
use crate::remarks::subject::{Baseline, Item, LoopId, Remarks};
use crate::view::format::{count, counted};
use crate::view::{Column, Compared, InSentence, Need, Table, Tone, Value, View};

pub fn view(remarks: &Arc<Remarks>) -> View {
    // As the first amount, this ranks a comparison, and is what `--max-growth` checks.
    let lost = Column::count("lost", "Lost").hidden_if(true);
    let table = Table::new(remarks, remarks.loops.ids())
        .column(lost, |remarks, &id| u32::from(remarks.loops[id].is_lost));
    let table = cells::with_heat(
        remarks,
        table,
        |remarks, &id| remarks.loops[id].hotness,
        |remarks, &id| remarks.samples_in(remarks.loops[id].function),
    );
    let verdict = Column::text("verdict", "Verdict")
        .compared(Compared::AsVerdict)
        .optional()
        .filtered();
    let outcome = Column::text("outcome", "Why not, or how")
        .compared(Compared::Exactly)
        .filtered();
    let copies = Column::count("count", "Copies")
        .optional()
        .in_sentence(InSentence::Omitted);
    let nearest = Column {
        key: "nearest",
        need: Need::IfRoom,
        ..cells::location_column().for_people()
    };
    let location = cells::location_column().hidden_if(true);
    table
        .column(Column::sign(), |remarks, &id| {
            cells::sign(remarks, Item::Loop(id))
        })
        .column(verdict, |remarks, &id| {
            cells::verdict(remarks.loops[id].verdict)
        })
        .column(Column::label("function", "Loop in").for_people(), label)
        .column(cells::symbol_column(), |remarks, &id| {
            remarks.loops[id].name.clone()
        })
        .column(outcome, |remarks, &id| {
            remarks.loops[id].outcome(&remarks.set)
        })
        .column(copies, |remarks, &id| remarks.loops[id].copy_count())
        .column(nearest, |remarks, &id| {
            remarks.loops[id].nearest_position.clone()
        })
        .column(location, |remarks, &id| remarks.loops[id].position.clone())
        .column(Column::data("message").filtered(), |remarks, &id| {
            let main = remarks.loops[id].main_remark?;
            Some(Value::text(remarks.set.message(main)))
        })
        .column(Column::data("meaning"), |remarks, &id| {
            Some(remarks.loops[id].advice?.meaning)
        })
        .column(Column::data("advice"), |remarks, &id| {
            remarks.loops[id].remedy()
        })
        .column(Column::data("remarks"), |remarks, &id| {
            let ids = remarks.loops[id].remarks.iter();
            Value::from_iter(ids.map(|&id| remark_record(remarks, id)))
        })
        .key(|remarks, &id| cells::key(remarks, Item::Loop(id)))
        .pairing_key(|remarks, &id| cells::pairing_key(remarks, Item::Loop(id)))
        .function(|remarks, &id| remarks.loops[id].name.clone())
        .position(|remarks, &id| remarks.loops[id].nearest_position.clone())
        .details(|remarks, &id| details::of_item(remarks, Item::Loop(id)))
        .summary(summary(remarks))
        .notes(Tone::Faint, cells::notes(remarks))
        .notes(Tone::Faint, one_sided_note(remarks))
        .when_empty(cells::NO_LOOPS)
        .finish()
}

/// A log may have been asked for successes alone, or for misses alone.
fn one_sided_note(remarks: &Remarks) -> Option<&'static str> {
    let has_kind = |kind| {
        let mut all = remarks.set.remarks.iter();
        all.any(|remark| remark.key.kind == Some(kind))
    };
    let has_vectorized = remarks.loops.iter().any(|one| !one.is_missed());
    let has_scalar = remarks.loops.iter().any(Loop::is_missed);
    if !has_vectorized && !has_kind(RemarkKind::Passed) {
        Some("The inputs report no success at all, so vectorized loops may be missing.")
    } else if !has_scalar && !has_kind(RemarkKind::Missed) {
        Some("The inputs report no miss at all, so scalar loops may be missing.")
    } else {
        None
    }
}

fn label(remarks: &Remarks, &id: &LoopId) -> Value {
    let one = &remarks.loops[id];
    match &one.name {
        Some(name) => name.clone().into(),
        None => cells::loop_owner(remarks, one).into(),
    }
}

fn remark_record(remarks: &Remarks, id: RemarkId) -> Value {
    let set = &remarks.set;
    Value::Record(vec![
        ("kind", cells::kind(set.remarks[id].key.kind)),
        ("location", set.position_of(id).into()),
        ("message", Value::text(set.message(id))),
    ])
}

fn summary(remarks: &Remarks) -> String {
    let loops = remarks.loops.iter();
    let reported = loops
        .clone()
        .filter(|one| one.verdict != Verdict::Unreported)
        .count();
    let vectorized = loops.clone().filter(|one| !one.is_missed()).count();
    let mut summary = format!(
        "{} of {} vectorized",
        count(vectorized as u64),
        counted(reported, "loop")
    );
    if remarks.baseline == Baseline::WithLoops {
        let lost = loops.filter(|one| one.is_lost).count();
        summary += &format!(", {} lost", count(lost as u64));
    }
    summary + cells::order_words(remarks)
}
