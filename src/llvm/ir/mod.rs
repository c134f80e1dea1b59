//! The model of LLVM IR, and the reader of its text, from `-S -emit-llvm` or `-print-module-scope`.
//! [`bitcode`] reads the binary form into the same model.
//!
//! ```text
//! define ptr @make(i64 %size) !dbg !5 {
//!   %1 = call ptr @_Znwm(i64 %size), !dbg !9, !memprof !10, !callsite !15
//!   ret ptr %1
//! }
//! !9 = !DILocation(line: 4, column: 10, scope: !5)
//! ```
//!
//! Only functions, calls and their metadata are scanned. All else is passed over, so that a new release's syntax
//! rarely matters.

pub mod bitcode;
mod link;
mod metadata;
mod module;
mod scanner;
mod syntax;
#[cfg(test)]
mod tests;

pub use self::link::{FunctionRef, LinkedModules};
pub use self::module::{
    ContextSize, DebugLocation, IrCall, IrCallId, IrCallee, IrFunction, IrFunctionId, Linkage, Mib,
    Module, ModuleId, SubprogramId, module_entries,
};
use crate::input::{Fault, Input, Log, scan};

/// The start of the comment with which LLVM begins each module that it prints.
const MODULE_HEADER: &str = "; ModuleID = ";

/// Whether the input looks like textual IR.
pub fn probe(input: &Input) -> bool {
    has_quoted_value(input, MODULE_HEADER, '\'')
        || has_quoted_value(input, "target triple = ", '"')
        || input.has_line("define ", |line| syntax::function_header(line).is_some())
}

fn has_quoted_value(input: &Input, start: &'static str, quote: char) -> bool {
    input.has_line(start, |line| {
        line.trim_start().starts_with(start) && line.contains(quote)
    })
}

/// Reads every module of the input. A log of `-print-module-scope` may hold several.
pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Module>, Fault> {
    let mut modules = Vec::new();
    for text in split_into_modules(input.text) {
        modules.push(scanner::scan_module(input.text, text, log));
    }
    name_modules(&mut modules, input.path);
    Ok(modules)
}

/// Names the modules of the input at `path`. Several are `path#1`, `path#2` and so on.
fn name_modules(modules: &mut [Module], path: &str) {
    let has_several = modules.len() > 1;
    for (index, module) in modules.iter_mut().enumerate() {
        module.path = if has_several {
            format!("{path}#{}", index + 1).into()
        } else {
            path.into()
        };
        // LLVM does the same, so the bitcode that is made of such a text has this name.
        if module.source_name.is_empty() {
            module.source_name = path.trim_start_matches("./").to_owned();
        }
    }
}

/// Cuts `text` before every module header but the first.
fn split_into_modules(text: &str) -> Vec<&str> {
    let headers = scan::lines_with(text, MODULE_HEADER).filter(|line| line.starts_with(';'));
    let mut module_texts = Vec::new();
    let mut start = 0;
    for header in headers.skip(1) {
        let end = scan::offset_in(text, header);
        module_texts.push(&text[start..end]);
        start = end;
    }
    module_texts.push(&text[start..]);
    module_texts
}
