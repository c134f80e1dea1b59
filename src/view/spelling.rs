//! How names and paths are written for people. Programs always get paths as the inputs have them.

use std::borrow::Cow;

use super::{Details, RowId, View, format};
use crate::symbols::normalise_path;

/// The user's choice of names, and the folder that paths are relative to.
#[derive(Clone, Copy, Default)]
pub struct Spelling<'a> {
    /// Functions are shown by their symbols, and paths as they are.
    pub raw_names: bool,
    /// An absolute path that ends with a slash.
    pub project_folder: Option<&'a str>,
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
        for line in details
            .lines
            .iter_mut()
            .filter(|line| line.tokens.is_none())
        {
            line.text = self.with_short_paths(&line.text).into_owned();
            if let Some(trail) = &mut line.trail {
                *trail = self.with_short_paths(trail).into_owned();
            }
        }
        details
    }

    /// Takes the detours and the project's folder out of the absolute paths in `text`.
    pub fn with_short_paths(self, text: &str) -> Cow<'_, str> {
        if self.raw_names || !text.contains('/') {
            return text.into();
        }
        let mut normalised = String::new();
        for word in text.split_inclusive(' ') {
            if word.starts_with('/') && !word.contains('\\') {
                normalised.push_str(&normalise_path(word));
            } else {
                normalised.push_str(word);
            }
        }
        let Some(folder) = self.project_folder else {
            return normalised.into();
        };
        let mut short = String::new();
        let mut rest = normalised.as_str();
        while let Some((before, after)) = rest.split_once(folder) {
            short.push_str(before);
            let starts_path = short.is_empty() || short.ends_with([' ', '(', '<', '=', '\'', '"']);
            // The folder itself would be left without a name.
            if !starts_path || after.is_empty() || after.starts_with(' ') {
                short.push_str(folder);
            }
            rest = after;
        }
        (short + rest).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_within_the_project_become_relative() {
        let spelling = Spelling {
            raw_names: false,
            project_folder: Some("/my app/"),
        };
        for (text, short) in [
            ("Source /my app/src/a.h", "Source src/a.h"),
            ("(lambda at /my app/a.cc:3:1)", "(lambda at a.cc:3:1)"),
            ("/old/my app/a.h", "/old/my app/a.h"),
            ("/my app/ · 3 files", "/my app/ · 3 files"),
            ("/usr/bin/../include/map:7", "/usr/include/map:7"),
        ] {
            assert_eq!(spelling.text(text), short);
        }
    }
}
