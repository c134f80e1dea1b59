//! The 16-bit instructions of RISC-V: the extensions C, Zcb and Zcmp.

use super::common::{A0, A1, RA, SP, ZERO, destination, jump_and_link, source, system_call};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{
    Access, Condition, Flow, Instruction, Location, Operand, Operator, Register, ZeroTest, memory,
};

/// What the encodings of `c.fsdsp` mean. Zcmp reuses them, so only the file's attributes tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubles {
    Stores,
    Zcmp,
}

/// The opcodes, as the quadrant and then `funct3`.
const ADDI4SPN: u32 = 0o00;
const FLD: u32 = 0o01;
const LW: u32 = 0o02;
const LD_OR_FLW: u32 = 0o03;
const BYTES_AND_HALVES: u32 = 0o04;
const FSD: u32 = 0o05;
const SW: u32 = 0o06;
const SD_OR_FSW: u32 = 0o07;
const ADDI: u32 = 0o10;
const ADDIW_OR_JAL: u32 = 0o11;
const LI: u32 = 0o12;
const LUI_OR_ADDI16SP: u32 = 0o13;
const ARITHMETIC: u32 = 0o14;
const J: u32 = 0o15;
const BEQZ: u32 = 0o16;
const BNEZ: u32 = 0o17;
const SLLI: u32 = 0o20;
const FLDSP: u32 = 0o21;
const LWSP: u32 = 0o22;
const LDSP_OR_FLWSP: u32 = 0o23;
const JUMP_OR_ADD: u32 = 0o24;
const FSDSP_OR_ZCMP: u32 = 0o25;
const SWSP: u32 = 0o26;
const SDSP_OR_FSWSP: u32 = 0o27;

/// One of the eight registers that a field of three bits names.
fn popular(bits: Bits, low: u32) -> Register {
    Register(8 + bits.register(low + 2, low).0)
}

pub fn decode(
    bits: Bits,
    pc: u64,
    word: u16,
    doubles: Doubles,
    out: &mut Instruction,
) -> Option<()> {
    let is_64 = word == 8;
    let register = bits.register(11, 7);
    let to = destination(register);
    let other = source(bits.register(6, 2));
    let (base, data) = (popular(bits, 7), popular(bits, 2));
    let immediate = bits.joined_signed(&[(12, 12), (6, 2)]);
    let single = || memory(base, 4 * bits.joined(&[(5, 5), (12, 10), (6, 6)]), 4);
    let double = || memory(base, 8 * bits.joined(&[(6, 5), (12, 10)]), 8);
    let single_slot = || memory(SP, 4 * bits.joined(&[(8, 7), (12, 9)]), 4);
    let double_slot = || memory(SP, 8 * bits.joined(&[(9, 7), (12, 10)]), 8);
    match bits.joined(&[(1, 0), (15, 13)]) as u32 {
        ADDI4SPN if bits.0 == 0 => out.flow = Flow::Stop,
        ADDI4SPN => out.add(
            data,
            SP,
            4 * bits.joined(&[(10, 7), (12, 11), (5, 5), (6, 6)]),
        ),
        LW => load_signed(data, single(), out),
        LD_OR_FLW if is_64 => out.load(data, double()),
        LWSP => load_signed(
            to,
            memory(SP, 4 * bits.joined(&[(3, 2), (12, 12), (6, 4)]), 4),
            out,
        ),
        LDSP_OR_FLWSP if is_64 => out.load(
            to,
            memory(SP, 8 * bits.joined(&[(4, 2), (12, 12), (6, 5)]), 8),
        ),
        FLD | LD_OR_FLW | FLDSP | LDSP_OR_FLWSP => {}
        BYTES_AND_HALVES => bytes_and_halves(bits, out)?,
        FSD => out.store(double(), Operand::Unknown),
        SW => out.store(single(), data),
        SD_OR_FSW if is_64 => out.store(double(), data),
        SD_OR_FSW => out.store(single(), Operand::Unknown),
        FSDSP_OR_ZCMP if doubles == Doubles::Zcmp => zcmp(bits, word, out)?,
        FSDSP_OR_ZCMP => out.store(double_slot(), Operand::Unknown),
        SWSP => out.store(single_slot(), other),
        SDSP_OR_FSWSP if is_64 => out.store(double_slot(), other),
        SDSP_OR_FSWSP => out.store(single_slot(), Operand::Unknown),
        ADDI if register == ZERO => {}
        ADDI => out.add(to, to, immediate),
        ADDIW_OR_JAL if is_64 => {
            out.add(to, to, immediate);
            out.extend(to, to, 4, true);
        }
        ADDIW_OR_JAL => out.flow = jump_and_link(jump_target(bits, pc), RA),
        J => out.flow = jump_and_link(jump_target(bits, pc), ZERO),
        LI => out.copy(to, immediate),
        LUI_OR_ADDI16SP if register == SP => {
            out.add(
                SP,
                SP,
                16 * bits.joined_signed(&[(12, 12), (4, 3), (5, 5), (2, 2), (6, 6)]),
            );
        }
        // `c.mop`, which does nothing.
        LUI_OR_ADDI16SP if immediate == 0 => {}
        LUI_OR_ADDI16SP => out.copy(to, immediate << 12),
        ARITHMETIC => arithmetic(bits, out),
        BEQZ | BNEZ => {
            let register = popular(bits, 7);
            out.zero_test = Some(ZeroTest::branch(bits.has(13), register, word as u8));
            let offset = 2 * bits.joined_signed(&[(12, 12), (6, 5), (2, 2), (11, 10), (4, 3)]);
            out.flow = Flow::Branch(
                Condition::Other,
                Location::at(pc.wrapping_add_signed(offset)),
            );
        }
        SLLI => out.compute(to, Operator::ShiftLeft, to, immediate & 63),
        JUMP_OR_ADD => match (bits.has(12), other) {
            (true, Operand::Constant(_)) if register == ZERO => system_call(out),
            (true, Operand::Constant(_)) => out.flow = jump_and_link(register.into(), RA),
            (false, Operand::Constant(_)) => out.flow = jump_and_link(source(register), ZERO),
            (true, _) => out.add(to, to, other),
            (false, _) => out.copy(to, other),
        },
        _ => return None,
    }
    Some(())
}

