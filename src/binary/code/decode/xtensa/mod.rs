//! Xtensa, little-endian, as in the ESP8266 and the ESP32, with both of its calling conventions.
//!
//! With windows, a register's number here is the one that the running function uses. `entry` therefore moves the
//! arguments from where a `call8` has them, and the other windowed calls first move theirs to there.

mod arithmetic;
mod control;

use super::bits::Bits;
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{
    Flow, Instruction, Location, Operand, Operator, Register, Registers, SCRATCH, memory,
};
use crate::binary::code::quirks::Quirks;

const A0: Register = Register(0);
const SP: Register = Register(1);
/// A made-up register, with the stack pointer that `retw` goes back to.
const CALLER_SP: Register = Register(16);
/// A window overflows into the words below the stack pointer of the function that it has called.
const SAVE_AREA: u16 = 16;

const QUIRKS: Quirks = Quirks {
    has_unmarked_data: true,
    ..Quirks::NONE
};

pub static CALL0: Machine = Machine {
    link: Some(A0),
    callee_saved: Registers::span(12, 15),
    arguments: &[
        Register(2),
        Register(3),
        Register(4),
        Register(5),
        Register(6),
        Register(7),
    ],
    ..COMMON
};

pub static WINDOWED: Machine = Machine {
    registers: 17,
    link: Some(control::WINDOW_LINK),
    callee_saved: Registers::span(0, 0)
        .with(Registers::span(2, 7))
        .with(Registers::span(CALLER_SP.0, CALLER_SP.0)),
    arguments: &[
        Register(10),
        Register(11),
        Register(12),
        Register(13),
        Register(14),
        Register(15),
    ],
    quirks: Quirks {
        has_windows: true,
        ..QUIRKS
    },
    ..COMMON
};

/// What both conventions share.
const COMMON: Machine = Machine {
    decode,
    alignment: 1,
    find_call: |code| code.iter().position(|byte| byte & 0xf == CALL as u8),
    word: 4,
    registers: 16,
    stack_pointer: SP,
    link: None,
    callee_saved: Registers(0),
    arguments: &[],
    red_zone: 0,
    global_pointer: None,
    mode_bits: 0,
    quirks: QUIRKS,
};

/// Whether some code starts with `entry a1`, as every function with a window does.
pub fn starts_with_entry(code: &[u8]) -> bool {
    matches!(code, [0x36, second, _, ..] if second & 0xf == SP.0)
}

/// The major opcodes, in the lowest four bits.
const QRST: u32 = 0;
const L32R: u32 = 1;
const LSAI: u32 = 2;
const LSCI: u32 = 3;
const MAC16: u32 = 4;
const CALL: u32 = 5;
const SI: u32 = 6;
const BRANCH: u32 = 7;
const L32I_N: u32 = 8;
const S32I_N: u32 = 9;
const ADD_N: u32 = 10;
const ADDI_N: u32 = 11;
const ST2: u32 = 12;
const ST3: u32 = 13;

/// An instruction, with the three fields that mostly name registers.
#[derive(Clone, Copy)]
struct Fields {
    bits: Bits,
    r: Register,
    s: Register,
    t: Register,
    address: u64,
}

fn decode(bytes: &[u8], at: Location, out: &mut Instruction) -> Option<()> {
    let opcode = u32::from(bytes.first()? & 0xf);
    let length = if opcode < L32I_N { 3 } else { 2 };
    let mut word = [0; 4];
    word[..length].copy_from_slice(bytes.get(..length)?);
    let bits = Bits::word(&word)?;
    let fields = Fields {
        bits,
        r: bits.register(15, 12),
        s: bits.register(11, 8),
        t: bits.register(7, 4),
        address: at.address,
    };
    let Fields { r, s, t, .. } = fields;
    out.next = Location::at(at.address.wrapping_add(length as u64));
    match opcode {
        QRST if bits.field(23, 16) == 0 => control::special(fields, out)?,
        QRST => arithmetic::decode(fields, out)?,
        L32R => {
            let offset = (bits.unsigned(23, 8) - 0x1_0000) << 2;
            let literal = (out.next.address & !3).wrapping_add_signed(offset);
            out.load(t, memory(literal, 0, 4));
        }
        LSAI => with_immediate(fields, out)?,
        LSCI => float_transfer(fields, out)?,
        MAC16 => multiply_accumulate(fields, out)?,
        CALL => control::call(fields, out),
        SI => control::jump_or_test(fields, out)?,
        BRANCH => control::branch(fields, out),
        L32I_N => out.load(t, memory(s, 4 * bits.unsigned(15, 12), 4)),
        S32I_N => out.store(memory(s, 4 * bits.unsigned(15, 12), 4), t),
        ADD_N => out.add(r, s, t),
        ADDI_N if t.0 == 0 => out.add(r, s, -1_i64),
        ADDI_N => out.add(r, s, bits.unsigned(7, 4)),
        ST2 if bits.has(7) => control::narrow_test(fields, out),
        ST2 => {
            // `movi.n`, from -32 to 95.
            let number = bits.joined(&[(6, 4), (15, 12)]);
            out.copy(s, if number >= 96 { number - 128 } else { number });
        }
        ST3 if r.0 == 0 => out.copy(t, s),
        ST3 if r.0 == 15 => control::narrow_special(fields, out)?,
        // The rest are bundles, and extensions such as the ESP32-S3's vector unit.
        _ => return None,
    }
    Some(())
}

