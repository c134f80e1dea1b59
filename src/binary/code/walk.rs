//! Follows the control flow of one function until what is known of it stops changing.
//!
//! This file has the loop. `control.rs`, `calling.rs`, `jumping.rs` and `switch.rs` say where an instruction leads, and
//! `unreached.rs` deals with the code that none leads to.

use super::body::{Body, InstructionId, Search};
use super::findings::{Findings, Returns, Summaries, sort_and_dedup};
use super::image::Image;
use super::machine::Machine;
use super::ops::{Flow, Location, Registers};
use super::results::{CallKind, Found, Gap, GapKind, Site, Target};
use super::state::State;
use super::step::Stepper;
use super::switch::Sweep;
use super::value::{StackPlace, Value};
use super::worklist::{Context, Edge, Point, Worklist};
use crate::binary::functions::ObjectFunctionId;
use crate::id::Id;

/// The instructions that may be interpreted for a function, and for each byte of it.
const BASE_WORK: u64 = 4_000;
const WORK_PER_BYTE: u64 = 40;
/// The largest function that its callers follow, in bytes.
const LARGEST_HELPER: u64 = 256;
const MOST_HELPER_CALLS: usize = 2;

/// The memory that a walk needs, which the next walk can use again.
#[derive(Default)]
pub struct Buffers {
    body: Body,
    worklist: Worklist,
}

/// The function itself, or one of its `.cold` parts.
pub struct Part {
    pub function: ObjectFunctionId,
    pub entry: Location,
    /// For each byte, the length of the instruction that was walked there, or 0.
    pub walked: Vec<u8>,
}

impl Part {
    pub fn addresses(&self) -> std::ops::Range<u64> {
        self.entry.address..self.entry.address + self.walked.len() as u64
    }
}

/// A call of a function that is not known to return.
pub struct DoubtfulCall {
    pub address: u64,
    pub returns_to: Point,
    pub stack_pointer: StackPlace,
}

/// The walk of one function.
pub struct Walk<'i, 'a> {
    pub image: &'i Image<'i, 'a>,
    pub machine: &'static Machine,
    pub summaries: &'i Summaries,
    pub home: ObjectFunctionId,
    /// The function itself is first.
    pub parts: Vec<Part>,
    pub body: &'i mut Body,
    worklist: &'i mut Worklist,
    pub stepper: Stepper<'i>,
    pub findings: Findings<'a>,
    /// How many more instructions may be interpreted.
    pub work: u64,
    /// The instruction that is being interpreted, and the place that is reported for it.
    pub here: Point,
    pub site: Site,
    /// The registers that hold their first values at every exit so far.
    pub kept: Registers,
    /// The bytes of its caller's that the first exit took off the stack, as all others must.
    pub pops: Option<u16>,
    /// It leaves with another stack pointer than it came with, or through a register that is no argument.
    pub is_irregular: bool,
    /// The deepest state in which control may pass to code that the walk does not reach by itself.
    pub loose_end: Option<State>,
    /// The state after the deepest call, for landing pads.
    pub after_call: Option<State>,
    /// Whether such code is being walked, with a stack pointer that is only a guess.
    pub is_guessing: bool,
    pub doubtful_calls: Vec<DoubtfulCall>,
    /// The addresses of the calls that an earlier walk showed not to return.
    pub final_calls: Vec<u64>,
    pub swept: Option<Sweep>,
    /// Each target of each jump through a register. They are only kept for [`switches`].
    pub jumps: Option<Vec<(Site, u64)>>,
}

/// Analyses one function, given what is known of the others so far.
pub fn walk<'a>(
    image: &Image<'_, 'a>,
    summaries: &Summaries,
    home: ObjectFunctionId,
    buffers: &mut Buffers,
) -> Findings<'a> {
    let mut first = Walk::new(image, summaries, home, buffers);
    first.run();
    let final_calls = first.calls_that_mislead();
    let findings = first.finish();
    if final_calls.is_empty() {
        return findings;
    }
    let mut second = Walk::new(image, summaries, home, buffers);
    second.final_calls = final_calls;
    second.run();
    if second.is_irregular {
        return findings;
    }
    second.finish()
}

/// The targets of a function's jumps through registers, each with the site of its jump.
pub fn switches(image: &Image, summaries: &Summaries, home: ObjectFunctionId) -> Vec<(Site, u64)> {
    let mut buffers = Buffers::default();
    let mut walk = Walk::new(image, summaries, home, &mut buffers);
    walk.jumps = Some(Vec::new());
    walk.run();
    let mut jumps = walk.jumps.unwrap_or_default();
    sort_and_dedup(&mut jumps);
    jumps
}

