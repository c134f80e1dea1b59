//! The global symbols of a build, and which of them a call by name can reach.
//!
//! A build may hold several programs. A call in one reaches its own functions and those of libraries, never another's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::model::SymbolBinding;
use super::program::{FunctionId, Program};
use crate::symbols::Name;

/// One function's claim on a name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Definition {
    /// The program that it is linked into. `None` for a library, and for code that is not linked.
    executable: Option<Arc<str>>,
    binding: SymbolBinding,
    function: FunctionId,
}

/// The definitions of each name, sorted by program and then the strongest first.
pub struct GlobalSymbols {
    by_name: FxHashMap<Box<str>, Vec<Definition>>,
}

impl GlobalSymbols {
    pub fn of(program: &Program) -> Self {
        let mut by_name = FxHashMap::<Box<str>, Vec<Definition>>::default();
        for function in program.functions.ids() {
            for record in program.naming_records(function) {
                let names: Vec<&Name> = match &record.exported_as {
                    Some(exported) => exported.iter().collect(),
                    None if record.binding == SymbolBinding::Local => continue,
                    None => record.names().collect(),
                };
                for name in names {
                    by_name
                        .entry(name.symbol().into())
                        .or_default()
                        .push(Definition {
                            executable: program.executable(function).cloned(),
                            binding: record.binding,
                            function,
                        });
                }
            }
        }
        for definitions in by_name.values_mut() {
            definitions.sort_unstable();
            definitions.dedup();
        }
        GlobalSymbols { by_name }
    }

    /// Whether `name` has a strong definition that `caller` can reach.
    pub fn is_strong(&self, program: &Program, caller: FunctionId, name: &Name) -> bool {
        let definitions = self.definitions(name);
        starts_strong(within(definitions, program.executable(caller)))
            || starts_strong(within(definitions, None))
    }

    /// The functions that a call to `name` may reach. There are several if only a link that is not loaded would tell.
    pub fn resolve(&self, program: &Program, caller: FunctionId, name: &Name) -> Vec<FunctionId> {
        let definitions = self.definitions(name);
        let shared = within(definitions, None);
        let mut found = Vec::new();
        if let Some(executable) = program.executable(caller) {
            found = strongest(within(definitions, Some(executable)), name);
        } else if !starts_strong(shared) {
            let linked = &definitions[shared.len()..];
            for of_one_program in linked.chunk_by(|a, b| a.executable == b.executable) {
                found.extend(strongest(of_one_program, name));
            }
        }
        if found.is_empty() {
            found = strongest(shared, name);
        }
        let source = |function| {
            program
                .records_of(function)
                .next()
                .map(|record| &record.source)
        };
        if found.len() > 1 && found.iter().any(|&other| source(other) == source(caller)) {
            found.retain(|&other| source(other) == source(caller));
        }
        found
    }

    fn definitions(&self, name: &Name) -> &[Definition] {
        let found = self.by_name.get(name.symbol());
        found
            .or_else(|| self.of_base_variant(name.symbol()))
            .map_or(&[], Vec::as_slice)
    }

    /// The definitions of the base variant (`C2`, `D2`) of a C++ constructor or destructor.
    ///
    /// The complete variant (`C1`, `D1`) is an alias of it, unless it is defined beside it. A `.ci` file lists no alias.
    fn of_base_variant(&self, symbol: &str) -> Option<&Vec<Definition>> {
        if !symbol.starts_with("_Z") {
            return None;
        }
        symbol.match_indices('1').find_map(|(at, _)| {
            let (before, after) = (&symbol[..at], &symbol[at + 1..]);
            let is_variant = before.ends_with(['C', 'D']) && after.starts_with(['E', 'I', 'B']);
            if !is_variant {
                return None;
            }
            self.by_name.get(format!("{before}2{after}").as_str())
        })
    }
}

fn within<'a>(definitions: &'a [Definition], executable: Option<&Arc<str>>) -> &'a [Definition] {
    let start = definitions.partition_point(|other| other.executable.as_ref() < executable);
    let end = definitions.partition_point(|other| other.executable.as_ref() <= executable);
    &definitions[start..end]
}

fn starts_strong(definitions: &[Definition]) -> bool {
    definitions
        .first()
        .is_some_and(|first| first.binding == SymbolBinding::Strong)
}

/// Those that a linker may choose among the definitions of one program.
fn strongest(definitions: &[Definition], name: &Name) -> Vec<FunctionId> {
    let Some(first) = definitions.first() else {
        return Vec::new();
    };
    let rivals =
        &definitions[..definitions.partition_point(|other| other.binding == first.binding)];
    match first.binding {
        SymbolBinding::Strong => rivals.iter().map(|rival| rival.function).collect(),
        // The order of the link decides among weak defaults. Copies of a C++ inline function are alike.
        SymbolBinding::Weak if !name.symbol().starts_with("_Z") => {
            rivals.iter().map(|rival| rival.function).collect()
        }
        // Of two functions that may each be static, neither is known to be the one meant.
        SymbolBinding::LocalOrWeak if rivals.len() > 1 && !name.symbol().starts_with("_Z") => {
            Vec::new()
        }
        _ => vec![first.function],
    }
}
