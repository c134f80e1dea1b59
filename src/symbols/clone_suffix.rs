//! The suffixes that compilers add to a symbol when they copy, split or rename a function, as in `parse.part.0`.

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
    let starts = CLONE_SUFFIXES
        .iter()
        .filter_map(|suffix| symbol.find(suffix));
    let end = starts.min().unwrap_or(symbol.len());
    &symbol[..end]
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
    match readable.split_once(" [clone ") {
        Some((name, _)) => name,
        None => readable,
    }
}
