//! `--max-growth`: how much a figure may grow before a check fails.

use super::{BASELINE, FLIPS, NOISE, RowStatus};
use crate::error::{Error, Result};
use crate::input::parse_size;
use crate::view::format::{self, counted};
use crate::view::{Arrangement, Kind, RowId, Value, walk};

const MOST_NAMED: usize = 10;

/// `[KEY=]LIMIT`, where a limit is an amount, a percentage, or their sum: `depth=10%+64`.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    text: String,
    key: Option<String>,
    percent: f64,
    amount: f64,
    is_time: bool,
}

impl std::str::FromStr for Growth {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, limit) = text
            .split_once('=')
            .map_or((None, text), |(key, limit)| (Some(key.into()), limit));
        let mut growth = Growth {
            text: text.into(),
            key,
            percent: 0.0,
            amount: 0.0,
            is_time: false,
        };
        for term in limit.trim_start_matches('+').split('+').map(str::trim) {
            let before = |unit: &str| {
                term.strip_suffix(unit)?
                    .trim()
                    .parse::<f64>()
                    .ok()
                    .filter(|it| (0.0..1e18).contains(it))
            };
            let time = [("s", 1.0), ("ms", 1e-3), ("us", 1e-6)]
                .into_iter()
                .find_map(|(unit, scale)| Some(before(unit)? * scale));
            growth.is_time |= time.is_some();
            match (
                before("%"),
                time.or(before(""))
                    .or(parse_size(term).ok().map(|bytes| bytes as f64)),
            ) {
                (Some(percent), _) => growth.percent += percent,
                (_, Some(amount)) => growth.amount += amount,
                _ => {
                    return Err(Error::new(
                        "write it as 64, 1K, 200ms, 10% or 10%+64, perhaps after KEY=",
                    ));
                }
            }
        }
        Ok(growth)
    }
}

impl Growth {
    /// `104 → 256`, if that is too much. What did not exist, or was not reported, grew from 0.
    fn excess(&self, before: Value, now: Value, noise: Option<f64>, kind: Kind) -> Option<String> {
        let earlier = if before == Value::Blank {
            0.0
        } else {
            before.number()?
        };
        let allowed = (earlier * self.percent / 100.0 + self.amount).max(noise.unwrap_or(0.0));
        (now.number()? - earlier > allowed).then(|| {
            let from = if before == Value::Blank {
                "new".into()
            } else {
                format::cell(&before, kind, false)
            };
            format!(
                "{from} → {} is more than --max-growth {} allows",
                format::cell(&now, kind, false),
                self.text
            )
        })
    }

    /// What grew too much among the top rows of a compared view, or under a filter among its hits. A key that is no
    /// column's may be one of `facts`. An error if there is no such figure.
    pub fn check(&self, arrangement: &Arrangement, facts: &[(&str, Value)]) -> Result<Vec<String>> {
        let view = &arrangement.view;
        let within = |group, key| view.column_within(Some(group), key);
        let rows = view.rows.children(None);
        let is_amount = |&(index, column): &(usize, &crate::view::Column)| {
            let has_numbers = || {
                rows.iter()
                    .any(|&row| view.rows.cell(row, index).number().is_some())
            };
            let is_compared = within(BASELINE, column.key).is_some() && column.is_compared();
            column.group.is_none()
                && (is_compared || column.key == FLIPS)
                && (column.is_numeric() || has_numbers())
        };
        let mut amounts: Vec<_> = view.data_columns().filter(is_amount).collect();
        amounts.sort_by_key(|(_, column)| column.key == FLIPS);
        let Some(&(index, column)) = amounts
            .iter()
            .find(|(_, column)| self.key.as_ref().is_none_or(|key| key == column.key))
        else {
            return self.check_fact(facts).ok_or_else(|| {
                let facts = facts
                    .iter()
                    .filter(|(_, fact)| fact.number().is_some())
                    .map(|(key, _)| *key);
                let keys: Vec<_> = amounts
                    .iter()
                    .map(|(_, column)| column.key)
                    .chain(facts)
                    .collect();
                let choices = if keys.is_empty() {
                    "name a subcommand, such as frames".into()
                } else {
                    format!("choose from {}", keys.join(", "))
                };
                Error::new(format!(
                    "--max-growth {} has no such figure to check; {choices}",
                    self.text
                ))
            });
        };
        if self.is_time && column.kind != Kind::Seconds {
            return Err(Error::new(format!(
                "--max-growth {} is a time, and `{}` is not",
                self.text, column.key
            )));
        }
        let rows: Vec<RowId> = match &arrangement.filtered {
            Some(_) => walk(view, &Default::default())
                .rows
                .into_iter()
                .filter(|&row| arrangement.is_hit(row))
                .collect(),
            None if view.flat => walk(view, &Default::default()).rows,
            None => rows.to_vec(),
        };
        let failure = |&row: &RowId| {
            let of = |group| {
                within(group, column.key).map_or(Value::Unknown, |index| view.rows.cell(row, index))
            };
            let (before, now) = (
                if column.key == FLIPS {
                    Value::Int(0)
                } else {
                    of(BASELINE)
                },
                view.rows.cell(row, index),
            );
            let was_exact =
                within(BASELINE, column.key).is_some_and(|index| !view.is_minimum(row, index));
            let is_unknown = before.number().is_some() && was_exact && view.is_minimum(row, index);
            let unknown = is_unknown.then(|| {
                let [from, to] =
                    [&before, &now].map(|value| format::cell(value, column.kind, false));
                format!("{from} → at least {to} is no longer bounded, so its growth is unknown")
            });
            let excess = self
                .excess(before, now, of(NOISE).number(), column.kind)
                .or(unknown)?;
            Some(format!("{}: {} {excess}", view.label(row), column.key))
        };
        let is_judged = |&&row: &&RowId| view.rows.status(row) != Some(RowStatus::Same);
        let mut failures: Vec<String> = rows.iter().filter(is_judged).filter_map(failure).collect();
        if failures.len() > MOST_NAMED {
            let rest = format!("and {}", counted(failures.len() - MOST_NAMED, "more row"));
            failures.splice(MOST_NAMED.., [rest]);
        }
        Ok(failures)
    }

    fn check_fact(&self, facts: &[(&str, Value)]) -> Option<Vec<String>> {
        fn find<'a>(facts: &'a [(&str, Value)], key: &str) -> Option<&'a Value> {
            facts.iter().find(|fact| fact.0 == key).map(|fact| &fact.1)
        }
        let key = self.key.as_deref()?;
        let within = |group| {
            if let Value::Record(facts) = find(facts, group)? {
                find(facts, key)
            } else {
                None
            }
        };
        let (before, now) = (within(BASELINE)?, find(facts, key)?);
        before.number().and(now.number())?;
        let excess = self.excess(
            before.clone(),
            now.clone(),
            within(NOISE).and_then(Value::number),
            Kind::Real,
        );
        Some(
            excess
                .map(|excess| format!("{key} {excess}"))
                .into_iter()
                .collect(),
        )
    }
}
