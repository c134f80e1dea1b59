//! The names of functions and globals, from the `name` section and from an object's symbols and relocations.

use wasmparser::{
    KnownCustom, Linking, LinkingSectionReader, NameSectionReader, RelocationType, Result,
    SymbolFlags, SymbolInfo,
};

use super::module::{WasmFunction, WasmFunctionId, WasmModule};
use crate::id::Id;
use crate::input::{FileLocation, Log};
use crate::symbols::Name;

/// What clang calls a `main` that has parameters. wasm-ld lists it as `main` again.
const MAIN_WITH_ARGUMENTS: &str = "__main_argc_argv";

/// How an object's symbol binds, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WasmBinding {
    Strong,
    Weak,
    Local,
}

/// A symbol of a function.
#[derive(Clone, Copy)]
pub struct WasmSymbol<'a> {
    name: &'a str,
    binding: WasmBinding,
}

impl WasmFunction<'_> {
    /// Whether it has a name besides those that it is exported by.
    pub fn is_named(&self) -> bool {
        self.name.is_some() || !self.symbols.is_empty()
    }

    /// The binding of its strongest symbol. Most linked modules have none.
    pub fn binding(&self) -> Option<WasmBinding> {
        self.symbols.iter().map(|symbol| symbol.binding).min()
    }
}

impl WasmModule<'_> {
    /// The best name of a function. Without any, it is called as in an engine's stack trace.
    pub fn name(&self, id: WasmFunctionId) -> Name {
        match self.spellings(id).first() {
            Some(name) => Name::new(name),
            None => Name::new(&format!("wasm-function[{}]", id.index())),
        }
    }

    /// The other names of a function.
    pub fn aliases(&self, id: WasmFunctionId) -> Vec<Name> {
        let others = self.spellings(id).into_iter().skip(1);
        others.map(Name::new).collect()
    }

    /// Whether any function of its own has a name that is no export's.
    pub fn has_names(&self) -> bool {
        self.definitions().any(|(_, function)| function.is_named())
    }

    pub(super) fn spellings(&self, id: WasmFunctionId) -> Vec<&str> {
        let function = &self.functions[id];
        let mut symbols = function.symbols.clone();
        symbols.sort_by_key(|symbol| symbol.binding);
        let mut all: Vec<&str> = symbols.iter().map(|symbol| symbol.name).collect();
        all.extend(function.name);
        all.extend(&function.exports);
        all.extend(function.import.map(|import| import.name));
        if function.name == Some("main") {
            all.push(MAIN_WITH_ARGUMENTS);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|name| !name.is_empty() && seen.insert(*name));
        all
    }
}

/// Gives the functions and globals of `module` their names.
pub fn read(module: &mut WasmModule, log: &mut Log) -> Result<()> {
    let mut replaceable = Vec::new();
    for section in module.custom_sections.clone() {
        match section.as_known() {
            KnownCustom::Name(names) => {
                // An engine runs a module whatever this section holds.
                if let Err(error) = read_name_section(module, names) {
                    let message = format!("its name section is damaged: {}", error.message());
                    log.warn(FileLocation::Offset(error.offset() as usize), message);
                }
            }
            KnownCustom::Linking(linking) => {
                module.is_relocatable = true;
                replaceable = read_symbols(module, &linking)?;
            }
            KnownCustom::Reloc(relocations) => {
                for entry in relocations.entries() {
                    let entry = entry?;
                    if entry.ty == RelocationType::FunctionIndexLeb
                        && let Some(&Some(symbol)) = replaceable.get(entry.index as usize)
                    {
                        let offset = module.code_start + u64::from(entry.offset);
                        module.replaceable_calls.insert(offset, symbol);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_name_section<'a>(module: &mut WasmModule<'a>, names: NameSectionReader<'a>) -> Result<()> {
    for subsection in names {
        match subsection? {
            wasmparser::Name::Function(names) => {
                for naming in names {
                    let naming = naming?;
                    module.listed_names.push((naming.index, naming.name));
                    if let Some(id) = module.function_id(naming.index) {
                        module.functions[id].name = Some(naming.name);
                    }
                }
            }
            wasmparser::Name::Global(names) => {
                for naming in names {
                    let naming = naming?;
                    if let Some(global) = module.globals.get_mut(naming.index as usize) {
                        global.names.push(naming.name);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Reads the symbol table. For each symbol, returns its name if it is a weak function's.
fn read_symbols<'a>(
    module: &mut WasmModule<'a>,
    linking: &LinkingSectionReader<'a>,
) -> Result<Vec<Option<&'a str>>> {
    let mut weak_names = Vec::new();
    for subsection in linking.subsections() {
        let Linking::SymbolTable(symbols) = subsection? else {
            continue;
        };
        for symbol in symbols {
            let mut weak_name = None;
            match symbol? {
                SymbolInfo::Func {
                    flags,
                    index,
                    name: Some(name),
                } => {
                    let binding = binding(flags);
                    if let Some(id) = module.function_id(index) {
                        let symbol = WasmSymbol { name, binding };
                        module.functions[id].symbols.push(symbol);
                    }
                    if binding == WasmBinding::Weak {
                        weak_name = Some(name);
                    }
                }
                SymbolInfo::Global { index, name, .. } => {
                    if let Some(global) = module.globals.get_mut(index as usize) {
                        global.names.extend(name);
                    }
                }
                _ => {}
            }
            weak_names.push(weak_name);
        }
    }
    Ok(weak_names)
}

fn binding(flags: SymbolFlags) -> WasmBinding {
    if flags.contains(SymbolFlags::BINDING_LOCAL) {
        WasmBinding::Local
    } else if flags.contains(SymbolFlags::BINDING_WEAK) {
        WasmBinding::Weak
    } else {
        WasmBinding::Strong
    }
}
