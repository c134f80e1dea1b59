//! Whether the handlers of a classic AVR, which start with interrupts masked, may allow them again.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::ops::{Instruction, Location, Register, Registers};
use super::results::{CallKind, Target};
use crate::binary::functions::ObjectFunctionId;

const SEI: u16 = 0x9478;
const RETI: u16 = 0x9518;
/// The status register, as an address.
const SREG: u16 = 0x5f;
/// Each is a mask and the bits under it.
const IN_SREG: (u16, u16) = (0xfe0f, 0xb60f);
const OUT_SREG: (u16, u16) = (0xfe0f, 0xbe0f);
const POP: (u16, u16) = (0xfe0f, 0x900f);
const MOV: (u16, u16) = (0xfc00, 0x2c00);
const STS: (u16, u16) = (0xfe0f, 0x9200);
/// `ldi` of the address of the status register, and of 0. Unoptimized code writes it through a pointer.
const LDI_SREG: (u16, u16) = (0xff0f, 0xe50f);
const LDI_ZERO: (u16, u16) = (0xff0f, 0xe000);

/// A function that a handler reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reached {
    function: ObjectFunctionId,
    /// The handler goes on after it has returned.
    is_called: bool,
}

impl Analysis<'_, '_> {
    /// It is only to be asked of an AVR program.
    pub fn may_allow_interrupts(&self, handlers: &[ObjectFunctionId]) -> bool {
        let reached = |function, is_called| Reached {
            function,
            is_called,
        };
        let mut pending: Vec<_> = handlers.iter().map(|&id| reached(id, false)).collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some(here) = pending.pop() {
            if self.sets_flag(here) {
                return true;
            }
            let code = &self.functions[here.function];
            let mut next: Vec<_> = code.followed.iter().map(|&id| reached(id, true)).collect();
            for call in &code.calls {
                let is_called = here.is_called || call.kind == CallKind::Call;
                match call.target {
                    Target::Function(callee) => next.push(reached(callee, is_called)),
                    Target::Unknown => {
                        next.extend(self.callbacks().map(|id| reached(id, is_called)))
                    }
                    Target::Symbol(_) | Target::Address(_) => return true,
                }
            }
            pending.extend(next.into_iter().filter(|&one| seen.insert(one)));
        }
        false
    }

    fn callbacks(&self) -> impl Iterator<Item = ObjectFunctionId> {
        self.functions
            .ids()
            .filter(|&id| self.functions[id].is_taken)
    }

    /// Whether a function has any instruction that may set the flag. Putting back a saved status does not.
    fn sets_flag(&self, reached: Reached) -> bool {
        let function = reached.function;
        let image = &self.image;
        let code = image.code(image.extents[function].entry.address);
        let code = &code[..code.len().min(image.size_in_file(function) as usize)];
        let words: Vec<u16> = code
            .as_chunks()
            .0
            .iter()
            .map(|&word| u16::from_le_bytes(word))
            .collect();
        let mut with_status = Registers::default();
        for (index, &word) in words.iter().enumerate() {
            let next = words.get(index + 1).copied().unwrap_or(0);
            let register = Register((word >> 4 & 0x1f) as u8);
            let writes_status = (is(word, OUT_SREG) && !with_status.contains(register))
                || (is(word, STS) && next == SREG)
                || (is(word, LDI_SREG) && is(next, LDI_ZERO));
            if writes_status || word == SEI || (word == RETI && reached.is_called) {
                return true;
            }
            let source = Register((word >> 5 & 0x10 | word & 0xf) as u8);
            if is(word, IN_SREG) || is(word, POP) || (is(word, MOV) && with_status.contains(source))
            {
                with_status = with_status.with(register.into());
            } else {
                with_status = with_status.without(self.written_by(word));
            }
        }
        false
    }

    fn written_by(&self, word: u16) -> Registers {
        let machine = self.image.machine;
        let mut instruction = Instruction::default();
        // The zeros stand for a second word.
        let code = u32::from(word).to_le_bytes();
        (machine.decode)(&code, Location::at(0), &mut instruction);
        let mut written = Registers::default();
        for register in machine.all_registers().iter() {
            if instruction.writes(register) {
                written = written.with(register.into());
            }
        }
        written
    }
}

fn is(word: u16, (mask, pattern): (u16, u16)) -> bool {
    word & mask == pattern
}
