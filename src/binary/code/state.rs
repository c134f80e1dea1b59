//! What is known of the registers, the frame and the flags at one point of a function.

use super::halves::{self, Half};
use super::limits::Limit;
use super::machine::Machine;
use super::ops::{Condition, REGISTERS, Register};
use super::value::{StackPlace, Value, Values};

/// The most slots that are tracked. Beyond it only saved registers are added.
const MOST_SLOTS: usize = 48;

/// A number that the copies of one value share, so that a comparison of one tells of all.
pub type Identity = u32;
/// The identity of a value that has no known copies.
pub const NO_IDENTITY: Identity = 0;

/// A value, with its identity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub value: Value,
    pub identity: Identity,
    /// How many low bytes equal those of the others. With 0 it is only a multiple of them, plus a constant.
    pub shared_bytes: u8,
    pub half: Half,
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        Cell {
            value,
            identity: NO_IDENTITY,
            shared_bytes: 0,
            half: Half::Whole,
        }
    }
}

impl Cell {
    /// Makes this cover `other` too, and returns whether it changed.
    #[inline]
    fn absorb(&mut self, other: &Cell, values: &mut Values, widens: bool) -> bool {
        self != other && self.absorb_different(other, values, widens)
    }

    fn absorb_different(&mut self, other: &Cell, values: &mut Values, widens: bool) -> bool {
        if self.half != other.half {
            let before = *self;
            *self = self.alone();
            self.absorb(&other.alone(), values, widens);
            return *self != before;
        }
        let mut has_changed = false;
        if self.value != other.value {
            let joined = values.join(self.value, other.value, widens);
            has_changed = joined != self.value;
            self.value = joined;
        }
        let is_same_copy = self.identity == other.identity
            && self.shared_bytes == other.shared_bytes
            && (self.shared_bytes > 0 || self.value == other.value && !has_changed);
        if !is_same_copy && self.identity != NO_IDENTITY {
            self.identity = NO_IDENTITY;
            self.shared_bytes = 0;
            has_changed = true;
        }
        has_changed
    }
}

/// Some bytes of the frame with a known value.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub place: StackPlace,
    pub bytes: u8,
    pub cell: Cell,
    /// It holds what only the compiler can have put there: a helper's return address, or the address of a switch's
    /// table or of the global offset table.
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
#[derive(Clone)]
pub struct State {
    machine: &'static Machine,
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

/// Where an argument lies, if its register is a made-up one.
fn argument_place(machine: &Machine, register: Register, top: StackPlace) -> Option<StackPlace> {
    let mut on_stack = machine.quirks.stack_arguments.iter();
    let index = on_stack.position(|&argument| argument == register)?;
    Some(top.moved(index as i32 * i32::from(machine.word)))
}

impl State {
    pub fn at_entry(machine: &'static Machine) -> Self {
        let mut state = State {
            machine,
            registers: std::array::from_fn(|index| Value::Entry(Register(index as u8)).into()),
            slots: Vec::new(),
            flags: None,
            has_escaped: false,
        };
        let place = StackPlace::CALLER.moved(-machine.pushed_by_call());
        state.set_stack_pointer(place);
        match machine.link {
            Some(link) => state.set(link, Value::ReturnAddress),
            None => state.slots.push(Slot {
                place,
                bytes: machine.word,
                cell: Value::ReturnAddress.into(),
                is_spill: false,
            }),
        }
        for &register in machine.quirks.stack_arguments {
            if let Some(place) = argument_place(machine, register, StackPlace::CALLER) {
                state.slots.push(Slot {
                    place,
                    bytes: machine.word,
                    cell: Value::Entry(register).into(),
                    is_spill: false,
                });
            }
        }
        state.clear_zero_register();
        state
    }

    pub fn clear_zero_register(&mut self) {
        if let Some(zero) = self.machine.quirks.zero {
            self.set(zero, Value::Constant(0));
        }
    }

    /// What a call passes in one of [`Machine::traced_arguments`]. `top` is the stack pointer before the call.
    pub fn argument(&self, register: Register, top: StackPlace) -> Cell {
        if let Some(place) = argument_place(self.machine, register, top) {
            let slot = self.slot(place);
            let word = slot.filter(|slot| slot.bytes == self.machine.word);
            return word.map_or(Value::Unknown.into(), |slot| slot.cell);
        }
        if self.machine.quirks.has_byte_registers {
            return halves::word_in(self, register);
        }
        self.cell(register)
    }

    /// Becomes a copy of `other`, but for the scratch registers, without allocating.
    pub fn copy_from(&mut self, other: &State) {
        let count = usize::from(self.machine.registers);
        self.registers[..count].copy_from_slice(&other.registers[..count]);
        self.slots.clear();
        self.slots.extend_from_slice(&other.slots);
        self.flags = other.flags;
        self.has_escaped = other.has_escaped;
    }

