//! `--max-growth`: how much a figure may grow before a check fails.

use std::str::FromStr;

use super::keys::{BASELINE, FLIPS, NOISE};
use super::status::RowStatus;
use crate::error::{Error, Result};
use crate::input::parse_size;
use crate::task::Cancel;
use crate::view::format::{self, counted};
use crate::view::{Arrangement, Column, Fact, Kind, RowId, Value, View, walk};

/// So many rows that grew too much are named, and the rest are counted.
const MOST_NAMED: usize = 10;

/// The numbers that a limit may hold. The range keeps out infinity and NaN, which Rust would parse.
const SENSIBLE_NUMBERS: std::ops::Range<f64> = 0.0..1e18;

/// The units of time, each with its length in seconds.
const TIME_UNITS: [(&str, f64); 3] = [("s", 1.0), ("ms", 1e-3), ("us", 1e-6)];

/// A limit on growth, written `[KEY=]LIMIT`. A limit is an amount, a percentage, or their sum: `depth=10%+64`.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    /// As the user typed it.
    text: String,
    /// The key of the column or fact to check. `None` stands for the view's first amount.
    key: Option<String>,
    percent: f64,
    amount: f64,
    /// The amount had a unit of time, and is in seconds.
    is_time: bool,
}

impl FromStr for Growth {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, limit) = match text.split_once('=') {
            Some((key, limit)) => (Some(key.to_owned()), limit),
            None => (None, text),
        };
        let mut growth = Growth {
            text: text.into(),
            key,
            percent: 0.0,
            amount: 0.0,
            is_time: false,
        };
        for term in limit.trim_start_matches('+').split('+') {
            growth.add_term(term.trim())?;
        }
        Ok(growth)
    }
}

impl Growth {
    fn add_term(&mut self, term: &str) -> Result<()> {
        if let Some(percent) = number_before(term, "%") {
            self.percent += percent;
        } else if let Some(seconds) = parse_seconds(term) {
            self.amount += seconds;
            self.is_time = true;
        } else if let Some(number) = number_before(term, "") {
            self.amount += number;
        } else if let Ok(bytes) = parse_size(term) {
            self.amount += bytes as f64;
        } else {
            return Err(Error::new(
                "write it as 64, 1K, 200ms, 10% or 10%+64, perhaps after KEY=",
            ));
        }
        Ok(())
    }

    /// Says what grew too much among the top rows of a compared view, or under a filter among its hits.
    ///
    /// A key that is no column's may be one of `facts`. It is an error if there is no such figure.
    pub fn check(&self, arrangement: &Arrangement, facts: &[Fact]) -> Result<Vec<String>> {
        let view = &arrangement.view;
        let checkable = checkable_columns(view);
        let is_meant = |&index: &usize| {
            self.key
                .as_ref()
                .is_none_or(|key| key == view.columns[index].key)
        };
        if let Some(column) = checkable.iter().copied().find(is_meant) {
            return self.check_column(arrangement, column);
        }
        match self.check_fact(view, facts) {
            Some(failures) => Ok(failures),
            None => Err(self.no_such_figure(view, &checkable, facts)),
        }
    }

    fn check_column(&self, arrangement: &Arrangement, column: usize) -> Result<Vec<String>> {
        let view = &arrangement.view;
        let Column { key, kind, .. } = view.columns[column];
        if self.is_time && kind != Kind::Seconds {
            return Err(Error::new(format!(
                "--max-growth {} is a time, and `{key}` is not",
                self.text
            )));
        }
        let rows = checked_rows(arrangement);
        let mut failures = Vec::new();
        if rows.is_empty() && arrangement.filtered.is_some() {
            failures.push("--filter leaves no row for --max-growth to check".to_owned());
        }
        if view.comparing.is_incomplete {
            failures.push(format!(
                "an input that `{key}` comes from is damaged or missing, so the check cannot pass"
            ));
        }
        for row in rows {
            // A figure that stayed the same may still have lost its bound.
            let is_same = view.rows.status(row) == Some(RowStatus::Same);
            if (!is_same || view.is_minimum(row, column))
                && let Some(failure) = self.check_cell(view, row, column)
            {
                failures.push(format!("{}: {key} {failure}", view.label(row)));
            }
        }
        if failures.len() > MOST_NAMED {
            let unnamed = counted(failures.len() - MOST_NAMED, "more row");
            failures.truncate(MOST_NAMED);
            failures.push(format!("and {unnamed}"));
        }
        Ok(failures)
    }

    /// Why one cell fails the check, if it does.
    fn check_cell(&self, view: &View, row: RowId, column: usize) -> Option<String> {
        let Column { key, kind, .. } = view.columns[column];
        let cell_within = |group| match view.column_within(Some(group), key) {
            Some(column) => view.rows.cell(row, column),
            None => Value::Unknown,
        };
        let before = if key == FLIPS {
            Value::Int(0)
        } else {
            cell_within(BASELINE)
        };
        let now = view.rows.cell(row, column);
        if let Some(excess) = self.excess(&before, &now, cell_within(NOISE).number(), kind) {
            return Some(excess);
        }

        let baseline_column = view.column_within(Some(BASELINE), key)?;
        let was_bounded = before.number().is_some() && !view.is_minimum(row, baseline_column);
        if !was_bounded || !view.is_minimum(row, column) {
            return None;
        }
        let from = format::cell(&before, kind, false);
        let to = format::cell(&now, kind, false);
        Some(format!(
            "{from} → at least {to} is no longer bounded, so its growth is unknown"
        ))
    }

