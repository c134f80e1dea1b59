//! The x86 instructions that are not spelled out. iced-x86 says what each writes, and all of that becomes unknown.

use std::cell::RefCell;

use iced_x86::{InstructionInfo, InstructionInfoFactory, Mnemonic, OpAccess, OpKind};

use super::{Lifter, RSP, general};
use crate::binary::code::ops::{Operand, Operator, SCRATCH, memory};

thread_local! {
    /// It holds buffers, which are worth keeping.
    static INFO: RefCell<InstructionInfoFactory> = RefCell::new(InstructionInfoFactory::new());
}

impl Lifter<'_> {
    /// Makes all that the instruction writes unknown.
    pub(super) fn forget_results(&mut self) {
        let step = self.stack_step();
        INFO.with_borrow_mut(|factory| {
            let info = factory.info(self.x86);
            self.forget_written_memory(info, step);
            self.gather_inputs(info);
            self.forget_written_registers(info, step);
        });
        if step != 0 {
            self.out.add(RSP, RSP, step);
        }
    }

    /// How far an instruction that only pushes or pops moves the stack pointer. It is 0 for any other.
    fn stack_step(&self) -> i64 {
        let x86 = self.x86;
        if x86.op0_register() == iced_x86::Register::RSP || x86.mnemonic() == Mnemonic::Enter {
            return 0;
        }
        x86.stack_pointer_increment().into()
    }

    fn forget_written_memory(&mut self, info: &InstructionInfo, step: i64) {
        let x86 = self.x86;
        for used in info.used_memory() {
            if !is_written(used.access()) {
                continue;
            }
            let place = self.access();
            if step < 0 {
                let pushed = memory(RSP, step, -step as u16);
                self.out.store(pushed, Operand::Unknown);
            } else if x86.is_string_instruction() || place.bytes == 0 || !has_memory_operand(x86) {
                let base = general(used.base()).map_or(Operand::Unknown, Operand::from);
                self.out.store(memory(base, 0, 1), Operand::Unknown);
                self.out.store_unknown_extent(base);
            } else {
                self.out.store(place, Operand::Unknown);
            }
        }
    }

    /// Makes [`SCRATCH`] depend on every register that is read as an operand, since every result may.
    fn gather_inputs(&mut self, info: &InstructionInfo) {
        let x86 = self.x86;
        self.out.forget(SCRATCH);
        for operand in 0..x86.op_count() {
            if let Some(input) = general(x86.op_register(operand))
                && info.op_access(operand) != OpAccess::Write
            {
                self.out.compute(SCRATCH, Operator::Other, SCRATCH, input);
            }
        }
        if general(x86.op0_register()).is_none() || x86.mnemonic() == Mnemonic::Xchg {
            self.out.leak(SCRATCH);
        }
    }

    fn forget_written_registers(&mut self, info: &InstructionInfo, step: i64) {
        for used in info.used_registers() {
            match general(used.register()) {
                Some(RSP) if step != 0 => {}
                Some(RSP) if is_written(used.access()) => self.out.forget(RSP),
                Some(to) if used.access() == OpAccess::Write => self.out.copy(to, SCRATCH),
                Some(to) if is_written(used.access()) => {
                    self.out.compute(to, Operator::Other, to, SCRATCH)
                }
                _ => {}
            }
        }
    }
}

fn has_memory_operand(x86: &iced_x86::Instruction) -> bool {
    x86.op_kinds().any(|kind| kind == OpKind::Memory)
}

fn is_written(access: OpAccess) -> bool {
    matches!(
        access,
        OpAccess::Write | OpAccess::CondWrite | OpAccess::ReadWrite | OpAccess::ReadCondWrite
    )
}
