//! The commands that a build system ran, and when. Their times hold the compilers' own, and are never added to those.

mod log;
mod timeline;

pub use log::{BuildSystem, Step, StepId, StepKind, StepLog, seconds};
pub use timeline::{IdleStretch, Timeline};

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::FxHashSet;

/// The logs of all build systems in one build.
#[derive(Default)]
pub struct BuildSteps {
    /// The one with the longest last run comes first. The others may have run within one of its steps.
    pub logs: Vec<TimedLog>,
    /// How many of cargo's reports were left out for another in the same folder.
    pub superseded: usize,
}

/// A log, with what was worked out of its last run.
pub struct TimedLog {
    pub log: StepLog,
    pub timeline: Timeline,
}

impl BuildSteps {
    pub fn new(mut logs: Vec<StepLog>) -> Self {
        logs.retain(|log| !log.steps.is_empty());
        // The newest come first, and those of one time go by their paths.
        logs.sort_by(|left, right| (&right.started, &left.path).cmp(&(&left.started, &right.path)));
        let mut build = BuildSteps::default();
        for log in logs {
            let mut kept = build.logs.iter().map(|timed| &timed.log);
            // A recording holds a copy of its build's log, and cargo saves its newest report under two names.
            if kept.clone().any(|other| other.steps == log.steps) {
                continue;
            }
            if kept.any(|newer| supersedes(newer, &log)) {
                build.superseded += 1;
            } else {
                let timeline = Timeline::of(&log);
                build.logs.push(TimedLog { log, timeline });
            }
        }
        build
            .logs
            .sort_by_key(|timed| Reverse(timed.timeline.length));
        build
    }

    /// These steps without those that were up to date in `present`, which would seem removed. `None` if there are none.
    pub fn without_fresh_of(&self, present: &BuildSteps) -> Option<BuildSteps> {
        let fresh = present.logs.iter().flat_map(|timed| &timed.log.fresh);
        let mut fresh: FxHashSet<&String> = fresh.collect();
        // Two versions of a crate share a lasting name, and one of them may have run.
        for step in present.logs.iter().flat_map(|timed| &timed.log.steps) {
            fresh.remove(&step.lasting_name);
        }
        if fresh.is_empty() {
            return None;
        }
        let narrowed = |timed: &TimedLog| {
            let ran = timed.log.steps.iter();
            let ran = ran.filter(|step| !fresh.contains(&step.lasting_name));
            StepLog {
                steps: ran.cloned().collect(),
                ..timed.log.clone()
            }
        };
        Some(BuildSteps::new(self.logs.iter().map(narrowed).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.logs.is_empty()
    }
}

/// Cargo keeps a report of every run, of whatever profile and command, so they cannot be joined.
fn supersedes(newer: &StepLog, older: &StepLog) -> bool {
    newer.started.is_some()
        && older.started.is_some()
        && Path::new(&newer.path).parent() == Path::new(&older.path).parent()
}
