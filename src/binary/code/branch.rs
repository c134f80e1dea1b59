//! A call or a jump, as the decoder of any instruction set reports it.

/// Where a call or a jump goes, as far as its own bytes say.
#[derive(Clone, Copy)]
pub enum Goal {
    Address(u64),
    /// Through the pointer at this address.
    Slot(u64),
    /// Through a table of pointers here: a `switch`, or a table of functions.
    Table(u64),
    Register,
}

/// An instruction that calls or jumps.
pub struct Branch {
    pub at: u64,
    pub length: u64,
    pub is_call: bool,
    pub goal: Goal,
}

pub fn sign_extend(value: u32, bits: u32) -> u64 {
    (i64::from(value) << (64 - bits) >> (64 - bits)) as u64
}
