//! The A32 instructions of veneers and of the procedure linkage table. Every other one is unknown.

use super::common::{PC, THUMB, move_top, read};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{Flow, Instruction, Location, SCRATCH, memory};

/// Each is a mask and the bits under it, with the condition "always".
const BRANCH: (u32, u32) = (0xff00_0000, 0xea00_0000);
const BRANCH_EXCHANGE: (u32, u32) = (0xffff_fff0, 0xe12f_ff10);
const MOVE_WIDE: (u32, u32) = (0xfff0_0000, 0xe300_0000);
const MOVE_TOP: (u32, u32) = (0xfff0_0000, 0xe340_0000);
const ADD_IMMEDIATE: (u32, u32) = (0xfff0_0000, 0xe280_0000);
const ADD_REGISTER: (u32, u32) = (0xfff0_0ff0, 0xe080_0000);
const LOAD_WORD: (u32, u32) = (0xff50_0000, 0xe510_0000);

pub fn decode(bits: Bits, address: u64, out: &mut Instruction) -> Option<()> {
    let is = |(mask, pattern)| bits.matches(mask, pattern);
    let pc = address.wrapping_add(8);
    out.next = Location::at(address.wrapping_add(4));
    if is(BRANCH) {
        out.flow = Flow::Jump(
            (pc.wrapping_add_signed(bits.signed(23, 0) << 2) & !u64::from(THUMB)).into(),
        );
        return Some(());
    }
    if is(BRANCH_EXCHANGE) {
        out.flow = Flow::Jump(read(bits.register(3, 0), pc));
        return Some(());
    }
    let base = bits.register(19, 16);
    let mut to = bits.register(15, 12);
    if to == PC {
        to = SCRATCH;
        out.flow = Flow::Jump(SCRATCH.into());
    }
    let half = bits.joined(&[(19, 16), (11, 0)]);
    if is(MOVE_WIDE) {
        out.copy(to, half);
    } else if is(MOVE_TOP) {
        move_top(to, half, out);
    } else if is(ADD_IMMEDIATE) {
        let immediate = bits.field(7, 0).rotate_right(2 * bits.field(11, 8));
        out.add(to, read(base, pc), u64::from(immediate));
    } else if is(ADD_REGISTER) {
        out.add(to, read(base, pc), read(bits.register(3, 0), pc));
    } else if is(LOAD_WORD) {
        let offset = if bits.has(23) {
            bits.unsigned(11, 0)
        } else {
            -bits.unsigned(11, 0)
        };
        out.load(to, memory(read(base, pc), offset, 4));
        if bits.has(21) {
            out.add(base, base, offset);
        }
    } else {
        return None;
    }
    Some(())
}
