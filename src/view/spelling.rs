//! How names and paths are written for people. Programs always get paths as the inputs have them.

use std::borrow::Cow;

use super::{Details, RowId, View, format};
use crate::symbols::normalise_path;

/// The characters after which a path can start within a text.
const PATH_OPENERS: [char; 6] = [' ', '(', '<', '=', '\'', '"'];

/// The user's choice of names, and the folder that paths are relative to.
#[derive(Clone, Copy, Default)]
pub struct Spelling<'a> {
    /// Functions are shown by their symbols, and paths as they are.
    pub raw_names: bool,
    /// The ways in which compilers spell the project's folder, each with a slash at its end.
    pub project_folders: &'a [String],
}

impl Spelling<'_> {
    /// A cell as it goes to a terminal.
    pub fn cell(self, view: &View, row: RowId, column: usize) -> String {
        self.text(&view.text(row, column, self.raw_names))
    }

    /// Any text as it goes to a terminal: inert, and with its paths short.
    pub fn text(self, text: &str) -> String {
        format::inert(&self.with_short_paths(text)).into_owned()
    }

    /// Shortens the paths in details. Source code stays as it is.
    pub fn details(self, mut details: Details) -> Details {
        for line in &mut details.lines {
            if line.tokens.is_some() {
                continue;
            }
            line.text = self.with_short_paths(&line.text).into_owned();
            if let Some(trail) = &mut line.trail {
                *trail = self.with_short_paths(trail).into_owned();
            }
        }
        details
    }

    /// Takes the detours and the project's folder out of the paths in `text`.
    pub fn with_short_paths(self, text: &str) -> Cow<'_, str> {
        if self.raw_names || !text.contains('/') {
            return text.into();
        }
        let mut normalised = String::new();
        for word in text.split_inclusive(' ') {
            if (word.starts_with('/') || word.contains("/./")) && !word.contains('\\') {
                normalised.push_str(&normalise_path(word));
            } else {
                normalised.push_str(word);
            }
        }
        self.pieces_outside_folders(&normalised).concat().into()
    }

    /// What is left of `text` without the project's folder at the start of each path.
    fn pieces_outside_folders(self, text: &str) -> Vec<&str> {
        let mut pieces = Vec::new();
        let mut piece_start = 0;
        let after_openers = text.match_indices(PATH_OPENERS).map(|(at, _)| at + 1);
        for start in std::iter::once(0).chain(after_openers) {
            let mut folders = self.project_folders.iter();
            let rest = folders.find_map(|folder| text[start..].strip_prefix(folder.as_str()));
            // The folder itself would be left without a name.
            if let Some(rest) = rest.filter(|rest| !rest.is_empty() && !rest.starts_with(' '))
                && start >= piece_start
            {
                pieces.push(&text[piece_start..start]);
                piece_start = text.len() - rest.len();
            }
        }
        pieces.push(&text[piece_start..]);
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_within_the_project_become_relative() {
        let spelling = Spelling {
            raw_names: false,
            project_folders: &["/my app/".into(), "app/".into()],
        };
        for (text, short) in [
            ("Source /my app/src/a.h", "Source src/a.h"),
            ("(lambda at /my app/a.cc:3:1)", "(lambda at a.cc:3:1)"),
            ("/old/app/a.h", "/old/app/a.h"),
            ("app/./db/a.h:3", "db/a.h:3"),
            ("include/app/a.h", "include/app/a.h"),
            ("/my app/ · 3 files", "/my app/ · 3 files"),
            ("/usr/bin/../include/map:7", "/usr/include/map:7"),
        ] {
            assert_eq!(spelling.text(text), short);
        }
    }
}
