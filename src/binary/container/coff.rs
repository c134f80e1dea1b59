//! The symbols of an object for Windows, and of a PE file that has kept them, as those of MinGW and `-debug:dwarf` do.
//!
//! ```text
//! .file main.c           the source of the static symbols that follow
//! 0000 T main
//! 0050 T .weak.hook.main the code of a weak definition, which `hook` refers to
//! 0000 t .text$_Z3maxii  a COMDAT section, of whose copies a linker keeps one
//! ```

use std::collections::BTreeSet;

use object::read::coff::{CoffFile, CoffHeader, Symbol as _};
use object::{
    Architecture, File, LittleEndian, Object, ObjectKind, ObjectSection, ObjectSymbol,
    RelocationKind, RelocationTarget, SectionIndex, SymbolFlags, SymbolIndex, SymbolKind, pe,
};
use rustc_hash::FxHashSet;

pub use super::imports::{SLOT_PREFIX, adr_immediate};
use super::pdata::EntryKind;
use super::symbols::{Definition, Listing, Spans, holds_code};
use super::{imports, pdata, source_name, u16_at, u32_at};
use crate::binary::functions::{Address, CodeSymbols};
use crate::symbols::file_name;

const MACHINES: [pe::Machine; 3] = [
    pe::IMAGE_FILE_MACHINE_AMD64,
    pe::IMAGE_FILE_MACHINE_ARM64,
    pe::IMAGE_FILE_MACHINE_I386,
];

/// The marks that GNU's linker leaves in the section of code. The lists there hold the constructors and destructors.
const LINKER_MARKS: [&str; 5] = [
    "CTOR_LIST",
    "DTOR_LIST",
    "etext",
    "rt_psrelocs",
    "RUNTIME_PSEUDO",
];

/// Whether `head` starts a PE file or an object, for a machine that is read.
pub fn starts_file(head: &[u8]) -> bool {
    machine(head).is_some_and(|machine| MACHINES.contains(&pe::Machine(machine)))
}

fn machine(head: &[u8]) -> Option<u16> {
    const PE_HEADER_POINTER: usize = 0x3c;
    const BIG_OBJECT_START: &[u8] = b"\0\0\xff\xff\x02\0";
    const BIG_OBJECT_CLASS: usize = 12;
    if head.starts_with(b"MZ") {
        let header = head.get(u32_at(head, PE_HEADER_POINTER)? as usize..)?;
        return u16_at(header.strip_prefix(b"PE\0\0")?, 0);
    }
    if head.starts_with(BIG_OBJECT_START) {
        let class = head.get(BIG_OBJECT_CLASS..)?;
        let is_big = class.starts_with(&pe::ANON_OBJECT_HEADER_BIGOBJ_CLASS_ID.0);
        return u16_at(head, BIG_OBJECT_START.len()).filter(|_| is_big);
    }
    // An object has no magic number, so the rest of its header must make sense.
    let (header, sections) = object::pod::from_bytes::<pe::ImageFileHeader>(head).ok()?;
    let count = u32::from(header.number_of_sections.get(LittleEndian));
    let headers_end = count * size_of::<pe::ImageSectionHeader>() as u32;
    let is_object = header.size_of_optional_header.get(LittleEndian) == 0
        && count > 0
        && header.pointer_to_symbol_table.get(LittleEndian) > headers_end
        && sections.first().is_some_and(u8::is_ascii_graphic);
    u16_at(head, 0).filter(|_| is_object)
}

pub(super) fn why_of_no_use(file: &File) -> Option<String> {
    if file.kind() == ObjectKind::Relocatable {
        let is_import =
            |section: object::Section| section.name().is_ok_and(|name| name.starts_with(".idata$"));
        let is_entry = file.sections().any(is_import);
        return is_entry.then(|| "part of an import library, whose code is in a DLL".into());
    }
    let spans = Spans::of(file);
    let is_in_code = |symbol: object::Symbol| spans.is_code(Address::linked(symbol.address()));
    if file.symbols().any(is_in_code) {
        return None;
    }
    if is_managed(file) {
        return Some(
            "a .NET assembly, whose code is compiled as it runs; `passlens flags dotnet` prints how to trace that".into(),
        );
    }
    Some(match pdb_name(file) {
        Some(name) => format!(
            "its symbols are only in the PDB {name}, which passlens does not read; load its objects, or link it with lld-link -debug:dwarf or -debug:symtab"
        ),
        None => "a PE file with no symbols; load its objects, or link it without -s, or with lld-link -debug:dwarf".into(),
    })
}

