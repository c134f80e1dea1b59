//! The demangling of Itanium C++, Rust and MSVC symbols into readable names.

use std::fmt::{self, Write};

/// The most bytes that a demangled name may have.
///
/// Substitutions let a short symbol expand exponentially, and no name that a person reads is this long.
const LONGEST_NAME: usize = 1 << 16;
/// The length from which an MSVC symbol is left as it is, since that demangler's output cannot be bounded.
const MSVC_SYMBOL_LIMIT: usize = 4096;
/// The number of hex digits in the hash that ends a name in Rust's legacy mangling.
pub const RUST_HASH_DIGITS: usize = 16;

/// A string that fails a write once it is longer than [`LONGEST_NAME`], which stops the demangler.
#[derive(Default)]
struct BoundedString {
    text: String,
}

impl Write for BoundedString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() > LONGEST_NAME {
            return Err(fmt::Error);
        }
        Ok(())
    }
}

/// The readable form of `symbol`, or `None` if it is not mangled or cannot be demangled.
///
/// A clone's suffix is kept, as in `f(int) [clone .part.0]`.
pub fn demangle(symbol: &str) -> Option<String> {
    if symbol.starts_with('?') && symbol.len() < MSVC_SYMBOL_LIMIT {
        return msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok();
    }
    // Mach-O puts one more underscore in front.
    let symbol = if symbol.starts_with("__") {
        &symbol[1..]
    } else {
        symbol
    };
    if is_rust(symbol) {
        demangle_rust(symbol)
    } else if symbol.starts_with("_Z") {
        demangle_itanium(symbol)
    } else {
        None
    }
}

/// Whether `symbol` is in one of Rust's two manglings.
fn is_rust(symbol: &str) -> bool {
    if symbol.starts_with("_R") {
        return true;
    }
    // The legacy mangling is Itanium's, with a hash as the last part of the name: `17h`, its digits, and `E`.
    let starts_with_hash = |rest: &str| rest.as_bytes().get(RUST_HASH_DIGITS) == Some(&b'E');
    symbol.starts_with("_ZN") && symbol.split("17h").skip(1).any(starts_with_hash)
}

fn demangle_rust(symbol: &str) -> Option<String> {
    let parsed = rustc_demangle::try_demangle(symbol).ok()?;
    let mut readable = BoundedString::default();
    // The alternate format leaves the hash out.
    write!(readable, "{parsed:#}").ok()?;
    Some(readable.text)
}

fn demangle_itanium(symbol: &str) -> Option<String> {
    let suffix_start = symbol.find('.').unwrap_or(symbol.len());
    let (mangled, suffix) = symbol.split_at(suffix_start);
    let parsed = cpp_demangle::BorrowedSymbol::new(mangled.as_bytes()).ok()?;
    let mut readable = BoundedString::default();
    parsed
        .structured_demangle(&mut readable, &Default::default())
        .ok()?;
    if !suffix.is_empty() {
        write!(readable, " [clone {suffix}]").ok()?;
    }
    Some(readable.text)
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn each_scheme_is_read() {
        assert_eq!(
            demangle("_ZN3net5Codec6encodeEi").unwrap(),
            "net::Codec::encode(int)"
        );
        assert_eq!(demangle("__Z1fi.part.0").unwrap(), "f(int) [clone .part.0]");
        assert_eq!(
            demangle("_ZN3app4main17h0123456789abcdefE").unwrap(),
            "app::main"
        );
        assert_eq!(demangle("?f@@YAHH@Z").unwrap(), "int __cdecl f(int)");
        assert_eq!(demangle("main"), None);
        assert_eq!(demangle("_Reset"), None);
    }
}
