//! Reads little-endian binary data. Every read is checked, and a failure names its offset.

use super::{Fault, FileLocation};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Cursor { bytes, offset: 0 }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(FileLocation::Offset(self.offset), message)
    }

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

    /// Reads an offset, counted from `base`, and goes there.
    pub fn follow(&mut self, base: usize, what: &str) -> Result<Self, Fault> {
        let here = *self;
        here.at(self.u64()?.saturating_add(base as u64), what)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        let taken = self.bytes[self.offset..].get(..length);
        let taken = taken.ok_or_else(|| {
            self.fault(format!(
                "cut off or corrupt: {length} bytes are needed, and {} are left",
                self.remaining()
            ))
        })?;
        self.offset += length;
        Ok(taken)
    }

    /// An unsigned integer of up to eight bytes.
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

    pub fn uleb128(&mut self) -> Result<u64, Fault> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.integer(1)?;
            value |= (byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.fault("corrupt: a number does not end"))
    }

    /// Reads how many items follow, and checks that so many of at least `size` bytes fit in the file.
    pub fn count(&mut self, size: usize, what: &str) -> Result<usize, Fault> {
        let here = *self;
        let count = self.u64()?;
        match usize::try_from(count) {
            Ok(count) if count <= self.remaining() / size => Ok(count),
            _ => Err(here.fault(format!(
                "cut off or corrupt: {count} {what} do not fit in the {} bytes that are left",
                self.remaining()
            ))),
        }
    }
}
