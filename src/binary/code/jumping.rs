//! Jumps, and the targets that a call or a jump through a register may have.

use super::ops::{Operand, SCRATCH};
use super::results::{CallKind, Found, GapKind, Target};
use super::state::{Cell, State};
use super::step::Origin;
use super::tables;
use super::value::{Choice, StackPlace, Value};
use super::walk::{Pending, Returns, Summary, Walk};

/// The library functions that run the arrays of constructors and destructors.
const RUN_INIT_ARRAYS: [&str; 3] = ["__libc_init_array", "__libc_fini_array", "__libc_csu_init"];

impl<'a> Walk<'_, 'a> {
    pub fn jump(&mut self, operand: Operand, state: &mut State, is_return: bool) {
        let machine = self.machine;
        let value = self.stepper.read(state, operand);
        if value == Value::ReturnAddress {
            return self.exit(Returns::Yes, state);
        }
        let mut known = None;
        if let Value::Choice(index) = value
            && let Choice::Table(table) = self.stepper.values.choices[index as usize]
        {
            known = self
                .switch(&table, state)
                .map(|cases| (cases, Found::Table));
        }
        if let Some((mut pointers, found)) = known.or_else(|| self.pointers(operand, state)) {
            pointers.sort_unstable();
            pointers.dedup();
            for pointer in pointers {
                let location = machine.location(pointer);
                if self.is_null(pointer) {
                    self.leave_nowhere();
                } else if !self.stepper.values.links.contains(&pointer)
                    || self.goes_on_at(location, Summary::default())
                {
                    self.go_to(location, &mut state.clone(), CallKind::Tail, found);
                }
            }
            return;
        }
        // Helpers return through other registers, past a table, or by what their caller saved.
        let is_argument = matches!(value, Value::Entry(register) | Value::Member(register, _) if machine.arguments.contains(&register));
        let uses_link = machine.link.is_some_and(|link| {
            operand == link.into()
                || operand == SCRATCH.into()
                    && state.get(link) == Value::Unknown
                    && state.slots.is_empty()
        });
        let is_like_helper =
            is_return || uses_link || matches!(value, Value::Entry(_)) && !is_argument;
        self.is_irregular |= is_like_helper && !self.is_guessing;
        // A retpoline returns to its target, and leaves the true return address on top of the stack.
        let top = state
            .slot(state.stack_pointer(machine))
            .map(|slot| slot.cell.value);
        let is_retpoline = machine.link.is_none()
            && matches!(top, Some(Value::ReturnAddress | Value::Constant(_)));
        if is_return && !is_retpoline && !matches!(value, Value::Entry(_)) {
            if !self.is_guessing {
                self.give_up(GapKind::UnknownReturn, state);
            }
            return self.leave_nowhere();
        }
        let mut place = state.stack_pointer(machine);
        place.offset += machine.pushed_by_call();
        let has_link = |value| matches!(value, Value::Constant(pointer) if self.stepper.values.links.contains(&pointer));
        let comes_back = match machine.link {
            Some(link) => has_link(state.get(link)),
            None => state
                .slot(state.stack_pointer(machine))
                .is_some_and(|slot| has_link(slot.cell.value)),
        };
        self.unresolved(
            operand,
            if comes_back {
                CallKind::Call
            } else {
                CallKind::Tail
            },
            place,
            state,
        );
        // What the caller passed is no label of this function.
        if !comes_back && !matches!(value, Value::Entry(_) | Value::Member(..)) {
            self.loose_ends.push(state.clone());
        }
        self.leave_for(
            Target::Unknown,
            Summary::default(),
            state,
            CallKind::Tail,
            Found::Unresolved,
        );
    }

    fn leave_nowhere(&mut self) {
        self.findings.summary.returns = self.findings.summary.returns.max(Returns::Maybe);
        self.kept.0 &= self.machine.callee_saved.0;
    }

    /// The pointers that a call or a jump may go through, and how they were found.
    pub fn pointers(&mut self, operand: Operand, state: &State) -> Option<(Vec<u64>, Found)> {
        let image = self.image;
        let value = self.stepper.read(state, operand);
        let names = &image.layout.functions[self.home].names;
        let is_indirect = !matches!(operand, Operand::Constant(_));
        if is_indirect
            && RUN_INIT_ARRAYS.contains(&names[0])
            && !image.init_arrays.is_empty()
            && self.here.via.is_none()
        {
            let arrays = image.init_arrays.iter();
            let mut pointers: Vec<u64> = arrays
                .flat_map(|array| tables::functions_within(image, array.clone()))
                .collect();
            if let Value::Constant(pointer) = value
                && image.is_function(pointer)
            {
                pointers.push(pointer);
            }
            return Some((pointers, Found::InitArray));
        }
        match value {
            Value::Constant(pointer) => Some((
                vec![pointer],
                if is_indirect {
                    Found::Constant
                } else {
                    Found::Direct
                },
            )),
            Value::Choice(index) => match self.stepper.values.choices[index as usize].clone() {
                Choice::List(list) => Some((list, Found::Constant)),
                Choice::Table(table) => Some((tables::functions(image, &table)?, Found::Table)),
            },
            _ => None,
        }
    }

    /// Whether a pointer is null or of an absent weak function. Code tests for that before it calls.
    pub fn is_null(&self, pointer: u64) -> bool {
        pointer == 0 && !self.image.is_function(0)
    }

    /// Reports a call or a jump whose targets are unknown, and notes what may yet resolve it.
    pub fn unresolved(
        &mut self,
        operand: Operand,
        kind: CallKind,
        place: StackPlace,
        state: &State,
    ) {
        let call = self.record(Target::Unknown, kind, Found::Unresolved, place, state);
        self.gap(if kind == CallKind::Call {
            GapKind::IndirectCall
        } else {
            GapKind::IndirectJump
        });
        let cell = match operand {
            Operand::Register(register) => state.registers[usize::from(register.0)],
            _ => Value::Unknown.into(),
        };
        let pending = match self.virtual_slot(cell, state) {
            Some(offset) => Pending::Virtual(offset),
            // A value that has lost its origin in a loop is taken to be what it was on the first visit.
            None if cell.identity == 0
                && self.findings.pending.iter().any(|(known, pending)| {
                    known.site == call.site && matches!(pending, Pending::Virtual(_))
                }) =>
            {
                return;
            }
            None => Pending::Argument(cell.value),
        };
        self.findings.pending.push((call, pending));
    }

    /// The offset in the vtable, if the target was loaded through the first word of the object that is passed.
    fn virtual_slot(&self, target: Cell, state: &State) -> Option<i64> {
        let origins = &self.stepper.origins;
        let Origin::Load(mut vtable, mut offset) = *origins.get(&target.identity)? else {
            return None;
        };
        if let Origin::Sum(base, more) = *origins.get(&vtable)? {
            vtable = base;
            offset = offset.checked_add(more)?;
        }
        let Origin::Load(object @ 1.., 0) = *origins.get(&vtable)? else {
            return None;
        };
        // The address for a large result may come first.
        let mut passed = self.machine.arguments.iter().take(2);
        passed
            .any(|register| state.registers[usize::from(register.0)].identity == object)
            .then_some(offset)
    }
}
