//! The Timing pane.

mod blame;
mod findings;
mod functions;
mod labels;
mod lists;
mod scope;
mod trees;
mod units;

use std::sync::Arc;

use self::scope::Scope;
use super::build::Build;
use super::functions::subject;
use super::report::{Clock, Report};
use super::tree::{TimerId, Tree};
use super::{By, Options, fold};
use crate::error::Error;
use crate::symbols::Name;
use crate::view::format;
use crate::view::legacy::{Argument, OldApply, OldCommand as Command, OldOutcome as Outcome};
use crate::view::{
    Aligned, Column, Compared, Export, Finding, IndexColumn, Kind, PageSection, Role, RowPosition,
    Subject, Table, Tone, Value, ViewDef,
};

const DETAILS_HELP: &str = "tell timers apart by their detail, or merge them";
const TREE_DETAILS: Command =
    Command::new("tree-details", 'd', "details", DETAILS_HELP, Argument::None);
const LIST_DETAILS: Command =
    Command::new("list-details", 'd', "details", DETAILS_HELP, Argument::None);
const CALLERS: Command = Command::new(
    "callers",
    'c',
    "callers",
    "callers and callees of this timer",
    Argument::Row,
);
const ONLY_UNIT: Command = Command::new(
    "only-unit",
    'o',
    "only this",
    "narrow every view to this unit",
    Argument::Row,
);
const ONLY_FUNCTION: Command = Command::new(
    "only-function",
    'o',
    "only this",
    "narrow every view to this function",
    Argument::Row,
);
const WIDEN: Command = Command::new(
    "widen",
    'w',
    "widen",
    "show the whole build again",
    Argument::None,
);
const CLOCK: Command = Command::new(
    "clock",
    't',
    "clock",
    "wall time or CPU time",
    Argument::None,
);

#[derive(Clone)]
pub struct Timing {
    whole: Arc<Scope>,
    scope: Arc<Scope>,
    /// One for each producer, in the chosen clock. They are shown side by side and never added.
    roots: Vec<Arc<Report>>,
    clock: Clock,
    is_clock_chosen: bool,
    trees_have_details: bool,
    lists_by: By,
    /// The timer whose callers and callees are shown: its name, and perhaps a tab and its detail.
    focus: Option<String>,
    refusal: Option<String>,
}

impl Timing {
    pub fn new(build: Build, options: &Options) -> Self {
        let whole = Arc::new(Scope::from(build));
        let narrow = || {
            let unit = options
                .unit
                .as_ref()
                .map(|unit| whole.only_unit(unit))
                .transpose()?
                .map_or(whole.clone(), Arc::new);
            let function = options
                .within
                .as_ref()
                .map(|function| unit.only_function(Name::new(function)));
            Ok(function.transpose()?.map_or(unit, Arc::new))
        };
        let (scope, refusal) = narrow().map_or_else(
            |refusal| (whole.clone(), Some(refusal)),
            |scope| (scope, None),
        );
        let timing = Timing {
            scope,
            whole,
            roots: Vec::new(),
            clock: options.clock.unwrap_or_default(),
            is_clock_chosen: options.clock.is_some(),
            trees_have_details: options.by != Some(By::Timer),
            lists_by: options.by.unwrap_or(By::Timer),
            focus: options.timer.clone(),
            refusal,
        };
        timing.with_roots()
    }

    fn with_roots(self) -> Self {
        Timing {
            roots: self.scope.roots(self.clock),
            ..self
        }
    }

    fn has_timer(&self, test: impl Fn(&Tree, TimerId) -> bool) -> bool {
        self.roots.iter().any(|root| {
            root.is_trace()
                && (0..root.tree.timers.len() as u32).any(|timer| test(&root.tree, TimerId(timer)))
        })
    }

    fn has_details(&self) -> bool {
        self.roots.iter().any(|root| root.is_trace())
    }

    fn has_tree(&self) -> bool {
        self.roots.iter().any(|root| root.tree.nodes.len() > 1)
    }

