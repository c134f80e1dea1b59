//! The Idle view: the stretches of the last run in which job slots stood empty, and the steps that ran then.

use std::sync::Arc;

use super::step_figure::{END_KEY, START_KEY, figure, notes, time_text};
use super::steps::{HOW_TO_GET_STEPS, moment_column, step_details};
use crate::timing::steps::{IdleStretch, StepId, TimedLog, seconds};
use crate::timing::subject::Timing;
use crate::view::format::{self, counted};
use crate::view::{Column, Details, Kind, Line, Table, Tone, View};

/// A stretch, or the part of a step that lies within it. Its times are in milliseconds.
struct IdleRow {
    stretch: usize,
    step: Option<StepId>,
    start: u64,
    end: u64,
    idle: f64,
}

/// There are rows only if there is a log.
fn main_log(timing: &Timing) -> &TimedLog {
    &timing.steps.logs[0]
}

fn stretch<'a>(timing: &'a Timing, row: &IdleRow) -> &'a IdleStretch {
    &main_log(timing).timeline.stretches[row.stretch]
}

pub fn view(timing: &Arc<Timing>) -> View {
    let Some(timed) = timing.steps.logs.first() else {
        let no_rows: [IdleRow; 0] = [];
        return table(timing, no_rows).when_empty(HOW_TO_GET_STEPS).finish();
    };
    let mut rows = Vec::new();
    for (index, stretch) in timed.timeline.stretches.iter().enumerate() {
        rows.push(IdleRow {
            stretch: index,
            step: None,
            start: stretch.start,
            end: stretch.end,
            idle: stretch.idle,
        });
    }
    rows.sort_by(|left, right| right.idle.total_cmp(&left.idle));
    let empty = match timed.timeline.slots {
        1 => "The steps ran one at a time, and the log does not say whether more could have.",
        _ => "The job slots were busy throughout the last run.",
    };
    let table = table(timing, rows)
        .summary("Where a quarter or more of the job slots stood idle")
        .notes(Tone::Faint, notes(&timing.steps))
        .when_empty(empty);
    match figure(&timing.steps) {
        Some(figure) => table.figure(figure).finish(),
        None => table.finish(),
    }
}

fn table(timing: &Arc<Timing>, rows: impl IntoIterator<Item = IdleRow>) -> Table<Timing, IdleRow> {
    let idle_column = Column::new(Kind::Seconds, "idle", "Idle").bar();
    Table::new(timing, rows)
        .column(idle_column, |_, row| row.idle.round() / 1000.0)
        .column(moment_column(START_KEY, "From"), |_, row| {
            seconds(row.start)
        })
        .column(moment_column(END_KEY, "To"), |_, row| seconds(row.end))
        .column(
            Column::label("name", "Stretch, and the steps that ran in it"),
            label,
        )
        .key(|timing, row| format!("{} {}", row.start, label(timing, row)))
        .children(step_rows)
        .open_levels(1)
        .details(details)
}

fn step_rows(timing: &Timing, row: &IdleRow) -> Vec<IdleRow> {
    if row.step.is_some() {
        return Vec::new();
    }
    let step_row = |&(id, idle): &(StepId, f64)| {
        let step = &main_log(timing).log.steps[id];
        IdleRow {
            stretch: row.stretch,
            step: Some(id),
            start: step.start.max(row.start),
            end: step.end.min(row.end),
            idle,
        }
    };
    stretch(timing, row).steps.iter().map(step_row).collect()
}

fn label(timing: &Timing, row: &IdleRow) -> String {
    let timed = main_log(timing);
    if let Some(step) = row.step {
        return timed.log.steps[step].name.clone();
    }
    let length = row.end - row.start;
    let slots = timed.timeline.slots;
    let busy = slots as f64 - row.idle / length as f64;
    format!(
        "{} with {busy:.1} of {} busy",
        time_text(length),
        counted(slots, "slot")
    )
}

fn details(timing: &Timing, row: &IdleRow) -> Details {
    let timed = main_log(timing);
    if let Some(step) = row.step {
        return step_details(timed, step);
    }
    let idle_text = |idle: f64| format::seconds(idle / 1000.0);
    let mut details = Details::titled(&label(timing, row));
    details.field(
        "Idle",
        format!("{}, summed over the slots", idle_text(row.idle)),
    );
    let steps = stretch(timing, row).steps.iter();
    let lines = steps.map(|&(id, idle)| Line::item(&timed.log.steps[id].name, idle_text(idle)));
    details.list("Running then, with their shares of it", lines);
    details
}
