//! The list of subjects. No other file of the workspace or the explorer names one.

use std::path::Path;

use crate::loading::{BuildRole, Format, Loader};
use crate::view::PaneId;
use crate::{frames, graph, inlining, memprof, remarks, timing};

/// Every subject, in the order of their tabs. One that builds on another stands after it.
pub const SUBJECTS: &[Registration] = &[
    Registration::new(frames::PANE, frames::FORMATS, |options, role| {
        frames::loader(&options.frames, role)
    })
    .reading_settings(),
    Registration::new(memprof::PANE, memprof::FORMATS, |options, _| {
        memprof::loader(options.matching)
    })
    .borrowing(graph::HINT_FORMATS),
    Registration::new(graph::PANE, graph::FORMATS, |options, _| {
        graph::loader(&options.graph)
    })
    .building_on(memprof::PANE),
    Registration::new(inlining::PANE, inlining::FORMATS, |options, role| {
        inlining::loader(&options.inlining, role)
    }),
    Registration::new(timing::PANE, timing::FORMATS, |options, role| {
        timing::loader(&options.timing, options.raw_names, role)
    }),
    Registration::new(remarks::PANE, remarks::FORMATS, |options, role| {
        remarks::loader(options.remarks, options.raw_names, role)
    })
    .borrowing(remarks::BORROWED_FORMATS),
];

/// The command-line options that the subjects start with.
#[derive(clap::Args, Clone, Default)]
pub struct SubjectOptions {
    #[command(flatten)]
    pub frames: frames::Options,
    #[command(flatten)]
    pub timing: timing::Options,
    #[command(flatten)]
    pub inlining: inlining::Options,
    #[command(flatten)]
    pub graph: graph::Options,
    #[command(flatten)]
    pub matching: memprof::Options,
    #[command(flatten)]
    pub remarks: remarks::Options,
    /// Names are not demangled, nor paths normalised.
    #[arg(skip)]
    pub raw_names: bool,
}

impl SubjectOptions {
    /// Whether they ask for a check, on which the exit status depends.
    pub fn has_checks(&self, has_settings: bool) -> bool {
        let has_budgets = self.frames.has_checks() || (self.frames.checks_budgets && has_settings);
        has_budgets || self.matching.min_matched.is_some() || self.remarks.keep_vectorized
    }

    /// Leaves out what the list of functions has no use for.
    pub fn only_for_functions(&mut self) {
        self.remarks.is_left_out = true;
        self.inlining.eliminated = true;
    }

    /// The settings file that the user named.
    pub fn settings_file(&self) -> Option<&Path> {
        self.frames.config.as_deref()
    }
}

/// Makes a subject's loader for one build.
type MakeLoader = fn(&SubjectOptions, BuildRole) -> Box<dyn Loader>;

/// All that the workspace knows of a subject before it is loaded.
pub struct Registration {
    pub pane: PaneId,
    pub formats: &'static [Format],
    pub make_loader: MakeLoader,
    /// The subject whose model it uses, and whose files it therefore needs too.
    pub builds_on: Option<PaneId>,
    /// The formats of other subjects that are read for its sake, while the rest of their files are not.
    pub borrowed_formats: &'static [&'static str],
    pub reads_settings: bool,
}

impl Registration {
    const fn new(pane: PaneId, formats: &'static [Format], make_loader: MakeLoader) -> Self {
        Registration {
            pane,
            formats,
            make_loader,
            builds_on: None,
            borrowed_formats: &[],
            reads_settings: false,
        }
    }

    const fn building_on(mut self, other: PaneId) -> Self {
        self.builds_on = Some(other);
        self
    }

    const fn borrowing(mut self, formats: &'static [&'static str]) -> Self {
        self.borrowed_formats = formats;
        self
    }

    const fn reading_settings(mut self) -> Self {
        self.reads_settings = true;
        self
    }

    /// Whether its files must be read when only the pane `only` is asked for. `None` asks for all.
    pub fn is_needed_for(&self, only: Option<PaneId>) -> bool {
        let Some(only) = only else { return true };
        let builds_on_this =
            |other: &Self| other.pane == only && other.builds_on == Some(self.pane);
        self.pane == only || SUBJECTS.iter().any(builds_on_this)
    }
}
