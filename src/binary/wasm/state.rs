//! What the walk knows at one place of a function.

use std::rc::Rc;

use super::value::{Address, Role, Value};

/// A local whose value is known.
#[derive(Clone, Copy, PartialEq)]
struct KnownLocal {
    index: u32,
    value: Value,
}

/// The values of the stack pointer, the locals and the operands.
#[derive(Clone, PartialEq)]
pub struct State {
    pub pointer: Value,
    /// In order of their indices. Branches share the list until one of them changes it.
    locals: Rc<Vec<KnownLocal>>,
    pub operands: Vec<Value>,
}

impl State {
    pub fn at_start() -> Self {
        State {
            pointer: Value::Address(Address::AT_START),
            locals: Rc::new(vec![KnownLocal {
                index: 0,
                value: Value::FirstArgument,
            }]),
            operands: Vec::new(),
        }
    }

    /// The work that it takes to copy or to join.
    pub fn weight(&self) -> usize {
        self.locals.len() + self.operands.len()
    }

    pub fn local(&self, index: u32) -> Value {
        match self.find(index) {
            Ok(at) => self.locals[at].value,
            Err(_) => Value::Unknown,
        }
    }

    pub fn set_local(&mut self, index: u32, value: Value) {
        match (self.find(index), value) {
            (Err(_), Value::Unknown) => {}
            (Ok(at), Value::Unknown) => drop(Rc::make_mut(&mut self.locals).remove(at)),
            (Ok(at), _) => Rc::make_mut(&mut self.locals)[at].value = value,
            (Err(at), _) => Rc::make_mut(&mut self.locals).insert(at, KnownLocal { index, value }),
        }
    }

    fn find(&self, index: u32) -> Result<usize, usize> {
        self.locals
            .binary_search_by_key(&index, |local| local.index)
    }

    /// Sets the stack pointer. From here on, the addresses that were made of its old value only point into frames.
    pub fn set_pointer(&mut self, value: Value) {
        self.pointer = value.in_role(Role::Plain);
        for local in Rc::make_mut(&mut self.locals) {
            local.value = local.value.in_role(Role::Plain);
        }
        for operand in &mut self.operands {
            *operand = operand.in_role(Role::Plain);
        }
    }

    /// Forgets the constants. No frame's size comes from before a branch, and a loop's counter is no offset.
    pub fn forget_constants(&mut self) {
        let is_constant = |value: &Value| matches!(value, Value::Constant(_));
        if self.locals.iter().any(|local| is_constant(&local.value)) {
            Rc::make_mut(&mut self.locals).retain(|local| !is_constant(&local.value));
        }
    }

    /// Takes in `other`, which has as many operands, by `join`ing each pair of values.
    pub fn merge(&mut self, other: &State, join: fn(Value, Value) -> Value) {
        self.pointer = join(self.pointer, other.pointer);
        for (ours, &theirs) in self.operands.iter_mut().zip(&other.operands) {
            *ours = join(*ours, theirs);
        }
        if self.locals != other.locals {
            Rc::make_mut(&mut self.locals).retain_mut(|local| {
                local.value = join(local.value, other.local(local.index));
                local.value != Value::Unknown
            });
        }
    }
}

/// Adds `state` to those that arrive at a place.
pub fn arrive(arrived: &mut Option<State>, state: State) {
    match arrived {
        Some(known) => known.merge(&state, Value::joined),
        None => *arrived = Some(state),
    }
}
