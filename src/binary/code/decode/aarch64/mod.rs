//! AArch64, by the classes of the Arm manual's top-level table.

mod arithmetic;
mod registers;
mod transfer;

use self::registers::{LR, SP, destination, source};
use super::bits::{Bits, Pattern};
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{
    Condition, Flow, Instruction, Location, Operand, Operator, Register, Registers, ZeroTest,
    memory,
};
use crate::binary::code::quirks::Quirks;

pub static AARCH64: Machine = Machine {
    decode,
    alignment: 4,
    find_call,
    word: 8,
    registers: 32,
    stack_pointer: SP,
    link: Some(LR),
    callee_saved: Registers::span(19, 29),
    // The last passes the address for a large result.
    arguments: &[
        Register(0),
        Register(1),
        Register(2),
        Register(3),
        Register(4),
        Register(5),
        Register(6),
        Register(7),
        Register(8),
    ],
    red_zone: 0,
    global_pointer: None,
    mode_bits: 0,
    quirks: Quirks::NONE,
};

/// The classes, by bits 28 to 25.
const RESERVED: u32 = 0b0000;
const SCALABLE_VECTORS: u32 = 0b0010;
const IMMEDIATE: [u32; 2] = [0b1000, 0b1001];
const CONTROL: [u32; 2] = [0b1010, 0b1011];
const TRANSFER: [u32; 4] = [0b0100, 0b0110, 0b1100, 0b1110];
const REGISTER: [u32; 2] = [0b0101, 0b1101];
const VECTORS: [u32; 2] = [0b0111, 0b1111];

/// Bits 30 to 26 of `b` and `bl`.
const BRANCH_IMMEDIATE: u8 = 0b00101;

fn find_call(code: &[u8]) -> Option<usize> {
    let is_branch = |bytes: &[u8]| bytes[3] >> 2 & 0b11111 == BRANCH_IMMEDIATE;
    Some(4 * code.chunks_exact(4).position(is_branch)?)
}

fn decode(bytes: &[u8], at: Location, out: &mut Instruction) -> Option<()> {
    let bits = Bits::word(bytes)?;
    let pc = at.address;
    out.next = Location::at(pc.wrapping_add(4));
    match bits.field(28, 25) {
        // `udf`.
        RESERVED if bits.field(31, 16) == 0 => out.flow = Flow::Stop,
        SCALABLE_VECTORS => scalable_vectors(bits, out),
        class if IMMEDIATE.contains(&class) => arithmetic::immediate(bits, pc, out)?,
        class if CONTROL.contains(&class) => control(bits, pc, out)?,
        class if TRANSFER.contains(&class) => transfer::decode(bits, pc, out)?,
        class if REGISTER.contains(&class) => arithmetic::register(bits, out)?,
        class if VECTORS.contains(&class) => vectors(bits, out),
        _ => return None,
    }
    Some(())
}

fn control(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    const BRANCH_IF: u32 = 0b0101_0100;
    const EXCEPTION: u32 = 0b1101_0100;
    const SYSTEM: u32 = 0b1101_0101;
    const BRANCH_TO_REGISTER: u32 = 0b110_1011;
    const BRANCH: u32 = 0b00101;
    const COMPARE_AND_BRANCH: u32 = 0b01_1010;
    const TEST_AND_BRANCH: u32 = 0b01_1011;
    let relative = |words: i64| pc.wrapping_add_signed(4 * words);
    if bits.field(30, 26) == BRANCH {
        let target = relative(bits.signed(25, 0)).into();
        out.flow = if bits.has(31) {
            Flow::Call(target, Some(LR))
        } else {
            Flow::Jump(target)
        };
    } else if bits.field(30, 25) == COMPARE_AND_BRANCH {
        if let Operand::Register(register) = source(bits, 0) {
            let bytes = if bits.has(31) { 8 } else { 4 };
            out.zero_test = Some(ZeroTest::branch(bits.has(24), register, bytes));
        }
        out.flow = Flow::Branch(Condition::Other, Location::at(relative(bits.signed(23, 5))));
    } else if bits.field(30, 25) == TEST_AND_BRANCH {
        out.flow = Flow::Branch(Condition::Other, Location::at(relative(bits.signed(18, 5))));
    } else if bits.field(31, 24) == BRANCH_IF {
        let condition = super::arm::condition(bits.field(3, 0));
        out.flow = Flow::Branch(condition, Location::at(relative(bits.signed(23, 5))));
    } else if bits.field(31, 24) == EXCEPTION {
        exception(bits, out);
    } else if bits.field(31, 24) == SYSTEM && bits.field(23, 22) == 0 {
        system(bits, out);
    } else if bits.field(31, 25) == BRANCH_TO_REGISTER {
        out.flow = branch_to_register(bits)?;
    } else {
        return None;
    }
    Some(())
}

