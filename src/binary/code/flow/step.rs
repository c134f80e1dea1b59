//! Runs the operations of one instruction, and notes each move of what may be a pointer to a function.
//!
//! The loads and the stores are in `memory.rs`.

use rustc_hash::FxHashSet;

use super::value::{Context, Facts, Node, State, Value};
use crate::binary::code::ops::{Op, Operand, Operator};
use crate::binary::code::results::Site;
use crate::binary::variables::{Local, Pointee, Storage, TypeId, Types};

/// A smaller number beside an index is an offset, and no table's address.
pub const LOWEST_TABLE: u64 = 0x1_0000;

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
    pub(super) fn types(&self) -> &'c Types {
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
            Operator::Either => return self.either(left, right),
            _ => {}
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
            return match operator
                .apply(first, second)
                .map(|number| machine.wrap(number))
            {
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

    /// The result of a conditional move. Both inputs move to a holder of their own.
    fn either(&mut self, left: Value, right: Value) -> Value {
        let node = Node::Either(self.site);
        self.note_move(left, node);
        self.note_move(right, node);
        match (left, right) {
            (typed @ Value::Pointer { .. }, _) | (_, typed @ Value::Pointer { .. }) => typed,
            (Value::Held { of_type, .. }, _) | (_, Value::Held { of_type, .. }) => {
                Value::Held { node, of_type }
            }
            _ => Value::held(node),
        }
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
    pub(super) fn add(&self, base: Value, other: Value) -> Option<Value> {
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
