//! The functions whose calls LLVM can hint: `operator new` in its forms, when declared with the right type.
//!
//! The list follows `isAllocationWithHotColdVariant` in LLVM's `lib/Transforms/Instrumentation/MemProfUse.cpp`.

use super::options::Options;
use crate::llvm::ir::{IrCall, IrCallee, Module};

/// How the symbols of `operator new` and `operator new[]` start, in the Itanium and the Microsoft ABI.
const NEW_PREFIXES: [&str; 4] = ["_Znw", "_Zna", "??2@", "??_U@"];

/// Whether LLVM, given these options, takes this call for an allocation that it can hint.
pub fn is_allocation(module: &Module, call: &IrCall, options: &Options) -> bool {
    let IrCallee::Direct(callee) = call.callee else {
        return false;
    };
    let function = &module.functions[callee];
    let Some(prototype) = AllocatorPrototype::of(function.name.symbol()) else {
        return false;
    };
    if prototype.has_hint && !options.match_hot_cold_new {
        return false;
    }
    prototype.fits(&function.signature)
}

/// The reason why LLVM does not hint a call of `operator new`.
pub enum UnhintedNew {
    WrongType,
    HasHint,
    /// It is a placement form, or one of another target.
    OtherForm,
}

/// Why a call of this symbol is no allocation to LLVM, if the symbol is an `operator new` all the same.
pub fn why_unhinted(symbol: &str, options: &Options) -> Option<UnhintedNew> {
    match AllocatorPrototype::of(symbol) {
        Some(prototype) if prototype.has_hint && !options.match_hot_cold_new => {
            Some(UnhintedNew::HasHint)
        }
        Some(_) => Some(UnhintedNew::WrongType),
        None if NEW_PREFIXES.iter().any(|prefix| symbol.starts_with(prefix)) => {
            Some(UnhintedNew::OtherForm)
        }
        None => None,
    }
}

/// The type that an allocator must be declared with.
struct AllocatorPrototype {
    /// The return type, without spaces.
    returns: &'static str,
    /// The parameters before any hint.
    parameters: &'static [AllocatorParameter],
    /// A `__hot_cold_t` parameter follows the others.
    has_hint: bool,
}

/// The type of one of an allocator's parameters.
#[derive(Clone, Copy)]
enum AllocatorParameter {
    /// A size or an alignment: any integer of at least 32 bits.
    Integer,
    Pointer,
}

impl AllocatorPrototype {
    fn of(symbol: &str) -> Option<Self> {
        use AllocatorParameter::{Integer, Pointer};

        if let Some(form) = symbol.strip_prefix("__size_returning_new") {
            let without_hint = form.strip_suffix("_hot_cold");
            let parameters: &[_] = match without_hint.unwrap_or(form) {
                "" => &[Integer],
                "_aligned" => &[Integer, Integer],
                _ => return None,
            };
            return Some(AllocatorPrototype {
                returns: "{ptr,i64}",
                parameters,
                has_hint: without_hint.is_some(),
            });
        }
        let form = symbol
            .strip_prefix("_Znwm")
            .or_else(|| symbol.strip_prefix("_Znam"))?;
        let without_hint = form.strip_suffix("12__hot_cold_t");
        let parameters: &[_] = match without_hint.unwrap_or(form) {
            "" => &[Integer],
            "RKSt9nothrow_t" => &[Integer, Pointer],
            "St11align_val_t" => &[Integer, Integer],
            "St11align_val_tRKSt9nothrow_t" => &[Integer, Integer, Pointer],
            _ => return None,
        };
        Some(AllocatorPrototype {
            returns: "ptr",
            parameters,
            has_hint: without_hint.is_some(),
        })
    }

    /// Whether a signature such as `ptr (i64, i8)` is of this type.
    fn fits(&self, signature: &str) -> bool {
        let signature = signature.replace(' ', "");
        let Some(list) = parameter_list(&signature, self.returns) else {
            return false;
        };
        let mut declared = list.split(',');
        for parameter in self.parameters {
            if !declared.next().is_some_and(|name| parameter.fits(name)) {
                return false;
            }
        }
        if self.has_hint && declared.next() != Some("i8") {
            return false;
        }
        declared.next().is_none()
    }
}

/// What stands between the parentheses of a signature, if it has this return type.
fn parameter_list<'a>(signature: &'a str, returns: &str) -> Option<&'a str> {
    signature
        .strip_prefix(returns)?
        .strip_prefix('(')?
        .strip_suffix(')')
}

impl AllocatorParameter {
    fn fits(self, type_name: &str) -> bool {
        match self {
            AllocatorParameter::Pointer => type_name == "ptr",
            AllocatorParameter::Integer => match type_name.strip_prefix('i') {
                Some(bits) => bits.parse().is_ok_and(|bits: u32| bits >= 32),
                None => false,
            },
        }
    }
}
