//! The list of all remarks, each as the compiler made it.

use std::sync::Arc;

use super::{cells, details};
use crate::remarks::subject::{Item, Remarks, Urgency};
use crate::view::format::{count, counted};
use crate::view::{Column, InSentence, Kind, Table, Tone, Value, View};

pub fn view(remarks: &Arc<Remarks>) -> View {
    let items = remarks.ranked(remarks.set.remarks.ids().map(Item::Remark).collect());
    let is_routine = |remarks: &Remarks, &item: &Item| remarks.urgency(item) == Urgency::Routine;
    let has_notable = items.first().is_some_and(|item| !is_routine(remarks, item));
    let ids = items.into_iter().filter_map(|item| match item {
        Item::Remark(id) => Some(id),
        Item::Loop(_) => None,
    });
    let table = Table::new(remarks, ids).column(
        Column::count("count", "Count").in_sentence(InSentence::Omitted),
        |remarks, &id| remarks.set.remarks[id].count,
    );
    let table = cells::with_heat(
        remarks,
        table,
        |remarks, &id| remarks.set.remarks[id].hotness,
        |remarks, &id| remarks.samples_in(remarks.set.remarks[id].key.function),
    );
    let text = Column::new(Kind::Sentence, "text", "Remark").for_people();
    table
        .column(Column::sign(), |remarks, &id| {
            cells::sign(remarks, Item::Remark(id))
        })
        .column(Column::data("kind").filtered(), |remarks, &id| {
            cells::kind(remarks.set.remarks[id].key.kind)
        })
        .column(
            Column::text("pass", "Pass").filtered().optional(),
            |remarks, &id| remarks.set.pass(id).map(Value::text),
        )
        .column(Column::data("reason").filtered(), |remarks, &id| {
            let reason = remarks.set.strings.get(remarks.set.remarks[id].key.reason);
            (!reason.is_empty()).then(|| Value::text(reason))
        })
        .column(text, |remarks, &id| cells::message_line(remarks, id))
        .column(cells::function_column(), |remarks, &id| {
            Some(cells::function_words(
                remarks,
                remarks.function(Item::Remark(id))?,
            ))
        })
        .column(cells::symbol_column(), |remarks, &id| {
            remarks.name(Item::Remark(id)).cloned()
        })
        .column(cells::location_column(), |remarks, &id| {
            remarks.set.position_of(id)
        })
        .column(Column::data("message").filtered(), |remarks, &id| {
            Value::text(remarks.set.message(id))
        })
        .is_minor(move |remarks, &id| has_notable && is_routine(remarks, &Item::Remark(id)))
        .key(|remarks, &id| cells::key(remarks, Item::Remark(id)))
        .pairing_key(|remarks, &id| cells::pairing_key(remarks, Item::Remark(id)))
        .function(|remarks, &id| remarks.name(Item::Remark(id)).cloned())
        .position(|remarks, &id| remarks.set.position_of(id))
        .details(|remarks, &id| details::of_item(remarks, Item::Remark(id)))
        .summary(summary(remarks))
        .notes(Tone::Faint, cells::notes(remarks))
        .finish()
}

fn summary(remarks: &Remarks) -> String {
    let total = counted(remarks.set.total(), "remark");
    let different = count(remarks.set.remarks.len() as u64);
    format!(
        "{total}, {different} different{}",
        cells::order_words(remarks)
    )
}
