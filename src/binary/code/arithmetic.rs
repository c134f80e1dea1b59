//! The arithmetic on what is known of values. Where a method gives `None`, nothing is known of the result.

use super::ops::{Operator, low_bytes, sign_extend};
use super::tables::{Series, Table};
use super::value::{Choice, StackBase, StackPlace, Value, Values, gcd};

/// A smaller constant that is added to an unknown value is the offset of a member.
const LOWEST_TABLE: u64 = 0x1000;
/// A larger mask leaves too many values for the index of a table.
const LARGEST_MASK: u64 = 0xffff;
/// No frame is larger, and offsets up to it can be added without overflow.
const LARGEST_OFFSET: u32 = 1 << 30;

impl Values<'_> {
    /// `base` is that of the result, if it realigns a pointer into the frame.
    pub fn compute(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        base: StackBase,
    ) -> Value {
        let commutes = matches!(operator, Operator::Add | Operator::And | Operator::Multiply);
        let known = match (operator, left, right) {
            (Operator::Either, ..) => Some(self.join(left, right, false)),
            (Operator::Other, ..) => None,
            (_, _, Value::Constant(right)) => self.with_constant(operator, left, right, base),
            (_, Value::Constant(left), _) if commutes => {
                self.with_constant(operator, right, left, base)
            }
            (Operator::Subtract, Value::Constant(from), Value::Series(series)) => {
                self.taken_from(from, series)
            }
            (Operator::Add, pointer, Value::Series(index))
            | (Operator::Add, Value::Series(index), pointer) => self.index_frame(pointer, index),
            _ => None,
        };
        match known {
            Some(value) => value,
            None if left.may_be_stack() || right.may_be_stack() => Value::MaybeStack,
            None => Value::Unknown,
        }
    }

    fn with_constant(
        &mut self,
        operator: Operator,
        value: Value,
        constant: u64,
        base: StackBase,
    ) -> Option<Value> {
        let bits = 8 * u64::from(self.image.machine.word);
        match operator {
            Operator::Add if constant != 0 && value.is_opaque() => {
                self.index_switch_table(constant)
            }
            Operator::Add => self.add(value, constant),
            Operator::Subtract => self.add(value, constant.wrapping_neg()),
            Operator::Multiply => self.multiply(value, constant),
            Operator::ShiftLeft | Operator::ShiftRight if constant >= bits => None,
            Operator::ShiftLeft => self.shift_left(value, constant as u8, base),
            Operator::ShiftRight => self.shift_right(value, constant as u8),
            Operator::And => self.mask(value, constant, base),
            Operator::Or => self.set_bits(value, constant),
            Operator::ZeroExtend => self.extend(value, constant as u8, false),
            Operator::SignExtend => self.extend(value, constant as u8, true),
            _ => None,
        }
    }

    /// A table whose entries can still be scaled and moved.
    fn plain_table(&self, value: Value) -> Option<Table> {
        self.table(value).filter(|table| table.set_bits == 0)
    }

    fn moved(&self, offset: i32, by: u64) -> Option<i32> {
        let moved = i64::from(offset).checked_add(self.image.machine.signed(by))?;
        let moved = i32::try_from(moved).ok()?;
        (moved.unsigned_abs() < LARGEST_OFFSET).then_some(moved)
    }

    /// A constant less each number of a series. Unrolled loops count back from their end so.
    fn taken_from(&self, constant: u64, series: Series) -> Option<Value> {
        let first = constant.wrapping_sub(series.largest()?);
        Some(Value::Series(Series {
            first: self.image.machine.wrap(first),
            ..series
        }))
    }

    fn index_frame(&self, pointer: Value, index: Series) -> Option<Value> {
        let offset = pointer.lowest_offset()?;
        if index.last == Series::ANY {
            return None;
        }
        Some(Value::StackFrom(self.moved(offset, index.first)?))
    }

    /// The sum of an address and a switch's offset, of which nothing is known.
    fn index_switch_table(&self, first: u64) -> Option<Value> {
        /// On Thumb-1, clang adds the program counter to the index, and the table starts this much further on.
        const AFTER_PROGRAM_COUNTER: u64 = 4;
        let image = self.image;
        if image.machine.quirks.has_byte_registers {
            // AVR adds the table's address in words, and then doubles the sum.
            let table = image.machine.location(first).address;
            let is_table = image.is_switch_table(table) && !image.is_in_sized_function(table);
            return is_table.then_some(Value::Series(Series {
                first,
                ..Series::UNKNOWN
            }));
        }
        let table = first.wrapping_add(AFTER_PROGRAM_COUNTER);
        let stride = if first >= LOWEST_TABLE && image.is_switch_table(first) {
            image.machine.word.into()
        } else if image
            .data_in_code(table)
            .is_some_and(|data| data.start == table)
        {
            1
        } else {
            return None;
        };
        Some(Value::Series(Series {
            first,
            stride,
            ..Series::UNKNOWN
        }))
    }

    fn add(&mut self, value: Value, amount: u64) -> Option<Value> {
        let machine = self.image.machine;
        Some(match value {
            _ if amount == 0 => value,
            // An A32 handler returns to a little before where its link register points.
            Value::ReturnAddress
                if machine.mode_bits != 0 && matches!(machine.signed(amount), -4 | -8) =>
            {
                value
            }
            Value::Constant(constant) => {
                Value::Constant(machine.wrap(constant.wrapping_add(amount)))
            }
            Value::Series(series) => Value::Series(Series {
                first: machine.wrap(series.first.wrapping_add(amount)),
                ..series
            }),
            Value::Stack(place) => Value::Stack(StackPlace {
                offset: self.moved(place.offset, amount)?,
                ..place
            }),
            Value::StackFrom(offset) => Value::StackFrom(self.moved(offset, amount)?),
            _ => {
                let mut table = self.plain_table(value)?;
                table.addend = table.addend.wrapping_add(amount);
                self.choice(Choice::Table(table))
            }
        })
    }

    fn multiply(&mut self, value: Value, factor: u64) -> Option<Value> {
        let machine = self.image.machine;
        if let Some(mut table) = self.plain_table(value) {
            table.scale = table.scale.wrapping_mul(factor);
            table.addend = table.addend.wrapping_mul(factor);
            return Some(self.choice(Choice::Table(table)));
        }
        let series = match value {
            Value::Constant(constant) => {
                return Some(Value::Constant(machine.wrap(constant.wrapping_mul(factor))));
            }
            Value::Series(series) => series,
            _ if value.may_be_stack() => return (factor == 1).then_some(value),
            _ => Series::UNKNOWN,
        };
        let stride = u32::try_from(factor).ok()?.checked_mul(series.stride)?;
        if stride == 0 {
            return None;
        }
        Some(Value::Series(Series {
            first: machine.wrap(series.first.wrapping_mul(factor)),
            stride,
            last: series.last,
            is_scattered: false,
        }))
    }

    /// The worst case of rounding down. Only a word's alignment is taken for granted.
    fn align(&self, offset: i32, alignment: u64, base: StackBase) -> Option<Value> {
        let known = gcd(offset.unsigned_abs().into(), self.image.machine.word.into());
        let offset = self.moved(offset, alignment.saturating_sub(known).wrapping_neg())?;
        Some(Value::Stack(StackPlace { offset, base }))
    }

    fn shift_left(&mut self, value: Value, by: u8, base: StackBase) -> Option<Value> {
        match value {
            Value::ShiftedStack { offset, bits } if bits == by => self.align(offset, 1 << by, base),
            _ => self.multiply(value, 1 << by),
        }
    }

    fn shift_right(&self, value: Value, by: u8) -> Option<Value> {
        let zeros = match value {
            Value::Constant(constant) => return Some(Value::Constant(constant >> by)),
            Value::Stack(StackPlace { offset, .. }) => {
                return Some(Value::ShiftedStack { offset, bits: by });
            }
            _ if value.may_be_stack() => return None,
            Value::Series(series) => (series.first | u64::from(series.stride)).trailing_zeros(),
            _ => 0,
        };
        let all_ones = self.image.machine.wrap(u64::MAX);
        let largest = value.largest().unwrap_or(all_ones).min(all_ones);
        // Thumb masks and scales an index with two shifts, so low zeros that are not shifted out stay.
        let zeros_left = zeros.saturating_sub(by.into());
        Some(Value::Series(Series {
            stride: 1 << zeros_left,
            ..Series::up_to(largest >> by >> zeros_left)
        }))
    }

    fn mask(&mut self, value: Value, mask: u64, base: StackBase) -> Option<Value> {
        let alignment = self.image.machine.wrap(mask.wrapping_neg());
        let largest = match value {
            Value::Constant(constant) => return Some(Value::Constant(constant & mask)),
            Value::Stack(place) if alignment.is_power_of_two() => {
                return self.align(place.offset, alignment, base);
            }
            _ if value.may_be_stack() || mask == 0 || mask > LARGEST_MASK => return None,
            Value::Series(_) | Value::Low(_) if mask == u64::from(u8::MAX) => {
                return self.extend(value, 1, false);
            }
            Value::Low(low) if low_bytes(mask, low.bytes) == mask => low.largest.into(),
            _ => value.largest().unwrap_or(mask),
        };
        let zeros = mask.trailing_zeros();
        Some(Value::Series(Series {
            stride: 1 << zeros,
            ..Series::up_to(largest.min(mask) >> zeros)
        }))
    }

    fn set_bits(&mut self, value: Value, bits: u64) -> Option<Value> {
        let marks_thumb = bits == self.image.machine.mode_bits;
        match value {
            _ if bits == 0 => Some(value),
            Value::Constant(constant) => Some(Value::Constant(constant | bits)),
            Value::Series(series) if marks_thumb && series.stride.is_multiple_of(2) => {
                let first = series.first | bits;
                Some(Value::Series(Series { first, ..series }))
            }
            Value::ReturnAddress if marks_thumb => Some(value),
            Value::Choice(id) if marks_thumb => {
                let mut marked = self.choices[id].clone();
                match &mut marked {
                    Choice::Table(table) => table.set_bits = bits,
                    Choice::List(pointers) => {
                        for pointer in pointers {
                            *pointer |= bits;
                        }
                    }
                }
                Some(self.choice(marked))
            }
            _ => None,
        }
    }

    /// Extends the low `bytes` of a value to a whole register.
    pub fn extend(&mut self, value: Value, bytes: u8, is_signed: bool) -> Option<Value> {
        let machine = self.image.machine;
        if bytes >= machine.word {
            return Some(value);
        }
        if let Some(table) = self.plain_table(value)
            && table.scale == 1
            && table.addend == 0
        {
            if table.bytes == bytes {
                return Some(self.choice(Choice::Table(Table { is_signed, ..table })));
            }
            if table.bytes < bytes && table.is_signed == is_signed {
                return Some(value);
            }
        }
        let limit = low_bytes(u64::MAX, bytes) >> u32::from(is_signed);
        let stays = |series: Series| match series.largest() {
            Some(largest) => largest <= limit,
            // A counter of type `int` does not overflow.
            None => bytes == 4 && series.last == Series::RISING && series.first <= limit,
        };
        match value {
            Value::Constant(constant) if is_signed => {
                let extended = sign_extend(constant, 8 * u32::from(bytes));
                Some(Value::Constant(machine.wrap(extended as u64)))
            }
            Value::Constant(constant) => Some(Value::Constant(low_bytes(constant, bytes))),
            Value::Series(series) if stays(series) => Some(value),
            Value::Low(low) if low.bytes >= bytes && u64::from(low.largest) <= limit => {
                let series = Series::between(low.smallest.into(), low.largest.into());
                Some(Value::Series(series))
            }
            _ if is_signed => None,
            _ => Some(Value::Series(Series::up_to(limit))),
        }
    }
}
