//! The walk of one function through its structured control flow.
//!
//! One round reads the instructions in order, and joins the states that arrive at the end of each block. A branch back to a
//! loop widens the state at its head, and the rounds go on until none changes. A callee is taken to leave the stack pointer as
//! it found it: one that does not has a gap of its own, which every caller reaches.

use rustc_hash::FxHashMap;
use wasmparser::{BlockType, Catch, ModuleArity, Operator};

use super::module::{WasmFunction, WasmModule};
use super::results::WasmCode;
use super::state::{State, arrive};
use super::step::{Exit, Premises, Stepper, Stop};
use super::value::Value;
use crate::binary::code::GapKind;

/// The work that a function may take for each byte of its code, and besides. Compilers' output stays far below.
const WORK_PER_BYTE: usize = 2_000;
const WORK_BESIDES: usize = 100_000;

/// A block, a loop, an `if` or a `try` that is open. The outermost is the function's body.
struct Label {
    /// For a loop, its offset.
    loop_at: Option<u32>,
    /// The operands that lie below its own.
    height: usize,
    /// The operands that a branch to it carries.
    arity: usize,
    /// What branches bring to its end.
    arrived: Option<State>,
    /// The state in which an `if`'s condition is false.
    otherwise: Option<State>,
    /// For a `try`, what exceptions from its body bring.
    thrown: Option<State>,
    /// For a `try_table`, its clauses.
    catches: Vec<Catch>,
}

/// The walk of one function.
struct Walk<'m, 'a> {
    module: &'m WasmModule<'a>,
    stepper: Stepper<'m, 'a>,
    /// `None` in code that nothing reaches.
    state: Option<State>,
    labels: Vec<Label>,
    /// The indices in `labels` of those that catch exceptions here.
    catchers: Vec<usize>,
    /// The state at the head of each loop, by its offset.
    loop_heads: FxHashMap<u32, State>,
    has_changed_loop: bool,
    work_left: usize,
}

pub fn walk<'a>(premises: Premises<'_, 'a>, function: &WasmFunction<'a>) -> WasmCode<'a> {
    let mut walk = Walk {
        module: premises.module,
        stepper: Stepper::new(premises, function.range.start),
        state: None,
        labels: Vec::new(),
        catchers: Vec::new(),
        loop_heads: FxHashMap::default(),
        has_changed_loop: true,
        work_left: (function.code_bytes() as usize).saturating_mul(WORK_PER_BYTE) + WORK_BESIDES,
    };
    while walk.has_changed_loop {
        if let Err(stop) = walk.round(function) {
            walk.stepper.gap(match stop {
                Stop::NotUnderstood => GapKind::UnknownInstruction,
                Stop::OutOfWork => GapKind::TooComplex,
            });
            break;
        }
    }
    walk.stepper.finish()
}

