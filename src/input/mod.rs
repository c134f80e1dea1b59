//! The layer that turns paths into clean text or bytes, and collects what went wrong on the way.
//!
//! [`discover()`] lists the files to read, and [`open()`] reads one. A reader then gets an [`Input`], goes through it
//! with [`scan`] or a [`Cursor`], and reports to a [`Log`] or fails with a [`Fault`]. Nothing here reads a compiler's
//! formats.

mod archive;
mod cursor;
mod discover;
mod fragments;
mod limits;
mod log;
mod open;
mod origin;
mod phrases;
mod prefix_pattern;
mod prefixes;
mod rendered;
mod runs;
mod scaffolding;
pub mod scan;
mod sections;
mod source_roots;
mod stream;
mod text;
mod timestamps;
mod universal;
pub mod yaml;

use std::path::PathBuf;

pub use archive::Archive;
pub use cursor::Cursor;
pub use discover::{FileIdentity, InputFile, Obstacle, discover};
pub use fragments::Fragments;
pub use limits::{Limits, parse_size};
pub use log::{Fault, FileLocation, Log};
pub use open::{Opened, open, open_source_code, read_whole};
pub use origin::Origin;
pub use phrases::Phrases;
pub use runs::{DocumentRuns, NotPlain, RunShape};
pub use scaffolding::{is_cached_by_cargo, is_scaffolding};
pub use source_roots::find_below_roots;
pub use stream::InputStream;
pub use universal::Slice;

/// One thing to recognise and read: a whole file, or one `;--- NAME` section of it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// What the input is called in messages.
    pub path: &'a str,
    /// The contents of a text file, and empty for a binary one.
    ///
    /// Lines end in `\n` alone and hold no colour escapes, timestamps or other prefixes.
    pub text: &'a str,
    /// The contents of a binary file, and empty for a text file.
    pub bytes: &'a [u8],
    pub limits: Limits,
    /// The other inputs of the build that may hold a program's debug information.
    pub debug_files: &'a [PathBuf],
    /// Set while the probes run, to spare most of their searches.
    pub fragments: Option<&'a Fragments<'a>>,
}

impl<'a> Input<'a> {
    #[cfg(test)]
    pub fn from_text(text: &'a str) -> Self {
        Input {
            path: "test",
            text,
            bytes: &[],
            limits: Limits::default(),
            debug_files: &[],
            fragments: None,
        }
    }

    /// The lines with their numbers, from 1.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        (1..).zip(scan::lines(self.text))
    }

    /// The location of the last line, which is where to report that the input is cut off.
    pub fn end(&self) -> FileLocation {
        FileLocation::Line(self.lines().count())
    }

    /// The same input, cut to about `length` bytes, so that a probe of a large file stays cheap.
    pub fn head(&self, length: usize) -> Self {
        let end = self.text.floor_char_boundary(length);
        Input {
            text: &self.text[..end],
            ..*self
        }
    }

    /// Whether a line that contains `needle` passes `test`. This is how most probes look.
    pub fn has_line(&self, needle: &str, test: impl Fn(&str) -> bool) -> bool {
        self.may_have(needle) && scan::lines_with(self.text, needle).any(test)
    }

    /// Whether the text contains `needle`.
    pub fn has(&self, needle: &str) -> bool {
        self.may_have(needle) && scan::after(self.text, needle).is_some()
    }

    /// A test that takes no time, and that passes every `needle` that the text contains.
    pub fn may_have(&self, needle: &str) -> bool {
        let rules_out = |fragments: &Fragments| fragments.rule_out(needle, self.text);
        needle.len() <= self.text.len() && !self.fragments.is_some_and(rules_out)
    }

    /// Whether `line`, a slice of this text, is the last one and lacks its line feed.
    ///
    /// A number at the end of such a line may have lost digits.
    pub fn ends_within(&self, line: &str) -> bool {
        let line_end = line.as_bytes().as_ptr_range().end;
        let text_end = self.text.as_bytes().as_ptr_range().end;
        !line.is_empty() && line_end == text_end
    }
}
