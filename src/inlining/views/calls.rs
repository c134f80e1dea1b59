//! Every decision in one list. In a comparison it is the list of flips.

use std::cmp::Reverse;
use std::sync::Arc;

use super::shortcuts::with_shortcuts;
use super::{cells, details, lookalikes};
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::TreeNode;
use crate::symbols::PairingKey;
use crate::view::{Column, Compared, InSentence, Table, Value, View};

/// The call itself, and what it brings along.
fn weight(inlines: &Inlines, node: &TreeNode) -> u64 {
    let is_inlined = inlines.trees.is_inlined(node);
    inlines.trees.size(node).saturating_add(is_inlined.into())
}

/// The functions from the caller down to the callee.
fn pairing_key(inlines: &Inlines, node: &TreeNode) -> PairingKey {
    let mut pairing_key = PairingKey::default().at(inlines.trees.position(node));
    pairing_key.tie_breaker = cells::unit_file_name(inlines, node);
    let Some(path) = &node.call else {
        return pairing_key;
    };
    for depth in 0..=path.steps.len() {
        let own = cells::function_key(inlines, &inlines.trees.of_call(&path.ancestor(depth)));
        pairing_key.name.extend([&own.name, "\t"]);
        pairing_key.exact.extend([&own.exact, "\t"]);
    }
    pairing_key
}

/// The calls of the view, those that bring the most along first.
pub fn listed(inlines: &Inlines) -> Vec<TreeNode> {
    inlines.trees.prepare(&inlines.chosen);
    let mut nodes: Vec<TreeNode> = inlines.listed_calls().collect();
    nodes.sort_by_cached_key(|node| Reverse(weight(inlines, node)));
    nodes
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    view_of(inlines, listed(inlines))
}

/// The view with these calls as its rows.
pub fn view_of(inlines: &Arc<Inlines>, nodes: Vec<TreeNode>) -> View {
    // The bytes of a call shift with every change around it, which would bury the flips.
    let bytes = cells::bytes_column("bytes", "Bytes", inlines.outputs.has_debug_info)
        .compared(Compared::Alongside);
    let table = Table::new(inlines, nodes)
        .summary(cells::summary(inlines, 0))
        .when_empty(if inlines.has_remarks() {
            "No call is listed."
        } else {
            cells::NO_REMARKS
        })
        .incomplete_if(inlines.lacks_decisions())
        .column(
            Column::count("inlines", "Inlines")
                .in_sentence(InSentence::Omitted)
                .bar(),
            weight,
        )
        .column(bytes, |inlines, node| {
            inlines
                .trees
                .bytes_of_decision(node)
                .map_or(Value::Blank, Value::from)
        })
        .column(cells::mark_column(), cells::mark)
        .column(Column::symbol("Callee"), |inlines, node| {
            inlines.trees.name(node).clone()
        })
        .column(
            Column::text("into", "Into")
                .in_sentence(InSentence::Titled)
                .compared(Compared::AsIdentity)
                .for_people()
                .filtered(),
            |inlines, node| inlines.trees.caller(node).brief(),
        )
        .column(lookalikes::column(), cells::call_distinctions())
        .column(Column::data("caller"), |inlines, node| {
            Value::text(inlines.trees.caller(node).symbol())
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
            |inlines, node| inlines.trees.position(node),
        )
        .column(
            Column::renumbered_id().hidden_if(!inlines.options.is_report),
            |inlines, node| inlines.trees.id(node),
        )
        .column(cells::verdict_column("inlined"), cells::verdict)
        .key(|inlines, node| inlines.trees.id(node))
        .pairing_key(pairing_key)
        .counts_flips()
        .link(|inlines, node| Some(cells::link(inlines, node)))
        .position(|inlines, node| inlines.trees.position(node))
        .details(details::of);
    let table = cells::with_reasons(inlines, table, |node| Some(node));
    with_shortcuts(inlines, table, |node| Some(node)).finish()
}