fn is_managed(file: &File) -> bool {
    let directory = pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR;
    match file {
        File::Pe32(native) => native.data_directory(directory).is_some(),
        File::Pe64(native) => native.data_directory(directory).is_some(),
        _ => false,
    }
}

/// MinGW's linkers keep a build id in the same record, with no name.
fn pdb_name(file: &File) -> Option<String> {
    let record = file.pdb_info().ok()??;
    let path = String::from_utf8_lossy(record.path());
    let name = file_name(&path);
    (!name.is_empty()).then(|| name.into())
}

/// Every object of MSVC's has a `.debug$S` with the compiler's version, but only debug information brings types.
pub(super) fn has_codeview(file: &File) -> bool {
    file.section_by_name(".debug$T").is_some() || pdb_name(file).is_some()
}

/// The sections of an object that other objects may have too.
pub fn shared_sections(file: &File) -> FxHashSet<SectionIndex> {
    let mut shared = FxHashSet::default();
    if file.kind() != ObjectKind::Relocatable {
        return shared;
    }
    for symbol in file.symbols() {
        // `-ffunction-sections` makes every function a COMDAT, but allows it no duplicates.
        if let SymbolFlags::CoffSection { selection, .. } = symbol.flags()
            && selection.0 > pe::IMAGE_COMDAT_SELECT_NODUPLICATES.0
        {
            shared.extend(symbol.section_index());
        }
    }
    shared
}

pub fn symbols<'a>(file: &File<'a>) -> CodeSymbols<'a> {
    let spans = Spans::of(file);
    let shared = shared_sections(file);
    let stubs = imports::links(file).stubs;
    let thunks: FxHashSet<u64> = stubs.iter().map(|stub| stub.address).collect();
    let typed = file
        .symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Text);
    let typed_starts: BTreeSet<Address> = typed
        .filter_map(|symbol| Some(place_of(file, &symbol)?.1))
        .collect();
    let mut listing = Listing::default();
    let mut source_file = None;
    for symbol in file.symbols() {
        let name = symbol.name().unwrap_or_default();
        if symbol.kind() == SymbolKind::File {
            source_file = whole_file_name(name);
            continue;
        }
        let Some((section, start)) = place_of(file, &symbol) else {
            continue;
        };
        let is_in_code = spans.is_code(start);
        let is_typed = symbol.kind() == SymbolKind::Text;
        let is_plain = !name.is_empty() && !name.starts_with(['.', '$']);
        // A label of MSVC's or of assembly may lie within a function.
        if is_in_code && !is_typed && symbol.is_local() && !name.starts_with(".text") {
            continue;
        }
        if !is_plain || (is_in_code && thunks.contains(&start.offset)) {
            listing.boundaries.push(start);
            continue;
        }
        // The linker has more marks, which may lie at the start of a function.
        if !is_typed && name.starts_with("__") && typed_starts.contains(&start) {
            continue;
        }
        let is_mark = !is_typed && LINKER_MARKS.iter().any(|mark| name.contains(mark));
        listing.definitions.push(Definition {
            name: source_name(file, name),
            start,
            is_function: is_in_code && !is_mark,
            is_local: symbol.is_local(),
            is_weak: symbol.is_weak() || shared.contains(&section),
            file: source_file,
        });
    }
    for entry in pdata::entries(file, &spans) {
        listing.described_code.insert(entry.start, entry.length);
        match entry.kind {
            EntryKind::Function => listing.function_starts.push(entry.start),
            EntryKind::Part => listing.boundaries.push(entry.start),
            EntryKind::Continuation => {}
        }
    }
    add_switch_tables(file, &mut listing);
    listing.measure(file, &spans)
}

