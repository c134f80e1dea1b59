//! The AVR instructions that work on a word, alone or as a short sequence.
//!
//! A branch into the middle of a sequence meets the rest as instructions on bytes, of which less is known.

use super::transfer::{self, STACK_HIGH, STACK_LOW, STATUS};
use super::{INDIRECT_JUMP_OR_CALL, SP};
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{
    Instruction, Operand, Operator, Register, SCRATCH, SCRATCH_2, memory,
};

pub const X: Register = Register(26);
pub const Y: Register = Register(28);
pub const Z: Register = Register(30);

const SEI: u32 = 0x9478;
const MOVW: Pattern = Pattern::new(0xff00, 0x0100);
const ADIW_OR_SBIW: Pattern = Pattern::new(0xfe00, 0x9600);
pub const CPC: Pattern = Pattern::new(0xfc00, 0x0400);
pub const SBC: Pattern = Pattern::new(0xfc00, 0x0800);
pub const ADD: Pattern = Pattern::new(0xfc00, 0x0c00);
pub const CP: Pattern = Pattern::new(0xfc00, 0x1400);
pub const SUB: Pattern = Pattern::new(0xfc00, 0x1800);
pub const ADC: Pattern = Pattern::new(0xfc00, 0x1c00);
pub const MOV: Pattern = Pattern::new(0xfc00, 0x2c00);
pub const CPI: Pattern = Pattern::new(0xf000, 0x3000);
pub const SBCI: Pattern = Pattern::new(0xf000, 0x4000);
pub const SUBI: Pattern = Pattern::new(0xf000, 0x5000);
pub const LDI: Pattern = Pattern::new(0xf000, 0xe000);
/// `lpm` and `elpm` into any register. The lowest bit says that Z is stepped.
const LPM: Pattern = Pattern::new(0xfe0e, 0x9004);
const ELPM: Pattern = Pattern::new(0xfe0e, 0x9006);

/// The two inputs of an instruction that computes. The first also gets the result.
pub fn operands(bits: Bits) -> (Register, Operand) {
    let has_immediate = matches!(bits.field(15, 12), 0x3..=0x7 | 0xe);
    if has_immediate {
        let register = Register(16 + bits.field(7, 4) as u8);
        return (register, bits.joined(&[(11, 8), (3, 0)]).into());
    }
    let other = Register(bits.joined(&[(9, 9), (3, 0)]) as u8);
    (bits.register(8, 4), other.into())
}

fn high(low: Register) -> Register {
    Register(low.0 + 1)
}

pub fn read_word(to: Register, low: Register, out: &mut Instruction) {
    out.compute(to, Operator::Pair, low, high(low));
}

pub fn write_word(low: Register, word: Register, out: &mut Instruction) {
    write_halves(low, high(low), word, out);
}

fn write_halves(low: Register, high: Register, word: Register, out: &mut Instruction) {
    out.compute(low, Operator::LowByte, word, word);
    out.compute(high, Operator::HighByte, word, word);
}

/// Reads a word into [`SCRATCH`] so that its registers share what a comparison shows of it.
fn share_word(low: Register, out: &mut Instruction) {
    read_word(SCRATCH, low, out);
    write_word(low, SCRATCH, out);
}

/// Decodes the instructions at the start of some code if they work on a word, and returns how many they are.
pub fn decode(code: &[u8], out: &mut Instruction) -> Option<u64> {
    let nth = |index: usize| Bits::halfword(code.get(2 * index..)?);
    let first = nth(0)?;
    if first.is(MOVW) {
        share_word(Register(2 * first.field(3, 0) as u8), out);
        write_word(Register(2 * first.field(7, 4) as u8), SCRATCH, out);
        return Some(1);
    }
    if first.is(ADIW_OR_SBIW) {
        let low = Register(24 + 2 * first.field(5, 4) as u8);
        let operator = if first.has(8) {
            Operator::Subtract
        } else {
            Operator::Add
        };
        change(low, operator, first.joined(&[(7, 6), (3, 0)]).into(), out);
        return Some(1);
    }
    let second = nth(1)?;
    if let Some(count) = stack_pointer(first, second, nth(2), out) {
        return Some(count);
    }
    // The register with the rest of the address is not tracked. Beyond 64 KB a switch finds no cases here, and is a gap.
    let is_switch = first.is(ELPM)
        && second.is(ELPM)
        && nth(2).is_some_and(|third| third.is(MOV))
        && nth(3).is_some_and(|fourth| fourth.is(INDIRECT_JUMP_OR_CALL));
    if first.has(0) && (is_switch || first.is(LPM) && second.is(LPM)) {
        load_from_code(first, second, out);
        return Some(2);
    }
    arithmetic(first, second, out)
}

