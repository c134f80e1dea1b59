//! What the analysis can know of the value in a register or a stack slot.

use super::image::Image;
use super::ops::{Operator, Register, low_bytes, sign_extend};
use super::tables::{self, Series, Table};

/// The most functions that a value is known to be one of.
const MOST_CHOICES: usize = 16;
/// A smaller constant that is added to an unknown value is the offset of a member.
const LOWEST_TABLE: u64 = 0x1000;

/// A pointer into the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackPlace {
    /// From the caller's stack pointer. After a realignment it is the lowest that is possible.
    pub offset: i32,
    /// 0, or a number for the instruction after which the true offset is unknown. Only places of one base compare.
    pub base: u32,
}

/// A value that is one of several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Table(Table),
    List(Vec<u64>),
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Unknown,
    Constant(u64),
    Series(Series),
    /// Only so many low bytes are known, to be at most this.
    LowAtMost(u8, u32),
    /// By its index in [`Values::choices`].
    Choice(u32),
    ReturnAddress,
    /// What the register held when the function was entered.
    Entry(Register),
    /// The word at an offset from what the register held when the function was entered.
    Member(Register, i32),
    Stack(StackPlace),
    /// A pointer into the frame, shifted right by so many bits. Shifting it back aligns it.
    ShiftedStack(i32, u8),
    /// A pointer into the frame, at this offset or above.
    StackFrom(i32),
    /// It may point anywhere into the frame.
    MaybeStack,
}

impl Value {
    pub fn may_be_stack(self) -> bool {
        matches!(
            self,
            Value::Stack(_) | Value::ShiftedStack(..) | Value::StackFrom(_) | Value::MaybeStack
        )
    }

    pub fn series(self) -> Option<Series> {
        match self {
            Value::Constant(first) => Some(Series {
                first,
                stride: 0,
                last: 0,
            }),
            Value::Series(series) => Some(series),
            _ => None,
        }
    }
}

fn gcd(mut left: u64, mut right: u64) -> u64 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

/// The arithmetic on the values of one function.
pub struct Values<'i> {
    pub image: &'i Image<'i, 'i>,
    pub choices: Vec<Choice>,
    /// The return addresses of the calls that stay within the function.
    pub links: Vec<u64>,
}