/// GNU's tools cut a long name short, and may give one that the `object` crate does not find.
fn whole_file_name(path: &str) -> Option<&str> {
    const CUT_LENGTHS: [usize; 2] = [14, 18];
    let name = file_name(path);
    (!name.is_empty() && !CUT_LENGTHS.contains(&path.len())).then_some(name)
}

/// Where a symbol is defined. A weak one refers to another, which has the place.
fn place_of(file: &File, symbol: &object::Symbol) -> Option<(SectionIndex, Address)> {
    let place = |symbol: &object::Symbol| {
        let section = symbol.section_index()?;
        Some((
            section,
            Address::in_section(file, section, symbol.address()),
        ))
    };
    if let Some(own) = place(symbol) {
        return Some(own);
    }
    let default = match file {
        File::Coff(native) => default_of(native, symbol.index()),
        File::CoffBig(native) => default_of(native, symbol.index()),
        _ => None,
    };
    place(&file.symbol_by_index(default?).ok()?)
}

fn default_of<'a, Coff: CoffHeader>(
    native: &CoffFile<'a, &'a [u8], Coff>,
    weak: SymbolIndex,
) -> Option<SymbolIndex> {
    let table = native.coff_symbol_table();
    if !table.symbol(weak).ok()?.has_aux_weak_external() {
        return None;
    }
    Some(table.aux_weak_external(weak).ok()?.default_symbol())
}

/// MSVC puts the tables of a function's switches behind its code, and does not mark them.
///
/// They show by their relocations, which follow each other without room for an instruction and name `$LN` labels.
fn add_switch_tables(file: &File, listing: &mut Listing) {
    const ENTRY_BYTES: u64 = 4;
    if file.kind() != ObjectKind::Relocatable || file.architecture() == Architecture::Aarch64 {
        return;
    }
    let mut starts: Vec<Address> = listing.definitions.iter().map(|one| one.start).collect();
    starts.sort_unstable();
    for section in file.sections().filter(holds_code) {
        let mut entries = Vec::new();
        for (offset, relocation) in section.relocations() {
            if matches!(
                relocation.kind(),
                RelocationKind::ImageOffset | RelocationKind::Absolute
            ) && let RelocationTarget::Symbol(index) = relocation.target()
                && let Ok(label) = file.symbol_by_index(index)
                && label.name().is_ok_and(|name| name.starts_with("$L"))
            {
                entries.push(offset);
            }
        }
        entries.sort_unstable();
        let mut covered = 0;
        for pair in entries.windows(2) {
            if pair[0] < covered || pair[1] - pair[0] != ENTRY_BYTES {
                continue;
            }
            // A table of bytes may follow, which picks the entry.
            let table = Address::in_section(file, section.index(), pair[0]);
            covered = match starts.get(starts.partition_point(|&start| start <= table)) {
                Some(next) if next.space == table.space => next.offset,
                _ => section.size(),
            };
            let length = covered.saturating_sub(table.offset);
            listing.data_in_code.insert(table, length);
        }
    }
}

/// The symbol of the function that a handler was split off: `f` for `?catch$2@?0?f@4HA` or `?dtor$5@?0?f@4HA`.
///
/// Windows calls such a funclet on top of the stack, where other systems jump to a landing pad.
/// The filter of an `__except`, such as `?filt$0@0@f@@`, has only the [`name_in_filters`].
pub fn owner_of_funclet(symbol: &str) -> Option<&str> {
    if let Some(numbered) = symbol.strip_prefix("?filt$") {
        return numbered.split_once("@0@")?.1.strip_suffix("@@");
    }
    let numbered = symbol
        .strip_prefix("?catch$")
        .or_else(|| symbol.strip_prefix("?dtor$"))?;
    let (_, owner) = numbered.split_once("@?0?")?;
    owner.strip_suffix("@4HA")
}

/// A function's symbol without the types that C++ or `__stdcall` adds: `f@ns` for `?f@ns@@YAXXZ`, and `f` for `_f@8`.
pub fn name_in_filters(symbol: &str) -> Option<&str> {
    match symbol.strip_prefix('?') {
        Some(mangled) => Some(mangled.split_once("@@")?.0),
        None => Some(symbol.strip_prefix(['_', '@'])?.split_once('@')?.0),
    }
}
