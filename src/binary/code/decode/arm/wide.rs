//! The 32-bit Thumb instructions that compute and that branch. The first halfword is the high one.

use super::common::{LR, PC, SP, condition, move_top, read, relative, thumb_pointer};
use super::{coprocessor, wide_memory};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{
    Condition, Flow, Instruction, Operand, Operator, Register, SCRATCH, ZeroTest,
};

/// The classes, by bits 28 to 25.
const MULTIPLE_OR_DUAL: u32 = 0b0100;
const SHIFTED_REGISTER: u32 = 0b0101;
const SINGLE_TRANSFER: u32 = 0b1100;
const REGISTERS_ONLY: u32 = 0b1101;

/// The operations that take a shifted register or a modified immediate, by bits 24 to 21.
const AND: u32 = 0;
const BIC: u32 = 1;
const ORR: u32 = 2;
const ORN: u32 = 3;
const EOR: u32 = 4;
const PKH: u32 = 6;
const ADD: u32 = 8;
const ADC: u32 = 10;
const SBC: u32 = 11;
const SUB: u32 = 13;
const RSB: u32 = 14;

pub fn decode(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    match bits.field(28, 25) {
        MULTIPLE_OR_DUAL => wide_memory::multiple_or_dual(bits, pc, out),
        SHIFTED_REGISTER => shifted_register(bits, out),
        SINGLE_TRANSFER => wide_memory::single(bits, pc, out),
        REGISTERS_ONLY => registers_only(bits, out),
        _ if bits.field(27, 26) == 0b11 => coprocessor::decode(bits, out),
        _ if bits.has(15) => control(bits, pc, out),
        _ if bits.has(25) => plain_immediate(bits, pc, out),
        _ => arithmetic(bits, modified_immediate(bits).into(), out),
    }
}

/// The manual's `ThumbExpandImm`.
fn modified_immediate(bits: Bits) -> u64 {
    let encoded = bits.joined(&[(26, 26), (14, 12), (7, 0)]) as u32;
    let byte = encoded & 0xff;
    u64::from(match encoded >> 8 {
        0 => byte,
        1 => byte * 0x0001_0001,
        2 => byte * 0x0100_0100,
        3 => byte * 0x0101_0101,
        _ => (byte | 0x80).rotate_right(encoded >> 7),
    })
}

fn shifted_register(bits: Bits, out: &mut Instruction) -> Option<()> {
    const LSL: u32 = 0;
    const LSR: u32 = 1;
    let from = bits.register(3, 0);
    let is_orrs = bits.field(24, 21) == ORR && bits.has(20);
    if is_orrs && bits.has(15) && bits.field(14, 12) < 4 && from != SP {
        // `csel` and its kin, of Armv8.1-M, in which register 15 is zero.
        out.compute(
            bits.register(11, 8),
            Operator::Other,
            bits.register(19, 16),
            from,
        );
        return Some(());
    }
    if is_orrs && (from == SP || from == PC) {
        long_shift(bits, out);
        return Some(());
    }
    if bits.has(15) {
        return None;
    }
    let amount = bits.joined(&[(14, 12), (7, 6)]);
    let operator = match bits.field(5, 4) {
        LSL if amount == 0 => return arithmetic(bits, from.into(), out),
        LSL => Operator::ShiftLeft,
        LSR if amount != 0 => Operator::ShiftRight,
        _ => Operator::Other,
    };
    out.compute(SCRATCH, operator, from, amount);
    arithmetic(bits, SCRATCH.into(), out)
}

/// The scalar shifts of MVE, such as `lsll`, which write one register or a pair.
fn long_shift(bits: Bits, out: &mut Instruction) {
    let high = Register(bits.register(11, 8).0 | 1);
    if high == PC {
        out.forget(bits.register(19, 16));
    } else {
        out.forget(Register(bits.register(19, 16).0 & !1));
        out.forget(high);
    }
}

