//! The A32 instructions that load and store general registers.

use super::arithmetic::shifted;
use crate::binary::code::decode::arm::common::{LR, Multiple, PC, SP, read};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{
    Access, Flow, Instruction, Operand, Operator, Register, Registers, SCRATCH, SCRATCH_2, memory,
};

/// Where a transfer starts, and what becomes of its base.
struct Addressing {
    start: Access,
    /// The base gets the value that is in [`SCRATCH`].
    written_back: Option<Register>,
}

impl Addressing {
    fn new(bits: Bits, pc: u64, offset: Operand, bytes: u16, out: &mut Instruction) -> Self {
        let register = bits.register(19, 16);
        let base = read(register, pc);
        let is_indexed = bits.has(24);
        let written_back = (!is_indexed || bits.has(21)).then_some(register);
        let operator = if bits.has(23) {
            Operator::Add
        } else {
            Operator::Subtract
        };
        let start = match offset {
            _ if !is_indexed => memory(base, 0, bytes),
            Operand::Constant(offset) if bits.has(23) => memory(base, offset as i64, bytes),
            Operand::Constant(offset) => memory(base, -(offset as i64), bytes),
            _ => memory(SCRATCH, 0, bytes),
        };
        if let Operand::Register(index) = offset
            && index != SCRATCH
            && operator == Operator::Add
        {
            out.index(base, index, 0);
        } else if written_back.is_some() || start.base == SCRATCH.into() {
            out.compute(SCRATCH, operator, base, offset);
        }
        Addressing {
            start,
            written_back,
        }
    }

    fn write_back(&self, out: &mut Instruction) {
        if let Some(base) = self.written_back {
            out.copy(base, SCRATCH);
        }
    }
}

/// `ldr`, `str`, `ldrb` and `strb`.
pub fn single(bits: Bits, pc: u64, out: &mut Instruction) {
    let offset = if bits.has(25) {
        shifted(bits, pc, out)
    } else {
        bits.unsigned(11, 0).into()
    };
    let bytes = if bits.has(22) { 1 } else { 4 };
    let addressing = Addressing::new(bits, pc, offset, bytes, out);
    let register = bits.register(15, 12);
    if !bits.has(20) {
        out.store(addressing.start, read(register, pc));
    } else if register != PC {
        out.load(register, addressing.start);
    } else {
        out.load(SCRATCH_2, addressing.start);
        out.flow = if bits.register(19, 16) == SP {
            Flow::Return(SCRATCH_2.into())
        } else {
            Flow::Jump(SCRATCH_2.into())
        };
    }
    addressing.write_back(out);
}

/// The transfers of halfwords, of signed bytes and of pairs.
pub fn extra(bits: Bits, pc: u64, out: &mut Instruction) {
    let offset = if bits.has(22) {
        bits.joined(&[(11, 8), (3, 0)]).into()
    } else {
        bits.register(3, 0).into()
    };
    let register = bits.register(15, 12);
    let is_pair = !bits.has(20) && bits.has(6);
    let bytes = match (is_pair, bits.has(5)) {
        (true, _) => 4,
        (false, true) => 2,
        (false, false) => 1,
    };
    let addressing = Addressing::new(bits, pc, offset, bytes, out);
    let first = addressing.start;
    let second = memory(first.base, first.offset + 4, 4);
    let partner = Register(register.0 | 1);
    if is_pair && bits.has(5) {
        out.store(first, register);
        out.store(second, partner);
    } else if is_pair {
        // The first register may be the base.
        out.load(SCRATCH_2, first);
        out.load(partner, second);
        out.copy(register, SCRATCH_2);
    } else if bits.has(20) {
        out.load(register, first);
        if bits.has(6) {
            out.extend(register, register, bytes, true);
        }
    } else {
        out.store(first, register);
    }
    addressing.write_back(out);
}

/// `swp`, `ldrex`, `strex`, and the forms that acquire and release.
pub fn exclusive(bits: Bits, out: &mut Instruction) {
    const PAIR: u32 = 0b01;
    let (register, stored) = (bits.register(15, 12), bits.register(3, 0));
    let is_swap = !bits.has(23);
    let bytes = match bits.field(22, 21) {
        0b00 => 4,
        PAIR => 8,
        0b10 => 1,
        _ => 2,
    };
    if !bits.has(20) {
        out.leak(stored);
        out.store(memory(bits.register(19, 16), 0, bytes), Operand::Unknown);
    } else if bits.field(22, 21) == PAIR {
        out.forget(Register(register.0 | 1));
    }
    // A plain store that releases gives no result.
    if bits.has(20) || is_swap || bits.has(9) {
        out.forget(register);
    }
}

/// `ldm`, `stm`, `push` and `pop`.
pub fn multiple(bits: Bits, out: &mut Instruction) {
    let list = Registers(bits.field(15, 0).into());
    let is_load = bits.has(20);
    let is_descending = !bits.has(23);
    Multiple {
        base: bits.register(19, 16),
        list,
        is_load,
        is_descending,
        skips_word: bits.has(24) != is_descending,
        writes_back: bits.has(21),
    }
    .lift(out);
    if bits.has(22) && is_load && !list.contains(PC) {
        // It loads the registers of user mode, which this mode may or may not share.
        for register in list.within(Registers::span(8, LR.0)).iter() {
            out.forget(register);
        }
    }
}
