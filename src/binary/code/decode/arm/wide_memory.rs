//! The 32-bit Thumb instructions that load and store general registers.

use super::common::{Multiple, PC, SP, THUMB, read};
use crate::binary::code::decode::bits::Bits;
use crate::binary::code::ops::{Flow, Instruction, Operand, Registers, SCRATCH, SCRATCH_2, memory};

/// `sg`, the entry of a secure function.
const SECURE_GATEWAY: u32 = 0xe97f_e97f;

pub fn multiple_or_dual(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    if bits.0 == SECURE_GATEWAY {
        return Some(());
    }
    if !bits.has(22) {
        return multiple(bits, out);
    }
    if bits.has(24) || bits.has(21) {
        dual(bits, pc, out);
        return Some(());
    }
    exclusive_or_table(bits, pc, out)
}

fn multiple(bits: Bits, out: &mut Instruction) -> Option<()> {
    let base = bits.register(19, 16);
    if bits.has(24) == bits.has(23) {
        return None;
    }
    if base == PC {
        // `clrm`, in whose list the last bit is the flags.
        for register in Registers(bits.field(14, 0).into()).iter() {
            out.forget(register);
        }
        out.forget_flags();
        return Some(());
    }
    Multiple {
        base,
        list: Registers(bits.field(15, 0).into()),
        is_load: bits.has(20),
        is_descending: bits.has(24),
        skips_word: false,
        writes_back: bits.has(21),
    }
    .lift(out);
    Some(())
}

fn dual(bits: Bits, pc: u64, out: &mut Instruction) {
    let base = bits.register(19, 16);
    let step = bits.unsigned(7, 0) * if bits.has(23) { 4 } else { -4 };
    let first = if bits.has(24) { step } else { 0 };
    out.copy(SCRATCH, read(base, pc & !3));
    for (register, offset) in [
        (bits.register(15, 12), first),
        (bits.register(11, 8), first + 4),
    ] {
        if bits.has(20) {
            out.load(register, memory(SCRATCH, offset, 4));
        } else {
            out.store(memory(SCRATCH, offset, 4), register);
        }
    }
    if bits.has(21) {
        out.add(base, SCRATCH, step);
    }
}

fn exclusive_or_table(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    const TBB: u32 = 0;
    const TBH: u32 = 1;
    let base = bits.register(19, 16);
    let register = bits.register(15, 12);
    let opcode = bits.field(7, 4);
    let is_pair = bits.has(23) && opcode & 0b11 == 0b11;
    match (bits.has(23), bits.has(20)) {
        (true, true) if opcode == TBB || opcode == TBH => {
            out.index(read(base, pc), bits.register(3, 0), opcode);
            out.load(SCRATCH_2, memory(SCRATCH, 0, 1 << opcode));
            out.index(pc | u64::from(THUMB), SCRATCH_2, 1);
            out.flow = Flow::Jump(SCRATCH.into());
        }
        (true, _) if opcode < 4 => return None,
        (_, true) => {
            out.forget(register);
            if is_pair {
                out.forget(bits.register(11, 8));
            }
        }
        // `tt`, which asks of an address's security.
        (false, false) if register == PC => out.forget(bits.register(11, 8)),
        (false, false) => {
            out.leak(register);
            out.store(memory(base, 4 * bits.unsigned(7, 0), 4), Operand::Unknown);
            out.forget(bits.register(11, 8));
        }
        (true, false) => {
            out.leak(register);
            out.store(memory(base, 0, 1 << (opcode & 0b11)), Operand::Unknown);
            if bits.has(6) {
                out.forget(bits.register(3, 0));
            }
        }
    }
    Some(())
}

pub fn single(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    let base = bits.register(19, 16);
    let register = bits.register(15, 12);
    let bytes = 1 << bits.field(22, 21);
    let is_load = bits.has(20);
    let is_signed = bits.has(24);
    if is_signed && !is_load {
        super::coprocessor::vector_transfer(bits, out);
        return Some(());
    }
    if bytes > 4 || (base == PC && !is_load) {
        return None;
    }
    let mut step = None;
    let place = if base == PC {
        memory(
            pc & !3,
            bits.unsigned(11, 0) * if bits.has(23) { 1 } else { -1 },
            bytes,
        )
    } else if bits.has(23) {
        memory(base, bits.unsigned(11, 0), bytes)
    } else if bits.has(11) && (bits.has(10) || bits.has(8)) {
        let offset = bits.unsigned(7, 0) * if bits.has(9) { 1 } else { -1 };
        step = bits.has(8).then_some(offset);
        memory(base, if bits.has(10) { offset } else { 0 }, bytes)
    } else if bits.field(11, 6) == 0 {
        out.index(base, bits.register(3, 0), bits.field(5, 4));
        memory(SCRATCH, 0, bytes)
    } else {
        return None;
    };
    if !is_load {
        out.store(place, register);
    } else if register != PC {
        out.load(register, place);
        if is_signed {
            out.extend(register, register, bytes, true);
        }
    } else if bytes == 4 {
        // A narrower load of the program counter only preloads.
        out.load(SCRATCH_2, place);
        out.flow = if base == SP {
            Flow::Return(SCRATCH_2.into())
        } else {
            Flow::Jump(SCRATCH_2.into())
        };
    }
    if let Some(step) = step {
        out.add(base, base, step);
    }
    Some(())
}