impl<'i, 'a> Walk<'i, 'a> {
    fn new(
        image: &'i Image<'i, 'a>,
        summaries: &'i Summaries,
        home: ObjectFunctionId,
        buffers: &'i mut Buffers,
    ) -> Self {
        let machine = image.machine;
        let mut walk = Walk {
            image,
            machine,
            summaries,
            home,
            parts: Vec::new(),
            body: &mut buffers.body,
            worklist: &mut buffers.worklist,
            stepper: Stepper::new(image),
            findings: Findings::default(),
            work: BASE_WORK,
            here: Point {
                instruction: InstructionId::from_index(0),
                context: Context::default(),
            },
            site: Site::start_of(home),
            kept: machine.all_registers(),
            pops: None,
            is_irregular: false,
            loose_end: None,
            after_call: None,
            is_guessing: false,
            doubtful_calls: Vec::new(),
            final_calls: Vec::new(),
            swept: None,
            jumps: None,
        };
        walk.findings.summary.returns = Returns::Never;
        walk.stepper.is_probe = image
            .stack_probes
            .contains_key(&image.extents[home].range.start);
        walk.add_part(home);
        walk.body
            .reset(walk.parts[0].entry, walk.parts[0].walked.len());
        walk.worklist.reset();
        walk
    }

    pub fn add_part(&mut self, function: ObjectFunctionId) {
        let size = self.image.size_in_file(function);
        self.parts.push(Part {
            function,
            entry: self.image.extents[function].entry,
            walked: vec![0; size as usize],
        });
        self.work += size * WORK_PER_BYTE;
    }

    /// Which of [`Self::parts`] holds an address.
    pub fn part_at(&self, address: u64) -> Option<usize> {
        let mut parts = self.parts.iter();
        parts.position(|part| part.addresses().contains(&address))
    }

    /// The address of the instruction that is being interpreted.
    pub fn address(&self) -> u64 {
        self.body.nodes[self.here.instruction].location.address
    }

    /// Whether that instruction belongs to another function.
    pub fn is_following(&self) -> bool {
        self.here.context.via.is_some()
    }

    pub fn gap(&mut self, kind: GapKind) {
        self.findings.code.gaps.push(Gap {
            site: self.site,
            kind,
        });
    }

    pub fn has_gap(&self, kind: GapKind) -> bool {
        self.findings.code.gaps.iter().any(|gap| gap.kind == kind)
    }

    /// Reports a gap after which control may go anywhere.
    pub fn give_up(&mut self, kind: GapKind, state: &State) {
        self.gap(kind);
        self.add_loose_end(state);
        self.may_return();
    }

    /// Notes that the function may return in a way that is not seen, with what the calling convention promises.
    pub fn may_return(&mut self) {
        let returns = &mut self.findings.summary.returns;
        *returns = Returns::Maybe.max(*returns);
        self.kept = self.kept.within(self.machine.callee_saved);
    }

    pub fn add_loose_end(&mut self, state: &State) {
        state.keep_if_deeper(&mut self.loose_end);
    }

    fn run(&mut self) {
        let mut state = State::at_entry(self.machine);
        if let Some((register, _)) = self.machine.global_pointer
            && let Some(value) = self.image.global_pointer
        {
            state.set(register, Value::Constant(value));
        }
        self.arrive(self.parts[0].entry, Context::default(), &state);
        self.drain();
        self.walk_unreached();
    }

    /// Walks the queued blocks, and all that they lead to.
    pub fn drain(&mut self) {
        let mut state = State::at_entry(self.machine);
        while self.work > 0
            && let Some(point) = self.worklist.pop(&mut state)
        {
            self.walk_block(point, &mut state);
            if self.work == 0 {
                self.site = Site::start_of(self.home);
                self.give_up(GapKind::TooComplex, &state);
            }
        }
    }

    /// Interprets instructions until control leaves the straight line, or meets other paths.
    fn walk_block(&mut self, start: Point, state: &mut State) {
        self.here = start;
        let part = match start.context.via {
            Some(site) => {
                self.site = site;
                None
            }
            None => self.part_at(self.address()),
        };
        while self.work > 0 {
            self.work -= 1;
            if let Some(part) = part {
                self.mark_walked(part);
            }
            let node = &self.body.nodes[self.here.instruction];
            if let Some(fault) = node.fault {
                // What follows may be read out of step, so only the first is worth reporting.
                if !(self.is_guessing && self.has_gap(fault)) {
                    self.give_up(fault, state);
                }
                return;
            }
            for op in self.body.ops(node) {
                self.stepper.run(state, op, node.location.address);
            }
            let only_goes_on = matches!(node.flow, Flow::Next);
            if let Some(kind) = self.stepper.gap.take() {
                self.gap(kind);
            }
            if !only_goes_on && !self.follow(state) {
                return;
            }
            let node = &self.body.nodes[self.here.instruction];
            let Some(next) = node.next else {
                return self.fall_into(node.next_location, state);
            };
            if self.body.nodes[next].starts_block {
                return self.branch_to(next, state);
            }
            self.here.instruction = next;
        }
    }

