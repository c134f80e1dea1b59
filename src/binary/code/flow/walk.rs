//! Walks the paths of one function.
//!
//! Where paths meet, their states are not merged. A block is walked again when a state brings some register a value
//! that it has not had there, so both sides of `cb = fast ? f : g` get to where `cb` is stored.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::results::Taker;
use super::step::Stepper;
use super::value::{Context, Facts, Node, State, Value};
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Flow, Instruction, Location, Op, Operand, REGISTERS, Register};
use crate::binary::code::relocate;
use crate::binary::code::results::Site;
use crate::binary::functions::ObjectFunctionId;

/// After a block has had this many states, a new number or offset counts as unknown.
const STATES_BEFORE_WIDENING: usize = 2;
/// Beyond this many, only a pointer to a function or to data of a known type is worth another walk.
const MOST_PLAIN_STATES: usize = 3;
const MOST_STATES: usize = 32;
/// A smaller number is taken for a counter.
const LOWEST_ADDRESS: u64 = 0x1000;
/// The instructions that may be interpreted for each byte of a function. After that each block is walked once.
const WORK_PER_BYTE: u64 = 16;
/// The most instructions in a row that are followed in a helper.
const LONGEST_HELPER: usize = 200;
/// Instructions that count from their own address give other constants when moved this far.
const PAGE: u64 = 0x1000;

/// The walk of one function, with its cold parts.
struct Walk<'c, 'a> {
    context: &'c Context<'c, 'a>,
    machine: &'static Machine,
    home: ObjectFunctionId,
    parts: Vec<ObjectFunctionId>,
    stepper: Stepper<'c, 'a>,
    /// The states that each block has had.
    blocks: FxHashMap<Location, Vec<State>>,
    /// The blocks that are still to be walked, each with the index of a state.
    queue: BinaryHeap<Reverse<(Location, usize)>>,
    /// The address after each instruction that was walked.
    walked: FxHashMap<u64, u64>,
    /// The state at each jump through a register, which the cases of a switch start with.
    switches: BTreeMap<u64, State>,
    /// The state after the first call, which a landing pad starts with.
    after_call: Option<State>,
    work: u64,
}

pub fn walk<'a>(context: &Context<'_, 'a>, home: ObjectFunctionId) -> Facts<'a> {
    let described = context.described(home);
    let mut walk = Walk {
        context,
        machine: context.image.machine,
        home,
        parts: vec![home],
        stepper: Stepper {
            context,
            locals: described.map_or(&[], |function| &function.locals),
            site: Site::start_of(home),
            has_addresses: false,
            facts: Facts::default(),
            made: FxHashSet::default(),
            used: FxHashSet::default(),
        },
        blocks: FxHashMap::default(),
        queue: BinaryHeap::new(),
        walked: FxHashMap::default(),
        switches: BTreeMap::new(),
        after_call: None,
        work: WORK_PER_BYTE * context.image.size_in_file(home),
    };
    walk.arrive(context.image.extents[home].entry, walk.entry_state());
    walk.drain();
    walk.walk_unreached();
    walk.finish()
}

