//! What the analysis needs to know of an architecture and its calling convention.

use super::ops::{Instruction, Location, Register, Registers, low_bytes, sign_extend};
use super::quirks::Quirks;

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

    /// The registers that hold the same after a call as before it, by the calling convention.
    pub fn kept_by_calls(&self) -> Registers {
        let kept = self.callee_saved.with(self.stack_pointer.into());
        match self.global_pointer {
            Some((register, _)) => kept.with(register.into()),
            None => kept,
        }
    }

    /// The register that has this number in DWARF. Only x86-64 numbers them otherwise than its instructions do.
    pub fn dwarf_register(&self, number: u16) -> Option<Register> {
        /// The numbers that instructions have for the first eight of DWARF's registers.
        const X86_64_NUMBERS: [u8; 8] = [0, 2, 1, 3, 6, 7, 5, 4];
        let is_x86_64 = self.link.is_none() && self.word == 8;
        let mut number = u8::try_from(number).ok()?;
        if is_x86_64 && let Some(&own) = X86_64_NUMBERS.get(usize::from(number)) {
            number = own;
        }
        (number < self.registers).then_some(Register(number))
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
