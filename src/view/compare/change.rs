//! A view beside the same view of earlier builds: which rows changed, and by how much.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Coverage, pairing, series};
use crate::symbols::PairingKey;
use crate::view::arrange::MOST_WALKED;
use crate::view::{Compared, Kind, RowId, Tone, Value, View};

/// One interruption can lengthen any short timer, so no noise floor is below this fraction of the largest row.
const LEAST_NOISE: f64 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowStatus {
    Changed,
    Added,
    Removed,
    /// Missing from a list of offenders, which proves nothing.
    NotReported,
    Same,
}

impl RowStatus {
    /// Part of the command-line contract.
    pub fn code(self) -> &'static str {
        ["changed", "added", "removed", "not-reported", "same"][self as usize]
    }

    pub fn word(self) -> &'static str {
        if self == RowStatus::NotReported {
            "not reported"
        } else {
            self.code()
        }
    }
}

impl From<RowStatus> for Value {
    fn from(status: RowStatus) -> Self {
        let tone = [
            Tone::Warning,
            Tone::Hot,
            Tone::Cold,
            Tone::Faint,
            Tone::Faint,
        ][status as usize];
        Value::Code(status.code(), status.word(), tone)
    }
}

/// One build's view.
pub struct Side {
    pub label: String,
    /// Without the folder that all runs lie in.
    pub short_label: String,
    pub view: Arc<View>,
    /// For each column of the present view, its place in this one.
    columns: Vec<Option<usize>>,
}

/// One thing, with its row in each build that has it.
#[derive(Clone)]
pub struct Pair {
    /// As the sides: the earlier runs in order, the last of which is the baseline, and then the present build.
    pub rows: Box<[Option<RowId>]>,
    pub status: RowStatus,
    pub depth: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    differences: usize,
    flips: usize,
}

pub struct Comparison {
    pub sides: Vec<Side>,
    /// The column that rows are ranked by.
    pub measure: Option<usize>,
    /// By how much of itself the sum of all rows varied between the earlier runs.
    shared_noise: f64,
    least_noise: f64,
    /// What changed below each row of the present build, where the view asks for that.
    below: FxHashMap<RowId, Tally>,
}

impl Comparison {
    pub fn new(builds: Vec<(String, Arc<View>)>) -> Self {
        let columns = builds
            .last()
            .map(|build| build.1.columns.clone())
            .unwrap_or_default();
        let folders = builds.iter().map(|build| {
            build
                .0
                .trim_end_matches('/')
                .rsplit_once('/')
                .map(|split| split.0.to_owned())
        });
        let shared_folder = folders
            .reduce(|a, b| a.filter(|a| Some(a) == b.as_ref()))
            .flatten()
            .map_or(0, |folder| folder.len() + 1);
        let side = |(label, view): (String, Arc<View>)| {
            let columns = columns
                .iter()
                .map(|column| view.column(column.key))
                .collect();
            Side {
                short_label: label[shared_folder..].into(),
                label,
                view,
                columns,
            }
        };
        let is_amount =
            |&index: &usize| columns[index].is_numeric() && columns[index].is_compared();
        let measure = (0..columns.len())
            .filter(is_amount)
            .min_by_key(|&index| !columns[index].bar);
        let sides = builds.into_iter().map(side).collect();
        let mut comparison = Comparison {
            sides,
            measure,
            shared_noise: 0.0,
            least_noise: 0.0,
            below: FxHashMap::default(),
        };
        let figures = |side: &Side| {
            let (rows, column) = (&side.view.rows, side.columns[measure?]?);
            Some(
                rows.children(None)
                    .iter()
                    .filter_map(|&row| rows.cell(row, column).number())
                    .collect::<Vec<_>>(),
            )
        };
        if comparison.has_runs() {
            let runs: Vec<_> = comparison.sides[..comparison.now()]
                .iter()
                .filter_map(figures)
                .collect();
            let totals: Vec<f64> = runs.iter().map(|run| run.iter().sum()).collect();
            comparison.shared_noise = series::spread(&totals) / series::greatest(&totals);
            comparison.least_noise = LEAST_NOISE * runs.last().map_or(0.0, series::greatest);
        }
        if comparison.view().comparing.counts_flips {
            comparison.below = comparison.tally_subtrees();
        }
        comparison
    }

    pub fn now(&self) -> usize {
        self.sides.len() - 1
    }

    pub fn baseline(&self) -> usize {
        self.sides.len() - 2
    }

    pub fn view(&self) -> &View {
        &self.sides[self.now()].view
    }

