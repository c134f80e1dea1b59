//! The symbols of a Mach-O file for x86-64 or AArch64.
//!
//! ```text
//! 0000 t ltmp0      an assembler's label, as is all that starts with `l` or `L`
//! 0000 T _main      every name from a compiler has an underscore in front
//! 0040 t _helper
//!      - SO main.c  the debug map of a linked file, which says what each object gave
//! 0040 - FUN _helper
//! ```

use std::collections::BTreeSet;

use object::macho::{self, DataInCodeEntry, LinkeditDataCommand, LoadCommandType};
use object::read::macho::{LoadCommandData, MachOFile64, Nlist};
use object::{
    Architecture, Endianness, File, Object as _, ObjectKind, ObjectSection, ObjectSegment,
    ObjectSymbol, SectionFlags, SymbolFlags, SymbolScope,
};
use rustc_hash::FxHashMap;

use super::symbols::{Definition, Listing, Spans};
use super::{dsym, source_name, u32_at};
use crate::binary::functions::{Address, CodeSymbols};
use crate::binary::object_file::Object;
use crate::input::Slice;

/// Where the header says what kind of file it is.
const FILE_TYPE_OFFSET: usize = 12;

/// The kinds of file that are read. Others, such as kernel extensions, are bound in ways of their own.
const FILE_TYPES: [macho::FileType; 5] = [
    macho::MH_OBJECT,
    macho::MH_EXECUTE,
    macho::MH_DYLIB,
    macho::MH_BUNDLE,
    macho::MH_DSYM,
];

/// Whether `head` starts a 64-bit file of a kind that is read.
pub fn starts_file(head: &[u8]) -> bool {
    file_type(head).is_some_and(|found| FILE_TYPES.contains(&found))
}

pub(super) fn file_type(head: &[u8]) -> Option<macho::FileType> {
    if u32_at(head, 0)? != macho::MH_MAGIC_64 {
        return None;
    }
    u32_at(head, FILE_TYPE_OFFSET).map(macho::FileType)
}

pub(super) fn native<'f, 'a>(file: &'f File<'a>) -> Option<&'f MachOFile64<'a>> {
    match file {
        File::MachO64(native) => Some(native),
        _ => None,
    }
}

/// Whether a file is the one in a dSYM bundle, which has a program's symbols and DWARF and none of its code.
pub fn is_dsym(file: &File) -> bool {
    native(file).is_some_and(|native| file_type(native.data()) == Some(macho::MH_DSYM))
}

pub(super) fn has_instructions(section: &object::Section) -> bool {
    let instructions = macho::S_ATTR_PURE_INSTRUCTIONS | macho::S_ATTR_SOME_INSTRUCTIONS;
    matches!(section.flags(), SectionFlags::MachO { flags, .. } if flags.intersects(instructions))
}

pub(super) fn why_of_no_use(object: &Object) -> Option<String> {
    let file = &object.file;
    let architecture = file.architecture();
    if !matches!(architecture, Architecture::X86_64 | Architecture::Aarch64) {
        return Some(format!(
            "a Mach-O file for {architecture:?}, and only those for x86-64 and AArch64 are read"
        ));
    }
    if let Some(chosen) = object.limits.slice
        && Slice::of(file) != Some(chosen)
    {
        return Some("for another architecture than --arch names".into());
    }
    if file.kind() == ObjectKind::Relocatable || has_functions(file) {
        return None;
    }
    match dsym::open(object) {
        Ok(Some(_)) => None,
        Ok(None) => Some(
            "it is stripped, and has no function symbols; name its dSYM too, or give the file from before `strip`".into(),
        ),
        Err(fault) => Some(format!("it is stripped, and {}", fault.note.message)),
    }
}

fn has_functions(file: &File) -> bool {
    let spans = Spans::of(file);
    let mut starts = file.symbols().filter_map(|symbol| start_of(file, &symbol));
    starts.any(|start| spans.is_code(start))
}

/// Whether a linked file names the objects that have its DWARF.
pub(super) fn has_debug_map(file: &File) -> bool {
    native(file).is_some_and(|native| {
        let mut symbols = native.macho_symbol_table().iter();
        symbols.any(|symbol| symbol.n_type().stab() == Some(macho::N_OSO))
    })
}

pub(super) fn commands<'a>(
    native: &MachOFile64<'a>,
) -> impl Iterator<Item = LoadCommandData<'a, Endianness>> + use<'a> {
    let mut commands = native.macho_load_commands().ok();
    std::iter::from_fn(move || commands.as_mut()?.next().ok()?)
}

/// The command that says where a table of the linker's is.
pub(super) fn table_command<'a>(
    native: &MachOFile64<'a>,
    kind: LoadCommandType,
) -> Option<&'a LinkeditDataCommand<Endianness>> {
    let command = commands(native).find(|command| command.cmd() == kind)?;
    command.data().ok()
}

/// The address of a linked file's header, from which its tables count. In an object they count from 0.
pub(super) fn base_address(native: &MachOFile64) -> u64 {
    let mut segments = native.segments();
    let text = segments.find(|segment| segment.name() == Ok(Some("__TEXT")));
    text.map_or(0, |segment| segment.address())
}

pub(super) fn main_address(file: &File) -> Option<u64> {
    let native = native(file)?;
    let main = commands(native).find_map(|command| command.entry_point().ok()?)?;
    Some(base_address(native).wrapping_add(main.entryoff.get(native.endian())))
}

