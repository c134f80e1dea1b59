//! The A32 instructions that compute.

use crate::binary::code::decode::arm::common::{LR, PC, read};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{Flow, Instruction, Operand, Operator, SCRATCH, ZeroTest};

/// The operations of data processing, by bits 24 to 21.
const AND: u32 = 0;
const SUB: u32 = 2;
const RSB: u32 = 3;
const ADD: u32 = 4;
const TST: u32 = 8;
const CMP: u32 = 10;
const CMN: u32 = 11;
pub const ORR: u32 = 12;
const MOV: u32 = 13;
pub const BIC: u32 = 14;
const MVN: u32 = 15;

/// The manual's `A32ExpandImm`.
pub fn immediate(bits: Bits) -> u32 {
    bits.field(7, 0).rotate_right(2 * bits.field(11, 8))
}

/// The register in the lowest bits, with its shift. If it has one, the result is in [`SCRATCH`].
pub fn shifted(bits: Bits, pc: u64, out: &mut Instruction) -> Operand {
    const LSL: u32 = 0;
    const LSR: u32 = 1;
    let from = read(bits.register(3, 0), pc);
    let amount = bits.unsigned(11, 7);
    let operator = match bits.field(6, 5) {
        // The amount is in a register.
        _ if bits.has(4) => Operator::Other,
        LSL if amount == 0 => return from,
        LSL => Operator::ShiftLeft,
        LSR if amount != 0 => Operator::ShiftRight,
        _ => Operator::Other,
    };
    out.compute(SCRATCH, operator, from, amount);
    SCRATCH.into()
}

pub fn data(bits: Bits, pc: u64, out: &mut Instruction) {
    let opcode = bits.field(24, 21);
    let left = read(bits.register(19, 16), pc);
    let right = if bits.has(25) {
        u64::from(immediate(bits)).into()
    } else {
        shifted(bits, pc, out)
    };
    let sets_flags = bits.has(20);
    if sets_flags {
        match opcode {
            SUB | CMP => out.compare(left, right, 4),
            _ => out.forget_flags(),
        }
    }
    if (TST..=CMN).contains(&opcode) {
        return;
    }
    let mut to = bits.register(15, 12);
    if to == PC {
        to = SCRATCH;
        out.flow = match right {
            // It returns from an exception.
            _ if sets_flags => Flow::Return(SCRATCH.into()),
            Operand::Register(LR) if opcode == MOV => Flow::Return(LR.into()),
            _ => Flow::Jump(SCRATCH.into()),
        };
    } else if sets_flags && opcode != SUB {
        out.zero_test = Some(ZeroTest::SetsFlags(to, 4));
    }
    match opcode {
        AND => out.compute(to, Operator::And, left, right),
        SUB => out.compute(to, Operator::Subtract, left, right),
        RSB => out.compute(to, Operator::Subtract, right, left),
        ADD => out.add(to, left, right),
        ORR => out.compute(to, Operator::Or, left, right),
        // `mov r0, r0` is how older assemblers write `nop`.
        MOV if right == to.into() => {}
        MOV => out.copy(to, right),
        BIC => {
            out.compute(SCRATCH, Operator::Subtract, -1_i64, right);
            out.compute(to, Operator::And, left, SCRATCH);
        }
        MVN => out.compute(to, Operator::Subtract, -1_i64, right),
        _ => out.compute(to, Operator::Other, left, right),
    }
}

pub fn multiply(bits: Bits, out: &mut Instruction) {
    const MUL: u32 = 0;
    const MLA: u32 = 1;
    const MLS: u32 = 3;
    let (to, extra) = (bits.register(19, 16), bits.register(15, 12));
    let (left, right) = (bits.register(3, 0), bits.register(11, 8));
    match bits.field(23, 21) {
        MUL => out.compute(to, Operator::Multiply, left, right),
        MLA => {
            out.compute(SCRATCH, Operator::Multiply, left, right);
            out.add(to, SCRATCH, extra);
        }
        MLS => out.compute(to, Operator::Other, extra, left),
        _ => {
            out.forget(to);
            out.forget(extra);
        }
    }
    if bits.has(20) {
        out.forget_flags();
    }
}

/// `smulbb` and its kin, which multiply halves.
pub fn multiply_halves(bits: Bits, out: &mut Instruction) {
    const SMLAL: u32 = 0b10;
    let (to, extra) = (bits.register(19, 16), bits.register(15, 12));
    out.compute(to, Operator::Other, extra, Operand::Unknown);
    if bits.field(22, 21) == SMLAL {
        out.forget(extra);
    }
}

/// Extensions, fields of bits, parallel arithmetic, signed multiplication and division.
pub fn media(bits: Bits, out: &mut Instruction) -> Option<()> {
    const SMLALD: u32 = 0b10100;
    const USAD8: u32 = 0b11000;
    const UDF: u32 = 0b11111;
    let (first, to, from) = (
        bits.register(19, 16),
        bits.register(15, 12),
        bits.register(3, 0),
    );
    let lowest = bits.unsigned(11, 7);
    let ones = (2_i64 << bits.field(20, 16)) - 1;
    match (bits.field(24, 20), bits.field(7, 5)) {
        // `uxtb` and its kin with no rotation, and with a first register `uxtab`.
        (0b01010 | 0b01011 | 0b01110 | 0b01111, 0b011) if bits.field(11, 10) == 0 => {
            let bytes = if bits.has(20) { 2 } else { 1 };
            out.extend(SCRATCH, from, bytes, !bits.has(22));
            out.add(to, SCRATCH, read(first, 0));
        }
        (0..=0b01111, _) => out.compute(to, Operator::Other, first, from),
        (SMLALD, _) => {
            out.forget(first);
            out.forget(to);
        }
        (0b10000..=USAD8, _) => out.forget(first),
        // `sbfx`.
        (0b11010 | 0b11011, 0b010 | 0b110) => out.compute(to, Operator::Other, from, from),
        // `bfc`.
        (0b11100 | 0b11101, 0b000 | 0b100) if from == PC => {
            out.compute(to, Operator::And, to, !(ones >> lowest << lowest))
        }
        (0b11100 | 0b11101, 0b000 | 0b100) => out.compute(to, Operator::Other, to, from),
        // `ubfx`.
        (0b11110 | 0b11111, 0b010 | 0b110) => {
            out.compute(to, Operator::ShiftRight, from, lowest);
            out.compute(to, Operator::And, to, ones);
        }
        (UDF, 0b111) => out.flow = Flow::Stop,
        _ => return None,
    }
    Some(())
}
