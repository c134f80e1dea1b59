//! Every decision in one list. In a comparison it is the list of flips.

use std::cmp::Reverse;
use std::sync::Arc;

use super::shortcuts::with_shortcuts;
use super::{cells, details, lookalikes};
use crate::inlining::forest::CallPath;
use crate::inlining::inlines::Inlines;
use crate::symbols::PairingKey;
use crate::view::{Column, Compared, InSentence, Table, Value, View};

/// The call itself, and what it brings along.
fn weight(inlines: &Inlines, path: &CallPath) -> u64 {
    let is_inlined = inlines.forest.is_inlined(path);
    cells::size(inlines, path).saturating_add(is_inlined.into())
}

/// The functions from the caller down to the callee.
fn pairing_key(inlines: &Inlines, path: &CallPath) -> PairingKey {
    let mut pairing_key = PairingKey::default().at(cells::position(inlines, path));
    for depth in 0..=path.steps.len() {
        let own = cells::function_key(inlines, &path.ancestor(depth));
        pairing_key.name.extend([&own.name, "\t"]);
        pairing_key.exact.extend([&own.exact, "\t"]);
    }
    pairing_key
}

/// The calls of the view, those that bring the most along first.
pub fn listed(inlines: &Inlines) -> Vec<CallPath> {
    let mut paths: Vec<CallPath> = inlines
        .decisions()
        .filter(|path| inlines.is_listed(path))
        .cloned()
        .collect();
    paths.sort_by_cached_key(|path| Reverse(weight(inlines, path)));
    paths
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    view_of(inlines, listed(inlines))
}

/// The view with these calls as its rows.
pub fn view_of(inlines: &Arc<Inlines>, paths: Vec<CallPath>) -> View {
    let table = Table::new(inlines, paths)
        .summary(cells::summary(inlines))
        .column(
            Column::count("inlines", "Inlines")
                .in_sentence(InSentence::Omitted)
                .bar(),
            weight,
        )
        .column(cells::mark_column(), cells::mark)
        .column(Column::symbol("Callee"), |inlines, path| {
            inlines.forest.function(path).name.clone()
        })
        .column(
            Column::text("into", "Into")
                .in_sentence(InSentence::Titled)
                .compared(Compared::AsIdentity)
                .for_people()
                .filtered(),
            |inlines, path| inlines.forest.caller(path).name.brief(),
        )
        .column(lookalikes::column(), cells::call_distinctions())
        .column(Column::data("caller"), |inlines, path| {
            Value::text(inlines.forest.caller(path).name.symbol())
        })
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered()
                .optional(),
            cells::why,
        )
        .column(
            Column::text("location", "Where").optional(),
            cells::position,
        )
        .column(
            Column::renumbered_id().hidden_if(!inlines.options.is_report),
            |inlines, path| inlines.forest.id(path),
        )
        .column(cells::verdict_column("inlined"), cells::verdict)
        .key(|inlines, path| inlines.forest.id(path))
        .pairing_key(pairing_key)
        .counts_flips()
        .link(|inlines, path| Some(cells::link(inlines, path)))
        .position(cells::position)
        .details(details::of);
    let table = cells::with_reasons(inlines, table, |path| Some(path));
    with_shortcuts(inlines, table, |path| Some(path)).finish()
}
