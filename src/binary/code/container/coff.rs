//! The relocations of an object for Windows. Each has its addend in its field.

use object::{
    Architecture, Object, ObjectSymbol, Relocation, RelocationFlags, RelocationKind,
    RelocationTarget, SectionIndex, pe,
};
use rustc_hash::FxHashSet;

use super::Linker;
use super::fields::{self, Field, Patch, offset_scale};
use crate::binary::container::coff::{SLOT_PREFIX, adr_immediate, shared_sections};
use crate::binary::container::source_name;

/// The made-up address of the program's header. The entries of MSVC's switches count from it.
const IMAGE_BASE: u64 = 0x8_0000;

/// How the name of a word starts that holds the address of a symbol, in case that is imported. All its copies are equal.
const POINTER_PREFIX: &str = ".refptr.";

pub fn relocate(linker: &mut Linker) {
    let file = linker.image.layout.file;
    let shared = shared_sections(file);
    let is_arm64 = file.architecture() == Architecture::Aarch64;
    fields::apply_all(linker, |linker, field, relocation| {
        let symbol = address(linker, relocation, &shared)?;
        if is_arm64 && let Some(patch) = in_arm64_instruction(linker, field, relocation, symbol) {
            return Some(patch);
        }
        let base = match relocation.kind() {
            _ if relocation.size() < 32 => return None,
            RelocationKind::Absolute => 0,
            RelocationKind::ImageOffset => IMAGE_BASE,
            RelocationKind::Relative => field.address,
            _ => return None,
        };
        let bytes = relocation.size() / 8;
        let target = symbol
            .wrapping_add(field.stored(linker.image, bytes)?)
            .wrapping_add_signed(relocation.addend());
        Some(Patch::Number(target.wrapping_sub(base), bytes))
    });
}

fn in_arm64_instruction(
    linker: &Linker,
    field: Field,
    relocation: &Relocation,
    symbol: u64,
) -> Option<Patch> {
    let RelocationFlags::Coff { typ } = relocation.flags() else {
        return None;
    };
    let instruction = field.instruction(linker.image)?;
    // Linkers differ over a branch with an addend, so no compiler writes one.
    let branch =
        |offset_bits: u32| (instruction & offset_bits == 0).then_some(Patch::Branch(symbol));
    match typ {
        pe::IMAGE_REL_ARM64_BRANCH26 => branch(0x03ff_ffff),
        pe::IMAGE_REL_ARM64_BRANCH19 => branch(0x00ff_ffe0),
        pe::IMAGE_REL_ARM64_BRANCH14 => branch(0x0007_ffe0),
        pe::IMAGE_REL_ARM64_PAGEBASE_REL21 => {
            let addend = adr_immediate(instruction);
            Some(Patch::Page(symbol.wrapping_add_signed(addend)))
        }
        pe::IMAGE_REL_ARM64_PAGEOFFSET_12A | pe::IMAGE_REL_ARM64_PAGEOFFSET_12L => {
            let addend = (instruction >> 10 & 0xfff) * offset_scale(instruction);
            Some(Patch::PageOffset(symbol.wrapping_add(addend.into())))
        }
        _ => None,
    }
}

/// The address of a relocation's symbol.
fn address(
    linker: &mut Linker,
    relocation: &Relocation,
    shared: &FxHashSet<SectionIndex>,
) -> Option<u64> {
    let RelocationTarget::Symbol(index) = relocation.target() else {
        return None;
    };
    let file = linker.image.layout.file;
    let symbol = file.symbol_by_index(index).ok()?;
    let name = symbol.name().ok()?;
    if let Some(section) = symbol.section_index() {
        let may_be_replaced =
            symbol.is_global() && shared.contains(&section) && !name.starts_with(POINTER_PREFIX);
        if !may_be_replaced {
            let start = linker.image.section_start(Some(section));
            return Some(start.wrapping_add(symbol.address()));
        }
    }
    if let Some(import) = name.strip_prefix(SLOT_PREFIX) {
        let target = linker.external(source_name(file, import));
        return Some(linker.slot(target));
    }
    match source_name(file, name) {
        "__ImageBase" => Some(IMAGE_BASE),
        name => Some(linker.external(name)),
    }
}
