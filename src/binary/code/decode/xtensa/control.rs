//! The Xtensa instructions that call, return, branch and loop.

use super::{A0, CALLER_SP, Fields, SP, return_to, set_windowed_stack_pointer};
use crate::binary::code::ops::{
    Condition, Flow, Instruction, Location, Operand, Operator, Register, Registers, SCRATCH,
    SCRATCH_2, ZeroTest, memory,
};

/// How far `call8` turns the window. It is the call that compilers use.
const USUAL_TURN: u8 = 8;
pub const WINDOW_LINK: Register = Register(USUAL_TURN);

/// The constants that a branch can compare with, as signed numbers and as unsigned ones.
const SIGNED: [i64; 16] = [-1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256];
const UNSIGNED: [i64; 16] = [
    32768, 65536, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256,
];

fn relative(fields: Fields, offset: i64) -> Location {
    Location::at(fields.address.wrapping_add_signed(4 + offset) & u64::from(u32::MAX))
}

/// `call0` to `call12`.
pub fn call(fields: Fields, out: &mut Instruction) {
    let aligned = Fields {
        address: fields.address & !3,
        ..fields
    };
    let target = relative(aligned, fields.bits.signed(23, 6) << 2).address;
    call_turning(target.into(), fields, out);
}

fn call_turning(target: Operand, fields: Fields, out: &mut Instruction) {
    let turn = 4 * fields.bits.field(5, 4) as u8;
    let link = if turn == 0 { A0 } else { WINDOW_LINK };
    out.flow = Flow::Call(target, Some(link));
    if turn == 0 || turn == USUAL_TURN {
        return;
    }
    // No argument may be overwritten before it has been moved.
    let mut arguments: Vec<u8> = (2..8).filter(|argument| argument + turn < 16).collect();
    if turn < USUAL_TURN {
        arguments.reverse();
    }
    for argument in arguments {
        out.copy(Register(argument + USUAL_TURN), Register(argument + turn));
    }
    for lost in turn..USUAL_TURN {
        out.forget(Register(lost));
    }
}

fn entry(fields: Fields, out: &mut Instruction) -> Option<()> {
    if fields.s != SP {
        return None;
    }
    out.copy(CALLER_SP, SP);
    for register in Registers::span(0, 7).without(SP.into()).iter() {
        out.copy(register, Register(register.0 + USUAL_TURN));
    }
    for register in Registers::span(8, 15).iter() {
        out.forget(register);
    }
    out.add(SCRATCH, SP, -8 * fields.bits.unsigned(23, 12));
    set_windowed_stack_pointer(SCRATCH, out);
    Some(())
}

fn return_from_window(out: &mut Instruction) {
    for result in Registers::span(2, 5).iter() {
        out.copy(Register(result.0 + USUAL_TURN), result);
    }
    out.copy(SP, CALLER_SP);
    return_to(A0, out);
}

/// The instructions whose two highest opcodes are 0.
pub fn special(fields: Fields, out: &mut Instruction) -> Option<()> {
    // The groups, by the field `r`.
    const SNM0: u8 = 0;
    const MOVSP: u8 = 1;
    const SYNC: u8 = 2;
    const RFEI: u8 = 3;
    const BREAK: u8 = 4;
    const SYSCALL: u8 = 5;
    const RSIL: u8 = 6;
    const WAITI: u8 = 7;
    const ALL8: u8 = 11;
    // The instructions of the first group, by the field `t`.
    const ILL: u8 = 0;
    const RET: u8 = 8;
    const RETW: u8 = 9;
    const JX: u8 = 10;
    const CALLX0: u8 = 12;
    let Fields { r, s, t, .. } = fields;
    match (r.0, t.0) {
        (SNM0, ILL) if s.0 == 0 => out.flow = Flow::Stop,
        (SNM0, RET) => out.flow = Flow::Return(A0.into()),
        (SNM0, RETW) => return_from_window(out),
        (SNM0, JX) => out.flow = Flow::Jump(s.into()),
        (SNM0, CALLX0..) => {
            out.copy(SCRATCH_2, s);
            call_turning(SCRATCH_2.into(), fields, out);
        }
        (MOVSP, _) if t == SP => set_windowed_stack_pointer(s, out),
        (MOVSP, _) => out.copy(t, s),
        // `break 1, 15` is how GCC traps.
        (BREAK, 15) if s.0 == 1 => out.flow = Flow::Stop,
        // Those after `waiti` test several boolean registers.
        (SYNC | BREAK | WAITI..=ALL8, _) => {}
        // The returns from exceptions.
        (RFEI, 0 | 1) => out.flow = Flow::Stop,
        // `syscall` and `simcall`.
        (SYSCALL, 0) => {
            for argument in Registers::span(2, 9).iter() {
                out.leak(argument);
            }
            out.store(memory(Operand::Unknown, 0, 4), Operand::Unknown);
            out.forget(Register(2));
            out.forget(Register(3));
        }
        (RSIL, _) => out.forget(t),
        _ => return None,
    }
    Some(())
}

