//! A view beside the same view of older builds, and how to read a row's cells in each of them.

use rustc_hash::FxHashMap;

use super::rules::Coverage;
use super::side::Side;
use super::status::RowStatus;
use crate::view::{Column, Compared, RowId, Value, View};

/// The same view of two or more builds. A column index is always one of the present view.
pub struct Comparison {
    /// The older builds in order, the last of which is the baseline, and then the present build.
    pub sides: Vec<Side>,
    /// The column that rows are ranked by.
    pub measure: Option<usize>,
    pub build_noise: BuildNoise,
    /// What changed below each row of the present build. It is empty unless the view counts flips.
    pub changes_below: FxHashMap<RowId, ChangesBelow>,
}

/// One thing, with its row in each build that has it.
#[derive(Clone)]
pub struct Pair {
    /// One for each side.
    pub rows: Box<[Option<RowId>]>,
    pub status: RowStatus,
    pub depth: usize,
}

/// What the older builds as a whole show of the measure's noise.
#[derive(Clone, Copy, Default)]
pub struct BuildNoise {
    /// By how much of itself the sum of all rows varied.
    pub share: f64,
    /// The lowest noise floor that any row gets.
    pub least: f64,
}

/// The changes among all descendants of a row.
#[derive(Clone, Copy, Default)]
pub struct ChangesBelow {
    /// The number of rows that are not the same.
    pub differences: usize,
    /// The number of rows whose verdict flipped.
    pub flips: usize,
}

impl Comparison {
    /// The index of the present build's side.
    pub fn present(&self) -> usize {
        self.sides.len() - 1
    }

    /// The index of the baseline's side.
    pub fn baseline(&self) -> usize {
        self.sides.len() - 2
    }

    /// The present build's view.
    pub fn view(&self) -> &View {
        &self.sides[self.present()].view
    }

    pub fn column(&self, index: usize) -> &Column {
        &self.view().columns[index]
    }

    /// Whether there are several older builds, and so a series and a noise floor.
    pub fn has_runs(&self) -> bool {
        self.sides.len() > 2
    }

    /// Whether the measure differs between identical builds.
    pub fn is_measure_noisy(&self) -> bool {
        self.measure
            .is_some_and(|measure| self.column(measure).compared == Compared::Roughly)
    }

    pub fn present_row(&self, pair: &Pair) -> Option<RowId> {
        pair.rows[self.present()]
    }

    /// The side whose row is shown for the pair: the present one, unless the row is gone.
    pub fn shown_side(&self, pair: &Pair) -> usize {
        if self.present_row(pair).is_some() {
            self.present()
        } else {
            self.baseline()
        }
    }

    /// What `get` says of the row that is shown for the pair.
    pub fn of_shown_row<T>(&self, pair: &Pair, get: impl FnOnce(&View, RowId) -> T) -> Option<T> {
        let side = self.shown_side(pair);
        Some(get(&self.sides[side].view, pair.rows[side]?))
    }

    /// Whether `test` holds for the present row or the baseline's.
    pub fn holds_for_either(&self, pair: &Pair, test: impl Fn(&View, RowId) -> bool) -> bool {
        let holds =
            |side: usize| pair.rows[side].is_some_and(|row| test(&self.sides[side].view, row));
        holds(self.present()) || holds(self.baseline())
    }

    /// The pair's cell in one build. It is blank where that build lacks the row or the column.
    pub fn cell(&self, pair: &Pair, side: usize, column: usize) -> Value {
        match (pair.rows[side], self.sides[side].columns[column]) {
            (Some(row), Some(column)) => self.sides[side].view.rows.cell(row, column),
            _ => Value::Blank,
        }
    }

    pub fn baseline_cell(&self, pair: &Pair, column: usize) -> Value {
        self.cell(pair, self.baseline(), column)
    }

    pub fn present_cell(&self, pair: &Pair, column: usize) -> Value {
        self.cell(pair, self.present(), column)
    }

    /// Whether the pair's figure in one build is only a minimum.
    pub fn is_minimum(&self, pair: &Pair, side: usize, column: usize) -> bool {
        match (pair.rows[side], self.sides[side].columns[column]) {
            (Some(row), Some(column)) => self.sides[side].view.is_minimum(row, column),
            _ => false,
        }
    }

    /// The pair's figure in each build, the oldest first.
    pub fn series(&self, pair: &Pair, column: usize) -> Vec<Option<f64>> {
        (0..self.sides.len())
            .map(|side| self.cell(pair, side, column).number())
            .collect()
    }

    /// Whether this build lacks the row and lists only offenders, so that the thing may exist all the same.
    pub fn is_unreported(&self, pair: &Pair, side: usize) -> bool {
        if pair.rows[side].is_some() {
            return false;
        }
        let lists_offenders = |side: &Side| side.view.comparing.coverage == Coverage::Offenders;
        let side = &self.sides[side];
        // A log without a single warning does not show what kind of list it is.
        let is_quiet_log =
            side.view.rows.children(None).is_empty() && self.sides.iter().any(lists_offenders);
        lists_offenders(side) || is_quiet_log
    }

    /// Whether the rows at this depth keep the view's own order, and are not ranked.
    pub fn is_ordered(&self, depth: usize) -> bool {
        let view = self.view();
        view.is_flame()
            || view
                .comparing
                .ordered_from
                .is_some_and(|from| depth >= from)
    }

    pub fn is_walked(&self, pair: &Pair) -> bool {
        self.holds_for_either(pair, |view, row| view.rows.is_walked(row))
    }

    pub fn below(&self, pair: &Pair) -> ChangesBelow {
        let changes = self
            .present_row(pair)
            .and_then(|row| self.changes_below.get(&row));
        changes.copied().unwrap_or_default()
    }
}

/// Whether a column holds numbers that are compared.
pub fn is_amount(column: &Column) -> bool {
    column.is_numeric() && column.is_compared()
}

/// The depth of the rows below `parent`. `None` stands for the top level.
pub fn depth_below(parent: Option<&Pair>) -> usize {
    parent.map_or(0, |parent| parent.depth + 1)
}
