//! Trying flips and flags on a recording, and keeping or discarding the result.
//!
//! A key's task plans the trial, which runs nothing. The user is shown its commands if they start a program that has
//! not been agreed to yet. Then a task beside navigation compiles and loads, and the result comes in like a reload.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::app::App;
use super::message::Done;
use super::mode::{Mode, Question};
use super::outline::Outline;
use super::tasks::TaskKind;
use crate::error::{Error, Result};
use crate::record::{self, Folder, RowPlace, TrialPlan, Tried, Wish, requests};
use crate::recording::Recording;
use crate::task::Task;
use crate::view::format::counted;
use crate::view::{Tone, Value};
use crate::workspace::{Request, Workspace};

const NO_RECORDING: &str = "Only a recording can be compiled again; `passlens record` makes one.";

/// What the explorer remembers of trials.
#[derive(Default)]
pub struct Trials {
    /// The programs that the user has agreed to run.
    allowed: BTreeSet<String>,
    /// What was open before the first trial, and is again once that is discarded.
    before: Option<Arc<Request>>,
    /// What to say once the load that is under way is on the screen.
    announcement: Option<Announcement>,
    /// Held while compilers run. A trial that was stopped holds it until they have ended.
    compiling: Arc<Mutex<()>>,
}

/// What to say of a load in place of "Reloaded".
pub struct Announcement {
    request: Arc<Request>,
    pub tone: Tone,
    pub text: String,
}

/// The result of one of the tasks of a trial.
pub enum TrialStep {
    /// The selected row is of these units, which have been given these flags so far.
    UnitsFound {
        names: Vec<String>,
        flags: String,
    },
    Planned(Arc<TrialPlan>),
    Loaded(Arc<Workspace>, Announcement),
    /// The trial has been kept or discarded, and the recording is to be loaded.
    Ended(Announcement),
}

/// What becomes of a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Keep,
    Discard,
}

/// The question whether a trial's commands may run.
pub struct Consent {
    pub plan: Arc<TrialPlan>,
    /// Each command as a shell would be given it, with an empty line after it.
    pub lines: Vec<String>,
    pub scroll: usize,
}

impl Trials {
    /// What to say now that `workspace` is on the screen, if a trial has led to it.
    pub fn announcement_of(&mut self, workspace: &Workspace) -> Option<Announcement> {
        let announcement = self.announcement.take()?;
        Arc::ptr_eq(&announcement.request, &workspace.request).then_some(announcement)
    }
}

impl App {
    pub fn recording(&self) -> Option<&Recording> {
        self.workspace.as_ref()?.recording()
    }

    pub fn shows_trial(&self) -> bool {
        self.recording().is_some_and(Recording::is_trial)
    }

    /// Starts a key's task on the recording that is on the screen.
    fn start_on_recording(
        &mut self,
        work: impl FnOnce(&Request, &Recording) -> Result<TrialStep> + Send + 'static,
    ) {
        let Some(workspace) = self.workspace.clone() else {
            return;
        };
        self.tasks
            .start(TaskKind::Key, move |_| match workspace.recording() {
                Some(recording) => done(work(&workspace.request, recording)),
                None => Done::Failed(Error::new(NO_RECORDING)),
            });
    }

    pub fn try_flips(&mut self) {
        let panes = self.tabs.unnarrowed_panes();
        self.start_on_recording(move |request, recording| {
            let flips = record::flips_of(&panes)?;
            let mut units = recording.manifest.units.iter();
            if flips.text.is_empty() && !units.any(|unit| unit.changes.follows_flips) {
                return Err(Error::new(
                    "Nothing is flipped. Space flips a call in Inlines, except with GCC, and F tries flags on the selected unit.",
                ));
            }
            plan(request, recording, Wish { flips, ..Wish::default() })
        });
    }

    pub fn ask_for_trial_flags(&mut self, outline: &Outline) {
        let place = place_of_selection(outline);
        let panes = self.tabs.unnarrowed_panes();
        self.start_on_recording(move |_, recording| {
            let units = record::units_of(&place, recording, &panes)?;
            let flags = units.first().map_or(&[][..], |unit| &unit.changes.flags);
            Ok(TrialStep::UnitsFound {
                names: units.iter().map(|unit| unit.name.clone()).collect(),
                flags: record::join_words(flags),
            })
        });
    }

    pub fn try_flags(&mut self, names: Vec<String>, typed: &str) {
        let typed = typed.to_owned();
        let panes = self.tabs.unnarrowed_panes();
        self.start_on_recording(move |request, recording| {
            let flags = record::split_flags(&typed)?;
            let wish = Wish {
                flips: record::flips_of(&panes)?,
                flags: names
                    .into_iter()
                    .map(|name| (name, flags.clone()))
                    .collect(),
            };
            plan(request, recording, wish)
        });
    }

