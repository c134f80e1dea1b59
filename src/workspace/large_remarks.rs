//! Reads a large file of YAML remarks without holding it in memory. Such files reach gigabytes.
//!
//! This serves only a file that is just as the compiler wrote it. At the first sign of anything else it gives up, and
//! the file is opened whole, which cleans it and reports its faults with their lines.

use std::sync::atomic::{AtomicBool, Ordering};

use super::artifacts::{Contents, YamlListeners};
use super::formats::{self, Recognised};
use super::telltales::TelltaleSearch;
use crate::input::{DocumentRuns, Input, Log, NotPlain, RunShape};
use crate::llvm::remarks::yaml::{DOCUMENT_START, Parser, Wanted};
use crate::relay::Relay;
use crate::view::PaneId;

pub const SHAPE: RunShape = RunShape {
    start: DOCUMENT_START,
    separator: "\n--- !",
    least_size: 8 << 20,
};

/// A file whose first run has shown it to be remarks.
pub struct LargeRemarks {
    pub formats: Vec<Recognised>,
    first: String,
    others: DocumentRuns,
}

impl LargeRemarks {
    /// `file` gives the path and the limits, and has no text.
    pub fn recognise(file: &Input, mut runs: DocumentRuns) -> Option<Self> {
        let first = runs.next(Vec::new())?.ok()?.into_text().ok()?;
        let recognition = formats::recognise(&Input {
            text: &first,
            ..*file
        });
        recognition.is_pure_document.then_some(LargeRemarks {
            formats: recognition.formats,
            first,
            others: runs,
        })
    }

    /// Reads the file as each of `needed`, which are among its formats. `only` is the one pane in use, if there is one.
    pub fn read(
        self,
        path: &str,
        needed: &[Recognised],
        only: Option<PaneId>,
        log: &mut Log,
    ) -> Option<Contents> {
        let mut listeners = YamlListeners::default();
        for found in needed {
            if !listeners.add(found, path) {
                return None;
            }
        }
        let LargeRemarks {
            formats,
            first,
            others,
        } = self;
        let foreign = TelltaleSearch::among(|telltale| {
            let is_own = formats.iter().any(|own| own.reads(telltale));
            let mut readers = formats::all().filter(|other| other.reads(telltale));
            !is_own && readers.any(|other| other.is_needed_for(only))
        });
        listeners.read(&first, log);
        let wanted = listeners.wanted().clone();
        let has_given_up = AtomicBool::new(log.skipped > 0);
        Relay::new(others, &mut listeners).run(usize::MAX, |relay| {
            if read_runs(relay, &wanted, &foreign, &has_given_up).is_err() {
                has_given_up.store(true, Ordering::Relaxed);
            }
        });
        if has_given_up.into_inner() {
            return None;
        }
        let mut contents = Contents::default();
        listeners.finish(&mut contents, log);
        Some(contents)
    }
}

/// One thread's share of the work: it reads, checks and parses run after run.
fn read_runs(
    relay: &Relay<DocumentRuns, &mut YamlListeners>,
    wanted: &Wanted,
    foreign: &TelltaleSearch,
    has_given_up: &AtomicBool,
) -> Result<(), NotPlain> {
    let mut parser = Parser::new(wanted);
    let mut buffer = Vec::new();
    while !has_given_up.load(Ordering::Relaxed)
        && let Some((run, turn)) = relay.next(|runs| runs.next(buffer))
    {
        let text = run?.into_text()?;
        if foreign.lines(&text).any(|line| line.is_output) {
            return Err(NotPlain);
        }
        let mut batch = parser.parse(&text, 0..text.len());
        if !turn.take(|listeners| listeners.take_all(&mut batch, &text)) {
            return Err(NotPlain);
        }
        drop(batch);
        buffer = text.into_bytes();
    }
    Ok(())
}
