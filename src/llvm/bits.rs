//! The numbers of a bitstream, which are packed without regard to bytes.

/// Bytes that are read bit by bit, the lowest bit first.
///
/// Beyond the end all bits are 0. So no read can fail, and the caller asks [`Bits::has_overrun`] once for a record.
#[derive(Clone)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Bits { bytes, position: 0 }
    }

    /// How many whole bytes have been read.
    pub fn offset(&self) -> usize {
        self.position / 8
    }

    /// The bytes from the one that holds the next bit.
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.offset()..).unwrap_or_default()
    }

    pub fn has_overrun(&self) -> bool {
        self.position > self.bytes.len() * 8
    }

    /// Whether `count` numbers of `width` bits could still follow.
    pub fn has_room_for(&self, count: u64, width: u32) -> bool {
        count.saturating_mul(width.into()) <= self.rest().len() as u64 * 8
    }

    /// A number of 1 to 32 bits.
    #[inline]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.rest();
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(rest),
        };
        let value = word >> (self.position % 8);
        self.position += width as usize;
        value & ((1 << width) - 1)
    }

    /// A number in chunks of `width` bits, of which the highest says that another follows.
    #[inline]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let continues = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let mut value = chunk & !continues;
        let mut shift = 0u32;
        while chunk & continues != 0 {
            chunk = self.fixed(width);
            shift = shift.saturating_add(width - 1);
            value |= (chunk & !continues).unbounded_shl(shift);
        }
        value
    }

    /// Moves on to a multiple of 32 bits.
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub fn take_bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        let rest = self.bytes.get(self.offset()..)?;
        let bytes = rest.get(..usize::try_from(count).ok()?)?;
        self.position += bytes.len() * 8;
        Some(bytes)
    }
}

/// Fewer than eight bytes as a word.
fn last_word(bytes: &[u8]) -> u64 {
    let highest_first = bytes.iter().rev();
    highest_first.fold(0, |word, &byte| word << 8 | u64::from(byte))
}
