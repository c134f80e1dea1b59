//! The reading of a large file a few documents or events at a time, so that it is never in memory as a whole.

use std::fs::File;
use std::io::Read;

use memchr::memmem;

use super::limits::Limits;
use super::sections::split_sections;
use super::stream::InputStream;
use super::text;

/// How many bytes are read for a run. So few stay in the cache until they are parsed.
const RUN_LENGTH: u64 = 512 << 10;

/// The file needs cleaning, holds something else, or cannot be read. Opening it whole deals with each of those.
pub struct NotPlain;

/// Which files of one format are read in runs, and where they are cut.
#[derive(Clone, Copy)]
pub struct RunShape {
    /// What the file starts with.
    pub start: &'static str,
    /// A run ends after the first byte of this.
    pub separator: &'static str,
    /// A smaller file is read whole.
    pub least_size: u64,
}

/// The text of a file in runs of whole documents or events.
pub struct DocumentRuns {
    file: File,
    limits: Limits,
    pub file_size: u64,
    separator: &'static str,
    /// The start of the next run, which has been read already. It is empty after the last.
    rest: Vec<u8>,
}

impl DocumentRuns {
    /// `None` unless the input is a large file of this shape.
    pub fn open(stream: &InputStream, shape: RunShape) -> Option<Self> {
        let path = stream.origin.file()?;
        let limits = stream.limits;
        let start = shape.start.as_bytes();
        let has_size = (shape.least_size..=limits.size).contains(&stream.file_size);
        if !has_size || !stream.is_plain() || !stream.head().starts_with(start) {
            return None;
        }
        let mut file = File::open(path).ok()?;
        let mut rest = vec![0; start.len()];
        file.read_exact(&mut rest).ok()?;
        Some(DocumentRuns {
            file,
            limits,
            file_size: stream.file_size,
            separator: shape.separator,
            rest,
        })
    }

    /// Reads the next run into `buffer`, whose pages are mapped already if it has held one before.
    pub fn next(&mut self, buffer: Vec<u8>) -> Option<Result<Run, NotPlain>> {
        if self.rest.is_empty() {
            return None;
        }
        Some(self.read_run(buffer).ok_or(NotPlain))
    }

    fn read_run(&mut self, mut bytes: Vec<u8>) -> Option<Run> {
        bytes.clear();
        bytes.reserve(self.rest.len() + RUN_LENGTH as usize);
        bytes.append(&mut self.rest);
        let count = (&self.file).take(RUN_LENGTH).read_to_end(&mut bytes).ok()?;
        let is_last = (count as u64) < RUN_LENGTH;
        if !is_last {
            let last_byte = memmem::rfind(&bytes, self.separator.as_bytes())?;
            self.rest = bytes.split_off(last_byte + 1);
        }
        let limits = self.limits;
        Some(Run { bytes, limits })
    }
}

/// Some whole documents as they were read. Checking them is a step of its own, so that it can go on beside the reading.
pub struct Run {
    bytes: Vec<u8>,
    limits: Limits,
}

impl Run {
    pub fn into_text(self) -> Result<String, NotPlain> {
        let text = String::from_utf8(self.bytes).map_err(|_| NotPlain)?;
        if text::is_clean(&text, self.limits) && split_sections(&text).is_empty() {
            Ok(text)
        } else {
            Err(NotPlain)
        }
    }
}
