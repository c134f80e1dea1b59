//! The opening of one input, which ends with its clean text or its bytes in memory.

use super::Input;
use super::archive::{Archive, is_archive};
use super::limits::Limits;
use super::log::Fault;
use super::origin::Origin;
use super::rendered::AddedLines;
use super::sections::{Section, split_sections, text_above_sections};
use super::stream::{InputBytes, InputStream};
use super::text;

/// Text may have stray NULs, as long as there are more than this many bytes for each.
const BYTES_PER_STRAY_NUL: usize = 64;

/// The contents of one input in memory, from which the readers borrow.
pub struct Opened {
    path: String,
    /// It is empty for a binary file.
    text: String,
    /// It is empty for a text file, and holds only the head of a binary file that no reader wants.
    bytes: Vec<u8>,
    limits: Limits,
    /// A warning for the user, if the compressed data broke off. What came before the break is kept.
    pub damage: Option<String>,
    pub added_lines: AddedLines,
    /// It is set for an archive, which has neither text nor bytes of its own.
    pub archive: Option<Archive>,
}

/// Reads an input into memory.
///
/// `is_wanted` sees the first bytes, and says whether they start a binary format that is to be read. Other binary files
/// are not read further.
pub fn open(
    origin: &Origin,
    limits: Limits,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Result<Opened, Fault> {
    read_whole(InputStream::open(origin, limits)?, is_wanted)
}

/// As [`open`], for an input whose head has been read.
pub fn read_whole(stream: InputStream, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Opened, Fault> {
    let origin = stream.origin;
    let limits = stream.limits;
    let mut opened = Opened {
        path: origin.label(),
        text: String::new(),
        bytes: Vec::new(),
        limits,
        damage: None,
        added_lines: AddedLines::default(),
        archive: None,
    };
    if is_archive(stream.head()) && !origin.is_member() {
        opened.archive = Some(Archive::new(origin, stream)?);
        return Ok(opened);
    }
    let is_wanted_binary = is_wanted(stream.head());
    if !is_wanted_binary && !looks_like_text(stream.head()) {
        opened.bytes = stream.into_head();
        return Ok(opened);
    }

    let InputBytes { bytes, damage } = stream.read_all()?;
    opened.damage = damage;
    if is_wanted_binary {
        opened.bytes = bytes;
    } else {
        opened.text = text::unwrap_log(text::clean(bytes, limits)?, &mut opened.added_lines);
    }
    Ok(opened)
}

/// Reads a file of the program's own code, in which nothing is taken for a log's prefix.
pub fn open_source_code(origin: &Origin, limits: Limits) -> Result<String, Fault> {
    let stream = InputStream::open(origin, limits)?;
    if !looks_like_text(stream.head()) {
        return Ok(String::new());
    }
    text::clean(stream.read_all()?.bytes, limits)
}

/// Guesses whether a file that starts with `head` is text.
///
/// NULs are the sign of a binary file, with two exceptions. UTF-16 is full of them, but has a byte order mark. And a
/// log may hold a stray NUL from some program's output.
fn looks_like_text(head: &[u8]) -> bool {
    let nuls = memchr::memchr_iter(0, head).count();
    if nuls == 0 || encoding_rs::Encoding::for_bom(head).is_some() {
        return true;
    }
    nuls * BYTES_PER_STRAY_NUL < head.len() && is_start_of_utf8(head)
}

/// Whether `head` is valid UTF-8, but for a last character that it may cut in two.
fn is_start_of_utf8(head: &[u8]) -> bool {
    match str::from_utf8(head) {
        Ok(_) => true,
        Err(error) => error.error_len().is_none(),
    }
}

impl Opened {
    /// The whole file as one input.
    pub fn whole(&self) -> Input<'_> {
        Input {
            path: &self.path,
            text: &self.text,
            bytes: &self.bytes,
            limits: self.limits,
            debug_files: &[],
            fragments: None,
        }
    }

    /// The text above the first section, unless it is a test's commentary.
    pub fn above_sections(&self) -> &str {
        text_above_sections(&self.text)
    }

    /// The file's `;--- NAME` sections. Most files have none.
    pub fn sections(&self) -> Vec<Section<'_>> {
        split_sections(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::stream::PIECE_LENGTH;

    #[test]
    fn a_file_that_is_truncated_under_us_is_an_error_and_no_crash() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), vec![b'a'; 3 * PIECE_LENGTH]).unwrap();
        let truncate = |_: &[u8]| file.as_file().set_len(PIECE_LENGTH as u64).is_err();
        let fault = open(
            &Origin::File(file.path().into()),
            Limits::default(),
            truncate,
        )
        .err()
        .unwrap();
        assert_eq!(fault.note.message, "it shrank while it was being read");
    }
}
