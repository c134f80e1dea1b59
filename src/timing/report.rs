//! What one dump says, or the sum of many.

use std::collections::BTreeMap;

use super::build::Spread;
use super::sums::Sum;
use super::tree::{NodeId, TimerId, Tree};

/// Times are counted in billionths of a second, and weights in thousandths of a sample.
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

impl Clock {
    pub fn word(self) -> &'static str {
        ["wall", "cpu"][self as usize]
    }
}

/// Why a timer has no place in the tree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    /// Its flat time is known, but not what it ran within.
    Unplaced,
    /// Its time is already in other timers.
    Overlapping,
    /// A lower bound on its time when started directly from this timer, by GCC's `-ftime-report-details`.
    StartedFrom(String),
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
    fn scale(&self) -> f64 {
        if self.is_samples {
            TICKS_PER_SAMPLE
        } else {
            TICKS_PER_SECOND
        }
    }

    /// `CPU time from GCC`
    pub fn describe(&self) -> String {
        let unit = if self.is_samples {
            "samples"
        } else {
            ["wall time", "CPU time"][self.clock as usize]
        };
        format!("{unit} from {}", self.producer)
    }

    pub fn ticks(&self, amount: f64) -> u64 {
        (amount * self.scale()).round() as u64
    }

    /// In seconds or samples.
    pub fn amount(&self, ticks: u64) -> f64 {
        ticks as f64 / self.scale()
    }
}

#[derive(Clone)]
pub struct Report {
    pub kind: Kind,
    /// The source file or crate, where a log tells.
    pub unit: Option<String>,
    /// What to know of this producer's numbers.
    pub caveat: &'static str,
    pub tree: Tree,
    pub asides: BTreeMap<(Aside, TimerId), Sum>,
    /// By timer, in the sum of many traces.
    pub spreads: Vec<Spread>,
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
            kind: Kind {
                producer: producer.into(),
                clock,
                is_samples: false,
            },
            unit: None,
            caveat: "",
            tree: Tree::default(),
            asides: BTreeMap::new(),
            spreads: Vec::new(),
            total: None,
            has_flat: true,
            has_counts: false,
            stated: BTreeMap::new(),
            functions: BTreeMap::new(),
            totals: BTreeMap::new(),
        }
    }

    /// An empty report that others of this kind can be added to.
    pub fn blank(&self) -> Self {
        Report {
            kind: self.kind.clone(),
            caveat: self.caveat,
            has_counts: true,
            ..Report::new("", self.kind.clock)
        }
    }

    pub fn is_trace(&self) -> bool {
        self.kind.producer.ends_with(" trace")
    }

    pub fn add_below(&mut self, parent: NodeId, name: &str, time: u64) -> NodeId {
        let timer = self.tree.timer(name, "");
        let node = self.tree.child(parent, timer);
        self.tree.add(node, time, 0, 0);
        node
    }

    pub fn put_aside(&mut self, aside: Aside, name: &str, sum: Sum) {
        self.asides
            .entry((aside, self.tree.timer(name, "")))
            .and_modify(|known| known.add(sum))
            .or_insert(sum);
    }

    pub fn state(&mut self, timer: TimerId, sum: Sum) {
        self.stated
            .entry(timer)
            .and_modify(|stated| stated.add(sum))
            .or_insert(sum);
    }

    /// Adds a report of the same kind, and returns the ids that its timers have here.
    pub fn merge(
        &mut self,
        other: &Report,
        respell: impl Fn(&str) -> Option<String>,
    ) -> Vec<TimerId> {
        let timers = self.tree.merge(&other.tree, respell);
        self.total = [self.total, other.total]
            .into_iter()
            .flatten()
            .reduce(u64::saturating_add);
        self.has_counts &= other.has_counts || !other.functions.is_empty();
        self.has_flat &= other.has_flat;
        other
            .stated
            .iter()
            .for_each(|(timer, &sum)| self.state(timers[timer.0 as usize], sum));
        other.asides.iter().for_each(|((aside, timer), &sum)| {
            self.put_aside(aside.clone(), other.tree.name(*timer), sum)
        });
        for (mine, theirs) in [
            (&mut self.functions, &other.functions),
            (&mut self.totals, &other.totals),
        ] {
            theirs
                .iter()
                .for_each(|(name, &sum)| add_named(mine, name, sum));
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
