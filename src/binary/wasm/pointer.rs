//! Which global is the stack pointer, and how much stack lies below it.

use rayon::prelude::*;

use super::module::WasmModule;
use super::step::Premises;
use super::value::STACK_ALIGNMENT;
use super::walk::walk;

/// What LLVM's tools call it. AssemblyScript puts a path before that.
const POINTER_NAME: &str = "__stack_pointer";

/// Each global that may be the stack pointer costs a walk of the module. A compiler's output has a handful.
const MOST_CANDIDATES: usize = 16;

/// What is known of a module's stack pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackPointer {
    /// The global at this index has the name.
    Named(u32),
    /// No global has the name, and only the one at this index is used to make frames.
    Inferred(u32),
    /// The code has no shadow stack: there is no memory, or it is an object that does not ask for the pointer.
    Absent,
    /// Several globals are stack pointers, as in modules that were merged.
    Several,
    Unknown,
}

impl StackPointer {
    pub(super) fn of(premises: Premises) -> Self {
        let module = premises.module;
        let mut named = None;
        let mut candidates = Vec::new();
        for (index, global) in (0..).zip(&module.globals) {
            if !global.may_be_pointer {
                continue;
            }
            if named.is_none() && global.names.iter().any(|name| is_pointer_name(name)) {
                named = Some(index);
            } else {
                candidates.push(index);
            }
        }
        if let Some(index) = named {
            let mut others = candidates.into_iter().take(MOST_CANDIDATES);
            if others.any(|other| makes_frames(premises, other)) {
                return StackPointer::Several;
            }
            return StackPointer::Named(index);
        }
        if !module.has_memory || (module.is_relocatable && !gets_pointer_by_call(module)) {
            return StackPointer::Absent;
        }
        if candidates.len() > MOST_CANDIDATES {
            return StackPointer::Unknown;
        }
        candidates.retain(|&global| makes_frames(premises, global));
        match candidates[..] {
            [only] => StackPointer::Inferred(only),
            _ => StackPointer::Unknown,
        }
    }

    pub fn global(self) -> Option<u32> {
        match self {
            StackPointer::Named(index) | StackPointer::Inferred(index) => Some(index),
            StackPointer::Absent | StackPointer::Several | StackPointer::Unknown => None,
        }
    }

    /// The size of the stack, if the module shows where that ends.
    ///
    /// Where the stack follows the data, the zeroed variables between them are in no segment, and so the end is unknown.
    pub fn stack_bytes(self, module: &WasmModule) -> Option<u64> {
        let top = module.globals[self.global()? as usize].initial?;
        let mut globals = module.globals.iter();
        if let Some(low) = globals.find(|global| global.names.contains(&"__stack_low")) {
            return top.checked_sub(low.initial?).filter(|&bytes| bytes > 0);
        }
        let addresses = &module.data_addresses;
        let is_above = |address: &Option<u64>| address.is_some_and(|address| address >= top);
        let is_stack_first = !addresses.is_empty() && addresses.iter().all(is_above);
        (is_stack_first && top > 0).then_some(top)
    }
}

fn is_pointer_name(name: &str) -> bool {
    name.rsplit('/').next() == Some(POINTER_NAME)
}

/// Whether the stack pointer is kept by the host, and the code asks for it.
fn gets_pointer_by_call(module: &WasmModule) -> bool {
    let mut imports = module.functions.iter().filter_map(|one| one.import);
    imports.any(|import| import.name.ends_with("_stack_pointer"))
}

/// Whether some function takes an aligned frame from `global`, and leaves that as it found it.
fn makes_frames(mut premises: Premises, global: u32) -> bool {
    premises.pointer = Some(global);
    premises.module.defined().par_iter().any(|function| {
        let code = walk(premises, function);
        let is_aligned = code.bytes.is_multiple_of(STACK_ALIGNMENT.unsigned_abs());
        code.bytes > 0 && is_aligned && code.gaps.is_empty()
    })
}
