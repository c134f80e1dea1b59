//! What became of each input.

use std::path::PathBuf;

use crate::input::{Fault, FileLocation, Log, Origin};
use crate::view::{PaneId, format};

#[derive(Clone, Debug)]
pub enum LoadState {
    Loaded,
    /// Not for us, with the reason. Normal for most files of a build directory.
    PassedOver(String),
    /// Meant for us, but of no use.
    Failed(Fault),
}

#[derive(Clone, Debug)]
pub struct Source {
    pub path: String,
    pub file: Option<PathBuf>,
    pub named: bool,
    pub formats: Vec<&'static str>,
    pub panes: Vec<PaneId>,
    pub log: Log,
    pub status: LoadState,
}

impl Source {
    pub fn new(origin: &Origin, named: bool) -> Self {
        let (formats, panes, log) = Default::default();
        Source {
            path: origin.label(),
            file: origin.file().map(Into::into),
            named,
            formats,
            panes,
            log,
            status: LoadState::Loaded,
        }
    }

    pub fn is_loaded(&self) -> bool {
        matches!(self.status, LoadState::Loaded)
    }

    /// The user asked for this file, and it cannot be used.
    pub fn is_error(&self) -> bool {
        self.named
            && !matches!(
                self.status,
                LoadState::Loaded | LoadState::Failed(Fault { cut_off: true, .. })
            )
    }

    pub fn problem(&self) -> Option<String> {
        match &self.status {
            LoadState::Loaded => None,
            LoadState::PassedOver(reason) => Some(format!("{}: {reason}", self.path)),
            LoadState::Failed(fault) => Some(fault.note.at(&self.path)),
        }
    }

    /// Turns line numbers within a section into those of its file.
    pub fn shift_lines(&mut self, by: usize) {
        let fault = if let LoadState::Failed(fault) = &mut self.status {
            Some(&mut fault.note)
        } else {
            None
        };
        for note in self.log.warnings.iter_mut().chain(fault) {
            if let FileLocation::Line(line) = &mut note.location {
                *line += by;
            }
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self
            .log
            .warnings
            .iter()
            .map(|note| note.at(&self.path))
            .collect();
        if self.log.skipped > warnings.len() {
            warnings.push(format!(
                "{}: {} skipped in all",
                self.path,
                format::counted(self.log.skipped, "record")
            ));
        }
        warnings.extend(
            self.problem()
                .filter(|_| self.named || matches!(self.status, LoadState::Failed(_))),
        );
        warnings
    }
}
