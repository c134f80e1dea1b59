//! Presents a comparison as a view like any other.

use std::sync::Arc;

use super::comparison::{Comparison, Pair};
use super::rules::Comparing;
use super::status::{self, RowStatus};
use super::{change, columns, details, noise, ranking};
use crate::view::{Compared, Emphasis, Table, Tone, View};

/// The present view with what has changed in it. `caveats` become its first notes.
pub fn view(comparison: &Arc<Comparison>, caveats: &[String]) -> View {
    let present = comparison.view();
    let pairs = ranking::ranked_children(comparison, None);
    let summary = summary(comparison, &pairs);
    let advice = advice_on_noise(comparison, &pairs);

    let mut table = columns::add_all(Table::new(comparison, pairs), comparison);
    for (index, binding) in present.bindings.iter().enumerate() {
        table = table.bind(binding.clone(), move |comparison, pair| {
            let row = comparison.present_row(pair)?;
            comparison.view().rows.command(row, index)
        });
    }
    if present.rows.is_tree() {
        table = table
            .children(|comparison, pair| ranking::ranked_children(comparison, Some(pair)))
            .has_children(has_children);
    }
    let mut view = table
        .summary(summary)
        .notes(Tone::Warning, caveats)
        .notes(Tone::Faint, advice)
        .status(|_, pair| pair.status)
        .is_walked(is_walked)
        .is_minor(is_minor)
        .is_indexed(is_indexed)
        .is_explanation(is_explanation)
        .key(key)
        .link(|comparison, pair| comparison.view().rows.link(comparison.present_row(pair)?))
        .function(|comparison, pair| comparison.of_shown_row(pair, View::function)?)
        .position(|comparison, pair| {
            comparison.of_shown_row(pair, |view, row| view.rows.position(row))?
        })
        .emphasis(emphasis)
        .tile(|comparison, pair| comparison.of_shown_row(pair, |view, row| view.rows.tile(row))?)
        .details(details::of)
        .finish();
    view.notes.extend_from_slice(&present.notes);
    View {
        empty: present.empty.clone(),
        flat: present.flat,
        is_call_tree: present.is_call_tree,
        open_levels: present.open_levels,
        figure: present.figure.clone(),
        comparing: Comparing {
            is_incomplete: comparison
                .sides
                .iter()
                .any(|side| side.view.comparing.is_incomplete),
            ..present.comparing
        },
        ..view
    }
}

fn has_children(comparison: &Comparison, pair: &Pair) -> bool {
    comparison.holds_for_either(pair, |view, row| view.rows.has_children(row))
}

fn is_walked(comparison: &Comparison, pair: &Pair) -> bool {
    // A stack depth that changed is shown with its new path.
    let heads_a_path = pair.depth == 0 && !comparison.is_ordered(0) && comparison.is_ordered(1);
    comparison.is_walked(pair) || (heads_a_path && pair.status == RowStatus::Changed)
}

fn is_minor(comparison: &Comparison, pair: &Pair) -> bool {
    if pair.status != RowStatus::Same {
        return false;
    }
    let has_figure = |measure| {
        change::difference(comparison, pair, measure)
            .number()
            .is_some()
    };
    let is_on_path =
        comparison.is_ordered(pair.depth) && comparison.measure.is_some_and(has_figure);
    !is_on_path && noise::step(comparison, pair).is_none()
}

fn is_indexed(comparison: &Comparison, pair: &Pair) -> bool {
    comparison.of_shown_row(pair, |view, row| view.rows.is_indexed(row)) == Some(true)
}

fn is_explanation(comparison: &Comparison, pair: &Pair) -> bool {
    comparison.of_shown_row(pair, |view, row| view.rows.is_explanation(row)) == Some(true)
}

fn key(comparison: &Comparison, pair: &Pair) -> String {
    let mut key = comparison.of_shown_row(pair, View::key).unwrap_or_default();
    if comparison.present_row(pair).is_none() {
        // An id of the baseline may be another row's in the present build.
        key.push_str(" (gone)");
    }
    key
}

fn emphasis(comparison: &Comparison, pair: &Pair) -> Emphasis {
    let own = match comparison.present_row(pair) {
        Some(row) => comparison.view().rows.emphasis(row),
        None => Emphasis::Normal,
    };
    if own == Emphasis::Normal
        && pair.status == RowStatus::Same
        && !comparison.is_ordered(pair.depth)
    {
        return Emphasis::Dim;
    }
    own
}

/// How many top rows have changed, and then the present view's own summary.
fn summary(comparison: &Comparison, top: &[Pair]) -> String {
    let present = comparison.view();
    let mut changes = status::summarise(top.iter().map(|pair| pair.status));
    // Timers below a total that stayed within its noise may well have moved.
    let may_hide_changes =
        present.rows.is_tree() && comparison.has_runs() && comparison.is_measure_noisy();
    if may_hide_changes && are_all_same(top) {
        changes.push_str(" at the top");
    }
    let summary = format!("{changes} · {}", present.summary);
    summary.trim_end_matches([' ', '·']).to_owned()
}

/// What a single baseline can show of times, which vary between identical builds while exact counts do not.
fn advice_on_noise(comparison: &Comparison, top: &[Pair]) -> Option<&'static str> {
    if !comparison.is_measure_noisy() || comparison.has_runs() || are_all_same(top) {
        return None;
    }
    let counts: Vec<usize> = comparison
        .view()
        .visible_columns()
        .filter(|(_, column)| column.compared == Compared::Exactly)
        .map(|(index, _)| index)
        .collect();
    let has_changed_count = |pair: &Pair| {
        let differs = |&column: &usize| change::differs(comparison, pair, column);
        pair.status == RowStatus::Changed && counts.iter().any(differs)
    };
    if counts.is_empty() || top.iter().any(has_changed_count) {
        Some("Times vary between identical builds; several --run give a noise floor.")
    } else {
        Some("No count has changed, so the times may differ by noise alone.")
    }
}

fn are_all_same(pairs: &[Pair]) -> bool {
    pairs.iter().all(|pair| pair.status == RowStatus::Same)
}
