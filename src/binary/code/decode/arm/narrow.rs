//! The 16-bit Thumb instructions, by the classes of the Armv8-M manual.

use super::common::{
    LR, Multiple, PC, SP, THUMB, condition, read, relative, stay_in_thumb, system_call,
    thumb_pointer,
};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{
    Access, Condition, Flow, Instruction, Operand, Operator, Register, Registers, SCRATCH,
    ZeroTest, memory,
};

/// The classes, by bits 15 to 11.
const SHIFT_LEFT: u32 = 0b00000;
const SHIFT_RIGHT: u32 = 0b00001;
const SHIFT_ARITHMETIC: u32 = 0b00010;
const ADD_SUBTRACT: u32 = 0b00011;
const MOVE_IMMEDIATE: u32 = 0b00100;
const COMPARE_IMMEDIATE: u32 = 0b00101;
const ADD_IMMEDIATE: u32 = 0b00110;
const SUBTRACT_IMMEDIATE: u32 = 0b00111;
const DATA_PROCESSING: u32 = 0b01000;
const LOAD_LITERAL: u32 = 0b01001;
const STORE_INDEXED: u32 = 0b01010;
const LOAD_INDEXED: u32 = 0b01011;
const STORE_WORD: u32 = 0b01100;
const LOAD_WORD: u32 = 0b01101;
const STORE_BYTE: u32 = 0b01110;
const LOAD_BYTE: u32 = 0b01111;
const STORE_HALF: u32 = 0b10000;
const LOAD_HALF: u32 = 0b10001;
const STORE_STACK: u32 = 0b10010;
const LOAD_STACK: u32 = 0b10011;
const ADD_TO_PC: u32 = 0b10100;
const ADD_TO_SP: u32 = 0b10101;
const MISCELLANEOUS: u32 = 0b10110;
const MISCELLANEOUS_2: u32 = 0b10111;
const STORE_MULTIPLE: u32 = 0b11000;
const LOAD_MULTIPLE: u32 = 0b11001;
const BRANCH_IF: u32 = 0b11010;
const BRANCH_IF_2: u32 = 0b11011;
const BRANCH: u32 = 0b11100;

