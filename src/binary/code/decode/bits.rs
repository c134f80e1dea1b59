//! The fields of an encoded instruction.

use crate::binary::code::ops::{Register, sign_extend};

/// An instruction of up to 32 bits. Fields are named as the manuals do, by their highest and lowest bit.
#[derive(Clone, Copy)]
pub struct Bits(pub u32);

impl Bits {
    pub fn halfword(bytes: &[u8]) -> Option<Self> {
        Some(Bits(u16::from_le_bytes(*bytes.first_chunk()?).into()))
    }

    pub fn word(bytes: &[u8]) -> Option<Self> {
        Some(Bits(u32::from_le_bytes(*bytes.first_chunk()?)))
    }

    pub fn field(self, high: u32, low: u32) -> u32 {
        self.0 >> low & u32::MAX >> (31 - (high - low))
    }

    pub fn has(self, bit: u32) -> bool {
        self.0 >> bit & 1 == 1
    }

    pub fn unsigned(self, high: u32, low: u32) -> i64 {
        self.field(high, low).into()
    }

    pub fn signed(self, high: u32, low: u32) -> i64 {
        sign_extend(self.field(high, low), high - low + 1)
    }

    pub fn register(self, high: u32, low: u32) -> Register {
        Register(self.field(high, low) as u8)
    }

    /// Joins several fields, the most significant first.
    pub fn joined(self, fields: &[(u32, u32)]) -> i64 {
        let mut value = 0;
        for &(high, low) in fields {
            value = value << (high - low + 1) | self.unsigned(high, low);
        }
        value
    }

    /// Joins several fields into a signed number.
    pub fn joined_signed(self, fields: &[(u32, u32)]) -> i64 {
        let bits = fields.iter().map(|(high, low)| high - low + 1).sum();
        sign_extend(self.joined(fields) as u64, bits)
    }

    pub fn is(self, pattern: Pattern) -> bool {
        self.0 & pattern.mask == pattern.bits
    }

    pub fn is_any(self, patterns: &[Pattern]) -> bool {
        patterns.iter().any(|&pattern| self.is(pattern))
    }
}

/// The encodings that have some fixed bits, whatever their other fields hold.
#[derive(Clone, Copy)]
pub struct Pattern {
    mask: u32,
    bits: u32,
}

impl Pattern {
    /// The encodings that have `bits` under `mask`.
    pub const fn new(mask: u32, bits: u32) -> Self {
        Pattern { mask, bits }
    }
}
