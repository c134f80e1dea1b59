//! What a load or a store does to a [`State`], and what it shows of the size of the frame.

use super::ops::{Access, Operand, Operator};
use super::state::{Cell, Slot, State};
use super::step::Stepper;
use super::tables::Table;
use super::value::{Choice, StackBase, StackPlace, Value};
use super::vtables::Origin;

/// With this many slots, one that is only read is no longer remembered.
const MOST_UNKNOWN_SLOTS: usize = 24;

impl Stepper<'_> {
    fn address(&mut self, state: &State, access: Access) -> Value {
        let base = self.read(state, access.base);
        let offset = Value::Constant(self.machine.wrap(access.offset as u64));
        self.values
            .compute(Operator::Add, base, offset, StackBase::CALLER)
    }

    pub(super) fn load(&mut self, state: &mut State, access: Access) -> Cell {
        let image = self.values.image;
        if access.bytes == 0 || access.bytes > self.machine.word.into() {
            return Value::Unknown.into();
        }
        let bytes = access.bytes as u8;
        let is_word = bytes == self.machine.word;
        let known = match (self.address(state, access), self.read(state, access.base)) {
            (Value::Stack(place), _) => return self.load_slot(state, place, bytes),
            _ if self.is_one_register(bytes.into()) => return Value::Unknown.into(),
            (Value::Constant(address), _) => image.constant(address, bytes).map(Value::Constant),
            (Value::Series(addresses), _) if image.constant(addresses.first, bytes).is_some() => {
                Some(
                    self.values
                        .choice(Choice::Table(Table::new(addresses, bytes))),
                )
            }
            (_, Value::Entry(register)) if is_word => {
                Some(Value::Member(register, access.offset as i32))
            }
            _ => None,
        };
        let value = known.unwrap_or_else(|| self.zero_extend(Value::Unknown, bytes));
        if self.origins.is_some() && is_word {
            let base = self.identify(state, access.base).identity;
            return self.with_origin(value, Origin::Load(base, access.offset));
        }
        value.into()
    }

    /// Whether a load or a store moves a byte that fills a register, and so needs no extending.
    fn is_one_register(&self, bytes: u16) -> bool {
        self.machine.quirks.has_byte_registers && bytes == 1
    }

    pub(super) fn zero_extend(&mut self, value: Value, bytes: u8) -> Value {
        self.values
            .extend(value, bytes, false)
            .unwrap_or(Value::Unknown)
    }

    fn load_slot(&mut self, state: &mut State, place: StackPlace, bytes: u8) -> Cell {
        let is_one_register = self.is_one_register(bytes.into());
        let slot = state.slots.iter_mut().find(|slot| slot.place == place);
        let cell = match slot {
            Some(slot) if is_one_register && slot.bytes > bytes => Value::Unknown.into(),
            Some(slot) if slot.bytes >= bytes => self.name(&mut slot.cell),
            Some(_) => self.name(&mut Value::Unknown.into()),
            None => {
                // It is remembered, since unoptimized code compares one load and indexes with the next.
                let cell = self.name(&mut Value::Unknown.into());
                if state.slots.len() < MOST_UNKNOWN_SLOTS {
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
        if is_one_register {
            return cell;
        }
        Cell {
            value: self.zero_extend(cell.value, bytes),
            shared_bytes: cell.shared_bytes.min(bytes),
            ..cell
        }
    }

    pub(super) fn store(&mut self, state: &mut State, access: Access, value: Operand) {
        if self.is_probe && access.base != self.machine.stack_pointer.into() {
            return;
        }
        self.let_escape(state, value);
        match self.address(state, access) {
            Value::Stack(place) => self.store_slot(state, place, access.bytes, value),
            Value::StackFrom(offset) => {
                let floor = self.floor_below(state.stack_pointer().offset);
                self.lowest = self.lowest.min(offset.max(floor));
                state.forget_locals();
            }
            address if address.may_be_stack() => {
                let offset = state.stack_pointer().offset;
                let lowest = self.lowest_blind_store.get_or_insert(offset);
                *lowest = offset.min(*lowest);
                state.forget_locals();
            }
            Value::Constant(address) => self.store_to_port(state, address),
            _ if state.has_escaped => state.forget_locals(),
            _ => {}
        }
    }

    /// A stack pointer that also lies in memory is lost by a store there.
    fn store_to_port(&mut self, state: &mut State, address: u64) {
        if let Some(port) = self.machine.quirks.stack_pointer_port
            && (port..port + u64::from(self.machine.word)).contains(&address)
        {
            self.move_stack_pointer(state, Value::Unknown, StackBase::after(address));
        }
    }

    fn store_slot(&mut self, state: &mut State, place: StackPlace, bytes: u16, value: Operand) {
        self.lowest = self.lowest.min(place.offset);
        let mut cell = self.identify(state, value);
        if self.is_one_register(bytes) {
            return state.store(place, bytes, cell, false);
        }
        cell.shared_bytes = u16::from(cell.shared_bytes).min(bytes) as u8;
        let is_spill = match cell.value {
            Value::Constant(address) => {
                let image = self.values.image;
                self.values.is_link(address)
                    || image.is_switch_table(address)
                    || image.is_offset_table(address)
            }
            _ => false,
        };
        state.store(place, bytes, cell, is_spill);
    }
}
