//! Runs the operations of one instruction on a [`State`]. The loads and the stores are in `transfer.rs`.

use super::halves::{self, Half};
use super::image::Image;
use super::limits::{Difference, LARGEST_FIRST_INDEX, Limit};
use super::machine::Machine;
use super::ops::{Op, Operand, Operator, Register};
use super::results::GapKind;
use super::state::{Cell, Comparison, Identity, NO_IDENTITY, State};
use super::tables::Series;
use super::taken::PointerUses;
use super::value::{StackBase, StackPlace, Value, Values};
use super::vtables::{Origin, Origins};

/// The interpreter of operations, with what it has seen of one function.
pub struct Stepper<'i> {
    pub(super) machine: &'static Machine,
    pub values: Values<'i>,
    /// The lowest offset that the function uses.
    pub lowest: i32,
    /// The lowest stack pointer at which there is a store to an unknown place in the frame.
    pub(super) lowest_blind_store: Option<i32>,
    /// A gap that the latest instruction caused.
    pub gap: Option<GapKind>,
    /// The function only touches the pages below its frame, and keeps nothing there. See [`super::probes`].
    pub is_probe: bool,
    pub pointers: PointerUses,
    /// They are only kept in a program whose virtual calls can be resolved.
    pub origins: Option<Origins>,
    /// In order of their results.
    differences: Vec<Difference>,
    last_identity: Identity,
}

impl<'i> Stepper<'i> {
    pub fn new(image: &'i Image<'i, 'i>) -> Self {
        let has_all_vtables = !image.vtables.is_empty() && !image.is_open();
        Stepper {
            machine: image.machine,
            values: Values::new(image),
            lowest: -image.machine.pushed_by_call(),
            lowest_blind_store: None,
            gap: None,
            is_probe: false,
            pointers: PointerUses::default(),
            origins: has_all_vtables.then(Origins::default),
            differences: Vec::new(),
            last_identity: NO_IDENTITY,
        }
    }

    /// The most stack that the operations so far have used.
    pub fn frame_bytes(&self, is_leaf: bool) -> u64 {
        let mut lowest = self.lowest;
        // Only a function that calls nothing can keep an array in the red zone.
        if is_leaf && let Some(offset) = self.lowest_blind_store {
            lowest = lowest.min(self.floor_below(offset));
        }
        lowest.unsigned_abs().into()
    }

    /// The lowest offset that a function may use while its stack pointer is at `offset`.
    pub(super) fn floor_below(&self, offset: i32) -> i32 {
        // On x86 the red zone may extend a frame. On AArch64 it only takes the place of one.
        if self.machine.link.is_some() && offset < 0 {
            return offset;
        }
        offset - self.machine.red_zone as i32
    }

