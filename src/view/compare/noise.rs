//! How much a figure varies between identical builds, as several older builds show it.

use super::comparison::{BuildNoise, Comparison, Pair};
use super::series;
use super::side::Side;
use crate::view::{Compared, Kind};

/// One interruption can lengthen any short timer, so no noise floor is below this fraction of the largest row.
const LEAST_NOISE: f64 = 0.005;

/// Works out how much the measure varied over all top rows of the older builds.
pub fn of_older_builds(comparison: &Comparison) -> BuildNoise {
    let older = &comparison.sides[..comparison.present()];
    let runs: Vec<Vec<f64>> = older
        .iter()
        .filter_map(|side| top_figures(side, comparison.measure?))
        .collect();
    let totals: Vec<f64> = runs.iter().map(|figures| figures.iter().sum()).collect();
    let largest_row = runs.last().map_or(0.0, series::greatest);
    BuildNoise {
        share: series::spread(&totals) / series::greatest(&totals),
        least: LEAST_NOISE * largest_row,
    }
}

/// The figures of a build's top rows. `None` if that build lacks the column.
fn top_figures(side: &Side, column: usize) -> Option<Vec<f64>> {
    let column = side.columns[column]?;
    let rows = &side.view.rows;
    let cells = rows
        .children(None)
        .iter()
        .map(|&row| rows.cell(row, column));
    Some(cells.filter_map(|cell| cell.number()).collect())
}

/// The largest change of this cell that may be noise. `None` for an exact figure, or with only one older build.
///
/// A few runs may agree on one row by luck, so its floor is at least its share of what the whole build varied.
pub fn floor(comparison: &Comparison, pair: &Pair, column: usize) -> Option<f64> {
    if !comparison.has_runs() || comparison.column(column).compared != Compared::Roughly {
        return None;
    }
    let older: Vec<f64> = (0..comparison.present())
        .map(|side| comparison.cell(pair, side, column).number().unwrap_or(0.0))
        .collect();
    let own_spread = series::spread(&older);
    let share_of_build = comparison.build_noise.share * older[comparison.baseline()];
    let least = match comparison.column(column).kind {
        Kind::Count => 0.0,
        _ => comparison.build_noise.least,
    };
    Some(own_spread.max(share_of_build).max(least))
}

/// The index of the side at which the pair's measure stepped to another level. `None` with only one older build.
pub fn step(comparison: &Comparison, pair: &Pair) -> Option<usize> {
    if !comparison.has_runs() {
        return None;
    }
    let figures = comparison.series(pair, comparison.measure?);
    let noise = comparison
        .is_measure_noisy()
        .then_some(comparison.build_noise.least);
    series::step(&figures, noise)
}
