//! The sections of a core module, as far as stacks and calls depend on them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wasmparser::{
    ConstExpr, CustomSectionReader, DataKind, Element, ElementItems, ElementKind, Export,
    ExternalKind, FunctionBody, GlobalType, Import, Operator, Parser, Payload, SubType, TableInit,
    TypeRef, ValType,
};

use super::component::{self, Embedded};
use super::names::{self, WasmSymbol};
use crate::id::{Id, IdVec, define_id};
use crate::input::{Fault, FileLocation, Log};

define_id! {
    /// A function's index in its module. The imports come first.
    pub WasmFunctionId
}

/// The modules that WASI's first interface is imported from.
const WASI_MODULES: [&str; 2] = ["wasi_snapshot_preview1", "wasi_unstable"];

/// A function that a module defines or imports.
#[derive(Default)]
pub struct WasmFunction<'a> {
    pub(super) type_index: u32,
    pub(super) import: Option<Import<'a>>,
    pub(super) body: Option<FunctionBody<'a>>,
    /// Its entry of the code section, with the length that starts it. LLVM's tools count that in a symbol's size.
    pub(super) range: Range<u64>,
    /// From the `name` section.
    pub(super) name: Option<&'a str>,
    /// From an object's `linking` section.
    pub(super) symbols: Vec<WasmSymbol<'a>>,
    pub(super) exports: Vec<&'a str>,
    /// The engine runs it when the module is instantiated.
    pub(super) is_start: bool,
    /// An element segment holds it.
    pub is_taken: bool,
}

impl WasmFunction<'_> {
    pub fn code_bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Whether the host can run it by itself.
    pub fn is_entry(&self) -> bool {
        self.is_start || !self.exports.is_empty()
    }

    /// Whether it is one of WASI's system calls, which work outside the module and never call into it.
    pub fn is_system_call(&self) -> bool {
        self.import
            .is_some_and(|import| WASI_MODULES.contains(&import.module))
    }
}

/// A global that a module defines or imports.
pub struct WasmGlobal<'a> {
    /// It is a mutable integer, as a stack pointer is.
    pub may_be_pointer: bool,
    pub initial: Option<u64>,
    /// Its names as an import, as an export, as a symbol and in the `name` section.
    pub names: Vec<&'a str>,
}

/// A table, with the functions that it starts with.
#[derive(Default)]
pub struct WasmTable {
    pub functions: Vec<WasmFunctionId>,
    /// The host can write to it, or it starts with something that is no known function.
    pub is_open: bool,
}

/// One core module.
#[derive(Default)]
pub struct WasmModule<'a> {
    pub functions: IdVec<WasmFunctionId, WasmFunction<'a>>,
    pub imported_functions: usize,
    /// The `name` section's functions by their indices, whether or not the module has them.
    pub listed_names: Vec<(u32, &'a str)>,
    /// It has a `linking` section, and no memory of its own yet.
    pub is_relocatable: bool,
    pub(super) types: Vec<SubType>,
    pub(super) globals: Vec<WasmGlobal<'a>>,
    pub(super) tables: Vec<WasmTable>,
    /// The type of each exception tag.
    pub(super) tags: Vec<u32>,
    pub(super) has_memory: bool,
    defines_memory: bool,
    /// The address of each data segment, where that is a constant.
    pub(super) data_addresses: Vec<Option<u64>>,
    /// Where the code section's contents start. DWARF and relocations count from there.
    pub(super) code_start: u64,
    pub(super) custom_sections: Vec<CustomSectionReader<'a>>,
    /// The symbols of an object's calls that a linker may send elsewhere, by the offsets of their operands.
    pub(super) replaceable_calls: FxHashMap<u64, &'a str>,
}