    fn has_flat_tree(&self) -> bool {
        self.roots
            .iter()
            .any(|root| root.has_flat && root.tree.nodes.len() > 1)
    }

    fn has_passes(&self) -> bool {
        self.has_timer(|tree, timer| subject(tree, timer).is_some())
    }

    fn amount(&self, root: usize, ticks: Option<u64>) -> Value {
        let kind = &self.roots[root].kind;
        match ticks.map(|ticks| kind.amount(ticks)) {
            // Whole numbers show without a unit, also in a column of seconds.
            Some(samples) if kind.is_samples && samples.fract() == 0.0 => {
                Value::Int(samples as i128)
            }
            amount => amount.into(),
        }
    }

    fn spell(&self, root: usize, ticks: Option<u64>) -> String {
        let amount = format::cell(
            &self.amount(root, ticks),
            self.time_column("", "").kind,
            false,
        );
        if self.roots[root].kind.is_samples {
            format!("{amount} samples")
        } else {
            amount
        }
    }

    fn share(&self, root: usize, ticks: Option<u64>) -> Value {
        ticks
            .zip(self.roots[root].total)
            .map_or(Value::Unknown, |(part, whole)| Value::share(part, whole))
    }

    fn spell_with_share(&self, root: usize, ticks: Option<u64>) -> String {
        match (ticks, self.share(root, ticks)) {
            (None, _) => "unknown: the format does not say".into(),
            (_, Value::Real(share)) => format!(
                "{}, {} of the total",
                self.spell(root, ticks),
                format::percent(share)
            ),
            _ => self.spell(root, ticks),
        }
    }

    fn time_column(&self, key: &'static str, title: &'static str) -> Column {
        Column::new(
            if self.roots.iter().all(|root| root.kind.is_samples) {
                Kind::Real
            } else {
                Kind::Seconds
            },
            key,
            title,
        )
    }

    /// A trace keeps only the spans that last long enough, so even their number varies between identical builds.
    fn count_column(&self, title: &'static str) -> Column {
        Column::count("count", title).compared(if self.has_details() {
            Compared::Roughly
        } else {
            Compared::Exactly
        })
    }

    /// `only a.cpp · 4.20 s wall (clang trace)`
    fn summary(&self) -> String {
        let one = |(index, root): (usize, &Arc<Report>)| match root.total {
            Some(_) if root.kind.is_samples => {
                format!("{} ({})", self.spell(index, root.total), root.kind.producer)
            }
            Some(_) => format!(
                "{} {} ({})",
                self.spell(index, root.total),
                root.kind.clock.word(),
                root.kind.producer
            ),
            None => format!("total unknown ({})", root.kind.producer),
        };
        self.scope
            .narrowed
            .iter()
            .map(|to| format!("only {}", to.brief()))
            .chain(self.roots.iter().enumerate().map(one))
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// Adds what all views here share: the heading, the column that says which root a row is of, and the common keys.
    fn dress<R: Send + Sync + 'static>(
        &self,
        table: Table<Timing, R>,
        root_of: fn(&R) -> usize,
    ) -> Table<Timing, R> {
        let column = Column::text("producer", "From")
            .compared(Compared::AsIdentity)
            .optional()
            .hidden_if(self.roots.len() < 2);
        let lacking = self
            .roots
            .iter()
            .filter(|root| self.clock == Clock::Cpu && root.kind.clock != Clock::Cpu);
        table
            .summary(self.summary())
            .notes(
                Tone::Faint,
                self.roots
                    .iter()
                    .map(|root| root.caveat)
                    .filter(|caveat| !caveat.is_empty()),
            )
            .notes(
                Tone::Warning,
                lacking.map(|root| format!("{} has no CPU time.", root.kind.producer)),
            )
            .column(column, move |timing, row| {
                timing.roots[root_of(row)].kind.producer.clone()
            })
            .old_commands((!self.scope.narrowed.is_empty()).then_some(WIDEN))
            .old_commands(
                self.whole
                    .all
                    .iter()
                    .any(|root| root.kind.clock == Clock::Cpu)
                    .then_some(CLOCK),
            )
    }

