//! The operations that instructions are decoded into, and what the analysis needs to know of an architecture.
//!
//! This is all that a decoder and the interpreter share.

use super::quirks::Quirks;

/// A register, by a number below [`REGISTERS`] that the decoder chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(pub u8);

/// The most registers that an architecture has, with the two scratch ones.
pub const REGISTERS: usize = 35;
/// A register for a decoder's own use within one instruction.
pub const SCRATCH: Register = Register(33);
/// A second one.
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

    pub const fn and(self, other: Registers) -> Self {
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

/// Decodes the instruction at the start of some bytes into an empty [`Instruction`]. `None` if it is unknown or cut off.
pub type Decode = fn(&[u8], Location, &mut Instruction) -> Option<()>;

/// An architecture, with its calling convention.
pub struct Machine {
    pub decode: Decode,
    /// Instructions start at multiples of this many bytes.
    pub alignment: u8,
    /// The offset of the first bytes in some code that look like a direct call or a tail call. It may be wrong.
    pub find_call: fn(&[u8]) -> Option<usize>,
    /// The bytes in a register and in a pointer.
    pub word: u8,
    /// How many registers there are, without the scratch ones.
    pub registers: u8,
    pub stack_pointer: Register,
    /// The register that a call puts the return address in. With none, a call pushes it.
    pub link: Option<Register>,
    /// The registers that a function must keep, without the stack pointer.
    pub callee_saved: Registers,
    /// The registers that pass arguments, in order.
    pub arguments: &'static [Register],
    /// The bytes below the stack pointer that a function may use without moving it.
    pub red_zone: u32,
    /// A register that always holds the value of the named symbol.
    pub global_pointer: Option<(Register, &'static str)>,
    /// The low bits of a pointer to code that are the [`Location::mode`], and no part of the address.
    pub mode_bits: u64,
    pub quirks: Quirks,
}

impl Machine {
    pub fn all_registers(&self) -> Registers {
        Registers::span(0, self.registers - 1)
    }

    /// Cuts a number to the width of a register.
    pub fn wrap(&self, value: u64) -> u64 {
        low_bytes(value, self.word)
    }

    pub fn signed(&self, value: u64) -> i64 {
        sign_extend(value, 8 * u32::from(self.word))
    }

    /// Where a pointer to code leads.
    pub fn location(&self, pointer: u64) -> Location {
        // A call can reach more code than a pointer in registers can.
        let address = match self.quirks.code_shift {
            0 => self.wrap(pointer),
            shift => pointer << shift,
        };
        Location {
            address: address & !self.mode_bits,
            mode: (pointer & self.mode_bits) as u16,
        }
    }

    pub fn pointer(&self, location: Location) -> u64 {
        location.address >> self.quirks.code_shift | u64::from(location.mode) & self.mode_bits
    }

    /// The target of a direct call or jump, without the bits that a decoder's arithmetic may have left above it.
    pub fn normal(&self, pointer: u64) -> u64 {
        self.pointer(self.location(pointer))
    }

    /// The bytes that a call pushes.
    pub fn pushed_by_call(&self) -> i32 {
        match self.link {
            Some(_) => 0,
            None => (self.word + self.quirks.extra_return_bytes).into(),
        }
    }

    /// All registers whose arguments are traced, with the made-up ones.
    pub fn traced_arguments(&self) -> impl Iterator<Item = Register> + use<> {
        let on_stack = self.quirks.stack_arguments;
        on_stack.iter().chain(self.arguments).copied()
    }

    pub fn is_argument(&self, register: Register) -> bool {
        self.traced_arguments().any(|argument| argument == register)
    }
}

pub fn low_bytes(value: u64, bytes: u8) -> u64 {
    value & u64::MAX >> (64 - 8 * u32::from(bytes))
}

/// Reads the low `bits` of a value as a signed number.
pub fn sign_extend(value: impl Into<u64>, bits: u32) -> i64 {
    (value.into() << (64 - bits)) as i64 >> (64 - bits)
}
