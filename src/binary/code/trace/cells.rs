//! The memory that one path of a trace has written.

use std::collections::BTreeMap;
use std::ops::Range;

use super::value::{Trust, Value};

/// No store of a known value is wider.
const WIDEST: i64 = 8;

/// Some bytes that were stored together.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    bytes: u8,
    value: Value,
}

/// The known contents of the stack or of the variables, by offset or by address. No two cells overlap.
#[derive(Clone, Default, PartialEq)]
pub struct Cells(BTreeMap<i64, Cell>);

impl Cells {
    /// The value of some bytes, or `None` if the first of them was not written.
    pub fn read(&self, start: i64, bytes: u8) -> Option<Value> {
        let (first_start, first) = self.holding(start)?;
        if first_start == start && first.bytes == bytes {
            return Some(first.value);
        }
        let mut whole = 0;
        let mut trust = Trust::Constant;
        for index in 0..i64::from(bytes) {
            let place = start.saturating_add(index);
            let Some((cell_start, cell)) = self.holding(place) else {
                return Some(Value::Unknown);
            };
            let Value::Number(number) = cell.value else {
                return Some(cell.value.lost(Value::Unknown));
            };
            whole |= (number.value >> (8 * (place - cell_start)) & 0xff) << (8 * index);
            trust = trust.max(number.trust);
        }
        Some(Value::number(whole, trust))
    }

    fn holding(&self, place: i64) -> Option<(i64, Cell)> {
        let (&start, &cell) = self.0.range(..=place).next_back()?;
        (place.abs_diff(start) < cell.bytes.into()).then_some((start, cell))
    }

    pub fn write(&mut self, start: i64, bytes: u16, value: Value) {
        let end = start.saturating_add(bytes.into());
        let nearby = self.0.range(start.saturating_sub(WIDEST)..end);
        let overlapping: Vec<(i64, Cell)> = nearby
            .map(|(&other, &cell)| (other, cell))
            .filter(|(other, cell)| other.saturating_add(cell.bytes.into()) > start)
            .collect();
        for (other, cell) in overlapping {
            self.0.remove(&other);
            self.keep_rest(other, cell, start..end);
        }
        if (1..=WIDEST).contains(&bytes.into()) {
            let bytes = bytes as u8;
            self.0.insert(start, Cell { bytes, value });
        }
    }

    /// Keeps the bytes of a number that lie outside those which are `overwritten`.
    fn keep_rest(&mut self, start: i64, cell: Cell, overwritten: Range<i64>) {
        let Value::Number(number) = cell.value else {
            return;
        };
        for index in 0..i64::from(cell.bytes) {
            let place = start.saturating_add(index);
            if !overwritten.contains(&place) {
                let value = Value::number(number.value >> (8 * index) & 0xff, number.trust);
                self.0.insert(place, Cell { bytes: 1, value });
            }
        }
    }

    /// Forgets the cells in a range, but for return addresses. Returns the pointers into the stack that they held.
    pub fn forget(&mut self, range: Range<i64>) -> Vec<i64> {
        let mut pointers = Vec::new();
        self.0.retain(|start, cell| match cell.value {
            _ if !range.contains(start) => true,
            Value::ReturnAddress => true,
            Value::Stack(offset) => {
                pointers.push(offset);
                false
            }
            _ => false,
        });
        pointers
    }

    pub fn free_below(&mut self, offset: i64) {
        self.0 = self.0.split_off(&offset);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Makes these cover `other` too. The pointers into the stack that are lost by that are added to `lost`.
    pub fn absorb(&mut self, other: &Cells, lost: &mut Vec<i64>) {
        let mut joined = BTreeMap::new();
        for (&start, cell) in &self.0 {
            if let Some(theirs) = other.0.get(&start)
                && theirs.bytes == cell.bytes
            {
                let value = cell.value.join(theirs.value);
                joined.insert(start, Cell { value, ..*cell });
            }
        }
        for (start, cell) in self.0.iter().chain(&other.0) {
            if let Value::Stack(offset) = cell.value
                && joined.get(start) != Some(cell)
            {
                lost.push(offset);
            }
        }
        self.0 = joined;
    }
}
