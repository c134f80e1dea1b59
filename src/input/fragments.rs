//! A summary of a text that tells at once of most phrases that they are not in it.
//!
//! The probes look for some fifty phrases in every file. One pass to make this summary takes the place of nearly all
//! of those searches. It is a Bloom filter with one hash.

use std::ops::RangeInclusive;

/// The length of a fragment in bytes.
const LENGTH: usize = 4;
/// A fragment is noted at every second byte, which halves the work.
const STEP: usize = 2;
/// The table has two to the power of one of these entries. A short text's stays in the fastest cache.
const HASH_BITS: RangeInclusive<u32> = 13..=20;
/// Knuth's multiplier, 2^32 over the golden ratio.
const MULTIPLIER: u32 = 0x9e37_79b1;

/// Which short runs of bytes a text holds.
pub struct Fragments<'a> {
    text: &'a str,
    /// Indexed by a fragment's hash.
    is_present: Vec<bool>,
    hash_bits: u32,
}

impl<'a> Fragments<'a> {
    pub fn of(text: &'a str) -> Self {
        let hash_bits = (text.len().max(1).ilog2() + 2).clamp(*HASH_BITS.start(), *HASH_BITS.end());
        let mut is_present = vec![false; 1 << hash_bits];
        // Whole words are much faster to go through than overlapping windows.
        for start in (0..LENGTH).step_by(STEP) {
            for fragment in fragments(text.as_bytes(), start) {
                is_present[hash(fragment, hash_bits)] = true;
            }
        }
        Fragments {
            text,
            is_present,
            hash_bits,
        }
    }

    /// Whether `phrase` is surely not in `part`. Nothing is sure of a `part` that is no slice of the text.
    pub fn rule_out(&self, phrase: &str, part: &str) -> bool {
        let whole = self.text.as_bytes().as_ptr_range();
        let part = part.as_bytes().as_ptr_range();
        if part.start < whole.start || whole.end < part.end {
            return false;
        }
        // Which of the phrase's fragments were noted depends on where in the text it starts.
        (0..STEP).all(|first| self.lacks_one(phrase.as_bytes(), first))
    }

    fn lacks_one(&self, phrase: &[u8], mut start: usize) -> bool {
        while let Some(fragment) = fragments(phrase, start).first() {
            if !self.is_present[hash(fragment, self.hash_bits)] {
                return true;
            }
            start += STEP;
        }
        false
    }
}

/// The fragments that follow one another from `start` on.
fn fragments(bytes: &[u8], start: usize) -> &[[u8; LENGTH]] {
    let (fragments, _rest) = bytes.get(start..).unwrap_or_default().as_chunks();
    fragments
}

fn hash(fragment: &[u8; LENGTH], bits: u32) -> usize {
    let product = u32::from_le_bytes(*fragment).wrapping_mul(MULTIPLIER);
    (product >> (u32::BITS - bits)) as usize
}

#[cfg(test)]
mod tests {
    use super::Fragments;

    const TEXT: &str = "a.c:3:5: warning: stack usage is 2064 bytes";

    #[test]
    fn no_part_of_the_text_is_ruled_out() {
        for length in 0..=TEXT.len() {
            let text = &TEXT[..length];
            let fragments = Fragments::of(text);
            for start in 0..=length {
                for end in start..=length {
                    assert!(!fragments.rule_out(&text[start..end], text));
                }
            }
        }
    }

    #[test]
    fn a_phrase_is_ruled_out_only_for_the_text_itself() {
        let fragments = Fragments::of(TEXT);
        assert!(fragments.rule_out(" inlined into ", &TEXT[4..]));
        assert!(!fragments.rule_out(" inlined into ", &String::from("f inlined into g")));
    }
}
