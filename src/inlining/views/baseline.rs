//! The replay plan that brings back a baseline's decisions.

use std::sync::Arc;

use super::calls;
use crate::inlining::inlines::Inlines;
use crate::view::compare::paired_top_rows;

/// The present build, with each decision that has flipped since the baseline planned to be as it was.
pub fn restore(present: &Arc<Inlines>, baseline: &Arc<Inlines>) -> Inlines {
    let present_calls = calls::listed(present);
    let baseline_calls = calls::listed(baseline);
    // Calls are paired through the Calls view, so that the file reverses just the flips that a comparison shows.
    let present_view = Arc::new(calls::view_of(present, present_calls.clone()));
    let baseline_view = Arc::new(calls::view_of(baseline, baseline_calls.clone()));
    let forest = &present.forest;
    let mut restored = Inlines::clone(present);
    for pair in paired_top_rows(&present_view, &baseline_view) {
        // A table numbers its top rows in the order in which it was given them.
        let Some(path) = &present_calls[pair.present.index()].call else {
            continue;
        };
        let was_inlined = baseline
            .trees
            .is_inlined(&baseline_calls[pair.baseline.index()]);
        if forest.is_inlined(path) == was_inlined {
            continue;
        }
        match restored.plan.set(forest, path, was_inlined) {
            Ok(warnings) => restored.warnings.extend(warnings),
            // One call that cannot be replayed should not cost the others.
            Err(error) => restored
                .warnings
                .push(format!("{}: {error}", forest.id(path))),
        }
    }
    restored
}
