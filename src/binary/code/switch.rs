//! Reads the table of a switch.

use super::ops::{Instruction, Location, Op, Operand};
use super::state::State;
use super::tables::{self, Table};
use super::walk::{Sweep, Walk};

impl Walk<'_, '_> {
    /// The cases of a switch, if its table stays inside the function.
    pub fn switch(&mut self, table: &Table, state: &State) -> Option<Vec<u64>> {
        let image = self.image;
        let machine = self.machine;
        let own = image.extents[self.home].range.clone();
        let around = image
            .function_at(self.here.location.address)
            .map_or(0..0, |id| image.extents[id].range.clone());
        let is_case = |pointer| {
            let address = machine.location(pointer).address;
            let is_cold = || {
                image
                    .function_at(address)
                    .is_some_and(|id| image.extents[id].is_cold)
            };
            (own.contains(&address) || around.contains(&address) || is_cold())
                && !image.code(address).is_empty()
        };
        // A case that cannot happen may point just past the end.
        let is_impossible = |pointer| machine.location(pointer).address == own.end;
        if let Some(mut cases) = tables::bounded(image, table, |pointer| {
            is_case(pointer) || is_impossible(pointer)
        }) && cases
            .iter()
            .any(|&pointer| is_case(pointer) && !image.is_function(pointer))
        {
            cases.retain(|&pointer| is_case(pointer));
            return Some(cases);
        }
        // With no known limit the table ends where its entries stop being cases. What that misses is walked last.
        if self.swept.is_none() {
            self.swept = Some(self.sweep());
        }
        let Sweep {
            instructions,
            constants,
        } = self.swept.as_ref()?;
        let first = table.addresses.first;
        let holder = image.data_in_code(first).or(image.object(first));
        let mut cases = Vec::new();
        for index in 0..tables::MOST_ENTRIES.min(table.addresses.last.saturating_add(1)) {
            let address = tables::address(table, index);
            let is_another = match holder {
                Some(holder) => !holder.contains(&address),
                None => image.object(address).is_some(),
            };
            if is_another || index > 0 && constants.binary_search(&address).is_ok() {
                break;
            }
            let Some(pointer) = tables::entry(image, table, address) else {
                break;
            };
            let target = machine.location(pointer).address;
            if is_case(pointer)
                && (!own.contains(&target) || instructions.binary_search(&target).is_ok())
            {
                cases.push(pointer);
            } else if is_impossible(pointer) && image.object(first).is_none() {
                continue;
            } else if image.is_function(pointer) {
                return None;
            } else {
                break;
            }
        }
        if cases.iter().all(|&pointer| image.is_function(pointer)) {
            return None;
        }
        self.loose_ends.push(state.clone());
        Some(cases)
    }

    /// Reads the function from start to end, for the addresses of its instructions and the constants in them.
    fn sweep(&self) -> Sweep {
        let entry = self.image.extents[self.home].entry;
        let end = entry.address + self.parts[0].1.len() as u64;
        let mut instructions = Vec::new();
        let mut constants = Vec::new();
        let mut instruction = Instruction::default();
        let mut address = entry.address;
        while address < end {
            if !self.decode(Location { address, ..entry }, &mut instruction) {
                address = self
                    .image
                    .data_in_code(address)
                    .map_or(address + 1, |data| data.end);
                continue;
            }
            instructions.push(address);
            for op in &instruction.ops {
                match *op {
                    Op::Compute(_, _, Operand::Constant(constant), _)
                    | Op::Copy(_, Operand::Constant(constant)) => constants.push(constant),
                    Op::Load(_, access) => constants.push(access.offset as u64),
                    _ => {}
                }
            }
            address = instruction.next.address.max(address + 1);
        }
        constants.sort_unstable();
        Sweep {
            instructions,
            constants,
        }
    }
}
