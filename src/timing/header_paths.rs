//! The spellings of a header's path that mean one file.

use rustc_hash::FxHashMap;

use crate::symbols::{StringId, Strings, normalise_path};

/// Whether a path has a drive letter or a backslash, which shows that its trace was made on Windows.
pub fn is_from_windows(path: &str) -> bool {
    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    has_drive || (!path.starts_with('/') && path.contains('\\'))
}

/// The headers of traces from Windows, where neither the case nor the kind of slash matters.
#[derive(Clone, Default)]
pub struct WindowsHeaders {
    /// By the path in lower case, with forward slashes.
    spellings: FxHashMap<String, Spellings>,
}

/// Two of the ways in which one header is spelled.
#[derive(Clone, Copy)]
struct Spellings {
    /// It stands for the header while traces are added.
    first: StringId,
    /// It is shown, since it does not depend on the order in which they were added.
    least: StringId,
}

impl WindowsHeaders {
    /// The string that stands for every spelling of this path.
    pub fn intern(&mut self, path: &str, strings: &mut Strings) -> StringId {
        let mut spelling = normalise_path(&path.replace('\\', "/")).into_owned();
        let key = spelling.to_lowercase();
        if path.contains('\\') {
            spelling = spelling.replace('/', "\\");
        }
        let id = strings.intern(&spelling);
        let known = self.spellings.entry(key).or_insert(Spellings {
            first: id,
            least: id,
        });
        if spelling.as_str() < strings.get(known.least) {
            known.least = id;
        }
        known.first
    }

    /// For each string that stands for a header, the one to show.
    pub fn shown_spellings(&self) -> FxHashMap<StringId, StringId> {
        let all = self.spellings.values();
        all.map(|spellings| (spellings.first, spellings.least))
            .collect()
    }
}
