//! The paths of source files, as text.
//!
//! A path in a dump may be from another machine, even a Windows one, so the file system is never asked.

use std::borrow::Cow;

/// What separates the parts of a path, on Unix and on Windows.
const SEPARATORS: [char; 2] = ['/', '\\'];

/// The extensions of files that are compiled on their own, unlike headers.
const SOURCE_EXTENSIONS: [&str; 12] = [
    "c", "cc", "cpp", "cxx", "c++", "C", "m", "mm", "cu", "f", "f90", "F90",
];

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or_default()
}

/// A file's name up to its first dot, which `a.c`, `a.su` and `a.cpp.opt.yaml` share.
pub fn file_stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// Whether a file of this name is compiled on its own.
pub fn is_main_file(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

/// Whether a path is surely from Windows, where case makes no difference.
pub fn is_windows_path(path: &str) -> bool {
    path.contains('\\') || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Resolves the `.` and `..` in a path, as far as its text allows.
///
/// A Windows path gets forward slashes and a capital drive letter. The rest keeps its case, since it is shown.
pub fn normalise_path(path: &str) -> Cow<'_, str> {
    if !path.contains("./") && !is_windows_path(path) {
        return path.into();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(SEPARATORS) {
        // The empty part in front of a leading slash is the root, which has no parent.
        let is_at_drive = parts.len() == 1 && has_drive(path);
        let can_go_up =
            parts.last().is_some_and(|&last| !matches!(last, "" | "..")) && !is_at_drive;
        // Two separators in a row mean one, except at the start of a network path.
        let is_doubled = part.is_empty() && parts.iter().any(|part| !part.is_empty());
        if part == ".." && can_go_up {
            parts.pop();
        } else if part != "." && !is_doubled {
            parts.push(part);
        }
    }
    let mut normalised = parts.join("/");
    if has_drive(&normalised) {
        normalised[..1].make_ascii_uppercase();
    }
    normalised.into()
}

/// The name of a file and then its folders, innermost first.
pub fn path_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(SEPARATORS)
        .filter(|part| !matches!(*part, "" | "." | ".."))
}

/// Whether one path is the end of the other, as when compilers ran in different folders.
pub fn is_same_file(one: &str, other: &str) -> bool {
    let ignores_case = is_windows_path(one) || is_windows_path(other);
    path_from_end(one)
        .zip(path_from_end(other))
        .all(|(part, other_part)| {
            part == other_part || (ignores_case && part.eq_ignore_ascii_case(other_part))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_spells_one_file_in_many_ways() {
        assert_eq!(normalise_path(r"c:\src\\lib\..\inc/A.h"), "C:/src/inc/A.h");
        assert!(is_same_file(r"C:\Src\A.h", "src/a.h"));
        assert!(!is_same_file("Src/A.h", "src/a.h"));
    }

    #[test]
    fn paths_lose_their_detours() {
        assert_eq!(
            normalise_path("/usr/lib/gcc/12/../../../include/./map"),
            "/usr/include/map"
        );
        assert_eq!(normalise_path("./../../a.h"), "../../a.h");
    }
}
