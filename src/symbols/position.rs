use std::borrow::Cow;
use std::sync::Arc;

/// A place in source code. Line and column are 0 where the producer gave none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn new(file: &str, line: u32, column: u32) -> Self {
        Position {
            file: file.into(),
            line,
            column,
        }
    }

    /// Reads `file`, `file:line` or `file:line:column`.
    pub fn parse(text: &str) -> Self {
        fn split(text: &str) -> Option<(&str, u32)> {
            text.rsplit_once(':')
                .and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
        }
        match split(text).map(|(rest, last)| (split(rest), rest, last)) {
            Some((Some((file, line)), _, column)) => Position::new(file, line, column),
            Some((None, file, line)) => Position::new(file, line, 0),
            None => Position::new(text, 0, 0),
        }
    }

    pub fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// `name.c:12`, for a narrow column.
    pub fn brief(&self) -> String {
        if self.line == 0 {
            self.file_name().into()
        } else {
            format!("{}:{}", self.file_name(), self.line)
        }
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.line, self.column) {
            (0, _) => write!(formatter, "{}", self.file),
            (line, 0) => write!(formatter, "{}:{line}", self.file),
            (line, column) => write!(formatter, "{}:{line}:{column}", self.file),
        }
    }
}

/// Resolves `.` and `..` by the text alone: the path may be from another machine.
pub fn normalise_path(path: &str) -> Cow<'_, str> {
    if !path.contains("./") {
        return path.into();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match (part, parts.last()) {
            (".", _) => {}
            ("..", Some(&last)) if !last.is_empty() && last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/").into()
}

/// The folders and the name of a path, the name first.
pub fn path_from_end(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "." | ".."))
}

/// Whether one path is the end of the other, as when compilers ran in different folders.
pub fn is_same_file(one: &str, other: &str) -> bool {
    path_from_end(one)
        .zip(path_from_end(other))
        .all(|(a, b)| a == b)
}

/// Takes `file.c:name` apart, by which a user picks one of several statics.
pub fn split_file(wanted: &str) -> (Option<&str>, &str) {
    let is_split = |&(file, name): &(&str, &str)| {
        file.contains('.') && !file.contains(['(', '<']) && !name.starts_with(':')
    };
    wanted
        .split_once(':')
        .filter(is_split)
        .map_or((None, wanted), |(file, name)| (Some(file), name))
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

    #[test]
    fn a_drive_letter_is_no_line_number() {
        assert_eq!(
            Position::parse(r"C:\a.c:3:4"),
            Position::new(r"C:\a.c", 3, 4)
        );
        assert_eq!(Position::parse(r"C:\a.c"), Position::new(r"C:\a.c", 0, 0));
    }
}
