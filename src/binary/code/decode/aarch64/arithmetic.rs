//! AArch64's instructions that compute in general registers.

use super::registers::{destination, source};
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{
    Instruction, Operand, Operator, Register, SCRATCH, SCRATCH_2, ZeroTest,
};

/// The logical operations, by bits 30 and 29.
const ORR: u32 = 1;
const EOR: u32 = 2;
const ANDS: u32 = 3;

fn width(bits: Bits) -> u32 {
    if bits.has(31) { 64 } else { 32 }
}

/// Clears the upper half of the result of a 32-bit instruction.
fn narrow(bits: Bits, register: Register, out: &mut Instruction) {
    if !bits.has(31) {
        out.extend(register, register, 4, false);
    }
}

/// The output of an instruction that can write the stack pointer unless it sets the flags.
fn destination_or_sp(bits: Bits, sets_flags: bool) -> Register {
    if sets_flags {
        destination(bits, 0)
    } else {
        bits.register(4, 0)
    }
}

pub fn immediate(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    const ADD_SUBTRACT: u32 = 0b010;
    const ADD_TAG: u32 = 0b011;
    const LOGICAL: u32 = 0b100;
    const MOVE_WIDE: u32 = 0b101;
    const BITFIELD: u32 = 0b110;
    const EXTRACT: u32 = 0b111;
    let to = destination(bits, 0);
    match bits.field(25, 23) {
        ADD_SUBTRACT => {
            let amount = bits.unsigned(21, 10) << (12 * bits.field(22, 22));
            let to = destination_or_sp(bits, bits.has(29));
            add_or_subtract(bits, to, bits.register(9, 5).into(), amount.into(), out);
        }
        ADD_TAG if bits.has(22) => out.forget(to),
        ADD_TAG => out.compute(
            bits.register(4, 0),
            Operator::Other,
            bits.register(9, 5),
            Operand::Unknown,
        ),
        LOGICAL => {
            let to = destination_or_sp(bits, bits.field(30, 29) == ANDS);
            logical(bits, to, bit_mask(bits)?.into(), out);
        }
        MOVE_WIDE => move_wide(bits, to, out)?,
        BITFIELD => bitfield(bits, to, out),
        EXTRACT => out.compute(to, Operator::Other, source(bits, 5), source(bits, 16)),
        // `adr` and `adrp`.
        _ => {
            let offset = bits.joined_signed(&[(23, 5), (30, 29)]);
            let (base, offset) = if bits.has(31) {
                (pc & !0xfff, offset << 12)
            } else {
                (pc, offset)
            };
            out.copy(to, base.wrapping_add_signed(offset));
        }
    }
    Some(())
}

fn add_or_subtract(bits: Bits, to: Register, left: Operand, right: Operand, out: &mut Instruction) {
    let operator = if bits.has(30) {
        Operator::Subtract
    } else {
        Operator::Add
    };
    if bits.has(29) && bits.has(30) {
        out.compare(left, right, (width(bits) / 8) as u8);
    } else if bits.has(29) {
        out.forget_flags();
        out.zero_test = Some(ZeroTest::SetsFlags(to, (width(bits) / 8) as u8));
    }
    out.compute(to, operator, left, right);
    narrow(bits, to, out);
}

fn logical(bits: Bits, to: Register, right: Operand, out: &mut Instruction) {
    let left = source(bits, 5);
    match bits.field(30, 29) {
        ORR if left == Operand::Constant(0) => out.copy(to, right),
        ORR => out.compute(to, Operator::Or, left, right),
        EOR => out.compute(to, Operator::Other, left, right),
        _ => out.compute(to, Operator::And, left, right),
    }
    if bits.field(30, 29) == ANDS {
        out.forget_flags();
    }
    narrow(bits, to, out);
}

/// The manual's `DecodeBitMasks`: a run of ones, rotated within an element that is repeated.
fn bit_mask(bits: Bits) -> Option<u64> {
    let size = 1 << (bits.field(22, 22) << 6 | !bits.field(15, 10) & 0x3f).checked_ilog2()?;
    let ones = u64::MAX >> (63 - bits.field(15, 10) % size);
    let mut repeated = 0;
    for element in 0..64 / size {
        repeated |= ones << (element * size);
    }
    let mask = repeated.rotate_right(bits.field(21, 16) % size);
    Some(mask & u64::MAX >> (64 - width(bits)))
}

fn move_wide(bits: Bits, to: Register, out: &mut Instruction) -> Option<()> {
    const MOVN: u32 = 0;
    const MOVZ: u32 = 2;
    const MOVK: u32 = 3;
    let shift = 16 * bits.field(22, 21);
    let value = bits.unsigned(20, 5) << shift;
    match bits.field(30, 29) {
        MOVN => out.copy(to, !value),
        MOVZ => out.copy(to, value),
        MOVK => {
            out.compute(to, Operator::And, to, !(0xffff_u64 << shift));
            out.compute(to, Operator::Or, to, value);
        }
        _ => return None,
    }
    narrow(bits, to, out);
    Some(())
}

