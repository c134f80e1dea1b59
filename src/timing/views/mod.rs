//! The Timing pane.

mod blame;
mod findings;
mod functions;
mod labels;
mod lists;
mod trees;
mod units;

use std::sync::Arc;

use super::build::Build;
use super::build::Unit;
use super::functions::subject;
use super::report::{Clock, Report};
use super::tree::{TimerId, Tree};
use super::{By, Options, fold};
use crate::symbols::{Identity, Name};
use crate::view::format;
use crate::view::{
    Argument, Column, Command, Export, Finding, Kind, Outcome, Role, Subject, Table, Tone, Value, ViewDef,
};

const DETAILS_HELP: &str = "tell timers apart by their detail, or merge them";
const TREE_DETAILS: Command = Command::new("tree-details", 'd', "details", DETAILS_HELP, Argument::None);
const LIST_DETAILS: Command = Command::new("list-details", 'd', "details", DETAILS_HELP, Argument::None);
const CALLERS: Command = Command::new("callers", 'c', "callers", "callers and callees of this timer", Argument::Row);
const ONLY_UNIT: Command = Command::new("only-unit", 'o', "only this", "narrow every view to this unit", Argument::Row);
const ONLY_FUNCTION: Command =
    Command::new("only-function", 'o', "only this", "narrow every view to this function", Argument::Row);
const WIDEN: Command = Command::new("widen", 'w', "widen", "show the whole build again", Argument::None);
const CLOCK: Command = Command::new("clock", 't', "clock", "wall time or CPU time", Argument::None);

/// Reports of every kind and clock, and the units that they were summed from.
struct Scope {
    all: Vec<Arc<Report>>,
    units: Vec<Unit>,
}

impl From<Build> for Arc<Scope> {
    fn from(build: Build) -> Self {
        let freeze = |mut report: Report| {
            report.tree.freeze();
            Arc::new(report)
        };
        Arc::new(Scope { all: build.roots.into_values().map(freeze).collect(), units: build.units })
    }
}

#[derive(Clone)]
pub struct Timing {
    whole: Arc<Scope>,
    scope: Arc<Scope>,
    /// What the scope is narrowed to, outermost first.
    narrowed: Vec<String>,
    /// One for each producer, in the chosen clock. They are shown side by side and never added.
    roots: Vec<Arc<Report>>,
    clock: Clock,
    trees_have_details: bool,
    lists_by: By,
    /// The timer whose callers and callees are shown: its name, and perhaps a tab and its detail.
    focus: Option<String>,
    raw_names: bool,
    refusal: Option<String>,
}

impl Timing {
    pub fn new(build: Build, options: &Options) -> Self {
        let (raw_names, whole) = (build.raw_names, Arc::<Scope>::from(build));
        let mut timing = Timing {
            scope: whole.clone(),
            whole,
            narrowed: Vec::new(),
            roots: Vec::new(),
            clock: options.clock.unwrap_or_default(),
            trees_have_details: options.by != Some(By::Timer),
            lists_by: options.by.unwrap_or(By::Timer),
            focus: options.timer.clone(),
            raw_names,
            refusal: None,
        };
        let to_unit = options.unit.iter().try_for_each(|unit| timing.narrow_to_unit(unit));
        timing.refusal = to_unit
            .and_then(|()| options.within.iter().try_for_each(|function| timing.narrow_to_function(function)))
            .err();
        timing.with_roots()
    }

    fn with_roots(self) -> Self {
        let has = |root: &Report, clock| {
            self.scope.all.iter().any(|other| other.kind.producer == root.kind.producer && other.kind.clock == clock)
        };
        let roots = self
            .scope
            .all
            .iter()
            .filter(|root| root.kind.clock == self.clock || !has(root, self.clock))
            .cloned()
            .collect();
        Timing { roots, ..self }
    }

    fn narrow_to_unit(&mut self, wanted: &str) -> Result<(), String> {
        let mut names: Vec<&str> =
            self.whole.units.iter().map(|unit| unit.name.as_str()).filter(|name| name.contains(wanted)).collect();
        names.sort_unstable();
        names.dedup();
        let name = match names[..] {
            _ if names.contains(&wanted) => wanted,
            [only] => only,
            [] => return Err(format!("no unit's name contains `{wanted}`; --view units lists them")),
            _ => return Err(format!("`{wanted}` could be any of: {}", names[..names.len().min(8)].join(", "))),
        };
        self.scope = Build::only(&self.whole.units, name, self.raw_names)?.into();
        self.narrowed = vec![name.rsplit('/').next().unwrap_or(name).to_owned()];
        Ok(())
    }

