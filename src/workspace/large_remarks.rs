//! Reads a large file of YAML remarks without holding it in memory. Such files reach gigabytes.
//!
//! This serves only a file that is just as the compiler wrote it. At the first sign of anything else it gives up, and
//! the file is opened whole, which cleans it and reports its faults with their lines.

use std::sync::mpsc;

use super::artifacts::{Contents, YamlListeners};
use super::formats::{self, Recognised};
use super::telltales::TelltaleSearch;
use crate::input::{DocumentRuns, Input, Log, NotPlain};
use crate::view::PaneId;

/// How many checked runs may wait for the parser.
const RUNS_AHEAD: usize = 2;

/// A file whose first run has shown it to be remarks.
pub struct LargeRemarks {
    pub formats: Vec<Recognised>,
    first: String,
    others: DocumentRuns,
}

impl LargeRemarks {
    /// `file` gives the path and the limits, and has no text.
    pub fn recognise(file: &Input, mut runs: DocumentRuns) -> Option<Self> {
        let first = runs.next()?.ok()?;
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
        let (sender, receiver) = mpsc::sync_channel(RUNS_AHEAD);
        let (give_back, parsed_runs) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || send_runs(others, &foreign, &sender, &parsed_runs));
            for run in std::iter::once(Ok(first)).chain(receiver) {
                let run = run.ok()?;
                listeners.read(&run, log);
                // After the last run, nobody takes it.
                give_back.send(run).ok();
                if log.skipped > 0 {
                    return None;
                }
            }
            Some(())
        })?;
        let mut contents = Contents::default();
        listeners.finish(&mut contents, log);
        Some(contents)
    }
}

/// Reads and checks each run while the one before is parsed.
///
/// This must not use rayon, whose threads may all be waiting for runs.
fn send_runs(
    mut runs: DocumentRuns,
    foreign: &TelltaleSearch,
    sender: &mpsc::SyncSender<Result<String, NotPlain>>,
    parsed_runs: &mpsc::Receiver<String>,
) {
    while let Some(mut run) = runs.next() {
        if let Ok(text) = &run
            && foreign.lines(text).any(|line| line.is_output)
        {
            run = Err(NotPlain);
        }
        if sender.send(run).is_err() {
            return;
        }
        if let Ok(parsed) = parsed_runs.try_recv() {
            runs.reuse(parsed);
        }
    }
}
