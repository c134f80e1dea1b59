//! The decoration of C names on 32-bit Windows: `_f@8` for `__stdcall`, and `@f@8` for `__fastcall`.
//!
//! The number is the bytes of the arguments. The symbols and clang's dumps have it, and GCC's dumps do not.

/// The name without its decoration, if it has any.
pub fn undecorated(symbol: &str) -> &str {
    parts(symbol, ['_', '@']).map_or(symbol, |(name, _)| name)
}

/// The bytes that a `__stdcall` function takes off the stack as it returns.
pub fn stdcall_bytes(symbol: &str) -> Option<u16> {
    Some(parts(symbol, ['_'])?.1)
}

fn parts<const N: usize>(symbol: &str, prefixes: [char; N]) -> Option<(&str, u16)> {
    let (name, bytes) = symbol.strip_prefix(prefixes)?.split_once('@')?;
    Some((name, bytes.parse().ok()?))
}