impl Values<'_> {
    pub fn choice(&mut self, choice: Choice) -> Value {
        let known = self.choices.iter().rposition(|known| *known == choice);
        Value::Choice(known.unwrap_or_else(|| {
            self.choices.push(choice);
            self.choices.len() - 1
        }) as u32)
    }

    fn table(&self, value: Value) -> Option<Table> {
        match value {
            Value::Choice(index) => match self.choices[index as usize] {
                Choice::Table(table) => (table.set_bits == 0).then_some(table),
                Choice::List(_) => None,
            },
            _ => None,
        }
    }

    /// `base` numbers the instruction, for a realignment.
    pub fn compute(&mut self, operator: Operator, left: Value, right: Value, base: u32) -> Value {
        let known = match (operator, left, right) {
            (Operator::Either, ..) => Some(self.join(left, right, false)),
            (Operator::Other, ..) => None,
            // A switch's offset, of which nothing is known after it was spilled.
            (Operator::Add, Value::Constant(first), Value::Unknown)
            | (Operator::Add, Value::Unknown, Value::Constant(first))
                if first >= LOWEST_TABLE && self.image.is_switch_table(first) =>
            {
                let stride = self.image.machine.word.into();
                Some(Value::Series(Series {
                    first,
                    stride,
                    last: Series::ANY,
                }))
            }
            (_, _, Value::Constant(right)) => self.with_constant(operator, left, right, base),
            (Operator::Add | Operator::And | Operator::Multiply, Value::Constant(left), _) => {
                self.with_constant(operator, right, left, base)
            }
            (
                Operator::Add,
                Value::Stack(StackPlace { offset, .. }) | Value::StackFrom(offset),
                Value::Series(index),
            )
            | (Operator::Add, Value::Series(index), Value::Stack(StackPlace { offset, .. }))
                if index.last != Series::ANY =>
            {
                self.moved(offset, index.first).map(Value::StackFrom)
            }
            _ => None,
        };
        let is_stack = left.may_be_stack() || right.may_be_stack();
        known.unwrap_or(if is_stack {
            Value::MaybeStack
        } else {
            Value::Unknown
        })
    }

    fn moved(&self, offset: i32, by: u64) -> Option<i32> {
        let moved = i64::from(offset).checked_add(self.image.machine.signed(by))?;
        i32::try_from(moved)
            .ok()
            .filter(|moved| moved.unsigned_abs() < 1 << 30)
    }

    pub fn add(&mut self, value: Value, amount: u64) -> Option<Value> {
        let machine = self.image.machine;
        Some(match value {
            _ if amount == 0 => value,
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
                let table = self.table(value)?;
                self.choice(Choice::Table(Table {
                    addend: table.addend.wrapping_add(amount),
                    ..table
                }))
            }
        })
    }

    fn multiply(&mut self, value: Value, factor: u64) -> Option<Value> {
        let machine = self.image.machine;
        if let Some(table) = self.table(value) {
            let (scale, addend) = (
                table.scale.wrapping_mul(factor),
                table.addend.wrapping_mul(factor),
            );
            return Some(self.choice(Choice::Table(Table {
                scale,
                addend,
                ..table
            })));
        }
        let series = match value {
            Value::Constant(constant) => {
                return Some(Value::Constant(machine.wrap(constant.wrapping_mul(factor))));
            }
            Value::Series(series) => series,
            _ if value.may_be_stack() => return (factor == 1).then_some(value),
            _ => Series {
                first: 0,
                stride: 1,
                last: Series::ANY,
            },
        };
        let stride = u32::try_from(factor)
            .ok()?
            .checked_mul(series.stride)
            .filter(|&stride| stride > 0)?;
        Some(Value::Series(Series {
            first: machine.wrap(series.first.wrapping_mul(factor)),
            stride,
            last: series.last,
        }))
    }

    /// The worst case of rounding down. Only a word's alignment is taken for granted.
    fn align(&self, offset: i32, alignment: u64, base: u32) -> Option<Value> {
        let known = gcd(offset.unsigned_abs().into(), self.image.machine.word.into());
        let offset = self.moved(offset, alignment.saturating_sub(known).wrapping_neg())?;
        Some(Value::Stack(StackPlace { offset, base }))
    }

    fn with_constant(
        &mut self,
        operator: Operator,
        value: Value,
        constant: u64,
        base: u32,
    ) -> Option<Value> {
        let machine = self.image.machine;
        let bits = 8 * u64::from(machine.word);
        let alignment = machine.wrap(constant.wrapping_neg());
        match (operator, value) {
            (Operator::Add, _) => self.add(value, constant),
            (Operator::Subtract, _) => self.add(value, constant.wrapping_neg()),
            (Operator::Multiply, _) => self.multiply(value, constant),
            (Operator::ShiftLeft | Operator::ShiftRight, _) if constant >= bits => None,
            (Operator::ShiftLeft, Value::ShiftedStack(offset, by)) if u64::from(by) == constant => {
                self.align(offset, 1 << by, base)
            }
            (Operator::ShiftLeft, _) => self.multiply(value, 1 << constant),
            (Operator::ShiftRight, Value::Constant(left)) => {
                Some(Value::Constant(left >> constant))
            }
            (Operator::ShiftRight, Value::Stack(place)) => {
                Some(Value::ShiftedStack(place.offset, constant as u8))
            }
            (Operator::And, Value::Constant(left)) => Some(Value::Constant(left & constant)),
            (Operator::And, Value::Stack(place)) if alignment.is_power_of_two() => {
                self.align(place.offset, alignment, base)
            }
            (Operator::Or, _) if constant == 0 => Some(value),
            (Operator::Or, Value::Constant(left)) => Some(Value::Constant(left | constant)),
            // The bit that marks Thumb code.
            (Operator::Or, Value::ReturnAddress) if constant == machine.mode_bits => Some(value),
            (Operator::Or, Value::Choice(_)) if constant == machine.mode_bits => {
                let marked = match self.table(value) {
                    Some(table) => Choice::Table(Table {
                        set_bits: constant,
                        ..table
                    }),
                    None => Choice::List(
                        self.code_pointers(value)?
                            .iter()
                            .map(|pointer| pointer | constant)
                            .collect(),
                    ),
                };
                Some(self.choice(marked))
            }
            (Operator::ZeroExtend, _) => self.extend(value, constant as u8, false),
            (Operator::SignExtend, _) => self.extend(value, constant as u8, true),
            _ if value.may_be_stack() => None,
            // Thumb masks an index with two shifts.
            (Operator::ShiftRight, Value::Series(series))
                if u64::from((series.first | u64::from(series.stride)).trailing_zeros())
                    > constant =>
            {
                let step = (series.first | u64::from(series.stride)).trailing_zeros();
                let largest = series
                    .largest()
                    .unwrap_or(u64::MAX)
                    .min(machine.wrap(u64::MAX));
                Some(Value::Series(Series {
                    stride: 1 << (step - constant as u32),
                    ..Series::up_to(largest >> step)
                }))
            }
            (Operator::ShiftRight, _) => {
                let largest = value.series().and_then(Series::largest).unwrap_or(u64::MAX);
                Some(Value::Series(Series::up_to(
                    largest.min(machine.wrap(u64::MAX)) >> constant,
                )))
            }
            (Operator::And, _) if constant != 0 && constant < 1 << 16 => {
                let step = constant.trailing_zeros();
                let largest = match value {
                    Value::LowAtMost(bytes, largest) if low_bytes(constant, bytes) == constant => {
                        largest.into()
                    }
                    _ => value.series().and_then(Series::largest).unwrap_or(constant),
                };
                Some(Value::Series(Series {
                    stride: 1 << step,
                    ..Series::up_to(largest.min(constant) >> step)
                }))
            }
            _ => None,
        }
    }

    pub fn extend(&mut self, value: Value, bytes: u8, is_signed: bool) -> Option<Value> {
        let machine = self.image.machine;
        if bytes >= machine.word {
            return Some(value);
        }
        let limit = low_bytes(u64::MAX, bytes) >> u32::from(is_signed);
        if let Some(table) = self.table(value) {
            if table.bytes == bytes && table.scale == 1 && table.addend == 0 {
                return Some(self.choice(Choice::Table(Table { is_signed, ..table })));
            }
            if table.bytes < bytes
                && table.is_signed == is_signed
                && table.scale == 1
                && table.addend == 0
            {
                return Some(value);
            }
        }
        match value {
            Value::Constant(constant) if is_signed => Some(Value::Constant(
                machine.wrap(sign_extend(constant, 8 * u32::from(bytes)) as u64),
            )),
            Value::Constant(constant) => Some(Value::Constant(low_bytes(constant, bytes))),
            Value::Series(series) if series.largest().is_some_and(|largest| largest <= limit) => {
                Some(value)
            }
            Value::Series(series)
                if bytes == 4 && series.last == Series::RISING && series.first <= limit =>
            {
                Some(value)
            }
            Value::LowAtMost(known, largest) if known >= bytes && u64::from(largest) <= limit => {
                Some(Value::Series(Series::up_to(largest.into())))
            }
            _ if is_signed => None,
            _ => Some(Value::Series(Series::up_to(limit))),
        }
    }

    /// A value that covers both. Around a loop it widens, so that the analysis ends.
    pub fn join(&mut self, old: Value, new: Value, is_loop: bool) -> Value {
        if old == new {
            return old;
        }
        let floor = |value| match value {
            Value::Stack(StackPlace { offset, .. }) | Value::StackFrom(offset) => Some(offset),
            _ => None,
        };
        if let (Some(old), Some(new)) = (floor(old), floor(new))
            && (new >= old || !is_loop)
        {
            return Value::StackFrom(old.min(new));
        }
        if old.may_be_stack() || new.may_be_stack() {
            return Value::MaybeStack;
        }
        if let Some(mut list) = self.code_pointers(old)
            && let Some(more) = self.code_pointers(new)
        {
            list.extend(more);
            list.sort_unstable();
            list.dedup();
            let is_counter = is_loop && list.iter().all(|&pointer| pointer <= 1);
            if list.len() <= MOST_CHOICES && !is_counter {
                return self.choice(Choice::List(list));
            }
        }
        let joined = old
            .series()
            .zip(new.series())
            .and_then(|(old, new)| self.join_series(old, new, is_loop));
        joined.map_or(Value::Unknown, Value::Series)
    }

    fn code_pointers(&self, value: Value) -> Option<Vec<u64>> {
        match value {
            Value::Constant(pointer)
                if pointer == 0
                    || self.image.is_function(pointer)
                    || self.links.contains(&pointer) =>
            {
                Some(vec![pointer])
            }
            Value::Choice(index) => match &self.choices[index as usize] {
                Choice::List(list) => Some(list.clone()),
                Choice::Table(table) => tables::functions(self.image, table),
            },
            _ => None,
        }
    }

    fn join_series(&self, old: Series, new: Series, is_loop: bool) -> Option<Series> {
        let first = old.first.min(new.first);
        let step = gcd(
            gcd(old.stride.into(), new.stride.into()),
            old.first.abs_diff(new.first),
        );
        let stride = u32::try_from(step).ok().filter(|&stride| stride > 0)?;
        if let (Some(old_largest), Some(new_largest)) = (old.largest(), new.largest()) {
            let hull = Series {
                first,
                stride,
                ..Series::up_to((old_largest.max(new_largest) - first) / step)
            };
            if hull.is_bounded() && (hull == old || !is_loop) {
                return Some(hull);
            }
        }
        // A pointer that rises stays in its object. One that goes to another object is no such pointer.
        let highest = [old, new]
            .map(|series| series.largest().unwrap_or(series.first))
            .into_iter()
            .max()?;
        let stays = match self.image.object(first) {
            Some(object) => highest <= object.end,
            None => self.image.object(highest).is_none(),
        };
        let last = old.last.max(new.last).max(Series::RISING);
        (stays && (first == old.first || !is_loop)).then_some(Series {
            first,
            stride,
            last,
        })
    }
}