/// Authenticating a pointer is taken to leave it as it was before it was signed.
fn branch_to_register(bits: Bits) -> Option<Flow> {
    const BR: u32 = 0;
    const BLR: u32 = 1;
    const RET: u32 = 2;
    const ERET: u32 = 4;
    let target = source(bits, 5);
    Some(match bits.field(23, 21) {
        BR => Flow::Jump(target),
        BLR => Flow::Call(target, Some(LR)),
        RET if bits.has(11) => Flow::Return(LR.into()),
        RET => Flow::Return(target),
        ERET => Flow::Stop,
        _ => return None,
    })
}

fn exception(bits: Bits, out: &mut Instruction) {
    const BRK: u32 = 1;
    /// The number of `__builtin_debugtrap`, after which a debugger goes on.
    const DEBUG_TRAP: u32 = 0xf000;
    if bits.field(23, 21) == BRK {
        if bits.field(20, 5) != DEBUG_TRAP {
            out.flow = Flow::Stop;
        }
        return;
    }
    for register in Registers::span(0, 7).iter() {
        out.leak(register);
        out.forget(register);
    }
    out.store(memory(Operand::Unknown, 0, 8), Operand::Unknown);
    out.forget_flags();
}

fn system(bits: Bits, out: &mut Instruction) {
    const HINT: Pattern = Pattern::new(0xffff_f01f, 0xd503_201f);
    const SELECT_STACK: [Pattern; 2] = [
        Pattern::new(0xffff_f0ff, 0xd500_40bf),
        Pattern::new(0xffff_ffe0, 0xd518_4200),
    ];
    /// `chkfeat`, the one hint with a result.
    const CHECK_FEATURE: u32 = 0xd503_251f;
    if bits.0 == CHECK_FEATURE {
        out.forget(Register(16));
    } else if bits.has(21) {
        out.forget(destination(bits, 0));
    } else if bits.is_any(&SELECT_STACK) {
        out.forget(SP);
    } else if !bits.is(HINT) {
        out.leak(source(bits, 0));
        out.forget_flags();
    }
}

/// Floating point and Advanced SIMD. Only conversions and moves touch general registers.
fn vectors(bits: Bits, out: &mut Instruction) {
    const CONVERT_INTEGER: Pattern = Pattern::new(0x5f20_fc00, 0x1e20_0000);
    const CONVERT_FIXED: Pattern = Pattern::new(0x5f20_0000, 0x1e00_0000);
    const COPY_ELEMENT: Pattern = Pattern::new(0xbfe0_8400, 0x0e00_0400);
    const SCALAR: Pattern = Pattern::new(0x5f00_0000, 0x1e00_0000);
    const FROM_GENERAL: [u32; 3] = [0b010, 0b011, 0b111];
    const SMOV: u32 = 0b0101;
    const UMOV: u32 = 0b0111;
    if bits.is(SCALAR) {
        out.forget_flags();
    }
    if bits.is(CONVERT_INTEGER) || bits.is(CONVERT_FIXED) {
        if FROM_GENERAL.contains(&bits.field(18, 16)) {
            out.leak(source(bits, 5));
        } else {
            out.forget(destination(bits, 0));
        }
    } else if bits.is(COPY_ELEMENT) {
        match bits.field(14, 11) {
            SMOV | UMOV => out.forget(destination(bits, 0)),
            0 => {}
            _ => out.leak(source(bits, 5)),
        }
    }
}

/// SVE. A frame that holds such vectors has no fixed size.
fn scalable_vectors(bits: Bits, out: &mut Instruction) {
    /// `addvl` and `addpl`.
    const ADD_LENGTH: Pattern = Pattern::new(0xffa0_f000, 0x0420_5000);
    /// `rdvl`, the counts of elements and of predicates, and `lasta` and its kin.
    const TO_GENERAL: [Pattern; 6] = [
        Pattern::new(0xffff_f000, 0x04bf_5000),
        Pattern::new(0xff20_e000, 0x0420_e000),
        Pattern::new(0xff38_c000, 0x2520_8000),
        Pattern::new(0xff38_f800, 0x2528_8800),
        Pattern::new(0xff3e_e000, 0x0520_a000),
        Pattern::new(0xff3e_e000, 0x0530_a000),
    ];
    const STORES: u32 = 0b111;
    out.forget_flags();
    if bits.is(ADD_LENGTH) {
        out.compute(
            bits.register(4, 0),
            Operator::Other,
            bits.register(20, 16),
            Operand::Unknown,
        );
    } else if bits.is_any(&TO_GENERAL) {
        let to = destination(bits, 0);
        out.compute(to, Operator::Other, to, Operand::Unknown);
    } else if bits.field(31, 29) == STORES {
        out.store_unknown_extent(bits.register(9, 5));
    }
}
