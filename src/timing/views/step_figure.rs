//! What the Steps and Idle views share: the timeline, the heading and the notes.

use crate::timing::steps::{BuildSteps, BuildSystem, StepKind, seconds};
use crate::view::figure::{Figure, Work};
use crate::view::format::{self, counted};
use crate::view::timeline::{Job, Timeline};

/// The columns that say which part of the timeline a row is about.
pub const START_KEY: &str = "start";
pub const END_KEY: &str = "end";

pub fn time_text(milliseconds: u64) -> String {
    format::seconds(seconds(milliseconds))
}

/// The last run of the main log.
pub fn figure(steps: &BuildSteps) -> Option<Figure> {
    let timed = steps
        .logs
        .first()
        .filter(|timed| timed.timeline.length > 0)?;
    let timeline = &timed.timeline;
    let ran = timed.log.steps.iter().filter(|step| step.is_in_last_run);
    let jobs = ran.map(|step| Job {
        name: step.name.rsplit('/').next().unwrap_or_default().to_owned(),
        start: seconds(step.start),
        end: seconds(step.end),
        work: match step.kind {
            StepKind::Compile => Work::Parsing,
            StepKind::Link | StepKind::Archive | StepKind::CompileAndLink => Work::Linking,
            StepKind::Other => Work::Other,
        },
    });
    let length = time_text(timeline.length);
    let slots = counted(timeline.slots, "job slot");
    let idle = format::percent(timeline.idle_percent());
    let title = match timed.log.jobs {
        Some(_) => format!("Last run: {length} on {slots}, {idle} idle"),
        None if timeline.slots == 1 => format!("Last run: {length}, one step at a time"),
        None => format!("Last run: {length} on {slots} or more, at least {idle} idle"),
    };
    let keys = [START_KEY, END_KEY];
    let timeline = Timeline::new(title, timeline.slots, jobs.collect(), keys);
    Some(Figure::Timeline(timeline.into()))
}

/// A heading such as `41 steps · 52.1 s of work (ninja)`.
pub fn summary(steps: &BuildSteps) -> String {
    let count: usize = steps.logs.iter().map(|timed| timed.log.steps.len()).sum();
    let count = counted(count, "step");
    match &steps.logs[..] {
        [] => String::new(),
        [only] => {
            let work = only.log.steps.iter().map(|step| step.length()).sum();
            format!(
                "{count} · {} of work ({})",
                time_text(work),
                only.log.system.name()
            )
        }
        // One build may have run within a step of another, so their times are not added.
        several => format!("{count} in {}", counted(several.len(), "log")),
    }
}

pub fn notes(steps: &BuildSteps) -> Vec<String> {
    let mut notes = Vec::new();
    let Some(main) = steps.logs.first() else {
        return notes;
    };
    let log = &main.log;
    if steps.logs.len() > 1 {
        notes.push(format!("The timeline is that of {}.", log.path));
    }
    let earlier = log.steps.iter().filter(|step| !step.is_in_last_run).count();
    if earlier > 0 {
        notes.push(format!(
            "The last run left out {}, whose times are from earlier runs.",
            counted(earlier, "step")
        ));
    }
    if !log.fresh.is_empty() {
        notes.push(format!(
            "Left out as up to date: {}.",
            counted(log.fresh.len(), "step")
        ));
    }
    if steps.superseded > 0 {
        notes.push(format!(
            "This is cargo's newest report with any work in it, beside {}.",
            counted(steps.superseded, "older one")
        ));
    }
    notes.push(match log.system {
        BuildSystem::Ninja => {
            "Ninja does not log -j, so the slots are the most steps that ran at once.".into()
        }
        BuildSystem::Cargo => {
            "One rustc can use several cores, so an idle slot may not be an idle core.".into()
        }
    });
    notes
}
