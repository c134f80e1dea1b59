//! A32, the older instruction set of 32-bit Arm, from Armv4T to Armv8.
//!
//! Any instruction may be conditional. Control forks at the first such one, as it does for an IT block, and each path
//! knows its condition for as long as the flags stay. That keeps `popeq {r4, lr}` and `beq next` together.

mod arithmetic;
mod system;
mod transfer;

use super::common::{ALWAYS, DECIDED, EVEN_HOLDS, LR, PC, THUMB, condition, sets_flags};
use super::coprocessor;
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{Flow, Instruction, Location};

const LENGTH: u64 = 4;
/// In place of a condition, this starts instructions of their own.
const UNCONDITIONAL: u32 = 0b1111;
/// A path keeps its decision if another instruction needs it within this many.
const LOOK_AHEAD: usize = 8;
/// `mov lr, pc` without its condition.
const LINK: u32 = 0x01a0_e00f;

pub fn decode(bytes: &[u8], at: Location, out: &mut Instruction) -> Option<()> {
    if !at.address.is_multiple_of(LENGTH) {
        return None;
    }
    let bits = Bits::word(bytes)?;
    let code = bits.field(31, 28);
    let is_conditional = code < ALWAYS;
    let is_decided = is_decided_by(at.mode, code);
    out.next = Location::at(at.address.wrapping_add(LENGTH));
    if is_conditional && !is_decided {
        fork(bits, at.address, out);
        return Some(());
    }
    let is_skipped = is_conditional && (code & 1 == 0) != (at.mode & EVEN_HOLDS != 0);
    if !is_skipped {
        run(bytes, at.address, out)?;
    }
    let rest = &bytes[(out.next.address.wrapping_sub(at.address)) as usize..];
    if out.flow == Flow::Next && !sets_flags(out) && needs_decision(rest, at.mode) {
        out.next.mode = at.mode;
    }
    Some(())
}

/// The high byte of a mode tells which pair of opposite conditions has been decided.
fn decision(code: u32) -> u16 {
    DECIDED | ((code >> 1) as u16) << 8
}

fn is_decided_by(mode: u16, code: u32) -> bool {
    mode & !EVEN_HOLDS == decision(code)
}

fn needs_decision(code: &[u8], mode: u16) -> bool {
    let mut words = code.chunks_exact(LENGTH as usize).take(LOOK_AHEAD);
    mode != 0 && words.any(|word| is_decided_by(mode, (word[3] >> 4).into()))
}

fn fork(bits: Bits, address: u64, out: &mut Instruction) {
    let code = bits.field(31, 28);
    if is_branch(bits) && !bits.has(24) {
        out.flow = Flow::Branch(condition(code), Location::at(target(bits, address)));
        return;
    }
    let mode = decision(code);
    let holds = Location {
        address,
        mode: mode | EVEN_HOLDS,
    };
    out.flow = Flow::Branch(condition(code & !1), holds);
    out.next = Location { address, mode };
}

fn is_branch(bits: Bits) -> bool {
    bits.field(27, 25) == 0b101
}

fn target(bits: Bits, address: u64) -> u64 {
    program_counter(address).wrapping_add_signed(bits.signed(23, 0) << 2) & u64::from(u32::MAX)
}

fn program_counter(address: u64) -> u64 {
    address.wrapping_add(2 * LENGTH)
}

/// Decodes an instruction whose condition holds, or a few that only make sense together.
fn run(bytes: &[u8], address: u64, out: &mut Instruction) -> Option<()> {
    let bits = Bits::word(bytes)?;
    if let Some(count) = system::masking_interrupts(bytes, out) {
        out.next = Location::at(address.wrapping_add(count * LENGTH));
        return Some(());
    }
    let second = Bits::word(&bytes[LENGTH as usize..]);
    // Armv4T has no call through a register, and sets the link register before a jump instead.
    if bits.field(27, 0) == LINK
        && let Some(jump) = second.filter(|jump| jump.field(31, 28) == bits.field(31, 28))
        && single(jump, address.wrapping_add(LENGTH), out).is_some()
        && let Flow::Jump(target) = out.flow
    {
        out.flow = Flow::Call(target, Some(LR));
        out.next = out.next.moved(LENGTH);
        return Some(());
    }
    out.ops.clear();
    out.flow = Flow::Next;
    out.zero_test = None;
    single(bits, address, out)
}

fn single(bits: Bits, address: u64, out: &mut Instruction) -> Option<()> {
    const MULTIPLY_OR_EXCLUSIVE: Pattern = Pattern::new(0xf0, 0x90);
    const EXTRA_TRANSFER: Pattern = Pattern::new(0x90, 0x90);
    /// These would be comparisons that set no flags.
    const MISCELLANEOUS: Pattern = Pattern::new(0x0190_0000, 0x0100_0000);
    let pc = program_counter(address);
    if bits.field(31, 28) == UNCONDITIONAL {
        if !is_branch(bits) {
            return system::unconditional(bits, out);
        }
        // `blx`, to Thumb code.
        let pointer = target(bits, address) | u64::from(bits.has(24)) << 1 | u64::from(THUMB);
        out.flow = Flow::Call(pointer.into(), Some(LR));
        return Some(());
    }
    match bits.field(27, 25) {
        0b000 if bits.is(MULTIPLY_OR_EXCLUSIVE) && !bits.has(24) => arithmetic::multiply(bits, out),
        0b000 if bits.is(MULTIPLY_OR_EXCLUSIVE) => transfer::exclusive(bits, out),
        0b000 if bits.is(EXTRA_TRANSFER) => transfer::extra(bits, pc, out),
        0b000 | 0b001 if bits.is(MISCELLANEOUS) => system::miscellaneous(bits, pc, out)?,
        0b000 | 0b001 => arithmetic::data(bits, pc, out),
        0b011 if bits.has(4) => arithmetic::media(bits, out)?,
        0b010 | 0b011 => transfer::single(bits, pc, out),
        0b100 => transfer::multiple(bits, out),
        0b101 if bits.has(24) => out.flow = Flow::Call(target(bits, address).into(), Some(LR)),
        0b101 => out.flow = Flow::Jump(target(bits, address).into()),
        0b111 if bits.has(24) => super::common::system_call(out),
        // Thumb has the same encodings, with the condition "always".
        _ => coprocessor::decode(Bits(bits.field(27, 0) | ALWAYS << 28), out)?,
    }
    // The forms that may write the program counter have made that a jump.
    (!out.writes(PC)).then_some(())
}
