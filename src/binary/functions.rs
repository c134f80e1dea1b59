//! The functions of an ELF file, by its symbol table.

use std::collections::BTreeMap;

use object::{Architecture, File, Object, ObjectKind, ObjectSymbol, SectionIndex, SymbolKind};

use crate::id::{IdVec, define_id};

/// Arm marks Thumb code in the lowest bit of an address.
const THUMB_BIT: u64 = 1;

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

    pub fn linked(offset: u64) -> Self {
        Address { space: 0, offset }
    }

    /// Another address in the same space.
    pub fn with_offset(self, offset: u64) -> Self {
        Address { offset, ..self }
    }
}

/// The code at one address, with all the symbols that name it.
pub struct ElfFunction<'a> {
    /// Aliases share an address. They are sorted, so that the first is always the same.
    pub names: Vec<&'a str>,
    pub start: Address,
    pub size: u64,
    pub section: SectionIndex,
    pub is_local: bool,
    pub is_weak: bool,
    /// On 32-bit Arm, whether it is Thumb code and not in the older instruction set.
    pub is_thumb: bool,
    /// For a local symbol, its source file.
    pub file: Option<&'a str>,
}

impl<'a> ElfFunction<'a> {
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
                data_marks.insert(start, name.starts_with("$d"));
            } else if is_code && !name.is_empty() {
                let function = by_address.entry(start).or_insert(ElfFunction {
                    names: Vec::new(),
                    start,
                    size: 0,
                    section,
                    is_local: true,
                    is_weak: true,
                    is_thumb: symbol.address() & THUMB_BIT != 0,
                    file: if symbol.is_local() { source_file } else { None },
                });
                function.add_symbol(name, &symbol);
            }
        }
        CodeSymbols {
            functions: by_address.into_values().collect(),
            data_marks,
        }
    }
}