    /// The failures of the fact with the limit's key. `None` unless both builds have a number for it.
    fn check_fact(&self, view: &View, facts: &[Fact]) -> Option<Vec<String>> {
        let key = self.key.as_deref()?;
        let before = fact_within(facts, BASELINE, key)?;
        let now = fact(facts, key)?;
        if before.number().is_none() || now.number().is_none() {
            return None;
        }
        let noise = fact_within(facts, NOISE, key).and_then(Value::number);
        match self.excess(before, now, noise, kind_of_fact(view, now)) {
            Some(excess) => Some(vec![format!("{key} {excess}")]),
            None => Some(Vec::new()),
        }
    }

    /// Says how a figure grew, if that is too much. What did not exist, or was not reported, grew from 0.
    fn excess(
        &self,
        before: &Value,
        now: &Value,
        noise: Option<f64>,
        kind: Kind,
    ) -> Option<String> {
        let is_new = *before == Value::Blank;
        let start = if is_new { 0.0 } else { before.number()? };
        let limit = start * self.percent / 100.0 + self.amount;
        let allowed = limit.max(noise.unwrap_or(0.0));
        if now.number()? - start <= allowed {
            return None;
        }
        let from = if is_new {
            "new".into()
        } else {
            format::cell(before, kind, false)
        };
        let to = format::cell(now, kind, false);
        Some(format!(
            "{from} → {to} is more than --max-growth {} allows",
            self.text
        ))
    }

    fn no_such_figure(&self, view: &View, checkable: &[usize], facts: &[Fact]) -> Error {
        let mut keys: Vec<&str> = checkable
            .iter()
            .map(|&index| view.columns[index].key)
            .collect();
        for (key, value) in facts {
            if value.number().is_some() {
                keys.push(key);
            }
        }
        let remedy = if keys.is_empty() {
            "name a subcommand, such as frames".into()
        } else {
            format!("choose from {}", keys.join(", "))
        };
        Error::new(format!(
            "--max-growth {} has no such figure to check; {remedy}",
            self.text
        ))
    }
}

/// A fact has no unit of its own. One that is no whole number is a sum of the view's times, if that has any.
fn kind_of_fact(view: &View, value: &Value) -> Kind {
    let has_times = view
        .columns
        .iter()
        .any(|column| column.kind == Kind::Seconds);
    match value {
        Value::Int(_) => Kind::Count,
        _ if has_times => Kind::Seconds,
        _ => Kind::Real,
    }
}

/// The number in a term that ends with `unit`.
fn number_before(term: &str, unit: &str) -> Option<f64> {
    let number = term.strip_suffix(unit)?.trim().parse().ok()?;
    SENSIBLE_NUMBERS.contains(&number).then_some(number)
}

fn parse_seconds(term: &str) -> Option<f64> {
    TIME_UNITS
        .iter()
        .find_map(|(unit, seconds)| Some(number_before(term, unit)? * seconds))
}

/// The columns that a limit can apply to. The flips come last, so that they are not the default.
fn checkable_columns(view: &View) -> Vec<usize> {
    let mut checkable = Vec::new();
    for (index, column) in view.data_columns() {
        let has_baseline = view.column_within(Some(BASELINE), column.key).is_some();
        let can_grow = (has_baseline && column.is_compared()) || column.key == FLIPS;
        if column.group.is_none() && can_grow && holds_numbers(view, index) {
            checkable.push(index);
        }
    }
    checkable.sort_by_key(|&index| view.columns[index].key == FLIPS);
    checkable
}

fn holds_numbers(view: &View, column: usize) -> bool {
    let has_number = |&row: &RowId| view.rows.cell(row, column).number().is_some();
    view.columns[column].is_numeric() || view.rows.children(None).iter().any(has_number)
}

/// The filter's hits, or else the rows that data formats list at the top level.
fn checked_rows(arrangement: &Arrangement) -> Vec<RowId> {
    let view = &arrangement.view;
    let is_filtered = arrangement.filtered.is_some();
    if !is_filtered && !view.flat {
        return view.rows.children(None).to_vec();
    }
    let mut rows = walk(view, &Cancel::default()).rows;
    if is_filtered {
        rows.retain(|&row| arrangement.is_hit(row));
    }
    rows
}

fn fact<'a>(facts: &'a [Fact], key: &str) -> Option<&'a Value> {
    let (_, value) = facts.iter().find(|(own_key, _)| *own_key == key)?;
    Some(value)
}

fn fact_within<'a>(facts: &'a [Fact], group: &str, key: &str) -> Option<&'a Value> {
    match fact(facts, group)? {
        Value::Record(nested) => fact(nested, key),
        _ => None,
    }
}
