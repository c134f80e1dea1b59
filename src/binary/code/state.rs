//! What is known of the registers, the frame and the flags at one point of a function.

use super::ops::{Condition, Machine, REGISTERS, Register, low_bytes};
use super::tables::Series;
use super::value::{StackPlace, Value, Values};

/// The most slots that are tracked. Beyond it only saved registers are added.
const MOST_SLOTS: usize = 48;

/// A number that the copies of one value share, so that a comparison of one tells of all. 0 is none.
pub type Identity = u32;

/// A value, with its identity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub value: Value,
    pub identity: Identity,
    /// How many low bytes equal those of the others. With 0 it is only a multiple of them, plus a constant.
    pub shared_bytes: u8,
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        Cell {
            value,
            identity: 0,
            shared_bytes: 0,
        }
    }
}

/// Some bytes of the frame with a known value.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub place: StackPlace,
    pub bytes: u8,
    pub cell: Cell,
    /// It holds a helper's return address or the address of a switch's table, which only the compiler can have put there.
    pub is_spill: bool,
}

/// The inputs of the comparison that set the flags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub left: Cell,
    pub right: Cell,
    pub bytes: u8,
}

/// All that is known at one point.
#[derive(Clone, Debug)]
pub struct State {
    pub registers: [Cell; REGISTERS],
    pub slots: Vec<Slot>,
    pub flags: Option<Comparison>,
    /// Other code may have a pointer into the frame.
    pub has_escaped: bool,
}

/// Whether a value is one that a function saves in order to return. No pointer is taken to reach its slot.
pub fn is_saved(value: Value, machine: &Machine) -> bool {
    match value {
        Value::ReturnAddress => true,
        Value::Entry(register) => machine.callee_saved.contains(register),
        Value::Stack(place) => place.offset >= 0,
        _ => false,
    }
}

impl State {
    pub fn at_entry(machine: &Machine) -> Self {
        let mut state = State {
            registers: std::array::from_fn(|index| Value::Entry(Register(index as u8)).into()),
            slots: Vec::new(),
            flags: None,
            has_escaped: false,
        };
        let place = StackPlace {
            offset: -machine.pushed_by_call(),
            base: 0,
        };
        state.set(machine.stack_pointer, Value::Stack(place));
        match machine.link {
            Some(link) => state.set(link, Value::ReturnAddress),
            None => state.slots.push(Slot {
                place,
                bytes: machine.word,
                cell: Value::ReturnAddress.into(),
                is_spill: false,
            }),
        }
        state
    }

    pub fn get(&self, register: Register) -> Value {
        self.registers[usize::from(register.0)].value
    }

    pub fn set(&mut self, register: Register, cell: impl Into<Cell>) {
        self.registers[usize::from(register.0)] = cell.into();
    }

    /// The stack pointer always has a place: when it is lost, it gets a new base.
    pub fn stack_pointer(&self, machine: &Machine) -> StackPlace {
        match self.get(machine.stack_pointer) {
            Value::Stack(place) => place,
            _ => StackPlace {
                offset: 0,
                base: u32::MAX,
            },
        }
    }

