//! The functions whose calls LLVM can hint: `operator new` in its forms, when declared with the right type.

use crate::llvm::ir::{IrCall, IrCallee, IrFunction, Module};

pub fn is_allocation(module: &Module, call: &IrCall, with_hot_cold: bool) -> bool {
    matches!(call.callee, IrCallee::Direct(function) if is_allocator(&module.functions[function], with_hot_cold))
}

fn is_allocator(function: &IrFunction, with_hot_cold: bool) -> bool {
    let Some((returns, mut parameters, is_hinted)) = prototype(function.name.symbol()) else {
        return false;
    };
    parameters.extend(is_hinted.then_some("i8"));
    let declared = function.signature.replace(' ', "");
    let Some(list) = declared
        .strip_prefix(returns)
        .and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'))
    else {
        return false;
    };
    let fits = |(declared, wanted): (&str, &&str)| match *wanted {
        "int" => {
            declared.starts_with('i') && declared[1..].parse().is_ok_and(|bits: u32| bits >= 32)
        }
        _ => declared == *wanted,
    };
    (with_hot_cold || !is_hinted)
        && list.split(',').count() == parameters.len()
        && list.split(',').zip(&parameters).all(fits)
}

/// The return type, the parameters before any hint, and whether a hint follows.
fn prototype(symbol: &str) -> Option<(&'static str, Vec<&'static str>, bool)> {
    if let Some(form) = symbol.strip_prefix("__size_returning_new") {
        let plain = form.strip_suffix("_hot_cold");
        let parameters = match plain.unwrap_or(form) {
            "" => vec!["int"],
            "_aligned" => vec!["int", "int"],
            _ => return None,
        };
        return Some(("{ptr,i64}", parameters, plain.is_some()));
    }
    let form = symbol
        .strip_prefix("_Znwm")
        .or_else(|| symbol.strip_prefix("_Znam"))?;
    let plain = form.strip_suffix("12__hot_cold_t");
    let parameters = match plain.unwrap_or(form) {
        "" => vec!["int"],
        "RKSt9nothrow_t" => vec!["int", "ptr"],
        "St11align_val_t" => vec!["int", "int"],
        "St11align_val_tRKSt9nothrow_t" => vec!["int", "int", "ptr"],
        _ => return None,
    };
    Some(("ptr", parameters, plain.is_some()))
}
