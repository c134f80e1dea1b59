//! `passlens try`: compiles a recording's units with flips or flags, and reports what that changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::{ExitStatus, conclude, print_message};
use super::interrupts::{end_on_signals, until_interrupted};
use super::invocation::ReportTopic;
use super::output::OutputOptions;
use super::progress;
use super::report::{PreparedReport, print_report};
use crate::error::{Error, Result};
use crate::inlining::{self, Flips};
use crate::input::Origin;
use crate::record::{self, Folder, Jobs, TrialPlan, Tried, Wish};
use crate::recording::{CURRENT, FLIPS, Recording, USUAL_FOLDER};
use crate::task::Task;
use crate::workspace::{Request, Workspace};

pub const EXAMPLES: &str = "\
Examples:
  passlens try --force 0e35c8.4               the id is from `passlens inlines .passlens`
  passlens try --flags=-Os --unit parse.c
  passlens try --keep                         make the last trial the recording
  passlens .passlens/trial --baseline .passlens
                                              explore the last trial";

/// The options of `passlens try`. The doc comments within it are the help texts.
#[derive(clap::Args)]
pub struct TryCommand {
    /// A folder that `passlens record` has made
    #[arg(value_name = "RECORDING", default_value = USUAL_FOLDER)]
    folder: PathBuf,
    /// Inline this call, by its id in `passlens inlines`; may be repeated
    #[arg(long, value_name = "ID")]
    force: Vec<String>,
    /// Do not inline this call; may be repeated
    #[arg(long, value_name = "ID")]
    block: Vec<String>,
    /// Add these flags, which are split as a shell would split them; may be repeated
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    flags: Vec<String>,
    /// Give the flags only to these: a source file, a folder, or a part of a path; may be repeated
    #[arg(long, value_name = "FILE", requires = "flags")]
    unit: Vec<String>,
    /// Make this trial, or else the last one, the recording that later ones start from
    #[arg(long)]
    keep: bool,
    /// Delete the last trial
    #[arg(long, conflicts_with_all = ["keep", "force", "block", "flags"])]
    discard: bool,
    /// Run so many compilers at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<Jobs>,
    /// Do not demangle names or normalise paths
    #[arg(long)]
    raw_names: bool,
    #[command(flatten)]
    output: OutputOptions,
}

impl TryCommand {
    pub fn run(self) -> ExitStatus {
        self.carry_out()
            .unwrap_or_else(|error| conclude(&[error], &[]))
    }

    fn carry_out(&self) -> Result<ExitStatus> {
        let mut status = ExitStatus::Done;
        if self.has_flips() || !self.flags.is_empty() {
            status = self.try_and_report()?;
        } else if self.discard {
            Folder::open(&self.folder)?.discard_trial()?;
        } else if !self.keep {
            return Err(Error::new(
                "nothing to try; give --force, --block or --flags",
            ));
        }
        if self.keep && status == ExitStatus::Done {
            Folder::open(&self.folder)?.keep_trial()?;
            print_message(
                "kept",
                "the trial is now the recording; the build itself has not changed",
            );
        }
        Ok(status)
    }

    fn has_flips(&self) -> bool {
        !self.force.is_empty() || !self.block.is_empty()
    }

    fn try_and_report(&self) -> Result<ExitStatus> {
        // A mistake in the options of the report should not cost a compile.
        self.output.format(&[])?;
        let current = Recording::read(&Folder::around(&self.folder)?.join(CURRENT))?;
        let wish = self.wish(&current)?;
        for warning in &wish.flips.warnings {
            print_message("warning", warning);
        }
        let plan = TrialPlan::new(&current, wish)?;
        let request = self.request(&plan);
        let run = |task: &Task| {
            progress::shown(task, "units", || {
                Tried::run(&plan, &request, self.jobs, task)
            })
        };
        let tried = until_interrupted(run)?;
        end_on_signals();
        Ok(self.report(tried))
    }

    fn wish(&self, current: &Recording) -> Result<Wish> {
        let mut wish = Wish::default();
        if self.has_flips() || current.path.join(FLIPS).exists() {
            wish.flips = self.flips(&current.path)?;
        }
        let mut flags = Vec::new();
        for text in &self.flags {
            flags.extend(record::split_flags(text)?);
        }
        let units = &current.manifest.units;
        let chosen = record::chosen_units(units, &self.unit)?;
        for unit in units.iter().filter(|unit| chosen.contains(&unit.name)) {
            let all = [&unit.changes.flags[..], &flags].concat();
            wish.flags.insert(unit.name.clone(), all);
        }
        Ok(wish)
    }

    fn flips(&self, recording: &Path) -> Result<Flips> {
        let mut request = Request {
            origins: vec![Origin::File(recording.into())],
            only: Some(inlining::PANE),
            ..Request::default()
        };
        request.options.inlining.replay = Some(inlining::ReplayOptions {
            force: self.force.clone(),
            block: self.block.clone(),
            ..Default::default()
        });
        let workspace = Workspace::load(&Arc::new(request), &Task::default());
        if let Some(error) = workspace.errors().pop() {
            return Err(error);
        }
        let flips = record::flips_of(workspace.panes());
        // Nothing need wait for a large build to be freed.
        std::thread::spawn(move || drop(workspace));
        flips
    }

    /// The units that are not compiled are the same on both sides, and matter only for frames, depths and bytes.
    fn request(&self, plan: &TrialPlan) -> Request {
        let mut request = Request {
            origins: vec![Origin::File(self.folder.clone())],
            detailed_units: Some(plan.changed.clone()),
            ..Request::default()
        };
        request.options.raw_names = self.raw_names;
        request.options.only_for_functions();
        request
    }

    fn report(&self, tried: Tried) -> ExitStatus {
        let Tried {
            trial,
            workspace,
            outcomes,
        } = tried;
        let mut report = PreparedReport::new(&workspace, &ReportTopic::Functions, &self.output);
        if let Ok(Some(report)) = &mut report {
            report.lead_with("flips", outcomes.view());
            report.warnings = outcomes.complaints();
            for unit in trial.failed_units() {
                report
                    .failed_checks
                    .push(format!("{} does not compile so", unit.name));
            }
        }
        let all = trial.recording.manifest.units.len();
        if trial.changed.len() < all {
            let compiled = trial.changed.len();
            print_message(
                "note",
                format!(
                    "inlines and times are of the {compiled} of {all} units that the trial changes"
                ),
            );
        }
        let status = print_report(&workspace, report, &self.output);
        // The process is about to end; freeing millions of rows first would only be slower.
        std::mem::forget(workspace);
        status
    }
}
