//! The reading of a large file a few documents at a time, so that it is never in memory as a whole.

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

/// The text of a file in runs of whole documents.
pub struct DocumentRuns {
    file: File,
    limits: Limits,
    /// What the first line of each document starts with.
    start: &'static str,
    /// The start of the next run, which has been read already. It is empty after the last.
    rest: Vec<u8>,
}

impl DocumentRuns {
    /// `None` unless the input is a large file that begins with `start`.
    pub fn open(stream: &InputStream, start: &'static str) -> Option<Self> {
        let path = stream.origin.file()?;
        let limits = stream.limits;
        if !stream.is_large() || stream.file_size > limits.size {
            return None;
        }
        let mut file = File::open(path).ok()?;
        let mut rest = vec![0; start.len()];
        file.read_exact(&mut rest).ok()?;
        (rest == start.as_bytes()).then_some(DocumentRuns {
            file,
            limits,
            start,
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
            let line_end = memmem::rfind(&bytes, format!("\n{}", self.start).as_bytes())?;
            self.rest = bytes.split_off(line_end + 1);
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
