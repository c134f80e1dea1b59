//! Makes a comparison from the views of several builds.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::comparison::{BuildNoise, Comparison, is_amount};
use super::side::{self, BuildView};
use super::{noise, ranking, tallies};
use crate::view::{Column, RowId, View};

/// Compares the last of `builds`, which is the present one, with the one or more before it.
pub fn compare_views(builds: Vec<BuildView>) -> Comparison {
    let columns = match builds.last() {
        Some(present) => present.view.columns.clone(),
        None => Vec::new(),
    };
    let mut comparison = Comparison {
        sides: side::line_up(builds, &columns),
        measure: choose_measure(&columns),
        build_noise: BuildNoise::default(),
        changes_below: FxHashMap::default(),
    };
    if comparison.has_runs() {
        comparison.build_noise = noise::of_older_builds(&comparison);
    }
    if comparison.view().comparing.counts_flips {
        comparison.changes_below = tallies::changes_below(&comparison);
    }
    comparison
}

/// The first amount that has a bar, or else the first amount.
fn choose_measure(columns: &[Column]) -> Option<usize> {
    let with_bar = columns
        .iter()
        .position(|column| is_amount(column) && column.bar);
    with_bar.or_else(|| columns.iter().position(is_amount))
}

/// A row of the present build, and the baseline's row of the same thing.
pub struct PairedRows {
    pub present: RowId,
    pub baseline: RowId,
}

/// The top rows that both views have, the largest change first.
pub fn paired_top_rows(present: &Arc<View>, baseline: &Arc<View>) -> Vec<PairedRows> {
    let unlabelled = |view: &Arc<View>| BuildView {
        label: String::new(),
        view: view.clone(),
    };
    let comparison = compare_views(vec![unlabelled(baseline), unlabelled(present)]);
    let mut paired = Vec::new();
    for pair in ranking::ranked_children(&comparison, None) {
        if let Some(present) = comparison.present_row(&pair)
            && let Some(baseline) = pair.rows[comparison.baseline()]
        {
            paired.push(PairedRows { present, baseline });
        }
    }
    paired
}
