//! Counts the changes below each row, for a view that is ranked by its flipped verdicts.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::comparison::{ChangesBelow, Comparison, Pair};
use super::status::RowStatus;
use super::{change, levels};
use crate::view::RowId;
use crate::view::arrange::MOST_WALKED;

/// A pair in a list of the whole tree.
struct ListedPair {
    pair: Pair,
    /// The index of its parent, which stands before it. `MOST_WALKED` keeps that within 32 bits.
    parent: Option<u32>,
}

/// What changed below each row of the present build. Rows with no change below them are left out.
pub fn changes_below(comparison: &Comparison) -> FxHashMap<RowId, ChangesBelow> {
    let listed = list_by_level(comparison);
    let mut tallies = vec![ChangesBelow::default(); listed.len()];
    for (index, ListedPair { pair, parent }) in listed.iter().enumerate().rev() {
        let Some(parent) = *parent else { continue };
        let own = tallies[index];
        let above = &mut tallies[parent as usize];
        above.differences += own.differences + usize::from(pair.status != RowStatus::Same);
        above.flips += own.flips + usize::from(change::has_flipped(comparison, pair));
    }

    let mut by_row = FxHashMap::default();
    for (ListedPair { pair, .. }, tally) in listed.iter().zip(tallies) {
        if tally.differences > 0
            && let Some(row) = comparison.present_row(pair)
        {
            by_row.insert(row, tally);
        }
    }
    by_row
}

/// Pairs the whole tree, level by level, without entering rows that only one build has.
fn list_by_level(comparison: &Comparison) -> Vec<ListedPair> {
    let top = levels::pair_children(comparison, None);
    let mut listed: Vec<ListedPair> = top
        .into_iter()
        .map(|pair| ListedPair { pair, parent: None })
        .collect();
    let mut level = 0..listed.len();
    while !level.is_empty() && listed.len() < MOST_WALKED {
        let next: Vec<ListedPair> = level
            .clone()
            .into_par_iter()
            .filter(|&index| is_entered(comparison, &listed[index].pair))
            .flat_map_iter(|index| {
                let parent = Some(index as u32);
                let children = levels::pair_children(comparison, Some(&listed[index].pair));
                children
                    .into_iter()
                    .map(move |pair| ListedPair { pair, parent })
            })
            .collect();
        listed.extend(next);
        level = level.end..listed.len();
    }
    listed
}

fn is_entered(comparison: &Comparison, pair: &Pair) -> bool {
    matches!(pair.status, RowStatus::Same | RowStatus::Changed) && comparison.is_walked(pair)
}
