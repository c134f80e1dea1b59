//! Every decision in one list. In a comparison it is the list of flips.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Inlines, details, trees};
use crate::inlining::forest::CallPath;
use crate::symbols::PairingKey;
use crate::view::{Column, Compared, Table, Value, View};

/// The call itself, and what it brings along.
fn weight(inlines: &Inlines, place: &CallPath) -> u64 {
    let is_inlined = inlines.forest.is_inlined(place);
    trees::size(inlines, place).saturating_add(is_inlined.into())
}

/// The functions from the caller down to the callee.
fn pairing_key(inlines: &Inlines, place: &CallPath) -> PairingKey {
    let mut pairing_key = PairingKey::default().at(details::position(inlines, place));
    for depth in 0..=place.steps.len() {
        let own = PairingKey::of_name(&inlines.forest.function(&place.ancestor(depth)).name);
        pairing_key.name.extend([&own.name, "\t"]);
        pairing_key.exact.extend([&own.exact, "\t"]);
    }
    pairing_key
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let mut places: Vec<CallPath> = inlines
        .decisions()
        .filter(|place| inlines.is_listed(place))
        .cloned()
        .collect();
    places.sort_by_cached_key(|place| Reverse(weight(inlines, place)));
    let table = Table::new(inlines, places)
        .summary(trees::summary(inlines))
        .column(
            Column::count("inlines", "Inlines")
                .in_sentence(crate::view::InSentence::Omitted)
                .bar(),
            weight,
        )
        .column(trees::mark_column(), trees::mark)
        .column(Column::symbol("Callee"), |inlines, place| {
            inlines.forest.function(place).name.clone()
        })
        .column(
            Column::text("into", "Into")
                .in_sentence(crate::view::InSentence::Titled)
                .compared(Compared::AsIdentity)
                .for_people()
                .filtered(),
            |inlines, place| inlines.forest.caller(place).name.brief(),
        )
        .column(Column::data("caller"), |inlines, place| {
            Value::text(inlines.forest.caller(place).name.symbol())
        })
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered()
                .optional(),
            trees::why,
        )
        .column(
            Column::text("location", "Where").optional(),
            details::position,
        )
        .column(
            Column::renumbered_id().hidden_if(!inlines.options.is_report),
            |inlines, place| inlines.forest.id(place),
        )
        .column(
            Column::data("inlined").compared(Compared::AsVerdict),
            |inlines, place| {
                inlines
                    .forest
                    .decision(place)
                    .map(|decision| decision.is_inlined)
            },
        )
        .key(|inlines, place| inlines.forest.id(place))
        .pairing_key(pairing_key)
        .counts_flips()
        .link(|inlines, place| Some(trees::link(inlines, place)))
        .position(details::position)
        .details(details::of);
    inlines
        .with_commands(trees::with_reasons(table, |place| Some(place)), |place| {
            Some(place)
        })
        .finish()
}
