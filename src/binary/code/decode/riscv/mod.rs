//! RISC-V, of 32 and 64 bits, with the usual extensions.

mod common;
mod compressed;

use self::common::{RA, SP, ZERO, destination, jump_and_link, source};
use super::bits::Bits;
use crate::binary::code::machine::{Decode, Machine};
use crate::binary::code::ops::{
    Condition, Flow, Instruction, Location, Operand, Operator, Register, Registers, SCRATCH, memory,
};
use crate::binary::code::quirks::Quirks;

use self::compressed::Doubles;

pub static RISCV32: Machine = machine(4, |bytes, at, out| {
    decode(bytes, at, 4, Doubles::Stores, out)
});
pub static RISCV64: Machine = machine(8, |bytes, at, out| {
    decode(bytes, at, 8, Doubles::Stores, out)
});
pub static RISCV32_ZCMP: Machine =
    machine(4, |bytes, at, out| decode(bytes, at, 4, Doubles::Zcmp, out));
pub static RISCV64_ZCMP: Machine =
    machine(8, |bytes, at, out| decode(bytes, at, 8, Doubles::Zcmp, out));

const fn machine(word: u8, decode: Decode) -> Machine {
    Machine {
        decode,
        alignment: 2,
        find_call,
        word,
        registers: 32,
        stack_pointer: SP,
        link: Some(RA),
        callee_saved: Registers::span(8, 9).with(Registers::span(18, 27)),
        arguments: &[
            Register(10),
            Register(11),
            Register(12),
            Register(13),
            Register(14),
            Register(15),
            Register(16),
            Register(17),
        ],
        red_zone: 0,
        global_pointer: Some((Register(3), "__global_pointer$")),
        mode_bits: 0,
        quirks: Quirks::NONE,
    }
}

/// The major opcodes.
const LOAD: u32 = 0x03;
const LOAD_FP: u32 = 0x07;
const MISC_MEM: u32 = 0x0f;
const OP_IMM: u32 = 0x13;
const AUIPC: u32 = 0x17;
const OP_IMM_32: u32 = 0x1b;
const STORE: u32 = 0x23;
const STORE_FP: u32 = 0x27;
const AMO: u32 = 0x2f;
const OP: u32 = 0x33;
const LUI: u32 = 0x37;
const OP_32: u32 = 0x3b;
const MADD: u32 = 0x43;
const MSUB: u32 = 0x47;
const NMSUB: u32 = 0x4b;
const NMADD: u32 = 0x4f;
const OP_FP: u32 = 0x53;
const OP_V: u32 = 0x57;
const BRANCH: u32 = 0x63;
const JALR: u32 = 0x67;
const JAL: u32 = 0x6f;
const SYSTEM: u32 = 0x73;

/// The operations, by `funct3`.
const ADD: u32 = 0;
const SLL: u32 = 1;
const SRL: u32 = 5;
const OR: u32 = 6;
const AND: u32 = 7;

/// The top three bits of `c.jal` and `c.j` end in these two, as the instructions themselves do.
const COMPRESSED_JUMP: u8 = 0b01;

fn find_call(code: &[u8]) -> Option<usize> {
    let is_jump = |bytes: &[u8]| {
        let is_compressed =
            bytes[0] & 0b11 == COMPRESSED_JUMP && bytes[1] >> 5 & 0b11 == COMPRESSED_JUMP;
        is_compressed || u32::from(bytes[0] & 0x7f) == JAL
    };
    Some(2 * code.chunks_exact(2).position(is_jump)?)
}

