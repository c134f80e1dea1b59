//! Finds, among the children of one row in two builds, those that are of the same thing.
//!
//! Only rows of one name are paired. Namesakes are told apart by their paths, then by their exact names, then by
//! their tie-breakers and their figures, and last by their order in the source.

use std::hash::{BuildHasher, Hash};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::symbols::{PairingKey, path_from_end};
use crate::view::{Compared, RowId, View};

/// Fewer rows than this are not worth handing to another thread.
pub const ROWS_PER_JOB: usize = 256;

/// Each part of a path costs a pass over the namesakes, so only this many are compared.
const MOST_PATH_PARTS: usize = 32;

/// A row, with the key that it is paired by.
pub struct PairingRow<'a> {
    view: &'a View,
    pub row: RowId,
    key: PairingKey,
    name_hash: u64,
}

impl PairingRow<'_> {
    /// The texts of its cells that do not vary by themselves.
    fn exact_figures(&self) -> Vec<String> {
        let mut figures = Vec::new();
        for (index, column) in self.view.columns.iter().enumerate() {
            if matches!(column.compared, Compared::Exactly | Compared::AsVerdict) {
                figures.push(self.view.text(self.row, index, false));
            }
        }
        figures
    }

    /// The last `parts` parts of its path, the file's name first.
    fn path_ending(&self, parts: usize) -> Vec<&str> {
        path_from_end(&self.key.path).take(parts).collect()
    }
}

pub fn with_keys<'a>(view: &'a View, rows: &[RowId]) -> Vec<PairingRow<'a>> {
    rows.par_iter()
        .with_min_len(ROWS_PER_JOB)
        .map(|&row| {
            let key = view.pairing_key(row);
            let name_hash = FxBuildHasher.hash_one(&key.name);
            PairingRow {
                view,
                row,
                key,
                name_hash,
            }
        })
        .collect()
}

/// Which rows of two builds belong together.
pub struct Counterparts {
    /// For each present row, the index of the older row of the same thing.
    pub of_present: Vec<Option<usize>>,
    /// For each older row, whether some present row has it as its counterpart.
    pub is_older_paired: Vec<bool>,
}

pub fn find_counterparts(present: &[PairingRow], older: &[PairingRow]) -> Counterparts {
    let mut pairing = Pairing {
        present,
        older,
        found: Counterparts {
            of_present: vec![None; present.len()],
            is_older_paired: vec![false; older.len()],
        },
    };
    pairing.pair_unique_names();
    let all = AlikeRows {
        present: (0..present.len()).collect(),
        older: (0..older.len()).collect(),
    };
    for namesakes in pairing.split(&all, |row| &row.key.name) {
        if namesakes.present.len() == 1 && namesakes.older.len() == 1 {
            // A function that only moved to another file is still that function.
            pairing.pair_in_order(namesakes);
        } else {
            pairing.pair_by_path(&namesakes);
        }
    }
    pairing.found
}

/// Rows of both builds that nothing has told apart so far, by their indices.
#[derive(Default)]
struct AlikeRows {
    present: Vec<usize>,
    older: Vec<usize>,
}

/// The rows of two builds, while they are being paired.
struct Pairing<'a> {
    present: &'a [PairingRow<'a>],
    older: &'a [PairingRow<'a>],
    found: Counterparts,
}

impl<'a> Pairing<'a> {
    /// Pairs the rows whose name each build has once. Those are nearly all, and this needs no list for each name.
    fn pair_unique_names(&mut self) {
        let (present, older) = (self.present, self.older);
        let unique_in_present = unique_hashes(present);
        let unique_in_older = unique_hashes(older);
        let counterpart = |row: &PairingRow| {
            unique_in_present[&row.name_hash]?;
            let index = (*unique_in_older.get(&row.name_hash)?)?;
            (older[index].key.name == row.key.name).then_some(index)
        };
        let rows = present.par_iter().with_min_len(ROWS_PER_JOB);
        self.found.of_present = rows.map(counterpart).collect();
        for &index in self.found.of_present.iter().flatten() {
            self.found.is_older_paired[index] = true;
        }
    }

