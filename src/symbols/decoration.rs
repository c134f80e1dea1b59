//! The decoration of C names on 32-bit Windows: `_f@8` for `__stdcall`, and `@f@8` for `__fastcall`.
//!
//! The number is the bytes of the arguments. The symbols and clang's dumps have it, and GCC's dumps do not.

/// MSVC's routines for two 64-bit numbers, which are `__stdcall` without the decoration.
const LONG_ARITHMETIC: [&str; 7] = [
    "_allmul",
    "_alldiv",
    "_allrem",
    "_alldvrm",
    "_aulldiv",
    "_aullrem",
    "_aulldvrm",
];

/// The name without its decoration, if it has any.
pub fn undecorated(symbol: &str) -> &str {
    parts(symbol, ['_', '@']).map_or(symbol, |(name, _)| name)
}

/// The bytes that a `__stdcall` function takes off the stack as it returns.
pub fn stdcall_bytes(symbol: &str) -> Option<u16> {
    if LONG_ARITHMETIC.contains(&symbol) {
        return Some(16);
    }
    Some(parts(symbol, ['_'])?.1)
}

fn parts<const N: usize>(symbol: &str, prefixes: [char; N]) -> Option<(&str, u16)> {
    let (name, bytes) = symbol.strip_prefix(prefixes)?.split_once('@')?;
    Some((name, bytes.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stdcall_takes_all_its_arguments_from_the_stack() {
        assert_eq!(stdcall_bytes("_mix@8"), Some(8));
        assert_eq!(stdcall_bytes("_allmul"), Some(16));
        assert_eq!(stdcall_bytes("@mix@8"), None);
        assert_eq!(undecorated("@mix@8"), "mix");
        assert_eq!(undecorated("_exit@GLIBC_2.2.5"), "_exit@GLIBC_2.2.5");
    }
}
