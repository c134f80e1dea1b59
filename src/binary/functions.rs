//! The functions of an ELF file, by its symbol table.

use std::collections::{BTreeMap, BTreeSet};

use object::{
    Architecture, File, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionIndex, SectionKind,
    SymbolKind,
};

use crate::id::{IdVec, define_id};

/// Arm marks Thumb code in the lowest bit of an address.
const THUMB_BIT: u64 = 1;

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
    /// A function of one ELF file.
    pub ElfFunctionId
}

/// A place in an ELF file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    /// In a relocatable file every section starts at 0, so this is the section's index. In a linked file it is 0.
    pub space: usize,
    pub offset: u64,
}

impl Address {
    /// The address that a symbol or a pointer with this value has in `section`.
    pub fn in_section(file: &File, section: SectionIndex, value: u64) -> Self {
        let is_relocatable = file.kind() == ObjectKind::Relocatable;
        let is_arm = file.architecture() == Architecture::Arm;
        Address {
            space: if is_relocatable { section.0 } else { 0 },
            offset: if is_arm { value & !THUMB_BIT } else { value },
        }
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
    pub part: ElfFunctionId,
    /// Bytes from the start of `part`.
    pub offset: u32,
}

impl Site {
    pub fn start_of(part: ElfFunctionId) -> Self {
        Site { part, offset: 0 }
    }
}

/// The code at one address, with all the symbols that name it.
pub struct ElfFunction<'a> {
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

impl<'a> ElfFunction<'a> {
    /// Its `file`, if that is a source. rustc and LTO name a unit of their own, such as `app.6d81b68c-cgu.0` or
    /// `ld-temp.o`.
    pub fn source_file(&self) -> Option<&'a str> {
        let file = self.file?;
        let (_, extension) = file.rsplit_once('.')?;
        let is_source = extension != "o" && extension.starts_with(char::is_alphabetic);
        is_source.then_some(file)
    }

    fn add_symbol(&mut self, name: &'a str, symbol: &object::Symbol) {
        let index = self.names.partition_point(|known| *known < name);
        self.names.insert(index, name);
        self.size = self.size.max(symbol.size());
        self.is_local &= symbol.is_local();
        self.is_weak &= symbol.is_weak() || symbol.is_local();
    }
}

/// What a symbol table says of the code.
pub struct CodeSymbols<'a> {
    /// In order of address.
    pub functions: IdVec<ElfFunctionId, ElfFunction<'a>>,
    /// Where data starts (true) and ends within code, by the `$d`, `$t` and `$x` symbols.
    pub data_marks: BTreeMap<Address, bool>,
}

impl<'a> CodeSymbols<'a> {
    /// Reads the symbol table, or in a stripped file the dynamic one.
    pub fn of(file: &'a File<'a>) -> Self {
        let is_stripped = file.symbols().next().is_none();
        let symbols = if is_stripped {
            file.dynamic_symbols()
        } else {
            file.symbols()
        };
        let mut by_address = BTreeMap::new();
        let mut data_marks = BTreeMap::new();
        let mut source_file = None;
        let mut thumb_marks = BTreeMap::new();
        let mut labels = Vec::new();
        let mut object_starts = BTreeSet::new();
        for symbol in symbols {
            let name = symbol.name().unwrap_or_default();
            if symbol.kind() == SymbolKind::File {
                source_file = Some(name);
            }
            let Some(section) = symbol.section_index() else {
                continue;
            };
            let start = Address::in_section(file, section, symbol.address());
            let is_code = symbol.kind() == SymbolKind::Text;
            if !is_code && name.starts_with('$') {
                // Debug sections have marks too, at offsets that look like addresses of code.
                if !is_in_code(file, section, start) {
                    continue;
                }
                data_marks.insert(start, name.starts_with("$d"));
                thumb_marks.insert(start, name.starts_with("$t"));
            } else if symbol.kind() == SymbolKind::Unknown && !symbol.is_local() {
                if AVR_MARKS.contains(&name) {
                    continue;
                }
                labels.push((start, section, name, symbol));
            } else if symbol.kind() == SymbolKind::Data {
                object_starts.insert(start);
            } else if is_code && !name.is_empty() {
                let function = by_address.entry(start).or_insert(ElfFunction {
                    names: Vec::new(),
                    start,
                    size: 0,
                    is_local: true,
                    is_weak: true,
                    is_thumb: symbol.address() & THUMB_BIT != 0,
                    file: if symbol.is_local() { source_file } else { None },
                });
                function.add_symbol(name, &symbol);
            }
        }
        // Assembly often leaves out `.type`. Such a global label is a function, unless it marks data or lies in one.
        let mut label_starts = BTreeSet::new();
        for (start, section, name, symbol) in labels {
            if label_starts.contains(&start)
                && let Some(function) = by_address.get_mut(&start)
            {
                function.add_symbol(name, &symbol);
                continue;
            }
            let is_taken = by_address
                .range(..=start)
                .next_back()
                .is_some_and(|(_, before)| {
                    before.start.space == start.space
                        && start.offset - before.start.offset < before.size.max(1)
                });
            if is_taken
                || object_starts.contains(&start)
                || is_marked(&data_marks, start)
                || !is_in_code(file, section, start)
            {
                continue;
            }
            let function = ElfFunction {
                names: vec![name],
                start,
                size: symbol.size(),
                is_local: false,
                is_weak: symbol.is_weak(),
                is_thumb: is_marked(&thumb_marks, start),
                file: None,
            };
            by_address.insert(start, function);
            label_starts.insert(start);
        }
        CodeSymbols {
            functions: by_address.into_values().collect(),
            data_marks,
        }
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
