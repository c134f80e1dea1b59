//! The functions of an object or a program, by its symbol table.

use std::collections::{BTreeMap, BTreeSet};

use object::{
    Architecture, File, Object, ObjectSection, ObjectSymbol, SectionIndex, SectionKind, SymbolKind,
};

use super::container::{self, Container, coff, macho};
use crate::id::{IdVec, define_id};

/// Arm marks Thumb code in the lowest bit of an address.
const THUMB_BIT: u64 = 1;

/// In debug information, linkers put 0 or 1 in place of the address of code that they dropped.
pub const LAST_DROPPED_ADDRESS: u64 = 1;

/// The name of a function that only an unwind table or a list of starts shows.
pub const NO_SYMBOL: &str = "(no symbol)";

/// The labels that AVR's start-up code and linker scripts put on tables among the code.
const AVR_MARKS: [&str; 8] = [
    "__vectors",
    "__vector_default",
    "__trampolines_start",
    "__trampolines_end",
    "__ctors_start",
    "__ctors_end",
    "__dtors_start",
    "__dtors_end",
];

define_id! {
    /// A function of one object file.
    pub ObjectFunctionId
}

/// A place in an object or a program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    /// In an ELF or COFF object every section starts at 0, so this is the section's index. Elsewhere it is 0.
    pub space: usize,
    pub offset: u64,
}

impl Address {
    /// The address that a symbol or a pointer with this value has in `section`.
    pub fn in_section(file: &File, section: SectionIndex, value: u64) -> Self {
        let is_apart = container::has_separate_sections(file);
        let is_arm = file.architecture() == Architecture::Arm;
        Address {
            space: if is_apart { section.0 } else { 0 },
            offset: if is_arm { value & !THUMB_BIT } else { value },
        }
    }

    /// An address of a linked file.
    pub fn linked(offset: u64) -> Self {
        Address { space: 0, offset }
    }

    /// Another address in the same space.
    pub fn with_offset(self, offset: u64) -> Self {
        Address { offset, ..self }
    }
}

/// The place of an instruction. For one in followed code, it is that of the instruction that leads there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// The function itself, or its `.cold` part.
    pub part: ObjectFunctionId,
    /// Bytes from the start of `part`.
    pub offset: u32,
}

impl Site {
    pub fn start_of(part: ObjectFunctionId) -> Self {
        Site { part, offset: 0 }
    }
}

/// The code at one address, with all the symbols that name it.
pub struct ObjectFunction<'a> {
    /// Aliases share an address. They are sorted, so that the first is always the same.
    pub names: Vec<&'a str>,
    pub start: Address,
    pub size: u64,
    pub is_local: bool,
    pub is_weak: bool,
    /// On 32-bit Arm, whether it is Thumb code and not in the older instruction set.
    pub is_thumb: bool,
    /// For a local symbol, its source file.
    pub file: Option<&'a str>,
}

impl<'a> ObjectFunction<'a> {
    /// Its `file`, if that is a source. rustc and LTO name a unit of their own, such as `app.6d81b68c-cgu.0` or
    /// `ld-temp.o`.
    pub fn source_file(&self) -> Option<&'a str> {
        let file = self.file?;
        let (_, extension) = file.rsplit_once('.')?;
        let is_source = extension != "o" && extension.starts_with(char::is_alphabetic);
        is_source.then_some(file)
    }

    pub fn has_symbol(&self) -> bool {
        self.names[0] != NO_SYMBOL
    }

    fn add_symbol(&mut self, name: &'a str, symbol: &object::Symbol) {
        let index = self.names.partition_point(|known| *known < name);
        self.names.insert(index, name);
        self.size = self.size.max(symbol.size());
        self.is_local &= symbol.is_local();
        self.is_weak &= symbol.is_weak() || symbol.is_local();
    }
}

/// Data that has a symbol.
pub struct Variable<'a> {
    pub name: &'a str,
    pub start: Address,
    /// It may cover data behind the variable that has no symbol.
    pub size: u64,
}

/// What a symbol table says of the code.
pub struct CodeSymbols<'a> {
    /// In order of address.
    pub functions: IdVec<ObjectFunctionId, ObjectFunction<'a>>,
    /// Where data starts (true) and ends within code, by the `$d`, `$t` and `$x` symbols.
    pub data_marks: BTreeMap<Address, bool>,
    /// They are listed only where the symbols themselves have no sizes, and so not for ELF.
    pub variables: Vec<Variable<'a>>,
    /// Only the exported functions have symbols.
    pub is_stripped: bool,
}

impl<'a> CodeSymbols<'a> {
    pub fn of(file: &'a File<'a>) -> Self {
        match Container::of(file) {
            Container::Elf => CodeSymbols::of_elf(file),
            Container::MachO => macho::symbols(file, None),
            Container::Coff => coff::symbols(file),
        }
    }

