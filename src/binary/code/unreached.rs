//! Walks the code of a function that no known edge leads to: landing pads, and what an unread jump may reach.

use super::ops::{Instruction, Location};
use super::walk::Walk;
use super::worklist::Context;

impl Walk<'_, '_> {
    pub fn walk_unreached(&mut self) {
        let Some(mut state) = self.loose_end.take().or(self.after_call.take()) else {
            return;
        };
        state.keep_only_the_frame();
        self.is_guessing = true;
        // The walk may find more parts.
        let mut part = 0;
        while part < self.parts.len() {
            let mut from = 0;
            while self.work > 0
                && let Some(offset) = self.next_unreached(part, from)
            {
                let location = self.parts[part].entry.moved(offset as u64);
                self.arrive(location, Context::default(), &state);
                self.drain();
                from = offset + usize::from(self.parts[part].walked[offset].max(1));
            }
            part += 1;
        }
    }

    /// The first offset from `offset` on with an instruction that was not walked, and is no padding.
    fn next_unreached(&self, part: usize, mut offset: usize) -> Option<usize> {
        let part = &self.parts[part];
        let mut instruction = Instruction::default();
        loop {
            let walked = *part.walked.get(offset)?;
            if walked > 0 {
                offset += usize::from(walked);
                continue;
            }
            let location: Location = part.entry.moved(offset as u64);
            if let Some(data) = self.image.data_in_code(location.address) {
                offset += (data.end - location.address) as usize;
            } else if self.image.code(location.address).is_empty()
                || self.image.is_zero_padding(location.address)
            {
                offset += 1;
            } else if self.decode(location, &mut instruction) && instruction.is_idle() {
                let length = instruction.next.address.saturating_sub(location.address);
                offset += length.max(1) as usize;
            } else {
                return Some(offset);
            }
        }
    }
}
