//! The ways in which a few architectures differ from the machine that the analysis takes for granted.

use super::ops::Register;

/// What is unusual about a [`super::machine::Machine`].
#[derive(Clone, Copy)]
pub struct Quirks {
    /// A function may take its arguments off the stack as it returns, as `ret $4` does on i386.
    pub callee_may_pop: bool,
    /// Where the convention passes all arguments on the stack, made-up registers that name the first few.
    pub stack_arguments: &'static [Register],
    /// The processor itself gives the caller its registers back, as Xtensa's windows do.
    pub has_windows: bool,
    /// Literals lie between the functions and zeros pad the code, and no symbols mark either.
    pub has_unmarked_data: bool,
    /// A register holds one byte, and a word takes an even one and the next. See `halves.rs`.
    ///
    /// Such a machine keeps its code apart from its RAM. A load of a byte is from RAM, and one of a word from the code.
    pub has_byte_registers: bool,
    /// A pointer to code is its address, shifted right by this.
    pub code_shift: u8,
    /// The bytes that a call pushes beyond a word.
    pub extra_return_bytes: u8,
    /// A register that holds 0 whenever a function is entered or returns.
    pub zero: Option<Register>,
    /// The address at which the stack pointer also lies in memory.
    pub stack_pointer_port: Option<u64>,
}

impl Quirks {
    pub const NONE: Quirks = Quirks {
        callee_may_pop: false,
        stack_arguments: &[],
        has_windows: false,
        has_unmarked_data: false,
        has_byte_registers: false,
        code_shift: 0,
        extra_return_bytes: 0,
        zero: None,
        stack_pointer_port: None,
    };
}
