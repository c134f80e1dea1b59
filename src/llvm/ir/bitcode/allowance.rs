//! The bound on what the model of one file may cost.

use crate::llvm::bitstream::{Block, Damage};

/// Real modules need about twice their size, and those with many inlined allocations some more.
const BYTES_FOR_EACH_OF_THE_FILE: usize = 64;
const BYTES_FOR_ANY_FILE: usize = 64 << 20;

/// The bytes that may still be copied out of a file.
///
/// A record of a few bits can refer to a long name or list. Without a bound, many such records would make a small,
/// damaged file take all memory.
pub struct Allowance {
    /// `None` once it is overdrawn.
    left: Option<usize>,
}

impl Allowance {
    pub fn for_file(size: usize) -> Self {
        Allowance {
            left: Some(size * BYTES_FOR_EACH_OF_THE_FILE + BYTES_FOR_ANY_FILE),
        }
    }

    /// Takes `bytes` from it, or gives `None` if it does not have them.
    pub fn spend(&mut self, bytes: usize) -> Option<()> {
        self.left = self.left?.checked_sub(bytes);
        self.left.map(drop)
    }

    /// Fails if something in `block` was left out for want of it.
    pub fn check(&self, block: &Block) -> Result<(), Damage> {
        match self.left {
            Some(_) => Ok(()),
            None => Err(block.damage("it describes far more than a file of its size can hold")),
        }
    }
}
