//! The Xtensa instructions that compute on registers. They are told apart by two opcodes, in bits 19 to 16 and 23 to 20.

use super::{Fields, SP};
use crate::binary::code::ops::{Instruction, Operand, Operator, Registers, SCRATCH, memory};

/// The special register that says which window is in use.
const WINDOW_BASE: u32 = 72;

pub fn decode(fields: Fields, out: &mut Instruction) -> Option<()> {
    let Fields { bits, r, s, t, .. } = fields;
    let second = bits.field(23, 20);
    match bits.field(19, 16) {
        0 => sums_and_logic(fields, out)?,
        1 => shifts(fields, out)?,
        2 => match second {
            // These are on the boolean registers.
            0..=4 => {}
            8 => out.compute(r, Operator::Multiply, s, t),
            6 | 7 | 10.. => out.compute(r, Operator::Other, s, t),
            _ => return None,
        },
        3 => moves(fields, out),
        // `extui`.
        4 | 5 => {
            let shift = bits.joined(&[(16, 16), (11, 8)]);
            let mut field = t;
            if shift != 0 {
                out.compute(r, Operator::ShiftRight, t, shift);
                field = r;
            }
            out.compute(r, Operator::And, field, (2_u64 << second) - 1);
        }
        8 => indexed_float_transfer(fields, out)?,
        9 => match second {
            // `l32e` and `s32e`, with which handlers move a window.
            0 => out.forget(t),
            4 => out.store(memory(s, 4 * bits.unsigned(15, 12) - 64, 4), t),
            // `s32nb`.
            5 => out.store(memory(s, 4 * bits.unsigned(15, 12), 4), t),
            _ => return None,
        },
        10 => match (second, t.0) {
            // The conversions to integers, and `rfr`.
            (8..=11 | 14, _) | (15, 4) => out.forget(r),
            // `wfr`.
            (15, 5) => out.leak(s),
            _ => {}
        },
        // The comparisons and conditional moves of floating-point registers.
        11 => {}
        _ => return None,
    }
    Some(())
}

fn sums_and_logic(fields: Fields, out: &mut Instruction) -> Option<()> {
    let Fields { bits, r, s, t, .. } = fields;
    match bits.field(23, 20) {
        1 => out.compute(r, Operator::And, s, t),
        // `mov`, and on one register an older `nop`.
        2 if s == t && r == s => {}
        2 if s == t => out.copy(r, s),
        2 => out.compute(r, Operator::Or, s, t),
        3 => out.compute(r, Operator::Other, s, t),
        4 => match r.0 {
            // These set the amount of a shift, or write an external register.
            0..=4 | 7 => {}
            // `rotw` turns the window.
            8 => Registers::span(0, 15)
                .iter()
                .for_each(|any| out.forget(any)),
            // `rer`, `nsa` and `nsau`.
            6 | 14 | 15 => out.forget(t),
            _ => return None,
        },
        // Of the instructions for the TLB, these write it or invalidate it, and the others read it.
        5 if matches!(r.0 & 7, 4 | 6) => {}
        5 => out.forget(t),
        // `neg` and `abs`.
        6 if s.0 == 0 => out.compute(r, Operator::Subtract, 0_u64, t),
        6 => out.compute(r, Operator::Other, t, t),
        8 => out.add(r, s, t),
        12 => out.compute(r, Operator::Subtract, s, t),
        // `addx2` to `addx8`, and `subx2` to `subx8`.
        opcode @ 9.. => {
            let operator = if opcode < 12 {
                Operator::Add
            } else {
                Operator::Subtract
            };
            out.compute(SCRATCH, Operator::ShiftLeft, s, bits.unsigned(21, 20));
            out.compute(r, operator, SCRATCH, t);
        }
        _ => return None,
    }
    Some(())
}

fn shifts(fields: Fields, out: &mut Instruction) -> Option<()> {
    let Fields { bits, r, s, t, .. } = fields;
    match bits.field(23, 20) {
        0 | 1 => {
            let amount = 32 - bits.joined(&[(20, 20), (7, 4)]);
            out.compute(r, Operator::ShiftLeft, s, amount);
        }
        2 | 3 | 9 | 11 => out.compute(r, Operator::Other, t, t),
        4 => out.compute(r, Operator::ShiftRight, t, bits.unsigned(11, 8)),
        // `xsr`.
        6 => {
            write_special(fields, out);
            out.forget(t);
        }
        8 => out.compute(r, Operator::Other, s, t),
        10 => out.compute(r, Operator::Other, s, s),
        // `mul16u` and `mul16s`.
        12 | 13 => out.compute(r, Operator::Other, s, t),
        _ => return None,
    }
    Some(())
}

fn moves(fields: Fields, out: &mut Instruction) {
    let Fields { bits, r, s, t, .. } = fields;
    match bits.field(23, 20) {
        // `rsr`.
        0 => out.forget(t),
        1 => write_special(fields, out),
        // `sext` of a byte or of a halfword.
        2 if t.0 % 8 == 0 => out.extend(r, s, 1 + u16::from(t.0 / 8), true),
        2 | 3 => out.compute(r, Operator::Other, s, s),
        // `min`, `max` and their kin.
        4..=7 => out.compute(r, Operator::Either, s, t),
        8..=13 => out.compute(r, Operator::Either, r, s),
        // `rur` and `wur`.
        14 => out.forget(r),
        _ => out.leak(t),
    }
}

/// `wsr`.
fn write_special(fields: Fields, out: &mut Instruction) {
    out.leak(fields.t);
    if fields.bits.field(15, 8) == WINDOW_BASE {
        out.forget(SP);
    }
}

/// `lsx`, `ssx` and the forms that step their base.
fn indexed_float_transfer(fields: Fields, out: &mut Instruction) -> Option<()> {
    let Fields { bits, s, t, .. } = fields;
    if !matches!(bits.field(23, 20), 0 | 1 | 4 | 5) {
        return None;
    }
    out.compute(SCRATCH, Operator::Other, s, t);
    if bits.has(22) {
        out.store(memory(SCRATCH, 0, 4), Operand::Unknown);
    }
    if bits.has(20) {
        out.copy(s, SCRATCH);
    }
    Some(())
}
