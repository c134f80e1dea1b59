//! What the long and the compressed instructions of RISC-V share.

use crate::binary::code::ops::{
    Flow, Instruction, Operand, Register, Registers, SCRATCH_2, memory,
};

pub const ZERO: Register = Register(0);
pub const RA: Register = Register(1);
pub const SP: Register = Register(2);
pub const A0: Register = Register(10);
pub const A1: Register = Register(11);

pub fn source(register: Register) -> Operand {
    if register == ZERO {
        Operand::Constant(0)
    } else {
        register.into()
    }
}

pub fn destination(register: Register) -> Register {
    if register == ZERO {
        SCRATCH_2
    } else {
        register
    }
}

pub fn jump_and_link(target: Operand, link: Register) -> Flow {
    match link {
        ZERO if target == Operand::Register(RA) => Flow::Return(target),
        ZERO => Flow::Jump(target),
        _ => Flow::Call(target, Some(link)),
    }
}

/// A call of the system or of a debugger, which takes arguments and gives results as a function does.
pub fn system_call(out: &mut Instruction) {
    for register in Registers::span(10, 17).iter() {
        out.leak(register);
    }
    out.forget(A0);
    out.forget(A1);
    out.store(memory(Operand::Unknown, 0, 1), Operand::Unknown);
}