impl<'a> WasmModule<'a> {
    /// Reads a module, or the largest core module of a component. The others only adapt it to its host.
    pub fn parse(file: &'a [u8], log: &mut Log) -> Result<Self, Fault> {
        let fault = |error| fault_of(&error, file);
        let modules = component::core_modules(file).map_err(fault)?;
        let Some(&largest) = modules.iter().max_by_key(|module| module.bytes.len()) else {
            return Err(Fault::file(
                "a WebAssembly component that holds no core module, and so no code",
            ));
        };
        if modules.len() > 1 {
            let message = format!(
                "a component of {} core modules; only the largest is read, and its calls to the others are imports",
                modules.len()
            );
            log.warn(FileLocation::File, message);
        }
        let mut module = WasmModule::default();
        module.read_sections(largest).map_err(fault)?;
        names::read(&mut module, log).map_err(fault)?;
        // `--emit-relocs` leaves a `linking` section in a linked module too.
        module.is_relocatable &= !module.defines_memory;
        Ok(module)
    }

    /// The functions that have code.
    pub fn definitions(&self) -> impl Iterator<Item = (WasmFunctionId, &WasmFunction<'a>)> {
        self.functions.entries().skip(self.imported_functions)
    }

    /// The same without their ids, in the order of the code section.
    pub(super) fn defined(&self) -> &[WasmFunction<'a>] {
        self.functions.split_at(self.imported_functions).1
    }

    /// The id of the function at an index that the file gives, if there is one.
    pub(super) fn function_id(&self, index: u32) -> Option<WasmFunctionId> {
        let index = index as usize;
        (index < self.functions.len()).then(|| WasmFunctionId::from_index(index))
    }

    fn read_sections(&mut self, module: Embedded<'a>) -> wasmparser::Result<()> {
        let mut bodies = Vec::new();
        let mut start = 0;
        for payload in Parser::new(module.offset).parse_all(module.bytes) {
            match payload? {
                Payload::CodeSectionStart {
                    unchecked_range,
                    size,
                    ..
                } => {
                    self.code_start = unchecked_range.start;
                    // `size` leaves out the count of functions.
                    start = unchecked_range.end - u64::from(size);
                }
                Payload::CodeSectionEntry(body) => bodies.push(body),
                payload => self.read_section(payload)?,
            }
        }
        let definitions = self.functions.iter_mut().skip(self.imported_functions);
        for (function, body) in definitions.zip(bodies) {
            function.range = start..body.range().end;
            function.body = Some(body);
            start = function.range.end;
        }
        Ok(())
    }

