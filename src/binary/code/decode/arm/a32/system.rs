//! The A32 instructions that branch through a register, that reach the processor's state, and that have no condition.
//!
//! Each mode of the processor has a stack of its own, so whatever may change the mode loses the stack pointer.

use super::arithmetic::{self, BIC, ORR};
use crate::binary::code::decode::arm::common::{LR, PC, SP, move_top, read, system_call};
use crate::binary::code::decode::arm::coprocessor;
use crate::binary::code::decode::bits::{Bits, Pattern};
use crate::binary::code::ops::{Flow, Instruction, Operator, SCRATCH, memory};

/// The bits of the status register that are the mode.
const MODE: u32 = 0x1f;

pub fn miscellaneous(bits: Bits, pc: u64, out: &mut Instruction) -> Option<()> {
    let (to, from) = (bits.register(15, 12), bits.register(3, 0));
    let half = bits.joined(&[(19, 16), (11, 0)]);
    if bits.has(25) {
        match bits.field(22, 21) {
            0b00 => out.copy(to, half),
            0b10 => move_top(to, half, out),
            // With no field to write it is a hint, such as `nop` or `wfi`.
            _ => write_status(bits, out),
        }
        return Some(());
    }
    if bits.has(7) {
        arithmetic::multiply_halves(bits, out);
        return Some(());
    }
    match (bits.field(6, 4), bits.field(22, 21)) {
        // `mrs`.
        (0b000, 0b00 | 0b10) => out.forget(to),
        // `msr` of another mode's register.
        (0b000, _) if bits.has(9) => out.leak(from),
        (0b000, _) => write_status(bits, out),
        (0b001, 0b01) if from == LR => out.flow = Flow::Return(LR.into()),
        (0b001, 0b01) => out.flow = Flow::Jump(read(from, pc)),
        // `clz`.
        (0b001, 0b11) => out.forget(to),
        (0b011, 0b01) => out.flow = Flow::Call(from.into(), Some(LR)),
        // `crc32`, and the sums that saturate.
        (0b100 | 0b101, _) => out.compute(to, Operator::Other, bits.register(19, 16), from),
        // `eret`.
        (0b110, 0b11) => out.flow = Flow::Return(LR.into()),
        // `bkpt`, `hlt`, `hvc` and `smc`.
        (0b111, _) => system_call(out),
        _ => return None,
    }
    Some(())
}

/// `msr`.
fn write_status(bits: Bits, out: &mut Instruction) {
    let is_saved_copy = bits.has(22);
    if is_saved_copy {
        return;
    }
    if bits.has(19) {
        out.forget_flags();
    }
    if bits.has(16) {
        out.forget(SP);
    }
}

/// Decodes `mrs`, an `orr` or a `bic` that spares the mode, and `msr`, and returns how many instructions that is.
///
/// Before Armv6 this is the only way to mask interrupts.
pub fn masking_interrupts(code: &[u8], out: &mut Instruction) -> Option<u64> {
    const MRS: Pattern = Pattern::new(0xffff_0fff, 0xe10f_0000);
    /// Data processing with an immediate, which leaves the flags alone.
    const WITH_IMMEDIATE: Pattern = Pattern::new(0xfe10_0000, 0xe200_0000);
    const MSR: Pattern = Pattern::new(0xfff0_fff0, 0xe120_f000);
    let read = Bits::word(code).filter(|read| read.is(MRS))?;
    let change = Bits::word(code.get(4..)?)?;
    let write = Bits::word(code.get(8..)?)?;
    let (status, changed) = (read.register(15, 12), change.register(15, 12));
    let spares_mode = change.is(WITH_IMMEDIATE)
        && matches!(change.field(24, 21), ORR | BIC)
        && change.register(19, 16) == status
        && arithmetic::immediate(change) & MODE == 0;
    let writes_it = write.is(MSR) && write.register(3, 0) == changed;
    if !spares_mode || !writes_it || changed == PC {
        return None;
    }
    out.forget(status);
    out.forget(changed);
    out.forget_flags();
    Some(3)
}

pub fn unconditional(bits: Bits, out: &mut Instruction) -> Option<()> {
    const CHANGE_STATE: Pattern = Pattern::new(0xfff1_0020, 0xf100_0000);
    const VECTOR_ARITHMETIC: Pattern = Pattern::new(0xfe00_0000, 0xf200_0000);
    const VECTOR_TRANSFER: Pattern = Pattern::new(0xff10_0000, 0xf400_0000);
    /// These preload memory, or wait for it.
    const HINT_OR_BARRIER: Pattern = Pattern::new(0xfc10_0000, 0xf410_0000);
    const STORE_RETURN_STATE: Pattern = Pattern::new(0xfe50_0000, 0xf840_0000);
    /// `rfeia`, the form that pops.
    const RETURN_FROM_EXCEPTION: Pattern = Pattern::new(0xffd0_0000, 0xf890_0000);
    /// `vsel`, `vrint` and the others that Armv8 adds.
    const FLOATING_POINT: Pattern = Pattern::new(0xff00_0c10, 0xfe00_0800);
    if bits.is(CHANGE_STATE) {
        if bits.has(17) {
            out.forget(SP);
        }
    } else if bits.is(VECTOR_TRANSFER) {
        coprocessor::vector_transfer(bits, out);
    } else if bits.is(STORE_RETURN_STATE) {
        // It pushes onto the stack of any mode, which may be this one.
        out.store(memory(SP, -8, 4), LR);
        out.add(SP, SP, -8_i64);
    } else if bits.is(RETURN_FROM_EXCEPTION) {
        let base = bits.register(19, 16);
        out.load(SCRATCH, memory(base, 0, 4));
        if bits.has(21) {
            out.add(base, base, 8_i64);
        }
        out.flow = Flow::Return(SCRATCH.into());
    } else if !bits.is(VECTOR_ARITHMETIC) && !bits.is(HINT_OR_BARRIER) && !bits.is(FLOATING_POINT) {
        return None;
    }
    Some(())
}
