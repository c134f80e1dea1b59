//! The state of the Timing pane: a build's times, and how the user has chosen to look at them.

use std::path::PathBuf;
use std::sync::Arc;

use super::build_times::BuildTimes;
use super::focus::TimerFocus;
use super::options::{Options, TimerGrouping};
use super::report::TimeReport;
use super::report_kind::Clock;
use super::scope::TimingScope;
use super::steps::BuildSteps;
use super::tree::{TimerId, TimerKey, TimerTree};
use crate::error::{Error, Result};
use crate::id::{IdVec, define_id};
use crate::symbols::Name;

define_id! {
    /// One of the reports that are shown side by side.
    pub RootId
}

/// The subject that shows where the compile time went.
#[derive(Clone)]
pub struct Timing {
    pub whole_build: Arc<TimingScope>,
    /// The part of the build that is shown.
    pub scope: Arc<TimingScope>,
    /// The scope's report for each producer, in the chosen clock. They are shown side by side and never added.
    pub roots: IdVec<RootId, Arc<TimeReport>>,
    pub clock: Clock,
    /// Whether `--clock` was given.
    pub is_clock_chosen: bool,
    pub trees_by: TimerKey,
    pub lists_by: TimerGrouping,
    pub focus: Option<TimerFocus>,
    pub raw_names: bool,
    /// Why `--unit` or `--within` could not be followed.
    pub refusal: Option<Error>,
    /// The build system's account, which is always of the whole build.
    pub steps: Arc<BuildSteps>,
    pub source_roots: Arc<[PathBuf]>,
    pub other_build: Option<OtherBuild>,
}

/// The build on the other side of a comparison.
#[derive(Clone)]
pub enum OtherBuild {
    /// As it was loaded, and so not narrowed.
    Baseline(Arc<Timing>),
    /// The part of it that is shown.
    Present(Arc<TimingScope>),
}

impl Timing {
    pub fn new(build: BuildTimes, options: &Options, raw_names: bool) -> Self {
        let whole_build = Arc::new(TimingScope::from(build));
        let trees_by = match options.by {
            Some(TimerGrouping::Timer) => TimerKey::Name,
            _ => TimerKey::NameAndDetail,
        };
        let mut timing = Timing {
            scope: whole_build.clone(),
            whole_build,
            roots: IdVec::default(),
            clock: options.clock.unwrap_or_default(),
            is_clock_chosen: options.clock.is_some(),
            trees_by,
            lists_by: options.by.unwrap_or(TimerGrouping::Timer),
            focus: options.timer.clone().map(TimerFocus::Typed),
            raw_names,
            refusal: None,
            steps: Arc::default(),
            source_roots: options.source_roots.as_slice().into(),
            other_build: None,
        };
        match narrow_by_options(&timing.whole_build, options) {
            Ok(scope) => timing.scope = scope,
            Err(error) => timing.refusal = Some(error),
        }
        timing.choose_roots();
        timing
    }

    pub fn with_scope(&self, scope: impl Into<Arc<TimingScope>>) -> Self {
        let mut next = self.clone();
        next.scope = scope.into();
        next.choose_roots();
        next
    }

    pub fn with_clock(&self, clock: Clock) -> Self {
        let mut next = self.clone();
        next.clock = clock;
        next.choose_roots();
        next
    }

    fn choose_roots(&mut self) {
        self.roots = self.scope.roots(self.clock).cloned().collect();
    }

    pub fn tree(&self, root: RootId) -> &TimerTree {
        &self.roots[root].tree
    }

    /// Whether a trace is shown. Only the timers of a trace have details.
    pub fn has_trace(&self) -> bool {
        self.roots.iter().any(|root| root.is_trace())
    }

    /// Whether a trace has a timer whose name `is_wanted` accepts.
    pub fn has_traced_name(&self, is_wanted: fn(&str) -> bool) -> bool {
        self.has_traced_timer(|tree, timer| is_wanted(tree.name(timer)))
    }

    /// Whether a trace says which function a pass worked on.
    pub fn has_passes(&self) -> bool {
        self.has_traced_timer(|tree, timer| tree.compiled_symbol(timer).is_some())
    }

    fn has_traced_timer(&self, is_wanted: impl Fn(&TimerTree, TimerId) -> bool) -> bool {
        self.roots
            .iter()
            .filter(|root| root.is_trace())
            .map(|root| &root.tree)
            .any(|tree| tree.timers.ids().any(|timer| is_wanted(tree, timer)))
    }

    pub fn has_functions(&self) -> bool {
        self.has_passes() || self.roots.iter().any(|root| !root.functions.is_empty())
    }

    pub fn has_tree(&self) -> bool {
        self.roots.iter().any(|root| !root.tree.is_empty())
    }

    pub fn has_tree_with_flat_times(&self) -> bool {
        self.roots
            .iter()
            .any(|root| root.has_flat && !root.tree.is_empty())
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Whether a build system's log is all that there is.
    pub fn has_only_steps(&self) -> bool {
        self.has_steps() && self.whole_build.reports.is_empty()
    }

    pub fn has_counts(&self) -> bool {
        self.roots.iter().any(|root| root.has_counts)
    }

    pub fn has_totals(&self) -> bool {
        self.roots.iter().any(|root| !root.totals.is_empty())
    }

    /// Whether some report is the sum of several units.
    pub fn has_several_units(&self) -> bool {
        self.scope.units.len() > self.scope.reports.len()
    }
}

fn narrow_by_options(build: &Arc<TimingScope>, options: &Options) -> Result<Arc<TimingScope>> {
    let mut scope = build.clone();
    if let Some(unit) = &options.unit {
        scope = Arc::new(scope.only_unit_containing(unit)?);
    }
    if let Some(function) = &options.within {
        scope = Arc::new(scope.only_function(&Name::new(function))?);
    }
    Ok(scope)
}