    /// Reads the symbol table, or in a stripped file the dynamic one.
    fn of_elf(file: &'a File<'a>) -> Self {
        let is_stripped = file.symbols().next().is_none();
        let symbols = if is_stripped {
            file.dynamic_symbols()
        } else {
            file.symbols()
        };
        let mut table = ElfSymbols::default();
        let mut labels = Vec::new();
        for symbol in symbols {
            let name = symbol.name().unwrap_or_default();
            if symbol.kind() == SymbolKind::File {
                table.source_file = Some(name);
            }
            let Some(section) = symbol.section_index() else {
                continue;
            };
            let start = Address::in_section(file, section, symbol.address());
            let is_code = symbol.kind() == SymbolKind::Text;
            if !is_code && name.starts_with('$') {
                // Debug sections have marks too, at offsets that look like addresses of code.
                if is_in_code(file, section, start) {
                    table.data_marks.insert(start, name.starts_with("$d"));
                    table.thumb_marks.insert(start, name.starts_with("$t"));
                }
            } else if symbol.kind() == SymbolKind::Unknown && !symbol.is_local() {
                if !AVR_MARKS.contains(&name) {
                    labels.push(Label {
                        name,
                        section,
                        start,
                        symbol,
                    });
                }
            } else if symbol.kind() == SymbolKind::Data {
                table.object_starts.insert(start);
            } else if is_code && !name.is_empty() {
                table.add_function(name, start, &symbol);
            }
        }
        for label in &labels {
            table.add_label(file, label);
        }
        CodeSymbols {
            functions: table.functions.into_values().collect(),
            data_marks: table.data_marks,
            variables: Vec::new(),
            is_stripped,
        }
    }
}

/// What the symbols of an ELF file have said so far.
#[derive(Default)]
struct ElfSymbols<'a> {
    functions: BTreeMap<Address, ObjectFunction<'a>>,
    data_marks: BTreeMap<Address, bool>,
    /// Where Thumb code starts (true) and ends.
    thumb_marks: BTreeMap<Address, bool>,
    object_starts: BTreeSet<Address>,
    /// The starts of the functions that only labels name.
    label_starts: BTreeSet<Address>,
    /// The source file of the local symbols that follow.
    source_file: Option<&'a str>,
}

/// A global symbol with no type. Assembly often leaves out `.type`.
struct Label<'a> {
    name: &'a str,
    section: SectionIndex,
    start: Address,
    symbol: object::Symbol<'a, 'a>,
}

impl<'a> ElfSymbols<'a> {
    fn add_function(&mut self, name: &'a str, start: Address, symbol: &object::Symbol) {
        let function = self.functions.entry(start).or_insert(ObjectFunction {
            names: Vec::new(),
            start,
            size: 0,
            is_local: true,
            is_weak: true,
            is_thumb: symbol.address() & THUMB_BIT != 0,
            file: self.source_file.filter(|_| symbol.is_local()),
        });
        function.add_symbol(name, symbol);
    }

    /// Takes a label for a function, unless it marks data or lies in another. All other symbols must have been added.
    fn add_label(&mut self, file: &File, label: &Label<'a>) {
        let start = label.start;
        if self.label_starts.contains(&start)
            && let Some(function) = self.functions.get_mut(&start)
        {
            return function.add_symbol(label.name, &label.symbol);
        }
        if self.is_in_function(start)
            || self.object_starts.contains(&start)
            || is_marked(&self.data_marks, start)
            || !is_in_code(file, label.section, start)
        {
            return;
        }
        let function = ObjectFunction {
            names: vec![label.name],
            start,
            size: label.symbol.size(),
            is_local: false,
            is_weak: label.symbol.is_weak(),
            is_thumb: is_marked(&self.thumb_marks, start),
            file: None,
        };
        self.functions.insert(start, function);
        self.label_starts.insert(start);
    }

    fn is_in_function(&self, address: Address) -> bool {
        let Some((start, function)) = self.functions.range(..=address).next_back() else {
            return false;
        };
        start.space == address.space && address.offset - start.offset < function.size.max(1)
    }
}

/// What the last mark at or before an address says.
fn is_marked(marks: &BTreeMap<Address, bool>, address: Address) -> bool {
    let last = marks.range(..=address).next_back();
    last.is_some_and(|(mark, &value)| value && mark.space == address.space)
}

fn is_in_code(file: &File, section: SectionIndex, address: Address) -> bool {
    file.section_by_index(section).is_ok_and(|section| {
        section.kind() == SectionKind::Text
            && address.offset.wrapping_sub(section.address()) < section.size()
    })
}
