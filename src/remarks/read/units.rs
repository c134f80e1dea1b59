//! Keeps apart the messages of compiles that ran at once and wrote to one log.

/// A file that ends so is compiled, and not included.
const SOURCE_SUFFIXES: [&str; 7] = [".c", ".cc", ".cpp", ".cxx", ".C", ".m", ".mm"];

/// Whether messages on these two files are surely of different compiles.
pub fn are_other_units(one: &str, other: &str) -> bool {
    let is_source = |path: &str| SOURCE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix));
    one != other && is_source(one) && is_source(other)
}
