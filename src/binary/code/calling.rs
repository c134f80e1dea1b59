//! What a call does to the walk: what is recorded of it, what it may change, and whether control comes back.

use super::control::Callee;
use super::findings::{Argument, Passed, Returns, Summary, Untraced};
use super::ops::{Instruction, Location, Operand, Register, Registers};
use super::probes;
use super::results::{Call, CallKind, Found, GapKind, Target};
use super::state::State;
use super::value::{StackPlace, Value};
use super::walk::{DoubtfulCall, Walk};
use super::worklist::{Context, Point};
use crate::binary::functions::ObjectFunctionId;

/// The most idle instructions that are skipped to see whether a call ends its function.
const MOST_PADDING: usize = 16;

/// A call instruction.
#[derive(Clone, Copy)]
struct CallSite {
    /// The register that gets the return address, if it is not pushed.
    link: Option<Register>,
    next: Location,
}

impl<'a> Walk<'_, 'a> {
    /// Follows a call, and returns whether control goes on after it with `state`.
    pub fn call(
        &mut self,
        operand: Operand,
        link: Option<Register>,
        next: Location,
        state: &mut State,
    ) -> bool {
        let summary = self.call_targets(operand, CallSite { link, next }, state);
        self.return_from(summary, state);
        if let Some(allocation) = probes::allocation(self.image, operand) {
            self.stepper.run(state, &allocation, self.address());
        }
        if self.image.has_landing_pads {
            state.keep_if_deeper(&mut self.after_call);
        }
        let address = self.address();
        if summary.returns == Returns::Never || self.final_calls.contains(&address) {
            return false;
        }
        if summary.returns == Returns::Maybe {
            // It may be a helper in another file that reads a switch's table after the call.
            if self.image.data_in_code(next.address).is_some() {
                self.add_loose_end(state);
            }
            if let Some(instruction) = self.body.find(self.after_padding(next)) {
                self.doubtful_calls.push(DoubtfulCall {
                    address,
                    returns_to: Point {
                        instruction,
                        ..self.here
                    },
                    stack_pointer: state.stack_pointer(),
                });
            }
        }
        self.goes_on_at(next, summary)
    }

    /// Records or follows each target of a call, and returns what holds for all that are not followed.
    fn call_targets(&mut self, operand: Operand, site: CallSite, state: &State) -> Summary {
        let mut joined = Summary {
            returns: Returns::Never,
            keeps: self.machine.all_registers(),
            is_helper: false,
            pops: 0,
        };
        if let Operand::Constant(pointer) = operand {
            let pointer = self.machine.normal(pointer);
            return self
                .call_target(pointer, Found::Direct, site, state)
                .unwrap_or(joined);
        }
        let Some(targets) = self.targets(operand, state) else {
            self.leave_open(operand, CallKind::Call, state.stack_pointer(), state);
            return Summary::default();
        };
        if targets.pointers.is_empty() {
            return Summary::default();
        }
        for pointer in targets.pointers {
            if let Some(summary) = self.call_target(pointer, targets.found, site, state) {
                if joined.returns == Returns::Never {
                    joined.pops = summary.pops;
                } else if summary.returns != Returns::Never && summary.pops != joined.pops {
                    self.gap(GapKind::StackPointer);
                }
                joined.returns = joined.returns.max(summary.returns);
                joined.keeps = joined.keeps.within(summary.keeps);
            }
        }
        joined
    }

    /// The summary of one target, or `None` if its code is followed, and so comes back by itself.
    fn call_target(
        &mut self,
        pointer: u64,
        found: Found,
        site: CallSite,
        state: &State,
    ) -> Option<Summary> {
        if self.is_null(pointer) {
            return Some(Summary::default());
        }
        let location = self.machine.location(pointer);
        let place = state.stack_pointer();
        let links_as_usual = site.link == self.machine.link;
        // Code that is followed would have to be given a window of its own.
        let turns_window = links_as_usual && self.machine.quirks.has_windows;
        match self.callee(location) {
            Some(Callee { target, summary })
                if links_as_usual && (turns_window || !summary.is_helper) =>
            {
                self.record(target, CallKind::Call, found, place, state);
                Some(summary)
            }
            None if turns_window => {
                let target = Target::Address(location.address);
                self.record(target, CallKind::Call, found, place, state);
                Some(Summary::default())
            }
            None
            | Some(Callee {
                target: Target::Function(_),
                ..
            }) => {
                self.call_and_follow(location, site, state.clone());
                None
            }
            // A stub of RISC-V's procedure linkage table links a register that nothing reads.
            Some(callee) if self.is_following() => {
                self.leave_for(callee, &mut state.clone(), CallKind::Tail, found);
                None
            }
            // A helper that saves registers, in another file.
            Some(callee) => {
                self.record(callee.target, CallKind::Call, found, place, state);
                self.gap(GapKind::StackPointer);
                Some(Summary::default())
            }
        }
    }

    /// Calls code that is walked as part of this function. It comes back by a jump to the constant return address.
    fn call_and_follow(&mut self, location: Location, site: CallSite, mut state: State) {
        let return_address = self.machine.pointer(site.next);
        match site.link {
            Some(link) => state.set(link, Value::Constant(return_address)),
            None => self.push_return_address(return_address, location, &mut state),
        }
        self.stepper.values.add_link(return_address);
        if self.part_at(location.address).is_some() {
            self.arrive(location, Context::default(), &state);
        } else {
            self.enter(location, Some(self.here.instruction), &state);
        }
    }

    fn push_return_address(&mut self, pointer: u64, callee: Location, state: &mut State) {
        let lowest = self.stepper.lowest;
        let top = state.stack_pointer().moved(-self.machine.pushed_by_call());
        self.stepper.place_stack_pointer(state, top);
        let address = Value::Constant(pointer).into();
        state.store(top, self.machine.word.into(), address, true);
        // A stub of the linkage table only jumps on, so the return address is part of its target's frame.
        let region = self.image.region(callee.address);
        if region.is_some_and(|region| region.name.starts_with(".plt")) {
            self.stepper.lowest = lowest;
        }
    }

    /// Adds a call to the results. `place` is where the stack pointer will be when the target has returned.
    pub fn record(
        &mut self,
        target: Target<'a>,
        kind: CallKind,
        found: Found,
        place: StackPlace,
        state: &State,
    ) -> Call<'a> {
        let is_loaded = matches!(target, Target::Symbol(_)) && !self.image.is_relocatable;
        let found = if target == Target::Unknown {
            Found::Unresolved
        } else if self.is_in_veneer() {
            Found::Veneer
        } else if is_loaded && matches!(found, Found::Direct | Found::Constant) {
            Found::Linkage
        } else {
            found
        };
        let call = Call {
            site: self.site,
            depth: place.offset.min(0).unsigned_abs().into(),
            kind,
            target,
            found,
        };
        self.findings.code.calls.push(call);
        self.note_passed_functions(target, place, state);
        if let Target::Function(callee) = target {
            self.note_arguments(callee, place, state);
        }
        call
    }

    fn is_in_veneer(&self) -> bool {
        if !self.is_following() {
            return false;
        }
        let function = self.image.function_at(self.address());
        function.is_some_and(|id| self.image.extents[id].is_veneer)
    }

    fn note_passed_functions(&mut self, target: Target, top: StackPlace, state: &State) {
        for &register in self.machine.arguments {
            let value = state.argument(register, top).value;
            // A long call may go through a register that could also pass an argument.
            let is_target = match (value, target) {
                (Value::Constant(pointer), Target::Function(callee)) => {
                    self.machine.location(pointer) == self.image.extents[callee].entry
                }
                (Value::Constant(_) | Value::Choice(_), _) => false,
                _ => continue,
            };
            if !is_target {
                self.stepper
                    .pointers
                    .note_escaped(value, &self.stepper.values);
            }
        }
    }

    fn note_arguments(&mut self, callee: ObjectFunctionId, top: StackPlace, state: &State) {
        let mut registers = Registers::default();
        for register in self.machine.traced_arguments() {
            let passed = match state.argument(register, top).value {
                Value::Constant(pointer) if pointer == 0 || self.image.holds(pointer) => {
                    Passed::Constant(pointer)
                }
                Value::Entry(from) if self.machine.is_argument(from) => Passed::Forwarded(from),
                Value::Choice(id) if let Some(pointers) = self.stepper.values.pointers(id) => {
                    for pointer in pointers {
                        self.findings.arguments.push(Argument {
                            callee,
                            register,
                            passed: Passed::Constant(pointer),
                        });
                    }
                    continue;
                }
                _ => {
                    registers = registers.with(register.into());
                    continue;
                }
            };
            self.findings.arguments.push(Argument {
                callee,
                register,
                passed,
            });
        }
        self.findings.untraced.push(Untraced { callee, registers });
    }

    /// Forgets what a call may change.
    pub fn return_from(&mut self, summary: Summary, state: &mut State) {
        let machine = self.machine;
        for &register in machine.arguments {
            state.has_escaped |= state.get(register).may_be_stack();
        }
        let kept = machine.kept_by_calls().with(summary.keeps);
        for register in machine.all_registers().without(kept).iter() {
            state.set(register, Value::Unknown);
        }
        state.clear_zero_register();
        let top = state.stack_pointer().moved(summary.pops.into());
        state.set_stack_pointer(top);
        state.free_below(top);
        if state.has_escaped {
            state.forget_locals();
        }
        state.flags = None;
    }

    /// Whether control goes on after a call. A call that ends a function's code is of one that never returns.
    pub fn goes_on_at(&mut self, mut next: Location, summary: Summary) -> bool {
        for _ in 0..MOST_PADDING {
            let is_own = |address| self.part_at(address).is_some();
            let follows_own = !self.is_following() || is_own(next.address.wrapping_sub(1));
            if follows_own && !is_own(next.address) {
                self.findings.hangs_on_return = true;
                return summary.returns == Returns::Yes
                    && !self.image.code(next.address).is_empty();
            }
            match self.padding_at(next) {
                Padding::Until(after) => next = after,
                Padding::None => return true,
                Padding::NoCode => return self.runs_into_data(next.address, summary),
            }
        }
        true
    }

    /// Whether data after a call is run, as an instruction written with `.word` is. Literals that end a function are not.
    fn runs_into_data(&mut self, address: u64, summary: Summary) -> bool {
        let Some(data) = self.image.data_in_code(address) else {
            return false;
        };
        let has_code_behind = self.part_at(data.end).is_some();
        self.findings.hangs_on_return |= has_code_behind;
        has_code_behind && summary.returns == Returns::Yes
    }

    fn after_padding(&self, mut location: Location) -> Location {
        for _ in 0..MOST_PADDING {
            match self.padding_at(location) {
                Padding::Until(after) => location = after,
                Padding::None | Padding::NoCode => break,
            }
        }
        location
    }

    fn padding_at(&self, location: Location) -> Padding {
        if let Some(id) = self.body.find(location) {
            let node = &self.body.nodes[id];
            return match node.fault {
                Some(GapKind::RanOffEnd) => Padding::NoCode,
                None if self.body.is_idle(node) => Padding::Until(node.next_location),
                _ => Padding::None,
            };
        }
        let mut instruction = Instruction::default();
        if self.image.code(location.address).is_empty() {
            Padding::NoCode
        } else if self.decode(location, &mut instruction) && instruction.is_idle() {
            Padding::Until(instruction.next)
        } else {
            Padding::None
        }
    }
}

/// Whether the instruction at some place does nothing.
enum Padding {
    Until(Location),
    None,
    NoCode,
}
