//! The states at the starts of a function's blocks, and the queue of the blocks that must be walked again.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::body::{InstructionId, Node};
use super::results::Site;
use super::state::State;
use super::value::{StackPlace, Values};
use crate::id::{Id, IdVec, define_id};

/// A block that has been walked this often lies on a loop, even if the graph does not show it.
const WALKS_BEFORE_WIDENING: u32 = 3;

/// A point of the walk. Code of another function is walked apart for each place that leads there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Point {
    pub instruction: InstructionId,
    pub context: Context,
}

/// How the walk came to be in code of another function. The default is for the function's own code.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// The function's own instruction that led there.
    pub via: Option<Site>,
    /// The instruction that called the followed code, if one did.
    pub caller: Option<InstructionId>,
}

/// The way by which a state arrives at a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Forward,
    /// It closes a loop.
    Backward,
    /// It comes from code that nothing is known to lead to, so its stack pointer is only a guess.
    Guessed,
}

impl Edge {
    /// How many different stack pointers the block is walked with. More mean that the stack grows.
    fn most_variants(self) -> usize {
        match self {
            Edge::Forward => 8,
            Edge::Backward => 2,
            Edge::Guessed => 1,
        }
    }
}

/// The stack pointer at a block differs from path to path without limit.
pub struct TooManyVariants;

define_id! {
    /// A block of a [`Worklist`].
    BlockId
}

/// The start of some straight code, with what holds there on all paths that have one stack pointer.
struct Block {
    point: Point,
    stack_pointer: StackPlace,
    state: State,
    /// A block at the same point with another stack pointer.
    next_variant: Option<BlockId>,
    is_queued: bool,
    walks: u32,
}

/// A block in the queue. The one with the highest [`Node::order`] is first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    order: u32,
    block: BlockId,
}

/// The blocks of one function. One is used for function after function, to spare allocations.
#[derive(Default)]
pub struct Worklist {
    /// Those from `count` on are left from earlier functions.
    blocks: IdVec<BlockId, Block>,
    count: usize,
    first_variants: FxHashMap<Point, BlockId>,
    queue: BinaryHeap<Queued>,
}

impl Worklist {
    pub fn reset(&mut self) {
        /// A larger map takes longer to clear than a small function takes to walk.
        const KEPT_CAPACITY: usize = 256;
        self.count = 0;
        self.first_variants.clear();
        self.first_variants.shrink_to(KEPT_CAPACITY);
        self.queue.clear();
    }

    /// Takes the next block to walk, and puts its state into `state`.
    pub fn pop(&mut self, state: &mut State) -> Option<Point> {
        let block = &mut self.blocks[self.queue.pop()?.block];
        block.is_queued = false;
        block.walks += 1;
        state.copy_from(&block.state);
        Some(block.point)
    }

    fn variants(&self, point: Point) -> impl Iterator<Item = BlockId> {
        let first = self.first_variants.get(&point).copied();
        std::iter::successors(first, |&id| self.blocks[id].next_variant)
    }

    /// The stack pointers with which a point was reached.
    pub fn stack_pointers(&self, point: Point) -> impl Iterator<Item = StackPlace> {
        self.variants(point).map(|id| self.blocks[id].stack_pointer)
    }

    /// Has the code at a point walked with a state, unless it has been with one that covers it.
    pub fn push(
        &mut self,
        point: Point,
        node: &Node,
        edge: Edge,
        state: &State,
        values: &mut Values,
    ) -> Result<(), TooManyVariants> {
        let stack_pointer = state.stack_pointer();
        let mut count = 0;
        let mut last = None;
        for id in self.variants(point) {
            count += 1;
            last = Some(id);
            if self.blocks[id].stack_pointer == stack_pointer {
                break;
            }
        }
        match last {
            Some(id) if self.blocks[id].stack_pointer == stack_pointer => {
                self.update(id, node, edge, state, values);
            }
            Some(_) if count >= edge.most_variants() => {
                let first = self.first_variants[&point];
                let mut moved = state.clone();
                moved.set_stack_pointer(self.blocks[first].stack_pointer);
                self.update(first, node, Edge::Backward, &moved, values);
                return Err(TooManyVariants);
            }
            Some(last) => {
                let id = self.add(point, node, state);
                self.blocks[last].next_variant = Some(id);
            }
            None => {
                let id = self.add(point, node, state);
                self.first_variants.insert(point, id);
            }
        }
        Ok(())
    }

    fn update(&mut self, id: BlockId, node: &Node, edge: Edge, state: &State, values: &mut Values) {
        let block = &mut self.blocks[id];
        // Every loop has a junction, so only those need remember what they have been walked with.
        if !node.is_junction && !block.is_queued {
            block.state.copy_from(state);
            return self.enqueue(id, node);
        }
        let widens = edge == Edge::Backward || block.walks >= WALKS_BEFORE_WIDENING;
        if block.state.absorb(state, values, widens) && !block.is_queued {
            self.enqueue(id, node);
        }
    }

    fn add(&mut self, point: Point, node: &Node, state: &State) -> BlockId {
        let id = BlockId::from_index(self.count);
        if self.count == self.blocks.len() {
            self.blocks.push(Block {
                point,
                stack_pointer: state.stack_pointer(),
                state: state.clone(),
                next_variant: None,
                is_queued: false,
                walks: 0,
            });
        } else {
            let block = &mut self.blocks[id];
            block.point = point;
            block.stack_pointer = state.stack_pointer();
            block.state.copy_from(state);
            block.next_variant = None;
            block.walks = 0;
        }
        self.count += 1;
        self.enqueue(id, node);
        id
    }

    fn enqueue(&mut self, id: BlockId, node: &Node) {
        self.blocks[id].is_queued = true;
        self.queue.push(Queued {
            order: node.order,
            block: id,
        });
    }
}
