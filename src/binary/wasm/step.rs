//! What an instruction that names no label does to the state, and what it shows of the function.

use rustc_hash::FxHashSet;
use wasmparser::Operator;

use super::module::{WasmFunctionId, WasmModule};
use super::results::{WasmCall, WasmCallee, WasmCode, WasmGap};
use super::state::State;
use super::value::{Address, Computed, Role, Value};
use crate::binary::code::{CallKind, GapKind};

/// Why a walk ends before the function does.
pub enum Stop {
    NotUnderstood,
    OutOfWork,
}

impl From<wasmparser::Error> for Stop {
    fn from(_: wasmparser::Error) -> Self {
        Stop::NotUnderstood
    }
}

/// Where control goes after an instruction.
#[derive(Clone, Copy)]
pub enum Exit {
    Next,
    NextOrThrow,
    Throw,
    /// Out of the function, past any `try`.
    Leave,
}

/// What a walk takes as given.
#[derive(Clone, Copy)]
pub struct Premises<'m, 'a> {
    pub module: &'m WasmModule<'a>,
    /// The index of the global that is the stack pointer.
    pub pointer: Option<u32>,
    /// The functions that return their first argument.
    pub returning: &'m FxHashSet<WasmFunctionId>,
}

/// The follower of single instructions, with what it has found so far.
pub struct Stepper<'m, 'a> {
    premises: Premises<'m, 'a>,
    /// Where in the file the function and the present instruction start.
    start: u64,
    position: u64,
    /// The work of instructions that go through the whole state.
    work: usize,
    code: WasmCode<'a>,
}

impl<'m, 'a> Stepper<'m, 'a> {
    pub fn new(premises: Premises<'m, 'a>, start: u64) -> Self {
        Stepper {
            premises,
            start,
            position: start,
            work: 0,
            code: WasmCode::default(),
        }
    }

    /// Each round meets every call again, and no less deep.
    pub fn start_round(&mut self) {
        self.code.calls.clear();
    }

    pub fn move_to(&mut self, position: u64) {
        self.position = position;
    }

    pub fn offset(&self) -> u32 {
        (self.position - self.start) as u32
    }

    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    pub fn gap(&mut self, kind: GapKind) {
        let offset = self.offset();
        self.code.gaps.push(WasmGap { offset, kind });
    }