impl<'a> Walk<'_, 'a> {
    fn entry_state(&self) -> State {
        let machine = self.machine;
        let mut state = State {
            registers: [Value::Unknown; REGISTERS],
            slots: BTreeMap::new(),
        };
        let pushed = i64::from(machine.pushed_by_call());
        state.set(machine.stack_pointer, Value::Stack(-pushed));
        for &register in machine.arguments {
            state.set(register, Value::held(Node::Parameter(self.home, register)));
        }
        if let Some((register, _)) = machine.global_pointer
            && let Some(address) = self.context.image.global_pointer
        {
            state.set(register, Value::Constant(address));
        }
        state
    }

    /// The site at an address of the function. A cold part becomes the function's when control gets there.
    fn own_site(&mut self, address: u64) -> Option<Site> {
        let image = self.context.image;
        let holds = |part: &&ObjectFunctionId| image.extents[**part].range.contains(&address);
        let part = match self.parts.iter().find(holds) {
            Some(&part) => part,
            None => {
                let part = image.function_at(address)?;
                if !image.extents[part].is_cold {
                    return None;
                }
                self.parts.push(part);
                part
            }
        };
        let offset = (address - image.extents[part].range.start) as u32;
        Some(Site { part, offset })
    }

    /// Has a block walked with a state, if that brings anything new.
    fn arrive(&mut self, location: Location, mut state: State) {
        let earlier = self.blocks.entry(location).or_default();
        if !earlier.is_empty() {
            let may_walk_again = self.work > 0 && earlier.len() < MOST_STATES;
            if !may_walk_again || !is_new_state(&self.stepper, &mut state, earlier) {
                return;
            }
        }
        self.queue.push(Reverse((location, earlier.len())));
        earlier.push(state);
    }

    fn drain(&mut self) {
        while let Some(Reverse((location, index))) = self.queue.pop() {
            let state = self.blocks[&location][index].clone();
            self.walk_block(location, state);
        }
    }

    /// Walks the cases of switches and the landing pads, which no branch leads to.
    fn walk_unreached(&mut self) {
        let image = self.context.image;
        let mut index = 0;
        while let Some(&part) = self.parts.get(index) {
            index += 1;
            let entry = image.extents[part].entry;
            let mut address = entry.address;
            while address < entry.address + image.size_in_file(part) {
                if let Some(data) = image.data_in_code(address) {
                    address = data.end;
                    continue;
                }
                if !self.walked.contains_key(&address) {
                    self.arrive(Location { address, ..entry }, self.guessed_state(address));
                    self.drain();
                }
                let next = self.walked.get(&address).copied().unwrap_or(0);
                address = next.max(address + u64::from(self.machine.alignment));
            }
        }
    }

    fn guessed_state(&self, address: u64) -> State {
        let before = self.switches.range(..address).next_back();
        let switch = before.or(self.switches.first_key_value());
        let state = switch.map(|(_, state)| state).or(self.after_call.as_ref());
        state.cloned().unwrap_or_else(|| self.entry_state())
    }

    fn walk_block(&mut self, mut location: Location, mut state: State) {
        let image = self.context.image;
        let mut instruction = Instruction::default();
        let mut in_helper = 0;
        let mut has_jumped = true;
        loop {
            let code = image.code(location.address);
            if !relocate::decode(image, code, location, &mut instruction) {
                return;
            }
            if let Some(site) = self.own_site(location.address) {
                in_helper = 0;
                self.stepper.site = site;
                let end = self.walked.entry(location.address).or_default();
                *end = instruction.next.address.max(*end);
                self.type_registers(&mut state, has_jumped);
            } else if in_helper < LONGEST_HELPER {
                in_helper += 1;
            } else {
                return;
            }
            self.work = self.work.saturating_sub(1);
            self.stepper.has_addresses = self.has_addresses(&instruction, code, location);
            for &op in &instruction.ops {
                self.stepper.run(&mut state, op);
            }
            let Some(next) = self.follow(&instruction, &mut state) else {
                return;
            };
            has_jumped = instruction.flow != Flow::Next;
            let is_own = self.own_site(next.address).is_some();
            // Code that a helper falls into starts a block too, or the two could lead to each other for ever.
            if is_own && (has_jumped || in_helper > 0 || self.blocks.contains_key(&next)) {
                return self.arrive(next, state);
            }
            // Code that runs off its end is not followed.
            if !is_own && in_helper == 0 && next == instruction.next {
                return;
            }
            location = next;
        }
    }

    /// Gives the registers their types. Within a block, only the variables that start at this instruction are looked at.
    fn type_registers(&self, state: &mut State, starts_block: bool) {
        let here = self.stepper.described_address();
        let locals = self.stepper.locals;
        let end = locals.partition_point(|local| local.code.start <= here);
        let mut start = 0;
        if !starts_block {
            start = locals.partition_point(|local| local.code.start < here);
        }
        self.stepper.type_registers(state, &locals[start..end]);
    }

    /// Whether the constants of an instruction may be addresses. In firmware at address 0, many a number looks like one.
    fn has_addresses(&self, instruction: &Instruction, code: &[u8], location: Location) -> bool {
        let makes_constant = instruction.ops.iter().any(|op| {
            matches!(
                op,
                Op::Copy(_, Operand::Constant(_))
                    | Op::Store(_, Operand::Constant(_))
                    | Op::Compute(_, _, Operand::Constant(_), _)
            )
        });
        if !makes_constant || self.context.has_absolute_immediates {
            return makes_constant;
        }
        let mut moved = Instruction::default();
        (self.machine.decode)(code, location.moved(PAGE), &mut moved);
        moved.ops != instruction.ops
    }

    /// Follows an instruction's flow, and returns where this path goes on.
    fn follow(&mut self, instruction: &Instruction, state: &mut State) -> Option<Location> {
        let next = instruction.next;
        match instruction.flow {
            Flow::Next => Some(next),
            Flow::Stop => None,
            Flow::Branch(_, target) => {
                let pointer = Value::Constant(self.machine.pointer(target));
                if self.own_site(target.address).is_some() {
                    self.arrive(target, state.clone());
                } else if self.stepper.function(pointer).is_some() {
                    self.leave_for(pointer, &mut state.clone());
                }
                Some(next)
            }
            Flow::Call(target, link) => {
                let target = self.target(state, target);
                if let Some(link) = link
                    && let Some(helper) = self.helper(target, link)
                {
                    state.set(link, Value::Number(self.machine.pointer(next)));
                    return Some(helper);
                }
                self.stepper.call(target, 0, state)?;
                if self.context.image.code(next.address).is_empty() {
                    // The callee reads the table of a switch that follows the call.
                    self.switches.insert(next.address, state.clone());
                }
                self.after_call.get_or_insert_with(|| state.clone());
                Some(next)
            }
            Flow::Jump(target) | Flow::Return(target) => {
                let is_return = matches!(instruction.flow, Flow::Return(_));
                self.jump(self.target(state, target), is_return, next, state)
            }
        }
    }

    fn target(&self, state: &State, operand: Operand) -> Value {
        match operand {
            Operand::Constant(pointer) => Value::Constant(self.machine.normal(pointer)),
            _ => self.stepper.read(state, operand),
        }
    }

    /// Where a call leads, if that is code which works on its caller's registers.
    fn helper(&mut self, target: Value, link: Register) -> Option<Location> {
        let image = self.context.image;
        let location = self.machine.location(target.number()?);
        let extent = &image.extents[image.function_at(location.address)?];
        let is_helper = extent.is_outlined || Some(link) != self.machine.link;
        if !is_helper {
            return None;
        }
        self.stepper.note_used(target);
        Some(location)
    }

    fn jump(
        &mut self,
        target: Value,
        is_return: bool,
        next: Location,
        state: &mut State,
    ) -> Option<Location> {
        if let Some(pointer) = target.number() {
            let location = self.machine.location(pointer);
            let is_function = self.stepper.function(target).is_some();
            if self.own_site(location.address).is_some() || !is_function {
                self.stepper.note_used(target);
                return (pointer != 0).then_some(location);
            }
        } else if is_return {
            let result = state.get(self.context.result);
            self.stepper.note_move(result, Node::Result(self.home));
            return None;
        } else if target.function_type().is_none() {
            // It may be a switch, whose registers are no arguments.
            self.switches
                .insert(next.address.wrapping_sub(1), state.clone());
            self.stepper
                .note_move(target, Node::Call(self.stepper.site));
            return None;
        }
        self.leave_for(target, state)
    }

    /// Makes a tail call. If a helper makes it, the path goes on where the helper was called.
    fn leave_for(&mut self, target: Value, state: &mut State) -> Option<Location> {
        let link = self.machine.link.map(|link| state.get(link));
        self.stepper
            .call(target, self.machine.pushed_by_call().into(), state)?;
        if let Some(Value::Number(pointer)) = link {
            let location = self.machine.location(pointer);
            return self.own_site(location.address).map(|_| location);
        }
        let result = state.get(self.context.result);
        self.stepper.note_move(result, Node::Result(self.home));
        None
    }

    fn finish(self) -> Facts<'a> {
        let Stepper {
            mut facts,
            made,
            used,
            ..
        } = self.stepper;
        let mut taken = &made - &used;
        for &(from, to) in &facts.moves {
            if let Node::Function(pointer) = from
                && !matches!(to, Node::Call(_))
            {
                taken.insert(pointer);
            }
        }
        let taker = Taker::Code(self.home);
        facts.taken = taken
            .into_iter()
            .map(|pointer| (pointer, taker.clone()))
            .collect();
        facts
    }
}

