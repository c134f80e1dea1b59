//! What one dump says, or the sum of many.

use std::collections::BTreeMap;

use super::report_kind::{Clock, ReportKind, ReportProducer, TimeUnit};
use super::spread::Spreads;
use super::sum::{TimeSum, add_named};
use super::tree::{HeaderPaths, TimerId, TimerNodeId, TimerTree};
use crate::id::IdVec;

/// The reason why a timer has no place in the tree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    /// Its flat time is known, but not what it ran within.
    Unplaced,
    /// Its time is already in other timers.
    Overlapping,
    /// A lower bound on its time when started directly from this timer, by GCC's `-ftime-report-details`.
    StartedFrom(String),
}

/// The times of one run of a tool, or of many runs of one kind.
#[derive(Clone)]
pub struct TimeReport {
    pub kind: ReportKind,
    /// The source file or crate, where the log around the report names it.
    pub source: Option<String>,
    /// What to know of this producer's numbers.
    pub caveat: Option<&'static str>,
    pub tree: TimerTree,
    /// The timers that have no place in the tree.
    pub asides: BTreeMap<(Aside, TimerId), TimeSum>,
    /// In a sum of traces, the units that each header and template occurs in.
    pub spreads: Spreads,
    pub total: Option<u64>,
    /// Whether the nodes of the tree have flat times.
    pub has_flat: bool,
    /// Whether the nodes of the tree have counts.
    pub has_counts: bool,
    /// The timers as the producer listed them. When there are any, they replace those derived from the tree.
    pub stated: BTreeMap<TimerId, TimeSum>,
    /// A second view of the same time, by the function being compiled.
    pub functions: BTreeMap<String, TimeSum>,
    /// How the time of each of `functions` divides among the timers, where that is known. A timer may come up repeatedly.
    pub function_parts: BTreeMap<String, Vec<(TimerId, u64)>>,
    /// A trace's `Total NAME` events, which include the spans too short to be kept.
    pub totals: BTreeMap<String, TimeSum>,
}

impl TimeReport {
    pub fn new(producer: ReportProducer, clock: Clock) -> Self {
        TimeReport::of_kind(ReportKind {
            producer,
            clock,
            unit: TimeUnit::Seconds,
        })
    }

    pub fn of_kind(kind: ReportKind) -> Self {
        TimeReport {
            kind,
            source: None,
            caveat: None,
            tree: TimerTree::default(),
            asides: BTreeMap::new(),
            spreads: Spreads::default(),
            total: None,
            has_flat: true,
            has_counts: false,
            stated: BTreeMap::new(),
            functions: BTreeMap::new(),
            function_parts: BTreeMap::new(),
            totals: BTreeMap::new(),
        }
    }

    /// An empty report that others of this kind can be added to.
    pub fn blank(&self) -> Self {
        let mut blank = TimeReport::of_kind(self.kind.clone());
        blank.caveat = self.caveat;
        blank.has_counts = true;
        blank
    }

    pub fn is_trace(&self) -> bool {
        self.kind.producer.is_trace()
    }

    /// The timers that are aside for this reason.
    pub fn timers_aside(&self, wanted: &Aside) -> impl Iterator<Item = (TimerId, TimeSum)> {
        self.asides
            .iter()
            .filter(move |((aside, _), _)| aside == wanted)
            .map(|(&(_, timer), &sum)| (timer, sum))
    }

    /// Adds cumulative time to the child of `parent` that has this name, and returns that child.
    pub fn add_below(&mut self, parent: TimerNodeId, name: &str, time: u64) -> TimerNodeId {
        let node = self.tree.named_child(parent, name);
        self.tree[node].add_time(time);
        node
    }

    /// Adds one compilation of a function, with the flat time of each timer in it.
    pub fn add_function(&mut self, name: &str, sum: TimeSum, parts: Vec<(TimerId, u64)>) {
        add_named(&mut self.functions, name, sum);
        self.function_parts
            .entry(name.into())
            .or_default()
            .extend(parts);
    }

    pub fn put_aside(&mut self, aside: Aside, name: &str, sum: TimeSum) {
        let timer = self.tree.timer(name, "");
        self.asides
            .entry((aside, timer))
            .and_modify(|known| known.add(sum))
            .or_insert(sum);
    }

    /// Records the cumulative time of a timer whose time is already in other timers.
    pub fn add_overlapping(&mut self, name: &str, time: u64) {
        self.put_aside(Aside::Overlapping, name, TimeSum::only_cumulative(time));
    }

    /// Adds a report of the same kind, and returns the ids that its timers have here.
    pub fn merge(&mut self, other: &TimeReport, paths: HeaderPaths) -> IdVec<TimerId, TimerId> {
        let own_timers = self.tree.merge(&other.tree, paths);
        if let Some(total) = other.total {
            self.total = Some(total.saturating_add(self.total.unwrap_or(0)));
        }
        self.has_counts &= other.has_counts;
        self.has_flat &= other.has_flat;
        for (&timer, &sum) in &other.stated {
            self.stated
                .entry(own_timers[timer])
                .and_modify(|known| known.add(sum))
                .or_insert(sum);
        }
        for ((aside, timer), &sum) in &other.asides {
            self.put_aside(aside.clone(), other.tree.name(*timer), sum);
        }
        for (name, &sum) in &other.functions {
            add_named(&mut self.functions, name, sum);
        }
        for (name, parts) in &other.function_parts {
            let own = self.function_parts.entry(name.clone()).or_default();
            own.extend(parts.iter().map(|&(timer, time)| (own_timers[timer], time)));
        }
        for (name, &sum) in &other.totals {
            add_named(&mut self.totals, name, sum);
        }
        own_timers
    }
}