fn load_from_code(first: Bits, second: Bits, out: &mut Instruction) {
    read_word(SCRATCH, Z, out);
    out.load(SCRATCH_2, memory(SCRATCH, 0, 2));
    out.add(SCRATCH, SCRATCH, 1 + second.unsigned(0, 0));
    write_word(Z, SCRATCH, out);
    write_halves(first.register(8, 4), second.register(8, 4), SCRATCH_2, out);
}

/// Writes both bytes of the stack pointer. Between them, code may allow interrupts again.
fn stack_pointer(
    first: Bits,
    second: Bits,
    third: Option<Bits>,
    out: &mut Instruction,
) -> Option<u64> {
    let ports = [Some(first), Some(second), third].map(|bits| transfer::written_port(bits?));
    let (low, high, count) = match ports {
        [Some(STACK_HIGH), Some(STACK_LOW), _] => (second, first, 2),
        [Some(STACK_LOW), Some(STACK_HIGH), _] => (first, second, 2),
        [Some(STACK_HIGH), Some(STATUS), Some(STACK_LOW)] => (third?, first, 3),
        [Some(STACK_HIGH), None, Some(STACK_LOW)] if second.0 == SEI => (third?, first, 3),
        _ => return None,
    };
    let (low, high) = (low.register(8, 4), high.register(8, 4));
    out.compute(SCRATCH, Operator::Pair, low, high);
    out.add(SP, SCRATCH, 1_i64);
    out.forget_flags();
    Some(count)
}

fn arithmetic(first: Bits, second: Bits, out: &mut Instruction) -> Option<u64> {
    let (low, low_input) = operands(first);
    let (high_register, high_input) = operands(second);
    if low.0 % 2 == 1 || high_register != high(low) || high_input == low.into() {
        return None;
    }
    let subtracts = (first.is(SUB) || first.is(SUBI)) && (second.is(SBC) || second.is(SBCI));
    let compares = (first.is(CP) || first.is(CPI)) && second.is(CPC);
    let adds = first.is(ADD) && second.is(ADC);
    let loads = first.is(LDI) && second.is(LDI);
    // `sub r24, r24; sbc r25, r25` and the like work on no word.
    if !(subtracts || compares || adds || loads) || (subtracts && low_input == low.into()) {
        return None;
    }
    if adds && low_input == low.into() && high_input == high_register.into() {
        change(low, Operator::ShiftLeft, 1_u64.into(), out);
        return Some(2);
    }
    out.compute(SCRATCH_2, Operator::Pair, low_input, high_input);
    if loads {
        write_word(low, SCRATCH_2, out);
    } else if compares {
        share_word(low, out);
        out.compare(SCRATCH, SCRATCH_2, 2);
    } else if adds {
        change(low, Operator::Add, SCRATCH_2.into(), out);
    } else {
        change(low, Operator::Subtract, SCRATCH_2.into(), out);
    }
    Some(2)
}

fn change(low: Register, operator: Operator, right: Operand, out: &mut Instruction) {
    read_word(SCRATCH, low, out);
    if operator == Operator::Subtract {
        out.compare(SCRATCH, right, 2);
    } else {
        out.forget_flags();
    }
    out.compute(SCRATCH, operator, SCRATCH, right);
    write_word(low, SCRATCH, out);
}