/// `pc` is what the program counter reads as. Within an IT block, arithmetic leaves the flags alone.
pub fn decode(bits: Bits, pc: u64, is_in_block: bool, out: &mut Instruction) -> Option<()> {
    let low = bits.register(2, 0);
    let middle = bits.register(5, 3);
    let high = bits.register(10, 8);
    let small = bits.unsigned(10, 6);
    let byte = bits.unsigned(7, 0);
    let mut arithmetic = |to: Register, operator, left: Operand, right: Operand| {
        match operator {
            _ if is_in_block => {}
            Operator::Subtract => out.compare(left, right, 4),
            _ => {
                out.forget_flags();
                out.zero_test = Some(ZeroTest::SetsFlags(to, 4));
            }
        }
        out.compute(to, operator, left, right);
    };
    match bits.field(15, 11) {
        SHIFT_LEFT if small == 0 => arithmetic(low, Operator::Add, middle.into(), small.into()),
        SHIFT_LEFT => arithmetic(low, Operator::ShiftLeft, middle.into(), small.into()),
        SHIFT_RIGHT if small != 0 => {
            arithmetic(low, Operator::ShiftRight, middle.into(), small.into())
        }
        SHIFT_RIGHT | SHIFT_ARITHMETIC => {
            arithmetic(low, Operator::Other, middle.into(), small.into())
        }
        ADD_SUBTRACT => {
            let operator = if bits.has(9) {
                Operator::Subtract
            } else {
                Operator::Add
            };
            let right = if bits.has(10) {
                bits.unsigned(8, 6).into()
            } else {
                bits.register(8, 6).into()
            };
            arithmetic(low, operator, middle.into(), right);
        }
        MOVE_IMMEDIATE => arithmetic(high, Operator::Add, byte.into(), 0_i64.into()),
        COMPARE_IMMEDIATE => out.compare(high, byte, 4),
        ADD_IMMEDIATE => arithmetic(high, Operator::Add, high.into(), byte.into()),
        SUBTRACT_IMMEDIATE => arithmetic(high, Operator::Subtract, high.into(), byte.into()),
        DATA_PROCESSING if bits.has(10) => any_registers(bits, pc, out),
        DATA_PROCESSING => low_registers(bits, is_in_block, out),
        LOAD_LITERAL => out.load(high, memory(pc & !3, 4 * byte, 4)),
        STORE_INDEXED | LOAD_INDEXED => indexed(bits, out),
        STORE_WORD | LOAD_WORD => transfer(bits, low, memory(middle, 4 * small, 4), out),
        STORE_BYTE | LOAD_BYTE => transfer(bits, low, memory(middle, small, 1), out),
        STORE_HALF | LOAD_HALF => transfer(bits, low, memory(middle, 2 * small, 2), out),
        STORE_STACK | LOAD_STACK => transfer(bits, high, memory(SP, 4 * byte, 4), out),
        ADD_TO_PC => out.add(high, pc & !3, 4 * byte),
        ADD_TO_SP => out.add(high, SP, 4 * byte),
        MISCELLANEOUS | MISCELLANEOUS_2 => return miscellaneous(bits, pc, out),
        STORE_MULTIPLE | LOAD_MULTIPLE => Multiple {
            base: high,
            list: Registers(bits.field(7, 0).into()),
            is_load: bits.has(11),
            is_descending: false,
            skips_word: false,
            writes_back: true,
        }
        .lift(out),
        BRANCH_IF | BRANCH_IF_2 => branch_if(bits, pc, out),
        BRANCH => out.flow = Flow::Jump(thumb_pointer(pc, 2 * bits.signed(10, 0))),
        _ => return None,
    }
    Some(())
}

fn transfer(bits: Bits, register: Register, place: Access, out: &mut Instruction) {
    if bits.has(11) {
        out.load(register, place);
    } else {
        out.store(place, register);
    }
}

fn indexed(bits: Bits, out: &mut Instruction) {
    const LAST_STORE: u32 = 2;
    const LDRSB: u32 = 3;
    const LDRSH: u32 = 7;
    let register = bits.register(2, 0);
    let opcode = bits.field(11, 9);
    let bytes = [4, 2, 1, 1, 4, 2, 1, 2][opcode as usize];
    // Compilers put the base in either place.
    out.add(SCRATCH, bits.register(5, 3), bits.register(8, 6));
    if opcode <= LAST_STORE {
        out.store(memory(SCRATCH, 0, bytes), register);
        return;
    }
    out.load(register, memory(SCRATCH, 0, bytes));
    if opcode == LDRSB || opcode == LDRSH {
        out.extend(register, register, bytes, true);
    }
}

fn low_registers(bits: Bits, is_in_block: bool, out: &mut Instruction) {
    const AND: u32 = 0;
    const LSL: u32 = 2;
    const TST: u32 = 8;
    const NEG: u32 = 9;
    const CMP: u32 = 10;
    const CMN: u32 = 11;
    const ORR: u32 = 12;
    const MUL: u32 = 13;
    const BIC: u32 = 14;
    const MVN: u32 = 15;
    let to = bits.register(2, 0);
    let from = bits.register(5, 3);
    match bits.field(9, 6) {
        CMP => return out.compare(to, from, 4),
        TST | CMN => return out.forget_flags(),
        AND => out.compute(to, Operator::And, to, from),
        LSL => out.compute(to, Operator::ShiftLeft, to, from),
        NEG => out.compute(to, Operator::Subtract, 0_i64, from),
        ORR => out.compute(to, Operator::Or, to, from),
        MUL => out.compute(to, Operator::Multiply, to, from),
        BIC => {
            out.compute(SCRATCH, Operator::Subtract, -1_i64, from);
            out.compute(to, Operator::And, to, SCRATCH);
        }
        MVN => out.compute(to, Operator::Subtract, -1_i64, from),
        _ => out.compute(to, Operator::Other, to, from),
    }
    if !is_in_block {
        out.forget_flags();
    }
}

