//! The key by which a row is recognised from one build to the next.

use super::clone_suffix::{clone_kind, without_clone_label, without_clone_suffix};
use super::demangle::RUST_HASH_DIGITS;
use super::name::Name;
use super::path::{file_name, is_windows_path};
use super::position::{Position, split_line_and_column};

/// The characters that end a word of a label, such as the position in `(lambda at a.cpp:3:9)`.
const WORD_BREAKS: [char; 7] = [' ', '(', ')', '<', '>', ',', '='];

/// What a row is known by from one build to the next: its label, without what an edit elsewhere would change.
///
/// Rows of two builds can be paired only if their keys have the same `name`. What was taken out of the label goes to
/// the other fields, which choose among several rows of that name. For `sort<(lambda at /b/one/a.cpp:3:9)>`:
///
/// | Field   | Value                     |
/// | ------- | ------------------------- |
/// | `name`  | `sort<(lambda at a.cpp)>` |
/// | `exact` | `3 9 `                    |
/// | `path`  | `/b/one/a.cpp`            |
/// | `order` | `[3, 9]`                  |
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PairingKey {
    /// The part that stays the same between builds.
    pub name: String,
    /// A finer name that may change between builds. Rows in which it is equal are paired first.
    ///
    /// For a function it is the symbol, which distinguishes constructor variants, and Rust's instances of one generic.
    pub exact: String,
    /// The source file. It is compared from its end, since it may start with the build's folder.
    ///
    /// It is in lower case, since one build may be from Windows.
    pub path: String,
    /// Among rows that agree in all of the above, those in which this is equal are paired first. For the copies of one
    /// function in several units, it is the unit.
    pub tie_breaker: String,
    /// Lines and columns, by which the rows that are left are sorted and paired. They shift, but their order stays.
    pub order: Vec<u32>,
}

impl PairingKey {
    /// The key of a row that is about a function.
    pub fn of_name(name: &Name) -> Self {
        let original = without_clone_suffix(name.symbol());
        let kind = clone_kind(name.symbol()).join(".");
        PairingKey {
            exact: format!("{original} {kind}"),
            ..PairingKey::of_text(name.readable())
        }
    }

    /// The key of a row that is about a file.
    pub fn of_path(path: &str) -> Self {
        PairingKey {
            name: file_name(path).to_ascii_lowercase(),
            exact: file_name(path).to_owned(),
            path: path.to_ascii_lowercase(),
            ..PairingKey::default()
        }
    }

    /// The key of a row with any label.
    ///
    /// Its name lacks folders, line numbers, clone suffixes and Rust's hashes, wherever in the label they are.
    pub fn of_text(text: &str) -> Self {
        let mut key = PairingKey::default();
        key.name.reserve_exact(text.len());
        for piece in without_clone_label(text).split_inclusive(WORD_BREAKS) {
            let word = piece.trim_end_matches(WORD_BREAKS);
            let word_break = &piece[word.len()..];
            key.add_word(word);
            key.name.push_str(word_break);
        }
        key.exact = key
            .order
            .iter()
            .map(|number| format!("{number} "))
            .collect();
        key
    }

    /// Adds to the key where its row is in the source, if that is known.
    pub fn at(mut self, position: Option<Position>) -> Self {
        if let Some(position) = position {
            self.path = position.file.to_ascii_lowercase();
            self.order.push(position.line);
            self.order.push(position.column);
        }
        self
    }

    /// Appends the stable part of one word of a label to `name`, and puts the rest of it in `path` and `order`.
    fn add_word(&mut self, word: &str) {
        // The digits after the point of `f<1.5>` are no suffix.
        let is_number = word.starts_with(|character: char| character.is_ascii_digit());
        if is_number || !word.bytes().any(|byte| matches!(byte, b'.' | b':' | b'/')) {
            self.name.push_str(word);
            return;
        }

        // A word that is no position is read as a file without line and column, so it stays whole.
        let (mut stem, line_and_column) = split_line_and_column(word);
        for number in line_and_column {
            if number > 0 {
                self.order.push(number);
            }
        }

        // The slash of `a::operator/` ends no folder.
        let has_folder = stem.contains(['/', '\\']) && !stem.contains("operator");
        if has_folder {
            self.path = stem.to_ascii_lowercase();
            stem = file_name(stem);
        }

        stem = without_clone_suffix(stem);
        stem = without_rust_hash(stem);
        stem = without_number_suffix(stem);
        if has_folder && is_windows_path(word) {
            self.name.push_str(&stem.to_ascii_lowercase());
        } else {
            self.name.push_str(stem);
        }
    }
}

/// `app::main` for `app::main::h0123456789abcdef`.
fn without_rust_hash(word: &str) -> &str {
    if let Some(hash_start) = word.len().checked_sub(RUST_HASH_DIGITS)
        && let Some((before, hash)) = word.split_at_checked(hash_start)
        && let Some(name) = before.strip_suffix("::h")
        && u64::from_str_radix(hash, 16).is_ok()
    {
        return name;
    }
    word
}

/// `pack` for `pack.17`. Compilers add such a number to make a local name unique.
fn without_number_suffix(word: &str) -> &str {
    if let Some((name, number)) = word.rsplit_once('.')
        && number.parse::<u64>().is_ok()
    {
        return name;
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(symbol: &str) -> String {
        PairingKey::of_name(&Name::new(symbol)).name
    }

    #[test]
    fn what_shifts_between_builds_is_left_out() {
        for (before, after) in [
            ("pack.constprop.0.isra.0", "pack.constprop.3"),
            ("pack.lto_priv.0", "pack"),
            ("pack.17", "pack.llvm.8812"),
            ("_Z4packi.part.0", "_Z4packi.part.1"),
            (
                "_ZN3app4main17h0123456789abcdefE",
                "_ZN3app4main17hfedcba9876543210E",
            ),
            (
                "app::main::h0123456789abcdef",
                "app::main::hfedcba9876543210",
            ),
            (
                "sort<(lambda at /b/one/a.cpp:3:9)>",
                "sort<(lambda at /b/two/a.cpp:14:9)>",
            ),
        ] {
            assert_eq!(name(before), name(after));
        }
    }

    #[test]
    fn different_functions_keep_different_names() {
        for (one, other) in [
            ("_Z4packi", "_Z4packd"),
            ("a::operator/(int)", "b::operator/(int)"),
            ("f<1.5>", "f<1.6>"),
        ] {
            assert_ne!(name(one), name(other));
        }
    }
}