    pub fn finish(mut self) -> WasmCode<'a> {
        let gaps = &mut self.code.gaps;
        // A function with a variable-length array keeps the stack pointer in memory, which says nothing new.
        if gaps
            .iter()
            .any(|gap| gap.kind == GapKind::DynamicAllocation)
        {
            gaps.retain(|gap| gap.kind != GapKind::StackPointer);
        }
        gaps.sort_unstable();
        // What follows the first place is mostly its consequence.
        gaps.dedup_by_key(|gap| gap.kind);
        self.code
    }

    pub fn step(&mut self, state: &mut State, operator: &Operator) -> Result<Exit, Stop> {
        use Operator::*;
        match *operator {
            I32Const { value } => state.operands.push(Value::Constant(value.into())),
            I64Const { value } => state.operands.push(Value::Constant(value)),
            LocalGet { local_index } => state.operands.push(state.local(local_index)),
            LocalSet { local_index } => {
                let value = pop(state)?;
                state.set_local(local_index, value);
            }
            LocalTee { local_index } => {
                let value = pop(state)?;
                state.set_local(local_index, value);
                state.operands.push(value);
            }
            GlobalGet { global_index } if self.premises.pointer == Some(global_index) => {
                self.count(state.pointer);
                state.operands.push(state.pointer.in_role(Role::Pointer));
            }
            GlobalSet { global_index } if self.premises.pointer == Some(global_index) => {
                let value = pop(state)?;
                self.work += state.weight();
                state.set_pointer(value);
                self.count(state.pointer);
            }
            I32Add | I64Add => self.compute(state, Value::sum)?,
            I32Sub | I64Sub => self.compute(state, Value::difference)?,
            I32And | I64And => self.compute(state, Value::masked)?,
            Select | TypedSelect { .. } => {
                let _condition = pop(state)?;
                let either = pop(state)?.joined(pop(state)?);
                state.operands.push(either);
            }
            // A leaf drops the new stack pointer where any other function would write it.
            Drop if state.operands.last() == Some(&Value::Indexed) => {
                pop(state)?;
                self.gap(GapKind::DynamicAllocation);
            }
            Unreachable => return Ok(Exit::Leave),
            Return => {
                self.leave(state);
                return Ok(Exit::Leave);
            }
            Throw { .. } | ThrowRef | Rethrow { .. } => return Ok(Exit::Throw),
            _ => return self.step_by_arity(state, operator),
        }
        Ok(Exit::Next)
    }

    /// Follows an instruction whose results are unknown.
    fn step_by_arity(&mut self, state: &mut State, operator: &Operator) -> Result<Exit, Stop> {
        let exit = self.note_effects(state, operator)?;
        let arity = operator.operator_arity(self.premises.module);
        let (taken, left) = arity.ok_or(Stop::NotUnderstood)?;
        let rest = state.operands.len().checked_sub(taken as usize);
        let rest = rest.ok_or(Stop::NotUnderstood)?;
        if self.returns_first_argument(operator) {
            state.operands.truncate(rest + 1);
            return Ok(exit);
        }
        state.operands.truncate(rest);
        state.operands.resize(rest + left as usize, Value::Unknown);
        self.work += left as usize;
        Ok(exit)
    }

    fn returns_first_argument(&self, operator: &Operator) -> bool {
        let Operator::Call { function_index } = *operator else {
            return false;
        };
        let callee = self.premises.module.function_id(function_index);
        callee.is_some_and(|id| self.premises.returning.contains(&id))
    }

    fn note_effects(&mut self, state: &State, operator: &Operator) -> Result<Exit, Stop> {
        use Operator::*;
        let (callee, kind) = match *operator {
            Call { function_index } => (self.named(function_index)?, CallKind::Call),
            ReturnCall { function_index } => (self.named(function_index)?, CallKind::Tail),
            CallIndirect {
                type_index,
                table_index: table,
            } => (WasmCallee::Table { table, type_index }, CallKind::Call),
            ReturnCallIndirect {
                type_index,
                table_index: table,
            } => (WasmCallee::Table { table, type_index }, CallKind::Tail),
            CallRef { .. } => (WasmCallee::Reference, CallKind::Call),
            ReturnCallRef { .. } => (WasmCallee::Reference, CallKind::Tail),
            _ => {
                self.note_writes(operator)?;
                return Ok(Exit::Next);
            }
        };
        let depth = self.count(state.pointer);
        self.code.calls.push(WasmCall {
            offset: self.offset(),
            depth,
            kind,
            callee,
        });
        if kind == CallKind::Call {
            return Ok(Exit::NextOrThrow);
        }
        self.leave(state);
        self.code.returns_other = true;
        Ok(Exit::Leave)
    }

    fn note_writes(&mut self, operator: &Operator) -> Result<(), Stop> {
        use Operator::*;
        match *operator {
            TableSet { table }
            | TableFill { table }
            | TableGrow { table }
            | TableInit { table, .. }
            | TableCopy {
                dst_table: table, ..
            } => self.code.written_tables.push(table),
            // These are from proposals that no compiler uses for its stack or its table: shared globals and tables, and
            // switching between stacks.
            GlobalAtomicGet { .. }
            | GlobalAtomicSet { .. }
            | GlobalAtomicRmwAdd { .. }
            | GlobalAtomicRmwSub { .. }
            | GlobalAtomicRmwAnd { .. }
            | GlobalAtomicRmwOr { .. }
            | GlobalAtomicRmwXor { .. }
            | GlobalAtomicRmwXchg { .. }
            | GlobalAtomicRmwCmpxchg { .. }
            | TableAtomicSet { .. }
            | TableAtomicRmwXchg { .. }
            | TableAtomicRmwCmpxchg { .. }
            | Suspend { .. } => return Err(Stop::NotUnderstood),
            _ => {}
        }
        Ok(())
    }

    /// The callee of a call that names a function.
    fn named(&self, index: u32) -> Result<WasmCallee<'a>, Stop> {
        let module = self.premises.module;
        let id = module.function_id(index).ok_or(Stop::NotUnderstood)?;
        // The operand follows an opcode of one byte.
        let symbol = module.replaceable_calls.get(&(self.position + 1));
        Ok(match symbol {
            Some(symbol) if module.is_relocatable => WasmCallee::Weak(symbol),
            _ => WasmCallee::Function(id),
        })
    }

    fn compute(
        &mut self,
        state: &mut State,
        operation: fn(Value, Value) -> Computed,
    ) -> Result<(), Stop> {
        let as_number = |value| match value {
            Value::FirstArgument | Value::Indexed => Value::Unknown,
            _ => value,
        };
        let (second, first) = (pop(state)?, pop(state)?);
        if let (Value::Indexed, Value::Constant(_)) = (first, second) {
            // It is tried on a frame's bottom. If it takes stack there, the index was a negated size.
            let bottom = Value::Address(Address::AT_START).in_role(Role::Bottom);
            if operation(bottom, second).is_allocation {
                self.gap(GapKind::DynamicAllocation);
            }
            state.operands.push(Value::Indexed);
            return Ok(());
        }
        let computed = operation(as_number(first), as_number(second));
        if computed.is_allocation {
            self.count(computed.value);
        }
        state.operands.push(computed.value);
        Ok(())
    }

    /// Counts the stack as used down to `bottom`, and returns the fixed part of that depth.
    fn count(&mut self, bottom: Value) -> u64 {
        if self.premises.pointer.is_none() {
            return 0;
        }
        let Value::Address(address) = bottom else {
            self.gap(GapKind::StackPointer);
            return self.code.bytes;
        };
        if address.is_unbounded {
            self.gap(GapKind::DynamicAllocation);
        } else if address.least < 0 {
            self.gap(GapKind::StackPointer);
        }
        let depth = address.most.max(0).unsigned_abs();
        self.code.bytes = self.code.bytes.max(depth);
        depth
    }

    /// Checks that the function gives back all that it took.
    pub fn leave(&mut self, state: &State) {
        self.code.returns_other |= state.operands.last() != Some(&Value::FirstArgument);
        if self.premises.pointer.is_some() && state.pointer != Value::Address(Address::AT_START) {
            self.gap(GapKind::StackPointer);
        }
    }
}

fn pop(state: &mut State) -> Result<Value, Stop> {
    state.operands.pop().ok_or(Stop::NotUnderstood)
}
