//! What the addresses and relocations of an ELF file refer to.

use std::collections::BTreeMap;

use object::{
    File, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation,
    RelocationTarget, SectionIndex,
};
use rustc_hash::FxHashMap;

use super::functions::{Address, CodeSymbols, ElfFunction, ElfFunctionId};
use crate::id::{Id, IdVec};

/// What a relocation or a pointer refers to.
#[derive(Clone, Copy)]
pub enum Referent<'a> {
    At(Address),
    /// A name that is left to the linker or the loader.
    Symbol(&'a str),
}

/// The bytes from an address to the end of its section.
pub struct SectionTail<'a> {
    pub bytes: &'a [u8],
    pub section_name: &'a str,
}

/// An ELF file with its functions and relocations, indexed by address.
pub struct Layout<'a> {
    pub file: &'a File<'a>,
    /// In order of address.
    pub functions: IdVec<ElfFunctionId, ElfFunction<'a>>,
    /// See [`CodeSymbols::data_marks`].
    pub data_marks: BTreeMap<Address, bool>,
    relocations: BTreeMap<Address, Relocation>,
    dynamic_relocations: FxHashMap<u64, Relocation>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let CodeSymbols {
            functions,
            data_marks,
        } = CodeSymbols::of(file);
        Layout {
            file,
            functions,
            data_marks,
            relocations: static_relocations(file),
            dynamic_relocations: file.dynamic_relocations().into_iter().flatten().collect(),
        }
    }

    pub fn is_relocatable(&self) -> bool {
        self.file.kind() == ObjectKind::Relocatable
    }

    /// The function whose code holds `address`.
    pub fn function_at(&self, address: Address) -> Option<ElfFunctionId> {
        let after = self
            .functions
            .partition_point(|function| function.start <= address);
        let id = ElfFunctionId::from_index(after.checked_sub(1)?);
        let ElfFunction { start, size, .. } = self.functions[id];
        let is_within = start.space == address.space && address.offset - start.offset < size.max(1);
        is_within.then_some(id)
    }

    pub fn function_starting_at(&self, address: Address) -> Option<ElfFunctionId> {
        self.function_at(address)
            .filter(|&id| self.functions[id].start == address)
    }

    /// The first relocation within `length` bytes of `from`.
    pub fn relocation(&self, from: Address, length: u64) -> Option<&Relocation> {
        let end = from.with_offset(from.offset.saturating_add(length));
        let (_, relocation) = self.relocations.range(from..end).next()?;
        Some(relocation)
    }

    /// What the relocation of a call refers to. A global symbol stays a name, since the linker may pick another
    /// definition.
    ///
    /// `stored` is the addend in the relocated bytes, used where the relocation has none. `bias` is always added.
    pub fn call_referent(
        &self,
        relocation: &Relocation,
        stored: u64,
        bias: u64,
    ) -> Option<Referent<'a>> {
        let symbol = self.symbol_of(relocation)?;
        if symbol.is_local()
            && let Some(section) = symbol.section_index()
        {
            let value = symbol
                .address()
                .wrapping_add(addend(relocation, stored))
                .wrapping_add(bias);
            return Some(Referent::At(Address::in_section(self.file, section, value)));
        }
        symbol.name().ok().map(Referent::Symbol)
    }

    /// The code address in the field at `offset` of `section`, whose own bytes hold `stored`.
    pub fn pointer(&self, section: SectionIndex, offset: u64, stored: u64) -> Option<Address> {
        if !self.is_relocatable() {
            return Some(Address::in_section(self.file, section, stored));
        }
        let relocation = self.relocation(
            Address {
                space: section.0,
                offset,
            },
            1,
        )?;
        let symbol = self.symbol_of(relocation)?;
        let value = symbol.address().wrapping_add(addend(relocation, stored));
        Some(Address::in_section(
            self.file,
            symbol.section_index()?,
            value,
        ))
    }

    fn symbol_of(&self, relocation: &Relocation) -> Option<object::Symbol<'a, 'a>> {
        let RelocationTarget::Symbol(index) = relocation.target() else {
            return None;
        };
        self.file.symbol_by_index(index).ok()
    }

    /// The bytes at an address of a linked file.
    pub fn bytes_at(&self, address: u64) -> Option<SectionTail<'a>> {
        let section = self.file.sections().find(|section| {
            section.address() > 0 && address.wrapping_sub(section.address()) < section.size()
        })?;
        let start = (address - section.address()) as usize;
        Some(SectionTail {
            bytes: section.data().ok()?.get(start..)?,
            section_name: section.name().ok()?,
        })
    }

    /// What the loader puts in a slot of the global offset table. Any other pointer can change as the program runs.
    pub fn got_slot(&self, address: u64) -> Option<Referent<'a>> {
        let slot = self.bytes_at(address)?;
        if !slot.section_name.starts_with(".got") {
            return None;
        }
        let Some(relocation) = self.dynamic_relocations.get(&address) else {
            let stored = u64::from_le_bytes(*slot.bytes.first_chunk()?);
            return Some(Referent::At(Address::linked(stored)));
        };
        if let RelocationTarget::Symbol(index) = relocation.target() {
            let symbol = self
                .file
                .dynamic_symbol_table()?
                .symbol_by_index(index)
                .ok()?;
            return symbol.name().ok().map(Referent::Symbol);
        }
        // In the PLT's part such a slot holds a resolver, which picks the real function at run time.
        if slot.section_name != ".got" {
            return None;
        }
        Some(Referent::At(Address::linked(relocation.addend() as u64)))
    }
}

fn static_relocations(file: &File) -> BTreeMap<Address, Relocation> {
    let mut relocations = BTreeMap::new();
    if file.kind() != ObjectKind::Relocatable {
        return relocations;
    }
    for section in file.sections() {
        let space = section.index().0;
        // On RISC-V a second relocation at the same place only allows relaxing the first.
        for (offset, relocation) in section.relocations() {
            relocations
                .entry(Address { space, offset })
                .or_insert(relocation);
        }
    }
    relocations
}

fn addend(relocation: &Relocation, stored: u64) -> u64 {
    if relocation.has_implicit_addend() {
        stored
    } else {
        relocation.addend() as u64
    }
}
