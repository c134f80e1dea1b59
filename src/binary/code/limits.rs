//! What a conditional branch shows about the value that was compared. No path is ever ruled out.

use super::machine::Machine;
use super::ops::{Condition, low_bytes};
use super::state::{Cell, Comparison, Identity, NO_IDENTITY, is_saved};
use super::tables::Series;
use super::value::Value;

/// A lower limit only matters where it is the number of a table's first entry, and none is larger than this.
pub const LARGEST_FIRST_INDEX: u64 = 4096;

/// The low `bytes` of the copies of a value are from `smallest` to `largest`, as unsigned numbers.
#[derive(Clone, Copy)]
pub struct Limit {
    pub identity: Identity,
    pub bytes: u8,
    smallest: u64,
    largest: u64,
}

impl Limit {
    /// What is learnt where a comparison meets a condition.
    pub fn new(comparison: &Comparison, condition: Condition) -> Option<Limit> {
        let Comparison { left, right, bytes } = *comparison;
        let (subject, bound, condition) = match (left.value, right.value) {
            (_, Value::Constant(bound)) => (left, bound, condition),
            (Value::Constant(bound), _) => (right, bound, condition.mirrored()),
            _ => return None,
        };
        if subject.identity == NO_IDENTITY {
            return None;
        }
        let bound = low_bytes(bound, bytes);
        let all_ones = low_bytes(u64::MAX, bytes);
        let largest_signed = all_ones >> 1;
        let known = largest_in(subject.value, bytes).unwrap_or(all_ones);
        let are_natural = known <= largest_signed && bound <= largest_signed;
        let (smallest, largest) = match condition {
            Condition::Below => (0, bound.checked_sub(1)?),
            Condition::BelowOrEqual => (0, bound),
            Condition::Less if are_natural => (0, bound.checked_sub(1)?),
            Condition::LessOrEqual if are_natural => (0, bound),
            _ if bound > LARGEST_FIRST_INDEX.min(largest_signed) => return None,
            Condition::Above => (bound + 1, known),
            Condition::AboveOrEqual if bound > 0 => (bound, known),
            Condition::Greater => (bound + 1, known.min(largest_signed)),
            Condition::GreaterOrEqual if bound > 0 => (bound, known.min(largest_signed)),
            _ => return None,
        };
        let is_useful = smallest > 0 || largest < Series::RISING.into();
        let limit = Limit {
            identity: subject.identity,
            bytes,
            smallest,
            largest,
        };
        (is_useful && smallest <= largest).then(|| limit.narrowed(subject.shared_bytes))
    }

    /// What follows for at most `bytes` low bytes.
    fn narrowed(self, bytes: u8) -> Limit {
        let bytes = bytes.min(self.bytes);
        let is_whole = self.largest <= low_bytes(u64::MAX, bytes);
        Limit {
            bytes,
            smallest: if is_whole { self.smallest } else { 0 },
            ..self
        }
    }

    /// What follows for the value from which this one was subtracted.
    pub fn before(self, difference: &Difference) -> Option<Limit> {
        let bytes = self.bytes.min(difference.of.shared_bytes);
        let largest = self.largest.checked_add(difference.amount)?;
        (bytes > 0 && largest <= low_bytes(u64::MAX, bytes)).then_some(Limit {
            identity: difference.of.identity,
            bytes,
            smallest: self.smallest + difference.amount,
            largest,
        })
    }

    /// Narrows a cell, if it is one of the copies.
    pub fn apply(self, cell: &mut Cell, machine: &Machine) {
        if cell.identity == self.identity && self.bytes.min(cell.shared_bytes) > 0 {
            let limit = self.narrowed(cell.shared_bytes);
            cell.value = limit.narrow(cell.value, machine);
        }
    }

    fn narrow(self, value: Value, machine: &Machine) -> Value {
        let Limit {
            bytes,
            mut smallest,
            mut largest,
            ..
        } = self;
        let is_only_lower = largest >= low_bytes(u64::MAX, bytes) >> 1 && smallest > 0;
        match value {
            Value::Constant(constant) if low_bytes(constant, bytes) <= largest => return value,
            Value::Series(series) if series.first <= largest && fits(series, bytes) => {
                return Value::Series(self.part_of(series, is_only_lower));
            }
            Value::Constant(_) | Value::Choice(_) if is_only_lower => return value,
            _ if value.may_be_stack() || is_saved(value, machine) => return value,
            Value::Series(Series {
                first: first @ 1..=LARGEST_FIRST_INDEX,
                last: Series::NATURAL,
                ..
            }) if first <= largest => smallest = smallest.max(first),
            Value::Low(low) if low.bytes == bytes && u64::from(low.smallest) <= largest => {
                smallest = smallest.max(low.smallest.into());
                largest = largest.min(low.largest.into()).max(smallest);
            }
            _ => {}
        }
        // Code that uses the whole register after comparing half of it knows that the other half is clear.
        let is_whole = bytes >= machine.word || (bytes == 4 && matches!(value, Value::Series(_)));
        if is_whole {
            return Value::Series(Series::between(smallest, largest));
        }
        Value::Low(LowBytes {
            bytes,
            smallest: smallest as u32,
            largest: largest.min(u32::MAX.into()) as u32,
        })
    }

    /// The numbers of a series that are within the limit.
    fn part_of(self, series: Series, is_only_lower: bool) -> Series {
        let stride = u64::from(series.stride);
        let last = ((self.largest - series.first) / stride).min(series.last.into());
        let below = self.smallest.saturating_sub(series.first).div_ceil(stride);
        let skipped = below.min(last);
        let still_rises = series.last == Series::RISING && is_only_lower;
        Series {
            first: series.first + skipped * stride,
            last: if still_rises {
                Series::RISING
            } else {
                (last - skipped) as u32
            },
            ..series
        }
    }
}

/// Only the low `bytes` of a value are known, to be from `smallest` to `largest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowBytes {
    pub bytes: u8,
    pub smallest: u32,
    pub largest: u32,
}

/// The value `result` is the value `of` less `amount`.
///
/// Compilers check `first <= op && op <= last` on `op - first`, and may then index with `op` from before the table.
pub struct Difference {
    pub result: Identity,
    pub of: Cell,
    pub amount: u64,
}

/// Whether all numbers of a series lie in so many bytes.
fn fits(series: Series, bytes: u8) -> bool {
    match series.largest() {
        Some(largest) => largest <= low_bytes(u64::MAX, bytes),
        None => series.last == Series::RISING && bytes >= 4,
    }
}

/// The largest that the low `bytes` of a value may be, if that is known.
fn largest_in(value: Value, bytes: u8) -> Option<u64> {
    match value {
        Value::Low(low) if low.bytes == bytes => Some(low.largest.into()),
        _ => value
            .largest()
            .filter(|&largest| largest <= low_bytes(u64::MAX, bytes)),
    }
}
