//! Follows the control flow of one function until what is known of it stops changing.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::image::Image;
use super::ops::{Flow, Instruction, Location, Machine, Op, Operand, Registers};
use super::results::{Call, CallKind, FunctionCode, Gap, GapKind, Site};
use super::state::{State, is_saved};
use super::step::Stepper;
use super::value::{StackPlace, Value, Values};
use crate::binary::functions::ElfFunctionId;
use crate::id::IdVec;

/// The instructions that may be interpreted for a function, and for each byte of it.
const BASE_WORK: u64 = 4_000;
const WORK_PER_BYTE: u64 = 40;

/// Whether a function comes back to its caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Returns {
    Never,
    #[default]
    Maybe,
    /// A path was seen that does.
    Yes,
}

/// What the callers of a function need to know of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub returns: Returns,
    /// The registers that it keeps although it need not.
    pub keeps: Registers,
    /// It makes sense only within its caller, as a helper that saves registers does. Callers follow its code.
    pub is_helper: bool,
}

/// A call that is not known from the function alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Pending {
    /// Through a [`Value::Entry`] or a [`Value::Member`].
    Argument(Value),
    /// Through this offset of the vtable of the object that it passes.
    Virtual(i64),
}

/// All that the walk of one function found.
#[derive(Default)]
pub struct Findings<'a> {
    pub code: FunctionCode<'a>,
    pub summary: Summary,
    /// Each visit of a call of a function, with the arguments that say something, by their position.
    pub passed: Vec<(ElfFunctionId, Vec<(u8, Value)>)>,
    pub pending: Vec<(Call<'a>, Pending)>,
    pub stored: Vec<u64>,
    /// It ends in a call or a tail call, so it matters whether that surely returns.
    pub hangs_on_return: bool,
    /// The functions whose summaries were used.
    pub used: Vec<ElfFunctionId>,
}

/// A point of the walk. Code that is reached with different stack pointers, or from different calls, is walked apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub location: Location,
    /// In followed code, the instruction that led there.
    pub via: Option<Site>,
    /// The instruction that called the followed code, if one did.
    pub caller: Option<u64>,
}

/// The addresses of a function's instructions, and the constants in them, both in order.
pub struct Sweep {
    pub instructions: Vec<u64>,
    pub constants: Vec<u64>,
}

/// A point where paths meet, with what holds on all of them.
struct Block {
    point: Point,
    state: State,
}

/// The walk of one function.
pub struct Walk<'i, 'a> {
    pub image: &'i Image<'i, 'a>,
    pub machine: &'static Machine,
    pub summaries: &'i IdVec<ElfFunctionId, Summary>,
    pub home: ElfFunctionId,
    /// The function and its cold parts, each with whether each byte was reached.
    pub parts: Vec<(ElfFunctionId, Vec<bool>)>,
    pub stepper: Stepper<'i>,
    pub findings: Findings<'a>,
    blocks: Vec<Block>,
    starts: BTreeMap<Point, Vec<usize>>,
    /// The addresses of `starts`, which are quicker to ask at every instruction.
    start_addresses: FxHashSet<u64>,
    queue: BTreeSet<(Point, usize)>,
    work: u64,
    /// The instruction that is being interpreted.
    pub here: Point,
    pub site: Site,
    /// The registers that hold their first values at every exit so far.
    pub kept: Registers,
    /// It leaves with another stack pointer than it came with, or through a register that is no argument.
    pub is_irregular: bool,
    /// The states in which control may pass to code that the walk does not reach by itself.
    pub loose_ends: Vec<State>,
    /// The state after the deepest call, for landing pads.
    pub after_call: Option<State>,
    /// Whether such code is being walked, with a stack pointer that is only a guess.
    pub is_guessing: bool,
    /// The calls that may not return, each with where it would return to and the stack pointer there.
    pub doubtful_calls: Vec<(u64, Point, StackPlace)>,
    pub final_calls: Vec<u64>,
    pub swept: Option<Sweep>,
}

