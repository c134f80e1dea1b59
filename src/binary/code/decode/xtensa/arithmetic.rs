//! The Xtensa instructions that compute on registers. They are told apart by two opcodes, in bits 19 to 16 and 23 to 20.

use super::{Fields, SP};
use crate::binary::code::ops::{Instruction, Operand, Operator, Registers, SCRATCH, memory};

/// The special register that says which window is in use.
const WINDOW_BASE: u32 = 72;

/// The groups, by bits 19 to 16 and under the manual's names.
const RST0: u32 = 0;
const RST1: u32 = 1;
const RST2: u32 = 2;
const RST3: u32 = 3;
const EXTUI: u32 = 4;
const EXTUI_2: u32 = 5;
const LSCX: u32 = 8;
const LSC4: u32 = 9;
const FP0: u32 = 10;
const FP1: u32 = 11;

pub fn decode(fields: Fields, out: &mut Instruction) -> Option<()> {
    let Fields { bits, r, s, t, .. } = fields;
    let second = bits.field(23, 20);
    match bits.field(19, 16) {
        RST0 => sums_and_logic(fields, out)?,
        RST1 => shifts(fields, out)?,
        RST2 => match second {
            // These are on the boolean registers.
            0..=4 => {}
            8 => out.compute(r, Operator::Multiply, s, t),
            6 | 7 | 10.. => out.compute(r, Operator::Other, s, t),
            _ => return None,
        },
        RST3 => moves(fields, out),
        EXTUI | EXTUI_2 => {
            let shift = bits.joined(&[(16, 16), (11, 8)]);
            let mut field = t;
            if shift != 0 {
                out.compute(r, Operator::ShiftRight, t, shift);
                field = r;
            }
            out.compute(r, Operator::And, field, (2_u64 << second) - 1);
        }
        LSCX => indexed_float_transfer(fields, out)?,
        LSC4 => match second {
            // `l32e` and `s32e`, with which handlers move a window.
            0 => out.forget(t),
            4 => out.store(memory(s, 4 * bits.unsigned(15, 12) - 64, 4), t),
            // `s32nb`.
            5 => out.store(memory(s, 4 * bits.unsigned(15, 12), 4), t),
            _ => return None,
        },
        FP0 => match (second, t.0) {
            // The conversions to integers, and `rfr`.
            (8..=11 | 14, _) | (15, 4) => out.forget(r),
            // `wfr`.
            (15, 5) => out.leak(s),
            _ => {}
        },
        // The comparisons and conditional moves of floating-point registers.
        FP1 => {}
        _ => return None,
    }
    Some(())
}

fn sums_and_logic(fields: Fields, out: &mut Instruction) -> Option<()> {
    const AND: u32 = 1;
    const OR: u32 = 2;
    const XOR: u32 = 3;
    const ST1: u32 = 4;
    const TLB: u32 = 5;
    const RT0: u32 = 6;
    const ADD: u32 = 8;
    const ADDX2: u32 = 9;
    const SUB: u32 = 12;
    let Fields { bits, r, s, t, .. } = fields;
    match bits.field(23, 20) {
        AND => out.compute(r, Operator::And, s, t),
        // `mov`, and on one register an older `nop`.
        OR if s == t && r == s => {}
        OR if s == t => out.copy(r, s),
        OR => out.compute(r, Operator::Or, s, t),
        XOR => out.compute(r, Operator::Other, s, t),
        ST1 => match r.0 {
            // These set the amount of a shift, or write an external register.
            0..=4 | 7 => {}
            // `rotw` turns the window.
            8 => {
                for register in Registers::span(0, 15).iter() {
                    out.forget(register);
                }
            }
            // `rer`, `nsa` and `nsau`.
            6 | 14 | 15 => out.forget(t),
            _ => return None,
        },
        // Of the instructions for the TLB, these write it or invalidate it, and the others read it.
        TLB if matches!(r.0 & 7, 4 | 6) => {}
        TLB => out.forget(t),
        // `neg` and `abs`.
        RT0 if s.0 == 0 => out.compute(r, Operator::Subtract, 0_u64, t),
        RT0 => out.compute(r, Operator::Other, t, t),
        ADD => out.add(r, s, t),
        SUB => out.compute(r, Operator::Subtract, s, t),
        // `addx2` to `addx8`, and `subx2` to `subx8`.
        opcode @ ADDX2.. => {
            let operator = if opcode < SUB {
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
    const SLLI: u32 = 0;
    const SLLI_2: u32 = 1;
    const SRAI: u32 = 2;
    const SRAI_2: u32 = 3;
    const SRLI: u32 = 4;
    const XSR: u32 = 6;
    const SRC: u32 = 8;
    const SRL: u32 = 9;
    const SLL: u32 = 10;
    const SRA: u32 = 11;
    const MUL16U: u32 = 12;
    const MUL16S: u32 = 13;
    let Fields { bits, r, s, t, .. } = fields;
    match bits.field(23, 20) {
        SLLI | SLLI_2 => {
            let amount = 32 - bits.joined(&[(20, 20), (7, 4)]);
            out.compute(r, Operator::ShiftLeft, s, amount);
        }
        SRAI | SRAI_2 | SRL | SRA => out.compute(r, Operator::Other, t, t),
        SRLI => out.compute(r, Operator::ShiftRight, t, bits.unsigned(11, 8)),
        XSR => {
            write_special(fields, out);
            out.forget(t);
        }
        SRC => out.compute(r, Operator::Other, s, t),
        SLL => out.compute(r, Operator::Other, s, s),
        MUL16U | MUL16S => out.compute(r, Operator::Other, s, t),
        _ => return None,
    }
    Some(())
}

fn moves(fields: Fields, out: &mut Instruction) {
    const RSR: u32 = 0;
    const WSR: u32 = 1;
    const SEXT: u32 = 2;
    const CLAMPS: u32 = 3;
    const MIN: u32 = 4;
    const MAXU: u32 = 7;
    const MOVEQZ: u32 = 8;
    const MOVT: u32 = 13;
    const RUR: u32 = 14;
    let Fields { bits, r, s, t, .. } = fields;
    match bits.field(23, 20) {
        RSR => out.forget(t),
        WSR => write_special(fields, out),
        // It extends a byte or a halfword.
        SEXT if t.0 % 8 == 0 => out.extend(r, s, 1 + u16::from(t.0 / 8), true),
        SEXT | CLAMPS => out.compute(r, Operator::Other, s, s),
        MIN..=MAXU => out.compute(r, Operator::Either, s, t),
        MOVEQZ..=MOVT => out.compute(r, Operator::Either, r, s),
        RUR => out.forget(r),
        // `wur`.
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