    fn write_folded(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.roots.iter().try_for_each(|root| {
            let prefix = if self.roots.len() > 1 {
                format!("{};", root.kind.producer)
            } else {
                String::new()
            };
            fold::write(out, root, &prefix, |timer| {
                format::cell(
                    &labels::label(&root.tree, timer, self.trees_have_details),
                    Kind::Label,
                    self.whole.raw_names,
                )
            })
        })
    }
}

impl Subject for Timing {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("tree", "Tree", trees::top_down).when(Timing::has_tree),
        ViewDef::new("flame", "Flame", trees::flame).when(Timing::has_tree),
        ViewDef::new("flat", "Flat", lists::flat).tracked("Timers"),
        ViewDef::new("cumulative", "Cumulative", lists::cumulative).roles(&[Role::Indexed]),
        ViewDef::new("units", "Units", units::view)
            .roles(&[Role::Indexed])
            .when(|timing| timing.scope.units.len() > timing.scope.all.len()),
        ViewDef::new("headers", "Headers", blame::headers)
            .tracked("Headers")
            .roles(&[Role::Indexed])
            .when(|timing| timing.has_timer(blame::is_header)),
        ViewDef::new("templates", "Templates", blame::templates)
            .roles(&[Role::Indexed])
            .on_function_page(PageSection::new(
                "instantiations",
                "Instantiation",
                RowPosition::Unrelated,
            ))
            .when(|timing| timing.has_timer(blame::is_template)),
        ViewDef::new("passes", "Passes", blame::passes)
            .roles(&[Role::Indexed])
            .when(Timing::has_passes),
        ViewDef::new("functions", "Functions", functions::view)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("timing", "Compile time", RowPosition::Unrelated)
                    .open()
                    .index_columns(&[IndexColumn::sum("time", "Time", Some("time"))]),
            )
            .when(|timing| {
                timing.has_passes() || timing.roots.iter().any(|root| !root.functions.is_empty())
            }),
        ViewDef::new("bottom-up", "Bottom-up", trees::bottom_up).when(Timing::has_flat_tree),
        ViewDef::new("callers", "Callers", trees::callers).when(|timing| timing.focus.is_some()),
        ViewDef::new("timers", "Timers", lists::flat)
            .roles(&[Role::Reported])
            .when(|_| false),
        ViewDef::new("totals", "Totals", lists::totals)
            .roles(&[Role::Reported])
            .when(|timing| timing.roots.iter().any(|root| !root.totals.is_empty())),
    ];

    const HOW_TO_FILL: &'static str = "\
Timing shows where the compiler spent its time. To fill it:

  clang       -ftime-trace, and open the build directory
  gcc, clang  -ftime-report, and open the build log
  opt, llc    -time-trace or -time-passes;  lld: --time-trace
  rustc       -Z time-passes
  MLIR        -mlir-timing
  Subzero     -timing

Folded stacks are read too.";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "folded",
        write: Timing::write_folded,
    }];

    const NOISY_FACTS: &'static [&'static str] = &["total"];

    fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    fn opening_view(&self) -> Option<&'static str> {
        self.focus
            .as_ref()
            .map(|_| "callers")
            .or((self.lists_by != By::Timer).then_some("flat"))
    }

    fn refusal(&self) -> Option<Error> {
        self.old_refusal().map(Error::new)
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        findings::facts(self)
    }

    fn findings(&self) -> Vec<Finding> {
        findings::findings(self)
    }

    /// CPU time varies less with what else the machine was doing.
    fn beside(self: &Arc<Self>, earlier: &[Arc<Self>]) -> Option<Self> {
        let has_cpu_time = |timing: &Arc<Timing>| {
            timing
                .whole
                .roots(Clock::Cpu)
                .iter()
                .any(|root| root.kind.clock == Clock::Cpu)
        };
        let switches =
            !self.is_clock_chosen && has_cpu_time(self) && earlier.iter().all(has_cpu_time);
        switches.then(|| {
            Timing {
                clock: Clock::Cpu,
                ..Timing::clone(self)
            }
            .with_roots()
        })
    }

    /// The earlier build gets a root for each present one, so that their rows stand in the same places.
    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>, Error> {
        let aligned = self
            .old_align(present)
            .map_err(|predicate| Error::new(format!("{label} {predicate}")))?;
        Ok(Aligned {
            caveat: aligned
                .caveat
                .map(|predicate| format!("{label} {predicate}.")),
            ..aligned
        })
    }
}

