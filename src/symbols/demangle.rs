//! Itanium, Rust and MSVC symbols to readable names.

use std::fmt::Write;

/// Substitutions let a short symbol expand exponentially; no name that a person reads is this long.
const LONGEST: usize = 1 << 16;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST {
            Err(std::fmt::Error)
        } else {
            Ok(())
        }
    }
}

/// `None` when the symbol is not mangled. A clone's suffix is kept, as `f(int) [clone .part.0]`.
pub fn demangle(symbol: &str) -> Option<String> {
    if symbol.starts_with('?') && symbol.len() < 4096 {
        return msvc_demangler::demangle(symbol, msvc_demangler::DemangleFlags::llvm()).ok();
    }
    // Mach-O puts one more underscore in front.
    let symbol = symbol
        .strip_prefix('_')
        .filter(|rest| rest.starts_with('_'))
        .unwrap_or(symbol);
    let mut out = Bounded(String::new());
    if is_rust(symbol) {
        write!(out, "{:#}", rustc_demangle::try_demangle(symbol).ok()?).ok()?;
    } else if symbol.starts_with("_Z") {
        let (mangled, suffix) = symbol.split_at(symbol.find('.').unwrap_or(symbol.len()));
        let parsed = cpp_demangle::BorrowedSymbol::new(mangled.as_bytes()).ok()?;
        parsed
            .structured_demangle(&mut out, &Default::default())
            .ok()?;
        if !suffix.is_empty() {
            write!(out, " [clone {suffix}]").ok()?;
        }
    } else {
        return None;
    }
    Some(out.0)
}

fn is_rust(symbol: &str) -> bool {
    let is_hash = |tail: &str| tail.as_bytes().get(16) == Some(&b'E');
    symbol.starts_with("_R")
        || (symbol.starts_with("_ZN") && symbol.split("17h").skip(1).any(is_hash))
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