fn decode(
    bytes: &[u8],
    at: Location,
    word: u16,
    doubles: Doubles,
    out: &mut Instruction,
) -> Option<()> {
    let pc = at.address;
    let first = Bits::halfword(bytes)?;
    if first.field(1, 0) != 0b11 {
        out.next = Location::at(pc.wrapping_add(2));
        return compressed::decode(first, pc, word, doubles, out);
    }
    out.next = Location::at(pc.wrapping_add(4));
    let bits = Bits::word(bytes)?;
    if let Some(address) = stack_address(bits, bytes, pc) {
        out.next = Location::at(pc.wrapping_add(8));
        out.copy(SP, address);
        return Some(());
    }
    let to = destination(bits.register(11, 7));
    let left = source(bits.register(19, 15));
    let right = source(bits.register(24, 20));
    let function = bits.field(14, 12);
    let immediate = bits.signed(31, 20);
    let store_offset = bits.joined_signed(&[(31, 25), (11, 7)]);
    let bytes = 1 << (function & 3);
    match bits.field(6, 0) {
        LOAD if bytes <= word => {
            out.load(to, memory(left, immediate, bytes));
            if !bits.has(14) {
                out.extend(to, to, bytes, true);
            }
        }
        STORE if bytes <= word && !bits.has(14) => {
            out.store(memory(left, store_offset, bytes), right)
        }
        STORE_FP if (1..=4).contains(&function) => {
            out.store(memory(left, store_offset, 1 << function), Operand::Unknown);
        }
        // A vector, whose length is unknown.
        STORE_FP => out.store_unknown_extent(left),
        LOAD_FP | MISC_MEM | MADD | MSUB | NMSUB | NMADD => {}
        OP_IMM if bits.register(11, 7) == ZERO => {}
        OP_IMM => with_immediate(bits, word, out),
        OP_IMM_32 | OP_32 if word == 8 => on_words(bits, out),
        OP => with_registers(bits, out),
        LUI => out.copy(to, bits.signed(31, 12) << 12),
        AUIPC => out.add(to, pc, bits.signed(31, 12) << 12),
        AMO => {
            out.leak(right);
            out.store(memory(left, 0, bytes), Operand::Unknown);
            out.forget(to);
        }
        OP_FP => floating_point(bits, out),
        OP_V => vector(bits, out),
        BRANCH => branch(bits, pc, word, out)?,
        JAL => {
            let offset = 2 * bits.joined_signed(&[(31, 31), (19, 12), (20, 20), (30, 21)]);
            out.flow = jump_and_link(pc.wrapping_add_signed(offset).into(), bits.register(11, 7));
        }
        JALR if immediate == 0 && left != Operand::Constant(0) => {
            out.flow = jump_and_link(left, bits.register(11, 7))
        }
        JALR => {
            out.add(SCRATCH, left, immediate);
            out.flow = jump_and_link(SCRATCH.into(), bits.register(11, 7));
        }
        SYSTEM => system(bits, out)?,
        _ => return None,
    }
    Some(())
}

/// What `la sp, top` loads. Its two instructions are read as one, so that the second is not taken to make a frame.
fn stack_address(first: Bits, bytes: &[u8], pc: u64) -> Option<u64> {
    const ADDI_SP_SP: u32 = 0x1_0113;
    let base = match first.field(6, 0) {
        LUI => 0,
        AUIPC => pc,
        _ => return None,
    };
    let second = Bits::word(bytes.get(4..)?)?;
    let offset = (first.signed(31, 12) << 12) + second.signed(31, 20);
    (first.register(11, 7) == SP && second.field(19, 0) == ADDI_SP_SP)
        .then(|| base.wrapping_add_signed(offset))
}

fn with_immediate(bits: Bits, word: u16, out: &mut Instruction) {
    const SEXT_B: u32 = 0x604;
    const SEXT_H: u32 = 0x605;
    let to = bits.register(11, 7);
    let from = source(bits.register(19, 15));
    let immediate = bits.signed(31, 20);
    let is_plain_shift = (0..8 * i64::from(word)).contains(&immediate);
    let operator = match bits.field(14, 12) {
        ADD => Operator::Add,
        SLL if bits.field(31, 20) == SEXT_B => return out.extend(to, from, 1, true),
        SLL if bits.field(31, 20) == SEXT_H => return out.extend(to, from, 2, true),
        SLL if is_plain_shift => Operator::ShiftLeft,
        SRL if is_plain_shift => Operator::ShiftRight,
        OR => Operator::Or,
        AND => Operator::And,
        _ => Operator::Other,
    };
    out.compute(to, operator, from, immediate);
}

/// The groups of operations on two registers, by `funct7`.
const BASE: u32 = 0x00;
const MULTIPLY: u32 = 0x01;
const ADD_UNSIGNED_WORD: u32 = 0x04;
const SHIFT_AND_ADD: u32 = 0x10;
const ALTERNATE: u32 = 0x20;

fn with_registers(bits: Bits, out: &mut Instruction) {
    let to = destination(bits.register(11, 7));
    let left = source(bits.register(19, 15));
    let right = source(bits.register(24, 20));
    let operator = match (bits.field(31, 25), bits.field(14, 12)) {
        (BASE, ADD) => Operator::Add,
        (BASE, OR) => Operator::Or,
        (BASE, AND) => Operator::And,
        (ALTERNATE, ADD) => Operator::Subtract,
        (MULTIPLY, ADD) => Operator::Multiply,
        (SHIFT_AND_ADD, function @ (2 | 4 | 6)) => {
            out.index(right, left, function / 2);
            return out.copy(to, SCRATCH);
        }
        _ => Operator::Other,
    };
    out.compute(to, operator, left, right);
}

