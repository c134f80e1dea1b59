//! The figure of Graph on the dashboard.

use super::missed::has_predictions;
use crate::graph::context_ids::ContextId;
use crate::graph::missed::CloningResult;
use crate::graph::subject::Graphs;
use crate::view::format::count;
use crate::view::{Headline, Kind, Tone};

/// How many cold contexts get their hint. `None` if the stage does not show that.
pub fn headline(graphs: &Graphs) -> Option<Headline> {
    let cold = graphs.cold_contexts()?;
    let is_hinted = |id: &ContextId| cold[id].result == CloningResult::Hinted;
    let hinted = cold.keys().copied().filter(is_hinted).count() as u64;
    let all = cold.len() as u64;
    let verb = if has_predictions(graphs) {
        "predicted"
    } else {
        "hinted"
    };
    let caption = format!("of {} cold {verb}", count(all));
    let headline = Headline::new("hinted", Kind::Count, hinted, caption)
        .share("hinted", hinted, Tone::Good)
        .share("blocked", all - hinted, Tone::Bad);
    Some(headline)
}