/// Loads, stores and sums with an immediate of eight bits.
fn with_immediate(Fields { bits, r, s, t, .. }: Fields, out: &mut Instruction) -> Option<()> {
    const L8UI: u8 = 0;
    const L16UI: u8 = 1;
    const L32I: u8 = 2;
    const S8I: u8 = 4;
    const S16I: u8 = 5;
    const S32I: u8 = 6;
    const CACHE: u8 = 7;
    const L16SI: u8 = 9;
    const MOVI: u8 = 10;
    const L32AI: u8 = 11;
    const ADDI: u8 = 12;
    const ADDMI: u8 = 13;
    const S32C1I: u8 = 14;
    const S32RI: u8 = 15;
    let place = |bytes: u16| memory(s, bits.unsigned(23, 16) * i64::from(bytes), bytes);
    match r.0 {
        L8UI => out.load(t, place(1)),
        L16UI => out.load(t, place(2)),
        L32I | L32AI => out.load(t, place(4)),
        S8I => out.store(place(1), t),
        S16I => out.store(place(2), t),
        S32I | S32RI => out.store(place(4), t),
        CACHE => {}
        L16SI => {
            out.load(t, place(2));
            out.extend(t, t, 2, true);
        }
        MOVI => out.copy(t, bits.joined_signed(&[(11, 8), (23, 16)])),
        ADDI => out.add(t, s, bits.signed(23, 16)),
        ADDMI => out.add(t, s, bits.signed(23, 16) << 8),
        // It compares and swaps.
        S32C1I => {
            out.leak(t);
            out.store(place(4), Operand::Unknown);
            out.forget(t);
        }
        _ => return None,
    }
    Some(())
}

/// `lsi`, `ssi` and the forms that step their base. Cores differ in whether they step it before or after.
fn float_transfer(Fields { bits, r, s, .. }: Fields, out: &mut Instruction) -> Option<()> {
    if r.0 & 0b11 != 0 {
        return None;
    }
    let offset = 4 * bits.unsigned(23, 16);
    let steps = bits.has(15);
    if bits.has(14) {
        out.store(memory(s, offset, 4), Operand::Unknown);
        if steps {
            out.store(memory(s, 0, 4), Operand::Unknown);
        }
    }
    if steps {
        out.add(s, s, offset);
    }
    Some(())
}

/// These have registers of their own, but those that also load step a general one.
fn multiply_accumulate(Fields { bits, s, .. }: Fields, out: &mut Instruction) -> Option<()> {
    match bits.field(23, 20) {
        0 | 1 | 4 | 5 | 8 | 9 => out.compute(s, Operator::Other, s, s),
        2 | 3 | 6 | 7 => {}
        _ => return None,
    }
    Some(())
}

/// Moves the stack pointer of a function with a window, whose caller's registers may be spilled below it.
fn set_windowed_stack_pointer(value: Register, out: &mut Instruction) {
    out.copy(SP, value);
    out.store(
        memory(SP, -i64::from(SAVE_AREA), SAVE_AREA),
        Operand::Unknown,
    );
}

fn return_to(address: Register, out: &mut Instruction) {
    out.copy(SCRATCH, address);
    out.flow = Flow::Return(SCRATCH.into());
}
