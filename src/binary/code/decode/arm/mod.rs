//! 32-bit Arm: Thumb from Armv4T to Armv8.1-M here, and the older instruction set in `a32/`.
//!
//! An instruction in an IT block is conditional. Control forks at the start of the block, and each path then knows
//! which instructions it runs. That keeps `addeq sp, #8` and `popeq {pc}` together.

mod a32;
mod common;
mod coprocessor;
mod narrow;
mod wide;
mod wide_memory;

pub use self::common::condition;
use self::common::{ALWAYS, DECIDED, EVEN_HOLDS, LR, PC, SP, THUMB, sets_flags};
use super::bits::Bits;
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Flow, Instruction, Location, Register, Registers};
use crate::binary::code::quirks::Quirks;

pub static ARM: Machine = Machine {
    decode,
    alignment: 2,
    find_call,
    word: 4,
    registers: 16,
    stack_pointer: SP,
    link: Some(LR),
    callee_saved: Registers::span(4, 11),
    arguments: &[Register(0), Register(1), Register(2), Register(3)],
    red_zone: 0,
    global_pointer: None,
    mode_bits: THUMB as u64,
    quirks: Quirks::NONE,
};

/// A first halfword from here up starts a 32-bit instruction.
const FIRST_WIDE: u32 = 0xe800;

/// `bl` and `b.w` have these top five bits in their first halfword, and the top bit set in their second.
const WIDE_BRANCH: u8 = 0b11110;
/// The highest byte of A32's `bl`.
const A32_CALL: u8 = 0xeb;

fn find_call(code: &[u8]) -> Option<usize> {
    let is_branch =
        |bytes: &[u8]| bytes[1] >> 3 == WIDE_BRANCH && bytes[3] >> 7 == 1 || bytes[3] == A32_CALL;
    Some(2 * code.windows(4).step_by(2).position(is_branch)?)
}

fn decode(bytes: &[u8], at: Location, out: &mut Instruction) -> Option<()> {
    if at.mode & THUMB == 0 {
        return a32::decode(bytes, at, out);
    }
    // The high byte of the mode is the processor's ITSTATE.
    let it_state = u32::from(at.mode >> 8);
    let code = it_state >> 4;
    let is_conditional = it_state != 0 && code != ALWAYS;
    if is_conditional && at.mode & DECIDED == 0 {
        let holds = Location {
            mode: at.mode | DECIDED | EVEN_HOLDS,
            ..at
        };
        out.flow = Flow::Branch(condition(code & !1), holds);
        out.next = Location {
            mode: at.mode | DECIDED,
            ..at
        };
        return Some(());
    }
    let first = Bits::halfword(bytes)?;
    let is_wide = first.0 >= FIRST_WIDE;
    let address = at.address.wrapping_add(if is_wide { 4 } else { 2 });
    out.next = Location {
        address,
        mode: THUMB,
    };
    let is_skipped = is_conditional && (code & 1 == 0) != (at.mode & EVEN_HOLDS != 0);
    if !is_skipped {
        let pc = at.address.wrapping_add(4);
        if is_wide {
            wide::decode(Bits(Bits::word(bytes)?.0.rotate_left(16)), pc, out)?;
        } else {
            narrow::decode(first, pc, it_state != 0, out)?;
        }
        // The forms that may write the program counter have made that a jump.
        if out.writes(PC) {
            return None;
        }
    }
    if it_state & 0b111 != 0 {
        let advanced = it_state & 0xe0 | it_state << 1 & 0x1f;
        let decision = if sets_flags(out) {
            0
        } else {
            at.mode & (DECIDED | EVEN_HOLDS)
        };
        out.next.mode = THUMB | decision | (advanced as u16) << 8;
    }
    Some(())
}
