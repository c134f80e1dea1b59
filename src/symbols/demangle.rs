//! The demangling of Itanium C++, Rust and MSVC symbols into readable names.

use std::fmt::{self, Write};

use super::msvc_size::expanded_length;

/// The most bytes that a demangled name may have.
///
/// Substitutions let a short symbol expand exponentially, and no name that a person reads is this long.
const LONGEST_NAME: usize = 1 << 16;
/// The length from which a symbol is left as it is, since its readable form would be too long anyway.
const LONGEST_SYMBOL: usize = LONGEST_NAME;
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
    if symbol.len() > LONGEST_SYMBOL {
        return None;
    }
    if symbol.starts_with('?') {
        return demangle_msvc(symbol);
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

fn demangle_msvc(symbol: &str) -> Option<String> {
    if expanded_length(symbol) > LONGEST_NAME {
        return None;
    }
    msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok()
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
    fn a_symbol_that_would_explode_is_left_as_it_is() {
        let levels = (0..9).map(|digit| format!("P6AX{}@Z", digit.to_string().repeat(30)));
        let wide = format!("?f@@YAXPAH{}@Z", levels.collect::<String>());
        let doubling = format!("?f@@YAX{}Vb@@{}@Z", "V?$a@".repeat(40), "0@@".repeat(40));
        let deep = format!("?f@@YAX{}H@Z", "PA".repeat(20_000));
        let itanium = format!("_Z1f{}i", "P".repeat(20_000));
        for symbol in [wide, doubling, deep, itanium] {
            assert_eq!(demangle(&symbol), None);
        }
    }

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
