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
    /// They cover addresses in several objects, so no one array stands for them.
    pub is_scattered: bool,
}

impl Series {
    /// As `last`: a counter that was seen to start at `first`, and rises without limit.
    pub const RISING: u32 = u32::MAX - 2;
    /// As `last`: any `k` that is not negative.
    pub const NATURAL: u32 = u32::MAX - 1;
    /// As `last`: any `k`.
    pub const ANY: u32 = u32::MAX;

    /// Any number at all.
    pub const UNKNOWN: Series = Series {
        first: 0,
        stride: 1,
        last: Series::ANY,
        is_scattered: false,
    };

    pub fn up_to(last: u64) -> Series {
        let last = if last < Self::RISING.into() {
            last as u32
        } else {
            Self::NATURAL
        };
        Series {
            last,
            ..Series::UNKNOWN
        }
    }

    pub fn between(smallest: u64, largest: u64) -> Series {
        Series {
            first: smallest,
            ..Series::up_to(largest - smallest)
        }
    }

    pub fn at(self, index: u32) -> u64 {
        self.first
            .wrapping_add(u64::from(index) * u64::from(self.stride))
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

impl Table {
    /// The entries of `bytes` bytes at some addresses, as they are.
    pub fn new(addresses: Series, bytes: u8) -> Self {
        Table {
            addresses,
            bytes,
            is_signed: false,
            scale: 1,
            addend: 0,
            set_bits: 0,
        }
    }
}

pub fn entry(image: &Image, table: &Table, address: u64) -> Option<u64> {
    let mut stored = image.constant(address, table.bytes)?;
    if table.is_signed {
        stored = sign_extend(stored, 8 * u32::from(table.bytes)) as u64;
    }
    let scaled = stored.wrapping_mul(table.scale).wrapping_add(table.addend);
    Some(image.beyond_trampoline(image.machine.wrap(scaled) | table.set_bits))
}

/// All entries, if the index is bounded and each of them is valid.
pub fn bounded(image: &Image, table: &Table, is_valid: impl Fn(u64) -> bool) -> Option<Vec<u64>> {
    if table.addresses.last >= MOST_ENTRIES {
        return None;
    }
    let valid_entry =
        |index| entry(image, table, table.addresses.at(index)).filter(|&entry| is_valid(entry));
    (0..=table.addresses.last).map(valid_entry).collect()
}

/// The functions in a table of functions or of structs, without its null entries.
///
/// An index with no known limit is taken to stay within the array. Compilers fold `table[i - 1]` into an address
/// before the array, so the lowest address must lie in the first element, unless a pointer was seen to start there.
pub fn functions(image: &Image, table: &Table) -> Option<Vec<u64>> {
    let is_valid = |pointer| pointer == 0 || image.is_function(pointer);
    let mut entries = match bounded(image, table, is_valid) {
        Some(entries) => entries,
        None => {
            let whole = Table {
                addresses: whole_array(image, table.addresses)?,
                ..*table
            };
            bounded(image, &whole, is_valid)?
        }
    };
    entries.retain(|&pointer| image.is_function(pointer));
    (!entries.is_empty()).then_some(entries)
}

/// The same member of every element of the array in which some addresses start.
///
/// An array that the linker has marked may be the first of a set, which code walks from mark to mark.
fn whole_array(image: &Image, addresses: Series) -> Option<Series> {
    let array = image.object(addresses.first)?;
    let stride = u64::from(addresses.stride);
    let skipped = (addresses.first - array.start) / stride;
    if addresses.is_scattered || (skipped > 0 && addresses.last != Series::RISING) {
        return None;
    }
    let first = addresses.first - skipped * stride;
    let mut last = u32::try_from((array.end - 1 - first) / stride).ok()?;
    if let Some(set) = image.linker_set(array.start) {
        let is_entry = |address| {
            let pointer = image.constant(address, image.machine.word);
            pointer.is_some_and(|pointer| pointer == 0 || image.is_function(pointer))
        };
        let mut next = first + (u64::from(last) + 1) * stride;
        while set.contains(&next) && is_entry(next) && last < MOST_ENTRIES {
            last += 1;
            next += stride;
        }
    }
    // Addresses that start in the last element are rather those of the next array, less one.
    (u64::from(last) > skipped).then_some(Series {
        first,
        last,
        ..addresses
    })
}

/// The pointers to functions among the words of some data.
pub fn functions_within(image: &Image, data: Range<u64>) -> impl Iterator<Item = u64> {
    let word = image.machine.word;
    data.step_by(word.into())
        .take_while(|&address| image.holds(address))
        .filter_map(move |address| image.initial(address, word))
        .map(|pointer| image.beyond_trampoline(pointer))
        .filter(|&pointer| image.is_function(pointer))
}