    fn read_section(&mut self, payload: Payload<'a>) -> wasmparser::Result<()> {
        match payload {
            Payload::TypeSection(groups) => {
                for group in groups {
                    self.types.extend(group?.into_types());
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    self.add_import(import?);
                }
            }
            Payload::FunctionSection(types) => {
                for type_index in types {
                    self.functions.push(WasmFunction {
                        type_index: type_index?,
                        ..WasmFunction::default()
                    });
                }
            }
            Payload::TableSection(tables) => {
                for table in tables {
                    self.tables.push(WasmTable {
                        functions: Vec::new(),
                        is_open: !matches!(table?.init, TableInit::RefNull),
                    });
                }
            }
            Payload::MemorySection(memories) => {
                self.defines_memory = memories.count() > 0;
                self.has_memory |= self.defines_memory;
            }
            Payload::TagSection(tags) => {
                for tag in tags {
                    self.tags.push(tag?.func_type_idx);
                }
            }
            Payload::GlobalSection(globals) => {
                for global in globals {
                    let global = global?;
                    self.add_global(global.ty, constant(&global.init_expr), Vec::new());
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    self.add_export(export?);
                }
            }
            Payload::StartSection { func, .. } => {
                if let Some(id) = self.function_id(func) {
                    self.functions[id].is_start = true;
                }
            }
            Payload::ElementSection(segments) => {
                for segment in segments {
                    self.add_elements(segment?)?;
                }
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    self.data_addresses.push(match segment?.kind {
                        DataKind::Active { offset_expr, .. } => constant(&offset_expr),
                        DataKind::Passive => None,
                    });
                }
            }
            Payload::CustomSection(section) => self.custom_sections.push(section),
            _ => {}
        }
        Ok(())
    }

    fn add_import(&mut self, import: Import<'a>) {
        match import.ty {
            TypeRef::Func(type_index) | TypeRef::FuncExact(type_index) => {
                self.imported_functions += 1;
                self.functions.push(WasmFunction {
                    type_index,
                    import: Some(import),
                    ..WasmFunction::default()
                });
            }
            TypeRef::Table(_) => self.tables.push(WasmTable {
                functions: Vec::new(),
                is_open: true,
            }),
            TypeRef::Memory(_) => self.has_memory = true,
            TypeRef::Global(ty) => self.add_global(ty, None, vec![import.name]),
            TypeRef::Tag(tag) => self.tags.push(tag.func_type_idx),
        }
    }

    fn add_global(&mut self, ty: GlobalType, initial: Option<u64>, names: Vec<&'a str>) {
        self.globals.push(WasmGlobal {
            may_be_pointer: ty.mutable && matches!(ty.content_type, ValType::I32 | ValType::I64),
            initial,
            names,
        });
    }

    fn add_export(&mut self, export: Export<'a>) {
        let index = export.index as usize;
        match export.kind {
            ExternalKind::Func | ExternalKind::FuncExact => {
                if let Some(function) = self.functions.get_mut(index) {
                    function.exports.push(export.name);
                }
            }
            ExternalKind::Global => {
                if let Some(global) = self.globals.get_mut(index) {
                    global.names.push(export.name);
                }
            }
            ExternalKind::Table => {
                if let Some(table) = self.tables.get_mut(index) {
                    table.is_open = true;
                }
            }
            ExternalKind::Memory | ExternalKind::Tag => {}
        }
    }

    fn add_elements(&mut self, segment: Element) -> wasmparser::Result<()> {
        let mut indices = Vec::new();
        let mut has_unknown = false;
        match segment.items {
            ElementItems::Functions(functions) => {
                for index in functions {
                    indices.push(index?);
                }
            }
            ElementItems::Expressions(_, expressions) => {
                for expression in expressions {
                    match only_operator(&expression?) {
                        Some(Operator::RefFunc { function_index }) => indices.push(function_index),
                        Some(Operator::RefNull { .. }) => {}
                        _ => has_unknown = true,
                    }
                }
            }
        }
        let functions: Vec<WasmFunctionId> = indices
            .into_iter()
            .filter_map(|index| self.function_id(index))
            .collect();
        for &id in &functions {
            self.functions[id].is_taken = true;
        }
        if let ElementKind::Active { table_index, .. } = segment.kind
            && let Some(table) = self.tables.get_mut(table_index.unwrap_or(0) as usize)
        {
            table.functions.extend(functions);
            table.is_open |= has_unknown;
        }
        Ok(())
    }
}

fn only_operator<'a>(expression: &ConstExpr<'a>) -> Option<Operator<'a>> {
    let mut operators = expression.get_operators_reader();
    let first = operators.read().ok()?;
    operators.is_end_then_eof().then_some(first)
}

/// The value of an expression that is one integer.
fn constant(expression: &ConstExpr) -> Option<u64> {
    match only_operator(expression)? {
        Operator::I32Const { value } => Some(value.cast_unsigned().into()),
        Operator::I64Const { value } => Some(value.cast_unsigned()),
        _ => None,
    }
}

fn fault_of(error: &wasmparser::Error, file: &[u8]) -> Fault {
    let location = FileLocation::Offset(error.offset() as usize);
    if is_cut_off(file) {
        return Fault::new(location, "the WebAssembly module is cut off").cut_off();
    }
    let message = format!("not a valid WebAssembly module: {}", error.message());
    Fault::new(location, message)
}

/// Whether the last section claims more bytes than the file has.
fn is_cut_off(file: &[u8]) -> bool {
    let mut reader = wasmparser::BinaryReader::new(file, 0);
    let mut is_whole = reader.read_u64().is_ok();
    while is_whole && !reader.eof() {
        is_whole = reader.read_u8().is_ok() && reader.read_reader().is_ok();
    }
    !is_whole
}