/// Analyses one function, given what is known of the others so far.
pub fn walk<'a>(
    image: &Image<'_, 'a>,
    summaries: &IdVec<ElfFunctionId, Summary>,
    home: ElfFunctionId,
) -> Findings<'a> {
    let mut walk = Walk::new(image, summaries, home);
    walk.run();
    // The code after a call that never returns belongs to other paths, and with the call's frame it returns wrongly.
    if walk.is_irregular && walk.work > 0 {
        let differs = |&&(_, next, place): &&(u64, Point, StackPlace)| {
            let mut blocks = walk.starts.get(&next).into_iter().flatten();
            blocks.any(|&block| walk.blocks[block].state.stack_pointer(walk.machine) != place)
        };
        let final_calls: Vec<u64> = walk
            .doubtful_calls
            .iter()
            .filter(differs)
            .map(|call| call.0)
            .collect();
        if !final_calls.is_empty() {
            let mut again = Walk::new(image, summaries, home);
            again.final_calls = final_calls;
            again.run();
            if !again.is_irregular {
                return again.finish();
            }
        }
    }
    walk.finish()
}

impl<'i, 'a> Walk<'i, 'a> {
    fn new(
        image: &'i Image<'i, 'a>,
        summaries: &'i IdVec<ElfFunctionId, Summary>,
        home: ElfFunctionId,
    ) -> Self {
        let machine = image.machine;
        let mut walk = Walk {
            image,
            machine,
            summaries,
            home,
            parts: Vec::new(),
            stepper: Stepper {
                machine,
                values: Values {
                    image,
                    choices: Vec::new(),
                    links: Vec::new(),
                },
                lowest: -machine.pushed_by_call(),
                lowest_blind_store: None,
                gap: None,
                stored: Vec::new(),
                origins: FxHashMap::default(),
                tracks_origins: !image.vtables.is_empty() && !image.is_open(),
                identities: 0,
            },
            findings: Findings::default(),
            blocks: Vec::new(),
            starts: BTreeMap::new(),
            start_addresses: FxHashSet::default(),
            queue: BTreeSet::new(),
            work: BASE_WORK,
            here: Point {
                location: image.extents[home].entry,
                via: None,
                caller: None,
            },
            site: Site {
                part: home,
                offset: 0,
            },
            kept: Registers::span(0, machine.registers - 1),
            is_irregular: false,
            loose_ends: Vec::new(),
            after_call: None,
            is_guessing: false,
            doubtful_calls: Vec::new(),
            final_calls: Vec::new(),
            swept: None,
        };
        walk.findings.summary.returns = Returns::Never;
        walk.add_part(home);
        walk
    }

    pub fn add_part(&mut self, part: ElfFunctionId) {
        let range = &self.image.extents[part].range;
        let end = self
            .image
            .region(range.start)
            .map_or(range.start, |region| region.end().min(range.end));
        let size = end.saturating_sub(range.start);
        self.parts.push((part, vec![false; size as usize]));
        self.work += size * WORK_PER_BYTE;
    }

    /// Which of [`Self::parts`] holds an address.
    pub fn part_at(&self, address: u64) -> Option<usize> {
        self.parts.iter().position(|(part, reached)| {
            address.wrapping_sub(self.image.extents[*part].range.start) < reached.len() as u64
        })
    }

    pub fn gap(&mut self, kind: GapKind) {
        self.findings.code.gaps.push(Gap {
            site: self.site,
            kind,
        });
    }

    /// Reports a gap after which control may go anywhere.
    pub fn give_up(&mut self, kind: GapKind, state: &State) {
        self.gap(kind);
        self.loose_ends.push(state.clone());
        self.findings.summary.returns = self.findings.summary.returns.max(Returns::Maybe);
        self.kept.0 &= self.machine.callee_saved.0;
    }

    fn run(&mut self) {
        let mut state = State::at_entry(self.machine);
        if let Some(((register, _), value)) =
            self.machine.global_pointer.zip(self.image.global_pointer)
        {
            state.set(register, Value::Constant(value));
        }
        self.enqueue(self.here, &state);
        self.drain();
        self.walk_unreached();
    }

    fn drain(&mut self) {
        let mut instruction = Instruction::default();
        while let Some((point, block)) = self.queue.pop_first() {
            let mut state = self.blocks[block].state.clone();
            self.walk_from(point, &mut state, &mut instruction);
            if self.work == 0 {
                self.site = Site {
                    part: self.home,
                    offset: 0,
                };
                self.give_up(GapKind::TooComplex, &state);
                self.queue.clear();
            }
        }
    }

