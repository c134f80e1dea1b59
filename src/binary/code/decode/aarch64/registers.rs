//! AArch64's registers. Number 31 is the stack pointer in some fields, and zero in the others.

use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{Operand, Register, SCRATCH_2};

pub const LR: Register = Register(30);
pub const SP: Register = Register(31);

/// The input in the field that starts at bit `low`, where 31 is zero.
pub fn source(bits: Bits, low: u32) -> Operand {
    match bits.register(low + 4, low) {
        SP => Operand::Constant(0),
        register => register.into(),
    }
}

/// The output in the field that starts at bit `low`, where 31 discards the result.
pub fn destination(bits: Bits, low: u32) -> Register {
    match bits.register(low + 4, low) {
        SP => SCRATCH_2,
        register => register,
    }
}