    /// Whether there are several earlier runs, and so a series and a noise floor.
    pub fn has_runs(&self) -> bool {
        self.sides.len() > 2
    }

    /// Whether the measure differs between identical builds.
    pub fn varies(&self) -> bool {
        self.measure
            .is_some_and(|column| self.view().columns[column].compared == Compared::Roughly)
    }

    /// The side that speaks for the pair: the present one, unless the row is gone.
    pub fn speaker(&self, pair: &Pair) -> usize {
        if pair.rows[self.now()].is_some() {
            self.now()
        } else {
            self.baseline()
        }
    }

    pub fn ask<T>(&self, pair: &Pair, ask: impl FnOnce(&View, RowId) -> T) -> Option<T> {
        Some(ask(
            &self.sides[self.speaker(pair)].view,
            pair.rows[self.speaker(pair)]?,
        ))
    }

    pub fn cell(&self, pair: &Pair, side: usize, column: usize) -> Value {
        let found = pair.rows[side].zip(self.sides[side].columns[column]);
        found.map_or(Value::Blank, |(row, column)| {
            self.sides[side].view.rows.cell(row, column)
        })
    }

    /// The baseline's value and the present one.
    pub fn cells(&self, pair: &Pair, column: usize) -> [Value; 2] {
        [self.baseline(), self.now()].map(|side| self.cell(pair, side, column))
    }

    pub fn is_unreported(&self, pair: &Pair, side: usize) -> bool {
        let lists_offenders =
            |side: usize| self.sides[side].view.comparing.coverage == Coverage::Offenders;
        // A log without a single warning does not show what kind of list it is.
        let is_silent = self.sides[side].view.rows.children(None).is_empty()
            && (0..self.sides.len()).any(lists_offenders);
        pair.rows[side].is_none() && (lists_offenders(side) || is_silent)
    }

    /// A row that does not exist counts as 0; one that is merely not reported is unknown.
    pub fn change(&self, pair: &Pair, column: usize) -> Value {
        let amount = |side: usize| match pair.rows[side] {
            None if !self.is_unreported(pair, side) => Value::Int(0),
            _ => self.cell(pair, side, column),
        };
        let is_minimum = |side: usize| {
            let cell = pair.rows[side].zip(self.sides[side].columns[column]);
            cell.is_some_and(|(row, column)| self.sides[side].view.is_minimum(row, column))
        };
        match (amount(self.baseline()), amount(self.now())) {
            // A bound that became a lower minimum is not known to have fallen.
            (before, now)
                if now.compare(&before).is_le()
                    && is_minimum(self.now())
                    && !is_minimum(self.baseline()) =>
            {
                Value::Unknown
            }
            (Value::Int(before), Value::Int(now)) => Value::Int(now - before),
            (before, now) => now
                .number()
                .zip(before.number())
                .map(|(now, before)| now - before)
                .into(),
        }
    }

    pub fn series(&self, pair: &Pair, column: usize) -> Vec<Option<f64>> {
        (0..self.sides.len())
            .map(|side| self.cell(pair, side, column).number())
            .collect()
    }

    /// The side at which the measure stepped.
    pub fn step(&self, pair: &Pair) -> Option<&Side> {
        series::step(
            &self.series(pair, self.measure?),
            self.varies().then_some(self.least_noise),
        )
        .map(|run| &self.sides[run])
    }

    /// A few runs may agree on one row by luck, so its floor is at least its share of what the whole build varied.
    pub fn noise(&self, pair: &Pair, column: usize) -> Option<f64> {
        let spec = &self.view().columns[column];
        if !self.has_runs() || spec.compared != Compared::Roughly {
            return None;
        }
        let values: Vec<f64> = self.series(pair, column)[..self.now()]
            .iter()
            .map(|value| value.unwrap_or(0.0))
            .collect();
        let least = if spec.kind == Kind::Count {
            0.0
        } else {
            self.least_noise
        };
        Some(
            series::spread(&values)
                .max(self.shared_noise * values[self.baseline()])
                .max(least),
        )
    }

    /// Whether this column makes the row a changed one.
    pub fn differs(&self, pair: &Pair, column: usize) -> bool {
        let spec = &self.view().columns[column];
        if !spec.is_compared() {
            return false;
        }
        let [before, now] = self.cells(pair, column);
        match (before.number(), now.number()) {
            (Some(before), Some(now)) => {
                (now - before).abs() > self.noise(pair, column).unwrap_or(0.0)
            }
            // That one build says more than the other is no change, unless it is the very thing measured.
            _ if before == Value::Unknown || now == Value::Unknown => {
                before != now
                    && (spec.compared == Compared::AsVerdict || self.measure == Some(column))
            }
            _ => !is_equal(&before, &now),
        }
    }

