//! What a `call_indirect` can reach. The engine traps unless the entry has the instruction's type.

use rustc_hash::{FxHashMap, FxHashSet};
use wasmparser::{CompositeInnerType, RefType, ValType};

use super::module::{WasmFunctionId, WasmModule};
use super::results::{WasmCallee, WasmCode};

/// The most calls that tables may add to one module's graph, which otherwise grows with the square of its size.
const MOST_TABLE_CALLS: usize = 2_000_000;

/// A table, and the first of the module's types that has some shape.
type TableAndType = (u32, usize);

/// The functions that a call through a table may reach.
#[derive(Clone, Copy, Default)]
pub struct TableTargets<'t> {
    pub functions: &'t [WasmFunctionId],
    /// It can reach no others.
    pub is_complete: bool,
}

/// The entries of a module's tables, by their types.
pub struct Tables {
    /// For each type, the first that has its shape.
    first_alike: Vec<usize>,
    entries: FxHashMap<TableAndType, Vec<WasmFunctionId>>,
    /// For each table, whether it may come to hold other functions.
    are_open: Vec<bool>,
    /// The entries that are not followed, since their calls are too many.
    left_out: FxHashSet<TableAndType>,
}

impl Tables {
    pub(super) fn new(module: &WasmModule, codes: &[WasmCode]) -> Self {
        let mut tables = Tables {
            first_alike: first_alike(module),
            entries: FxHashMap::default(),
            are_open: open_tables(module, codes),
            left_out: FxHashSet::default(),
        };
        // The linker makes the table of all objects.
        if module.is_relocatable {
            return tables;
        }
        for (index, table) in (0..).zip(&module.tables) {
            for &id in &table.functions {
                if let Some(key) = tables.key(index, module.functions[id].type_index) {
                    tables.entries.entry(key).or_default().push(id);
                }
            }
        }
        for functions in tables.entries.values_mut() {
            functions.sort_unstable();
            functions.dedup();
        }
        tables.leave_out_the_most_called(codes);
        tables
    }

    pub fn targets(&self, table: u32, type_index: u32) -> TableTargets<'_> {
        let key = self.key(table, type_index);
        let Some(key) = key.filter(|key| !self.left_out.contains(key)) else {
            return TableTargets::default();
        };
        TableTargets {
            functions: self.entries.get(&key).map_or(&[], Vec::as_slice),
            is_complete: self.are_open.get(table as usize) == Some(&false),
        }
    }

    /// How many types of function are not followed.
    pub fn types_left_out(&self) -> usize {
        self.left_out.len()
    }

    fn key(&self, table: u32, type_index: u32) -> Option<TableAndType> {
        Some((table, *self.first_alike.get(type_index as usize)?))
    }

    fn leave_out_the_most_called(&mut self, codes: &[WasmCode]) {
        let mut call_counts = FxHashMap::<TableAndType, usize>::default();
        for code in codes {
            let callees: FxHashSet<_> = code.calls.iter().map(|call| call.callee).collect();
            for callee in callees {
                if let WasmCallee::Table { table, type_index } = callee
                    && let Some(key) = self.key(table, type_index)
                    && let Some(functions) = self.entries.get(&key)
                {
                    *call_counts.entry(key).or_default() += functions.len();
                }
            }
        }
        let mut fewest_first = Vec::from_iter(call_counts);
        fewest_first.sort_unstable_by_key(|&(key, count)| (count, key));
        let mut total = 0;
        for (key, count) in fewest_first {
            total += count;
            if total > MOST_TABLE_CALLS {
                self.left_out.insert(key);
            }
        }
    }
}

fn open_tables(module: &WasmModule, codes: &[WasmCode]) -> Vec<bool> {
    // Code that could not be followed may write to any table.
    let is_all_known = codes.iter().all(WasmCode::is_whole);
    let tables = module.tables.iter();
    let mut are_open: Vec<bool> = tables.map(|table| table.is_open || !is_all_known).collect();
    for &written in codes.iter().flat_map(|code| &code.written_tables) {
        if let Some(is_open) = are_open.get_mut(written as usize) {
            *is_open = true;
        }
    }
    are_open
}

/// For each type, the first with the same parameters and results. All references count as one, which covers subtypes.
fn first_alike(module: &WasmModule) -> Vec<usize> {
    let shape = |types: &[ValType]| -> Vec<ValType> {
        let erased = |&ty: &ValType| match ty {
            ValType::Ref(_) => ValType::Ref(RefType::FUNCREF),
            _ => ty,
        };
        types.iter().map(erased).collect()
    };
    let mut by_shape = FxHashMap::default();
    let mut firsts = Vec::new();
    for (index, ty) in module.types.iter().enumerate() {
        firsts.push(match &ty.composite_type.inner {
            CompositeInnerType::Func(function) => {
                let key = (shape(function.params()), shape(function.results()));
                *by_shape.entry(key).or_insert(index)
            }
            _ => index,
        });
    }
    firsts
}