impl Timing {
    fn old_refusal(&self) -> Option<String> {
        self.refusal.clone()
    }

    fn old_align(&self, present: &Self) -> Result<Aligned<Self>, String> {
        if self.whole.all.is_empty() || present.is_empty() {
            return Ok(Aligned {
                subject: None,
                caveat: None,
            });
        }
        let twin = |scope: &Scope, root: &Report| {
            scope.all.iter().find(|own| own.kind == root.kind).cloned()
        };
        let describe = |roots: &[Arc<Report>]| {
            roots
                .iter()
                .map(|root| root.kind.describe())
                .collect::<Vec<_>>()
                .join(" and ")
        };
        let lacking: Vec<_> = present
            .roots
            .iter()
            .filter(|root| twin(&self.whole, root).is_none())
            .cloned()
            .collect();
        if lacking.len() == present.roots.len() {
            return Err(format!(
                "holds {}, and this build {}",
                describe(&self.whole.roots(present.clock)),
                describe(&lacking)
            ));
        }
        let scope = self.whole.narrowed_like(&present.scope);
        let roots = present
            .roots
            .iter()
            .map(|root| twin(&scope, root).unwrap_or_else(|| root.blank().into()))
            .collect();
        let caveat = (!lacking.is_empty()).then(|| {
            format!(
                "has no {}, so those rows count as added",
                describe(&lacking)
            )
        });
        Ok(Aligned {
            subject: Some(Timing {
                whole: self.whole.clone(),
                scope,
                roots,
                ..present.clone()
            }),
            caveat,
        })
    }
}

impl OldApply for Timing {
    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Self>, String> {
        let mut next = self.clone();
        let said = |has_details: bool| {
            if has_details {
                "Timers are told apart by their detail."
            } else {
                "Timers of one name are merged."
            }
        };
        let (view, message) = match command {
            _ if command == TREE_DETAILS.id => {
                next.trees_have_details ^= true;
                (None, said(next.trees_have_details))
            }
            _ if command == LIST_DETAILS.id => {
                next.lists_by = if self.lists_by == By::Timer {
                    By::Detail
                } else {
                    By::Timer
                };
                (None, said(next.lists_by == By::Detail))
            }
            _ if command == CLOCK.id => {
                next.clock = if self.clock == Clock::Wall {
                    Clock::Cpu
                } else {
                    Clock::Wall
                };
                (
                    None,
                    if next.clock == Clock::Cpu {
                        "CPU time."
                    } else {
                        "Wall time."
                    },
                )
            }
            _ if command == CALLERS.id => {
                next.focus = Some(argument.into());
                (Some("callers"), "")
            }
            _ if command == ONLY_UNIT.id => {
                next.scope = self.whole.only_unit(argument)?.into();
                (Some("tree"), "")
            }
            _ if command == ONLY_FUNCTION.id => {
                next.scope = self.scope.only_function(Name::new(argument))?.into();
                (Some("passes"), "")
            }
            _ if command == WIDEN.id => {
                next.scope = self.whole.clone();
                (None, "")
            }
            _ => return Err(format!("`{command}` does not apply here")),
        };
        Ok(Outcome {
            pane: next.with_roots(),
            message: message.into(),
            view,
            is_move: message.is_empty(),
        })
    }
}
