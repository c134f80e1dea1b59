//! Reads the bytes of an [`Image`]: its instructions, its constants, and what its variables start with.

use std::ops::Range;

use super::avr;
use super::image::{Image, Region};

impl Image<'_, '_> {
    /// The bytes from an address to the end of its run of instructions. There are none where there is no code.
    pub fn code(&self, address: u64) -> &[u8] {
        let Some(region) = self.region(address).filter(|region| region.is_code) else {
            return &[];
        };
        let next = self.data_ranges.partition_point(|data| data.end <= address);
        let end = self
            .data_ranges
            .get(next)
            .map_or(u64::MAX, |data| data.start)
            .clamp(address, region.end());
        &region.bytes[(address - region.start) as usize..(end - region.start) as usize]
    }

    /// The data within code that holds an address.
    pub fn data_in_code(&self, address: u64) -> Option<&Range<u64>> {
        let next = self.data_ranges.partition_point(|data| data.end <= address);
        self.data_ranges
            .get(next)
            .filter(|data| data.start <= address)
    }

    /// Whether an address is that of the global offset table, from which position-independent code on i386 counts.
    pub fn is_offset_table(&self, address: u64) -> bool {
        let region = self.region(address);
        region.is_some_and(|region| region.start == address && region.name.starts_with(".got"))
    }

    /// Whether an address is in a function whose symbol has a size. One without seems to last over any data after it.
    pub fn is_in_sized_function(&self, address: u64) -> bool {
        let function = self.function_at(address);
        function.is_some_and(|id| self.layout.functions[id].size > 0)
    }

    /// Whether the byte at an address may be padding, if no instruction before it goes on to there.
    pub fn is_zero_padding(&self, address: u64) -> bool {
        self.machine.quirks.has_unmarked_data && self.code(address).first() == Some(&0)
    }

    /// The addresses in some data at which a pointer may start.
    pub fn pointer_places(&self, data: Range<u64>) -> impl Iterator<Item = u64> {
        // AVR aligns nothing, and its start-up code lies between the functions.
        let is_avr = self.machine.quirks.has_byte_registers;
        let step = if is_avr { 1 } else { self.machine.word.into() };
        let places = aligned_places(data, step);
        places.filter(move |&address| !is_avr || !avr::is_in_jump(self, address))
    }

    /// Where a pointer to code really leads, if the linker has pointed it at a trampoline.
    pub fn beyond_trampoline(&self, pointer: u64) -> u64 {
        self.trampolines.get(&pointer).copied().unwrap_or(pointer)
    }

    /// The made-up address of the symbol that a stub leads to. Any other address stays as it is.
    pub fn beyond_stub(&self, address: u64) -> u64 {
        self.stubs.get(&address).copied().unwrap_or(address)
    }

    /// The number at an address, if it cannot change as the program runs.
    pub fn constant(&self, address: u64, bytes: u8) -> Option<u64> {
        let Some(region) = self.region(address) else {
            // A relocatable file's global offset table is made up, and lies in no section.
            return self.initial(address, bytes);
        };
        // A function that runs from RAM has its literals there too.
        let is_literal = || {
            let is_placed_so =
                self.machine.quirks.has_unmarked_data || self.function_at(address).is_some();
            region.is_code && is_placed_so && self.object(address).is_none()
        };
        if !region.is_constant && !is_literal() {
            return None;
        }
        self.initial_in(region, address, bytes)
    }

    /// The number at an address when the program starts.
    pub fn initial(&self, address: u64, bytes: u8) -> Option<u64> {
        match self.region(address) {
            Some(region) => self.initial_in(region, address, bytes),
            None => self
                .loaded_words
                .get(&address)
                .copied()
                .filter(|_| bytes == self.machine.word),
        }
    }

    /// The same, for an address in a known section.
    pub fn initial_in(&self, region: &Region, address: u64, bytes: u8) -> Option<u64> {
        if let Some(&word) = self.loaded_words.get(&address) {
            return (bytes == self.machine.word).then_some(word);
        }
        if self.is_unknown(address..address.saturating_add(bytes.into())) {
            return None;
        }
        let stored = region.bytes[(address - region.start) as usize..].get(..bytes.into())?;
        Some(little_endian(stored))
    }

    pub fn is_unknown(&self, range: Range<u64>) -> bool {
        let last = self.unknown_bytes.range(..range.end).next_back();
        last.is_some_and(|(_, &end)| end > range.start)
    }
}

/// The number in at most eight bytes, of which the lowest is first.
pub fn little_endian(bytes: &[u8]) -> u64 {
    let highest_first = bytes.iter().rev();
    highest_first.fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The multiples of `alignment` in a range, which a damaged file may put at the very end of the address space.
pub fn aligned_places(range: Range<u64>, alignment: u64) -> impl Iterator<Item = u64> {
    let first = range.start.checked_next_multiple_of(alignment);
    (first.unwrap_or(range.end)..range.end).step_by(alignment as usize)
}

#[cfg(test)]
mod tests {
    use super::aligned_places;

    #[test]
    fn the_end_of_the_address_space_has_no_aligned_place() {
        assert_eq!(aligned_places(3..17, 8).collect::<Vec<_>>(), [8, 16]);
        assert_eq!(aligned_places(u64::MAX - 3..u64::MAX, 8).count(), 0);
    }
}