/// The shifts by a constant, the extensions, and the moves of bit fields.
fn bitfield(bits: Bits, to: Register, out: &mut Instruction) {
    const SBFM: u32 = 0;
    const UBFM: u32 = 2;
    let from = source(bits, 5);
    let rotation = bits.field(21, 16);
    let kept = bits.field(15, 10) + 1;
    let is_whole_bytes = matches!(kept, 8 | 16 | 32);
    let is_signed = bits.field(30, 29) == SBFM;
    match bits.field(30, 29) {
        UBFM | SBFM if is_whole_bytes && (!is_signed || rotation == 0 || rotation >= kept) => {
            out.extend(to, from, (kept / 8) as u16, is_signed);
        }
        UBFM => out.compute(to, Operator::And, from, u64::MAX >> (64 - kept)),
        SBFM => return out.compute(to, Operator::Other, from, from),
        _ => return out.compute(to, Operator::Other, to, from),
    }
    if rotation >= kept {
        out.compute(
            to,
            Operator::ShiftLeft,
            to,
            u64::from(width(bits).wrapping_sub(rotation)),
        );
    } else if rotation > 0 {
        out.compute(to, Operator::ShiftRight, to, u64::from(rotation));
    }
    narrow(bits, to, out);
}

pub fn register(bits: Bits, out: &mut Instruction) -> Option<()> {
    const WITH_CARRY: u32 = 0b0000;
    const CONDITIONAL_COMPARE: u32 = 0b0010;
    const SELECT: u32 = 0b0100;
    const FEW_SOURCES: u32 = 0b0110;
    let to = destination(bits, 0);
    let left = source(bits, 5);
    let right = source(bits, 16);
    if !bits.has(28) {
        shifted_or_extended(bits, out);
        return Some(());
    }
    match bits.field(24, 21) {
        WITH_CARRY => {
            out.forget_flags();
            // The other forms only move bits into the flags.
            if bits.field(15, 10) == 0 {
                out.compute(to, Operator::Other, left, right);
            }
        }
        CONDITIONAL_COMPARE => out.forget_flags(),
        SELECT => {
            let is_plain = !bits.has(30) && !bits.has(10);
            out.compute(
                to,
                if is_plain {
                    Operator::Either
                } else {
                    Operator::Other
                },
                left,
                right,
            );
            narrow(bits, to, out);
        }
        FEW_SOURCES => few_sources(bits, out),
        _ if bits.has(24) => multiply(bits, out),
        _ => return None,
    }
    Some(())
}

fn few_sources(bits: Bits, out: &mut Instruction) {
    /// `irg`, which gives a pointer a random tag.
    const INSERT_TAG: Pattern = Pattern::new(0xffe0_fc00, 0x9ac0_1000);
    /// `pacia`, `autia`, `xpaci` and their kin, which are taken to change nothing.
    const SIGNING: Pattern = Pattern::new(0xffff_0000, 0xdac1_0000);
    if bits.is(INSERT_TAG) {
        out.copy(bits.register(4, 0), bits.register(9, 5));
    } else if !bits.is(SIGNING) {
        let right = if bits.has(30) {
            Operand::Unknown
        } else {
            source(bits, 16)
        };
        out.compute(
            destination(bits, 0),
            Operator::Other,
            source(bits, 5),
            right,
        );
        narrow(bits, destination(bits, 0), out);
    }
    if bits.has(29) {
        out.forget_flags();
    }
}

fn multiply(bits: Bits, out: &mut Instruction) {
    const MADD: u32 = 0b000;
    const SMADDL: u32 = 0b001;
    const UMADDL: u32 = 0b101;
    let to = destination(bits, 0);
    let (left, right) = (source(bits, 5), source(bits, 16));
    match bits.field(23, 21) {
        MADD => out.compute(SCRATCH, Operator::Multiply, left, right),
        SMADDL | UMADDL => {
            out.extend(SCRATCH, left, 4, !bits.has(23));
            out.extend(SCRATCH_2, right, 4, !bits.has(23));
            out.compute(SCRATCH, Operator::Multiply, SCRATCH, SCRATCH_2);
        }
        _ => return out.forget(to),
    }
    let operator = if bits.has(15) {
        Operator::Subtract
    } else {
        Operator::Add
    };
    out.compute(to, operator, source(bits, 10), SCRATCH);
    narrow(bits, to, out);
}

fn shifted_or_extended(bits: Bits, out: &mut Instruction) {
    const LSL: u32 = 0;
    const LSR: u32 = 1;
    let is_logical = !bits.has(24);
    if !is_logical && bits.has(21) {
        extend_index(bits, out);
        out.compute(SCRATCH, Operator::ShiftLeft, SCRATCH, bits.unsigned(12, 10));
        let to = destination_or_sp(bits, bits.has(29));
        return add_or_subtract(bits, to, bits.register(9, 5).into(), SCRATCH.into(), out);
    }
    let amount = bits.unsigned(15, 10);
    let mut right = source(bits, 16);
    if amount != 0 {
        let operator = match bits.field(23, 22) {
            LSL => Operator::ShiftLeft,
            LSR if bits.has(31) => Operator::ShiftRight,
            _ => Operator::Other,
        };
        out.compute(SCRATCH, operator, right, amount);
        right = SCRATCH.into();
    }
    if !is_logical {
        return add_or_subtract(bits, destination(bits, 0), source(bits, 5), right, out);
    }
    if bits.has(21) {
        out.compute(SCRATCH, Operator::Subtract, -1_i64, right);
        right = SCRATCH.into();
    }
    logical(bits, destination(bits, 0), right, out);
}

/// Puts the register of bits 20 to 16 into [`SCRATCH`], extended as bits 15 to 13 say.
pub fn extend_index(bits: Bits, out: &mut Instruction) {
    out.extend(
        SCRATCH,
        source(bits, 16),
        1 << bits.field(14, 13),
        bits.has(15),
    );
}