fn arithmetic(bits: Bits, right: Operand, out: &mut Instruction) -> Option<()> {
    let opcode = bits.field(24, 21);
    let left = bits.register(19, 16);
    let to = bits.register(11, 8);
    if bits.has(20) {
        match opcode {
            SUB => out.compare(left, right, 4),
            _ => out.forget_flags(),
        }
        if to == PC {
            return matches!(opcode, AND | EOR | ADD | SUB).then_some(());
        }
        if opcode != SUB {
            out.zero_test = Some(ZeroTest::SetsFlags(to, 4));
        }
    }
    match opcode {
        AND => out.compute(to, Operator::And, left, right),
        BIC => {
            out.compute(SCRATCH, Operator::Subtract, -1_i64, right);
            out.compute(to, Operator::And, left, SCRATCH);
        }
        ORR if left == PC => out.copy(to, right),
        ORR => out.compute(to, Operator::Or, left, right),
        ORN if left == PC => out.compute(to, Operator::Subtract, -1_i64, right),
        ADD => out.add(to, left, right),
        SUB => out.compute(to, Operator::Subtract, left, right),
        RSB => out.compute(to, Operator::Subtract, right, left),
        ORN | EOR | PKH | ADC | SBC => out.compute(to, Operator::Other, left, right),
        _ => return None,
    }
    Some(())
}

fn plain_immediate(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    const ADDW: u32 = 0b00000;
    const MOVW: u32 = 0b00100;
    const SUBW: u32 = 0b01010;
    const MOVT: u32 = 0b01100;
    const BFI: u32 = 0b10110;
    const UBFX: u32 = 0b11100;
    const SATURATE_OR_SBFX: [u32; 5] = [0b10000, 0b10010, 0b10100, 0b11000, 0b11010];
    let from = bits.register(19, 16);
    let to = bits.register(11, 8);
    let immediate = bits.joined(&[(26, 26), (14, 12), (7, 0)]);
    let half = bits.unsigned(19, 16) << 12 | immediate;
    let lowest = bits.joined(&[(14, 12), (7, 6)]);
    let ones = (2_i64 << bits.field(4, 0)) - 1;
    match bits.field(24, 20) {
        ADDW => out.add(to, read(from, pc & !3), immediate),
        SUBW => out.add(to, read(from, pc & !3), -immediate),
        MOVW => out.copy(to, half),
        MOVT => move_top(to, half, out),
        // `bfc`.
        BFI if from == PC => out.compute(to, Operator::And, to, !(ones >> lowest << lowest)),
        BFI => out.compute(to, Operator::Other, to, from),
        UBFX => {
            out.compute(to, Operator::ShiftRight, from, lowest);
            out.compute(to, Operator::And, to, ones);
        }
        opcode if SATURATE_OR_SBFX.contains(&opcode) => {
            out.compute(to, Operator::Other, from, from)
        }
        _ => return None,
    }
    Some(())
}

/// Shifts by a register, extensions, parallel arithmetic, multiplication and division.
fn registers_only(bits: Bits, out: &mut Instruction) -> Option<()> {
    const DIVIDE: u32 = 0b1111;
    let left = bits.register(19, 16);
    let right = bits.register(3, 0);
    let to = bits.register(11, 8);
    let extra = bits.register(15, 12);
    if bits.has(24) && bits.has(23) {
        out.forget(to);
        if bits.field(7, 4) != DIVIDE {
            out.forget(extra);
        }
    } else if bits.has(24) {
        let is_plain = bits.field(22, 20) == 0 && bits.field(7, 4) == 0;
        if !is_plain && to == PC {
            // `autg` checks a signature, and `bxaut` returns as well.
            if bits.field(7, 4) == 1 {
                out.flow = Flow::Return(left.into());
            }
            return (bits.field(22, 20) == 0b101).then_some(());
        }
        let operator = if is_plain {
            Operator::Multiply
        } else {
            Operator::Other
        };
        out.compute(SCRATCH, operator, left, right);
        out.add(to, SCRATCH, read(extra, 0));
    } else if extra != PC {
        return None;
    } else if !bits.has(23) && bits.field(7, 4) == 0b1000 && !bits.has(21) {
        // `uxtb` and its kin, and with a first register `uxtab`.
        out.extend(
            SCRATCH,
            right,
            if bits.has(22) { 1 } else { 2 },
            !bits.has(20),
        );
        out.add(to, SCRATCH, read(left, 0));
    } else {
        out.compute(to, Operator::Other, left, right);
        if !bits.has(23) && !bits.has(7) && bits.has(20) {
            out.forget_flags();
        }
    }
    Some(())
}

