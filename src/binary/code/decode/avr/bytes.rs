//! The AVR instructions that compute on one byte.

use super::words::{ADC, ADD, CP, CPC, CPI, LDI, MOV, SBC, SBCI, SUB, SUBI, operands};
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{Instruction, Operand, Operator, Register, SCRATCH, SCRATCH_2};

const NOP: Pattern = Pattern::new(0xffff, 0x0000);
const AND: Pattern = Pattern::new(0xfc00, 0x2000);
const EOR: Pattern = Pattern::new(0xfc00, 0x2400);
const OR: Pattern = Pattern::new(0xfc00, 0x2800);
const ORI: Pattern = Pattern::new(0xf000, 0x6000);
const ANDI: Pattern = Pattern::new(0xf000, 0x7000);
const MULTIPLY: [Pattern; 2] = [Pattern::new(0xfe00, 0x0200), Pattern::new(0xfc00, 0x9c00)];
const INC: Pattern = Pattern::new(0xfe0f, 0x9403);
const DEC: Pattern = Pattern::new(0xfe0f, 0x940a);
/// `com`, `neg` and `swap`; `asr`; `lsr` and `ror`; `bld`.
const ON_ONE_REGISTER: [Pattern; 4] = [
    Pattern::new(0xfe0c, 0x9400),
    Pattern::new(0xfe0f, 0x9405),
    Pattern::new(0xfe0e, 0x9406),
    Pattern::new(0xfe08, 0xf800),
];
/// `bset` and `bclr`, which are also `sei` and `cli`; `bst`.
const ON_FLAGS: [Pattern; 2] = [Pattern::new(0xff0f, 0x9408), Pattern::new(0xfe08, 0xfa00)];
/// `sleep`, `break`, `wdr` and `spm`; `cbi` and `sbi`.
const ON_THE_DEVICE: [Pattern; 5] = [
    Pattern::new(0xffef, 0x9588),
    Pattern::new(0xffff, 0x95a8),
    Pattern::new(0xffff, 0x95e8),
    Pattern::new(0xfd00, 0x9800),
    NOP,
];

pub fn decode(bits: Bits, out: &mut Instruction) -> Option<()> {
    let (to, right) = operands(bits);
    if bits.is_any(&ON_THE_DEVICE) {
        return Some(());
    }
    if bits.is_any(&[MOV, LDI]) {
        out.copy(to, right);
        return Some(());
    }
    if bits.is_any(&[CP, CPI]) {
        read_bytes(to, right, out);
        out.compare(SCRATCH, SCRATCH_2, 1);
        return Some(());
    }
    out.forget_flags();
    if bits.is_any(&[EOR, SUB]) && right == to.into() {
        out.copy(to, 0_u64);
    } else if bits.is_any(&[AND, OR]) && right == to.into() {
        // `tst`.
    } else if bits.is(SUBI)
        && let Operand::Constant(amount) = right
    {
        out.compute(to, Operator::AddToByte, to, amount.wrapping_neg());
    } else if bits.is_any(&[INC, DEC]) {
        let amount: i64 = if bits.is(INC) { 1 } else { -1 };
        out.compute(to, Operator::AddToByte, to, amount);
    } else if bits.is(SUB) {
        change(to, Operator::Subtract, right, out);
    } else if bits.is(ADD) {
        change(to, Operator::Add, right, out);
    } else if bits.is_any(&[AND, ANDI]) {
        change(to, Operator::And, right, out);
    } else if bits.is_any(&[ADC, SBC, SBCI, EOR, OR, ORI]) {
        out.compute(to, Operator::Other, to, right);
    } else if bits.is_any(&ON_ONE_REGISTER) {
        out.compute(to, Operator::Other, to, to);
    } else if bits.is_any(&MULTIPLY) {
        out.forget(Register(0));
        out.forget(Register(1));
    } else if !bits.is(CPC) && !bits.is_any(&ON_FLAGS) {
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
