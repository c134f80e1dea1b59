//! What a name is made of, in a few bits that rule most names out before their text is read.

/// Knuth's multiplier, 2^32 over the golden ratio.
const MULTIPLIER: u32 = 0x9e37_79b1;
/// Of the 64 bits for single characters, each letter has one, and all other characters share the rest.
const LETTER_BITS: u8 = 26;
const OTHER_BITS: u8 = 64 - LETTER_BITS;

/// A long name has about a hundred different pairs, which leaves most of these bits clear.
const PAIR_BITS: u32 = 256;

/// Which letters a text has, and which pairs of neighbours, whatever their case.
#[derive(Clone, Copy, Default)]
pub struct LetterSet {
    letters: u64,
    /// A bit for the hash of each pair.
    pairs: [u64; (PAIR_BITS / u64::BITS) as usize],
}

impl LetterSet {
    pub fn of(text: &str) -> Self {
        let mut set = LetterSet::default();
        for byte in text.bytes() {
            // Characters that share a bit only let a few more names through.
            let bit = match byte.to_ascii_lowercase() {
                letter @ b'a'..=b'z' => letter - b'a',
                other => LETTER_BITS + other % OTHER_BITS,
            };
            set.letters |= 1 << bit;
        }
        for pair in text.as_bytes().array_windows::<2>() {
            let pair = u16::from_le_bytes(pair.map(|byte| byte.to_ascii_lowercase()));
            let bit = u32::from(pair).wrapping_mul(MULTIPLIER) >> (u32::BITS - PAIR_BITS.ilog2());
            set.pairs[(bit / u64::BITS) as usize] |= 1 << (bit % u64::BITS);
        }
        set
    }

    /// How many of its letters the other text lacks, at least.
    pub fn count_missing_from(&self, other: &LetterSet) -> u32 {
        (self.letters & !other.letters).count_ones()
    }

    /// A test that passes whenever its text is a substring of the other.
    pub fn may_be_within(&self, other: &LetterSet) -> bool {
        let mut pairs = self.pairs.iter().zip(other.pairs);
        self.letters & !other.letters == 0 && pairs.all(|(ours, theirs)| ours & !theirs == 0)
    }
}
