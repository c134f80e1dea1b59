//! Pointers on a machine whose registers hold one byte. The low register stands for the word, and the high one is ignored.

use super::step::Stepper;
use super::value::Value;
use crate::binary::code::ops::{Access, Operand};

/// Where the linker puts an AVR's RAM.
const RAM: u64 = 0x80_0000;

impl Stepper<'_, '_> {
    fn has_byte_registers(&self) -> bool {
        self.context.image.machine.quirks.has_byte_registers
    }

    pub(super) fn is_high_byte(&self, operand: Operand) -> bool {
        let Operand::Register(register) = operand else {
            return false;
        };
        self.has_byte_registers() && !register.is_scratch() && register.0 % 2 == 1
    }

    pub(super) fn moves_word(&self, access: Access) -> bool {
        self.has_byte_registers() || access.bytes == u16::from(self.context.image.machine.word)
    }

    pub(super) fn pair(&self, low: Value, high: Value) -> Value {
        match (low.number(), high.number()) {
            (Some(low), Some(high)) => self.context.constant(high << 8 | low & 0xff),
            _ => low,
        }
    }

    /// An address as the symbols have it.
    pub(super) fn in_its_memory(&self, address: Value, access: Access) -> Value {
        match address {
            _ if !self.has_byte_registers() || access.bytes != 1 => address,
            Value::Constant(address) => Value::Constant(RAM + address),
            Value::Indexed(address) => Value::Indexed(RAM + address),
            _ => address,
        }
    }
}
