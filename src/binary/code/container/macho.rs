//! The relocations of a Mach-O object.
//!
//! One that names a symbol has only an addend in its field. One that names a section has the right value already, for
//! the addresses that the sections have in the object.

use object::macho::{self, RelocationType};
use object::{
    Architecture, Object, ObjectSymbol, Relocation, RelocationFlags, RelocationKind,
    RelocationTarget, SymbolIndex, SymbolKind,
};

use super::Linker;
use super::fields::{self, Field, Patch};
use crate::binary::container::source_name;

/// The bytes of a field that counts from the instruction pointer.
const RELATIVE_BYTES: u8 = 4;

pub fn relocate(linker: &mut Linker) {
    let is_x86 = linker.image.layout.file.architecture() == Architecture::X86_64;
    fields::apply_all(linker, |linker, field, relocation| {
        let RelocationFlags::MachO { r_type, .. } = relocation.flags() else {
            return None;
        };
        if relocation.kind() == RelocationKind::Absolute {
            absolute(linker, field, relocation)
        } else if is_x86 {
            x86_64(linker, field, relocation, r_type)
        } else {
            arm64(linker, relocation, r_type)
        }
    });
}

/// An address, or after a `SUBTRACTOR` the distance between two, as in the table of a switch.
fn absolute(linker: &mut Linker, field: Field, relocation: &Relocation) -> Option<Patch> {
    let bytes = relocation.size() / 8;
    let stored = field.stored(linker.image, bytes)?;
    let Some(subtrahend) = relocation.subtractor() else {
        let base = match relocation.target() {
            RelocationTarget::Symbol(index) => address(linker, index, stored)?,
            RelocationTarget::Section(index) => linker.image.section_start(Some(index)),
            _ => 0,
        };
        return Some(Patch::Number(stored.wrapping_add(base), bytes));
    };
    // A label counts from the symbol before it, which may be that of a weak function. It is this copy that is meant.
    let RelocationTarget::Symbol(minuend) = relocation.target() else {
        return None;
    };
    let distance = own_address(linker, minuend)?.wrapping_sub(own_address(linker, subtrahend)?);
    Some(Patch::Number(stored.wrapping_add(distance), bytes))
}

fn x86_64(
    linker: &mut Linker,
    field: Field,
    relocation: &Relocation,
    r_type: RelocationType,
) -> Option<Patch> {
    let stored = field.stored(linker.image, RELATIVE_BYTES)?;
    let is_through_slot = match r_type {
        macho::X86_64_RELOC_GOT | macho::X86_64_RELOC_GOT_LOAD => true,
        macho::X86_64_RELOC_BRANCH
        | macho::X86_64_RELOC_SIGNED
        | macho::X86_64_RELOC_SIGNED_1
        | macho::X86_64_RELOC_SIGNED_2
        | macho::X86_64_RELOC_SIGNED_4 => false,
        _ => return None,
    };
    let RelocationTarget::Symbol(index) = relocation.target() else {
        // All sections are moved alike, so their distances stay.
        return Some(Patch::Number(stored, RELATIVE_BYTES));
    };
    let mut target = address(linker, index, stored)?;
    if is_through_slot {
        target = linker.slot(target);
    }
    // The addend allows for an immediate that follows the field.
    let field_end = field.address.wrapping_add(RELATIVE_BYTES.into());
    let distance = target.wrapping_add(stored).wrapping_sub(field_end);
    Some(Patch::Number(distance, RELATIVE_BYTES))
}

fn arm64(linker: &mut Linker, relocation: &Relocation, r_type: RelocationType) -> Option<Patch> {
    let RelocationTarget::Symbol(index) = relocation.target() else {
        return None;
    };
    let addend = relocation.addend() as u64;
    let target = address(linker, index, addend)?.wrapping_add(addend);
    Some(match r_type {
        macho::ARM64_RELOC_BRANCH26 => Patch::Branch(target),
        macho::ARM64_RELOC_PAGE21 => Patch::Page(target),
        macho::ARM64_RELOC_PAGEOFF12 => Patch::PageOffset(target),
        macho::ARM64_RELOC_GOT_LOAD_PAGE21 => Patch::Page(linker.slot(target)),
        macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12 => Patch::PageOffset(linker.slot(target)),
        _ => return None,
    })
}

/// The address of a symbol, to which `addend` is yet to be added.
fn address(linker: &mut Linker, index: SymbolIndex, addend: u64) -> Option<u64> {
    let file = linker.image.layout.file;
    let symbol = file.symbol_by_index(index).ok()?;
    // The linker may pick another definition of a weak symbol. A label within a function is of this one.
    let is_label = symbol.kind() == SymbolKind::Text && addend != 0;
    if symbol.section_index().is_none() || (symbol.is_weak() && !is_label) {
        return Some(linker.external(source_name(file, symbol.name().ok()?)));
    }
    own_address(linker, index)
}

/// The address of a symbol that the object defines.
fn own_address(linker: &Linker, index: SymbolIndex) -> Option<u64> {
    let symbol = linker.image.layout.file.symbol_by_index(index).ok()?;
    let shift = linker.image.section_start(Some(symbol.section_index()?));
    Some(symbol.address().wrapping_add(shift))
}
