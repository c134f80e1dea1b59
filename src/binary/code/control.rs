//! Where branches, jumps, calls and returns lead.

use super::ops::{Condition, Flow, Instruction, Location, Registers};
use super::results::{CallKind, Found, GapKind, Target};
use super::state::State;
use super::value::{StackPlace, Value};
use super::walk::{Point, Returns, Summary, Walk};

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
    pub fn callee(&mut self, location: Location) -> Option<(Target<'a>, Summary)> {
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
    pub fn go_to(&mut self, location: Location, state: &mut State, kind: CallKind, found: Found) {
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
    pub fn enter(&mut self, location: Location, caller: Option<u64>, state: &State) {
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
    pub fn leave_for(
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
    pub fn exit(&mut self, returns: Returns, state: &State) {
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
}
