//! The Steps view: the commands of the build system by time, links included.

use std::cmp::Reverse;
use std::sync::Arc;

use super::step_figure::{END_KEY, START_KEY, figure, notes, summary, time_text};
use crate::symbols::PairingKey;
use crate::timing::steps::{BuildSystem, Step, StepId, TimedLog, seconds};
use crate::timing::subject::{OtherBuild, Timing};
use crate::view::{Column, Compared, Details, Kind, Table, Tone, Value, View, format};

pub const HOW_TO_GET_STEPS: &str = "No steps were found. Open a build directory with a .ninja_log, \
    or target/cargo-timings after `cargo build --timings`.";

/// A step of one of the build's logs.
struct StepRow {
    log: usize,
    id: StepId,
}

impl StepRow {
    fn log<'a>(&self, timing: &'a Timing) -> &'a TimedLog {
        &timing.steps.logs[self.log]
    }

    fn step<'a>(&self, timing: &'a Timing) -> &'a Step {
        &self.log(timing).log.steps[self.id]
    }

    /// A time within the run that the figure shows.
    fn moment(&self, timing: &Timing, time_of: fn(&Step) -> u64) -> Value {
        let step = self.step(timing);
        if self.log == 0 && step.is_in_last_run {
            seconds(time_of(step)).into()
        } else {
            Value::Blank
        }
    }

    fn idle(&self, timing: &Timing) -> Value {
        match self.log(timing).timeline.idle_by_step[self.id] {
            Some(idle) => (idle.round() / 1000.0).into(),
            None => Value::Blank,
        }
    }
}

/// A column of times that shift whenever any other step changes.
pub fn moment_column(key: &'static str, title: &'static str) -> Column {
    Column::new(Kind::Seconds, key, title).compared(Compared::Not)
}

pub fn view(timing: &Arc<Timing>) -> View {
    let steps = &timing.steps;
    let log_column = Column::text("log", "Log")
        .optional()
        .hidden_if(steps.logs.len() < 2);
    let time_column = Column::new(Kind::Seconds, "time", "Time").bar();
    let mut table = Table::new(timing, rows(timing))
        .summary(summary(steps))
        .when_empty(HOW_TO_GET_STEPS)
        .incomplete_if(steps.is_empty())
        .column(time_column, |timing, row| {
            seconds(row.step(timing).length())
        })
        .column(
            moment_column(START_KEY, "Start").optional(),
            |timing, row| row.moment(timing, |step| step.start),
        )
        .column(
            moment_column(END_KEY, "End").hidden_if(true),
            |timing, row| row.moment(timing, |step| step.end),
        )
        .column(moment_column("idle", "Idle").optional(), |timing, row| {
            row.idle(timing)
        })
        .column(Column::text("kind", "Kind").filtered(), |timing, row| {
            row.step(timing).kind.name()
        })
        .column(Column::label("name", "Step"), |timing, row| {
            row.step(timing).name.clone()
        })
        .column(log_column, |timing, row| row.log(timing).log.path.clone())
        .column(Column::data("in_last_run"), |timing, row| {
            row.step(timing).is_in_last_run
        })
        .column(Column::data("other_outputs"), |timing, row| {
            Value::from_iter(row.step(timing).other_outputs.iter().cloned())
        })
        .pairing_key(pairing_key)
        .details(|timing, row| step_details(row.log(timing), row.id))
        .notes(Tone::Faint, notes(steps));
    if let Some(OtherBuild::Baseline(baseline)) = &timing.other_build
        && baseline.steps.is_empty()
    {
        table = table.note(
            Tone::Warning,
            "The baseline has no log of its steps, so all count as added.",
        );
    }
    let is_ninjas = |timed: &TimedLog| timed.log.system == BuildSystem::Ninja;
    if timing.has_only_steps() && steps.logs.iter().any(is_ninjas) {
        table = table.note(
            Tone::Faint,
            "To see within a compile, build with -ftime-trace or -ftime-report.",
        );
    }
    match figure(steps) {
        Some(figure) => table.figure(figure).finish(),
        None => table.finish(),
    }
}

fn rows(timing: &Timing) -> Vec<StepRow> {
    let mut rows = Vec::new();
    for (log, timed) in timing.steps.logs.iter().enumerate() {
        rows.extend(timed.log.steps.ids().map(|id| StepRow { log, id }));
    }
    rows.sort_by_key(|row| (Reverse(row.step(timing).length()), &row.step(timing).name));
    rows
}

fn pairing_key(timing: &Timing, row: &StepRow) -> PairingKey {
    let log = &row.log(timing).log;
    let step = row.step(timing);
    // Only a full path starts with the build's own folder. Two targets may each have a `main.o`.
    if log.system == BuildSystem::Ninja && step.name.starts_with('/') {
        return PairingKey::of_path(&step.name);
    }
    PairingKey {
        name: step.lasting_name.clone(),
        exact: step.name.clone(),
        path: log.path.to_ascii_lowercase(),
        ..PairingKey::default()
    }
}

pub fn step_details(timed: &TimedLog, id: StepId) -> Details {
    let step = &timed.log.steps[id];
    let mut details = Details::titled(&step.name);
    details.field("Time", time_text(step.length()));
    for (name, length) in &step.sections {
        details.field(&format!("  {name}"), time_text(*length));
    }
    details.field("Kind", format!("{}, going by its name", step.kind.name()));
    match timed.timeline.idle_by_step[id] {
        Some(idle) => {
            let (start, end) = (time_text(step.start), time_text(step.end));
            details.field("Ran", format!("from {start} to {end}"));
            let idle = format::seconds(idle / 1000.0);
            details.field(
                "Idle",
                format!("{idle}, its share of the time that job slots stood empty while it ran"),
            );
        }
        None => details.field("Ran", "in an earlier run than the last"),
    }
    for output in &step.other_outputs {
        details.field("Also makes", output);
    }
    details.field("Log", &timed.log.path);
    details
}
