//! Where branches, jumps, calls and returns lead.

use super::ops::{
    Condition, Flow, Instruction, Location, Operand, Register, Registers, SCRATCH, memory,
};
use super::results::{Call, CallKind, Found, GapKind, Target};
use super::state::{Cell, State};
use super::step::Origin;
use super::tables;
use super::value::{Choice, StackPlace, Value};
use super::walk::{Pending, Point, Returns, Summary, Walk};

/// The library functions that never return, whatever their code seems to do.
const NEVER_RETURN: [&str; 20] = [
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "__assert_fail",
    "__assert_func",
    "__stack_chk_fail",
    "__chk_fail",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_end_cleanup",
    "__cxa_bad_cast",
    "__cxa_throw_bad_array_new_length",
    "_Unwind_Resume",
    "_ZSt9terminatev",
    "pthread_exit",
];
/// The library functions that run the arrays of constructors and destructors.
const RUN_INIT_ARRAYS: [&str; 3] = ["__libc_init_array", "__libc_fini_array", "__libc_csu_init"];

fn never_returns(name: &str) -> bool {
    NEVER_RETURN.contains(&name) || name.starts_with("_ZSt") && name.contains("__throw_")
}

impl<'a> Walk<'_, 'a> {
    /// Follows an instruction's flow, and returns whether control goes on to the next instruction with `state`.
    pub fn follow(&mut self, instruction: &Instruction, state: &mut State) -> bool {
        match instruction.flow {
            Flow::Next => return true,
            Flow::Stop => {}
            Flow::Branch(condition, target) => {
                let tells_nothing = matches!(
                    condition,
                    Condition::Equal | Condition::NotEqual | Condition::Other
                );
                if self.skip_probe_loop(condition, target, state) {
                    return true;
                }
                if tells_nothing && self.is_own(target.address) {
                    self.go_to(target, state, CallKind::Tail, Found::Direct);
                } else {
                    let mut taken = state.clone();
                    taken.assume(condition, self.machine);
                    self.go_to(target, &mut taken, CallKind::Tail, Found::Direct);
                    state.assume(condition.negated(), self.machine);
                }
                return true;
            }
            Flow::Jump(target) => self.jump(target, state, false),
            Flow::Return(target) => self.jump(target, state, true),
            Flow::Call(target, link) => return self.call(target, link, instruction.next, state),
        }
        false
    }

    /// Runs a loop to its end if all that it does is move the stack pointer down to a known limit, touching each page.
    fn skip_probe_loop(
        &mut self,
        condition: Condition,
        target: Location,
        state: &mut State,
    ) -> bool {
        const LONGEST_LOOP: u64 = 32;
        let stack_pointer = self.machine.stack_pointer;
        let Some(flags) = state.flags.filter(|_| condition == Condition::NotEqual) else {
            return false;
        };
        let (Value::Stack(now), Value::Stack(limit)) = (flags.left.value, flags.right.value) else {
            return false;
        };
        let end = self.here.location.address;
        if flags.left.value != state.get(stack_pointer)
            || now.base != limit.base
            || limit.offset > now.offset
            || end.wrapping_sub(target.address) > LONGEST_LOOP
        {
            return false;
        }
        let mut instruction = Instruction {
            next: target,
            ..Instruction::default()
        };
        while instruction.next.address < end {
            if !self.decode(instruction.next, &mut instruction) || instruction.flow != Flow::Next {
                return false;
            }
            if Registers(u32::MAX)
                .iter()
                .any(|register| register != stack_pointer && instruction.writes(register))
            {
                return false;
            }
        }
        self.stepper
            .move_stack_pointer(state, Value::Stack(limit), 0);
        true
    }

    pub fn fall_into(&mut self, next: Location, state: &mut State) {
        if self.image.code(next.address).is_empty() {
            return self.give_up(GapKind::RanOffEnd, state);
        }
        self.go_to(next, state, CallKind::FallThrough, Found::Direct);
    }

    fn is_own(&mut self, address: u64) -> bool {
        if self.part_at(address).is_some() {
            return true;
        }
        let cold = self
            .image
            .function_at(address)
            .filter(|&part| self.image.extents[part].is_cold);
        let Some(part) = cold.filter(|part| self.parts.iter().all(|known| known.0 != *part)) else {
            return false;
        };
        self.add_part(part);
        self.findings.code.followed.push(part);
        true
    }

    /// What starts at a location, with its summary. `None` for code that is no function's start.
    fn callee(&mut self, location: Location) -> Option<(Target<'a>, Summary)> {
        let mut summary = Summary::default();
        let (target, name) = if let Some(id) = self.image.function_starting_at(location.address) {
            self.findings.used.push(id);
            summary = self.summaries[id];
            (
                Target::Function(id),
                self.image.layout.functions[id].names[0],
            )
        } else if let Some(name) = self.image.external(location.address) {
            (Target::Symbol(name), name)
        } else if self.image.code(location.address).is_empty() {
            (Target::Address(location.address), "")
        } else {
            return None;
        };
        if never_returns(name) {
            summary = Summary {
                returns: Returns::Never,
                ..Summary::default()
            };
        }
        Some((target, summary))
    }

    /// Passes control to a known location, with no new return address.
    fn go_to(&mut self, location: Location, state: &mut State, kind: CallKind, found: Found) {
        if self.is_own(location.address) {
            return self.enqueue(
                Point {
                    location,
                    via: None,
                    caller: None,
                },
                state,
            );
        }
        match self.callee(location) {
            Some((target, summary)) if !summary.is_helper => {
                self.leave_for(target, summary, state, kind, found)
            }
            _ => self.enter(location, self.here.caller, state),
        }
    }

    /// Walks code of another function, or of none, as part of this one.
    fn enter(&mut self, location: Location, caller: Option<u64>, state: &State) {
        self.findings
            .code
            .followed
            .extend(self.image.function_at(location.address));
        self.enqueue(
            Point {
                location,
                via: Some(self.site),
                caller,
            },
            state,
        );
    }

    /// Jumps to another function, which returns to wherever the return address then points.
    fn leave_for(
        &mut self,
        target: Target<'a>,
        summary: Summary,
        state: &mut State,
        kind: CallKind,
        found: Found,
    ) {
        let machine = self.machine;
        let place = state.stack_pointer(machine);
        let return_address = match machine.link {
            Some(link) => state.get(link),
            None => state
                .slot(place)
                .map_or(Value::Unknown, |slot| slot.cell.value),
        };
        let place = StackPlace {
            offset: place.offset + machine.pushed_by_call(),
            ..place
        };
        let comes_back = matches!(return_address, Value::Constant(_));
        self.record(
            target,
            if comes_back { CallKind::Call } else { kind },
            found,
            place,
            state,
        );
        if summary.returns == Returns::Never {
            return;
        }
        self.stepper
            .move_stack_pointer(state, Value::Stack(place), 0);
        self.return_from(summary, state);
        self.findings.hangs_on_return = true;
        let is_balanced = place == StackPlace { offset: 0, base: 0 };
        match return_address {
            Value::Constant(pointer) => {
                let next = machine.location(pointer);
                if self.goes_on_at(next, summary) {
                    self.go_to(next, state, CallKind::FallThrough, Found::Direct);
                }
            }
            Value::ReturnAddress if is_balanced => self.exit(summary.returns, state),
            // Compilers let unreachable code run off the end, and the gap of an unread jump has been reported.
            _ if kind == CallKind::FallThrough || target == Target::Unknown => {
                self.findings.summary.returns = self.findings.summary.returns.max(Returns::Maybe);
                self.kept.0 &= machine.callee_saved.0;
            }
            Value::ReturnAddress => self.exit(summary.returns, state),
            _ => self.give_up(GapKind::UnknownReturn, state),
        }
    }

    /// Returns to the caller.
    fn exit(&mut self, returns: Returns, state: &State) {
        self.findings.summary.returns = self.findings.summary.returns.max(returns);
        if self.is_guessing {
            self.kept.0 &= self.machine.callee_saved.0;
            return;
        }
        if state.stack_pointer(self.machine) != (StackPlace { offset: 0, base: 0 }) {
            // A stack pointer that was lost has its gap already.
            let is_lost =
                |kind| kind == GapKind::DynamicAllocation || kind == GapKind::StackPointer;
            if !self.findings.code.gaps.iter().any(|gap| is_lost(gap.kind)) {
                self.is_irregular = true;
                self.gap(GapKind::StackPointer);
            }
        }
        for register in self.kept.iter() {
            if state.get(register) != Value::Entry(register) {
                self.kept.0 &= !(1 << register.0);
            }
        }
    }

    fn record(
        &mut self,
        target: Target<'a>,
        kind: CallKind,
        mut found: Found,
        place: StackPlace,
        state: &State,
    ) -> Call<'a> {
        let image = self.image;
        let address = self.here.location.address;
        if self.here.via.is_some()
            && image
                .function_at(address)
                .is_some_and(|id| image.extents[id].is_veneer)
        {
            found = Found::Veneer;
        } else if found == Found::Constant
            && matches!(target, Target::Symbol(_))
            && !image.layout.is_relocatable()
        {
            found = Found::Linkage;
        }
        if target == Target::Unknown {
            found = Found::Unresolved;
        }
        let call = Call {
            site: self.site,
            depth: place.offset.min(0).unsigned_abs().into(),
            kind,
            target,
            found,
        };
        self.findings.code.calls.push(call);
        if let Target::Function(callee) = target {
            let mut passed = Vec::new();
            for (position, &register) in self.machine.arguments.iter().enumerate() {
                let value = state.get(register);
                let says_something = match value {
                    Value::Constant(pointer) => pointer == 0 || image.region(pointer).is_some(),
                    Value::Entry(from) => self.machine.arguments.contains(&from),
                    _ => false,
                };
                if says_something {
                    passed.push((position as u8, value));
                }
            }
            self.findings.passed.push((callee, passed));
        }
        call
    }

    /// Forgets what a call may change.
    fn return_from(&mut self, summary: Summary, state: &mut State) {
        let machine = self.machine;
        state.has_escaped |= machine
            .arguments
            .iter()
            .any(|&register| state.get(register).may_be_stack());
        let mut kept = machine.callee_saved.and(summary.keeps).0 | 1 << machine.stack_pointer.0;
        if let Some((register, _)) = machine.global_pointer {
            kept |= 1 << register.0;
        }
        for register in Registers(!kept & Registers::span(0, machine.registers - 1).0).iter() {
            state.set(register, Value::Unknown);
        }
        let place = state.stack_pointer(machine);
        state
            .slots
            .retain(|slot| slot.place.base != place.base || slot.place.offset >= place.offset);
        if state.has_escaped {
            state.forget_locals(machine);
        }
        state.flags = None;
    }

    /// Whether control goes on after a call. A call that ends a function's code is of one that never returns.
    fn goes_on_at(&mut self, mut next: Location, summary: Summary) -> bool {
        const MOST_PADDING: usize = 16;
        let mut instruction = Instruction::default();
        for _ in 0..MOST_PADDING {
            if self.image.code(next.address).is_empty() {
                return false;
            }
            let is_past_end = self.part_at(next.address).is_none()
                && (self.here.via.is_none()
                    || self.part_at(next.address.wrapping_sub(1)).is_some());
            if is_past_end {
                self.findings.hangs_on_return = true;
                return summary.returns == Returns::Yes;
            }
            if !self.decode(next, &mut instruction) || !instruction.is_idle() {
                break;
            }
            next = instruction.next;
        }
        true
    }

    /// The pointers that a call or a jump may go through, and how they were found.
    fn pointers(&mut self, operand: Operand, state: &State) -> Option<(Vec<u64>, Found)> {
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
    fn is_null(&self, pointer: u64) -> bool {
        pointer == 0 && !self.image.is_function(0)
    }

    fn call(
        &mut self,
        operand: Operand,
        link: Option<Register>,
        next: Location,
        state: &mut State,
    ) -> bool {
        let machine = self.machine;
        let place = state.stack_pointer(machine);
        let mut joined = Summary {
            returns: Returns::Never,
            keeps: Registers(u32::MAX),
            is_helper: false,
        };
        match self.pointers(operand, state) {
            Some((pointers, found)) => {
                if pointers.is_empty() {
                    joined = Summary::default();
                }
                for pointer in pointers {
                    let location = machine.location(pointer);
                    let summary = match self.callee(location) {
                        _ if self.is_null(pointer) => Summary::default(),
                        Some((target, summary)) if !summary.is_helper && link == machine.link => {
                            self.record(target, CallKind::Call, found, place, state);
                            summary
                        }
                        Some((target @ (Target::Symbol(_) | Target::Address(_)), _))
                            if self.here.via.is_some() =>
                        {
                            // A stub of RISC-V's procedure linkage table links a register that nothing reads.
                            self.leave_for(
                                target,
                                Summary::default(),
                                &mut state.clone(),
                                CallKind::Tail,
                                found,
                            );
                            continue;
                        }
                        Some((target @ (Target::Symbol(_) | Target::Address(_)), _)) => {
                            self.record(target, CallKind::Call, found, place, state);
                            self.gap(GapKind::StackPointer);
                            Summary::default()
                        }
                        _ => {
                            self.call_and_follow(location, link, next, state.clone());
                            continue;
                        }
                    };
                    joined.returns = joined.returns.max(summary.returns);
                    joined.keeps.0 &= summary.keeps.0;
                }
            }
            None => {
                self.unresolved(operand, CallKind::Call, place, state);
                joined = Summary::default();
            }
        }
        self.return_from(joined, state);
        let is_deepest = self
            .after_call
            .as_ref()
            .is_none_or(|known| known.stack_pointer(machine).offset > place.offset);
        if self.image.has_landing_pads && is_deepest {
            self.after_call = Some(state.clone());
        }
        let address = self.here.location.address;
        if joined.returns == Returns::Never || self.final_calls.contains(&address) {
            return false;
        }
        if joined.returns == Returns::Maybe && self.image.data_in_code(next.address).is_some() {
            // It may be a helper in another file that reads a switch's table after the call.
            self.loose_ends.push(state.clone());
        }
        if joined.returns == Returns::Maybe {
            self.doubtful_calls.push((
                address,
                Point {
                    location: next,
                    ..self.here
                },
                place,
            ));
        }
        self.goes_on_at(next, joined)
    }

    /// Calls code that is walked as part of this function. It comes back by a jump to the constant return address.
    fn call_and_follow(
        &mut self,
        location: Location,
        link: Option<Register>,
        next: Location,
        mut state: State,
    ) {
        let machine = self.machine;
        let pointer = machine.pointer(next);
        let address = self.here.location.address;
        match link {
            Some(link) => state.set(link, Value::Constant(pointer)),
            None => {
                let top = machine.stack_pointer;
                let mut push = Instruction::default();
                push.add(top, top, -i64::from(machine.word));
                push.store(memory(top, 0, machine.word.into()), pointer);
                let lowest = self.stepper.lowest;
                for op in push.ops {
                    self.stepper.run(&mut state, op, address);
                }
                // A stub of the linkage table only jumps on, so the return address is part of its target's frame.
                let region = self.image.region(location.address);
                if region.is_some_and(|region| region.name.starts_with(".plt")) {
                    self.stepper.lowest = lowest;
                }
            }
        }
        if !self.stepper.values.links.contains(&pointer) {
            self.stepper.values.links.push(pointer);
        }
        if self.part_at(location.address).is_some() {
            self.enqueue(
                Point {
                    location,
                    via: None,
                    caller: None,
                },
                &state,
            );
        } else {
            self.enter(location, Some(address), &state);
        }
    }

    /// Reports a call or a jump whose targets are unknown, and notes what may yet resolve it.
    fn unresolved(&mut self, operand: Operand, kind: CallKind, place: StackPlace, state: &State) {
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

    fn jump(&mut self, operand: Operand, state: &mut State, is_return: bool) {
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
}
