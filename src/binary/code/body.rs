//! The instructions that the walk of one function meets, each decoded once, and the order in which to walk them.
//!
//! The branches with fixed targets are followed before anything is interpreted. That shows where paths meet, and gives
//! an order in which code outside loops is walked once.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::findings::{Returns, Summaries};
use super::image::Image;
use super::ops::{Condition, Flow, Instruction, Location, Op, Operand};
use super::relocate;
use super::results::GapKind;
use crate::id::{IdVec, define_id};

define_id! {
    /// An instruction of a [`Body`].
    pub InstructionId
}

/// An instruction, with its neighbours in the graph of control flow.
pub struct Node {
    pub location: Location,
    /// Why there is no instruction here after all.
    pub fault: Option<GapKind>,
    ops: Range<u32>,
    pub flow: Flow,
    pub next_location: Location,
    /// The instruction at `next_location`, if control may go on to it within the same function.
    pub next: Option<InstructionId>,
    /// The fixed target of its branch or jump, if that is within the same function.
    pub target: Option<InstructionId>,
    /// Its number in a post-order, so that control flows from higher to lower numbers, except around a loop.
    pub order: u32,
    /// Control comes here other than from the instruction before, or leaves a loop.
    pub starts_block: bool,
    /// Control comes here in more than one way, or in a way that only the walk can see.
    pub is_junction: bool,
}

/// The `order` of an instruction whose successors are still being explored.
const UNFINISHED: u32 = u32::MAX;

/// The mode of the made-up branch at the end of a loop that the processor repeats by itself.
const AT_LOOP_END: u16 = u16::MAX;

/// One step of the depth-first search.
#[derive(Clone, Copy)]
enum Step {
    Next(InstructionId),
    Target(InstructionId, Location),
    Finish(InstructionId),
}

/// Some decoded code. One is used for function after function, to spare allocations.
#[derive(Default)]
pub struct Body {
    pub nodes: IdVec<InstructionId, Node>,
    ops: Vec<Op>,
    entry: Location,
    /// The instructions of the function itself in its usual mode, by their offsets. A map would be slower.
    at_offset: Vec<Option<InstructionId>>,
    elsewhere: FxHashMap<Location, InstructionId>,
    /// The starts of the loops that the processor repeats by itself, by their ends.
    loop_starts: FxHashMap<u64, Location>,
    finished: u32,
    steps: Vec<Step>,
    decoded: Instruction,
}

/// The code that one search stays within.
pub struct Search<'s> {
    pub image: &'s Image<'s, 's>,
    pub summaries: &'s Summaries,
    pub range: Range<u64>,
}

impl Body {
    /// Forgets everything, for the function of `size` bytes at `entry`.
    pub fn reset(&mut self, entry: Location, size: usize) {
        self.nodes.clear();
        self.ops.clear();
        self.entry = entry;
        self.at_offset.clear();
        self.at_offset.resize(size, None);
        self.elsewhere.clear();
        self.loop_starts.clear();
        self.finished = 0;
    }

    pub fn ops(&self, node: &Node) -> &[Op] {
        &self.ops[node.ops.start as usize..node.ops.end as usize]
    }

    /// Whether an instruction does nothing, as padding does.
    pub fn is_idle(&self, node: &Node) -> bool {
        node.ops.is_empty() && node.flow == Flow::Next
    }

    fn offset(&self, location: Location) -> Option<usize> {
        let offset = location.address.wrapping_sub(self.entry.address);
        let is_within = location.mode == self.entry.mode && offset < self.at_offset.len() as u64;
        is_within.then_some(offset as usize)
    }

    pub fn find(&self, location: Location) -> Option<InstructionId> {
        match self.offset(location) {
            Some(offset) => self.at_offset[offset],
            None => self.elsewhere.get(&location).copied(),
        }
    }

    /// The instruction at a place where the walk arrives by an edge that is not in the graph.
    pub fn enter(&mut self, location: Location, search: &Search) -> InstructionId {
        let id = match self.find(location) {
            Some(id) => id,
            None => self.explore(location, search),
        };
        self.nodes[id].starts_block = true;
        self.nodes[id].is_junction = true;
        id
    }

