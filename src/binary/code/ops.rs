//! The operations that instructions are decoded into.
//!
//! These and a [`super::machine::Machine`] are all that a decoder and the interpreter share.

/// A register, by a number below [`REGISTERS`] that the decoder chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u8);

/// The most registers that an architecture has, with the two scratch ones.
pub const REGISTERS: usize = 35;
/// A register for a decoder's own use within one instruction.
pub const SCRATCH: Register = Register(33);
/// A second register like [`SCRATCH`].
pub const SCRATCH_2: Register = Register(34);

impl Register {
    pub fn is_scratch(self) -> bool {
        self >= SCRATCH
    }
}

/// A set of registers, other than the scratch ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(pub u64);

impl From<Register> for Registers {
    fn from(register: Register) -> Self {
        Registers(1 << register.0)
    }
}

impl Registers {
    /// The registers from `first` to `last`.
    pub const fn span(first: u8, last: u8) -> Self {
        Registers((u64::MAX >> (63 - last)) & (u64::MAX << first))
    }

    /// These and those of `other`.
    pub const fn with(self, other: Registers) -> Self {
        Registers(self.0 | other.0)
    }

    /// Those that are in `other` too.
    pub fn within(self, other: Registers) -> Self {
        Registers(self.0 & other.0)
    }

    pub fn without(self, other: Registers) -> Self {
        Registers(self.0 & !other.0)
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    pub fn includes(self, other: Registers) -> bool {
        self.0 & other.0 == other.0
    }

    /// The registers, lowest first.
    pub fn iter(self) -> impl Iterator<Item = Register> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| Register(rest.trailing_zeros() as u8));
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }
}

/// An input of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Constant(u64),
    Unknown,
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Operand::Register(register)
    }
}

impl From<u64> for Operand {
    fn from(constant: u64) -> Self {
        Operand::Constant(constant)
    }
}

impl From<i64> for Operand {
    fn from(constant: i64) -> Self {
        Operand::Constant(constant as u64)
    }
}

/// What [`Op::Compute`] does with its two inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    /// An index register is always shifted, if only by 0. That tells it from a pointer.
    ShiftLeft,
    ShiftRight,
    /// Keeps as many low bytes as the second input says.
    ZeroExtend,
    SignExtend,
    /// One of the two, by a condition.
    Either,
    /// The word of a low and a high byte, on a machine whose registers hold one each.
    Pair,
    /// One byte of the first input, from which [`Operator::Pair`] can make it again.
    LowByte,
    HighByte,
    /// Adds a constant to one register of such a machine, which may hold either half of a word.
    AddToByte,
    /// Anything else. The inputs are still given, since a pointer into the frame may pass through.
    Other,
}

impl Operator {
    /// The result for two known numbers, if the operator is one of plain arithmetic. It is not cut to a register's width.
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let is_width = (1..=8).contains(&right);
        match self {
            Operator::Add => Some(left.wrapping_add(right)),
            Operator::Subtract => Some(left.wrapping_sub(right)),
            Operator::Multiply => Some(left.wrapping_mul(right)),
            Operator::And => Some(left & right),
            Operator::Or => Some(left | right),
            Operator::ShiftLeft => left.checked_shl(u32::try_from(right).ok()?),
            Operator::ShiftRight => left.checked_shr(u32::try_from(right).ok()?),
            Operator::ZeroExtend if is_width => Some(low_bytes(left, right as u8)),
            Operator::SignExtend if is_width => Some(sign_extend(left, 8 * right as u32) as u64),
            _ => None,
        }
    }
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub base: Operand,
    pub offset: i64,
    pub bytes: u16,
}

/// How the inputs of the latest [`Op::Compare`] relate when a branch is taken.
///
/// As on x86, below and above are of unsigned numbers, and less and greater of signed ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Other,
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Condition::Equal => Condition::NotEqual,
            Condition::NotEqual => Condition::Equal,
            Condition::Below => Condition::AboveOrEqual,
            Condition::BelowOrEqual => Condition::Above,
            Condition::Above => Condition::BelowOrEqual,
            Condition::AboveOrEqual => Condition::Below,
            Condition::Less => Condition::GreaterOrEqual,
            Condition::LessOrEqual => Condition::Greater,
            Condition::Greater => Condition::LessOrEqual,
            Condition::GreaterOrEqual => Condition::Less,
            Condition::Other => Condition::Other,
        }
    }

    /// The same condition, with the inputs swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Condition::Below => Condition::Above,
            Condition::BelowOrEqual => Condition::AboveOrEqual,
            Condition::Above => Condition::Below,
            Condition::AboveOrEqual => Condition::BelowOrEqual,
            Condition::Less => Condition::Greater,
            Condition::LessOrEqual => Condition::GreaterOrEqual,
            Condition::Greater => Condition::Less,
            Condition::GreaterOrEqual => Condition::LessOrEqual,
            Condition::Equal | Condition::NotEqual | Condition::Other => self,
        }
    }
}

/// One effect of an instruction on registers, memory or flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Copy(Register, Operand),
    Compute(Register, Operator, Operand, Operand),
    /// A load of less than a word is extended with zeros.
    Load(Register, Access),
    Store(Access, Operand),
    /// Compares the given number of low bytes.
    Compare(Operand, Operand, u8),
    ForgetFlags,
    /// A value goes where the analysis cannot see it, such as a vector register.
    Leak(Operand),
}

/// An address of code, with the state that a decoder needs there, such as the instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub address: u64,
    pub mode: u16,
}

