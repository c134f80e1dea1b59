//! Words on a machine whose registers hold one byte, as AVR's do.
//!
//! When a word is split into two registers, both cells keep the whole value, and say which half of it they are. So a
//! half can be moved, pushed, narrowed by a comparison and merged like any value, and the two still make the word again.

use super::ops::{Operand, Operator, Register};
use super::state::{Cell, State};
use super::step::Stepper;
use super::value::{StackBase, StackPlace, Value};

/// The addresses that one byte can tell apart.
const PAGE: i32 = 256;

/// Which part of its value a cell really holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Half {
    Whole,
    Low,
    High,
}

impl Cell {
    /// What is known of the register or the slot itself, without its other half.
    #[inline]
    pub fn alone(self) -> Cell {
        match self.half {
            Half::Whole => self,
            Half::Low => low_byte(self.value).into(),
            Half::High => high_byte(self.value).into(),
        }
    }
}

fn is_small(value: Value) -> bool {
    value
        .largest()
        .is_some_and(|largest| largest <= u8::MAX.into())
}

fn low_byte(word: Value) -> Value {
    match word {
        Value::Constant(constant) => Value::Constant(constant & 0xff),
        Value::Entry(_) => word,
        _ if is_small(word) => word,
        _ if word.may_be_stack() => Value::MaybeStack,
        _ => Value::Unknown,
    }
}

fn high_byte(word: Value) -> Value {
    match word {
        Value::Constant(constant) => Value::Constant(constant >> 8 & 0xff),
        Value::Entry(Register(low)) => Value::Entry(Register(low + 1)),
        _ if is_small(word) => Value::Constant(0),
        _ if word.may_be_stack() => Value::MaybeStack,
        _ => Value::Unknown,
    }
}

/// The word that two cells make.
pub fn joined(low: Cell, high: Cell) -> Cell {
    let are_halves = low.half == Half::Low && high.half == Half::High && low.value == high.value;
    if are_halves && low.identity == high.identity {
        return Cell {
            half: Half::Whole,
            ..low
        };
    }
    if let (Half::Low, Value::Stack(low), Half::High, Value::Stack(high)) =
        (low.half, low.value, high.half, high.value)
        && low.base == high.base
    {
        // One half has changed alone: the high one by whole pages, or the low one where the stack lies in one page.
        let is_by_pages = (low.offset - high.offset) % PAGE == 0;
        return Value::Stack(if is_by_pages { high } else { low }).into();
    }
    let word = match (low.alone().value, high.alone().value) {
        (Value::Constant(low), Value::Constant(high)) => Value::Constant(high << 8 | low),
        (Value::Entry(low), Value::Entry(high)) if low.0 % 2 == 0 && high.0 == low.0 + 1 => {
            Value::Entry(low)
        }
        (low, high) if low.may_be_stack() || high.may_be_stack() => Value::MaybeStack,
        _ => Value::Unknown,
    };
    word.into()
}

/// The word in an even register and the next.
pub fn word_in(state: &State, low: Register) -> Cell {
    joined(state.cell(low), state.cell(Register(low.0 + 1)))
}

impl Stepper<'_> {
    /// Runs [`super::ops::Operator::Pair`].
    pub(super) fn pair(&mut self, state: &mut State, low: Operand, high: Operand) -> Cell {
        let cell = |operand| match operand {
            Operand::Register(register) => state.cell(register),
            _ => self.read(state, operand).into(),
        };
        let (low_cell, high_cell) = (cell(low), cell(high));
        let are_halves = low_cell.half == Half::Low && high_cell.half == Half::High;
        if are_halves || high_cell.alone().value != Value::Constant(0) {
            return joined(low_cell, high_cell);
        }
        if let (Half::Low, Value::Stack(place)) = (low_cell.half, low_cell.value) {
            return Value::Stack(within_page(place, state)).into();
        }
        let byte = low_cell.alone().value;
        if byte.may_be_stack() {
            return Value::MaybeStack.into();
        }
        if let Operand::Register(register) = low {
            // From here on it is a byte of its own, which a comparison can narrow.
            state.set(register, low_cell.alone());
        }
        let value = match byte {
            // A comparison must not make a saved register look changed.
            Value::Entry(_) => self.zero_extend(Value::Unknown, 1),
            _ => self.zero_extend(byte, 1),
        };
        self.extended(state, low, 1, value)
    }

    /// Runs [`super::ops::Operator::AddToByte`].
    pub(super) fn add_to_byte(
        &mut self,
        state: &mut State,
        byte: Operand,
        amount: Operand,
    ) -> Cell {
        let mut amount = self.read(state, amount);
        let mut half = Half::Low;
        let mut value = match byte {
            Operand::Register(register) if state.cell(register).half == Half::High => {
                state.cell(register).value
            }
            _ => Value::Unknown,
        };
        if let (Value::Stack(_), Value::Constant(pages)) = (value, amount) {
            amount = Value::Constant(pages << 8 & 0xffff);
            half = Half::High;
        } else {
            value = self.pair(state, byte, 0_u64.into()).value;
        }
        let sum = self
            .values
            .compute(Operator::Add, value, amount, StackBase::CALLER);
        Cell { half, ..sum.into() }
    }

    /// Runs [`super::ops::Operator::LowByte`] or [`super::ops::Operator::HighByte`].
    pub(super) fn half(&mut self, state: &mut State, word: Operand, half: Half) -> Cell {
        Cell {
            half,
            ..self.identify(state, word)
        }
    }
}

/// Where the stack pointer has only one byte, all of the stack lies in one page, so arithmetic on that byte wraps around.
///
/// Code frees a frame by subtracting the rest of the page, which never takes it above the registers that it has pushed.
fn within_page(place: StackPlace, state: &State) -> StackPlace {
    let first_free = state.lowest_saved() - 1;
    let mut offset = place.offset;
    if offset <= first_free - PAGE || offset > 0 {
        offset = first_free - (first_free - offset).rem_euclid(PAGE);
    }
    StackPlace { offset, ..place }
}
