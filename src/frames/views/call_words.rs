//! The words for how a call is made, and for how its target was found.

use crate::binary::code::{CallKind, Found};
use crate::frames::program::ProgramCall;

/// The kind of a call in reports, if the code shows it. It is part of the command-line contract.
pub fn kind_code(call: &ProgramCall) -> Option<&'static str> {
    Some(match call.in_code?.kind {
        CallKind::Call => "call",
        CallKind::Tail => "tail-call",
        CallKind::FallThrough => "fall-through",
    })
}

/// How the target was found, in reports. It is part of the command-line contract.
pub fn found_code(call: &ProgramCall) -> &'static str {
    match found(call) {
        Found::Direct => "direct",
        Found::Veneer => "veneer",
        Found::Linkage => "linkage-table",
        Found::Constant => "constant",
        Found::Table => "table",
        Found::Argument => "argument",
        Found::Vtable => "vtable",
        Found::InitArray => "init-array",
        Found::Unresolved => "settings",
    }
}

/// How a callee is reached, such as `tail call, from a table`. An ordinary call needs no words.
pub fn describe(call: &ProgramCall) -> Option<String> {
    let kind = match call.in_code.map(|code| code.kind) {
        None | Some(CallKind::Call) => None,
        Some(CallKind::Tail) => Some("tail call"),
        Some(CallKind::FallThrough) => Some("fallen into"),
    };
    let found = match found(call) {
        Found::Direct | Found::Linkage => None,
        Found::Veneer => Some("through a veneer"),
        Found::Constant => Some("by its address"),
        Found::Table => Some("from a table"),
        Found::Argument => Some("passed as an argument"),
        Found::Vtable => Some("from a vtable"),
        Found::InitArray => Some("from .init_array"),
        Found::Unresolved => Some("stated target"),
    };
    let words: Vec<&str> = kind.into_iter().chain(found).collect();
    (!words.is_empty()).then(|| words.join(", "))
}

/// A call that has a callee although the inputs resolve none is from the settings.
fn found(call: &ProgramCall) -> Found {
    if call.is_stated {
        return Found::Unresolved;
    }
    call.in_code.map_or(Found::Direct, |code| code.found)
}