pub fn narrow_special(fields: Fields, out: &mut Instruction) -> Option<()> {
    const RET_N: u8 = 0;
    const RETW_N: u8 = 1;
    const BREAK_N: u8 = 2;
    const NOP_N: u8 = 3;
    const ILL_N: u8 = 6;
    match fields.t.0 {
        RET_N => out.flow = Flow::Return(A0.into()),
        RETW_N => return_from_window(out),
        BREAK_N | NOP_N => {}
        ILL_N => out.flow = Flow::Stop,
        _ => return None,
    }
    Some(())
}

/// `beqz.n` and `bnez.n`.
pub fn narrow_test(fields: Fields, out: &mut Instruction) {
    let target = relative(fields, fields.bits.joined(&[(5, 4), (15, 12)]));
    out.flow = Flow::Branch(Condition::Other, target);
    out.zero_test = Some(ZeroTest::branch(fields.bits.has(6), fields.s, 4));
}

/// `j`, the branches that compare with a constant, `entry` and the loops.
pub fn jump_or_test(fields: Fields, out: &mut Instruction) -> Option<()> {
    use Condition::*;
    let Fields { bits, r, s, .. } = fields;
    let test = bits.field(7, 6) as usize;
    let near = relative(fields, bits.signed(23, 16));
    let signed_condition = [Equal, NotEqual, Less, GreaterOrEqual][test];
    match (bits.field(5, 4), test) {
        (0, _) => out.flow = Flow::Jump(relative(fields, bits.signed(23, 6)).address.into()),
        (1, _) => {
            out.compare(s, 0_u64, 4);
            out.flow = Flow::Branch(signed_condition, relative(fields, bits.signed(23, 12)));
        }
        (2, _) => {
            out.compare(s, SIGNED[usize::from(r.0)], 4);
            out.flow = Flow::Branch(signed_condition, near);
        }
        (_, 0) => entry(fields, out)?,
        // `bf` and `bt`.
        (_, 1) if r.0 <= 1 => out.flow = Flow::Branch(Other, near),
        (_, 1) => start_loop(fields, out)?,
        _ => {
            out.compare(s, UNSIGNED[usize::from(r.0)], 4);
            out.flow = Flow::Branch(if test == 2 { Below } else { AboveOrEqual }, near);
        }
    }
    Some(())
}

fn start_loop(fields: Fields, out: &mut Instruction) -> Option<()> {
    const LOOP: u8 = 8;
    const LOOPNEZ: u8 = 9;
    const LOOPGTZ: u8 = 10;
    let end = relative(fields, fields.bits.unsigned(23, 16));
    match fields.r.0 {
        LOOP => {}
        LOOPNEZ | LOOPGTZ => out.flow = Flow::Branch(Condition::Other, end),
        _ => return None,
    }
    // An instruction with no operation would pass for padding.
    out.compute(SCRATCH, Operator::Other, fields.s, fields.s);
    out.loop_end = Some(end.address);
    Some(())
}

/// The branches that compare two registers, or test bits.
pub fn branch(fields: Fields, out: &mut Instruction) {
    let if_clear = match fields.r.0 & 7 {
        1 => Condition::Equal,
        2 => Condition::Less,
        3 => Condition::Below,
        _ => Condition::Other,
    };
    if if_clear != Condition::Other {
        out.compare(fields.s, fields.t, 4);
    }
    let condition = if fields.bits.has(15) {
        if_clear.negated()
    } else {
        if_clear
    };
    out.flow = Flow::Branch(condition, relative(fields, fields.bits.signed(23, 16)));
}