pub(super) fn exports(file: &File) -> Vec<u64> {
    let is_exported =
        |symbol: &object::Symbol| symbol.is_definition() && symbol.scope() == SymbolScope::Dynamic;
    let exported = file.symbols().filter(is_exported);
    exported.map(|symbol| symbol.address()).collect()
}

/// Whether a linked file has lost its local symbols, and with them the names of some functions.
pub fn is_stripped(file: &File) -> bool {
    let Some(native) = native(file) else {
        return false;
    };
    if file.kind() == ObjectKind::Relocatable || is_dsym(file) {
        return false;
    }
    let spans = Spans::of(file);
    let mut named = BTreeSet::new();
    for symbol in file.symbols() {
        match start_of(file, &symbol) {
            Some(start) if spans.is_code(start) && symbol.is_local() => return false,
            Some(start) if spans.is_code(start) => named.insert(start),
            _ => continue,
        };
    }
    let starts = function_starts(native);
    named.is_empty() || starts.iter().any(|start| !named.contains(start))
}

/// The functions and variables of `file`. Their names are those in `dsym`, if that is given.
pub fn symbols<'a>(file: &File<'a>, dsym: Option<&File<'a>>) -> CodeSymbols<'a> {
    let spans = Spans::of(file);
    let mut listing = Listing {
        is_stripped: dsym.is_none() && is_stripped(file),
        ..Listing::default()
    };
    let mut source_files = FxHashMap::default();
    if let Some(native) = native(file) {
        source_files = source_files_by_address(native);
        listing.function_starts = function_starts(native);
        add_data_in_code(native, &mut listing);
    }
    let named = dsym.unwrap_or(file);
    for symbol in named.symbols() {
        let Some(start) = start_of(named, &symbol) else {
            continue;
        };
        let SymbolFlags::MachO { n_type, n_desc } = symbol.flags() else {
            continue;
        };
        let is_function = spans.is_code(start);
        // Such a symbol names a part of the variable before it.
        if !is_function && n_desc.contains(macho::N_ALT_ENTRY) {
            continue;
        }
        let Some(name) = name_of(file, &symbol) else {
            if !is_function {
                listing.boundaries.push(start);
            }
            continue;
        };
        // A linker makes a hidden symbol local, and leaves it this mark.
        let is_local = symbol.is_local() && !n_type.contains(macho::N_PEXT);
        listing.definitions.push(Definition {
            name,
            start,
            is_function,
            is_local,
            is_weak: symbol.is_weak(),
            file: source_files.get(&start.offset).copied(),
        });
    }
    listing.measure(file, &spans)
}

fn start_of(file: &File, symbol: &object::Symbol) -> Option<Address> {
    let section = symbol.section_index()?;
    Some(Address::in_section(file, section, symbol.address()))
}

/// `None` for a mere label. What LLVM calls private is written `l_name`.
fn name_of<'a>(file: &File, symbol: &object::Symbol<'a, '_>) -> Option<&'a str> {
    let name = symbol.name().ok().filter(|name| !name.is_empty())?;
    if symbol.is_local() && name.starts_with(['l', 'L']) {
        return name.strip_prefix("l_");
    }
    Some(source_name(file, name))
}

/// `LC_FUNCTION_STARTS`, which `strip` leaves in place.
fn function_starts(native: &MachOFile64) -> Vec<Address> {
    let Some(command) = table_command(native, macho::LC_FUNCTION_STARTS) else {
        return Vec::new();
    };
    let starts = command.function_starts(native.endian(), native.data(), base_address(native));
    let starts = starts.into_iter().flatten().map_while(Result::ok);
    starts.map(Address::linked).collect()
}

/// `LC_DATA_IN_CODE`, which has the tables of switches on x86-64.
fn add_data_in_code(native: &MachOFile64, listing: &mut Listing) -> Option<()> {
    let endian = native.endian();
    let command = table_command(native, macho::LC_DATA_IN_CODE)?;
    let bytes = command.data(endian, native.data()).ok()?;
    let entries: &[DataInCodeEntry<Endianness>] = object::pod::slice_from_all_bytes(bytes).ok()?;
    let base = base_address(native);
    for entry in entries {
        let start = Address::linked(base.wrapping_add(entry.offset.get(endian).into()));
        let length = entry.length.get(endian).into();
        listing.data_in_code.insert(start, length);
    }
    Some(())
}

/// The name of the source file of each function in the debug map.
fn source_files_by_address<'a>(native: &MachOFile64<'a>) -> FxHashMap<u64, &'a str> {
    let endian = native.endian();
    let table = native.macho_symbol_table();
    let mut files = FxHashMap::default();
    let mut source = "";
    for symbol in table.iter() {
        match symbol.n_type().stab() {
            Some(macho::N_SO) => {
                let path = symbol.name(endian, table.strings()).unwrap_or_default();
                let path = str::from_utf8(path).unwrap_or_default();
                source = path.rsplit('/').next().unwrap_or_default();
            }
            // A second entry has no section, and the function's length for a value.
            Some(macho::N_FUN) if symbol.n_sect() != 0 && !source.is_empty() => {
                files.insert(symbol.n_value(endian), source);
            }
            _ => {}
        }
    }
    files
}
