//! The containers of machine code other than ELF: Mach-O, and COFF with the PE files that are linked from it.
//!
//! Neither gives its symbols a size, and each has its own way to name what the loader fills in. The files here turn
//! that into what ELF says outright, so that the analyses of code and debug information are written once.
//!
//! | Files | Their job |
//! | --- | --- |
//! | `symbols`, `padding` | The sizes of functions and variables, from where the next ones start. |
//! | `macho`, `coff` | The symbols of each container, and its names for them. |
//! | `links`, `fixups`, `imports` | The stubs and the words that lead to other files. |
//! | `pdata` | Windows' unwind tables. |
//! | `dsym` | The bundle that has a Mach-O program's symbols and DWARF. |

pub mod coff;
pub mod dsym;
mod fixups;
mod imports;
pub mod links;
pub mod macho;
mod padding;
pub mod pdata;
pub mod symbols;

use object::{Architecture, BinaryFormat, File, Object as _, ObjectKind};

use super::object_file::{self, Object};

/// The format of an object file or a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Elf,
    MachO,
    /// An object for Windows, or a PE file.
    Coff,
}

impl Container {
    pub fn of(file: &File) -> Self {
        match file.format() {
            BinaryFormat::MachO => Container::MachO,
            BinaryFormat::Coff | BinaryFormat::Pe => Container::Coff,
            _ => Container::Elf,
        }
    }

    /// The container of a file that starts with `head`.
    pub fn of_head(head: &[u8]) -> Option<Self> {
        if head.starts_with(object_file::MAGIC) {
            Some(Container::Elf)
        } else if macho::starts_file(head) {
            Some(Container::MachO)
        } else if coff::starts_file(head) {
            Some(Container::Coff)
        } else {
            None
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Container::Elf => "ELF",
            Container::MachO => "Mach-O",
            Container::Coff => "PE or COFF",
        }
    }
}

/// Why a whole file has nothing for any pane, if that is so. Many such files lie in folders by right.
pub fn why_of_no_use(object: &Object) -> Option<String> {
    match Container::of(&object.file) {
        Container::Elf => None,
        Container::MachO => macho::why_of_no_use(object),
        Container::Coff => coff::why_of_no_use(&object.file),
    }
}

/// What to do for inline trees, if a file's debug information is in a place or a form that is not read.
pub fn advice_on_debug_info(file: &File) -> Option<&'static str> {
    match Container::of(file) {
        Container::MachO if macho::has_debug_map(file) => Some(
            "A program's DWARF is only in its objects. Run dsymutil on it, or load the objects too.",
        ),
        Container::Coff if coff::has_codeview(file) => Some(
            "Inline trees need DWARF, and CodeView is not read. Build with clang's -gdwarf, and link with -debug:dwarf.",
        ),
        _ => None,
    }
}

/// A symbol as the compiler's own dumps spell it, without the underscore that Mach-O and 32-bit Windows put in front.
pub fn source_name<'a>(file: &File, symbol: &'a str) -> &'a str {
    let is_prefixed = match Container::of(file) {
        Container::Elf => false,
        Container::MachO => true,
        // LLVM counts the underscore of `_f@8` as part of the decoration.
        Container::Coff => file.architecture() == Architecture::I386 && !symbol.contains('@'),
    };
    match symbol.strip_prefix('_') {
        Some(rest) if is_prefixed && !rest.is_empty() => rest,
        _ => symbol,
    }
}

/// Whether the addresses of a file count from the start of each section.
///
/// The sections of a Mach-O object follow each other instead, and its code relies on their distances.
pub fn has_separate_sections(file: &File) -> bool {
    file.kind() == ObjectKind::Relocatable && Container::of(file) != Container::MachO
}

/// The address at which a program starts, or 0.
pub fn entry(file: &File) -> u64 {
    macho::main_address(file).unwrap_or_else(|| file.entry())
}

/// The addresses that other files can get from a linked file.
///
/// Apple's linkers export every global symbol of a program unasked, so only those of a library count there.
pub fn exports(file: &File) -> Vec<u64> {
    use object::{ExportTarget, ObjectSymbol};
    match Container::of(file) {
        Container::Elf => {
            let defined = file.dynamic_symbols().filter(ObjectSymbol::is_definition);
            defined.map(|symbol| symbol.address()).collect()
        }
        Container::MachO if file.kind() == ObjectKind::Executable => Vec::new(),
        Container::MachO => macho::exports(file),
        Container::Coff => {
            let mut addresses = Vec::new();
            for export in file.exports().into_iter().flatten().map_while(Result::ok) {
                if let ExportTarget::Address { address } = export.target() {
                    addresses.push(address);
                }
            }
            addresses
        }
    }
}

/// The little-endian number in four bytes at an offset.
fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// The same, in two bytes.
fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
