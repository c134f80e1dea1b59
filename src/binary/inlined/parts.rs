//! The parts that a compiler splits off a function, whose bytes are still that function's.
//!
//! GCC makes `f.cold` a function symbol. LLVM's `-fsplit-machine-functions` and `-fbasic-block-sections` give `f.cold`,
//! `f.eh` and `f.__part.3` a size and no type. For MSVC's exceptions, each handler is a function symbol.

use object::{File, Object, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::model::CodeFunction;
use crate::binary::container::coff;
use crate::binary::functions::{Address, ObjectFunction};

/// What the symbols of a function's rarely run code and of its exception handlers end in.
const COLD_SUFFIXES: [&str; 2] = [".cold", ".eh"];

/// What stands before the number of any other part.
const NUMBERED_PART: &str = ".__part.";

/// The symbol of the function that a part was split off, or `None` if this is no part's symbol.
pub fn owner_symbol(symbol: &str) -> Option<&str> {
    if let Some(owner) = owner_of_cold(symbol) {
        return Some(owner);
    }
    let without_number = symbol.trim_end_matches(|c: char| c.is_ascii_digit());
    without_number.strip_suffix(NUMBERED_PART)
}

fn owner_of_cold(symbol: &str) -> Option<&str> {
    COLD_SUFFIXES
        .iter()
        .find_map(|suffix| symbol.strip_suffix(suffix))
        .or_else(|| coff::owner_of_funclet(symbol))
}

/// The parts whose symbols have no type.
pub fn untyped<'a>(file: &'a File<'a>) -> Vec<ObjectFunction<'a>> {
    let mut parts = Vec::new();
    let mut source_file = None;
    for symbol in file.symbols() {
        if symbol.kind() == SymbolKind::File {
            source_file = symbol.name().ok();
        } else if symbol.kind() == SymbolKind::Unknown
            && symbol.is_local()
            && symbol.size() > 0
            && let Some(section) = symbol.section_index()
            && let Ok(name) = symbol.name()
            && owner_symbol(name).is_some()
        {
            parts.push(ObjectFunction {
                names: vec![name],
                start: Address::in_section(file, section, symbol.address()),
                size: symbol.size(),
                is_local: true,
                is_weak: false,
                is_thumb: false,
                file: source_file,
            });
        }
    }
    parts
}

pub fn add_to(function: &mut CodeFunction, part: &ObjectFunction) {
    function.bytes = function.bytes.map(|bytes| bytes.saturating_add(part.size));
    if owner_of_cold(part.names[0]).is_some() {
        function.cold_bytes = function.cold_bytes.saturating_add(part.size);
    }
}

/// For each part, the index of the function that it was split off, unless that is in doubt.
pub fn owners_of(parts: &[&ObjectFunction], functions: &[CodeFunction]) -> Vec<Option<usize>> {
    if parts.is_empty() {
        return Vec::new();
    }
    let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
    for (index, function) in functions.iter().enumerate() {
        for name in function.names() {
            by_name.entry(name.symbol()).or_default().push(index);
        }
    }
    let owner = |part: &&ObjectFunction| {
        let mut namesakes = by_name.get(owner_symbol(part.names[0])?)?.clone();
        let is_of_its_file = |&index: &usize| functions[index].file.as_deref() == part.file;
        if namesakes.iter().any(is_of_its_file) {
            namesakes.retain(is_of_its_file);
        } else if namesakes.len() > 1 {
            namesakes.retain(|&index| !functions[index].is_local);
        }
        (namesakes.len() == 1).then(|| namesakes[0])
    };
    parts.iter().map(owner).collect()
}
