//! Runs the operations of one instruction on a [`State`].

use rustc_hash::FxHashMap;

use super::ops::{Access, Machine, Op, Operand, Operator, Register};
use super::results::GapKind;
use super::state::{Cell, Comparison, Identity, Slot, State};
use super::tables::{Series, Table};
use super::value::{Choice, StackPlace, Value, Values};

/// With this many slots, one that is only read is no longer remembered.
const MOST_UNKNOWN_SLOTS: usize = 24;

/// Where a value with an identity came from, as far as a virtual call needs it.
#[derive(Clone, Copy)]
pub enum Origin {
    Load(Identity, i64),
    Sum(Identity, i64),
}

/// The interpreter of operations, with what it has seen of one function.
pub struct Stepper<'i> {
    pub machine: &'static Machine,
    pub values: Values<'i>,
    /// The lowest offset that the function uses.
    pub lowest: i32,
    /// The lowest stack pointer at which there is a store to an unknown place in the frame.
    pub lowest_blind_store: Option<i32>,
    /// A gap that the latest instruction caused.
    pub gap: Option<GapKind>,
    /// The constant addresses of functions and objects that are stored to memory.
    pub stored: Vec<u64>,
    pub origins: FxHashMap<Identity, Origin>,
    pub tracks_origins: bool,
    pub identities: Identity,
}

