//! AArch64's loads and stores.

use super::arithmetic::extend_index;
use super::registers::{destination, source};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{Access, Instruction, Operand, Operator, Register, SCRATCH, memory};

/// The classes, by bits 29 and 28.
const EXCLUSIVE_OR_STRUCTURES: u32 = 0b00;
const LITERAL_OR_RARE: u32 = 0b01;
const PAIR: u32 = 0b10;

pub fn decode(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    match bits.field(29, 28) {
        EXCLUSIVE_OR_STRUCTURES if is_vector(bits) => structures(bits, out),
        EXCLUSIVE_OR_STRUCTURES if !bits.has(24) => exclusive(bits, out),
        EXCLUSIVE_OR_STRUCTURES => return None,
        LITERAL_OR_RARE if bits.has(24) => return rare(bits, out),
        LITERAL_OR_RARE => literal(bits, pc, out),
        PAIR => return pair(bits, out),
        _ => return single(bits, out),
    }
    Some(())
}

fn is_vector(bits: Bits) -> bool {
    bits.has(26)
}

fn base(bits: Bits) -> Register {
    bits.register(9, 5)
}

/// `ld1`, `st1` and their kin.
fn structures(bits: Bits, out: &mut Instruction) {
    const NO_REGISTER: u32 = 31;
    let base = base(bits);
    let is_whole_registers = !bits.has(24);
    let registers = match bits.field(15, 12) {
        0b0000 | 0b0010 => 4,
        0b0100 | 0b0110 => 3,
        0b0111 => 1,
        _ => 2,
    };
    let bytes = registers * if bits.has(30) { 16 } else { 8 };
    if !bits.has(22) && is_whole_registers {
        out.store(memory(base, 0, bytes), Operand::Unknown);
    } else if !bits.has(22) {
        out.store_unknown_extent(base);
    }
    if !bits.has(23) {
        return;
    }
    if bits.field(20, 16) != NO_REGISTER {
        out.add(base, base, bits.register(20, 16));
    } else if is_whole_registers {
        out.add(base, base, i64::from(bytes));
    } else {
        out.compute(base, Operator::Other, base, Operand::Unknown);
    }
}

/// The exclusive and the ordered transfers, and compare-and-swap.
fn exclusive(bits: Bits, out: &mut Instruction) {
    let is_ordered = bits.has(23);
    let is_pair = bits.has(21) && !is_ordered;
    let is_swap = bits.has(21) && (is_ordered || !bits.has(31));
    if bits.has(22) && !is_swap {
        out.forget(destination(bits, 0));
        if is_pair {
            out.forget(destination(bits, 10));
        }
        return;
    }
    out.leak(source(bits, 0));
    let bytes = if is_pair {
        8 << bits.field(30, 30)
    } else {
        1 << bits.field(31, 30)
    };
    out.store(memory(base(bits), 0, bytes), Operand::Unknown);
    if is_swap || !is_ordered {
        out.forget(destination(bits, 16));
    }
    if is_swap && is_pair {
        out.forget(destination(Bits(bits.0 | 1 << 16), 16));
    }
}

fn literal(bits: Bits, pc: u64, out: &mut Instruction) {
    const LDRSW: u32 = 2;
    const PRFM: u32 = 3;
    let opcode = bits.field(31, 30);
    if is_vector(bits) || opcode == PRFM {
        return;
    }
    let to = destination(bits, 0);
    out.load(
        to,
        memory(pc, 4 * bits.signed(23, 5), if bits.has(30) { 8 } else { 4 }),
    );
    if opcode == LDRSW {
        out.extend(to, to, 4, true);
    }
}

/// The unscaled ordered transfers, those of memory tags, and the instructions that copy and set memory.
fn rare(bits: Bits, out: &mut Instruction) -> Option<()> {
    const TAGS: u32 = 0xd9;
    const COPY_OR_SET: u32 = 0b01;
    let base = base(bits);
    let offset = bits.signed(20, 12);
    let form = bits.field(11, 10);
    if bits.field(31, 24) == TAGS && bits.has(21) {
        if form == 0 && bits.has(22) {
            out.forget(destination(bits, 0));
        } else {
            out.store_unknown_extent(base);
        }
        if bits.has(10) {
            out.add(base, base, 16 * offset);
        }
    } else if bits.has(21) {
        return None;
    } else if form == COPY_OR_SET {
        out.store_unknown_extent(destination(bits, 0));
        for low in [0, 5, 16] {
            let register = destination(bits, low);
            out.compute(register, Operator::Other, register, Operand::Unknown);
        }
        out.forget_flags();
    } else if form == 0 && !is_vector(bits) {
        move_one(bits, memory(base, offset, 1 << bits.field(31, 30)), out);
    } else {
        return None;
    }
    Some(())
}

