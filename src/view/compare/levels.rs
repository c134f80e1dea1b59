//! Pairs one level of the tree across all builds. A level is paired only when it is asked for.

use rayon::prelude::*;

use super::change;
use super::comparison::{Comparison, Pair, depth_below};
use super::pairing::{self, PairingRow, ROWS_PER_JOB};
use super::rules::Coverage;
use super::status::RowStatus;
use crate::view::RowId;

/// The pairs below `parent`, each with its status: the present rows in their order, and then those that are gone.
pub fn pair_children(comparison: &Comparison, parent: Option<&Pair>) -> Vec<Pair> {
    let present = comparison.present();
    let depth = depth_below(parent);
    // For each pair, its newest row, which the rows of still older builds are matched with.
    let mut newest = child_rows(comparison, parent, present);
    let mut pairs: Vec<Pair> = newest
        .iter()
        .map(|child| lone_pair(comparison, present, child.row, depth))
        .collect();
    let lists_gone_rows = comparison.view().comparing.coverage != Coverage::Scoped;

    for side in (0..present).rev() {
        let older = child_rows(comparison, parent, side);
        let found = pairing::find_counterparts(&newest, &older);
        for (pair, counterpart) in pairs.iter_mut().zip(found.of_present) {
            pair.rows[side] = counterpart.map(|index| older[index].row);
        }
        if side != comparison.baseline() || !lists_gone_rows {
            continue;
        }
        for (child, is_paired) in older.into_iter().zip(found.is_older_paired) {
            if !is_paired {
                pairs.push(lone_pair(comparison, side, child.row, depth));
                newest.push(child);
            }
        }
    }
    pairs
        .par_iter_mut()
        .with_min_len(ROWS_PER_JOB)
        .for_each(|pair| pair.status = change::status(comparison, pair));
    pairs
}

/// The rows below `parent` in one build. There are none if that build lacks the parent.
fn child_rows<'a>(
    comparison: &'a Comparison,
    parent: Option<&Pair>,
    side: usize,
) -> Vec<PairingRow<'a>> {
    let view = &comparison.sides[side].view;
    let parent_row = parent.and_then(|parent| parent.rows[side]);
    if parent.is_some() && parent_row.is_none() {
        return Vec::new();
    }
    pairing::with_keys(view, view.rows.children(parent_row))
}

/// A pair with a row on one side only, whose status is still to be worked out.
fn lone_pair(comparison: &Comparison, side: usize, row: RowId, depth: usize) -> Pair {
    let mut rows = vec![None; comparison.sides.len()];
    rows[side] = Some(row);
    Pair {
        rows: rows.into(),
        status: RowStatus::Same,
        depth,
    }
}
