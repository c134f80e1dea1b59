//! Whether a row has changed since the baseline, and by how much.

use super::comparison::{Comparison, Pair};
use super::noise;
use super::status::RowStatus;
use crate::symbols::PairingKey;
use crate::view::{Compared, SYMBOL_KEY, Value};

/// The status of a pair whose rows have been found.
pub fn status(comparison: &Comparison, pair: &Pair) -> RowStatus {
    let is_in_baseline = pair.rows[comparison.baseline()].is_some();
    let is_present = comparison.present_row(pair).is_some();
    if is_in_baseline && is_present {
        let mut columns = 0..comparison.view().columns.len();
        let has_changed = comparison.below(pair).differences > 0
            || columns.any(|column| differs(comparison, pair, column));
        return if has_changed {
            RowStatus::Changed
        } else {
            RowStatus::Same
        };
    }
    // A trace drops short spans, so a short timer comes and goes between identical builds.
    if is_measure_within_noise(comparison, pair) {
        RowStatus::Same
    } else if is_present {
        RowStatus::Added
    } else if comparison.is_unreported(pair, comparison.present()) {
        RowStatus::NotReported
    } else {
        RowStatus::Removed
    }
}

fn is_measure_within_noise(comparison: &Comparison, pair: &Pair) -> bool {
    if let Some(measure) = comparison.measure
        && let Some(floor) = noise::floor(comparison, pair, measure)
        && let Some(change) = difference(comparison, pair, measure).number()
    {
        return change.abs() <= floor;
    }
    false
}

/// The present figure minus the baseline's.
pub fn difference(comparison: &Comparison, pair: &Pair, column: usize) -> Value {
    let before = amount(comparison, pair, comparison.baseline(), column);
    let now = amount(comparison, pair, comparison.present(), column);
    // A bound that became a lower minimum is not known to have fallen.
    if now.compare(&before).is_le()
        && comparison.is_minimum(pair, comparison.present(), column)
        && !comparison.is_minimum(pair, comparison.baseline(), column)
    {
        return Value::Unknown;
    }
    if let (Value::Int(before), Value::Int(now)) = (&before, &now) {
        return Value::Int(now - before);
    }
    match (before.number(), now.number()) {
        (Some(before), Some(now)) => (now - before).into(),
        _ => Value::Unknown,
    }
}

/// A figure to subtract. A row that does not exist counts as 0, while one that is merely not reported has no figure.
fn amount(comparison: &Comparison, pair: &Pair, side: usize, column: usize) -> Value {
    if pair.rows[side].is_none() && !comparison.is_unreported(pair, side) {
        return Value::Int(0);
    }
    comparison.cell(pair, side, column)
}

/// Whether this column makes the row a changed one.
pub fn differs(comparison: &Comparison, pair: &Pair, column: usize) -> bool {
    if !comparison.column(column).is_compared() {
        return false;
    }
    let before = comparison.baseline_cell(pair, column);
    let now = comparison.present_cell(pair, column);
    if let (Some(before), Some(now)) = (before.number(), now.number()) {
        let floor = noise::floor(comparison, pair, column).unwrap_or(0.0);
        return (now - before).abs() > floor;
    }
    if before == Value::Unknown || now == Value::Unknown {
        // That one build says more than the other is no change, unless it is the very thing measured.
        let is_verdict = comparison.column(column).compared == Compared::AsVerdict;
        return before != now && (is_verdict || comparison.measure == Some(column));
    }
    !is_equal(&before, &now)
}

/// Whether one of the row's own verdicts has changed.
pub fn has_flipped(comparison: &Comparison, pair: &Pair) -> bool {
    if pair.status != RowStatus::Changed {
        return false;
    }
    let mut columns = comparison.view().columns.iter().enumerate();
    columns.any(|(index, column)| {
        column.compared == Compared::AsVerdict && differs(comparison, pair, index)
    })
}

/// The number of rows whose verdict has changed, among this row and those below it.
pub fn flips(comparison: &Comparison, pair: &Pair) -> usize {
    comparison.below(pair).flips + usize::from(has_flipped(comparison, pair))
}

/// Whether two values are equal but for what shifts from build to build, such as line numbers and hashes.
pub fn is_equal(before: &Value, now: &Value) -> bool {
    if before == now {
        return true;
    }
    match (before, now) {
        (Value::Name(_) | Value::Text(..), Value::Name(_) | Value::Text(..)) => {
            PairingKey::of_text(before.words()).name == PairingKey::of_text(now.words()).name
        }
        (Value::Position(before), Value::Position(now)) => before.file_name() == now.file_name(),
        (Value::List(before), Value::List(now)) => {
            let mut items = before.iter().zip(now);
            before.len() == now.len() && items.all(|(before, now)| is_equal(before, now))
        }
        (Value::Record(before), Value::Record(now)) => {
            // A record's symbol may hold a hash, and its name says the same without.
            let mut fields = before.iter().zip(now);
            fields.all(|((key, before), (_, now))| *key == SYMBOL_KEY || is_equal(before, now))
        }
        _ => false,
    }
}
