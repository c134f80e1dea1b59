//! The instructions of the floating-point unit, of the vector units and of coprocessors, as Thumb encodes them.
//!
//! Their own registers are not tracked. What matters is which general registers and which memory they write.

use super::common::{PC, SP};
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{Instruction, Operand, Operator, Register, memory};

/// The coprocessors, by bits 11 to 9.
const FLOATING_POINT: u32 = 0b101;
const HALF_PRECISION: u32 = 0b100;
const VECTOR: u32 = 0b111;

pub fn decode(bits: Bits, out: &mut Instruction) -> Option<()> {
    let unit = bits.field(11, 9);
    if !bits.has(25) {
        return transfer(bits, out);
    }
    if unit == VECTOR && !bits.has(24) {
        return vector_or_system(bits, out);
    }
    if bits.has(24) {
        // Arithmetic on vector registers alone.
        return Some(());
    }
    if bits.has(4) {
        move_register(bits, out);
    } else if unit < HALF_PRECISION {
        // It may be a custom instruction, which writes general registers.
        return None;
    }
    Some(())
}

/// `vmov`, `vmrs`, `mrc` and their opposites.
fn move_register(bits: Bits, out: &mut Instruction) {
    let register = bits.register(15, 12);
    if !bits.has(20) {
        out.leak(register);
    } else if register == PC {
        out.forget_flags();
    } else {
        out.forget(register);
    }
}

/// Stores to an unknown extent of memory, starting at `base`.
fn unknown_transfer(base: Register, is_store: bool, out: &mut Instruction) {
    if is_store {
        out.store_unknown_extent(base);
    }
}

/// `vld1`, `vst1` and their kin, of the A and R profiles.
pub fn vector_transfer(bits: Bits, out: &mut Instruction) {
    /// How many registers of 8 bytes each type of transfer moves, if it moves whole ones.
    const REGISTERS: [u16; 11] = [4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2];
    let (base, step) = (bits.register(19, 16), bits.register(3, 0));
    let is_store = !bits.has(21);
    let count = REGISTERS.get(bits.field(11, 8) as usize);
    let bytes = count.filter(|_| !bits.has(23)).map(|count| 8 * count);
    match bytes {
        Some(bytes) if is_store => out.store(memory(base, 0, bytes), Operand::Unknown),
        _ => unknown_transfer(base, is_store, out),
    }
    match (step, bytes) {
        (PC, _) => {}
        (SP, Some(bytes)) => out.add(base, base, u64::from(bytes)),
        (SP, None) => out.compute(base, Operator::Other, base, Operand::Unknown),
        _ => out.add(base, base, step),
    }
}

/// Loads, stores, and moves of two general registers.
fn transfer(bits: Bits, out: &mut Instruction) -> Option<()> {
    let unit = bits.field(11, 9);
    let base = bits.register(19, 16);
    let is_store = !bits.has(20);
    let is_indexed = bits.has(24);
    let writes_back = bits.has(21);
    if bits.has(28) && unit == HALF_PRECISION {
        // Complex arithmetic on vectors.
        return Some(());
    }
    if !is_indexed && !writes_back && !bits.has(23) && !bits.has(28) {
        return move_pair(bits, out);
    }
    let step = match unit {
        VECTOR if bits.has(28) && !(is_indexed || writes_back) || bits.has(28) && bits.has(12) => {
            return scattered(bits, out);
        }
        // A whole vector scales by its element, and a system register by a word.
        VECTOR => bits.unsigned(6, 0) << bits.field(8, 7).min(2),
        FLOATING_POINT => 4 * bits.unsigned(7, 0),
        HALF_PRECISION if is_indexed && !writes_back => 2 * bits.unsigned(7, 0),
        _ => return None,
    };
    let is_narrowed = unit == VECTOR && !bits.has(12) && bits.field(8, 7) != 0b11;
    let (base, step) = if is_narrowed {
        (
            bits.register(18, 16),
            bits.unsigned(6, 0) << bits.field(19, 19),
        )
    } else {
        (base, step)
    };
    let bytes = match unit {
        VECTOR if bits.field(8, 7) == 0b11 => 4,
        VECTOR if is_narrowed => {
            16 >> (bits.field(8, 7).max(bits.field(19, 19)) - bits.field(19, 19))
        }
        VECTOR => 16,
        HALF_PRECISION => 2,
        _ if is_indexed && !writes_back => 4 << bits.field(8, 8),
        // `vlstm` and `vlldm` have no count, and move a whole context.
        _ if !is_indexed && !bits.has(23) => {
            unknown_transfer(base, is_store, out);
            return Some(());
        }
        _ => step as u16,
    };
    let step = if bits.has(23) { step } else { -step };
    if is_store {
        out.store(
            memory(base, if is_indexed { step } else { 0 }, bytes),
            Operand::Unknown,
        );
    }
    if writes_back {
        out.add(base, base, step);
    }
    Some(())
}

