//! The views of the Timing pane, and all else that makes it a [`Subject`].

mod amounts;
mod baseline;
mod blame_rows;
mod blame_table;
mod cuts;
mod export;
mod facts;
mod findings;
mod functions;
mod headers;
mod idle;
mod labels;
mod list_rows;
mod lists;
mod marks;
mod passes;
mod shared;
mod shifts;
mod step_figure;
mod steps;
mod templates;
mod totals;
mod tree_rows;
mod trees;
mod units;

use std::sync::Arc;

use super::options::TimerGrouping;
use super::subject::Timing;
use super::{timer_names, view_names};
use crate::error::{Error, Result};
use crate::view::{
    Aligned, Export, Fact, FileName, Finding, Headline, IndexColumn, Mark, PageSection, Role,
    RowPosition, Subject, ViewDef,
};

impl Subject for Timing {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new(view_names::TREE, "Tree", trees::top_down).when(Timing::has_tree),
        ViewDef::new("flame", "Flame", trees::flame).when(Timing::has_tree),
        ViewDef::new(view_names::FLAT, "Flat", lists::flat)
            .tracked("Timers")
            .when(|timing| !timing.has_only_steps()),
        ViewDef::new("cumulative", "Cumulative", lists::cumulative)
            .roles(&[Role::Indexed])
            .when(|timing| !timing.has_only_steps()),
        ViewDef::new(view_names::UNITS, "Units", units::view)
            .roles(&[Role::Indexed])
            .when(Timing::has_several_units),
        ViewDef::new(view_names::HEADERS, "Headers", headers::view)
            .tracked("Headers")
            .roles(&[Role::Indexed])
            .when(|timing| timing.has_traced_name(timer_names::is_header)),
        // The sources on disk are those of the present build, so a baseline's cuts cannot be worked out.
        ViewDef::new(view_names::CUTS, "Cuts", cuts::view)
            .roles(&[Role::Uncompared])
            .when(cuts::is_offered),
        ViewDef::new("templates", "Templates", templates::view)
            .roles(&[Role::Indexed])
            .on_function_page(PageSection::new(
                "instantiations",
                "Instantiation",
                RowPosition::Unrelated,
            ))
            .when(|timing| timing.has_traced_name(timer_names::is_instantiation)),
        ViewDef::new(view_names::PASSES, "Passes", passes::view)
            .roles(&[Role::Indexed])
            .when(Timing::has_passes),
        ViewDef::new(view_names::FUNCTIONS, "Functions", functions::view)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("timing", "Compile time", RowPosition::Unrelated)
                    .open()
                    .index_columns(&[
                        IndexColumn::sum("time", "Time", Some("s")),
                        IndexColumn::sum("cycles", "Cycles", Some("cycles")).appended(),
                    ]),
            )
            .when(Timing::has_functions),
        ViewDef::new(view_names::STEPS, "Steps", steps::view)
            .tracked("Steps")
            .roles(&[Role::Indexed, Role::ReportedIfFirst])
            .when(Timing::has_steps),
        ViewDef::new(view_names::IDLE, "Idle", idle::view)
            .roles(&[Role::Uncompared])
            .when(Timing::has_steps),
        ViewDef::new("bottom-up", "Bottom-up", trees::bottom_up)
            .when(Timing::has_tree_with_flat_times),
        ViewDef::new(view_names::CALLERS, "Callers", trees::callers)
            .when(|timing| timing.focus.is_some()),
        // The flat list again, under the key that it has in JSON.
        ViewDef::new("timers", "Timers", lists::flat)
            .roles(&[Role::Reported])
            .when(|_| false),
        ViewDef::new("totals", "Totals", totals::view)
            .roles(&[Role::Reported])
            .when(Timing::has_totals),
    ];

    const HOW_TO_FILL: &'static str = "\
Timing shows where the compiler spent its time. To fill it:

  clang       -ftime-trace, and open the build directory
  gcc, clang  -ftime-report, and open the build log
  opt, llc    -time-trace or -time-passes;  lld: --time-trace
  rustc       -Z time-passes
  MLIR        -mlir-timing
  Subzero     -timing
  .NET        env $(passlens flags dotnet) dotnet app.dll
  Ninja       open the build directory, for its .ninja_log
  cargo       --timings, and open target/cargo-timings

Folded stacks are read too.";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "folded",
        write: export::folded_stacks,
    }];

    const NOISY_FACTS: &'static [&'static str] = &["total"];

    fn is_empty(&self) -> bool {
        self.roots.is_empty() && !self.has_steps()
    }

    fn opening_view(&self) -> Option<&'static str> {
        if self.focus.is_some() {
            Some(view_names::CALLERS)
        } else if self.lists_by != TimerGrouping::Timer {
            Some(view_names::FLAT)
        } else if baseline::has_lost_timers(self) {
            // A check of their growth must not pass by turning to the steps.
            Some(view_names::FLAT)
        } else {
            None
        }
    }

    fn refusal(&self) -> Option<Error> {
        self.refusal.clone()
    }

    fn facts(&self) -> Vec<Fact> {
        facts::facts(self)
    }

    fn marks(self: &Arc<Self>, file: &FileName) -> Vec<Mark> {
        marks::of(self, file)
    }

    fn headline(&self) -> Option<Headline> {
        findings::headline(self)
    }

    fn findings(&self) -> Vec<Finding> {
        findings::findings(self)
    }

    fn beside(self: &Arc<Self>, older: &[Arc<Self>]) -> Option<Self> {
        baseline::beside(self, older)
    }

    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>> {
        baseline::align(self, present, label)
    }
}
