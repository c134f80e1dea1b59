//! A figure of jobs that ran side by side, which shows when slots stood idle.

use super::figure::Work;
use super::format;

/// From no slot busy to all of them.
const LEVELS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Jobs on an axis of seconds. The span of the selected row is marked in it.
pub struct Timeline {
    pub title: String,
    pub length: f64,
    /// For each slot, its jobs in order of time.
    pub lanes: Vec<Vec<Job>>,
    /// The columns that hold a row's start and its end.
    pub span_keys: [&'static str; 2],
    /// For each of many equal parts of the length, the fraction of the slots that were busy.
    load: Vec<f64>,
}

/// One bar of a timeline.
pub struct Job {
    pub name: String,
    pub start: f64,
    pub end: f64,
    pub work: Work,
}

impl Timeline {
    /// The fraction that fills the lowest level. Any load is drawn so high, since one busy slot must not look like none.
    pub const LEAST_VISIBLE: f64 = 0.125;

    /// The load is worked out once, in this many parts, so that drawing does not depend on the number of jobs.
    const PARTS: usize = 4096;

    /// No more than `slots` of the jobs may overlap.
    pub fn new(
        title: String,
        slots: usize,
        mut jobs: Vec<Job>,
        span_keys: [&'static str; 2],
    ) -> Self {
        jobs.retain(|job| job.end > job.start);
        jobs.sort_by(|left, right| left.start.total_cmp(&right.start));
        let length = jobs.iter().map(|job| job.end).fold(0.0, f64::max);
        let mut load = vec![0.0; Self::PARTS];
        let mut lanes: Vec<Vec<Job>> = (0..slots).map(|_| Vec::new()).collect();
        for job in jobs {
            let from = job.start / length * Self::PARTS as f64;
            let to = job.end / length * Self::PARTS as f64;
            let parts = load.iter_mut().enumerate();
            for (part, load) in parts.take(to.ceil() as usize).skip(from as usize) {
                let covered = to.min(part as f64 + 1.0) - from.max(part as f64);
                *load += covered / slots as f64;
            }
            let is_free = |lane: &Vec<Job>| lane.last().is_none_or(|last| last.end <= job.start);
            if let Some(lane) = lanes.iter().position(is_free) {
                lanes[lane].push(job);
            }
        }
        Timeline {
            title,
            length,
            lanes,
            span_keys,
            load,
        }
    }

    /// The fraction of the slots that were busy in one of `width` columns.
    pub fn load(&self, column: usize, width: usize) -> f64 {
        let first = column * Self::PARTS / width;
        let end = ((column + 1) * Self::PARTS / width).max(first + 1);
        self.load[first..end].iter().sum::<f64>() / (end - first) as f64
    }

    /// The character that is filled to this fraction of its height. It is a dot if that is nothing.
    pub fn level(fraction: f64) -> char {
        LEVELS[(fraction.clamp(0.0, 1.0) * 8.0).round() as usize]
    }

    /// The load as one line of text, between the times of its ends.
    pub fn sparkline(&self, width: usize) -> String {
        let mut line = String::new();
        for column in 0..width {
            let mut load = self.load(column, width);
            if load > 0.0 {
                load = load.max(Self::LEAST_VISIBLE);
            }
            line.push(Self::level(load));
        }
        format!("Busy: 0 {line} {}", format::seconds(self.length))
    }
}
