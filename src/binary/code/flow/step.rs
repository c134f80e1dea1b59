//! Runs the operations of one instruction, and notes each move of what may be a pointer to a function.

use rustc_hash::FxHashSet;

use super::value::{Context, Facts, Node, State, Value};
use crate::binary::code::ops::{Access, Op, Operand, Operator, low_bytes, sign_extend};
use crate::binary::code::results::Site;
use crate::binary::variables::{Leaf, Local, Pointee, Storage, TypeId, Types};

/// A smaller number beside an index is an offset, and no table's address.
const LOWEST_TABLE: u64 = 0x1_0000;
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

/// The interpreter of operations, with what it has seen of one function.
pub struct Stepper<'c, 'a> {
    pub context: &'c Context<'c, 'a>,
    pub locals: &'c [Local],
    pub site: Site,
    /// Whether a constant in the present instruction may be an address.
    pub has_addresses: bool,
    pub facts: Facts<'a>,
    /// The pointers to functions that were put into a register.
    pub made: FxHashSet<u64>,
    /// Those that were called, compared or added to, which is reason enough to make them.
    pub used: FxHashSet<u64>,
}

impl<'c> Stepper<'c, '_> {
    fn types(&self) -> &'c Types {
        &self.context.variables.types
    }

    /// The address that the debug information has for the present instruction.
    pub fn described_address(&self) -> u64 {
        let layout = self.context.image.layout;
        self.context.variables.address(layout, self.site)
    }

    pub fn stack_pointer(&self, state: &State) -> Option<i64> {
        match state.get(self.context.image.machine.stack_pointer) {
            Value::Stack(offset) => Some(offset),
            _ => None,
        }
    }

    pub fn read(&self, state: &State, operand: Operand) -> Value {
        let machine = self.context.image.machine;
        match operand {
            Operand::Register(register) => state.get(register),
            Operand::Constant(number) if self.has_addresses => {
                self.context.constant(machine.wrap(number))
            }
            Operand::Constant(number) => Value::Number(machine.wrap(number)),
            Operand::Unknown => Value::Unknown,
        }
    }

    /// The pointer to a function that a value is.
    pub fn function(&self, value: Value) -> Option<u64> {
        match value {
            Value::Constant(pointer) => {
                let pointer = self.context.image.beyond_trampoline(pointer);
                self.context.function(pointer).map(|_| pointer)
            }
            _ => None,
        }
    }

    pub fn note_move(&mut self, value: Value, to: Node) {
        let from = match value {
            Value::Held { node, .. } => node,
            Value::Unknown => Node::Unknown,
            _ if let Some(pointer) = self.function(value) => Node::Function(pointer),
            _ => return,
        };
        if from != to {
            self.facts.moves.insert((from, to));
        }
    }

    pub fn note_used(&mut self, value: Value) {
        self.used.extend(self.function(value));
    }

    pub fn run(&mut self, state: &mut State, op: Op) {
        let (to, value) = match op {
            Op::Copy(to, from) => (to, self.read(state, from)),
            Op::Compute(to, operator, left, right) => {
                let left = self.read(state, left);
                let right = self.read(state, right);
                (to, self.compute(operator, left, right))
            }
            Op::Load(to, _) if self.is_high_byte(to.into()) => (to, Value::Unknown),
            Op::Store(_, value) if self.is_high_byte(value) => return,
            Op::Load(to, access) => (to, self.load(state, access)),
            Op::Store(access, value) => return self.store(state, access, value),
            Op::Compare(left, right, _) => {
                self.note_used(self.read(state, left));
                return self.note_used(self.read(state, right));
            }
            Op::Leak(value) => return self.note_move(self.read(state, value), Node::Unknown),
            Op::ForgetFlags => return,
        };
        let is_stack_pointer = to == self.context.image.machine.stack_pointer;
        if is_stack_pointer && !matches!(value, Value::Stack(_)) {
            // The slots after `alloca` are reached through a frame pointer, which is still right.
            return;
        }
        if !to.is_scratch() {
            self.made.extend(self.function(value));
        }
        state.set(to, value);
    }

    fn compute(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let machine = self.context.image.machine;
        match operator {
            Operator::Pair => return self.pair(left, right),
            Operator::LowByte => return left,
            Operator::HighByte => return Value::Unknown,
            _ => {}
        }
        if operator == Operator::Either {
            let node = Node::Either(self.site);
            self.note_move(left, node);
            self.note_move(right, node);
            return match (left, right) {
                (typed @ Value::Pointer { .. }, _) | (_, typed @ Value::Pointer { .. }) => typed,
                (Value::Held { of_type, .. }, _) | (_, Value::Held { of_type, .. }) => {
                    Value::Held { node, of_type }
                }
                _ => Value::held(node),
            };
        }
        if let Some(pointer) = self.kept_pointer(operator, left, right) {
            return pointer;
        }
        if matches!(operator, Operator::Add | Operator::And | Operator::Or)
            && let Some(pointer) = self.kept_pointer(operator, right, left)
        {
            return pointer;
        }
        if operator == Operator::Other {
            // Two pointers that are stored side by side go through a vector register.
            for value in [left, right] {
                if !matches!(value, Value::Held { of_type: None, .. }) {
                    self.note_move(value, Node::Unknown);
                }
            }
        }
        // The first half of a pc-relative address is the address of its instruction, which may start a function.
        if operator == Operator::Add && right.number().is_some() {
            self.note_used(left);
        }
        if let (Some(first), Some(second)) = (left.number(), right.number()) {
            let are_numbers = matches!((left, right), (Value::Number(_), Value::Number(_)));
            return match fold(operator, first, second).map(|number| machine.wrap(number)) {
                Some(number) if are_numbers && self.context.is_position_independent => {
                    Value::Number(number)
                }
                Some(number) => self.context.constant(number),
                None => Value::Unknown,
            };
        }
        let negated = |number: u64| Value::Number(machine.wrap(number.wrapping_neg()));
        let sum = match (operator, right.number()) {
            (Operator::Add, _) => self.add(left, right).or_else(|| self.add(right, left)),
            (Operator::Subtract, Some(number)) => self.add(left, negated(number)),
            (Operator::And, _) if matches!(left, Value::Stack(_)) => Some(left),
            (Operator::ShiftLeft, Some(0)) => Some(left),
            _ => None,
        };
        sum.unwrap_or(Value::Unknown)
    }

    /// The pointer to a function that an operation leaves as it is, or makes null.
    fn kept_pointer(&self, operator: Operator, pointer: Value, other: Value) -> Option<Value> {
        let machine = self.context.image.machine;
        let is_function = self.function(pointer).is_some();
        let is_code = is_function || matches!(pointer, Value::Held { .. });
        let is_kept = match (operator, other.number()) {
            (Operator::Add, Some(0)) => pointer.number().is_none() || is_function,
            (Operator::Or, Some(bits)) => is_code && bits == machine.mode_bits,
            (Operator::And, Some(bits)) => is_code && bits == machine.wrap(!1),
            (Operator::SignExtend | Operator::ZeroExtend, Some(bytes)) => {
                bytes == u64::from(machine.word)
            }
            // RISC-V selects with masks.
            (Operator::And | Operator::Or, None) => is_function,
            _ => false,
        };
        is_kept.then_some(pointer)
    }

    /// The sum, if `base` is a pointer. An unknown index counts as 0, since an array is one holder.
    fn add(&self, base: Value, other: Value) -> Option<Value> {
        let machine = self.context.image.machine;
        let amount = other.number().map(|number| machine.signed(number));
        let moved = |offset: i64| offset.wrapping_add(amount.unwrap_or(0));
        let is_index = matches!(other, Value::Unknown | Value::Held { .. });
        Some(match base {
            Value::Stack(offset) if amount.is_some() => Value::Stack(moved(offset)),
            Value::Stack(offset) | Value::StackIndexed(offset) => {
                Value::StackIndexed(moved(offset))
            }
            Value::Pointer {
                to,
                cast_from,
                offset,
            } => Value::Pointer {
                to,
                cast_from,
                offset: moved(offset),
            },
            Value::Vtable { class, offset } if amount.is_some() => Value::Vtable {
                class,
                offset: moved(offset),
            },
            Value::Indexed(address) => Value::Indexed(machine.wrap(moved(address as i64) as u64)),
            Value::Constant(address) if is_index => Value::Indexed(address),
            Value::Number(address) if is_index && address >= LOWEST_TABLE => {
                self.context.symbol_at(address)?;
                Value::Indexed(address)
            }
            _ => return None,
        })
    }

    /// `None` on a path where the pointer is null, which no run takes.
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

    fn load(&mut self, state: &State, access: Access) -> Value {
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

    fn store(&mut self, state: &mut State, access: Access, value: Operand) {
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

    /// A value, with what its type says that it points to.
    pub fn typed(&self, value: Value, pointee: Pointee) -> Value {
        match (pointee, value) {
            (Pointee::Function(of_type), Value::Held { node, .. }) => Value::Held {
                node,
                of_type: Some(of_type),
            },
            (Pointee::Function(_), Value::Number(_) | Value::Constant(_)) => value,
            (Pointee::Function(of_type), _) => Value::Held {
                node: Node::Unknown,
                of_type: Some(of_type),
            },
            (Pointee::Vtable(class), _) => Value::Vtable { class, offset: 0 },
            (
                Pointee::Data(to),
                Value::Pointer {
                    to: known,
                    offset: 0,
                    ..
                },
            ) if to == known => value,
            (Pointee::Data(to), _) if !self.says_more(value, to) => Value::Pointer {
                to,
                cast_from: match value {
                    Value::Pointer { to, offset: 0, .. } => Some(to),
                    _ => None,
                },
                offset: 0,
            },
            _ => value,
        }
    }

    /// Whether a value tells more of the memory that it points to than the type `to` does.
    fn says_more(&self, value: Value, to: TypeId) -> bool {
        let types = self.types();
        match value {
            Value::Stack(_) | Value::StackIndexed(_) | Value::Vtable { .. } => true,
            Value::Number(_) | Value::Constant(_) | Value::Indexed(_) if !types.is_struct(to) => {
                true
            }
            Value::Constant(address) | Value::Indexed(address) => {
                let symbol = self.context.symbol_at(address);
                let of_type = symbol.and_then(|index| self.context.symbols[index].of_type);
                // A pool of bytes is cast to the struct that it holds.
                self.function(value).is_some() || of_type.is_some_and(|id| types.is_struct(id))
            }
            Value::Pointer {
                to: known, offset, ..
            } => {
                let bytes = types.bytes(known).zip(u64::try_from(offset).ok());
                let rest = bytes.and_then(|(bytes, offset)| bytes.checked_sub(offset));
                let is_whole = offset == 0 && types.is_struct(to);
                types.is_struct(known) && !is_whole && rest >= types.bytes(to)
            }
            Value::Unknown | Value::Number(_) | Value::Held { .. } => false,
        }
    }

    /// Gives the registers the types of the variables that are in them.
    pub fn type_registers(&self, state: &mut State, locals: &[Local]) {
        let here = self.described_address();
        for local in locals {
            if let Storage::Register(number) = local.storage
                && local.code.contains(&here)
                && let Some(register) = self.context.register(number)
            {
                let pointee = self.types().pointee(local.of_type);
                state.set(register, self.typed(state.get(register), pointee));
            }
        }
    }
}

fn fold(operator: Operator, left: u64, right: u64) -> Option<u64> {
    let is_width = (1..=8).contains(&right);
    match operator {
        Operator::Add => Some(left.wrapping_add(right)),
        Operator::Subtract => Some(left.wrapping_sub(right)),
        Operator::Multiply => Some(left.wrapping_mul(right)),
        Operator::And => Some(left & right),
        Operator::Or => Some(left | right),
        Operator::ShiftLeft => left.checked_shl(u32::try_from(right).ok()?),
        Operator::ShiftRight => left.checked_shr(u32::try_from(right).ok()?),
        Operator::ZeroExtend if is_width => Some(low_bytes(left, right as u8)),
        Operator::SignExtend if is_width => Some(sign_extend(left, 8 * right as u32) as u64),
        _ => None,
    }
}