    fn narrow_to_function(&mut self, wanted: &str) -> Result<(), String> {
        let (name, identity) = (Name::new(wanted), Identity::of(&Name::new(wanted)));
        let narrow = |root: &Arc<Report>| {
            super::functions::only(root, |symbol| symbol == wanted || identity.may_be(&Name::new(symbol))).map(Arc::new)
        };
        let all: Vec<_> = self.scope.all.iter().filter_map(narrow).collect();
        if all.is_empty() {
            return Err(format!("no pass is recorded for {}; only time traces tell passes by function", name.brief()));
        }
        self.scope = Arc::new(Scope { all, units: Vec::new() });
        self.narrowed.push(name.brief());
        Ok(())
    }

    fn has_timer(&self, test: impl Fn(&Tree, TimerId) -> bool) -> bool {
        self.roots.iter().any(|root| {
            root.is_trace() && (0..root.tree.timers.len() as u32).any(|timer| test(&root.tree, TimerId(timer)))
        })
    }

    fn has_details(&self) -> bool {
        self.roots.iter().any(|root| root.is_trace())
    }

    fn has_tree(&self) -> bool {
        self.roots.iter().any(|root| root.tree.nodes.len() > 1)
    }

    fn has_flat_tree(&self) -> bool {
        self.roots.iter().any(|root| root.has_flat && root.tree.nodes.len() > 1)
    }

    fn has_passes(&self) -> bool {
        self.has_timer(|tree, timer| subject(tree, timer).is_some())
    }

    fn amount(&self, root: usize, ticks: Option<u64>) -> Value {
        let kind = &self.roots[root].kind;
        match ticks.map(|ticks| kind.amount(ticks)) {
            // Whole numbers show without a unit, also in a column of seconds.
            Some(samples) if kind.is_samples && samples.fract() == 0.0 => Value::Int(samples as i128),
            amount => amount.into(),
        }
    }

    fn spell(&self, root: usize, ticks: Option<u64>) -> String {
        let amount = format::cell(&self.amount(root, ticks), self.time_column("", "").kind, false);
        if self.roots[root].kind.is_samples { format!("{amount} samples") } else { amount }
    }

    fn share(&self, root: usize, ticks: Option<u64>) -> Value {
        ticks.zip(self.roots[root].total).map_or(Value::Unknown, |(part, whole)| Value::share(part, whole))
    }

    fn spell_with_share(&self, root: usize, ticks: Option<u64>) -> String {
        match (ticks, self.share(root, ticks)) {
            (None, _) => "unknown: the format does not say".into(),
            (_, Value::Real(share)) => format!("{}, {} of the total", self.spell(root, ticks), format::percent(share)),
            _ => self.spell(root, ticks),
        }
    }

    fn time_column(&self, key: &'static str, title: &'static str) -> Column {
        Column::new(
            if self.roots.iter().all(|root| root.kind.is_samples) { Kind::Real } else { Kind::Seconds },
            key,
            title,
        )
    }

    /// `only a.cpp · 4.20 s wall (clang trace)`
    fn summary(&self) -> String {
        let one = |(index, root): (usize, &Arc<Report>)| match root.total {
            Some(_) if root.kind.is_samples => format!("{} ({})", self.spell(index, root.total), root.kind.producer),
            Some(_) => format!("{} {} ({})", self.spell(index, root.total), root.kind.clock.word(), root.kind.producer),
            None => format!("total unknown ({})", root.kind.producer),
        };
        self.narrowed
            .iter()
            .map(|to| format!("only {to}"))
            .chain(self.roots.iter().enumerate().map(one))
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// Adds what all views here share: the heading, the column that says which root a row is of, and the common keys.
    fn dress<R: Send + Sync + 'static>(&self, table: Table<Timing, R>, root_of: fn(&R) -> usize) -> Table<Timing, R> {
        let column = Column::text("producer", "From").optional().hidden_if(self.roots.len() < 2);
        let lacking = self.roots.iter().filter(|root| self.clock == Clock::Cpu && root.kind.clock != Clock::Cpu);
        table
            .summary(self.summary())
            .notes(Tone::Faint, self.roots.iter().map(|root| root.caveat).filter(|caveat| !caveat.is_empty()))
            .notes(Tone::Warning, lacking.map(|root| format!("{} has no CPU time.", root.kind.producer)))
            .column(column, move |timing, row| timing.roots[root_of(row)].kind.producer.clone())
            .commands((!self.narrowed.is_empty()).then_some(WIDEN))
            .commands(self.whole.all.iter().any(|root| root.kind.clock == Clock::Cpu).then_some(CLOCK))
    }

