//! How many steps ran at each moment of a log's last run, and which of them kept the other job slots waiting.

use super::log::{StepId, StepLog};
use crate::id::IdVec;

/// A stretch that is shorter than this fraction of the run is only one step handing over to the next.
const SHORTEST_STRETCH: f64 = 0.01;

/// Cargo rounds a step's start and its length to 10 ms each, so steps may seem to overlap by this many milliseconds.
const ROUNDING: u64 = 20;

/// The last run of a log. Times are in milliseconds from its start, and idle times are summed over the slots.
pub struct Timeline {
    pub length: u64,
    /// How many steps could run at once: what the log says, or else the most that did.
    pub slots: usize,
    pub idle: f64,
    /// For each step, the idle time while it ran, shared equally with the steps that ran beside it.
    pub idle_by_step: IdVec<StepId, Option<f64>>,
    pub stretches: Vec<IdleStretch>,
}

/// A time during which at least a quarter of the slots stood idle.
pub struct IdleStretch {
    pub start: u64,
    pub end: u64,
    pub idle: f64,
    /// The steps that ran in it, each with its share of the idle time, the largest first.
    pub steps: Vec<(StepId, f64)>,
}

/// A time during which no step began or ended.
struct Period {
    start: u64,
    end: u64,
    running: usize,
}

/// The periods of a run, with the running sum of what one step is blamed for.
struct Occupancy {
    periods: Vec<Period>,
    slots: usize,
    /// For each period, a step's share of the idle time before it. One more entry is for the end of the run.
    shares_before: Vec<f64>,
}

impl Timeline {
    pub fn of(log: &StepLog) -> Self {
        let occupancy = Occupancy::of(log);
        let length = occupancy.periods.last().map_or(0, |period| period.end);
        let idle_by_step = log.steps.iter().map(|step| {
            step.is_in_last_run
                .then(|| occupancy.share(step.start, step.end))
        });
        // At least a quarter of the slots are idle if at most three quarters are busy.
        let is_slack = |period: &Period| period.running * 4 <= occupancy.slots * 3;
        let mut stretches = Vec::new();
        let alike = |left: &Period, right: &Period| is_slack(left) == is_slack(right);
        for periods in occupancy.periods.chunk_by(alike) {
            let start = periods[0].start;
            let end = periods[periods.len() - 1].end;
            if is_slack(&periods[0]) && (end - start) as f64 >= SHORTEST_STRETCH * length as f64 {
                stretches.push(IdleStretch {
                    start,
                    end,
                    idle: occupancy.idle(periods),
                    steps: occupancy.steps_between(log, start, end),
                });
            }
        }
        Timeline {
            length,
            slots: occupancy.slots,
            idle: occupancy.idle(&occupancy.periods),
            idle_by_step: idle_by_step.collect(),
            stretches,
        }
    }

    /// The idle time as a percentage of all that the slots offered.
    pub fn idle_percent(&self) -> f64 {
        self.idle * 100.0 / (self.length as f64 * self.slots as f64).max(1.0)
    }
}

impl Occupancy {
    fn of(log: &StepLog) -> Self {
        let periods = periods(log);
        let is_real = |period: &&Period| log.jobs.is_none() || period.end - period.start > ROUNDING;
        let most_running = periods
            .iter()
            .filter(is_real)
            .map(|period| period.running)
            .max();
        let slots = most_running.max(log.jobs).unwrap_or(1).max(1);
        let mut shares_before = vec![0.0];
        let mut sum = 0.0;
        for period in &periods {
            if period.running > 0 {
                sum += period.idle(slots) / period.running as f64;
            }
            shares_before.push(sum);
        }
        Occupancy {
            periods,
            slots,
            shares_before,
        }
    }

    fn idle(&self, periods: &[Period]) -> f64 {
        periods.iter().map(|period| period.idle(self.slots)).sum()
    }

    /// The share of the idle time of a step that ran between two of the periods' bounds.
    fn share(&self, start: u64, end: u64) -> f64 {
        let before =
            |time| self.shares_before[self.periods.partition_point(|period| period.start < time)];
        before(end) - before(start)
    }

    fn steps_between(&self, log: &StepLog, start: u64, end: u64) -> Vec<(StepId, f64)> {
        let mut steps = Vec::new();
        for (id, step) in log.steps.entries() {
            if step.is_in_last_run && step.start < end && step.end > start {
                steps.push((id, self.share(step.start.max(start), step.end.min(end))));
            }
        }
        steps.sort_by(|left, right| right.1.total_cmp(&left.1));
        steps
    }
}

impl Period {
    fn idle(&self, slots: usize) -> f64 {
        (self.end - self.start) as f64 * slots.saturating_sub(self.running) as f64
    }
}

fn periods(log: &StepLog) -> Vec<Period> {
    let mut changes: Vec<(u64, isize)> = Vec::new();
    for step in log.steps.iter().filter(|step| step.is_in_last_run) {
        changes.push((step.start, 1));
        changes.push((step.end, -1));
    }
    changes.sort_unstable();
    let mut periods = Vec::new();
    let mut start = 0;
    let mut running: isize = 0;
    for (time, change) in changes {
        if time > start {
            periods.push(Period {
                start,
                end: time,
                running: running.unsigned_abs(),
            });
            start = time;
        }
        running += change;
    }
    periods
}
