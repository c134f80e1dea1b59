//! The checked reading of little-endian binary data.

use super::log::{Fault, FileLocation};

/// The bits of a byte of a LEB128 number that hold its value.
const LEB128_VALUE_BITS: u64 = 0x7f;
/// The bit of a byte of a LEB128 number that says that another byte follows.
const LEB128_CONTINUES: u64 = 0x80;

/// An offset in a binary file, which advances as it is read from.
///
/// Every read is checked, and a failure names its offset. A parameter called `what` names the data in that message.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Cursor { bytes, offset: 0 }
    }

    /// A fault at the cursor's offset.
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(FileLocation::Offset(self.offset), message)
    }

    /// The number of bytes between the cursor and the end of the file.
    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.offset
    }

    /// A cursor at another offset from the start of the file.
    pub fn at(&self, offset: u64, what: &str) -> Result<Self, Fault> {
        match usize::try_from(offset) {
            Ok(offset) if offset <= self.bytes.len() => Ok(Cursor { offset, ..*self }),
            _ => Err(self.fault(format!(
                "cut off or corrupt: {what} is said to be at {offset}, but the file has {} bytes",
                self.bytes.len()
            ))),
        }
    }

    /// Reads a 64-bit offset that is counted from `base`, and returns a cursor there.
    pub fn follow(&mut self, base: usize, what: &str) -> Result<Self, Fault> {
        // A fault names the offset of the field, and not of what follows it.
        let field = *self;
        let target = self.u64()?.saturating_add(base as u64);
        field.at(target, what)
    }

    /// Reads the next `length` bytes.
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        let Some(taken) = self.bytes[self.offset..].get(..length) else {
            return Err(self.fault(format!(
                "cut off or corrupt: {length} bytes are needed, and {} are left",
                self.remaining()
            )));
        };
        self.offset += length;
        Ok(taken)
    }

    /// Reads an unsigned integer of `width` bytes, which is at most eight.
    pub fn integer(&mut self, width: usize) -> Result<u64, Fault> {
        let mut bytes = [0; 8];
        bytes[..width].copy_from_slice(self.take(width)?);
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn u32(&mut self) -> Result<u32, Fault> {
        Ok(self.integer(4)? as u32)
    }

    pub fn u64(&mut self) -> Result<u64, Fault> {
        self.integer(8)
    }

    /// Reads an unsigned LEB128 number, which has seven bits to a byte, the lowest first.
    pub fn uleb128(&mut self) -> Result<u64, Fault> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.integer(1)?;
            value |= (byte & LEB128_VALUE_BITS) << shift;
            if byte & LEB128_CONTINUES == 0 {
                return Ok(value);
            }
        }
        Err(self.fault("corrupt: a number does not end"))
    }

    /// Reads how many items follow, and checks that so many of at least `size` bytes fit in the file.
    pub fn count(&mut self, size: usize, what: &str) -> Result<usize, Fault> {
        let field = *self;
        let count = self.u64()?;
        match usize::try_from(count) {
            Ok(count) if count <= self.remaining() / size => Ok(count),
            _ => Err(field.fault(format!(
                "cut off or corrupt: {count} {what} do not fit in the {} bytes that are left",
                self.remaining()
            ))),
        }
    }
}
