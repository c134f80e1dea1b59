//! What one dump says, or the sum of many.

use std::collections::BTreeMap;

use super::sums::Sum;
use super::tree::{TimerId, Tree};

/// Times are counted in billionths of a second, and sample weights in the same steps of a million samples.
const TICKS_PER_SECOND: f64 = 1e9;
const TICKS_PER_SAMPLE: f64 = 1e3;

pub fn ticks(seconds: f64) -> u64 {
    (seconds * TICKS_PER_SECOND).round() as u64
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clock {
    #[default]
    Wall,
    /// User and system time
    Cpu,
}

/// Reports are added up only when all of this is equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    pub producer: String,
    pub clock: Clock,
    /// Weights without a unit.
    pub is_samples: bool,
}

impl Kind {
    /// In seconds or samples.
    pub fn amount(&self, ticks: u64) -> f64 {
        ticks as f64 / if self.is_samples { TICKS_PER_SAMPLE } else { TICKS_PER_SECOND }
    }
}

#[derive(Clone)]
pub struct Report {
    pub kind: Kind,
    pub tree: Tree,
    pub total: Option<u64>,
    /// Whether the nodes of the tree have flat times, and counts.
    pub has_flat: bool,
    pub has_counts: bool,
    /// The timers as the producer listed them. When there are any, they replace those derived from the tree.
    pub stated: BTreeMap<TimerId, Sum>,
    /// A second view of the same time, by the function being compiled.
    pub functions: BTreeMap<String, Sum>,
    /// A trace's `Total NAME` events, which include the spans too short to be kept.
    pub totals: BTreeMap<String, Sum>,
}

impl Report {
    pub fn new(producer: &str, clock: Clock) -> Self {
        Report {
            kind: Kind { producer: producer.into(), clock, is_samples: false },
            tree: Tree::default(),
            total: None,
            has_flat: true,
            has_counts: false,
            stated: BTreeMap::new(),
            functions: BTreeMap::new(),
            totals: BTreeMap::new(),
        }
    }

    pub fn state(&mut self, timer: TimerId, sum: Sum) {
        self.stated.entry(timer).and_modify(|stated| stated.add(sum)).or_insert(sum);
    }

    /// Adds a report of the same kind, and returns the ids that its timers have here.
    pub fn merge(&mut self, other: &Report, respell: impl Fn(&str, &str) -> Option<String>) -> Vec<TimerId> {
        let timers = self.tree.merge(&other.tree, respell);
        self.total = [self.total, other.total].into_iter().flatten().reduce(u64::saturating_add);
        self.has_counts &= other.has_counts || other.tree.nodes.len() == 1;
        self.has_flat &= other.has_flat;
        other.stated.iter().for_each(|(timer, &sum)| self.state(timers[timer.0 as usize], sum));
        for (mine, theirs) in [(&mut self.functions, &other.functions), (&mut self.totals, &other.totals)] {
            theirs.iter().for_each(|(name, &sum)| add_named(mine, name, sum));
        }
        timers
    }
}

pub fn add_named(sums: &mut BTreeMap<String, Sum>, name: &str, sum: Sum) {
    match sums.get_mut(name) {
        Some(known) => known.add(sum),
        None => drop(sums.insert(name.into(), sum)),
    }
}
