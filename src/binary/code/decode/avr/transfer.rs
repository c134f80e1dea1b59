//! The AVR instructions that move a byte to or from RAM, the stack, a port or the code.

use super::SP;
use super::words::{X, Y, Z, read_word, write_word};
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{
    Access, Instruction, Operand, Operator, Register, SCRATCH, SCRATCH_2, memory,
};

/// The ports of the processor itself.
pub const STACK_LOW: i64 = 0x3d;
pub const STACK_HIGH: i64 = 0x3e;
pub const STATUS: i64 = 0x3f;
/// The ports also lie in memory, from this address. On an XMEGA they start at 0.
pub const PORTS: i64 = 0x20;

const DISPLACED: Pattern = Pattern::new(0xd000, 0x8000);
const STEPPED: Pattern = Pattern::new(0xfc00, 0x9000);
const PORT: Pattern = Pattern::new(0xf000, 0xb000);
/// `lpm` and `elpm` into r0.
const FROM_CODE: Pattern = Pattern::new(0xffef, 0x95c8);

pub fn is_one(bits: Bits) -> bool {
    bits.is_any(&[DISPLACED, STEPPED, PORT, FROM_CODE])
}

fn port(bits: Bits) -> i64 {
    bits.joined(&[(10, 9), (3, 0)])
}

/// The port of an `out`.
pub fn written_port(bits: Bits) -> Option<i64> {
    (bits.is(PORT) && bits.has(11)).then(|| port(bits))
}

pub fn decode(bits: Bits, out: &mut Instruction) -> Option<()> {
    let register = bits.register(8, 4);
    if bits.is(FROM_CODE) {
        out.forget(Register(0));
    } else if bits.is(DISPLACED) {
        read_word(SCRATCH, if bits.has(3) { Y } else { Z }, out);
        let offset = bits.joined(&[(13, 13), (11, 10), (2, 0)]);
        move_byte(bits, memory(SCRATCH, offset, 1), out);
    } else if bits.is(STEPPED) {
        stepped(bits, out)?;
    } else if bits.has(11) {
        write_port(port(bits), register, out);
    } else {
        read_port(port(bits), register, out);
    }
    Some(())
}

/// `lds` and `sts`.
pub fn direct(bits: Bits, address: i64, out: &mut Instruction) {
    move_byte(bits, memory(address, 0, 1), out);
    if address == STATUS || address == PORTS + STATUS {
        out.forget_flags();
    }
}

fn move_byte(bits: Bits, place: Access, out: &mut Instruction) {
    let register = bits.register(8, 4);
    if bits.has(9) {
        out.store(place, register);
    } else {
        out.load(register, place);
    }
}

fn read_port(port: i64, to: Register, out: &mut Instruction) {
    let operator = match port {
        STACK_LOW => Operator::LowByte,
        STACK_HIGH => Operator::HighByte,
        _ => return out.forget(to),
    };
    out.add(SCRATCH, SP, -1_i64);
    out.compute(to, operator, SCRATCH, SCRATCH);
}

fn write_port(port: i64, from: Register, out: &mut Instruction) {
    match port {
        // On a device with little RAM this is all of the stack pointer.
        STACK_LOW => {
            out.compute(SCRATCH, Operator::Pair, from, 0_u64);
            out.add(SP, SCRATCH, 1_i64);
        }
        STACK_HIGH => out.forget(SP),
        STATUS => out.forget_flags(),
        _ => out.leak(from),
    }
}

/// The transfers through a pointer that they may step, with `push` and `pop`.
fn stepped(bits: Bits, out: &mut Instruction) -> Option<()> {
    let (register, is_store) = (bits.register(8, 4), bits.has(9));
    let (pointer, step) = match bits.field(3, 0) {
        0x1 => (Z, 1_i64),
        0x2 => (Z, -1),
        0x9 => (Y, 1),
        0xa => (Y, -1),
        0xc => (X, 0),
        0xd => (X, 1),
        0xe => (X, -1),
        0xf if is_store => {
            out.add(SP, SP, -1_i64);
            out.store(memory(SP, 0, 1), register);
            return Some(());
        }
        0xf => {
            out.load(register, memory(SP, 0, 1));
            out.add(SP, SP, 1_i64);
            return Some(());
        }
        // XMEGA's `xch` and its kin, and else `lpm` and `elpm`.
        0x4..=0x7 => {
            read_word(SCRATCH, Z, out);
            if is_store {
                out.store(memory(SCRATCH, 0, 1), Operand::Unknown);
            } else if bits.has(0) {
                out.add(SCRATCH, SCRATCH, 1_i64);
                write_word(Z, SCRATCH, out);
            }
            out.forget(register);
            return Some(());
        }
        _ => return None,
    };
    read_word(SCRATCH, pointer, out);
    move_byte(bits, memory(SCRATCH, step.min(0), 1), out);
    if step != 0 {
        out.add(SCRATCH_2, SCRATCH, step);
        write_word(pointer, SCRATCH_2, out);
    }
    Some(())
}
