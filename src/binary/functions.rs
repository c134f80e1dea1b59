//! The functions of an ELF file, and what its addresses and relocations refer to.

use std::collections::BTreeMap;

use object::{
    Architecture, File, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable,
    Relocation, RelocationTarget, SectionIndex, SymbolKind,
};
use rustc_hash::FxHashMap;

/// In a relocatable file, a section and an offset in it. In a linked one, 0 and an address.
pub type Address = (usize, u64);

pub struct Function<'a> {
    /// Aliases share an address. Sorted, so that the first is always the same.
    pub names: Vec<&'a str>,
    pub start: Address,
    pub size: u64,
    pub section: SectionIndex,
    pub is_local: bool,
    pub is_weak: bool,
    /// On 32-bit Arm: not in the older instruction set.
    pub is_thumb: bool,
    /// For a local symbol, its source file.
    pub file: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Referent<'a> {
    At(Address),
    /// Left to the linker or the loader.
    Symbol(&'a str),
}

pub struct Layout<'a> {
    pub file: &'a File<'a>,
    /// In order of address.
    pub functions: Vec<Function<'a>>,
    /// Where data starts (true) and ends within code, by the `$d`, `$t` and `$x` symbols.
    pub data_marks: BTreeMap<Address, bool>,
    relocations: BTreeMap<Address, Relocation>,
    dynamic: FxHashMap<u64, Relocation>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let dynamic = file.dynamic_relocations().into_iter().flatten().collect();
        let mut layout = Layout {
            file,
            functions: Vec::new(),
            data_marks: BTreeMap::new(),
            relocations: BTreeMap::new(),
            dynamic,
        };
        let (mut by_address, mut source) = (BTreeMap::<Address, Function>::new(), None);
        for symbol in if file.symbols().next().is_some() {
            file.symbols()
        } else {
            file.dynamic_symbols()
        } {
            let name = symbol.name().unwrap_or_default();
            source = if symbol.kind() == SymbolKind::File {
                Some(name)
            } else {
                source
            };
            let Some(section) = symbol.section_index() else {
                continue;
            };
            let start = layout.address(section, symbol.address());
            if name.starts_with('$') && symbol.kind() != SymbolKind::Text {
                layout.data_marks.insert(start, name.starts_with("$d"));
            } else if symbol.kind() == SymbolKind::Text && !name.is_empty() {
                let (file, is_thumb) = (
                    source.filter(|_| symbol.is_local()),
                    symbol.address() & 1 == 1,
                );
                let function = by_address.entry(start).or_insert(Function {
                    names: Vec::new(),
                    start,
                    size: 0,
                    section,
                    is_local: true,
                    is_weak: true,
                    is_thumb,
                    file,
                });
                function
                    .names
                    .insert(function.names.partition_point(|known| *known < name), name);
                function.size = function.size.max(symbol.size());
                function.is_local &= symbol.is_local();
                function.is_weak &= symbol.is_weak() || symbol.is_local();
            }
        }
        layout.functions = by_address.into_values().collect();
        for section in file
            .sections()
            .filter(|_| file.kind() == ObjectKind::Relocatable)
        {
            // On RISC-V a second relocation at the same place only allows relaxing the first.
            for (offset, relocation) in section.relocations() {
                layout
                    .relocations
                    .entry((section.index().0, offset))
                    .or_insert(relocation);
            }
        }
        layout
    }

    pub fn is_relocatable(&self) -> bool {
        self.file.kind() == ObjectKind::Relocatable
    }

    /// Arm marks Thumb code in an address's lowest bit.
    pub fn address(&self, section: SectionIndex, value: u64) -> Address {
        (
            if self.is_relocatable() { section.0 } else { 0 },
            if self.file.architecture() == Architecture::Arm {
                value & !1
            } else {
                value
            },
        )
    }

    pub fn function_at(&self, address: Address) -> Option<usize> {
        let index = self
            .functions
            .partition_point(|function| function.start <= address)
            .checked_sub(1)?;
        let Function { start, size, .. } = self.functions[index];
        (start.0 == address.0 && address.1 - start.1 < size.max(1)).then_some(index)
    }

    pub fn function_starting_at(&self, address: Address) -> Option<usize> {
        self.function_at(address)
            .filter(|&index| self.functions[index].start == address)
    }

    pub fn relocation(&self, from: Address, length: u64) -> Option<&Relocation> {
        self.relocations
            .range(from..(from.0, from.1.saturating_add(length)))
            .next()
            .map(|(_, relocation)| relocation)
    }

    /// `stored` is the addend in the relocated bytes, used where the relocation has none. `bias` is always added.
    pub fn referent(
        &self,
        relocation: &Relocation,
        stored: u64,
        bias: u64,
        by_name: bool,
    ) -> Option<Referent<'a>> {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            return None;
        };
        let symbol = self.file.symbol_by_index(index).ok()?;
        let Some(section) = symbol
            .section_index()
            .filter(|_| symbol.is_local() || !by_name)
        else {
            return symbol.name().ok().map(Referent::Symbol);
        };
        let addend = if relocation.has_implicit_addend() {
            stored
        } else {
            relocation.addend() as u64
        };
        Some(Referent::At(self.address(
            section,
            symbol.address().wrapping_add(addend).wrapping_add(bias),
        )))
    }

    /// The code address that this field of a section holds.
    pub fn pointer(&self, section: SectionIndex, offset: u64, stored: u64) -> Option<Address> {
        if !self.is_relocatable() {
            return Some(self.address(section, stored));
        }
        if let Referent::At(address) =
            self.referent(self.relocation((section.0, offset), 1)?, stored, 0, false)?
        {
            Some(address)
        } else {
            None
        }
    }

    /// In a linked file, the bytes from an address to the end of its section, and that section's name.
    pub fn bytes_at(&self, address: u64) -> Option<(&'a [u8], &'a str)> {
        let section = self.file.sections().find(|section| {
            section.address() > 0 && address.wrapping_sub(section.address()) < section.size()
        })?;
        Some((
            section
                .data()
                .ok()?
                .get((address - section.address()) as usize..)?,
            section.name().ok()?,
        ))
    }

    /// What the loader puts in a slot of the global offset table. Any other pointer can change as the program runs.
    pub fn got_slot(&self, address: u64) -> Option<Referent<'a>> {
        let (bytes, _) = self
            .bytes_at(address)
            .filter(|(_, name)| name.starts_with(".got"))?;
        match self
            .dynamic
            .get(&address)
            .map(|relocation| (relocation.target(), relocation.addend()))
        {
            Some((RelocationTarget::Symbol(index), _)) => self
                .file
                .dynamic_symbol_table()?
                .symbol_by_index(index)
                .ok()?
                .name()
                .ok()
                .map(Referent::Symbol),
            // In the PLT's part such a slot holds a resolver, which picks the real function at run time.
            Some((_, addend)) => self
                .bytes_at(address)
                .filter(|(_, name)| *name == ".got")
                .map(|_| Referent::At((0, addend as u64))),
            None => Some(Referent::At((0, u64::from_le_bytes(*bytes.first_chunk()?)))),
        }
    }
}
