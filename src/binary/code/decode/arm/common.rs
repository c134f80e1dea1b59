//! What the encodings of 32-bit Arm share.

use crate::binary::code::ops::{
    Condition, Flow, Instruction, Location, Op, Operand, Operator, Register, Registers, SCRATCH,
    SCRATCH_2, memory,
};

pub const SP: Register = Register(13);
pub const LR: Register = Register(14);
pub const PC: Register = Register(15);
/// The bit of a pointer to code, and of a mode, that marks Thumb.
pub const THUMB: u16 = 1;
/// In a mode: the path has passed the fork for a pair of opposite conditions.
pub const DECIDED: u16 = 2;
/// In a mode: the even one of those conditions holds.
pub const EVEN_HOLDS: u16 = 4;
/// The code of the condition that always holds.
pub const ALWAYS: u32 = 0b1110;

pub fn sets_flags(instruction: &Instruction) -> bool {
    let mut ops = instruction.ops.iter();
    ops.any(|op| matches!(op, Op::Compare(..) | Op::ForgetFlags))
}

pub fn condition(code: u32) -> Condition {
    match code {
        0b0000 => Condition::Equal,
        0b0001 => Condition::NotEqual,
        0b0010 => Condition::AboveOrEqual,
        0b0011 => Condition::Below,
        0b1000 => Condition::Above,
        0b1001 => Condition::BelowOrEqual,
        0b1010 => Condition::GreaterOrEqual,
        0b1011 => Condition::Less,
        0b1100 => Condition::Greater,
        0b1101 => Condition::LessOrEqual,
        _ => Condition::Other,
    }
}

/// A register as an input, where the program counter reads as `pc`.
pub fn read(register: Register, pc: u64) -> Operand {
    if register == PC {
        pc.into()
    } else {
        register.into()
    }
}

/// The Thumb code at an offset from `pc`.
pub fn relative(pc: u64, offset: i64) -> Location {
    Location {
        address: pc.wrapping_add_signed(offset) & u64::from(u32::MAX),
        mode: THUMB,
    }
}

/// The pointer to the Thumb code at an offset from `pc`.
pub fn thumb_pointer(pc: u64, offset: i64) -> Operand {
    (relative(pc, offset).address | u64::from(THUMB)).into()
}

/// Makes a pointer to Thumb code of `target`, whatever its lowest bit is.
pub fn stay_in_thumb(target: Register, out: &mut Instruction) -> Operand {
    out.compute(SCRATCH, Operator::Or, target, u64::from(THUMB));
    SCRATCH.into()
}

/// `movt`.
pub fn move_top(to: Register, top: i64, out: &mut Instruction) {
    out.extend(to, to, 2, false);
    out.compute(to, Operator::Or, to, top << 16);
}

/// A load or a store of several registers.
pub struct Multiple {
    pub base: Register,
    pub list: Registers,
    pub is_load: bool,
    /// The registers lie below the base, as for `push`.
    pub is_descending: bool,
    /// They start one word higher than usual, as for A32's `ldmib` and `stmda`.
    pub skips_word: bool,
    pub writes_back: bool,
}

impl Multiple {
    pub fn lift(&self, out: &mut Instruction) {
        let bytes = 4 * i64::from(self.list.0.count_ones());
        let mut offset = if self.is_descending { -bytes } else { 0 };
        if self.skips_word {
            offset += 4;
        }
        out.copy(SCRATCH, self.base);
        let mut new_stack_pointer = None;
        for register in self.list.iter() {
            let place = memory(SCRATCH, offset, 4);
            if !self.is_load {
                out.store(place, register);
            } else if register == PC {
                out.load(SCRATCH_2, place);
                out.flow = Flow::Return(SCRATCH_2.into());
            } else if register == SP {
                new_stack_pointer = Some(place);
            } else {
                out.load(register, place);
            }
            offset += 4;
        }
        // It frees the words that the other registers are loaded from.
        if let Some(place) = new_stack_pointer {
            out.load(SP, place);
        }
        if self.writes_back && !(self.is_load && self.list.contains(self.base)) {
            out.add(
                self.base,
                SCRATCH,
                if self.is_descending { -bytes } else { bytes },
            );
        }
    }
}

/// A call of the system or of a debugger, which takes arguments and gives results as a function does.
pub fn system_call(out: &mut Instruction) {
    for register in Registers::span(0, 3).iter() {
        out.leak(register);
        out.forget(register);
    }
    out.store(memory(Operand::Unknown, 0, 4), Operand::Unknown);
    out.forget_flags();
}
