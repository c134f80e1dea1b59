//! Jumps, and the targets that a call or a jump through a register may have.

use super::control::Callee;
use super::findings::{OpenCall, PointerSource, Returns, Summary};
use super::ops::{Operand, SCRATCH};
use super::results::{CallKind, Found, GapKind, Target};
use super::state::State;
use super::tables;
use super::value::{Choice, StackPlace, Value};
use super::walk::Walk;

/// The library functions that run the arrays of constructors and destructors.
const RUN_INIT_ARRAYS: [&str; 3] = ["__libc_init_array", "__libc_fini_array", "__libc_csu_init"];
/// Those of AVR, which leave the call to the helper for tables.
const RUN_INIT_ARRAYS_BY_HELPER: [&str; 2] = ["__do_global_ctors", "__do_global_dtors"];

/// The pointers that a call or a jump may go through, and how they were found.
pub struct Targets {
    pub pointers: Vec<u64>,
    pub found: Found,
}

impl<'a> Walk<'_, 'a> {
    /// Follows a jump that is not within the graph. `is_return` says that it has the form of a return.
    pub fn jump(&mut self, operand: Operand, state: &mut State, is_return: bool) {
        let value = self.stepper.read(state, operand);
        if value == Value::ReturnAddress {
            return self.exit(Returns::Yes, state);
        }
        if let Some(table) = self.stepper.values.table(value)
            && let Some(pointers) = self.switch(&table, state)
        {
            let found = Found::Table;
            return self.jump_to_each(Targets { pointers, found }, state);
        }
        if let Value::Series(series) = value
            && let Some(pointers) = self.own_instructions(series)
        {
            let found = Found::Constant;
            return self.jump_to_each(Targets { pointers, found }, state);
        }
        match self.targets(operand, state) {
            Some(targets) => self.jump_to_each(targets, state),
            None => self.jump_to_unknown(operand, state, is_return),
        }
    }

    fn jump_to_each(&mut self, mut targets: Targets, state: &State) {
        targets.pointers.sort_unstable();
        targets.pointers.dedup();
        if let Some(jumps) = &mut self.jumps {
            jumps.extend(targets.pointers.iter().map(|&pointer| (self.site, pointer)));
        }
        let mut copy = state.clone();
        for pointer in targets.pointers {
            let location = self.machine.location(pointer);
            let is_return = self.stepper.values.is_link(pointer);
            if self.is_null(pointer) {
                self.jump_to_null(targets.found);
            } else if !is_return || self.goes_on_at(location, Summary::default()) {
                copy.copy_from(state);
                if is_return {
                    copy.clear_zero_register();
                }
                self.go_to(location, &mut copy, CallKind::Tail, targets.found);
            }
        }
    }

    fn jump_to_null(&mut self, found: Found) {
        let name = self.image.layout.functions[self.home].names[0];
        // AVR's handler of unused vectors starts the program afresh. Elsewhere it may be an absent weak function.
        if found != Found::Direct || name != "__bad_interrupt" {
            self.may_return();
        }
    }

    fn jump_to_unknown(&mut self, operand: Operand, state: &mut State, is_return: bool) {
        let value = self.stepper.read(state, operand);
        if !self.is_guessing && (is_return || self.is_way_out_of_helper(operand, state)) {
            self.is_irregular = true;
        }
        // A retpoline returns to its target, and leaves the true return address on top of the stack.
        let return_address = state.return_address();
        let is_retpoline = self.machine.link.is_none()
            && matches!(return_address, Value::ReturnAddress | Value::Constant(_));
        if is_return && !is_retpoline && !matches!(value, Value::Entry(_)) {
            if !self.is_guessing {
                self.give_up(GapKind::UnknownReturn, state);
            }
            return self.may_return();
        }
        let comes_back = match return_address {
            Value::Constant(pointer) => self.stepper.values.is_link(pointer),
            _ => false,
        };
        let kind = if comes_back {
            CallKind::Call
        } else {
            CallKind::Tail
        };
        let place = state.stack_pointer().moved(self.machine.pushed_by_call());
        self.leave_open(operand, kind, place, state);
        // What the caller passed is no label of this function.
        if !comes_back && !matches!(value, Value::Entry(_) | Value::Member(..)) {
            self.add_loose_end(state);
        }
        let callee = Callee::ordinary(Target::Unknown);
        self.leave_for(callee, state, CallKind::Tail, Found::Unresolved);
    }

    /// Whether a jump returns as helpers do: through a register that passes no argument, or past a table after the call.
    fn is_way_out_of_helper(&self, operand: Operand, state: &State) -> bool {
        if let Value::Entry(register) = self.stepper.read(state, operand)
            && !self.machine.is_argument(register)
        {
            return true;
        }
        let Some(link) = self.machine.link else {
            return false;
        };
        let has_moved_link = state.get(link) == Value::Unknown && state.slots.is_empty();
        operand == link.into() || (operand == SCRATCH.into() && has_moved_link)
    }

    pub fn targets(&mut self, operand: Operand, state: &State) -> Option<Targets> {
        if let Operand::Constant(pointer) = operand {
            return Some(Targets {
                pointers: vec![self.machine.normal(pointer)],
                found: Found::Direct,
            });
        }
        let value = self.stepper.read(state, operand);
        if self.runs_init_arrays() {
            return Some(self.constructors(value));
        }
        let (pointers, found) = match value {
            Value::Constant(pointer) => (vec![pointer], Found::Constant),
            Value::Choice(id) => match &self.stepper.values.choices[id] {
                Choice::List(list) => (list.clone(), Found::Constant),
                Choice::Table(table) => (tables::functions(self.image, table)?, Found::Table),
            },
            _ => return None,
        };
        if found == Found::Constant {
            for &pointer in &pointers {
                self.stepper.pointers.note_used(pointer, self.image);
            }
        }
        Some(Targets { pointers, found })
    }

    fn runs_init_arrays(&self) -> bool {
        if self.image.init_arrays.is_empty() {
            return false;
        }
        let name = self.image.layout.functions[self.home].names[0];
        if self.is_following() {
            RUN_INIT_ARRAYS_BY_HELPER.contains(&name)
        } else {
            RUN_INIT_ARRAYS.contains(&name)
        }
    }

    /// All constructors and destructors, and `value` if it is a function, as in a long call of `_init`.
    fn constructors(&self, value: Value) -> Targets {
        let mut pointers = Vec::new();
        for array in &self.image.init_arrays {
            pointers.extend(tables::functions_within(self.image, array.clone()));
        }
        if let Value::Constant(pointer) = value
            && self.image.is_function(pointer)
        {
            pointers.push(pointer);
        }
        Targets {
            pointers,
            found: Found::InitArray,
        }
    }

    /// Whether a pointer is null or of an absent weak function. Code tests for that before it calls.
    pub fn is_null(&self, pointer: u64) -> bool {
        pointer == 0 && !self.image.is_function(0)
    }

    /// Reports a call or a jump whose targets are unknown, and notes what may yet resolve it.
    pub fn leave_open(
        &mut self,
        operand: Operand,
        kind: CallKind,
        place: StackPlace,
        state: &State,
    ) {
        let call = self.record(Target::Unknown, kind, Found::Unresolved, place, state);
        self.gap(match kind {
            CallKind::Call => GapKind::IndirectCall,
            _ => GapKind::IndirectJump,
        });
        let source = self.pointer_source(operand, place, state);
        self.findings.open_calls.push(OpenCall { call, source });
    }

    fn pointer_source(&self, operand: Operand, top: StackPlace, state: &State) -> PointerSource {
        let Operand::Register(register) = operand else {
            return PointerSource::Unknown;
        };
        let pointer = state.cell(register);
        if let Some(origins) = &self.stepper.origins
            && let Some(offset) = origins.vtable_offset(pointer.identity, state, top, self.machine)
        {
            return PointerSource::Vtable(offset);
        }
        match pointer.value {
            Value::Entry(register) => PointerSource::Argument(register),
            Value::Member(register, offset) => PointerSource::MemberOfArgument(register, offset),
            _ => PointerSource::Unknown,
        }
    }
}