/// The instructions of RV64 that work on 32 bits.
fn on_words(bits: Bits, out: &mut Instruction) {
    let to = destination(bits.register(11, 7));
    let left = source(bits.register(19, 15));
    let right = source(bits.register(24, 20));
    let is_immediate = bits.field(6, 0) == OP_IMM_32;
    match (bits.field(31, 25), bits.field(14, 12)) {
        (_, ADD) if is_immediate => out.add(to, left, bits.signed(31, 20)),
        (BASE, SLL) if is_immediate => {
            out.compute(to, Operator::ShiftLeft, left, bits.unsigned(24, 20))
        }
        (BASE, ADD) => out.add(to, left, right),
        (ALTERNATE, ADD) => out.compute(to, Operator::Subtract, left, right),
        (ADD_UNSIGNED_WORD, ADD) | (SHIFT_AND_ADD, 2 | 4 | 6) if !is_immediate => {
            out.extend(SCRATCH, left, 4, false);
            out.index(right, SCRATCH, bits.field(14, 13));
            return out.copy(to, SCRATCH);
        }
        _ if is_immediate => return out.compute(to, Operator::Other, left, left),
        _ => return out.compute(to, Operator::Other, left, right),
    }
    out.extend(to, to, 4, true);
}

fn floating_point(bits: Bits, out: &mut Instruction) {
    const COMPARE: u32 = 0b10100;
    const TO_INTEGER: u32 = 0b11000;
    const MOVE_TO_INTEGER: u32 = 0b11100;
    const MOVE_FROM_INTEGER: u32 = 0b11110;
    match bits.field(31, 27) {
        COMPARE | TO_INTEGER | MOVE_TO_INTEGER => out.forget(destination(bits.register(11, 7))),
        MOVE_FROM_INTEGER => out.leak(source(bits.register(19, 15))),
        _ => {}
    }
}

fn vector(bits: Bits, out: &mut Instruction) {
    const MASK_FORM: u32 = 2;
    const SCALAR_FORMS: [u32; 2] = [4, 6];
    const CONFIGURE: u32 = 7;
    const TO_SCALAR: u32 = 0b01_0000;
    let form = bits.field(14, 12);
    if form == CONFIGURE || (form == MASK_FORM && bits.field(31, 26) == TO_SCALAR) {
        out.forget(destination(bits.register(11, 7)));
    } else if SCALAR_FORMS.contains(&form) {
        out.leak(source(bits.register(19, 15)));
    }
}

fn branch(bits: Bits, pc: u64, word: u16, out: &mut Instruction) -> Option<()> {
    let condition = match bits.field(14, 12) {
        0 => Condition::Equal,
        1 => Condition::NotEqual,
        4 => Condition::Less,
        5 => Condition::GreaterOrEqual,
        6 => Condition::Below,
        7 => Condition::AboveOrEqual,
        _ => return None,
    };
    let offset = 2 * bits.joined_signed(&[(31, 31), (7, 7), (30, 25), (11, 8)]);
    out.compare(
        source(bits.register(19, 15)),
        source(bits.register(24, 20)),
        word as u8,
    );
    out.flow = Flow::Branch(condition, Location::at(pc.wrapping_add_signed(offset)));
    Some(())
}

fn system(bits: Bits, out: &mut Instruction) -> Option<()> {
    const ECALL: u32 = 0x0000_0073;
    const EBREAK: u32 = 0x0010_0073;
    const SRET: u32 = 0x1020_0073;
    const MRET: u32 = 0x3020_0073;
    const UNIMP: u32 = 0xc000_1073;
    match bits.0 {
        ECALL | EBREAK => common::system_call(out),
        SRET | MRET | UNIMP => out.flow = Flow::Stop,
        // `wfi`, and the fences of address translation.
        _ if bits.field(14, 7) == 0 => {}
        _ if bits.field(14, 12) == 0 => return None,
        _ => {
            if !bits.has(14) {
                out.leak(source(bits.register(19, 15)));
            }
            out.forget(destination(bits.register(11, 7)));
        }
    }
    Some(())
}