    /// Decodes all that fixed branches lead to from a new place.
    fn explore(&mut self, location: Location, search: &Search) -> InstructionId {
        let mut code = CodeCursor::default();
        let first = self.add(location, search, &mut code);
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Next(from) => {
                    let next = self.reach(self.nodes[from].next_location, search, &mut code);
                    self.nodes[from].next = Some(next);
                }
                Step::Target(from, location) => {
                    let target = self.reach(location, search, &mut code);
                    self.nodes[from].target = Some(target);
                    self.nodes[target].starts_block = true;
                }
                Step::Finish(id) => self.finish(id),
            }
        }
        first
    }

    fn reach(
        &mut self,
        location: Location,
        search: &Search,
        code: &mut CodeCursor,
    ) -> InstructionId {
        let Some(id) = self.find(location) else {
            return self.add(location, search, code);
        };
        self.nodes[id].starts_block = true;
        self.nodes[id].is_junction = true;
        id
    }

    fn finish(&mut self, id: InstructionId) {
        // What follows a loop waits until the loop has settled.
        if let Node {
            next: Some(next),
            target: Some(target),
            ..
        } = self.nodes[id]
            && self.nodes[target].order == UNFINISHED
        {
            self.nodes[next].starts_block = true;
        }
        self.nodes[id].order = self.finished;
        self.finished += 1;
    }

    /// Decodes an instruction, and plans the search of its successors.
    fn add(&mut self, location: Location, search: &Search, code: &mut CodeCursor) -> InstructionId {
        let bytes = code.at(location.address, search.image);
        let fault = if location.mode == AT_LOOP_END {
            self.make_loop_branch(location.address);
            None
        } else if bytes.is_empty() {
            Some(GapKind::RanOffEnd)
        } else if relocate::decode(search.image, bytes, location, &mut self.decoded) {
            self.note_loops();
            None
        } else {
            Some(GapKind::UnknownInstruction)
        };
        let first_op = self.ops.len() as u32;
        self.ops.extend_from_slice(&self.decoded.ops);
        let id = self.nodes.push(Node {
            location,
            fault,
            ops: first_op..self.ops.len() as u32,
            flow: self.decoded.flow,
            next_location: self.decoded.next,
            next: None,
            target: None,
            order: UNFINISHED,
            starts_block: false,
            is_junction: false,
        });
        match self.offset(location) {
            Some(offset) => self.at_offset[offset] = Some(id),
            None => {
                self.elsewhere.insert(location, id);
            }
        }
        self.steps.push(Step::Finish(id));
        if fault.is_none() {
            self.plan_successors(id, search);
        }
        id
    }

    /// Remembers a loop that the decoded instruction starts, and leads the instruction to the branch of one that it ends.
    fn note_loops(&mut self) {
        let next = &mut self.decoded.next;
        if let Some(end) = self.decoded.loop_end {
            self.loop_starts.insert(end, *next);
        } else if !self.loop_starts.is_empty() && self.loop_starts.contains_key(&next.address) {
            next.mode = AT_LOOP_END;
        }
    }

    fn make_loop_branch(&mut self, end: u64) {
        self.decoded.ops.clear();
        self.decoded.flow = Flow::Branch(Condition::Other, self.loop_starts[&end]);
        self.decoded.next = Location::at(end);
    }

    /// The higher address is searched first, and so walked last. That is mostly the way out of a loop.
    fn plan_successors(&mut self, id: InstructionId, search: &Search) {
        let machine = search.image.machine;
        let next = self.decoded.next;
        let (target, goes_on) = match self.decoded.flow {
            Flow::Next => (None, true),
            Flow::Branch(_, target) => (Some(target), true),
            Flow::Jump(Operand::Constant(pointer)) => (Some(machine.location(pointer)), false),
            Flow::Call(Operand::Constant(pointer), _) => {
                let callee = search
                    .image
                    .function_starting_at(machine.location(pointer).address);
                let is_final =
                    callee.is_some_and(|id| search.summaries[id].returns == Returns::Never);
                (None, !is_final)
            }
            Flow::Call(..) => (None, true),
            Flow::Jump(_) | Flow::Return(_) | Flow::Stop => (None, false),
        };
        let target = target.filter(|target| search.range.contains(&target.address));
        if let Some(target) = target
            && target <= next
        {
            self.steps.push(Step::Target(id, target));
        }
        if goes_on && search.range.contains(&next.address) {
            self.steps.push(Step::Next(id));
        }
        if let Some(target) = target
            && target > next
        {
            self.steps.push(Step::Target(id, target));
        }
    }
}

/// The run of instructions that was last looked up, since the next instruction is mostly in it too.
#[derive(Default)]
struct CodeCursor {
    addresses: Range<u64>,
    region: usize,
}

impl CodeCursor {
    fn at<'i>(&mut self, address: u64, image: &'i Image) -> &'i [u8] {
        if !self.addresses.contains(&address) {
            let length = image.code(address).len() as u64;
            let Some(region) = image.region_index(address).filter(|_| length > 0) else {
                return &[];
            };
            self.addresses = address..address + length;
            self.region = region;
        }
        let region = &image.regions[self.region];
        let start = (address - region.start) as usize;
        let end = (self.addresses.end - region.start) as usize;
        &region.bytes[start..end]
    }
}