    pub fn read(&self, state: &State, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => state.get(register),
            Operand::Constant(constant) => Value::Constant(self.machine.wrap(constant)),
            Operand::Unknown => Value::Unknown,
        }
    }

    /// Reads an operand. A register gets an identity if it has none.
    pub(super) fn identify(&mut self, state: &mut State, operand: Operand) -> Cell {
        let Operand::Register(register) = operand else {
            return self.read(state, operand).into();
        };
        self.name(&mut state.registers[usize::from(register.0)])
    }

    /// Gives a cell an identity if it needs one, and returns a copy of it.
    pub(super) fn name(&mut self, cell: &mut Cell) -> Cell {
        let needs_none = matches!(cell.value, Value::Stack(_) | Value::ReturnAddress);
        if cell.shared_bytes == 0 && !needs_none {
            self.last_identity += 1;
            cell.identity = self.last_identity;
            cell.shared_bytes = self.machine.word;
        }
        *cell
    }

    /// Runs an operation of the instruction at `address`.
    pub fn run(&mut self, state: &mut State, op: &Op, address: u64) {
        let base = StackBase::after(address);
        let (to, cell) = match *op {
            Op::Copy(to, from) => (to, self.identify(state, from)),
            Op::Compute(to, operator, left, right) => {
                (to, self.compute(state, operator, left, right, base))
            }
            Op::Load(to, access) => (to, self.load(state, access)),
            Op::Store(access, value) => return self.store(state, access, value),
            Op::Compare(left, right, bytes) => return self.compare(state, left, right, bytes),
            Op::ForgetFlags => {
                state.flags = None;
                return;
            }
            Op::Leak(value) => return self.let_escape(state, value),
        };
        if to == self.machine.stack_pointer {
            return self.move_stack_pointer(state, cell.value, base);
        }
        state.set(to, cell);
        if matches!(cell.value, Value::Constant(_)) && !to.is_scratch() {
            self.note_constant(state, to);
        }
    }

    /// Notes the constant that a register has just been given, since it may point to a function.
    fn note_constant(&mut self, state: &State, register: Register) {
        let cell = if self.machine.quirks.has_byte_registers {
            halves::word_in(state, Register(register.0 & !1))
        } else {
            state.cell(register)
        };
        if let Value::Constant(constant) = cell.value {
            self.pointers.note_made(constant, self.values.image);
        }
    }

    /// Gives the stack pointer a value. If that cannot be followed, there is a gap and it counts from `base`.
    pub fn move_stack_pointer(&mut self, state: &mut State, value: Value, base: StackBase) {
        if let Value::Stack(place) = value {
            return self.place_stack_pointer(state, place);
        }
        self.gap = Some(if value.may_be_stack() {
            GapKind::DynamicAllocation
        } else {
            GapKind::StackPointer
        });
        state.slots.retain(|slot| slot.place.base != base);
        let offset = state.stack_pointer().offset;
        self.place_stack_pointer(state, StackPlace { offset, base });
    }

    pub fn place_stack_pointer(&mut self, state: &mut State, new: StackPlace) {
        let old = state.stack_pointer();
        if new.base == old.base && new.offset > old.offset {
            state.free_below(new);
        }
        self.lowest = self.lowest.min(new.offset);
        state.set_stack_pointer(new);
    }

    /// Narrows the copies of a value, and those of the value that it was subtracted from.
    pub fn assume(&self, state: &mut State, limit: Limit) {
        state.assume(limit);
        let differences = &self.differences;
        if let Ok(index) = differences.binary_search_by_key(&limit.identity, |known| known.result)
            && let Some(limit) = limit.before(&differences[index])
        {
            state.assume(limit);
        }
    }

    fn compare(&mut self, state: &mut State, left: Operand, right: Operand, bytes: u8) {
        let left = self.identify(state, left);
        let right = self.identify(state, right);
        for side in [left, right] {
            if let Value::Constant(constant) = side.value {
                self.pointers.note_used(constant, self.values.image);
            }
        }
        state.flags = Some(Comparison { left, right, bytes });
    }

    /// Notes that a value goes to memory, or where else the analysis may lose sight of it.
    pub(super) fn let_escape(&mut self, state: &mut State, operand: Operand) {
        let value = match operand {
            // Half of a pointer stands for all of it.
            Operand::Register(register) => state.cell(register).value,
            _ => self.read(state, operand),
        };
        state.has_escaped |= value.may_be_stack();
        self.pointers.note_escaped(value, &self.values);
    }

    fn compute(
        &mut self,
        state: &mut State,
        operator: Operator,
        left: Operand,
        right: Operand,
        base: StackBase,
    ) -> Cell {
        match operator {
            Operator::Pair => return self.pair(state, left, right),
            Operator::AddToByte => return self.add_to_byte(state, left, right),
            Operator::LowByte => return self.half(state, left, Half::Low),
            Operator::HighByte => return self.half(state, left, Half::High),
            _ => {}
        }
        if let (Operand::Register(left), Operand::Register(right)) = (left, right)
            && let Some(sum) = sum_of_multiples(operator, state.cell(left), state.cell(right))
        {
            return sum;
        }
        let amount = self.read(state, right);
        let value = self
            .values
            .compute(operator, self.read(state, left), amount, base);
        let Value::Constant(amount) = amount else {
            return value.into();
        };
        let identity = match left {
            Operand::Register(register) => state.cell(register).identity,
            _ => NO_IDENTITY,
        };
        match operator {
            Operator::Add | Operator::Subtract if amount == 0 => self.identify(state, left),
            Operator::Add => self.sum(state, left, self.machine.signed(amount), value),
            Operator::Subtract => {
                let amount = self.machine.signed(amount).wrapping_neg();
                self.sum(state, left, amount, value)
            }
            Operator::ZeroExtend | Operator::SignExtend => {
                self.extended(state, left, amount as u8, value)
            }
            Operator::And if amount == u64::from(u8::MAX) => self.extended(state, left, 1, value),
            Operator::ShiftLeft if matches!(value, Value::Series(_)) => Cell {
                identity: match identity {
                    NO_IDENTITY => self.identify(state, left).identity,
                    known => known,
                },
                ..value.into()
            },
            _ => value.into(),
        }
    }

    /// The cell of a value whose low `bytes` are those of an operand.
    pub(super) fn extended(
        &mut self,
        state: &mut State,
        from: Operand,
        bytes: u8,
        value: Value,
    ) -> Cell {
        let from = self.identify(state, from);
        Cell {
            value,
            shared_bytes: from.shared_bytes.min(bytes),
            ..from
        }
    }

    /// The cell of a value that is an operand plus `amount`.
    fn sum(&mut self, state: &mut State, from: Operand, amount: i64, value: Value) -> Cell {
        let mut cell = Cell::from(value);
        let Operand::Register(register) = from else {
            return cell;
        };
        let old = state.cell(register);
        if let Some(origins) = &self.origins
            && origins.has(old.identity)
        {
            cell = self.with_origin(value, Origin::Sum(old.identity, amount));
        }
        let is_multiple = old.identity != NO_IDENTITY && old.shared_bytes == 0;
        let is_index =
            !(value.may_be_stack() || matches!(value, Value::Constant(_)) || is_multiple);
        if is_index && amount < 0 && amount.unsigned_abs() <= LARGEST_FIRST_INDEX {
            let result = self.name(&mut cell).identity;
            let of = self.identify(state, from);
            let amount = amount.unsigned_abs();
            self.differences.push(Difference { result, of, amount });
        }
        cell
    }

    pub(super) fn with_origin(&mut self, value: Value, origin: Origin) -> Cell {
        let cell = self.name(&mut value.into());
        if let Some(origins) = &mut self.origins {
            origins.insert(cell.identity, origin);
        }
        cell
    }
}

/// The sum or difference of two multiples of one index, which is how compilers multiply by the size of a struct.
fn sum_of_multiples(operator: Operator, left: Cell, right: Cell) -> Option<Cell> {
    let are_related = left.identity != NO_IDENTITY && left.identity == right.identity;
    let has_multiple = left.shared_bytes == 0 || right.shared_bytes == 0;
    if !are_related || !has_multiple || left.value.may_be_stack() || right.value.may_be_stack() {
        return None;
    }
    let mut sum = left.value.series().unwrap_or(Series::UNKNOWN);
    let other = right.value.series().unwrap_or(Series::UNKNOWN);
    match operator {
        _ if sum.last != other.last => return None,
        Operator::Add => {
            sum.first = sum.first.checked_add(other.first)?;
            sum.stride = sum.stride.checked_add(other.stride)?;
        }
        Operator::Subtract => {
            sum.first = sum.first.checked_sub(other.first)?;
            sum.stride = sum.stride.checked_sub(other.stride)?;
        }
        _ => return None,
    }
    (sum.stride > 0).then_some(Cell {
        identity: left.identity,
        ..Value::Series(sum).into()
    })
}