    pub fn end_trial(&mut self, verdict: Verdict) {
        if self.tasks.is_running(TaskKind::Trial) {
            self.complain("A trial is being compiled; ^G stops it.");
            return;
        }
        if !self.shows_trial() {
            self.complain("No trial is open. T tries the flips, and F flags.");
            return;
        }
        let before = self.trials.before.clone();
        let compiling = self.trials.compiling.clone();
        self.start_on_recording(move |request, trial| {
            let _no_compiler_runs = compiling.lock().unwrap_or_else(PoisonError::into_inner);
            let folder = Folder::open(&trial.path)?;
            let current = Arc::new(requests::of_current(request, &folder.path)?);
            if Recording::read(&trial.path)?.manifest != trial.manifest {
                return Err(Error::new(
                    "the trial has been replaced since it was opened; reload it",
                ));
            }
            let (request, text) = match verdict {
                Verdict::Keep => {
                    folder.keep_trial()?;
                    (
                        current,
                        "Kept: the trial is now the recording. The build itself has not changed.",
                    )
                }
                Verdict::Discard => {
                    folder.discard_trial()?;
                    (before.unwrap_or(current), "Discarded the trial.")
                }
            };
            Ok(TrialStep::Ended(Announcement {
                request,
                tone: Tone::Plain,
                text: text.to_owned(),
            }))
        });
    }

    pub fn take_trial_step(&mut self, step: TrialStep) {
        match step {
            TrialStep::UnitsFound { names, flags } => {
                let units = match &names[..] {
                    [only] => only.clone(),
                    several => counted(several.len(), "unit"),
                };
                self.ask(
                    Question::TrialFlags(names),
                    format!("Flags to try on {units}:"),
                    &flags,
                );
            }
            TrialStep::Planned(plan) if programs(&plan).is_subset(&self.trials.allowed) => {
                self.run_trial(plan)
            }
            TrialStep::Planned(plan) => {
                let mut lines = Vec::new();
                for command in &plan.commands {
                    lines.push(record::shell_line(command));
                    lines.push(String::new());
                }
                self.mode = Mode::Consent(Consent {
                    lines,
                    plan,
                    scroll: 0,
                });
            }
            TrialStep::Loaded(workspace, announcement) => {
                if !self.shows_trial() {
                    self.trials.before = Some(self.request.clone());
                }
                self.stop_reloading();
                self.request = announcement.request.clone();
                self.trials.announcement = Some(announcement);
                self.start_loading(move |_| workspace);
            }
            TrialStep::Ended(announcement) => {
                self.request = announcement.request.clone();
                self.trials.before = None;
                self.trials.announcement = Some(announcement);
                self.load();
            }
        }
    }

    /// Runs a trial that the user has agreed to, in place of any that is running.
    pub fn run_trial(&mut self, plan: Arc<TrialPlan>) {
        self.trials.allowed.extend(programs(&plan));
        let request = self.request.clone();
        let compiling = self.trials.compiling.clone();
        self.tasks.start(TaskKind::Trial, move |task| {
            done(run(&plan, &request, &compiling, task))
        });
    }

    /// Stops a trial, and waits until its compilers have ended. They would outlive the explorer.
    pub fn stop_compilers(&mut self) {
        self.tasks.cancel(TaskKind::Trial);
        drop(self.trials.compiling.lock());
    }
}

fn done(step: Result<TrialStep>) -> Done {
    step.map_or_else(Done::Failed, Done::Trial)
}

fn programs(plan: &TrialPlan) -> BTreeSet<String> {
    let commands = plan.commands.iter();
    commands
        .filter_map(|command| command.arguments.first().cloned())
        .collect()
}

fn plan(request: &Request, shown: &Recording, wish: Wish) -> Result<TrialStep> {
    let plan = TrialPlan::new(shown, wish)?;
    // What could not be shown is not worth compiling.
    requests::of_trial(request, &plan.folder)?;
    Ok(TrialStep::Planned(Arc::new(plan)))
}

fn run(
    plan: &TrialPlan,
    request: &Request,
    compiling: &Mutex<()>,
    task: &Task,
) -> Result<TrialStep> {
    let Tried {
        trial,
        workspace,
        outcomes,
    } = {
        let _compilers_run = compiling.lock().unwrap_or_else(PoisonError::into_inner);
        Tried::run(plan, request, None, task)?
    };
    let mut sentences = vec![format!(
        "Tried on {}.",
        counted(trial.changed.len(), "unit")
    )];
    sentences.extend(outcomes.summary());
    sentences.extend(record::change_in_code(&workspace));
    let failed = trial.failed_units().count();
    if failed > 0 {
        sentences.push(format!(
            "{} failed, as Sources shows.",
            counted(failed, "unit")
        ));
    }
    sentences.push("K keeps the trial, and X discards it.".into());
    let is_as_wished = failed == 0 && outcomes.complaints().is_empty();
    let announcement = Announcement {
        request: workspace.request.clone(),
        tone: if is_as_wished {
            Tone::Plain
        } else {
            Tone::Warning
        },
        text: sentences.join(" "),
    };
    Ok(TrialStep::Loaded(workspace, announcement))
}

/// A call in an inline tree may stand in a header, so the rows above it count too, and the topmost gives the function.
fn place_of_selection(outline: &Outline) -> RowPlace {
    let view = outline.view();
    let mut place = RowPlace::default();
    for row in outline.selected_path().into_iter().rev() {
        if let Some(at) = view.rows.position(row) {
            place.files.push(at.file.to_string());
        }
        if let Value::Text(label, _) = view.rows.cell(row, view.label_column()) {
            place.files.push(label.to_string());
        }
        place.function = view.subject_function(row).or(place.function);
    }
    place
}
