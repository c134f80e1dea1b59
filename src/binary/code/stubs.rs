//! The stubs of the procedure linkage table that only jump through a slot, as those of x86-64 do.
//!
//! The walk could follow each one, as it does the longer stubs of other machines. But a large program has a million calls
//! of them, so they are read once.

use rustc_hash::FxHashMap;

use super::image::Image;
use super::ops::{Flow, Instruction, Location, Op, Operand};
use super::relocate;

/// Every stub starts at a multiple of this.
const ALIGNMENT: usize = 8;

/// The made-up address of the symbol that each stub leads to, by the stub's address.
pub fn find(image: &Image) -> FxHashMap<u64, u64> {
    // Other containers list theirs, and those were added with their relocations.
    let mut stubs = image.stubs.clone();
    for region in &image.regions {
        if !region.is_code || !region.name.starts_with(".plt") {
            continue;
        }
        for address in (region.start..region.end()).step_by(ALIGNMENT) {
            if let Some(target) = target(image, address) {
                stubs.insert(address, target);
            }
        }
    }
    stubs
}

fn target(image: &Image, address: u64) -> Option<u64> {
    let mut jump = instruction_at(image, Location::at(address))?;
    // An `endbr64` may come first.
    if jump.is_idle() {
        jump = instruction_at(image, jump.next)?;
    }
    let [Op::Load(register, slot)] = jump.ops[..] else {
        return None;
    };
    let Operand::Constant(base) = slot.base else {
        return None;
    };
    if !register.is_scratch() || jump.flow != Flow::Jump(register.into()) {
        return None;
    }
    let target = image.constant(base.wrapping_add_signed(slot.offset), image.machine.word)?;
    image.external(target).map(|_| target)
}

fn instruction_at(image: &Image, location: Location) -> Option<Instruction> {
    let mut instruction = Instruction::default();
    let code = image.code(location.address);
    relocate::decode(image, code, location, &mut instruction).then_some(instruction)
}