fn control(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    // The two bits below the sign are stored as whether they equal it.
    let flipped = if bits.has(26) {
        bits
    } else {
        Bits(bits.0 ^ (1 << 13 | 1 << 11))
    };
    let far = 2 * flipped.joined_signed(&[(26, 26), (13, 13), (11, 11), (25, 16), (10, 0)]);
    out.flow = match (bits.has(14), bits.has(12)) {
        (true, true) => Flow::Call(thumb_pointer(pc, far), Some(LR)),
        (false, true) => Flow::Jump(thumb_pointer(pc, far)),
        (true, false) if bits.has(0) => return low_overhead_loop(bits, pc, out),
        (true, false) => Flow::Call(relative(pc & !3, far).address.into(), Some(LR)),
        (false, false) if bits.field(25, 23) == 0b111 => return system(bits, out),
        (false, false) => {
            let near = 2 * bits.joined_signed(&[(26, 26), (11, 11), (13, 13), (21, 16), (10, 0)]);
            Flow::Branch(condition(bits.field(25, 22)), relative(pc, near))
        }
    };
    Some(())
}

/// `dls`, `wls`, `le` and their kin, which count in the link register.
fn low_overhead_loop(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    const LOOP_FOREVER: u32 = 0b010;
    if bits.field(26, 23) != 0 {
        return None;
    }
    let offset = 2 * bits.joined(&[(10, 1), (11, 11)]);
    let has_no_count = bits.register(19, 16) == PC;
    if bits.has(13) {
        if !has_no_count {
            out.forget(LR);
        }
    } else if !has_no_count {
        out.forget(LR);
        out.flow = Flow::Branch(Condition::Other, relative(pc, offset));
    } else if bits.field(22, 20) == LOOP_FOREVER {
        out.flow = Flow::Jump(thumb_pointer(pc, -offset));
    } else {
        out.forget(LR);
        out.flow = Flow::Branch(Condition::Other, relative(pc, -offset));
    }
    Some(())
}

fn system(bits: Bits, out: &mut Instruction) -> Option<()> {
    const MSR: u32 = 0b011_1000;
    const HINT: u32 = 0b011_1010;
    const BARRIER: u32 = 0b011_1011;
    const MRS: u32 = 0b011_1110;
    const UDF: u32 = 0b111_1111;
    const MAIN_STACK_POINTER: u32 = 8;
    const PACBTI: u32 = 0x0d;
    const PAC: u32 = 0x1d;
    const SIGNATURE: Register = Register(12);
    match bits.field(26, 20) {
        MSR if bits.field(7, 0) == MAIN_STACK_POINTER => out.forget(SP),
        // On the A and R profiles, a write to the control field may change the mode, which has a stack of its own.
        MSR if bits.has(8) => out.forget(SP),
        MSR => out.forget_flags(),
        HINT if bits.has(8) => out.forget(SP),
        HINT if matches!(bits.field(10, 0), PACBTI | PAC) => out.forget(SIGNATURE),
        HINT | BARRIER => {}
        MRS => out.forget(bits.register(11, 8)),
        UDF if bits.has(13) => out.flow = Flow::Stop,
        _ => return None,
    }
    Some(())
}
