//! Where a file's code lies, in the addresses that its debug information uses.
//!
//! The sections of an object file all start at 0, so each is given an address of its own, as a linker would.

use std::ops::Range;
use std::sync::Arc;

use object::{File, Object, ObjectKind, ObjectSection, SectionFlags, SectionIndex, elf};
use rustc_hash::FxHashMap;

use super::model::CodeFunction;
use super::parts;
use crate::binary::container;
use crate::binary::functions::{LAST_DROPPED_ADDRESS, ObjectFunction};
use crate::symbols::{Name, without_clone_suffix};

/// The room before each section of an object file. It keeps them apart, and off the addresses of dropped code.
const SECTION_GAP: u64 = 16;

/// The code under one symbol.
struct SymbolExtent {
    start: u64,
    size: u64,
    /// The index of its function, which for a part is the one that it was split off.
    function: usize,
}

/// The function symbols and the code sections of one file.
pub struct CodeMap {
    /// In order of address.
    extents: Vec<SymbolExtent>,
    /// In order of address.
    sections: Vec<Range<u64>>,
    /// What is added to the addresses in each code section of an object file.
    section_starts: FxHashMap<SectionIndex, u64>,
}

/// What has become of the code that an entry of the debug information describes.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It is the function with this index.
    Function(usize),
    /// It is in the file, and no symbol covers it.
    Unnamed,
    Dropped,
}

/// The functions of a file, and where they lie.
pub struct MappedCode {
    pub map: CodeMap,
    pub functions: Vec<CodeFunction>,
}

impl MappedCode {
    pub fn of(file: &File, symbols: &[ObjectFunction]) -> Self {
        let mut map = CodeMap::of_sections(file);
        let mut functions = Vec::new();
        let untyped_parts = parts::untyped(file);
        let mut all_parts: Vec<&ObjectFunction> = untyped_parts.iter().collect();
        for symbol in symbols.iter().filter(|symbol| symbol.has_symbol()) {
            if parts::owner_symbol(symbol.names[0]).is_some() {
                all_parts.push(symbol);
            } else {
                map.add(symbol, functions.len());
                functions.push(function_of(symbol));
            }
        }
        let owners = parts::owners_of(&all_parts, &functions);
        for (part, owner) in all_parts.into_iter().zip(owners) {
            map.add(part, owner.unwrap_or(functions.len()));
            match owner {
                Some(owner) => parts::add_to(&mut functions[owner], part),
                None => functions.push(function_of(part)),
            }
        }
        map.extents.sort_by_key(|extent| extent.start);
        MappedCode { map, functions }
    }
}

fn function_of(symbol: &ObjectFunction) -> CodeFunction {
    CodeFunction {
        name: Name::new(symbol.names[0]),
        aliases: symbol.names[1..]
            .iter()
            .map(|name| Name::new(name))
            .collect(),
        bytes: (symbol.size > 0).then_some(symbol.size),
        cold_bytes: 0,
        is_local: symbol.is_local,
        is_weak: symbol.is_weak,
        file: symbol.source_file().map(Arc::from),
        tree: None,
    }
}

impl CodeMap {
    /// A map of the sections alone, with no functions.
    pub fn of_sections(file: &File) -> Self {
        let mut map = CodeMap {
            extents: Vec::new(),
            sections: Vec::new(),
            section_starts: FxHashMap::default(),
        };
        let mut next_start = SECTION_GAP;
        for section in file.sections().filter(holds_code) {
            let mut start = section.address();
            if container::has_separate_sections(file) {
                start = next_start;
                next_start = start
                    .saturating_add(section.size())
                    .saturating_add(SECTION_GAP);
                map.section_starts.insert(section.index(), start);
            } else if file.kind() == ObjectKind::Relocatable {
                start = start.saturating_add(SECTION_GAP);
                map.section_starts.insert(section.index(), SECTION_GAP);
                // The functions of a Mach-O object are all in this one space.
                map.section_starts.insert(SectionIndex(0), SECTION_GAP);
            }
            map.sections
                .push(start..start.saturating_add(section.size()));
        }
        map.sections.retain(|section| !section.is_empty());
        map.sections.sort_by_key(|section| section.start);
        map
    }

    fn add(&mut self, symbol: &ObjectFunction, function: usize) {
        let section_start = self.section_start(SectionIndex(symbol.start.space));
        self.extents.push(SymbolExtent {
            start: symbol.start.offset.wrapping_add(section_start.unwrap_or(0)),
            size: symbol.size,
            function,
        });
    }

    /// What is added to the addresses in a code section of an object file.
    pub fn section_start(&self, section: SectionIndex) -> Option<u64> {
        self.section_starts.get(&section).copied()
    }

    /// The index of the function that starts at `address`, unless dropped code might seem to start there too.
    pub fn function_starting_at(&self, address: u64) -> Option<usize> {
        let extent = self.extent_at(address)?;
        (extent.start == address && address > LAST_DROPPED_ADDRESS).then_some(extent.function)
    }

    /// What became of the code in `range`, which the debug information says is of a function called `name`.
    pub fn fate(&self, range: &Range<u64>, name: &str, functions: &[CodeFunction]) -> Fate {
        let may_be_dropped = range.start <= LAST_DROPPED_ADDRESS;
        if !self.holds(range) {
            return Fate::Dropped;
        }
        let Some(extent) = self.extent_at(range.start) else {
            return if may_be_dropped {
                Fate::Dropped
            } else {
                Fate::Unnamed
            };
        };
        let is_at_start = extent.start == range.start;
        let has_name = || {
            functions[extent.function]
                .names()
                .any(|symbol| may_name(symbol, name))
        };
        let is_its_code = if may_be_dropped {
            // Firmware may have a real function at address 0.
            is_at_start && extent.size == range.end - range.start && has_name()
        } else {
            is_at_start || has_name()
        };
        if is_its_code {
            Fate::Function(extent.function)
        } else {
            Fate::Dropped
        }
    }

    /// Whether all of `range` lies in one section of code.
    pub fn holds(&self, range: &Range<u64>) -> bool {
        let after = self
            .sections
            .partition_point(|section| section.start <= range.start);
        after > 0 && range.end <= self.sections[after - 1].end
    }

    fn extent_at(&self, address: u64) -> Option<&SymbolExtent> {
        let after = self
            .extents
            .partition_point(|extent| extent.start <= address);
        let extent = &self.extents[after.checked_sub(1)?];
        (address - extent.start < extent.size.max(1)).then_some(extent)
    }
}

/// The sections of a separate debug file have no contents, so only their flags tell.
fn holds_code(section: &object::Section) -> bool {
    match section.flags() {
        SectionFlags::Elf { sh_flags, .. } => sh_flags.contains(elf::SHF_EXECINSTR),
        _ => container::symbols::holds_code(section),
    }
}

/// Whether `symbol` may be that of a function whose linkage name or plain name is `name`.
fn may_name(symbol: &Name, name: &str) -> bool {
    let original = without_clone_suffix(symbol.symbol());
    let stem = name.split('<').next().unwrap_or(name);
    original == name || (original.starts_with('_') && !stem.is_empty() && original.contains(stem))
}