impl Stepper<'_> {
    /// Reads an operand. A register gets an identity if it has none.
    pub fn identify(&mut self, state: &mut State, operand: Operand) -> Cell {
        let Operand::Register(register) = operand else {
            return self.read(state, operand).into();
        };
        self.name(&mut state.registers[usize::from(register.0)])
    }

    fn name(&mut self, cell: &mut Cell) -> Cell {
        let needs_none = matches!(cell.value, Value::Stack(_) | Value::ReturnAddress);
        if cell.shared_bytes == 0 && !needs_none {
            self.identities += 1;
            cell.identity = self.identities;
            cell.shared_bytes = self.machine.word;
        }
        *cell
    }

    pub fn read(&self, state: &State, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => state.get(register),
            Operand::Constant(constant) => Value::Constant(self.machine.wrap(constant)),
            Operand::Unknown => Value::Unknown,
        }
    }

    pub fn run(&mut self, state: &mut State, op: Op, address: u64) {
        let base = address as u32 | 1;
        let (to, cell) = match op {
            Op::Copy(to, from) => (to, self.identify(state, from)),
            Op::Compute(to, operator, left, right) => {
                (to, self.compute(state, operator, left, right, base))
            }
            Op::Load(to, access) => (to, self.load(state, access)),
            Op::Store(access, value) => return self.store(state, access, value),
            Op::Compare(left, right, bytes) => {
                let (left, right) = (self.identify(state, left), self.identify(state, right));
                state.flags = Some(Comparison { left, right, bytes });
                return;
            }
            Op::ForgetFlags => {
                state.flags = None;
                return;
            }
            Op::Leak(value) => {
                state.has_escaped |= self.read(state, value).may_be_stack();
                return;
            }
        };
        if to == self.machine.stack_pointer {
            self.move_stack_pointer(state, cell.value, base);
        } else {
            state.set(to, cell);
        }
    }

    pub fn move_stack_pointer(&mut self, state: &mut State, value: Value, base: u32) {
        let old = state.stack_pointer(self.machine);
        let new = match value {
            Value::Stack(place) => place,
            _ => {
                self.gap = Some(if value.may_be_stack() {
                    GapKind::DynamicAllocation
                } else {
                    GapKind::StackPointer
                });
                state.slots.retain(|slot| slot.place.base != base);
                StackPlace { base, ..old }
            }
        };
        if new.base == old.base && new.offset > old.offset {
            state
                .slots
                .retain(|slot| slot.place.base != new.base || slot.place.offset >= new.offset);
        }
        self.lowest = self.lowest.min(new.offset);
        state.set(self.machine.stack_pointer, Value::Stack(new));
    }

    fn compute(
        &mut self,
        state: &mut State,
        operator: Operator,
        left: Operand,
        right: Operand,
        base: u32,
    ) -> Cell {
        let amount = self.read(state, right);
        let cell_of = |operand| match operand {
            Operand::Register(Register(number)) => state.registers[usize::from(number)],
            _ => Value::Unknown.into(),
        };
        let (first, second) = (cell_of(left), cell_of(right));
        if matches!(operator, Operator::Add | Operator::Subtract)
            && let Some(sum) = sum_of_multiples(operator, first, second)
        {
            return sum;
        }
        let value = self
            .values
            .compute(operator, self.read(state, left), amount, base);
        match (operator, amount) {
            (Operator::Add | Operator::Subtract, Value::Constant(0)) => self.identify(state, left),
            (Operator::ZeroExtend | Operator::SignExtend, Value::Constant(bytes)) => {
                let from = self.identify(state, left);
                Cell {
                    value,
                    identity: from.identity,
                    shared_bytes: from.shared_bytes.min(bytes as u8),
                }
            }
            (Operator::ShiftLeft, Value::Constant(_)) if matches!(value, Value::Series(_)) => {
                let identity = if first.identity == 0 {
                    self.identify(state, left).identity
                } else {
                    first.identity
                };
                Cell {
                    value,
                    identity,
                    shared_bytes: 0,
                }
            }
            (Operator::Add, Value::Constant(amount))
                if self.tracks_origins && self.origins.contains_key(&first.identity) =>
            {
                self.with_origin(
                    value,
                    Origin::Sum(first.identity, self.machine.signed(amount)),
                )
            }
            _ => value.into(),
        }
    }

    fn with_origin(&mut self, value: Value, origin: Origin) -> Cell {
        let cell = self.name(&mut value.into());
        self.origins.insert(cell.identity, origin);
        cell
    }

    fn address(&mut self, state: &State, access: Access) -> Value {
        let offset = Value::Constant(self.machine.wrap(access.offset as u64));
        self.values
            .compute(Operator::Add, self.read(state, access.base), offset, 0)
    }

    fn load(&mut self, state: &mut State, access: Access) -> Cell {
        let image = self.values.image;
        if access.bytes == 0 || access.bytes > self.machine.word.into() {
            return Value::Unknown.into();
        }
        let bytes = access.bytes as u8;
        let is_word = bytes == self.machine.word;
        let known = match (self.address(state, access), self.read(state, access.base)) {
            (Value::Stack(place), _) => return self.load_slot(state, place, bytes),
            (Value::Constant(address), _) => image.constant(address, bytes).map(Value::Constant),
            (Value::Series(addresses), _) if image.constant(addresses.first, bytes).is_some() => {
                Some(self.values.choice(Choice::Table(Table {
                    addresses,
                    bytes,
                    is_signed: false,
                    scale: 1,
                    addend: 0,
                    set_bits: 0,
                })))
            }
            (_, Value::Entry(register)) if is_word => {
                Some(Value::Member(register, access.offset as i32))
            }
            _ => None,
        };
        let value = known
            .or_else(|| self.values.extend(Value::Unknown, bytes, false))
            .unwrap_or(Value::Unknown);
        if self.tracks_origins && is_word {
            let base = self.identify(state, access.base).identity;
            return self.with_origin(value, Origin::Load(base, access.offset));
        }
        value.into()
    }

    fn load_slot(&mut self, state: &mut State, place: StackPlace, bytes: u8) -> Cell {
        let index = state
            .slots
            .iter()
            .position(|slot| slot.place == place && slot.bytes >= bytes);
        let cell = match index {
            Some(index) => self.name(&mut state.slots[index].cell),
            None => {
                // It is remembered, since unoptimized code compares one load and indexes with the next.
                let cell = self.name(&mut Value::Unknown.into());
                if state.slots.len() < MOST_UNKNOWN_SLOTS && state.slot(place).is_none() {
                    state.slots.push(Slot {
                        place,
                        bytes,
                        cell,
                        is_spill: false,
                    });
                }
                cell
            }
        };
        let value = self
            .values
            .extend(cell.value, bytes, false)
            .unwrap_or(Value::Unknown);
        Cell {
            value,
            identity: cell.identity,
            shared_bytes: cell.shared_bytes.min(bytes),
        }
    }

    fn store(&mut self, state: &mut State, access: Access, value: Operand) {
        let machine = self.machine;
        let stored = self.read(state, value);
        state.has_escaped |= stored.may_be_stack();
        match self.address(state, access) {
            Value::Stack(place) => {
                self.lowest = self.lowest.min(place.offset);
                let mut cell = self.identify(state, value);
                cell.shared_bytes = cell.shared_bytes.min(access.bytes.min(8) as u8);
                let is_spill = matches!(stored, Value::Constant(address) if self.values.links.contains(&address) || self.values.image.is_switch_table(address));
                state.store(place, access.bytes, cell, is_spill, machine);
                return;
            }
            Value::StackFrom(offset) => {
                let floor = state.stack_pointer(machine).offset - machine.red_zone as i32;
                self.lowest = self.lowest.min(offset.max(floor));
                state.forget_locals(machine);
            }
            address if address.may_be_stack() => {
                let offset = state.stack_pointer(machine).offset;
                self.lowest_blind_store = Some(
                    self.lowest_blind_store
                        .map_or(offset, |known| known.min(offset)),
                );
                state.forget_locals(machine);
            }
            Value::Constant(_) => {}
            _ if state.has_escaped => state.forget_locals(machine),
            _ => {}
        }
        if let Value::Constant(pointer) = stored
            && self.values.image.region(pointer).is_some()
        {
            self.stored.push(pointer);
        }
    }
}

/// The sum or difference of two multiples of one index, which is how compilers multiply by the size of a struct.
fn sum_of_multiples(operator: Operator, left: Cell, right: Cell) -> Option<Cell> {
    if left.identity == 0
        || left.identity != right.identity
        || left.value.may_be_stack()
        || right.value.may_be_stack()
    {
        return None;
    }
    let series = |cell: Cell| {
        cell.value.series().unwrap_or(Series {
            first: 0,
            stride: 1,
            last: Series::ANY,
        })
    };
    let (first, second) = (series(left), series(right));
    if first.last != second.last || left.shared_bytes.min(right.shared_bytes) > 0 {
        return None;
    }
    let (start, stride) = match operator {
        Operator::Add => (
            first.first.checked_add(second.first)?,
            first.stride.checked_add(second.stride)?,
        ),
        _ => (
            first.first.checked_sub(second.first)?,
            first.stride.checked_sub(second.stride)?,
        ),
    };
    let value = Value::Series(Series {
        first: start,
        stride,
        last: first.last,
    });
    (stride > 0).then_some(Cell {
        value,
        identity: left.identity,
        shared_bytes: 0,
    })
}
