//! Runs a trial, and loads it beside its recording.

use std::sync::Arc;

use super::batch::Jobs;
use super::process::stop_if_asked;
use super::requests;
use super::selection::outcomes_of;
use super::trial::{Trial, TrialPlan};
use crate::error::Result;
use crate::inlining::FlipOutcomes;
use crate::task::Task;
use crate::workspace::{OlderBuilds, Request, Workspace};

/// A trial that has run, as panes.
pub struct Tried {
    pub trial: Trial,
    pub workspace: Arc<Workspace>,
    pub outcomes: FlipOutcomes,
}

impl Tried {
    /// `request` names the recording, and says how to load it.
    pub fn run(
        plan: &TrialPlan,
        request: &Request,
        jobs: Option<Jobs>,
        task: &Task,
    ) -> Result<Self> {
        let request = Arc::new(requests::of_trial(request, &plan.folder)?);
        // The progress that is shown is that of the compiles.
        let loading = Task {
            cancel: task.cancel.clone(),
            ..Task::default()
        };
        // Most trials compile one unit, which leaves a core free to read the recording meanwhile.
        let (trial, older) = std::thread::scope(|scope| {
            let older = scope.spawn(|| OlderBuilds::load(&request, &loading));
            let trial = plan.run(jobs, task);
            let older = older
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            (trial, older)
        });
        let trial = trial?;
        task.progress.set_activity("loading the result");
        let workspace = Workspace::load_beside(older, &request, &loading);
        stop_if_asked(&task.cancel)?;
        Ok(Tried {
            outcomes: outcomes_of(&plan.flips, workspace.panes()),
            trial,
            workspace,
        })
    }
}
