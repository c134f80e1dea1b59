//! The functions that return their first argument.
//!
//! After `memset(frame, ...)`, LLVM may keep only the result, and later free the frame through that. It does so for the three
//! functions of `WebAssemblyMemIntrinsicResults.cpp`.

use rustc_hash::FxHashSet;
use wasmparser::ModuleArity;

use super::module::{WasmFunctionId, WasmModule};
use super::step::Premises;
use super::walk::walk;

const NAMES: [&str; 3] = ["memcpy", "memmove", "memset"];

/// Their parameters and results.
const ARITY: (u32, u32) = (3, 1);

/// `memmove` may return what `memcpy` does.
const ROUNDS: usize = 2;

/// Finds them by their names, or in a stripped module by their code.
pub fn find(module: &WasmModule) -> FxHashSet<WasmFunctionId> {
    let mut candidates = Vec::new();
    for (id, function) in module.functions.entries() {
        let ty = module.sub_type_at(function.type_index);
        if ty.and_then(|ty| module.sub_type_arity(ty)) == Some(ARITY) {
            candidates.push(id);
        }
    }
    let is_named = |id: &WasmFunctionId| {
        module
            .spellings(*id)
            .iter()
            .any(|name| NAMES.contains(name))
    };
    let mut found: FxHashSet<_> = candidates.iter().copied().filter(is_named).collect();
    if module.has_names() {
        return found;
    }
    for _ in 0..ROUNDS {
        for &id in &candidates {
            let premises = Premises {
                module,
                pointer: None,
                returning: &found,
            };
            let code = walk(premises, &module.functions[id]);
            if code.is_whole() && !code.returns_other {
                found.insert(id);
            }
        }
    }
    found
}
