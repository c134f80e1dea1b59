//! Turns paths into clean text or bytes, and collects what went wrong on the way. Knows no format.

mod cursor;
mod discover;
mod limits;
mod log;
mod open;
pub mod scan;
mod text;
pub mod yaml;

pub use cursor::Cursor;
pub use discover::{InputFile, Origin, discover};
pub use limits::{Limits, parse_size};
pub use log::{Fault, FileLocation, Log};
pub use open::open;

/// One thing to recognise and read: a whole file, or one `;--- NAME` section of it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// As shown to the user.
    pub path: &'a str,
    /// Empty for a binary file. Lines end in `\n` alone and hold no colour escapes or CI timestamps.
    pub text: &'a str,
    /// Empty for a text file.
    pub bytes: &'a [u8],
    pub limits: Limits,
}

impl<'a> Input<'a> {
    #[cfg(test)]
    pub fn from_text(text: &'a str) -> Self {
        Input {
            path: "test",
            text,
            bytes: &[],
            limits: Limits::default(),
        }
    }

    /// The lines with their numbers, from 1.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        (1..).zip(scan::lines(self.text))
    }

    /// Its last line, where a cut shows.
    pub fn end(&self) -> FileLocation {
        FileLocation::Line(self.lines().count())
    }

    /// The same input, cut to about `length` bytes, so that a probe of a large file stays cheap.
    pub fn head(&self, length: usize) -> Self {
        Input {
            text: &self.text[..self.text.floor_char_boundary(length)],
            ..*self
        }
    }

    /// Whether a line that contains `needle` passes `test`. This is how most probes look.
    pub fn has_line(&self, needle: &str, test: impl Fn(&str) -> bool) -> bool {
        scan::lines_with(self.text, needle).any(test)
    }

    /// Whether `line`, a slice of this text, is the last one and lacks its end: a number there may have lost digits.
    pub fn ends_within(&self, line: &str) -> bool {
        !line.is_empty()
            && std::ptr::eq(
                line.as_bytes().as_ptr_range().end,
                self.text.as_bytes().as_ptr_range().end,
            )
    }
}