impl<'a> Walk<'_, 'a> {
    fn round(&mut self, function: &WasmFunction<'a>) -> Result<(), Stop> {
        self.has_changed_loop = false;
        self.stepper.start_round();
        self.state = Some(State::at_start());
        let (_, results) = self.arity(BlockType::FuncType(function.type_index))?;
        self.labels.push(Label::new(0, results));
        let body = function.body.as_ref().ok_or(Stop::NotUnderstood)?;
        let mut operators = body.get_operators_reader()?;
        while !self.labels.is_empty() {
            self.stepper.move_to(operators.original_position());
            let operator = operators.read()?;
            self.spend(1)?;
            self.follow(&operator)?;
        }
        if let Some(state) = &self.state {
            self.stepper.leave(state);
        }
        Ok(operators.finish()?)
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work_left = self.work_left.checked_sub(work).ok_or(Stop::OutOfWork)?;
        Ok(())
    }

    fn follow(&mut self, operator: &Operator) -> Result<(), Stop> {
        match operator {
            Operator::Block { blockty } => self.open(*blockty)?,
            Operator::Loop { blockty } => self.open_loop(*blockty)?,
            Operator::If { blockty } => {
                self.pop(1)?;
                self.open(*blockty)?;
                self.innermost()?.otherwise = self.copy_of_state()?;
            }
            Operator::Else => {
                self.branch(0)?;
                self.state = self.innermost()?.otherwise.take();
            }
            Operator::Try { blockty } => self.open_try(*blockty, Vec::new())?,
            Operator::TryTable { try_table } => {
                self.open_try(try_table.ty, try_table.catches.clone())?;
            }
            Operator::Catch { tag_index } => self.start_handler(self.payload(*tag_index)?)?,
            Operator::CatchAll => self.start_handler(0)?,
            Operator::End | Operator::Delegate { .. } => self.close()?,
            Operator::Br { relative_depth } => {
                self.branch(*relative_depth)?;
                self.state = None;
            }
            Operator::BrIf { relative_depth } => {
                self.pop(1)?;
                self.branch(*relative_depth)?;
            }
            Operator::BrTable { targets } => {
                self.pop(1)?;
                let mut depths = targets.targets().collect::<Result<Vec<_>, _>>()?;
                self.spend(depths.len())?;
                depths.push(targets.default());
                depths.sort_unstable();
                depths.dedup();
                for depth in depths {
                    self.branch(depth)?;
                }
                self.state = None;
            }
            Operator::BrOnNull { relative_depth } => {
                self.pop(1)?;
                self.branch(*relative_depth)?;
                if let Some(state) = &mut self.state {
                    state.operands.push(Value::Unknown);
                }
            }
            Operator::BrOnNonNull { relative_depth } => {
                self.branch(*relative_depth)?;
                self.pop(1)?;
            }
            Operator::BrOnCast { relative_depth, .. }
            | Operator::BrOnCastFail { relative_depth, .. } => self.branch(*relative_depth)?,
            _ => self.step(operator)?,
        }
        Ok(())
    }

    /// Follows an instruction that names no label.
    fn step(&mut self, operator: &Operator) -> Result<(), Stop> {
        let Some(state) = &mut self.state else {
            return Ok(());
        };
        let exit = self.stepper.step(state, operator)?;
        let work = self.stepper.take_work();
        self.spend(work)?;
        if matches!(exit, Exit::NextOrThrow | Exit::Throw) {
            self.throw()?;
        }
        if matches!(exit, Exit::Throw | Exit::Leave) {
            self.state = None;
        }
        Ok(())
    }

    fn pop(&mut self, count: usize) -> Result<(), Stop> {
        if let Some(state) = &mut self.state {
            let rest = state.operands.len().checked_sub(count);
            state.operands.truncate(rest.ok_or(Stop::NotUnderstood)?);
        }
        Ok(())
    }

    fn innermost(&mut self) -> Result<&mut Label, Stop> {
        self.labels.last_mut().ok_or(Stop::NotUnderstood)
    }

    fn copy_of_state(&mut self) -> Result<Option<State>, Stop> {
        let Some(state) = &mut self.state else {
            return Ok(None);
        };
        state.forget_constants();
        let copy = state.clone();
        self.spend(copy.weight())?;
        Ok(Some(copy))
    }

    /// The operands that a block takes, and those that it leaves.
    fn arity(&self, block: BlockType) -> Result<(usize, usize), Stop> {
        let arity = self.module.block_type_arity(block);
        let (taken, left) = arity.ok_or(Stop::NotUnderstood)?;
        Ok((taken as usize, left as usize))
    }

    /// The operands that an exception with this tag brings.
    fn payload(&self, tag: u32) -> Result<usize, Stop> {
        let arity = self.module.tag_type_arity(tag);
        Ok(arity.ok_or(Stop::NotUnderstood)?.0 as usize)
    }

    fn open(&mut self, block: BlockType) -> Result<(), Stop> {
        let (taken, left) = self.arity(block)?;
        let mut height = 0;
        if let Some(state) = &self.state {
            let below = state.operands.len().checked_sub(taken);
            height = below.ok_or(Stop::NotUnderstood)?;
        }
        self.labels.push(Label::new(height, left));
        Ok(())
    }

    fn open_loop(&mut self, block: BlockType) -> Result<(), Stop> {
        self.open(block)?;
        let offset = self.stepper.offset();
        self.innermost()?.loop_at = Some(offset);
        self.innermost()?.arity = self.arity(block)?.0;
        if let Some(state) = self.copy_of_state()? {
            let head = self.loop_heads.entry(offset).or_insert(state.clone());
            head.merge(&state, Value::widened);
            self.state = Some(head.clone());
        }
        Ok(())
    }

    fn open_try(&mut self, block: BlockType, catches: Vec<Catch>) -> Result<(), Stop> {
        self.catchers.push(self.labels.len());
        self.open(block)?;
        self.innermost()?.catches = catches;
        Ok(())
    }

    /// Notes that an exception may leave from here. Whoever threw it had frames, so the stack pointer is lost.
    fn throw(&mut self) -> Result<(), Stop> {
        if let Some(&catcher) = self.catchers.last()
            && let Some(mut state) = self.copy_of_state()?
        {
            state.pointer = Value::Unknown;
            self.deliver(catcher, state);
        }
        Ok(())
    }

    fn deliver(&mut self, catcher: usize, mut state: State) {
        let label = &mut self.labels[catcher];
        state.operands.truncate(label.height);
        arrive(&mut label.thrown, state);
    }

    /// Ends the body of the innermost label, if that is a `try`. What it does not catch goes on to the next.
    fn stop_catching(&mut self) -> Result<(), Stop> {
        let innermost = self.labels.len() - 1;
        if self.catchers.pop_if(|last| *last == innermost).is_some()
            && let Some(&outer) = self.catchers.last()
            && let Some(state) = self.labels[innermost].thrown.clone()
        {
            self.spend(state.weight())?;
            self.deliver(outer, state);
        }
        Ok(())
    }

    fn start_handler(&mut self, payload: usize) -> Result<(), Stop> {
        self.branch(0)?;
        self.stop_catching()?;
        self.state = self.innermost()?.thrown.clone();
        if let Some(state) = &mut self.state {
            state.operands.extend(vec![Value::Unknown; payload]);
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Stop> {
        self.stop_catching()?;
        if self.innermost()?.loop_at.is_some() {
            self.labels.pop();
            return Ok(());
        }
        self.branch(0)?;
        self.state = self.innermost()?.otherwise.take();
        self.branch(0)?;
        let label = self.labels.pop().ok_or(Stop::NotUnderstood)?;
        for catch in label.catches {
            let (depth, payload) = match catch {
                Catch::One { tag, label } => (label, self.payload(tag)?),
                Catch::OneRef { tag, label } => (label, self.payload(tag)? + 1),
                Catch::All { label } => (label, 0),
                Catch::AllRef { label } => (label, 1),
            };
            self.state.clone_from(&label.thrown);
            if let Some(state) = &mut self.state {
                state.operands.extend(vec![Value::Unknown; payload]);
            }
            self.branch(depth)?;
        }
        self.state = label.arrived;
        Ok(())
    }

    /// Brings the present state to the label `depth` levels out.
    fn branch(&mut self, depth: u32) -> Result<(), Stop> {
        let Some(mut state) = self.copy_of_state()? else {
            return Ok(());
        };
        let label = self.labels.iter_mut().rev().nth(depth as usize);
        let label = label.ok_or(Stop::NotUnderstood)?;
        if state.operands.len() < label.height + label.arity {
            return Err(Stop::NotUnderstood);
        }
        let carried = state.operands.len() - label.arity;
        state.operands.drain(label.height..carried);
        let Some(offset) = label.loop_at else {
            arrive(&mut label.arrived, state);
            return Ok(());
        };
        if let Some(head) = self.loop_heads.get_mut(&offset) {
            let before = head.clone();
            head.merge(&state, Value::widened);
            self.has_changed_loop |= *head != before;
        }
        Ok(())
    }
}

impl Label {
    fn new(height: usize, arity: usize) -> Self {
        Label {
            loop_at: None,
            height,
            arity,
            arrived: None,
            otherwise: None,
            thrown: None,
            catches: Vec::new(),
        }
    }
}
