//! What a row is known by from one build to the next: its name without what an edit elsewhere would change.

use super::{Name, Position, clone_kind, without_clone_suffix};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PairingKey {
    /// Rows are of one thing only if this is equal. The other fields choose among several such rows.
    pub name: String,
    /// Such as the symbol, which tells constructor variants and Rust's instances of one generic apart.
    pub exact: String,
    /// Compared from its end, since it may start with the build's folder.
    pub path: String,
    /// Line numbers shift, but their order stays.
    pub order: Vec<u32>,
}

impl PairingKey {
    pub fn of_name(name: &Name) -> Self {
        let exact = format!(
            "{} {}",
            without_clone_suffix(name.symbol()),
            clone_kind(name.symbol()).join(".")
        );
        PairingKey {
            exact,
            ..PairingKey::of_text(name.readable())
        }
    }

    pub fn of_path(path: &str) -> Self {
        PairingKey {
            name: Position::new(path, 0, 0).file_name().into(),
            path: path.into(),
            ..PairingKey::default()
        }
    }

    /// Drops folders, line numbers, clone suffixes and Rust's hashes, wherever in the text they are.
    pub fn of_text(text: &str) -> Self {
        const BREAKS: [char; 7] = [' ', '(', ')', '<', '>', ',', '='];
        let mut pairing_key = PairingKey::default();
        for piece in text
            .split(" [clone ")
            .next()
            .unwrap_or_default()
            .split_inclusive(BREAKS)
        {
            let mut word = piece.trim_end_matches(BREAKS);
            let end = &piece[word.len()..];
            if word.contains(['.', ':', '/']) && !word.starts_with(|c: char| c.is_ascii_digit()) {
                let at = Position::parse(word);
                pairing_key.order.extend(
                    [at.line, at.column]
                        .into_iter()
                        .filter(|&number| number > 0),
                );
                word = &word[..at.file.len()];
                if word.contains(['/', '\\']) && !word.contains("operator") {
                    pairing_key.path = word.into();
                    word = &word[word.len() - at.file_name().len()..];
                }
                word = without_clone_suffix(word);
                word = without_tail(word, "::h", |hash| {
                    hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok()
                });
                word = without_tail(word, ".", |number| number.parse::<u64>().is_ok());
            }
            pairing_key.name.extend([word, end]);
        }
        pairing_key.exact = pairing_key
            .order
            .iter()
            .map(|number| format!("{number} "))
            .collect();
        pairing_key
    }

    pub fn at(mut self, position: Option<Position>) -> Self {
        if let Some(at) = position {
            self.path = (*at.file).into();
            self.order.extend([at.line, at.column]);
        }
        self
    }
}

fn without_tail<'a>(word: &'a str, mark: &str, is_tail: impl Fn(&str) -> bool) -> &'a str {
    word.rsplit_once(mark)
        .filter(|(_, tail)| is_tail(tail))
        .map_or(word, |(head, _)| head)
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