    pub fn slot(&self, place: StackPlace) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.place == place)
    }

    pub fn store(
        &mut self,
        place: StackPlace,
        bytes: u16,
        cell: Cell,
        is_spill: bool,
        machine: &Machine,
    ) {
        self.slots.retain(|slot| {
            if slot.place.base != place.base {
                return is_saved(slot.cell.value, machine);
            }
            slot.place.offset >= place.offset + i32::from(bytes)
                || slot.place.offset + i32::from(slot.bytes) <= place.offset
        });
        let has_room = self.slots.len() < MOST_SLOTS || is_spill || is_saved(cell.value, machine);
        let is_known = cell.value != Value::Unknown || cell.identity != 0;
        if has_room && is_known && bytes <= machine.word.into() {
            self.slots.push(Slot {
                place,
                bytes: bytes as u8,
                cell,
                is_spill,
            });
        }
    }

    /// Forgets the slots that a pointer into the frame may reach.
    pub fn forget_locals(&mut self, machine: &Machine) {
        self.slots
            .retain(|slot| slot.is_spill || is_saved(slot.cell.value, machine));
    }

    /// Makes this state cover `other` too, and returns whether it changed.
    pub fn absorb(&mut self, other: &State, values: &mut Values, is_loop: bool) -> bool {
        let mut has_changed = other.has_escaped && !self.has_escaped;
        self.has_escaped |= other.has_escaped;
        if self.flags.is_some() && self.flags != other.flags {
            self.flags = None;
            has_changed = true;
        }
        let count = usize::from(values.image.machine.registers);
        let mut join = |old: &mut Cell, new: &Cell| {
            if old == new {
                return;
            }
            let mut joined = Cell::from(values.join(old.value, new.value, is_loop));
            if old.identity == new.identity
                && old.shared_bytes == new.shared_bytes
                && old.shared_bytes > 0
            {
                joined = Cell {
                    value: joined.value,
                    ..*old
                };
            }
            has_changed |= joined != *old;
            *old = joined;
        };
        for (old, new) in self.registers[..count].iter_mut().zip(&other.registers) {
            join(old, new);
        }
        let count = self.slots.len();
        self.slots.retain_mut(|old| {
            match other.slot(old.place).filter(|new| new.bytes == old.bytes) {
                Some(new) => {
                    old.is_spill &= old.cell.value == new.cell.value;
                    join(&mut old.cell, &new.cell);
                    true
                }
                None => false,
            }
        });
        has_changed || self.slots.len() != count
    }

    /// Learns what holds where the flags meet a condition. No path is ever ruled out.
    pub fn assume(&mut self, condition: Condition, machine: &Machine) {
        let Some(Comparison { left, right, bytes }) = self.flags else {
            return;
        };
        for (subject, limit, condition) in [
            (left, right, condition),
            (right, left, condition.mirrored()),
        ] {
            let Value::Constant(limit) = limit.value else {
                continue;
            };
            let limit = low_bytes(limit, bytes);
            let largest = match condition {
                Condition::BelowOrEqual => limit,
                Condition::Below if limit > 0 => limit - 1,
                _ => continue,
            };
            if subject.identity == 0 || largest >= Series::RISING.into() {
                continue;
            }
            let slots = self.slots.iter_mut().map(|slot| &mut slot.cell);
            for cell in self.registers.iter_mut().chain(slots) {
                let known = bytes.min(subject.shared_bytes).min(cell.shared_bytes);
                if cell.identity == subject.identity && known > 0 {
                    cell.value = limited(cell.value, known, largest, machine);
                }
            }
        }
    }
}

/// A value of which the low `bytes` are known to be at most `largest`.
fn limited(value: Value, bytes: u8, largest: u64, machine: &Machine) -> Value {
    let fits = |series: Series| {
        series
            .largest()
            .is_some_and(|old| old <= low_bytes(u64::MAX, bytes))
    };
    match value {
        Value::Constant(constant) if low_bytes(constant, bytes) <= largest => value,
        Value::Series(series)
            if series.first <= largest
                && (fits(series) || series.last == Series::RISING && bytes >= 4) =>
        {
            let last = ((largest - series.first) / u64::from(series.stride)) as u32;
            Value::Series(Series {
                last: last.min(series.last),
                ..series
            })
        }
        _ if value.may_be_stack() || is_saved(value, machine) => value,
        _ if bytes >= machine.word => Value::Series(Series::up_to(largest)),
        // Code that uses the whole register after comparing half of it knows that the other half is clear.
        Value::Series(_) if bytes == 4 => Value::Series(Series::up_to(largest)),
        _ => Value::LowAtMost(bytes, largest as u32),
    }
}