    /// Walks the landing pads, and what an unread jump may reach: all code of the function that nothing led to.
    fn walk_unreached(&mut self) {
        let machine = self.machine;
        let deepest = self
            .loose_ends
            .drain(..)
            .min_by_key(|state| state.stack_pointer(machine).offset);
        let Some(mut state) = deepest.or(self.after_call.take()) else {
            return;
        };
        state.flags = None;
        state.forget_locals(machine);
        for cell in &mut state.registers {
            if !matches!(cell.value, Value::Stack(_)) && !is_saved(cell.value, machine) {
                *cell = Value::Unknown.into();
            }
        }
        self.is_guessing = true;
        let mut instruction = Instruction::default();
        let mut part = 0;
        while part < self.parts.len() && self.work > 0 {
            let entry = self.image.extents[self.parts[part].0].entry;
            let mut offset = 0;
            while offset < self.parts[part].1.len() && self.work > 0 {
                let location = Location {
                    address: entry.address + offset as u64,
                    ..entry
                };
                if self.parts[part].1[offset] || self.image.code(location.address).is_empty() {
                    offset += 1;
                } else if self.decode(location, &mut instruction) && instruction.is_idle() {
                    offset += (instruction.next.address - location.address).max(1) as usize;
                } else {
                    self.here = Point {
                        location,
                        via: None,
                        caller: None,
                    };
                    self.enqueue(self.here, &state);
                    self.drain();
                    offset += 1;
                }
            }
            part += 1;
        }
    }

    pub fn decode(&self, location: Location, instruction: &mut Instruction) -> bool {
        self.decode_in(self.image.code(location.address), location, instruction)
    }

    fn decode_in(&self, code: &[u8], location: Location, instruction: &mut Instruction) -> bool {
        instruction.ops.clear();
        instruction.flow = Flow::Next;
        (self.machine.decode)(code, location, instruction).is_some()
            && (!self.image.layout.is_relocatable() || self.relocate(location.address, instruction))
    }

    /// Gives an instruction the target of its relocation, or with an unknown one makes its results unknown.
    fn relocate(&self, address: u64, instruction: &mut Instruction) -> bool {
        if instruction.next.address == address {
            return true;
        }
        if let Some(&target) = self.image.branch_targets.get(&address) {
            instruction.flow = match instruction.flow {
                Flow::Branch(condition, _) => {
                    Flow::Branch(condition, self.machine.location(target))
                }
                Flow::Call(_, link) => Flow::Call(target.into(), link),
                Flow::Jump(_) | Flow::Return(_) => Flow::Jump(target.into()),
                other => other,
            };
        } else if self.image.is_unknown(address..instruction.next.address) {
            for op in &mut instruction.ops {
                match op {
                    Op::Copy(to, _) | Op::Compute(to, ..) | Op::Load(to, _) => {
                        *op = Op::Copy(*to, Operand::Unknown)
                    }
                    Op::Store(access, _) => access.base = Operand::Unknown,
                    _ => *op = Op::ForgetFlags,
                }
            }
            return !matches!(
                instruction.flow,
                Flow::Branch(..)
                    | Flow::Jump(Operand::Constant(_))
                    | Flow::Call(Operand::Constant(_), _)
            );
        }
        true
    }

    /// Interprets instructions until control leaves the straight line, or meets other paths.
    fn walk_from(&mut self, start: Point, state: &mut State, instruction: &mut Instruction) {
        let image = self.image;
        let first = start.location.address;
        let code = image.code(first);
        let part = self.part_at(first).filter(|_| start.via.is_none());
        let part_start = part.map_or(0, |part| image.extents[self.parts[part].0].range.start);
        let end = part.map(|part| part_start + self.parts[part].1.len() as u64);
        let mut point = start;
        while self.work > 0 {
            self.work -= 1;
            self.here = point;
            let address = point.location.address;
            match (part, point.via) {
                (Some(part), _) => {
                    self.site = Site {
                        part: self.parts[part].0,
                        offset: (address - part_start) as u32,
                    }
                }
                (None, via) => self.site = via.unwrap_or(self.site),
            }
            let rest = code
                .get(address.wrapping_sub(first) as usize..)
                .unwrap_or_default();
            if rest.is_empty() {
                return self.give_up(GapKind::RanOffEnd, state);
            }
            let is_known = self.decode_in(rest, point.location, instruction);
            if let Some(part) = part {
                let length = if is_known {
                    instruction.next.address.saturating_sub(address)
                } else {
                    4
                };
                let reached = self.parts[part].1[self.site.offset as usize..].iter_mut();
                reached.take(length as usize).for_each(|byte| *byte = true);
            }
            if !is_known {
                // What follows may be read out of step, so only the first is worth reporting.
                if !self.is_guessing
                    || self
                        .findings
                        .code
                        .gaps
                        .iter()
                        .all(|gap| gap.kind != GapKind::UnknownInstruction)
                {
                    self.give_up(GapKind::UnknownInstruction, state);
                }
                return;
            }
            for &op in &instruction.ops {
                self.stepper.run(state, op, address);
            }
            if let Some(kind) = self.stepper.gap.take() {
                self.gap(kind);
            }
            if !self.follow(instruction, state) {
                return;
            }
            let next = instruction.next;
            let leaves = match end {
                Some(end) => next.address >= end,
                None => {
                    next.address != address && image.function_starting_at(next.address).is_some()
                }
            };
            if leaves {
                return self.fall_into(next, state);
            }
            point.location = next;
            if self.start_addresses.contains(&next.address) && self.starts.contains_key(&point) {
                return self.enqueue(point, state);
            }
        }
    }