    fn write_folded(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.roots.iter().try_for_each(|root| {
            let prefix = if self.roots.len() > 1 { format!("{};", root.kind.producer) } else { String::new() };
            fold::write(out, root, &prefix, |timer| {
                format::cell(&labels::label(&root.tree, timer, self.trees_have_details), Kind::Label, self.raw_names)
            })
        })
    }
}

impl Subject for Timing {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("tree", "Tree", trees::top_down).when(Timing::has_tree),
        ViewDef::new("flame", "Flame", trees::flame).when(Timing::has_tree),
        ViewDef::new("flat", "Flat", lists::flat),
        ViewDef::new("cumulative", "Cumulative", lists::cumulative).roles(&[Role::Indexed]),
        ViewDef::new("units", "Units", units::view)
            .roles(&[Role::Indexed])
            .when(|timing| timing.scope.units.len() > timing.scope.all.len()),
        ViewDef::new("headers", "Headers", blame::headers)
            .roles(&[Role::Indexed])
            .when(|timing| timing.has_timer(blame::is_header)),
        ViewDef::new("templates", "Templates", blame::templates)
            .roles(&[Role::Indexed, Role::Joined])
            .when(|timing| timing.has_timer(blame::is_template)),
        ViewDef::new("passes", "Passes", blame::passes).roles(&[Role::Indexed]).when(Timing::has_passes),
        ViewDef::new("functions", "Functions", functions::view)
            .roles(&[Role::Indexed, Role::Joined])
            .when(|timing| timing.has_passes() || timing.roots.iter().any(|root| !root.functions.is_empty())),
        ViewDef::new("bottom-up", "Bottom-up", trees::bottom_up).when(Timing::has_flat_tree),
        ViewDef::new("callers", "Callers", trees::callers).when(|timing| timing.focus.is_some()),
        ViewDef::new("timers", "Timers", lists::flat).roles(&[Role::Reported]).when(|_| false),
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

    const EXPORTS: &'static [Export<Self>] = &[Export { name: "folded", write: Timing::write_folded }];

    fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    fn opening_view(&self) -> Option<&'static str> {
        self.focus.as_ref().map(|_| "callers").or((self.lists_by != By::Timer).then_some("flat"))
    }

    fn refusal(&self) -> Option<String> {
        self.refusal.clone()
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        findings::facts(self)
    }

    fn findings(&self) -> Vec<Finding> {
        findings::findings(self)
    }

    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Self>, String> {
        let mut next = self.clone();
        let said = |has_details: bool| {
            if has_details { "Timers are told apart by their detail." } else { "Timers of one name are merged." }
        };
        let (view, message) = match command {
            _ if command == TREE_DETAILS.id => {
                next.trees_have_details ^= true;
                (None, said(next.trees_have_details))
            }
            _ if command == LIST_DETAILS.id => {
                next.lists_by = if self.lists_by == By::Timer { By::Detail } else { By::Timer };
                (None, said(next.lists_by == By::Detail))
            }
            _ if command == CLOCK.id => {
                next.clock = if self.clock == Clock::Wall { Clock::Cpu } else { Clock::Wall };
                (None, if next.clock == Clock::Cpu { "CPU time." } else { "Wall time." })
            }
            _ if command == CALLERS.id => {
                next.focus = Some(argument.into());
                (Some("callers"), "")
            }
            _ if command == ONLY_UNIT.id => next.narrow_to_unit(argument).map(|()| (Some("tree"), ""))?,
            _ if command == ONLY_FUNCTION.id => next.narrow_to_function(argument).map(|()| (Some("passes"), ""))?,
            _ if command == WIDEN.id => {
                (next.scope, next.narrowed) = (self.whole.clone(), Vec::new());
                (None, "")
            }
            _ => return Err(format!("`{command}` does not apply here")),
        };
        Ok(Outcome { pane: next.with_roots(), message: message.into(), view, is_move: message.is_empty() })
    }
}
