//! Reads the tables that calls and jumps go through.

use std::ops::Range;

use super::image::Image;
use super::ops::sign_extend;

/// The most entries that are read from one table.
pub const MOST_ENTRIES: u32 = 1 << 14;

/// The numbers `first + stride * k`, for `k` from 0 to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Series {
    pub first: u64,
    pub stride: u32,
    pub last: u32,
}

impl Series {
    /// As `last`: a counter that was seen to start at `first`, and rises without limit.
    pub const RISING: u32 = u32::MAX - 2;
    /// As `last`: any `k` that is not negative.
    pub const NATURAL: u32 = u32::MAX - 1;
    /// As `last`: any `k`.
    pub const ANY: u32 = u32::MAX;

    pub fn up_to(last: u64) -> Series {
        let last = if last < Self::RISING.into() {
            last as u32
        } else {
            Self::NATURAL
        };
        Series {
            first: 0,
            stride: 1,
            last,
        }
    }

    pub fn is_bounded(self) -> bool {
        self.last < Self::RISING
    }

    pub fn largest(self) -> Option<u64> {
        self.first
            .checked_add(u64::from(self.stride) * u64::from(self.last))
            .filter(|_| self.is_bounded())
    }
}

/// The entries of a read-only table, each times `scale` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Table {
    pub addresses: Series,
    pub bytes: u8,
    pub is_signed: bool,
    pub scale: u64,
    pub addend: u64,
    /// Bits that are set last, as the one that marks Thumb code is.
    pub set_bits: u64,
}

pub fn address(table: &Table, index: u32) -> u64 {
    table
        .addresses
        .first
        .wrapping_add(u64::from(index) * u64::from(table.addresses.stride))
}

pub fn entry(image: &Image, table: &Table, address: u64) -> Option<u64> {
    let mut stored = image.constant(address, table.bytes)?;
    if table.is_signed {
        stored = sign_extend(stored, 8 * u32::from(table.bytes)) as u64;
    }
    Some(
        image
            .machine
            .wrap(stored.wrapping_mul(table.scale).wrapping_add(table.addend))
            | table.set_bits,
    )
}

/// All entries, if the index is bounded and each of them is valid.
pub fn bounded(image: &Image, table: &Table, is_valid: impl Fn(u64) -> bool) -> Option<Vec<u64>> {
    if table.addresses.last >= MOST_ENTRIES {
        return None;
    }
    let valid_entry =
        |index| entry(image, table, address(table, index)).filter(|&entry| is_valid(entry));
    (0..=table.addresses.last).map(valid_entry).collect()
}

/// The functions in a table of functions or of structs, without its null entries.
///
/// An index with no known limit is taken to stay within the array. Compilers fold `table[i - 1]` into an address
/// before the array, so the address must lie in the first element, unless a pointer was seen to start there.
pub fn functions(image: &Image, table: &Table) -> Option<Vec<u64>> {
    let is_valid = |pointer| pointer == 0 || image.is_function(pointer);
    let Series {
        first,
        stride,
        last,
    } = table.addresses;
    let mut entries = bounded(image, table, is_valid).or_else(|| {
        let object = image.object(first)?;
        let skipped = (first - object.start) / u64::from(stride);
        if skipped > 0 && last != Series::RISING {
            return None;
        }
        let first = first - skipped * u64::from(stride);
        let last = u32::try_from((object.end - 1 - first) / u64::from(stride))
            .ok()
            .filter(|&last| last > 0)?;
        bounded(
            image,
            &Table {
                addresses: Series {
                    first,
                    stride,
                    last,
                },
                ..*table
            },
            is_valid,
        )
    })?;
    entries.retain(|&pointer| image.is_function(pointer));
    (!entries.is_empty()).then_some(entries)
}

/// The pointers to functions among the words of some data.
pub fn functions_within(image: &Image, data: Range<u64>) -> impl Iterator<Item = u64> {
    let word = image.machine.word;
    let words = data
        .step_by(word.into())
        .map_while(move |address| image.region(address).map(|_| address));
    words
        .filter_map(move |address| image.initial(address, word))
        .filter(|&pointer| image.is_function(pointer))
}