    /// Has the code at a point walked with a state, unless it has been with one that covers it.
    pub fn enqueue(&mut self, point: Point, state: &State) {
        let machine = self.machine;
        let place = state.stack_pointer(machine);
        let is_loop = point.location.address <= self.here.location.address;
        let variants = self.starts.entry(point).or_default();
        let same = variants
            .iter()
            .find(|&&block| self.blocks[block].state.stack_pointer(machine) == place);
        let most_variants = if self.is_guessing {
            1
        } else if is_loop {
            2
        } else {
            8
        };
        let (block, has_changed) = match same {
            Some(&block) => (
                block,
                self.blocks[block]
                    .state
                    .absorb(state, &mut self.stepper.values, is_loop),
            ),
            None if variants.len() < most_variants => {
                variants.push(self.blocks.len());
                self.start_addresses.insert(point.location.address);
                self.blocks.push(Block {
                    point,
                    state: state.clone(),
                });
                (self.blocks.len() - 1, true)
            }
            None => {
                let block = variants[0];
                let known = &mut self.blocks[block].state;
                let mut state = state.clone();
                state.set(machine.stack_pointer, known.get(machine.stack_pointer));
                let has_changed = known.absorb(&state, &mut self.stepper.values, true);
                if !self.is_guessing {
                    self.gap(GapKind::DynamicAllocation);
                }
                (block, has_changed)
            }
        };
        if has_changed {
            self.queue.insert((self.blocks[block].point, block));
        }
    }

    fn finish(mut self) -> Findings<'a> {
        /// The largest function that its callers follow.
        const LARGEST_HELPER: u64 = 256;
        const MOST_HELPER_CALLS: usize = 2;
        let machine = self.machine;
        let code = &mut self.findings.code;
        let mut lowest = self.stepper.lowest;
        // Only a function that calls nothing can keep an array in the red zone.
        if let Some(offset) = self.stepper.lowest_blind_store
            && code.calls.iter().all(|call| call.kind != CallKind::Call)
        {
            lowest = lowest.min(offset - machine.red_zone as i32);
        }
        code.bytes = u64::from(lowest.unsigned_abs());
        keep_deepest_calls(&mut code.calls);
        code.calls.shrink_to_fit();
        sort_and_dedup(&mut code.gaps);
        sort_and_dedup(&mut code.followed);
        sort_and_dedup(&mut self.findings.used);
        sort_and_dedup(&mut self.stepper.stored);
        let extent = &self.image.extents[self.home];
        let is_small = self.parts[0].1.len() as u64 <= LARGEST_HELPER;
        let is_understood = code.gaps.iter().all(|gap| {
            matches!(
                gap.kind,
                GapKind::StackPointer | GapKind::UnknownReturn | GapKind::IndirectJump
            )
        });
        let breaks_convention = self.is_irregular && code.calls.len() <= MOST_HELPER_CALLS
            || code.gaps.is_empty() && !self.kept.includes(machine.callee_saved);
        self.findings.summary.is_helper = extent.is_veneer
            || extent.is_outlined
            || is_small && is_understood && breaks_convention;
        if self.findings.summary.returns != Returns::Never {
            self.findings.summary.keeps = self.kept;
        }
        self.findings.stored = self.stepper.stored;
        self.findings
    }
}

/// Sorts calls by their sites. Of the visits of one call to one target, only the deepest is kept.
pub fn keep_deepest_calls(calls: &mut Vec<Call>) {
    calls.sort_by_key(|call| {
        (
            call.site,
            call.target,
            call.kind,
            std::cmp::Reverse(call.depth),
        )
    });
    calls.dedup_by_key(|call| (call.site, call.target, call.kind));
}

pub fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
    items.shrink_to_fit();
}
