//! AVR, with avr-gcc's calling convention, which clang shares.
//!
//! A word takes two instructions, one for each byte. `words.rs` reads the pairs that compilers write as one instruction.
//! Here the stack pointer is one more than the processor's, which points at the first free byte.

mod bytes;
mod transfer;
mod words;

use super::bits::{Bits, Pattern};
use crate::binary::code::machine::{Decode, Machine};
use crate::binary::code::ops::{
    Condition, Flow, Instruction, Location, Operand, Register, Registers, SCRATCH, memory,
};
use crate::binary::code::quirks::Quirks;
use transfer::{PORTS, STACK_LOW};
use words::{Z, read_word};

const SP: Register = Register(32);

/// Up to 8 KB of code, around whose ends a relative jump wraps.
static SMALL: Machine = machine(0, PORTS, |bytes, at, out| {
    decode(bytes, at, Reach::Small, out)
});
pub static AVR: Machine = machine(0, PORTS, decode_usual);
static XMEGA: Machine = machine(0, 0, decode_usual);
/// More than 128 KB of code, so that a return address has three bytes.
static LARGE: Machine = machine(1, PORTS, decode_large);
static LARGE_XMEGA: Machine = machine(1, 0, decode_large);

/// The machine for the architecture in an ELF file's flags. The reduced core of the ATtiny10 has other encodings.
///
/// The numbers are those in GCC's names, such as `avr25`. For an XMEGA, 100 is added.
pub fn of_flags(flags: u32) -> Option<&'static Machine> {
    match flags & 0x7f {
        2 | 25 | 4 => Some(&SMALL),
        3 | 31 | 35 | 5 | 51 => Some(&AVR),
        6 => Some(&LARGE),
        101..=105 => Some(&XMEGA),
        106 | 107 => Some(&LARGE_XMEGA),
        _ => None,
    }
}

fn decode_usual(code: &[u8], at: Location, out: &mut Instruction) -> Option<()> {
    decode(code, at, Reach::Usual, out)
}

fn decode_large(code: &[u8], at: Location, out: &mut Instruction) -> Option<()> {
    decode(code, at, Reach::Large, out)
}

/// `ports` is the address of the first port.
const fn machine(extra_return_bytes: u8, ports: i64, decode: Decode) -> Machine {
    Machine {
        decode,
        alignment: 2,
        find_call,
        word: 2,
        registers: 33,
        stack_pointer: SP,
        link: None,
        callee_saved: Registers::span(2, 17).with(Registers::span(28, 29)),
        // Each names a pair. Later arguments are in registers that a function keeps.
        arguments: &[
            Register(24),
            Register(22),
            Register(20),
            Register(18),
            Register(16),
            Register(14),
            Register(12),
            Register(10),
            Register(8),
        ],
        red_zone: 0,
        global_pointer: None,
        mode_bits: 0,
        quirks: Quirks {
            has_byte_registers: true,
            code_shift: 1,
            extra_return_bytes,
            stack_pointer_port: Some((ports + STACK_LOW) as u64),
            zero: Some(Register(1)),
            ..Quirks::NONE
        },
    }
}

/// How much code a device can have.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Small,
    Usual,
    Large,
}

impl Reach {
    fn return_bytes(self) -> i64 {
        if self == Reach::Large { 3 } else { 2 }
    }

    /// The pointer to the code that is some words after `next`.
    fn relative(self, next: Location, words: i64) -> u64 {
        const SMALL_WORDS: u64 = 4096;
        let pointer = (next.address / 2).wrapping_add_signed(words);
        // The sections of an object file get addresses far above any of a small device.
        if self == Reach::Small && next.address <= 2 * SMALL_WORDS {
            pointer % SMALL_WORDS
        } else {
            pointer
        }
    }
}

const JUMP_OR_CALL: Pattern = Pattern::new(0xfe0c, 0x940c);
const RELATIVE_JUMP_OR_CALL: Pattern = Pattern::new(0xe000, 0xc000);
const DIRECT_TRANSFER: Pattern = Pattern::new(0xfc0f, 0x9000);
const INDIRECT_JUMP_OR_CALL: Pattern = Pattern::new(0xfeef, 0x9409);
const RETURN: Pattern = Pattern::new(0xffef, 0x9508);
const BRANCH: Pattern = Pattern::new(0xf800, 0xf000);
/// `cpse`; `sbic` and `sbis`; `sbrc` and `sbrs`.
const SKIPS: [Pattern; 3] = [
    Pattern::new(0xfc00, 0x1000),
    Pattern::new(0xfd00, 0x9900),
    Pattern::new(0xfc08, 0xfc00),
];

fn find_call(code: &[u8]) -> Option<usize> {
    let is_call = |bits: Bits| bits.is(JUMP_OR_CALL) || bits.is(RELATIVE_JUMP_OR_CALL);
    let mut words = code.chunks_exact(2);
    Some(2 * words.position(|word| Bits::halfword(word).is_some_and(is_call))?)
}

fn length(bits: Bits) -> u64 {
    if bits.is(JUMP_OR_CALL) || bits.is(DIRECT_TRANSFER) {
        4
    } else {
        2
    }
}

fn decode(code: &[u8], at: Location, reach: Reach, out: &mut Instruction) -> Option<()> {
    if !at.address.is_multiple_of(2) {
        return None;
    }
    if let Some(count) = words::decode(code, out) {
        out.next = at.moved(2 * count);
        return Some(());
    }
    let bits = Bits::halfword(code)?;
    out.next = at.moved(length(bits));
    let second = || Bits::halfword(code.get(2..)?);
    if bits.is(JUMP_OR_CALL) {
        let pointer = bits.joined(&[(8, 4), (0, 0)]) << 16 | second()?.unsigned(15, 0);
        out.flow = jump_or_call(bits.has(1), pointer.into());
    } else if bits.is(RELATIVE_JUMP_OR_CALL) {
        let pointer = reach.relative(out.next, bits.signed(11, 0));
        out.flow = jump_or_call(bits.has(12), pointer.into());
    } else if bits.is(INDIRECT_JUMP_OR_CALL) {
        read_word(SCRATCH, Z, out);
        out.flow = jump_or_call(bits.has(8), SCRATCH.into());
    } else if bits.is(RETURN) {
        out.load(SCRATCH, memory(SP, 0, 2));
        out.add(SP, SP, reach.return_bytes());
        out.flow = Flow::Return(SCRATCH.into());
    } else if bits.is(BRANCH) {
        let target = Location::at(reach.relative(out.next, bits.signed(9, 3)) << 1);
        out.flow = Flow::Branch(condition(bits), target);
    } else if bits.is_any(&SKIPS) {
        out.flow = Flow::Branch(Condition::Other, out.next.moved(length(second()?)));
    } else if bits.is(DIRECT_TRANSFER) {
        transfer::direct(bits, second()?.unsigned(15, 0), out);
    } else if transfer::is_one(bits) {
        transfer::decode(bits, out)?;
    } else {
        bytes::decode(bits, out)?;
    }
    Some(())
}

fn jump_or_call(is_call: bool, target: Operand) -> Flow {
    if is_call {
        Flow::Call(target, None)
    } else {
        Flow::Jump(target)
    }
}

fn condition(bits: Bits) -> Condition {
    let if_set = match bits.field(2, 0) {
        0 => Condition::Below,
        1 => Condition::Equal,
        4 => Condition::Less,
        _ => Condition::Other,
    };
    if bits.has(10) {
        if_set.negated()
    } else {
        if_set
    }
}