fn any_registers(bits: Bits, pc: u64, out: &mut Instruction) {
    const ADD: u32 = 0;
    const CMP: u32 = 1;
    const MOV: u32 = 2;
    let to = Register(bits.joined(&[(7, 7), (2, 0)]) as u8);
    let from = bits.register(6, 3);
    let value = read(from, pc);
    match bits.field(9, 8) {
        ADD if to == PC => {
            out.add(SCRATCH, pc, value);
            out.flow = Flow::Jump(stay_in_thumb(SCRATCH, out));
        }
        ADD => out.add(to, to, value),
        CMP => out.compare(to, value, 4),
        MOV if to == PC => out.flow = Flow::Jump(stay_in_thumb(from, out)),
        // `mov r8, r8` is the older `nop`.
        MOV if to == from => {}
        MOV => out.copy(to, value),
        _ if bits.has(7) => out.flow = Flow::Call(value, Some(LR)),
        _ if from == LR => out.flow = Flow::Return(value),
        _ => out.flow = Flow::Jump(value),
    }
}

fn miscellaneous(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    const ADJUST_SP: u32 = 0b0000;
    const EXTEND: u32 = 0b0010;
    const PUSH: u32 = 0b0100;
    const PUSH_LR: u32 = 0b0101;
    const CHANGE_STATE: u32 = 0b0110;
    const REVERSE: u32 = 0b1010;
    const POP: u32 = 0b1100;
    const POP_PC: u32 = 0b1101;
    const BREAKPOINT: u32 = 0b1110;
    const IF_THEN: u32 = 0b1111;
    let to = bits.register(2, 0);
    let from = bits.register(5, 3);
    match bits.field(11, 8) {
        ADJUST_SP => out.add(
            SP,
            SP,
            bits.unsigned(6, 0) * if bits.has(7) { -4 } else { 4 },
        ),
        EXTEND => out.extend(to, from, if bits.has(6) { 1 } else { 2 }, !bits.has(7)),
        PUSH | PUSH_LR | POP | POP_PC => {
            let is_load = bits.has(11);
            let last = if is_load { PC } else { LR };
            let list = Registers((bits.field(7, 0) | bits.field(8, 8) << last.0).into());
            Multiple {
                base: SP,
                list,
                is_load,
                is_descending: !is_load,
                skips_word: false,
                writes_back: true,
            }
            .lift(out);
        }
        CHANGE_STATE if bits.field(7, 5) == 0b011 => {}
        REVERSE if bits.field(7, 6) != 0b10 => out.compute(to, Operator::Other, from, from),
        BREAKPOINT => system_call(out),
        // With no mask it is a hint, such as `nop` or `wfi`.
        IF_THEN if bits.field(3, 0) == 0 => {}
        IF_THEN => out.next.mode = THUMB | (bits.field(7, 0) as u16) << 8,
        // `cbz` and `cbnz`.
        _ if bits.has(8) && !bits.has(10) => {
            out.zero_test = Some(ZeroTest::branch(bits.has(11), to, 4));
            out.flow = Flow::Branch(
                Condition::Other,
                relative(pc, 2 * bits.joined(&[(9, 9), (7, 3)])),
            );
        }
        _ => return None,
    }
    Some(())
}

fn branch_if(bits: Bits, pc: u64, out: &mut Instruction) {
    const UDF: u32 = 0b1110;
    const SVC: u32 = 0b1111;
    match bits.field(11, 8) {
        UDF => out.flow = Flow::Stop,
        SVC => system_call(out),
        code => out.flow = Flow::Branch(condition(code), relative(pc, 2 * bits.signed(7, 0))),
    }
}