fn pair(bits: Bits, out: &mut Instruction) -> Option<()> {
    const POST_INDEXED: u32 = 0b01;
    const SIGNED_WORDS: u32 = 0b01;
    let base = base(bits);
    let opcode = bits.field(31, 30);
    let is_load = bits.has(22);
    if opcode == 0b11 {
        return None;
    }
    let is_signed = opcode == SIGNED_WORDS && !is_vector(bits);
    let bytes: u16 = match opcode {
        _ if is_vector(bits) => 4 << opcode,
        SIGNED_WORDS if !is_load => 8,
        _ => 4 << (opcode / 2),
    };
    // `stgp` scales by the granule of a tag.
    let scale = if is_signed && !is_load {
        16
    } else {
        i64::from(bytes)
    };
    let step = bits.signed(21, 15) * scale;
    let first = if bits.field(24, 23) == POST_INDEXED {
        0
    } else {
        step
    };
    out.copy(SCRATCH, base);
    for (low, offset) in [(0, first), (10, first + i64::from(bytes))] {
        let place = memory(SCRATCH, offset, bytes);
        match (is_load, is_vector(bits)) {
            (true, true) => {}
            (true, false) => {
                let to = destination(bits, low);
                out.load(to, place);
                if is_signed {
                    out.extend(to, to, bytes, true);
                }
            }
            (false, true) => out.store(place, Operand::Unknown),
            (false, false) => out.store(place, source(bits, low)),
        }
    }
    if bits.has(23) {
        out.add(base, SCRATCH, step);
    }
    Some(())
}

fn single(bits: Bits, out: &mut Instruction) -> Option<()> {
    const POST_INDEXED: u32 = 0b01;
    const ATOMIC: u32 = 0b00;
    const REGISTER_OFFSET: u32 = 0b10;
    let base = base(bits);
    let scale = if is_vector(bits) && bits.has(23) {
        4
    } else {
        bits.field(31, 30)
    };
    let bytes = 1 << scale;
    let form = bits.field(11, 10);
    if bits.has(24) {
        move_one(
            bits,
            memory(base, bits.unsigned(21, 10) << scale, bytes),
            out,
        );
    } else if !bits.has(21) {
        let step = bits.signed(20, 12);
        move_one(
            bits,
            memory(base, if form == POST_INDEXED { 0 } else { step }, bytes),
            out,
        );
        if bits.has(10) {
            out.add(base, base, step);
        }
    } else if form == REGISTER_OFFSET {
        extend_index(bits, out);
        out.index(base, SCRATCH, if bits.has(12) { scale } else { 0 });
        move_one(bits, memory(SCRATCH, 0, bytes), out);
    } else if is_vector(bits) {
        return None;
    } else if form == ATOMIC {
        // The transfers of 64 bytes write eight registers.
        if bits.has(15) && !matches!(bits.field(14, 12), 0b000 | 0b100) {
            return None;
        }
        out.leak(source(bits, 16));
        out.store(memory(base, 0, bytes), Operand::Unknown);
        out.forget(destination(bits, 0));
    } else {
        // `ldraa` and `ldrab`.
        out.forget(destination(bits, 0));
        if bits.has(11) {
            out.forget(base);
        }
    }
    Some(())
}

/// Loads or stores the register of bits 4 to 0, as bits 23 and 22 say.
fn move_one(bits: Bits, place: Access, out: &mut Instruction) {
    const STORE: u32 = 0;
    const LOAD: u32 = 1;
    let to = destination(bits, 0);
    match bits.field(23, 22) {
        _ if is_vector(bits) && bits.has(22) => {}
        _ if is_vector(bits) => out.store(place, Operand::Unknown),
        STORE => out.store(place, source(bits, 0)),
        LOAD => out.load(to, place),
        // `prfm`.
        _ if place.bytes == 8 => {}
        _ => {
            out.load(to, place);
            out.extend(to, to, place.bytes, true);
            if bits.has(22) {
                out.extend(to, to, 4, false);
            }
        }
    }
}
