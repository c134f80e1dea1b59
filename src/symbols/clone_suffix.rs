//! The suffixes that compilers add to a symbol when they copy, split or rename a function, as in `parse.part.0`.

use memchr::memchr_iter;

/// How such a suffix starts, in GCC and in LLVM.
const CLONE_SUFFIXES: [&str; 10] = [
    ".part",
    ".constprop",
    ".isra",
    ".cold",
    ".lto_priv",
    ".llvm.",
    ".memprof.",
    ".__uniq.",
    ".specialized.",
    ".localalias",
];

/// The symbol of the function that a clone was made from: `parse` for `parse.constprop.0.isra.0`.
pub fn without_clone_suffix(symbol: &str) -> &str {
    let starts_suffix = |&dot: &usize| {
        let rest = &symbol[dot..];
        CLONE_SUFFIXES.iter().any(|suffix| rest.starts_with(suffix))
    };
    let end = memchr_iter(b'.', symbol.as_bytes()).find(starts_suffix);
    &symbol[..end.unwrap_or(symbol.len())]
}

/// The words of a clone's suffix: `constprop` and `isra` for `parse.constprop.0.isra.0`.
///
/// The numbers are left out because `.su` files drop them, and LTO's own words because they change from link to link.
pub fn clone_kind(symbol: &str) -> Vec<&str> {
    let suffix = &symbol[without_clone_suffix(symbol).len()..];
    suffix
        .split('.')
        .filter(|part| part.starts_with(char::is_alphabetic))
        .filter(|part| !matches!(*part, "lto_priv" | "llvm"))
        .collect()
}

/// A demangled name without the ` [clone .part.0]` that stands for its symbol's suffix.
pub fn without_clone_label(readable: &str) -> &str {
    let mut brackets = memchr_iter(b'[', readable.as_bytes());
    let original = brackets.find_map(|bracket| {
        let (before, rest) = readable.split_at(bracket);
        before
            .strip_suffix(' ')
            .filter(|_| rest.starts_with("[clone "))
    });
    original.unwrap_or(readable)
}