    fn has_flipped(&self, pair: &Pair) -> bool {
        let mut verdicts = self
            .view()
            .columns
            .iter()
            .enumerate()
            .filter(|(_, it)| it.compared == Compared::AsVerdict);
        pair.status == RowStatus::Changed && verdicts.any(|(column, _)| self.differs(pair, column))
    }

    fn below(&self, pair: &Pair) -> Tally {
        pair.rows[self.now()]
            .and_then(|row| self.below.get(&row))
            .copied()
            .unwrap_or_default()
    }

    /// Verdicts that changed, at the row and below it.
    pub fn flips(&self, pair: &Pair) -> usize {
        self.below(pair).flips + usize::from(self.has_flipped(pair))
    }

    pub fn is_ordered(&self, depth: usize) -> bool {
        self.view().is_flame()
            || self
                .view()
                .comparing
                .ordered_from
                .is_some_and(|from| depth >= from)
    }

    pub fn is_walked(&self, pair: &Pair) -> bool {
        let is_walked = |side: usize| {
            pair.rows[side].is_some_and(|row| self.sides[side].view.rows.is_walked(row))
        };
        is_walked(self.now()) || is_walked(self.baseline())
    }

    /// The largest change first.
    pub fn children(&self, parent: Option<&Pair>) -> Vec<Pair> {
        let mut pairs = self.pair_children(parent);
        if !self.is_ordered(parent.map_or(0, |parent| parent.depth + 1)) {
            pairs.par_sort_by_cached_key(|pair| {
                // Of the rows that are as they were, those that stepped in an earlier run come first.
                let swing = |column: usize| {
                    series::spread(&Vec::from_iter(
                        self.series(pair, column).into_iter().flatten(),
                    ))
                };
                let stepped = self
                    .measure
                    .filter(|_| self.has_runs() && self.step(pair).is_some())
                    .map(swing);
                std::cmp::Reverse((
                    (pair.status != RowStatus::Same).then(|| self.size(pair)),
                    stepped.map(f64::to_bits),
                ))
            });
        }
        pairs
    }