impl Location {
    /// A location of an architecture that has only one mode.
    pub fn at(address: u64) -> Self {
        Location { address, mode: 0 }
    }

    /// A later location in the same mode.
    pub fn moved(self, bytes: u64) -> Self {
        Location {
            address: self.address.wrapping_add(bytes),
            ..self
        }
    }
}

/// Where control goes after an instruction's operations. An operand is a pointer to code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To the location, or else to the next instruction.
    Branch(Condition, Location),
    Jump(Operand),
    /// A jump in the form that returns have. It is one only if it goes to the return address.
    Return(Operand),
    /// The return address goes into the register, or with none onto the stack.
    Call(Operand, Option<Register>),
    /// A trap that nothing comes back from, or a return from an exception.
    Stop,
}

/// A test for zero that the operations and the flow leave out, since it sets no limit to an index.
///
/// The number is how many low bytes of the register are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZeroTest {
    /// The flags tell whether the register is zero once the operations have run.
    SetsFlags(Register, u8),
    /// The branch is taken if the register compares so with zero.
    BranchesIf(Condition, Register, u8),
}

impl ZeroTest {
    pub fn branch(if_not_zero: bool, register: Register, bytes: u8) -> Self {
        let condition = if if_not_zero {
            Condition::NotEqual
        } else {
            Condition::Equal
        };
        ZeroTest::BranchesIf(condition, register, bytes)
    }
}

/// A decoded instruction. One is used again and again, so that decoding allocates nothing.
#[derive(Debug)]
pub struct Instruction {
    pub ops: Vec<Op>,
    pub flow: Flow,
    pub next: Location,
    pub zero_test: Option<ZeroTest>,
    /// The processor repeats the code from `next` up to this address, with no branch at its end.
    pub loop_end: Option<u64>,
}

impl Default for Instruction {
    fn default() -> Self {
        Instruction {
            ops: Vec::new(),
            flow: Flow::Next,
            next: Location::at(0),
            zero_test: None,
            loop_end: None,
        }
    }
}

impl Instruction {
    /// Whether it does nothing, as padding does.
    pub fn is_idle(&self) -> bool {
        self.ops.is_empty() && self.flow == Flow::Next
    }

    pub fn writes(&self, register: Register) -> bool {
        self.ops.iter().any(|op| match *op {
            Op::Copy(to, _) | Op::Compute(to, ..) | Op::Load(to, _) => to == register,
            _ => false,
        })
    }

    pub fn copy(&mut self, to: Register, from: impl Into<Operand>) {
        self.ops.push(Op::Copy(to, from.into()));
    }

    pub fn forget(&mut self, register: Register) {
        self.copy(register, Operand::Unknown);
    }

    pub fn compute(
        &mut self,
        to: Register,
        operator: Operator,
        left: impl Into<Operand>,
        right: impl Into<Operand>,
    ) {
        self.ops
            .push(Op::Compute(to, operator, left.into(), right.into()));
    }

    pub fn add(&mut self, to: Register, left: impl Into<Operand>, right: impl Into<Operand>) {
        self.compute(to, Operator::Add, left, right);
    }

    /// Extends the low `bytes` of `from` to a whole register.
    pub fn extend(&mut self, to: Register, from: impl Into<Operand>, bytes: u16, is_signed: bool) {
        let operator = if is_signed {
            Operator::SignExtend
        } else {
            Operator::ZeroExtend
        };
        self.compute(to, operator, from, u64::from(bytes));
    }

    /// Puts `base + (index << shift)` into [`SCRATCH`].
    pub fn index(&mut self, base: impl Into<Operand>, index: impl Into<Operand>, shift: u32) {
        self.compute(SCRATCH, Operator::ShiftLeft, index, u64::from(shift));
        self.add(SCRATCH, base, SCRATCH);
    }

    pub fn load(&mut self, to: Register, from: Access) {
        self.ops.push(Op::Load(to, from));
    }

    pub fn store(&mut self, to: Access, value: impl Into<Operand>) {
        self.ops.push(Op::Store(to, value.into()));
    }

    /// Stores something of unknown length at `base`, which is treated as a store with an unknown index.
    pub fn store_unknown_extent(&mut self, base: impl Into<Operand>) {
        self.compute(SCRATCH, Operator::Other, base, Operand::Unknown);
        self.store(memory(SCRATCH, 0, 1), Operand::Unknown);
    }

    pub fn compare(&mut self, left: impl Into<Operand>, right: impl Into<Operand>, bytes: u8) {
        self.ops.push(Op::Compare(left.into(), right.into(), bytes));
    }

    pub fn forget_flags(&mut self) {
        self.ops.push(Op::ForgetFlags);
    }

    pub fn leak(&mut self, value: impl Into<Operand>) {
        self.ops.push(Op::Leak(value.into()));
    }
}

/// The `bytes` bytes at `base + offset`.
pub fn memory(base: impl Into<Operand>, offset: i64, bytes: u16) -> Access {
    Access {
        base: base.into(),
        offset,
        bytes,
    }
}

/// The low `bytes` of a value, extended with zeros.
pub fn low_bytes(value: u64, bytes: u8) -> u64 {
    value & u64::MAX >> (64 - 8 * u32::from(bytes))
}

/// Reads the low `bits` of a value as a signed number.
pub fn sign_extend(value: impl Into<u64>, bits: u32) -> i64 {
    (value.into() << (64 - bits)) as i64 >> (64 - bits)
}
