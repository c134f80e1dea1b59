//! Finds, among the children of one row in two builds, those that are of the same thing.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::symbols::{PairingKey, path_from_end};
use crate::view::{Compared, RowId, View};

pub struct Entry<'a> {
    view: &'a View,
    pub row: RowId,
    pairing_key: PairingKey,
}

impl Entry<'_> {
    fn figures(&self) -> Vec<String> {
        let is_exact = |&column: &usize| {
            matches!(
                self.view.columns[column].compared,
                Compared::Exactly | Compared::AsVerdict
            )
        };
        (0..self.view.columns.len())
            .filter(is_exact)
            .map(|column| self.view.text(self.row, column, false))
            .collect()
    }
}

pub fn entries<'a>(view: &'a View, rows: &[RowId]) -> Vec<Entry<'a>> {
    rows.par_iter()
        .with_min_len(256)
        .map(|&row| Entry {
            view,
            row,
            pairing_key: view.pairing_key(row),
        })
        .collect()
}

/// Indices into the present entries, and into the earlier ones.
type Group = [Vec<usize>; 2];

struct Pairing<'a> {
    sides: [&'a [Entry<'a>]; 2],
    twins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// For each present entry, its twin among the earlier ones.
pub fn pair(present: &[Entry], earlier: &[Entry]) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        sides: [present, earlier],
        twins: vec![None; present.len()],
        is_taken: vec![false; earlier.len()],
    };
    let all = [(0..present.len()).collect(), (0..earlier.len()).collect()];
    for namesakes in pairing.split(&all, |entry| &entry.pairing_key.name) {
        if namesakes.iter().all(|side| side.len() == 1) {
            // A function that only moved to another file is still that function.
            pairing.join_in_order(namesakes);
        } else {
            pairing.join_by_path(&namesakes);
        }
    }
    pairing.twins
}

impl<'a> Pairing<'a> {
    /// The entries of `group` that are still single, in groups of equal keys with members on both sides.
    fn split<K: Eq + std::hash::Hash>(
        &self,
        group: &Group,
        key: impl Fn(&'a Entry<'a>) -> K,
    ) -> Vec<Group> {
        let mut groups = FxHashMap::<K, Group>::default();
        for (side, members) in group.iter().enumerate() {
            let is_single = |&&index: &&usize| {
                if side == 0 {
                    self.twins[index].is_none()
                } else {
                    !self.is_taken[index]
                }
            };
            for &index in members.iter().filter(is_single) {
                groups.entry(key(&self.sides[side][index])).or_default()[side].push(index);
            }
        }
        groups
            .into_values()
            .filter(|group| group.iter().all(|side| !side.is_empty()))
            .collect()
    }

    /// Those whose paths end alike for longest go first. The file's own name must be equal.
    fn join_by_path(&mut self, namesakes: &Group) {
        let depth = |&index: &usize| path_from_end(&self.sides[0][index].pairing_key.path).count();
        for parts in (1..=namesakes[0]
            .iter()
            .map(depth)
            .max()
            .unwrap_or(0)
            .clamp(1, 32))
            .rev()
        {
            for is_exact in [true, false] {
                let key = |Entry { pairing_key, .. }: &'a Entry| {
                    (
                        path_from_end(&pairing_key.path)
                            .take(parts)
                            .collect::<Vec<_>>(),
                        is_exact.then_some(&pairing_key.exact),
                    )
                };
                self.split(namesakes, key)
                    .into_iter()
                    .for_each(|group| self.join_alike(group));
            }
        }
        // An input without positions, such as an ELF file, may be compared with one that has them.
        let lacks_paths = |side: usize| {
            namesakes[side]
                .iter()
                .all(|&index| self.sides[side][index].pairing_key.path.is_empty())
        };
        if lacks_paths(0) || lacks_paths(1) {
            self.split(namesakes, |_| ())
                .into_iter()
                .for_each(|group| self.join_alike(group));
        }
    }

    fn join_alike(&mut self, group: Group) {
        // Where one was added or removed the order no longer tells which, and the least change is the likeliest.
        if group[0].len() != group[1].len() {
            self.split(&group, Entry::figures)
                .into_iter()
                .for_each(|equal| self.join_in_order(equal));
        }
        self.split(&group, |_| ())
            .into_iter()
            .for_each(|rest| self.join_in_order(rest));
    }

    fn join_in_order(&mut self, mut group: Group) {
        for (members, entries) in group.iter_mut().zip(self.sides) {
            members.sort_by_key(|&index| &entries[index].pairing_key.order);
        }
        for (&present, &earlier) in group[0].iter().zip(&group[1]) {
            (self.twins[present], self.is_taken[earlier]) = (Some(earlier), true);
        }
    }
}
