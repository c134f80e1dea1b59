//! The AVR instructions that compute on one byte.

use super::is;
use super::words::{ADC, ADD, CP, CPC, CPI, LDI, MOV, SBC, SBCI, SUB, SUBI, operands};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{Instruction, Operand, Operator, Register, SCRATCH, SCRATCH_2};

/// Each is a mask and the bits under it.
const NOP: (u32, u32) = (0xffff, 0x0000);
const AND: (u32, u32) = (0xfc00, 0x2000);
const EOR: (u32, u32) = (0xfc00, 0x2400);
const OR: (u32, u32) = (0xfc00, 0x2800);
const ORI: (u32, u32) = (0xf000, 0x6000);
const ANDI: (u32, u32) = (0xf000, 0x7000);
const MULTIPLY: [(u32, u32); 2] = [(0xfe00, 0x0200), (0xfc00, 0x9c00)];
const INC: (u32, u32) = (0xfe0f, 0x9403);
const DEC: (u32, u32) = (0xfe0f, 0x940a);
/// `com`, `neg` and `swap`; `asr`; `lsr` and `ror`; `bld`.
const ON_ONE_REGISTER: [(u32, u32); 4] = [
    (0xfe0c, 0x9400),
    (0xfe0f, 0x9405),
    (0xfe0e, 0x9406),
    (0xfe08, 0xf800),
];
/// `bset` and `bclr`, which are also `sei` and `cli`; `bst`.
const ON_FLAGS: [(u32, u32); 2] = [(0xff0f, 0x9408), (0xfe08, 0xfa00)];
/// `sleep`, `break`, `wdr` and `spm`; `cbi` and `sbi`.
const ON_THE_DEVICE: [(u32, u32); 5] = [
    (0xffef, 0x9588),
    (0xffff, 0x95a8),
    (0xffff, 0x95e8),
    (0xfd00, 0x9800),
    NOP,
];

pub fn decode(bits: Bits, out: &mut Instruction) -> Option<()> {
    let is_any = |patterns: &[(u32, u32)]| patterns.iter().any(|&pattern| is(bits, pattern));
    let (to, right) = operands(bits);
    if is_any(&ON_THE_DEVICE) {
        return Some(());
    }
    if is_any(&[MOV, LDI]) {
        out.copy(to, right);
        return Some(());
    }
    if is_any(&[CP, CPI]) {
        read_bytes(to, right, out);
        out.compare(SCRATCH, SCRATCH_2, 1);
        return Some(());
    }
    out.forget_flags();
    if is_any(&[EOR, SUB]) && right == to.into() {
        out.copy(to, 0_u64);
    } else if is_any(&[AND, OR]) && right == to.into() {
        // `tst`.
    } else if let (true, Operand::Constant(amount)) = (is(bits, SUBI), right) {
        out.compute(to, Operator::AddToByte, to, amount.wrapping_neg());
    } else if is_any(&[INC, DEC]) {
        let amount: i64 = if is(bits, INC) { 1 } else { -1 };
        out.compute(to, Operator::AddToByte, to, amount);
    } else if is(bits, SUB) {
        change(to, Operator::Subtract, right, out);
    } else if is(bits, ADD) {
        change(to, Operator::Add, right, out);
    } else if is_any(&[AND, ANDI]) {
        change(to, Operator::And, right, out);
    } else if is_any(&[ADC, SBC, SBCI, EOR, OR, ORI]) {
        out.compute(to, Operator::Other, to, right);
    } else if is_any(&ON_ONE_REGISTER) {
        out.compute(to, Operator::Other, to, to);
    } else if is_any(&MULTIPLY) {
        out.forget(Register(0));
        out.forget(Register(1));
    } else if !is(bits, CPC) && !is_any(&ON_FLAGS) {
        return None;
    }
    Some(())
}

/// Puts two bytes into the scratch registers, as numbers.
fn read_bytes(left: Register, right: Operand, out: &mut Instruction) {
    out.compute(SCRATCH, Operator::Pair, left, 0_u64);
    out.compute(SCRATCH_2, Operator::Pair, right, 0_u64);
}

fn change(to: Register, operator: Operator, right: Operand, out: &mut Instruction) {
    read_bytes(to, right, out);
    out.compute(SCRATCH, operator, SCRATCH, SCRATCH_2);
    out.compute(to, Operator::LowByte, SCRATCH, SCRATCH);
}