/// Whether a state has a value that none of a block's `earlier` states had. It is widened on the way.
fn is_new_state(stepper: &Stepper, state: &mut State, earlier: &[State]) -> bool {
    let mut is_new = false;
    for index in 0..usize::from(stepper.context.image.machine.registers) {
        let value_in = |other: &State| other.registers[index];
        is_new |= is_new_value(stepper, &mut state.registers[index], earlier, value_in);
    }
    for (offset, value) in &mut state.slots {
        let value_in = |other: &State| *other.slots.get(offset).unwrap_or(&Value::Unknown);
        is_new |= is_new_value(stepper, value, earlier, value_in);
    }
    is_new
}

/// Whether the value of one register or slot is worth another walk. One that may keep changing is first made unknown.
fn is_new_value(
    stepper: &Stepper,
    value: &mut Value,
    earlier: &[State],
    value_in: impl Fn(&State) -> Value,
) -> bool {
    let is_function = match *value {
        Value::Held { of_type, .. } => of_type.is_some(),
        other => stepper.function(other).is_some(),
    };
    let is_typed = matches!(value, Value::Pointer { offset: 0, .. });
    let is_crowded = earlier.len() >= MOST_PLAIN_STATES;
    let was_seen = |value| earlier.iter().any(|state| value_in(state) == value);
    if (is_crowded && !is_function && !is_typed) || was_seen(*value) {
        return false;
    }
    let widens = earlier.len() >= STATES_BEFORE_WIDENING;
    let is_counter = value.number().is_some_and(|number| number < LOWEST_ADDRESS);
    let is_lasting =
        is_function || is_typed || matches!(value, Value::Held { .. } | Value::Stack(_));
    if (widens || is_counter) && !is_lasting {
        *value = Value::Unknown;
    }
    !was_seen(*value)
}
