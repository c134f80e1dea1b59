//! Writes the relocated fields of an object's instructions and data.

use object::{Object, ObjectSection, Relocation};

use super::Linker;
use crate::binary::code::image::Image;
use crate::binary::code::ops::sign_extend;

/// What a relocation comes to.
pub enum Patch {
    /// A number, in so many bytes.
    Number(u64, u8),
    /// The target of an AArch64 branch.
    Branch(u64),
    /// The address whose page an `adrp` gives.
    Page(u64),
    /// The address whose offset in its page an `add`, a load or a store has.
    PageOffset(u64),
}

/// The place of one relocation.
#[derive(Clone, Copy)]
pub struct Field {
    region: usize,
    offset: usize,
    pub address: u64,
}

impl Field {
    /// The signed number that the field holds before it is relocated.
    pub fn stored(self, image: &Image, bytes: u8) -> Option<u64> {
        let rest = image.regions[self.region].bytes.get(self.offset..)?;
        let mut number = [0; 8];
        let stored = rest.get(..bytes.into()).filter(|_| bytes > 0)?;
        number.get_mut(..stored.len())?.copy_from_slice(stored);
        Some(sign_extend(u64::from_le_bytes(number), 8 * u32::from(bytes)) as u64)
    }

    pub fn instruction(self, image: &Image) -> Option<u32> {
        Some(self.stored(image, 4)? as u32)
    }

    fn write(self, image: &mut Image, number: u64, bytes: u8) -> Option<()> {
        let rest = image.regions[self.region].bytes.to_mut();
        let field = rest.get_mut(self.offset..)?.get_mut(..bytes.into())?;
        field.copy_from_slice(number.to_le_bytes().get(..bytes.into())?);
        Some(())
    }

    fn apply(self, image: &mut Image, patch: Patch) -> Option<()> {
        const ADRP_IMMEDIATE: u32 = 0x60ff_ffe0;
        const OFFSET_IMMEDIATE: u32 = 0xfff << 10;
        let instruction = match patch {
            Patch::Number(number, bytes) => return self.write(image, number, bytes),
            Patch::Branch(target) => {
                image.branch_targets.insert(self.address, target);
                return Some(());
            }
            Patch::Page(target) => {
                let pages = (target >> 12).wrapping_sub(self.address >> 12) as u32;
                let immediate = (pages & 0b11) << 29 | (pages >> 2 & 0x7_ffff) << 5;
                self.instruction(image)? & !ADRP_IMMEDIATE | immediate
            }
            Patch::PageOffset(target) => {
                let instruction = self.instruction(image)?;
                let offset = target as u32 & 0xfff;
                let scale = offset_scale(instruction);
                if !offset.is_multiple_of(scale) {
                    return None;
                }
                instruction & !OFFSET_IMMEDIATE | (offset / scale) << 10
            }
        };
        self.write(image, instruction.into(), 4)
    }
}

/// The bytes that one unit of an instruction's 12-bit offset stands for.
pub fn offset_scale(instruction: u32) -> u32 {
    const LOAD_OR_STORE: (u32, u32) = (0x3b00_0000, 0x3900_0000);
    const OF_WHOLE_VECTOR: u32 = 0x0480_0000;
    if instruction & LOAD_OR_STORE.0 != LOAD_OR_STORE.1 {
        1
    } else if instruction & OF_WHOLE_VECTOR == OF_WHOLE_VECTOR {
        16
    } else {
        1 << (instruction >> 30)
    }
}

/// Applies what `translate` makes of each relocation. Where it makes nothing, the field becomes unknown.
pub fn apply_all<'i, 'l, 'a>(
    linker: &mut Linker<'i, 'l, 'a>,
    translate: impl Fn(&mut Linker<'i, 'l, 'a>, Field, &Relocation) -> Option<Patch>,
) {
    let file = linker.image.layout.file;
    for region in 0..linker.image.regions.len() {
        let Ok(section) = file.section_by_index(linker.image.regions[region].index) else {
            continue;
        };
        for (offset, relocation) in section.relocations() {
            let field = Field {
                region,
                offset: offset as usize,
                address: linker.image.regions[region].start.wrapping_add(offset),
            };
            let patch = translate(linker, field, &relocation);
            let applied = patch.and_then(|patch| field.apply(linker.image, patch));
            if applied.is_none() {
                linker.forget(field.address, 1);
            }
        }
    }
}
