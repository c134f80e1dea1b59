//! The loads and the stores of the search: which holder an address belongs to, by the types of what lies there.

use super::step::{LOWEST_TABLE, Stepper};
use super::value::{Node, State, Value};
use crate::binary::code::ops::{Access, Operand};
use crate::binary::variables::{Leaf, Pointee, Storage, TypeId};

/// With this many slots, no more are remembered.
const MOST_SLOTS: usize = 128;
/// Arguments are seldom further above the stack pointer.
const ARGUMENT_BYTES: i64 = 32;

/// A word of memory, as far as it is known.
#[derive(Clone, Copy)]
struct Word {
    node: Node,
    pointee: Pointee,
}

impl Word {
    const UNKNOWN: Word = Word {
        node: Node::Unknown,
        pointee: Pointee::Anything,
    };

    /// The word that a type has somewhere. Unless that is a member, it is part of `whole`.
    fn of(leaf: Option<Leaf>, whole: Node) -> Self {
        Word {
            node: leaf.and_then(|leaf| leaf.field).map_or(whole, Node::Field),
            pointee: leaf.map_or(Pointee::Anything, |leaf| leaf.pointee),
        }
    }
}

impl Stepper<'_, '_> {
    /// The address of an access. It is `None` on a path where the pointer is null, which no run takes.
    fn address(&self, state: &State, access: Access) -> Option<Value> {
        let address = self.address_in_registers(state, access)?;
        Some(self.in_its_memory(address, access))
    }

    fn address_in_registers(&self, state: &State, access: Access) -> Option<Value> {
        let machine = self.context.image.machine;
        let base = self.read(state, access.base);
        if let Some(start) = base.number() {
            let address = machine.wrap(start.wrapping_add_signed(access.offset));
            return (start != 0 || address >= LOWEST_TABLE).then_some(Value::Constant(address));
        }
        let offset = Value::Number(machine.wrap(access.offset as u64));
        let sum = self.add(base, offset).or_else(|| self.add(offset, base));
        Some(sum.unwrap_or(Value::Unknown))
    }

    fn word_at(&self, state: &State, address: Value) -> Word {
        match address {
            Value::Constant(address) | Value::Indexed(address) => {
                match self.context.symbol_at(address) {
                    Some(index) => {
                        Word::of(self.context.leaf_in(index, address), Node::Variable(index))
                    }
                    None => Word::UNKNOWN,
                }
            }
            Value::Stack(offset) | Value::StackIndexed(offset) => {
                Word::of(self.leaf_in_frame(state, offset), Node::Unknown)
            }
            Value::Pointer {
                to,
                cast_from,
                offset,
            } => {
                // Both variables may still be in use, so the type that has a pointer there is the one that is meant.
                let types = cast_from.into_iter().chain([to]);
                let leaves = types.filter_map(|of_type| self.leaf_from(of_type, offset));
                Word::of(leaves.max_by_key(|leaf| leaf.pointee.rank()), Node::Unknown)
            }
            Value::Vtable { class, offset } => Word {
                node: Node::Vtable(offset, self.types().method(class, offset as u64)),
                pointee: Pointee::Anything,
            },
            _ => Word::UNKNOWN,
        }
    }

    fn leaf_from(&self, to: TypeId, offset: i64) -> Option<Leaf> {
        let types = self.types();
        let bytes = i64::try_from(types.bytes(to)?).ok()?;
        let within = offset.checked_rem_euclid(bytes)?;
        let leaf = types.leaf(to, within as u64)?;
        // Beyond its end is the next element, or else the rest of a struct that it is the start of.
        (within == offset || matches!(leaf.pointee, Pointee::Function(_))).then_some(leaf)
    }

    fn leaf_in_frame(&self, state: &State, offset: i64) -> Option<Leaf> {
        let here = self.described_address();
        let mut live = self
            .locals
            .iter()
            .filter(|local| local.code.contains(&here));
        live.find_map(|local| {
            let start = match local.storage {
                Storage::Frame(start) => start,
                Storage::Memory(base, more) => match state.get(self.context.register(base)?) {
                    Value::Stack(base) => base.checked_add(more)?,
                    _ => return None,
                },
                Storage::Register(_) => return None,
            };
            let within = u64::try_from(offset.checked_sub(start)?).ok()?;
            if within >= self.types().bytes(local.of_type)? {
                return None;
            }
            self.types().leaf(local.of_type, within)
        })
    }

    pub(super) fn load(&mut self, state: &State, access: Access) -> Value {
        let image = self.context.image;
        let Some(address) = self.address(state, access) else {
            return Value::Number(0);
        };
        if !self.moves_word(access) {
            return Value::Unknown;
        }
        let word = self.word_at(state, address);
        let value = match address {
            _ if word.node != Node::Unknown => Value::held(word.node),
            Value::Constant(address) => {
                let literal = image.constant(address, image.machine.word);
                literal.map_or(Value::Unknown, |number| self.context.word(address, number))
            }
            Value::Stack(offset) => match state.slots.get(&offset) {
                Some(&value) => value,
                None if offset >= 0 => Value::held(Node::StackParameter(self.site.part, offset)),
                None => Value::Unknown,
            },
            _ => Value::Unknown,
        };
        self.typed(value, word.pointee)
    }

    pub(super) fn store(&mut self, state: &mut State, access: Access, value: Operand) {
        let Some(address) = self.address(state, access) else {
            return;
        };
        let is_word = self.moves_word(access);
        let value = self.read(state, value);
        let word = self.word_at(state, address);
        if let Value::Stack(offset) = address {
            let end = offset.saturating_add(access.bytes.into());
            while let Some((&slot, _)) = state.slots.range(offset..end).next() {
                state.slots.remove(&slot);
            }
            // An unknown value matters only where it may be an argument, or hides one.
            let top = self.stack_pointer(state).unwrap_or(offset);
            let matters = value != Value::Unknown
                || offset >= 0
                || offset.saturating_sub(top) < ARGUMENT_BYTES;
            if is_word && matters && state.slots.len() < MOST_SLOTS {
                state.slots.insert(offset, value);
            }
            if word.node == Node::Unknown {
                return self.made.extend(self.function(value));
            }
        }
        if !is_word && access.bytes < u16::from(self.context.image.machine.word) {
            return self.note_used(value);
        }
        match word.pointee {
            // The memory may have another type than it seems to.
            Pointee::Data(_) | Pointee::Nothing => self.note_move(value, Node::Unknown),
            _ => self.note_move(value, word.node),
        }
    }
}