    /// Replaces `deepest` if this state's stack pointer is lower.
    pub fn keep_if_deeper(&self, deepest: &mut Option<State>) {
        match deepest {
            Some(known) if known.stack_pointer().offset <= self.stack_pointer().offset => {}
            Some(known) => known.copy_from(self),
            None => *deepest = Some(self.clone()),
        }
    }

    pub fn cell(&self, register: Register) -> Cell {
        self.registers[usize::from(register.0)]
    }

    pub fn get(&self, register: Register) -> Value {
        self.cell(register).alone().value
    }

    pub fn set(&mut self, register: Register, cell: impl Into<Cell>) {
        self.registers[usize::from(register.0)] = cell.into();
    }

    /// The stack pointer always has a place: when it is lost, it gets a new base.
    pub fn stack_pointer(&self) -> StackPlace {
        match self.get(self.machine.stack_pointer) {
            Value::Stack(place) => place,
            _ => StackPlace::NOWHERE,
        }
    }

    pub fn set_stack_pointer(&mut self, place: StackPlace) {
        self.set(self.machine.stack_pointer, Value::Stack(place));
    }

    /// Where a function that is jumped to now would return to.
    pub fn return_address(&self) -> Value {
        if let Some(link) = self.machine.link {
            return self.get(link);
        }
        match self.slot(self.stack_pointer()) {
            Some(top) => top.cell.value,
            None => Value::Unknown,
        }
    }

    /// The offset of the lowest register or return address that is saved in the frame.
    pub fn lowest_saved(&self) -> i32 {
        let saved = self
            .slots
            .iter()
            .filter(|slot| is_saved(slot.cell.value, self.machine));
        saved.map(|slot| slot.place.offset).min().unwrap_or(0)
    }

    pub fn slot(&self, place: StackPlace) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.place == place)
    }

    pub fn store(&mut self, place: StackPlace, bytes: u16, cell: Cell, is_spill: bool) {
        let machine = self.machine;
        self.slots.retain(|slot| {
            if slot.place.base != place.base {
                return is_saved(slot.cell.value, machine);
            }
            let is_above = slot.place.offset >= place.offset + i32::from(bytes);
            let is_below = slot.place.offset + i32::from(slot.bytes) <= place.offset;
            is_above || is_below
        });
        let has_room = self.slots.len() < MOST_SLOTS || is_spill || is_saved(cell.value, machine);
        let is_known = cell.value != Value::Unknown || cell.identity != NO_IDENTITY;
        if has_room && is_known && bytes <= machine.word.into() {
            self.slots.push(Slot {
                place,
                bytes: bytes as u8,
                cell,
                is_spill,
            });
        }
    }

    /// Forgets the slots below a place.
    pub fn free_below(&mut self, place: StackPlace) {
        self.slots
            .retain(|slot| slot.place.base != place.base || slot.place.offset >= place.offset);
    }

    /// Forgets the slots that a pointer into the frame may reach.
    pub fn forget_locals(&mut self) {
        let machine = self.machine;
        self.slots
            .retain(|slot| slot.is_spill || is_saved(slot.cell.value, machine));
    }

    /// Forgets all but the pointers into the frame, and what is needed to return.
    pub fn keep_only_the_frame(&mut self) {
        self.flags = None;
        self.forget_locals();
        for cell in &mut self.registers {
            if !matches!(cell.value, Value::Stack(_)) && !is_saved(cell.value, self.machine) {
                *cell = Value::Unknown.into();
            }
        }
    }

    /// Makes this state cover `other` too, and returns whether it changed. See [`Values::join`] for `widens`.
    pub fn absorb(&mut self, other: &State, values: &mut Values, widens: bool) -> bool {
        let mut has_changed = other.has_escaped && !self.has_escaped;
        self.has_escaped |= other.has_escaped;
        if self.flags.is_some() && self.flags != other.flags {
            self.flags = None;
            has_changed = true;
        }
        let count = usize::from(self.machine.registers);
        for (old, new) in self.registers[..count].iter_mut().zip(&other.registers) {
            has_changed |= old.absorb(new, values, widens);
        }
        // The slots of both are mostly in the same order.
        let mut parallel = other.slots.iter();
        self.slots.retain_mut(|old| {
            let found = match parallel.next() {
                Some(new) if new.place == old.place => Some(new),
                _ => other.slot(old.place),
            };
            let Some(new) = found.filter(|new| new.bytes == old.bytes) else {
                has_changed = true;
                return false;
            };
            old.is_spill = old.is_spill && old.cell.value == new.cell.value;
            has_changed |= old.cell.absorb(&new.cell, values, widens);
            true
        });
        has_changed
    }

    /// What is learnt where the flags meet a condition.
    pub fn limit(&self, condition: Condition) -> Option<Limit> {
        Limit::new(self.flags.as_ref()?, condition)
    }

    pub fn assume(&mut self, limit: Limit) {
        let machine = self.machine;
        for cell in &mut self.registers[..usize::from(machine.registers)] {
            limit.apply(cell, machine);
        }
        for slot in &mut self.slots {
            limit.apply(&mut slot.cell, machine);
        }
    }
}
