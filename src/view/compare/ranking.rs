//! Puts the largest change first.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::comparison::{Comparison, Pair, depth_below, is_amount};
use super::status::RowStatus;
use super::{change, levels, noise, series};

/// The pairs below `parent`, the largest change first, unless their order means something.
pub fn ranked_children(comparison: &Comparison, parent: Option<&Pair>) -> Vec<Pair> {
    let mut pairs = levels::pair_children(comparison, parent);
    if !comparison.is_ordered(depth_below(parent)) {
        pairs.par_sort_by_cached_key(|pair| Reverse(rank(comparison, pair)));
    }
    pairs
}

/// What pairs are sorted by, the weightiest field first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ChangeRank {
    /// `None` for a row that is the same.
    size: Option<ChangeSize>,
    /// The spread of the measure, if it stepped. So of the rows that are the same, those that stepped in an older
    /// build come first.
    step: Option<Magnitude>,
}

/// How much a row has changed, the weightiest field first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ChangeSize {
    flips: usize,
    of_measure: Magnitude,
    of_any_amount: Magnitude,
}

/// A float that is not negative, as a sort key. Such floats sort as their bits do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Magnitude(u64);

impl Magnitude {
    fn of(number: f64) -> Self {
        Magnitude(number.to_bits())
    }
}

fn rank(comparison: &Comparison, pair: &Pair) -> ChangeRank {
    let size = match pair.status {
        RowStatus::Same => None,
        _ => Some(change_size(comparison, pair)),
    };
    ChangeRank {
        size,
        step: step_size(comparison, pair),
    }
}

fn step_size(comparison: &Comparison, pair: &Pair) -> Option<Magnitude> {
    noise::step(comparison, pair)?;
    let figures = comparison.series(pair, comparison.measure?);
    let known: Vec<f64> = figures.into_iter().flatten().collect();
    Some(Magnitude::of(series::spread(&known)))
}

fn change_size(comparison: &Comparison, pair: &Pair) -> ChangeSize {
    let view = comparison.view();
    let flips = if view.comparing.counts_flips {
        change::flips(comparison, pair)
    } else {
        0
    };
    let of_measure = match comparison.measure {
        // All of a context's bytes change when it turns cold.
        Some(measure) if change::has_flipped(comparison, pair) => {
            larger_figure(comparison, pair, measure)
        }
        Some(measure) => distance(comparison, pair, measure),
        None => 0.0,
    };
    let of_any_amount = (0..view.columns.len())
        .filter(|&column| is_amount(&view.columns[column]))
        .map(|column| distance(comparison, pair, column))
        .fold(0.0, f64::max);
    ChangeSize {
        flips,
        of_measure: Magnitude::of(of_measure),
        of_any_amount: Magnitude::of(of_any_amount),
    }
}

/// How far a figure has moved, up or down. Where that is unknown, the whole figure counts.
fn distance(comparison: &Comparison, pair: &Pair, column: usize) -> f64 {
    if pair.status == RowStatus::Changed && !change::differs(comparison, pair, column) {
        return 0.0;
    }
    match change::difference(comparison, pair, column).number() {
        Some(difference) => difference.abs(),
        None => larger_figure(comparison, pair, column),
    }
}

/// The larger of the baseline's figure and the present one, and at least 0.
fn larger_figure(comparison: &Comparison, pair: &Pair, column: usize) -> f64 {
    let before = comparison.baseline_cell(pair, column).number();
    let now = comparison.present_cell(pair, column).number();
    [before, now].into_iter().flatten().fold(0.0, f64::max)
}