    fn size(&self, pair: &Pair) -> [u64; 3] {
        let whole = |column: usize| {
            self.cells(pair, column)
                .iter()
                .filter_map(Value::number)
                .fold(0.0, f64::max)
        };
        let moved = |column: usize| match self.change(pair, column).number() {
            _ if pair.status == RowStatus::Changed && !self.differs(pair, column) => 0.0,
            change => change.map_or_else(|| whole(column), f64::abs),
        };
        // All of a context's bytes change when it turns cold.
        let main = self.measure.map_or(0.0, |column| {
            if self.has_flipped(pair) {
                whole(column)
            } else {
                moved(column)
            }
        });
        let amounts = self
            .view()
            .columns
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_numeric() && it.is_compared());
        let flips = if self.view().comparing.counts_flips {
            self.flips(pair)
        } else {
            0
        };
        // Floats that are not negative sort as their bits do.
        [
            flips as u64,
            main.to_bits(),
            amounts
                .map(|(column, _)| moved(column))
                .fold(0.0, f64::max)
                .to_bits(),
        ]
    }

    fn pair_children(&self, parent: Option<&Pair>) -> Vec<Pair> {
        let entries = |side: usize| {
            let view = &self.sides[side].view;
            let rows = match parent.map(|parent| parent.rows[side]) {
                Some(None) => &[],
                row => view.rows.children(row.flatten()),
            };
            pairing::entries(view, rows)
        };
        let (now, depth) = (self.now(), parent.map_or(0, |parent| parent.depth + 1));
        let alone = |side: usize, row: RowId| Pair {
            rows: (0..=now)
                .map(|other| (other == side).then_some(row))
                .collect(),
            status: RowStatus::Same,
            depth,
        };
        let mut known = entries(now);
        let mut pairs: Vec<Pair> = known.iter().map(|entry| alone(now, entry.row)).collect();
        for side in (0..now).rev() {
            let earlier = entries(side);
            let mut is_gone = vec![
                side == self.baseline()
                    && self.view().comparing.coverage != Coverage::Scoped;
                earlier.len()
            ];
            for (index, twin) in pairing::pair(&known, &earlier).into_iter().enumerate() {
                pairs[index].rows[side] = twin.map(|twin| earlier[twin].row);
                twin.into_iter().for_each(|twin| is_gone[twin] = false);
            }
            for (entry, _) in earlier
                .into_iter()
                .zip(is_gone)
                .filter(|(_, is_gone)| *is_gone)
            {
                pairs.push(alone(side, entry.row));
                known.push(entry);
            }
        }
        pairs
            .par_iter_mut()
            .with_min_len(256)
            .for_each(|pair| pair.status = self.status(pair));
        pairs
    }

    fn status(&self, pair: &Pair) -> RowStatus {
        // A trace drops short spans, so a short timer comes and goes between identical builds.
        let is_noise = |column: usize| {
            self.noise(pair, column)
                .zip(self.change(pair, column).number())
                .is_some_and(|(noise, change)| change.abs() <= noise)
        };
        match (pair.rows[self.baseline()], pair.rows[self.now()]) {
            (None, _) | (_, None) if self.measure.is_some_and(is_noise) => RowStatus::Same,
            (None, _) => RowStatus::Added,
            (_, None) if self.is_unreported(pair, self.now()) => RowStatus::NotReported,
            (_, None) => RowStatus::Removed,
            _ if self.below(pair).differences > 0 => RowStatus::Changed,
            _ if (0..self.view().columns.len()).any(|column| self.differs(pair, column)) => {
                RowStatus::Changed
            }
            _ => RowStatus::Same,
        }
    }

    fn tally_subtrees(&self) -> FxHashMap<RowId, Tally> {
        let mut pairs: Vec<(Pair, usize)> = self
            .pair_children(None)
            .into_iter()
            .map(|pair| (pair, usize::MAX))
            .collect();
        let mut level = 0..pairs.len();
        while !level.is_empty() && pairs.len() < MOST_WALKED {
            let is_entered = |&index: &usize| {
                matches!(pairs[index].0.status, RowStatus::Same | RowStatus::Changed)
                    && self.is_walked(&pairs[index].0)
            };
            let children = |index: usize| {
                self.pair_children(Some(&pairs[index].0))
                    .into_iter()
                    .map(move |child| (child, index))
            };
            let next: Vec<_> = level
                .clone()
                .into_par_iter()
                .filter(is_entered)
                .flat_map_iter(children)
                .collect();
            pairs.extend(next);
            level = level.end..pairs.len();
        }
        let mut tallies = vec![Tally::default(); pairs.len()];
        for (index, (pair, parent)) in pairs.iter().enumerate().rev() {
            let own = tallies[index];
            if let Some(above) = tallies.get_mut(*parent) {
                above.differences += own.differences + usize::from(pair.status != RowStatus::Same);
                above.flips += own.flips + usize::from(self.has_flipped(pair));
            }
        }
        let changed = pairs
            .iter()
            .zip(tallies)
            .filter(|(_, tally)| tally.differences > 0);
        changed
            .filter_map(|((pair, _), tally)| Some((pair.rows[self.now()]?, tally)))
            .collect()
    }
}

/// Equal, but for what shifts from build to build.
pub fn is_equal(before: &Value, now: &Value) -> bool {
    match (before, now) {
        _ if before == now => true,
        (Value::Name(_) | Value::Text(..), Value::Name(_) | Value::Text(..)) => {
            PairingKey::of_text(before.words()).name == PairingKey::of_text(now.words()).name
        }
        (Value::Position(before), Value::Position(now)) => before.file_name() == now.file_name(),
        (Value::List(before), Value::List(now)) => {
            before.len() == now.len()
                && before
                    .iter()
                    .zip(now)
                    .all(|(before, now)| is_equal(before, now))
        }
        // A record's symbol may hold a hash, and its name says the same without.
        (Value::Record(before), Value::Record(now)) => {
            before.iter().zip(now).all(|(before, now)| {
                before.0 == crate::view::SYMBOL_KEY || is_equal(&before.1, &now.1)
            })
        }
        _ => false,
    }
}

/// A row of the present build, and the baseline's row of the same thing.
pub struct PairedRows {
    pub present: RowId,
    pub baseline: RowId,
}

/// The top rows that both views have, the largest change first.
pub fn paired_top_rows(present: &Arc<View>, baseline: &Arc<View>) -> Vec<PairedRows> {
    let builds = [baseline, present].map(|view| (String::new(), view.clone()));
    let comparison = Comparison::new(builds.into());
    let both = |pair: Pair| {
        Some(PairedRows {
            present: pair.rows[comparison.now()]?,
            baseline: pair.rows[comparison.baseline()]?,
        })
    };
    comparison
        .children(None)
        .into_iter()
        .filter_map(both)
        .collect()
}
