//! Where branches lead, and how control leaves a function.

use super::body::InstructionId;
use super::findings::{Assumption, Returns, Summary};
use super::helpers;
use super::image::never_returns;
use super::ops::{Condition, Flow, Instruction, Location};
use super::results::{CallKind, Found, GapKind, Target};
use super::state::State;
use super::value::{StackBase, StackPlace, Value};
use super::walk::Walk;
use super::worklist::Context;
use super::{probes, relocate};
use crate::symbols;

/// The most bytes in a loop that probes the stack.
const LONGEST_PROBE_LOOP: u64 = 32;

/// What a call or a jump reaches, with what is known of it.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub target: Target<'a>,
    pub summary: Summary,
}

impl<'a> Callee<'a> {
    /// One that keeps to the calling convention, for all that is known.
    pub fn ordinary(target: Target<'a>) -> Self {
        Callee {
            target,
            summary: Summary::default(),
        }
    }
}

impl<'a> Walk<'_, 'a> {
    /// Follows the present instruction's flow, and returns whether control goes on to the next one with `state`.
    pub fn follow(&mut self, state: &mut State) -> bool {
        let node = &self.body.nodes[self.here.instruction];
        match node.flow {
            Flow::Next => return true,
            Flow::Branch(condition, target) => {
                self.branch(condition, target, state);
                return true;
            }
            Flow::Call(target, link) => return self.call(target, link, node.next_location, state),
            Flow::Jump(target) => match node.target {
                Some(target) => self.branch_to(target, state),
                None => self.jump(target, state, false),
            },
            Flow::Return(target) => self.jump(target, state, true),
            Flow::Stop => {}
        }
        false
    }

    /// Decodes an instruction that the walk only looks at.
    pub fn decode(&self, location: Location, instruction: &mut Instruction) -> bool {
        let code = self.image.code(location.address);
        relocate::decode(self.image, code, location, instruction)
    }

    /// Takes a conditional branch, and leaves in `state` what holds if it is not taken.
    fn branch(&mut self, condition: Condition, location: Location, state: &mut State) {
        if condition == Condition::NotEqual
            && let Some(end) = self.end_of_probe_loop(location, state)
        {
            return self.stepper.place_stack_pointer(state, end);
        }
        let target = self.body.nodes[self.here.instruction].target;
        match (target, state.limit(condition)) {
            (Some(target), None) => self.branch_to(target, state),
            (_, limit) => {
                let mut taken = state.clone();
                if let Some(limit) = limit {
                    self.stepper.assume(&mut taken, limit);
                }
                match target {
                    Some(target) => self.branch_to(target, &taken),
                    None => self.go_to(location, &mut taken, CallKind::Tail, Found::Direct),
                }
            }
        }
        if let Some(limit) = state.limit(condition.negated()) {
            self.stepper.assume(state, limit);
        }
    }

    /// Where a loop leaves the stack pointer, if all that it does is move that down to a known limit, touching each page.
    fn end_of_probe_loop(&self, start: Location, state: &State) -> Option<StackPlace> {
        let flags = state.flags.as_ref()?;
        let (Value::Stack(now), Value::Stack(limit)) = (flags.left.value, flags.right.value) else {
            return None;
        };
        let end = self.address();
        let descends = now.base == limit.base && limit.offset <= now.offset;
        let is_short = end.wrapping_sub(start.address) <= LONGEST_PROBE_LOOP;
        if now != state.stack_pointer() || !descends || !is_short {
            return None;
        }
        let stack_pointer = self.machine.stack_pointer;
        let mut instruction = Instruction {
            next: start,
            ..Instruction::default()
        };
        while instruction.next.address < end {
            if !self.decode(instruction.next, &mut instruction) || instruction.flow != Flow::Next {
                return None;
            }
            for register in self.machine.all_registers().iter() {
                if register != stack_pointer && instruction.writes(register) {
                    return None;
                }
            }
        }
        Some(limit)
    }

    /// Whether an address is in the function or a `.cold` part. A part becomes the function's when control gets there.
    fn is_own(&mut self, address: u64) -> bool {
        if self.part_at(address).is_some() {
            return true;
        }
        let Some(function) = self.image.function_at(address) else {
            return false;
        };
        let is_new = self.parts.iter().all(|part| part.function != function);
        if !self.image.extents[function].is_cold || !is_new {
            return false;
        }
        self.add_part(function);
        self.findings.code.followed.push(function);
        true
    }

    /// What starts at a location. `None` for code that is no function's start.
    pub fn callee(&mut self, location: Location) -> Option<Callee<'a>> {
        if let Some(callee) = self.image.function_starting_at(location.address) {
            let summary = self.summaries[callee];
            self.findings
                .assumptions
                .push(Assumption { callee, summary });
            return Some(Callee {
                target: Target::Function(callee),
                summary: probes::summary(self.image, location.address).unwrap_or(summary),
            });
        }
        let address = self.image.beyond_stub(location.address);
        if let Some(name) = self.image.external(address) {
            let mut callee = Callee::ordinary(Target::Symbol(name));
            if never_returns(name) {
                callee.summary = Summary::NEVER_RETURNS;
            } else if let Some(summary) = probes::summary(self.image, address) {
                callee.summary = summary;
            } else if self.machine.quirks.callee_may_pop {
                callee.summary.pops = symbols::stdcall_bytes(name).unwrap_or(0);
            }
            return Some(callee);
        }
        if self.image.code(location.address).is_empty() {
            return Some(Callee::ordinary(Target::Address(location.address)));
        }
        None
    }

    /// Passes control to a known location, with no new return address.
    pub fn go_to(&mut self, location: Location, state: &mut State, kind: CallKind, found: Found) {
        if self.is_own(location.address) {
            return self.arrive(location, Context::default(), state);
        }
        match self.callee(location) {
            Some(callee) if !callee.summary.is_helper => self.leave_for(callee, state, kind, found),
            _ => self.enter(location, self.here.context.caller, state),
        }
    }

    /// Walks code of another function, or of none, as part of this one.
    pub fn enter(&mut self, location: Location, caller: Option<InstructionId>, state: &State) {
        if let Some(function) = self.image.function_at(location.address) {
            self.findings.code.followed.push(function);
        }
        let context = Context {
            via: Some(self.site),
            caller,
        };
        self.arrive(location, context, state);
    }

    /// Jumps to another function, which returns to wherever the return address then points.
    pub fn leave_for(
        &mut self,
        callee: Callee<'a>,
        state: &mut State,
        kind: CallKind,
        found: Found,
    ) {
        let Callee { target, summary } = callee;
        if matches!(target, Target::Symbol(name) if helpers::moves_stack_pointer(name)) {
            return self.give_up(GapKind::StackPointer, state);
        }
        let return_address = state.return_address();
        let place = state.stack_pointer().moved(self.machine.pushed_by_call());
        let recorded_kind = match return_address {
            Value::Constant(_) => CallKind::Call,
            _ => kind,
        };
        self.record(target, recorded_kind, found, place, state);
        if summary.returns == Returns::Never {
            return;
        }
        self.stepper.place_stack_pointer(state, place);
        self.return_from(summary, state);
        self.findings.hangs_on_return = true;
        match return_address {
            Value::Constant(pointer) => {
                let next = self.machine.location(pointer);
                if self.goes_on_at(next, summary) {
                    self.go_to(next, state, CallKind::FallThrough, Found::Direct);
                }
            }
            Value::ReturnAddress if place == StackPlace::CALLER => {
                self.exit(summary.returns, state)
            }
            // Compilers let unreachable code run off the end, and the gap of an unread jump has been reported.
            _ if kind == CallKind::FallThrough || target == Target::Unknown => self.may_return(),
            Value::ReturnAddress => self.exit(summary.returns, state),
            _ => self.give_up(GapKind::UnknownReturn, state),
        }
    }

    /// Whether an exit leaves the stack pointer where the caller can count on it.
    fn is_back_at_start(&mut self, place: StackPlace) -> bool {
        if !self.machine.quirks.callee_may_pop {
            return place == StackPlace::CALLER;
        }
        match u16::try_from(place.offset) {
            Ok(pops) if place.base == StackBase::CALLER => *self.pops.get_or_insert(pops) == pops,
            _ => false,
        }
    }

    /// Returns to the caller.
    pub fn exit(&mut self, returns: Returns, state: &State) {
        self.findings.summary.returns = self.findings.summary.returns.max(returns);
        if self.is_guessing {
            self.kept = self.kept.within(self.machine.callee_saved);
            return;
        }
        // A stack pointer that was lost has its gap already.
        if !self.is_back_at_start(state.stack_pointer())
            && !self.has_gap(GapKind::DynamicAllocation)
            && !self.has_gap(GapKind::StackPointer)
        {
            self.is_irregular = true;
            self.gap(GapKind::StackPointer);
        }
        for register in self.kept.iter() {
            if state.get(register) != Value::Entry(register) {
                self.kept = self.kept.without(register.into());
            }
        }
    }
}
