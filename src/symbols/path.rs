//! The paths of source files, as text.
//!
//! A path in a dump may be from another machine, even a Windows one, so the file system is never asked.

use std::borrow::Cow;

/// What separates the parts of a path, on Unix and on Windows.
const SEPARATORS: [char; 2] = ['/', '\\'];

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or_default()
}

/// Resolves the `.` and `..` in a path, as far as its text allows.
pub fn normalise_path(path: &str) -> Cow<'_, str> {
    if !path.contains("./") {
        return path.into();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        // The empty part in front of a leading slash is the root, which has no parent.
        let can_go_up = parts.last().is_some_and(|&last| !matches!(last, "" | ".."));
        if part == ".." && can_go_up {
            parts.pop();
        } else if part != "." {
            parts.push(part);
        }
    }
    parts.join("/").into()
}

/// The name of a file and then its folders, innermost first.
pub fn path_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(SEPARATORS)
        .filter(|part| !matches!(*part, "" | "." | ".."))
}

/// Whether one path is the end of the other, as when compilers ran in different folders.
pub fn is_same_file(one: &str, other: &str) -> bool {
    path_from_end(one)
        .zip(path_from_end(other))
        .all(|(part, other_part)| part == other_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_lose_their_detours() {
        assert_eq!(
            normalise_path("/usr/lib/gcc/12/../../../include/./map"),
            "/usr/include/map"
        );
        assert_eq!(normalise_path("./../../a.h"), "../../a.h");
    }
}
