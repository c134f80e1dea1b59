//! Reads a large document of one line, such as a time trace, in runs. Each is parsed while it is still in the cache.
//!
//! Like `large_remarks`, this serves only a file that is just as the compiler wrote it, and gives up on any other.

use super::artifacts::{Contents, SubjectPart};
use super::formats::{self, Recognised};
use crate::input::{DocumentRuns, Input, InputStream, Log, scan};
use crate::loading::InRuns;

/// A file whose first run has shown it to be such a document and nothing else.
pub struct LongLine {
    pub found: Recognised,
    in_runs: InRuns,
    first: String,
    others: DocumentRuns,
}

impl LongLine {
    /// `file` gives the path and the limits, and has no text.
    pub fn recognise(file: &Input, stream: &InputStream) -> Option<Self> {
        let mut ways = formats::all().filter_map(|one| one.format.in_runs);
        let mut runs = ways.find_map(|in_runs| DocumentRuns::open(stream, in_runs.shape))?;
        if runs.file_size > file.limits.line {
            return None;
        }
        let first = runs.next(Vec::new())?.ok()?.into_text().ok()?;
        let recognition = formats::recognise(&Input {
            text: &first,
            ..*file
        });
        let [found] = recognition.formats[..] else {
            return None;
        };
        Some(LongLine {
            found,
            in_runs: found.format.in_runs?,
            first,
            others: runs,
        })
    }

    /// Goes through the file, and parses it if it `is_needed`.
    pub fn read(mut self, file: &Input, is_needed: bool, log: &mut Log) -> Option<Contents> {
        let mut reader = is_needed.then(|| (self.in_runs.start)(self.others.file_size));
        let mut run = self.first;
        loop {
            // A second line may be other output.
            if scan::count_lines(run.trim_ascii_end()) > 0 {
                return None;
            }
            if let Some(reader) = &mut reader {
                reader.add(&run)?;
            }
            match self.others.next(run.into_bytes()) {
                Some(next) => run = next.ok()?.into_text().ok()?,
                None => break,
            }
        }
        let mut contents = Contents::default();
        if let Some(reader) = reader {
            contents.parts.push(SubjectPart {
                subject: self.found.subject,
                part: reader.finish(file, log)?,
            });
        }
        Some(contents)
    }
}
