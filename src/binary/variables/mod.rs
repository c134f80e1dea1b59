//! The types of a program's functions and variables, and where the variables are, from DWARF.
//!
//! It is read only to narrow the candidates of calls through pointers. No bound rests on it, so whatever is damaged
//! or kept in split files is simply unknown.

mod read;
mod types;

use std::ops::Range;

use object::{Object as _, ObjectKind, SectionIndex};
use rustc_hash::FxHashMap;

pub use self::types::{Field, Leaf, Pointee, Signature, TypeId, Types};
use super::debug_file;
use super::functions::Site;
use super::inlined::{CodeMap, sections};
use super::layout::Layout;
use super::object_file::{Object, address_size, endian};
use crate::symbols::StringId;

/// A register, by its number in DWARF.
pub type DwarfRegister = u16;

/// Where a local variable is.
#[derive(Clone, Copy)]
pub enum Storage {
    Register(DwarfRegister),
    /// At an offset from what a register holds.
    Memory(DwarfRegister, i64),
    /// At an offset from the caller's stack pointer.
    Frame(i64),
}

/// A parameter or a local variable, for as long as it stays in one place.
pub struct Local {
    /// In the addresses of the debug information.
    pub code: Range<u64>,
    pub storage: Storage,
    pub of_type: TypeId,
}

/// A function that has code.
pub struct DescribedFunction {
    pub of_type: TypeId,
    /// With those of all that is inlined in it, in order of their starts.
    pub locals: Vec<Local>,
}

/// All that the debug information of one file says of types and variables.
pub struct Variables {
    pub types: Types,
    map: CodeMap,
    functions: Vec<DescribedFunction>,
    /// The index in `functions`, by the start of each part of the code.
    function_starts: FxHashMap<u64, usize>,
    globals_by_address: FxHashMap<u64, TypeId>,
    /// For the functions that are only declared, or whose code is shared with an equal one.
    functions_by_name: FxHashMap<StringId, TypeId>,
    /// For an object file, whose data has no addresses yet.
    globals_by_name: FxHashMap<StringId, TypeId>,
}

impl Variables {
    /// Reads the debug information of a file, or of its separate debug file.
    pub fn read(object: &Object) -> Self {
        debug_file::with_holder(object, Variables::of_holder)
    }

    fn of_holder(holder: &Object) -> Self {
        let mut variables = Variables {
            types: Types::new(address_size(&holder.file)),
            map: CodeMap::of_sections(&holder.file),
            functions: Vec::new(),
            function_starts: FxHashMap::default(),
            globals_by_address: FxHashMap::default(),
            functions_by_name: FxHashMap::default(),
            globals_by_name: FxHashMap::default(),
        };
        if let Ok(sections) = sections::load_with_locations(holder, &variables.map) {
            let endian = endian(&holder.file);
            let dwarf = sections.borrow(|bytes| gimli::EndianSlice::new(bytes, endian));
            read::add_units(&dwarf, &mut variables);
        }
        if holder.file.kind() == ObjectKind::Relocatable {
            variables.globals_by_address.clear();
        }
        for function in &mut variables.functions {
            function.locals.sort_by_key(|local| local.code.start);
        }
        variables
    }

    /// The address that the debug information has for a site.
    pub fn address(&self, layout: &Layout, site: Site) -> u64 {
        let start = layout.functions[site.part].start;
        let section = self.map.section_start(SectionIndex(start.space));
        let start = start.offset.wrapping_add(section.unwrap_or(0));
        start.wrapping_add(site.offset.into())
    }

    /// The function that starts at an address of the debug information.
    pub fn function(&self, start: u64) -> Option<&DescribedFunction> {
        Some(&self.functions[*self.function_starts.get(&start)?])
    }

    /// The type of a function that has no code of its own here.
    pub fn declared_function(&self, symbol: &str) -> Option<TypeId> {
        self.functions_by_name
            .get(&self.types.names.find(symbol)?)
            .copied()
    }

    /// The type of the variable with this symbol.
    pub fn global(&self, address: u64, symbol: &str) -> Option<TypeId> {
        if let Some(&of_type) = self.globals_by_address.get(&address) {
            return Some(of_type);
        }
        // GCC numbers the statics of functions, as in `table.0`.
        let name = symbol.trim_end_matches(|c: char| c.is_ascii_digit());
        let name = name.strip_suffix('.').unwrap_or(symbol);
        let name = self.types.names.find(name)?;
        self.globals_by_name.get(&name).copied()
    }
}