fn move_pair(bits: Bits, out: &mut Instruction) -> Option<()> {
    let is_lanes = !bits.has(22);
    if is_lanes && bits.field(11, 9) != VECTOR {
        return None;
    }
    let first = if is_lanes {
        bits.register(3, 0)
    } else {
        bits.register(15, 12)
    };
    let is_to_general = bits.has(20) != is_lanes;
    for register in [first, bits.register(19, 16)] {
        if is_to_general {
            out.forget(register);
        } else {
            out.leak(register);
        }
    }
    Some(())
}

/// MVE's gathers, scatters and interleaving transfers.
fn scattered(bits: Bits, out: &mut Instruction) -> Option<()> {
    let base = bits.register(19, 16);
    let is_store = !bits.has(20);
    let has_vector_base = bits.has(24);
    if has_vector_base {
        if is_store {
            out.store(memory(Operand::Unknown, 0, 1), Operand::Unknown);
        }
        return Some(());
    }
    unknown_transfer(base, is_store, out);
    if bits.has(21) {
        out.add(base, base, if bits.has(0) { 64_i64 } else { 32 });
    }
    Some(())
}

/// MVE's arithmetic in the space of coprocessors 14 and 15. The reductions write general registers.
fn vector_or_system(bits: Bits, out: &mut Instruction) -> Option<()> {
    /// `vidup`, `vddup` and their wrapping forms.
    const INCREMENTING: Pattern = Pattern::new(0xff81_0f70, 0xee01_0f60);
    /// `vshlc`.
    const SHIFT_WITH_CARRY: Pattern = Pattern::new(0xffa0_1ff0, 0xeea0_0fc0);
    /// `vmaxv`, `vminv` and their kin.
    const EXTREME: Pattern = Pattern::new(0xeff0_0f51, 0xeee0_0f00);
    /// `vabav`.
    const ABSOLUTE_DIFFERENCE: Pattern = Pattern::new(0xefc1_0f51, 0xee80_0f01);
    /// `vaddv`, `vmladav`, `vmlaldav` and their kin.
    const SUM: Pattern = Pattern::new(0xef80_0e50, 0xee80_0e00);
    if bits.is(INCREMENTING) {
        out.forget(Register(bits.register(19, 16).0 & !1));
    } else if bits.is(SHIFT_WITH_CARRY) {
        out.forget(bits.register(3, 0));
    } else if bits.is(ABSOLUTE_DIFFERENCE) && !bits.has(17) || bits.is(EXTREME) && !bits.has(16) {
        out.forget(bits.register(15, 12));
    } else if bits.is(SUM) {
        out.forget(Register(bits.register(15, 12).0 & !1));
        let high = Register((bits.field(22, 20) << 1 | 1) as u8);
        if high != PC {
            out.forget(high);
        }
        if bits.is(ABSOLUTE_DIFFERENCE) {
            out.forget(bits.register(15, 12));
        }
    } else if bits.has(4) {
        // `mrc` and `mcr` of the other profiles, or `vdup` from a general register.
        move_register(bits, out);
    }
    Some(())
}
