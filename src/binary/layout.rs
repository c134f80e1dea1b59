//! What the addresses and relocations of an object or a program refer to.

use std::borrow::Cow;
use std::collections::BTreeMap;

use object::{
    File, Object, ObjectKind, ObjectSection, ObjectSymbol, Relocation, RelocationTarget,
    SectionIndex,
};

use super::container::dsym::LostSymbols;
use super::container::{Container, macho};
use super::functions::{Address, CodeSymbols, ObjectFunction, ObjectFunctionId, Variable};
use crate::id::{Id, IdVec};

/// A file with its functions and relocations, indexed by address.
pub struct Layout<'a> {
    pub file: &'a File<'a>,
    pub container: Container,
    /// A section that is larger once decompressed is taken to be empty.
    pub max_section_bytes: u64,
    /// In order of address.
    pub functions: IdVec<ObjectFunctionId, ObjectFunction<'a>>,
    /// See [`CodeSymbols::data_marks`].
    pub data_marks: BTreeMap<Address, bool>,
    /// See [`CodeSymbols::variables`].
    pub variables: Vec<Variable<'a>>,
    /// See [`CodeSymbols::is_stripped`].
    pub is_stripped: bool,
    relocations: BTreeMap<Address, Relocation>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        Layout::of(file, CodeSymbols::of(file))
    }

    /// The same, with the names that only a stripped program's dSYM still has.
    pub fn with_symbols(file: &'a File<'a>, lost: &'a LostSymbols) -> Self {
        match lost.file() {
            Some(dsym) => Layout::of(file, macho::symbols(file, Some(&dsym))),
            None => Layout::new(file),
        }
    }

    fn of(file: &'a File<'a>, symbols: CodeSymbols<'a>) -> Self {
        Layout {
            file,
            container: Container::of(file),
            max_section_bytes: u64::MAX,
            functions: symbols.functions,
            data_marks: symbols.data_marks,
            variables: symbols.variables,
            is_stripped: symbols.is_stripped,
            relocations: static_relocations(file),
        }
    }

    /// Whether a section has more than `max_section_bytes` once decompressed.
    pub fn is_too_large(&self, section: &object::Section) -> bool {
        section
            .compressed_file_range()
            .is_ok_and(|range| range.uncompressed_size > self.max_section_bytes)
    }

    /// The uncompressed contents of a section. They are empty if it is damaged or too large.
    pub fn section_data(&self, section: &object::Section<'a, '_>) -> Cow<'a, [u8]> {
        if self.is_too_large(section) {
            return Cow::default();
        }
        section.uncompressed_data().unwrap_or_default()
    }

    pub fn is_relocatable(&self) -> bool {
        self.file.kind() == ObjectKind::Relocatable
    }

    /// The function whose code holds `address`.
    pub fn function_at(&self, address: Address) -> Option<ObjectFunctionId> {
        let after = self
            .functions
            .partition_point(|function| function.start <= address);
        let id = ObjectFunctionId::from_index(after.checked_sub(1)?);
        let ObjectFunction { start, size, .. } = self.functions[id];
        let is_within = start.space == address.space && address.offset - start.offset < size.max(1);
        is_within.then_some(id)
    }

    pub fn function_starting_at(&self, address: Address) -> Option<ObjectFunctionId> {
        self.function_at(address)
            .filter(|&id| self.functions[id].start == address)
    }

    /// The first relocation within `length` bytes of `from`.
    pub fn relocation(&self, from: Address, length: u64) -> Option<&Relocation> {
        let end = from.with_offset(from.offset.saturating_add(length));
        let (_, relocation) = self.relocations.range(from..end).next()?;
        Some(relocation)
    }

    /// The code address in the field at `offset` of `section`, whose own bytes hold `stored`.
    ///
    /// It is unknown in an object that is not ELF.
    pub fn pointer(&self, section: SectionIndex, offset: u64, stored: u64) -> Option<Address> {
        if !self.is_relocatable() {
            return Some(Address::in_section(self.file, section, stored));
        }
        let field = Address {
            space: section.0,
            offset,
        };
        let relocation = self.relocation(field, 1)?;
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
}

fn static_relocations(file: &File) -> BTreeMap<Address, Relocation> {
    let mut relocations = BTreeMap::new();
    if file.kind() != ObjectKind::Relocatable || Container::of(file) != Container::Elf {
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
