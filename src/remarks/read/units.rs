//! Keeps apart the messages of compiles that ran at once and wrote to one log.

use crate::symbols::is_main_file;

/// Whether messages on these two files are surely of different compiles.
pub fn are_other_units(one: &str, other: &str) -> bool {
    one != other && is_main_file(one) && is_main_file(other)
}

#[cfg(test)]
mod tests {
    use super::are_other_units;

    #[test]
    fn two_source_files_of_any_language_are_two_compiles_but_a_header_is_none() {
        assert!(are_other_units("a.f90", "b.cu"));
        assert!(!are_other_units("a.c", "a.h"));
    }
}
