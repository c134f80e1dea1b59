//! The exports of a PE file, its import address table, and the thunks that jump through that.
//!
//! ```text
//! 140001050 T puts          jmp *__imp_puts(%rip)
//! 1400081a0 I __imp_puts    filled in by the loader
//! ```

use object::read::pe::{ImageNtHeaders, Import, PeFile};
use object::{Architecture, ExportTarget, File, LittleEndian, Object, ObjectSymbol};
use rustc_hash::FxHashMap;

use super::links::{Links, Stub, Word};
use super::symbols::Spans;
use super::{Export, source_name, u32_at};
use crate::binary::functions::Address;
use crate::binary::object_file::address_size;

/// What stands before the name of an import in the symbol of its slot.
pub const SLOT_PREFIX: &str = "__imp_";

/// The name of the import in each slot, by the slot's address. One that is imported by its number has none.
type Slots<'a> = FxHashMap<u64, Option<&'a str>>;

pub fn links<'a>(file: &File<'a>) -> Links<'a> {
    let mut slots = Slots::default();
    let read = match file {
        File::Pe32(native) => add_slots(native, address_size(file), &mut slots),
        File::Pe64(native) => add_slots(native, address_size(file), &mut slots),
        _ => Some(()),
    };
    let mut links = Links {
        is_incomplete: read.is_none(),
        ..Links::default()
    };
    // The symbol has the name that the objects used, which need not be the library's.
    let mut slots_by_name = FxHashMap::default();
    for symbol in file.symbols() {
        if let Some(slot) = slots.get_mut(&symbol.address())
            && let Some(name) = symbol.name().unwrap_or_default().strip_prefix(SLOT_PREFIX)
        {
            let name = source_name(file, name);
            *slot = Some(name);
            slots_by_name.insert(name, symbol.address());
        }
    }
    let spans = Spans::of(file);
    for symbol in file.symbols().filter(ObjectSymbol::is_global) {
        let address = symbol.address();
        let code = spans.bytes_from(Address::linked(address));
        let name = source_name(file, symbol.name().unwrap_or_default());
        // A function of the program may consist of the same jump, but has a name of its own.
        if let Some(slot) = slot_of_thunk(file.architecture(), address, code)
            && (slots.get(&slot) == Some(&Some(name)) || slots_by_name.get(name) == Some(&slot))
        {
            links.stubs.push(Stub { address, name });
        }
    }
    let patched = patched_at_start(file, &spans);
    // An instruction that is patched looks as if it read the table, a little beside the slot of its variable.
    let has_patched_code = patched
        .iter()
        .any(|&place| spans.is_code(Address::linked(place)));
    links
        .words
        .extend(patched.into_iter().map(|place| (place, Word::Unknown)));
    for (address, name) in slots {
        let name = name.filter(|_| !has_patched_code);
        let word = name.map_or(Word::Unknown, Word::Symbol);
        links.words.push((address, word));
    }
    links.words.sort_unstable_by_key(|&(address, _)| address);
    links
}

/// The places at which MinGW's start-up code puts the address of a DLL's variable, in place of that of its slot.
fn patched_at_start(file: &File, spans: &Spans) -> Vec<u64> {
    /// An entry has the slot, the place and the width. The list's header is as long.
    const ENTRY_BYTES: usize = 12;
    let mark = |name: &str| {
        // 32-bit Windows puts another underscore in front.
        let prefixed = || file.symbol_by_name(&format!("_{name}"));
        Some(file.symbol_by_name(name).or_else(prefixed)?.address())
    };
    let start = mark("__RUNTIME_PSEUDO_RELOC_LIST__");
    let end = mark("__RUNTIME_PSEUDO_RELOC_LIST_END__");
    let (Some(start), Some(end)) = (start, end) else {
        return Vec::new();
    };
    let entries = spans
        .bytes_from(Address::linked(start))
        .chunks_exact(ENTRY_BYTES);
    let count = end.saturating_sub(start) as usize / ENTRY_BYTES;
    let places = entries
        .take(count)
        .skip(1)
        .filter_map(|entry| u32_at(entry, 4));
    places
        .map(|place| file.relative_address_base().wrapping_add(place.into()))
        .collect()
}

pub fn exports(file: &File) -> Vec<Export> {
    let mut exports = Vec::new();
    for export in file.exports().into_iter().flatten().map_while(Result::ok) {
        if let ExportTarget::Address { address } = export.target() {
            let name = export
                .name()
                .name()
                .map(|name| String::from_utf8_lossy(name).into());
            exports.push(Export { address, name });
        }
    }
    exports
}

fn add_slots<'a, Pe: ImageNtHeaders>(
    native: &PeFile<'a, Pe>,
    word: u8,
    slots: &mut Slots<'a>,
) -> Option<()> {
    let Some(table) = native.import_table().ok()? else {
        return Some(());
    };
    let mut libraries = table.descriptors().ok()?;
    while let Some(library) = libraries.next().ok()? {
        let first_slot = library.first_thunk.get(LittleEndian);
        let names = match library.original_first_thunk.get(LittleEndian) {
            0 => first_slot,
            names => names,
        };
        let mut address = native
            .relative_address_base()
            .wrapping_add(first_slot.into());
        let mut entries = table.thunks(names).ok()?;
        while let Some(entry) = entries.next::<Pe>().ok()? {
            let name = match table.import::<Pe>(entry).ok()? {
                Import::Name(_, name) => str::from_utf8(name).ok(),
                Import::Ordinal(_) => None,
            };
            // Only in a damaged file do libraries share slots, or have more than would fit.
            if slots.insert(address, name).is_some() || slots.len() > native.data().len() {
                return None;
            }
            address = address.wrapping_add(word.into());
        }
    }
    Some(())
}

/// The word that the code at `address` jumps through, if that is all that it does.
fn slot_of_thunk(architecture: Architecture, address: u64, code: &[u8]) -> Option<u64> {
    const JUMP_THROUGH_MEMORY: [u8; 2] = [0xff, 0x25];
    if architecture == Architecture::Aarch64 {
        return slot_of_aarch64_thunk(address, code);
    }
    let operand = u32_at(code.strip_prefix(&JUMP_THROUGH_MEMORY)?, 0)?;
    if architecture == Architecture::I386 {
        return Some(operand.into());
    }
    let next = address.wrapping_add(6);
    Some(next.wrapping_add_signed((operand as i32).into()))
}

/// `adrp x16, slot; ldr x16, [x16, :lo12:slot]; br x16`.
fn slot_of_aarch64_thunk(address: u64, code: &[u8]) -> Option<u64> {
    const ADRP_X16: (u32, u32) = (0x9f00_001f, 0x9000_0010);
    const LDR_X16: (u32, u32) = (0xffc0_03ff, 0xf940_0210);
    const BR_X16: u32 = 0xd61f_0200;
    let (adrp, ldr) = (u32_at(code, 0)?, u32_at(code, 4)?);
    if adrp & ADRP_X16.0 != ADRP_X16.1 || ldr & LDR_X16.0 != LDR_X16.1 || u32_at(code, 8)? != BR_X16
    {
        return None;
    }
    let page = (address & !0xfff).wrapping_add_signed(adr_immediate(adrp) << 12);
    Some(page.wrapping_add(u64::from(ldr >> 10 & 0xfff) * 8))
}

/// The signed number in an `adr` or an `adrp`, whose two low bits are stored apart.
pub fn adr_immediate(instruction: u32) -> i64 {
    let high = (instruction << 8) as i32 >> 13;
    i64::from(high) << 2 | i64::from(instruction >> 29 & 0b11)
}