fn load_signed(to: Register, from: Access, out: &mut Instruction) {
    out.load(to, from);
    out.extend(to, to, from.bytes, true);
}

fn jump_target(bits: Bits, pc: u64) -> Operand {
    let fields = [
        (12, 12),
        (8, 8),
        (10, 9),
        (6, 6),
        (7, 7),
        (2, 2),
        (11, 11),
        (5, 3),
    ];
    pc.wrapping_add_signed(2 * bits.joined_signed(&fields))
        .into()
}

fn bytes_and_halves(bits: Bits, out: &mut Instruction) -> Option<()> {
    const LBU: u32 = 0;
    const LH: u32 = 1;
    const SB: u32 = 2;
    const SH: u32 = 3;
    let data = popular(bits, 2);
    let byte = memory(popular(bits, 7), bits.joined(&[(5, 5), (6, 6)]), 1);
    let half = memory(popular(bits, 7), 2 * bits.unsigned(5, 5), 2);
    match bits.field(12, 10) {
        LBU => out.load(data, byte),
        LH if bits.has(6) => load_signed(data, half, out),
        LH => out.load(data, half),
        SB => out.store(byte, data),
        SH => out.store(half, data),
        _ => return None,
    }
    Some(())
}

fn arithmetic(bits: Bits, out: &mut Instruction) {
    const SRLI: u32 = 0;
    const SRAI: u32 = 1;
    const ANDI: u32 = 2;
    const SUB: i64 = 0b000;
    const OR: i64 = 0b010;
    const AND: i64 = 0b011;
    const MUL: i64 = 0b110;
    const UNARY: i64 = 0b111;
    const LAST_EXTENSION: u32 = 4;
    let to = popular(bits, 7);
    let from = popular(bits, 2);
    let immediate = bits.joined_signed(&[(12, 12), (6, 2)]);
    match (bits.field(11, 10), bits.joined(&[(12, 12), (6, 5)])) {
        (SRLI, _) => out.compute(to, Operator::ShiftRight, to, immediate & 63),
        (SRAI, _) => out.compute(to, Operator::Other, to, to),
        (ANDI, _) => out.compute(to, Operator::And, to, immediate),
        (_, SUB) => out.compute(to, Operator::Subtract, to, from),
        (_, OR) => out.compute(to, Operator::Or, to, from),
        (_, AND) => out.compute(to, Operator::And, to, from),
        (_, MUL) => out.compute(to, Operator::Multiply, to, from),
        (_, UNARY) if bits.field(4, 2) <= LAST_EXTENSION => {
            out.extend(to, to, 1 << bits.field(4, 3), bits.has(2))
        }
        _ => out.compute(to, Operator::Other, to, from),
    }
}

/// The saved register `s<number>`.
fn saved(number: u32) -> Register {
    Register(number as u8 + if number < 2 { 8 } else { 16 })
}

fn zcmp(bits: Bits, word: u16, out: &mut Instruction) -> Option<()> {
    const MOVE_TWO: u32 = 0b011;
    const PUSH: u32 = 0b11000;
    const POP: u32 = 0b11010;
    const POP_RETURN_ZERO: u32 = 0b11100;
    const POP_RETURN: u32 = 0b11110;
    if bits.field(12, 10) == MOVE_TWO && bits.has(5) {
        for (argument, saved) in [(A0, saved(bits.field(9, 7))), (A1, saved(bits.field(4, 2)))] {
            let (to, from) = if bits.has(6) {
                (argument, saved)
            } else {
                (saved, argument)
            };
            out.copy(to, from);
        }
        return Some(());
    }
    let opcode = bits.field(12, 8);
    if ![PUSH, POP, POP_RETURN_ZERO, POP_RETURN].contains(&opcode) {
        return None;
    }
    // The list that would end at s10 includes s11.
    let saved_count = match bits.field(7, 4).checked_sub(4)? {
        11 => 12,
        count => count,
    };
    let size = i64::from(((saved_count + 1) * u32::from(word)).next_multiple_of(16))
        + 16 * bits.unsigned(3, 2);
    let mut offset = if opcode == PUSH { 0 } else { size };
    for register in (0..saved_count).rev().map(saved).chain([RA]) {
        offset -= i64::from(word);
        if opcode == PUSH {
            out.store(memory(SP, offset, word), register);
        } else {
            out.load(register, memory(SP, offset, word));
        }
    }
    out.add(SP, SP, if opcode == PUSH { -size } else { size });
    if opcode == POP_RETURN_ZERO {
        out.copy(A0, 0_u64);
    }
    if opcode == POP_RETURN || opcode == POP_RETURN_ZERO {
        out.flow = Flow::Return(RA.into());
    }
    Some(())
}