    /// Groups the rows that are still unpaired by `key`, and returns the groups that have rows of both builds.
    fn split<K: Eq + Hash>(
        &self,
        rows: &AlikeRows,
        key: impl Fn(&'a PairingRow<'a>) -> K,
    ) -> Vec<AlikeRows> {
        let mut groups = FxHashMap::<K, AlikeRows>::default();
        for &index in &rows.present {
            if self.found.of_present[index].is_none() {
                let group = groups.entry(key(&self.present[index])).or_default();
                group.present.push(index);
            }
        }
        for &index in &rows.older {
            if !self.found.is_older_paired[index] {
                let group = groups.entry(key(&self.older[index])).or_default();
                group.older.push(index);
            }
        }
        groups
            .into_values()
            .filter(|group| !group.present.is_empty() && !group.older.is_empty())
            .collect()
    }

    /// Pairs namesakes, first those whose paths end alike for longest. The file's own name must be equal.
    fn pair_by_path(&mut self, namesakes: &AlikeRows) {
        let path_length = |&index: &usize| path_from_end(&self.present[index].key.path).count();
        let longest = namesakes.present.iter().map(path_length).max().unwrap_or(0);
        for parts in (1..=longest.clamp(1, MOST_PATH_PARTS)).rev() {
            for group in self.split(namesakes, |row| (row.path_ending(parts), &row.key.exact)) {
                self.pair_alike(group);
            }
            for group in self.split(namesakes, |row| row.path_ending(parts)) {
                self.pair_alike(group);
            }
        }
        // An input without positions, such as an ELF file, may be compared with one that has them.
        if lack_paths(self.present, &namesakes.present) || lack_paths(self.older, &namesakes.older)
        {
            for group in self.split(namesakes, |_| ()) {
                self.pair_alike(group);
            }
        }
    }

    /// Pairs rows that neither their names nor their paths tell apart.
    fn pair_alike(&mut self, rows: AlikeRows) {
        let is_told = |&index: &usize| !self.present[index].key.tie_breaker.is_empty();
        if rows.present.iter().any(is_told) {
            for tied in self.split(&rows, |row| &row.key.tie_breaker) {
                self.pair_by_figures_and_order(&tied);
            }
        }
        for rest in self.split(&rows, |_| ()) {
            self.pair_by_figures_and_order(&rest);
        }
    }

    fn pair_by_figures_and_order(&mut self, rows: &AlikeRows) {
        // Where one was added or removed the order does not show which, and the least change is the likeliest.
        if rows.present.len() != rows.older.len() {
            for equal in self.split(rows, PairingRow::exact_figures) {
                self.pair_in_order(equal);
            }
        }
        for rest in self.split(rows, |_| ()) {
            self.pair_in_order(rest);
        }
    }

    /// Pairs the first with the first, and so on, by their order in the source.
    fn pair_in_order(&mut self, mut rows: AlikeRows) {
        rows.present
            .sort_by_key(|&index| &self.present[index].key.order);
        rows.older
            .sort_by_key(|&index| &self.older[index].key.order);
        for (present, older) in rows.present.into_iter().zip(rows.older) {
            self.found.of_present[present] = Some(older);
            self.found.is_older_paired[older] = true;
        }
    }
}

/// For the hash of each name, the index of the row that has it, or `None` if several do.
fn unique_hashes(rows: &[PairingRow]) -> FxHashMap<u64, Option<usize>> {
    let mut by_hash = FxHashMap::with_capacity_and_hasher(rows.len(), FxBuildHasher);
    for (index, row) in rows.iter().enumerate() {
        by_hash
            .entry(row.name_hash)
            .and_modify(|known| *known = None)
            .or_insert(Some(index));
    }
    by_hash
}

fn lack_paths(rows: &[PairingRow], indices: &[usize]) -> bool {
    indices.iter().all(|&index| rows[index].key.path.is_empty())
}
