//! What a call does to the walk: what is recorded of it, what it may change, and whether control comes back.

use super::ops::{Instruction, Location, Operand, Register, Registers, memory};
use super::results::{Call, CallKind, Found, GapKind, Target};
use super::state::State;
use super::value::{StackPlace, Value};
use super::walk::{Point, Returns, Summary, Walk};

impl<'a> Walk<'_, 'a> {
    pub fn call(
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

    pub fn record(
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
    pub fn return_from(&mut self, summary: Summary, state: &mut State) {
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
    pub fn goes_on_at(&mut self, mut next: Location, summary: Summary) -> bool {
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
}
