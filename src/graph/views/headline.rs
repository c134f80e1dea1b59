//! The figure of Graph on the dashboard.

use super::missed::has_predictions;
use crate::graph::causes;
use crate::graph::missed::CloningResult;
use crate::graph::subject::Graphs;
use crate::view::format::count;
use crate::view::{Headline, Kind, Tone};

/// How many cold contexts get their hint. `None` if the stage does not show that.
pub fn headline(graphs: &Graphs) -> Option<Headline> {
    let cold = graphs.cold_contexts()?.values();
    let results: Vec<CloningResult> = cold
        .map(|cold| cold.result)
        .filter(|&result| !causes::is_left_over(&graphs.stages, graphs.graph(), result))
        .collect();
    let hinted = results
        .iter()
        .filter(|&&it| it == CloningResult::Hinted)
        .count() as u64;
    let all = results.len() as u64;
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