    /// Makes the instruction that is being interpreted the site, and notes that it was reached.
    fn mark_walked(&mut self, part: usize) {
        /// What is skipped of an instruction whose length is unknown.
        const UNKNOWN_LENGTH: u64 = 4;
        let part = &mut self.parts[part];
        let node = &self.body.nodes[self.here.instruction];
        let offset = node.location.address - part.entry.address;
        let length = match node.fault {
            Some(_) => UNKNOWN_LENGTH,
            None => node
                .next_location
                .address
                .wrapping_sub(node.location.address),
        };
        if let Some(walked) = part.walked.get_mut(offset as usize) {
            *walked = (length as u8).max(*walked);
        }
        self.site = Site {
            part: part.function,
            offset: offset as u32,
        };
    }

    fn fall_into(&mut self, next: Location, state: &mut State) {
        if self.image.code(next.address).is_empty() {
            return self.give_up(GapKind::RanOffEnd, state);
        }
        self.go_to(next, state, CallKind::FallThrough, Found::Direct);
    }

    /// Passes a state along an edge of the graph.
    pub fn branch_to(&mut self, instruction: InstructionId, state: &State) {
        let nodes = &self.body.nodes;
        let edge = if nodes[instruction].order >= nodes[self.here.instruction].order {
            Edge::Backward
        } else {
            Edge::Forward
        };
        let point = Point {
            instruction,
            context: self.here.context,
        };
        self.push(point, edge, state);
    }

    /// Passes a state to a place that the graph has no edge to, such as a case of a switch.
    pub fn arrive(&mut self, location: Location, context: Context, state: &State) {
        let range = match self.part_at(location.address) {
            Some(part) => self.parts[part].addresses(),
            None => self.image.stretch(location.address),
        };
        let search = Search {
            image: self.image,
            summaries: self.summaries,
            range,
        };
        let point = Point {
            instruction: self.body.enter(location, &search),
            context,
        };
        self.push(point, Edge::Forward, state);
    }

    fn push(&mut self, point: Point, edge: Edge, state: &State) {
        let edge = if self.is_guessing {
            Edge::Guessed
        } else {
            edge
        };
        let node = &self.body.nodes[point.instruction];
        let values = &mut self.stepper.values;
        let pushed = self.worklist.push(point, node, edge, state, values);
        if pushed.is_err() && !self.is_guessing {
            self.gap(GapKind::DynamicAllocation);
        }
    }

    /// The calls that had better be taken not to return.
    ///
    /// The code after such a call belongs to other paths, and with the call's stack pointer it returns wrongly.
    fn calls_that_mislead(&self) -> Vec<u64> {
        let mut addresses = Vec::new();
        if !self.is_irregular || self.work == 0 {
            return addresses;
        }
        for call in &self.doubtful_calls {
            let mut others = self.worklist.stack_pointers(call.returns_to);
            if others.any(|other| other != call.stack_pointer) {
                addresses.push(call.address);
            }
        }
        addresses
    }

    fn finish(mut self) -> Findings<'a> {
        // A probe may make the frame for its caller, where that is counted.
        if self.stepper.is_probe {
            let code = &mut self.findings.code;
            code.gaps
                .retain(|gap| gap.kind == GapKind::UnknownInstruction);
            code.calls.retain(|call| call.target != Target::Unknown);
        }
        let calls = &self.findings.code.calls;
        let is_leaf = calls.iter().all(|call| call.kind != CallKind::Call);
        self.findings.code.bytes = self.stepper.frame_bytes(is_leaf);
        self.findings.taken = self.stepper.pointers.taken();
        self.findings.tidy();
        self.findings.summary.pops = self.pops.unwrap_or(0);
        self.findings.summary.is_helper = self.is_helper();
        if self.findings.summary.returns != Returns::Never {
            self.findings.summary.keeps = self.kept;
        }
        self.findings
    }

    /// Whether the function's callers must follow its code, since it does not keep to the calling convention.
    fn is_helper(&self) -> bool {
        let extent = &self.image.extents[self.home];
        if extent.is_veneer || extent.is_outlined {
            return true;
        }
        if self.parts[0].walked.len() as u64 > LARGEST_HELPER {
            return false;
        }
        let code = &self.findings.code;
        let is_understood = code.gaps.iter().all(|gap| {
            matches!(
                gap.kind,
                GapKind::StackPointer | GapKind::UnknownReturn | GapKind::IndirectJump
            )
        });
        let leaves_oddly = self.is_irregular && code.calls.len() <= MOST_HELPER_CALLS;
        let keeps_saved_registers =
            self.machine.quirks.has_windows || self.kept.includes(self.machine.callee_saved);
        let changes_saved_registers = code.gaps.is_empty() && !keeps_saved_registers;
        is_understood && (leaves_oddly || changes_saved_registers)
    }
}
