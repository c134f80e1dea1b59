//! Reads the table of a switch.

use std::ops::Range;

use super::image::Image;
use super::ops::{Flow, Instruction, Location, Op, Operand};
use super::state::State;
use super::tables::{self, Series, Table};
use super::walk::Walk;

/// The addresses of a function's instructions, and the constants in them, both in order.
pub struct Sweep {
    instructions: Vec<u64>,
    constants: Vec<u64>,
}

/// The code that the cases of a switch may lie in.
struct Surroundings<'i> {
    image: &'i Image<'i, 'i>,
    /// The function that is walked.
    own: Range<u64>,
    /// The function that holds the jump, which is another if its code is followed.
    holder: Range<u64>,
}

impl Surroundings<'_> {
    fn is_case(&self, pointer: u64) -> bool {
        let image = self.image;
        let address = image.machine.location(pointer).address;
        let is_near = self.own.contains(&address)
            || self.holder.contains(&address)
            || image
                .function_at(address)
                .is_some_and(|id| image.extents[id].is_cold);
        is_near && !image.code(address).is_empty()
    }

    /// A case that cannot happen may point just past the end.
    fn is_impossible(&self, pointer: u64) -> bool {
        self.image.machine.location(pointer).address == self.own.end
    }

    /// Whether some pointer is no function's start. Otherwise the table is one of functions.
    fn has_label(&self, cases: &[u64]) -> bool {
        cases
            .iter()
            .any(|&pointer| !self.image.is_function(pointer))
    }

    /// The cases of a table whose index has a known limit.
    fn bounded_cases(&self, table: &Table) -> Option<Vec<u64>> {
        let is_valid = |pointer| self.is_case(pointer) || self.is_impossible(pointer);
        let mut cases = tables::bounded(self.image, table, is_valid)?;
        cases.retain(|&pointer| self.is_case(pointer));
        self.has_label(&cases).then_some(cases)
    }

    /// The cases of a table with no known limit. It ends where its entries stop being cases, or other data starts.
    fn leading_cases(&self, table: &Table, sweep: &Sweep) -> Option<Vec<u64>> {
        let image = self.image;
        let first = table.addresses.first;
        let holder = image.data_in_code(first).or(image.object(first));
        let mut cases = Vec::new();
        for index in 0..tables::MOST_ENTRIES.min(table.addresses.last.saturating_add(1)) {
            let address = table.addresses.at(index);
            let is_other_data = match holder {
                Some(holder) => !holder.contains(&address),
                None => image.object(address).is_some(),
            };
            let is_next_table = index > 0 && sweep.constants.binary_search(&address).is_ok();
            if is_other_data || is_next_table {
                break;
            }
            let Some(pointer) = tables::entry(image, table, address) else {
                break;
            };
            let target = image.machine.location(pointer).address;
            let is_instruction =
                !self.own.contains(&target) || sweep.instructions.binary_search(&target).is_ok();
            if self.is_case(pointer) && is_instruction {
                cases.push(pointer);
            } else if self.is_impossible(pointer) && image.object(first).is_none() {
                continue;
            } else if image.is_function(pointer) {
                return None;
            } else {
                break;
            }
        }
        self.has_label(&cases).then_some(cases)
    }
}

impl Walk<'_, '_> {
    /// The cases of a switch, if its table stays inside the function.
    pub fn switch(&mut self, table: &Table, state: &State) -> Option<Vec<u64>> {
        let image = self.image;
        let surroundings = Surroundings {
            image,
            own: image.extents[self.home].range.clone(),
            holder: match image.function_at(self.address()) {
                Some(holder) => image.extents[holder].range.clone(),
                None => Range::default(),
            },
        };
        if let Some(cases) = surroundings.bounded_cases(table) {
            return Some(cases);
        }
        let first = tables::entry(image, table, table.addresses.first)?;
        if !surroundings.is_case(first) && !surroundings.is_impossible(first) {
            return None;
        }
        if self.swept.is_none() {
            self.swept = Some(self.sweep());
        }
        let cases = surroundings.leading_cases(table, self.swept.as_ref()?)?;
        // A case that this misses is walked last, with all other code that nothing leads to.
        self.add_loose_end(state);
        Some(cases)
    }

    /// The pointers of a series, if each leads into the function. A table of branches or an unrolled loop is entered so.
    pub fn own_instructions(&mut self, mut series: Series) -> Option<Vec<u64>> {
        if series.last >= tables::MOST_ENTRIES {
            series.last = self.last_step_of_unrolled_loop(series)?;
        }
        if self.swept.is_none() {
            self.swept = Some(self.sweep());
        }
        let instructions = &self.swept.as_ref()?.instructions;
        let mut pointers = Vec::new();
        for index in 0..=series.last {
            let pointer = series.at(index);
            let location = self.machine.location(pointer);
            if instructions.binary_search(&location.address).is_err() && !self.jumps_home(location)
            {
                return None;
            }
            pointers.push(pointer);
        }
        Some(pointers)
    }

    /// How many steps lie between the start of a series and the next jump, if the code there is a long straight line.
    ///
    /// Division in software enters an unrolled loop so, by an index that has no limit in sight.
    fn last_step_of_unrolled_loop(&self, series: Series) -> Option<u32> {
        /// Fewer might be the start of a table whose later entries end in jumps.
        const FEWEST_STEPS: u64 = 8;
        let start = self.machine.location(series.first);
        let mut instruction = Instruction::default();
        let mut at = start;
        loop {
            self.part_at(at.address)?;
            if !self.decode(at, &mut instruction) {
                return None;
            }
            if !matches!(instruction.flow, Flow::Next | Flow::Branch(..)) {
                break;
            }
            at = instruction.next;
        }
        let length = self.machine.pointer(at).checked_sub(series.first)?;
        let steps = length.checked_div(series.stride.into())?;
        (FEWEST_STEPS..tables::MOST_ENTRIES.into())
            .contains(&steps)
            .then_some(steps as u32)
    }

    /// Whether some code that is in no function only jumps into this one. A small AVR keeps its tables of branches so.
    fn jumps_home(&self, location: Location) -> bool {
        let mut jump = Instruction::default();
        if self.image.is_in_sized_function(location.address) || !self.decode(location, &mut jump) {
            return false;
        }
        let Flow::Jump(Operand::Constant(pointer)) = jump.flow else {
            return false;
        };
        let target = self.machine.location(pointer).address;
        self.part_at(target).is_some()
    }

    /// Reads the function from start to end.
    fn sweep(&self) -> Sweep {
        let home = &self.parts[0];
        let mut instructions = Vec::new();
        let mut constants = Vec::new();
        let mut instruction = Instruction::default();
        let mut address = home.entry.address;
        let mut is_after_jump = false;
        while address < home.addresses().end {
            if is_after_jump && self.image.is_zero_padding(address) {
                address += 1;
                continue;
            }
            let location = home.entry.moved(address - home.entry.address);
            if !self.decode(location, &mut instruction) {
                address = match self.image.data_in_code(address) {
                    Some(data) => data.end,
                    None => address + 1,
                };
                continue;
            }
            instructions.push(address);
            is_after_jump = matches!(instruction.flow, Flow::Jump(_) | Flow::Return(_));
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
