//! The Timing pane.

mod functions;
mod lists;
mod trees;

use std::sync::Arc;

use super::functions::subject;
use super::report::{Clock, Report};
use super::sums::{self, Sum};
use super::tree::{TimerId, Tree};
use super::{Build, By, Options};
use crate::symbols::{Name, Position};
use crate::view::format;
use crate::view::{
    Argument, Column, Command, Finding, Kind, Link, Outcome, PaneId, Role, Subject, Table, Tone, Value, ViewDef,
};

const fn details_command(id: &'static str) -> Command {
    Command {
        id,
        key: 'd',
        label: "details",
        help: "tell timers apart by their detail, or merge them",
        argument: Argument::None,
    }
}
const TREE_DETAILS: Command = details_command("tree-details");
const LIST_DETAILS: Command = details_command("list-details");

#[derive(Clone)]
pub struct Timing {
    /// One for each kind of report. They are shown side by side and never added.
    roots: Vec<Arc<Report>>,
    trees_have_details: bool,
    lists_by: By,
}

impl Timing {
    pub fn new(build: Build, options: Options) -> Self {
        let freeze = |mut report: Report| {
            report.tree.freeze();
            Arc::new(report)
        };
        let roots = build.roots.into_values().map(freeze).collect();
        Timing { roots, trees_have_details: options.by != Some(By::Timer), lists_by: options.by.unwrap_or(By::Timer) }
    }

    fn has_details(&self) -> bool {
        self.roots
            .iter()
            .any(|root| root.stated.is_empty() && root.tree.timers.iter().any(|timer| timer.detail.index() > 0))
    }

    fn has_functions(&self) -> bool {
        let names_one =
            |tree: &Tree| (0..tree.timers.len() as u32).any(|timer| subject(tree, TimerId(timer)).is_some());
        self.roots.iter().any(|root| !root.functions.is_empty() || names_one(&root.tree))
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

    /// `4.20 s wall (clang trace)`, for each root.
    fn summary(&self) -> String {
        let one = |(index, root): (usize, &Arc<Report>)| match root.total {
            Some(_) if root.kind.is_samples => format!("{} ({})", self.spell(index, root.total), root.kind.producer),
            Some(_) => {
                format!("{} {} ({})", self.spell(index, root.total), clock_word(root.kind.clock), root.kind.producer)
            }
            None => format!("total unknown ({})", root.kind.producer),
        };
        self.roots.iter().enumerate().map(one).collect::<Vec<_>>().join(" · ")
    }

    /// Adds the column that says which root a row belongs to.
    fn with_producer<R: Send + Sync + 'static>(
        &self,
        table: Table<Timing, R>,
        root_of: fn(&R) -> usize,
    ) -> Table<Timing, R> {
        let column = Column::text("producer", "From").optional().hidden_if(self.roots.len() < 2);
        table.column(column, move |timing, row| timing.roots[root_of(row)].kind.producer.clone())
    }
}

fn clock_word(clock: Clock) -> &'static str {
    if clock == Clock::Cpu { "cpu" } else { "wall" }
}

/// `OptFunction parse(int)`. The raw spelling keeps the symbol, for `--raw-names` and for searching.
fn label(tree: &Tree, timer: TimerId, with_detail: bool) -> Value {
    let (name, detail) = (tree.name(timer), tree.detail(timer));
    if !with_detail || detail.is_empty() {
        return if name.starts_with('_') { Name::new(name).into() } else { Value::text(name) };
    }
    match subject(tree, timer).filter(|symbol| symbol.starts_with(['_', '?'])) {
        Some(symbol) => {
            Name::shown_as(&format!("{name} {detail}"), &format!("{name} {}", Name::new(symbol).brief())).into()
        }
        None => format!("{name} {detail}").into(),
    }
}

/// The function that a timer is about: a symbol in the back end, a qualified name in the front end.
fn function_of(tree: &Tree, timer: TimerId) -> Option<Name> {
    let is_front_end = matches!(
        tree.name(timer),
        "InstantiateFunction" | "CodeGen Function" | "ParseFunctionDefinition" | "ParseTemplate"
    );
    subject(tree, timer).or(is_front_end.then(|| tree.detail(timer))).filter(|name| !name.is_empty()).map(Name::new)
}

fn position_of(tree: &Tree, timer: TimerId) -> Option<Position> {
    let position = Position::parse(tree.detail(timer).split(" <Spelling=").next().unwrap_or_default());
    (tree.name(timer) == "Source" || position.line > 0).then_some(position)
}

impl Subject for Timing {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("tree", "Tree", trees::top_down)
            .when(|timing| timing.roots.iter().any(|root| root.tree.nodes.len() > 1)),
        ViewDef::new("flat", "Flat", lists::flat),
        ViewDef::new("cumulative", "Cumulative", lists::cumulative).roles(&[Role::Indexed]),
        ViewDef::new("functions", "Functions", functions::view)
            .roles(&[Role::Indexed, Role::Joined])
            .when(Timing::has_functions),
        ViewDef::new("timers", "Timers", lists::flat).roles(&[Role::Reported]).when(|_| false),
        ViewDef::new("totals", "Totals", lists::totals)
            .roles(&[Role::Reported])
            .when(|timing| timing.roots.iter().any(|root| !root.totals.is_empty())),
    ];

    const HOW_TO_FILL: &'static str = "\
Timing shows where the compiler spent its time. To fill it:

  clang     add -ftime-trace, and open the build directory
  Subzero   add -timing, and open its log";

    fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    fn opening_view(&self) -> Option<&'static str> {
        (self.lists_by != By::Timer).then_some("flat")
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        let totals: Vec<_> = self.roots.iter().map(|root| lists::total(root, self.lists_by)).collect();
        let unit = |root: &Report| Value::from(if root.kind.is_samples { "samples" } else { "s" });
        let clock = |root: &Report| Value::from((!root.kind.is_samples).then(|| clock_word(root.kind.clock)));
        let shared = |of: &dyn Fn(&Report) -> Value| {
            self.roots
                .iter()
                .map(|root| of(root))
                .reduce(|a, b| if a == b { a } else { Value::Unknown })
                .unwrap_or(Value::Unknown)
        };
        let describe = |(index, root): (usize, &Arc<Report>)| {
            let total = self.amount(index, totals[index]);
            Value::Record(vec![
                ("producer", root.kind.producer.clone().into()),
                ("unit", unit(root)),
                ("clock", clock(root)),
                ("total", total),
            ])
        };
        let is_one_measure =
            self.roots.windows(2).all(|pair| unit(&pair[0]) == unit(&pair[1]) && clock(&pair[0]) == clock(&pair[1]));
        let total = totals.iter().copied().reduce(|a, b| Some(a?.saturating_add(b?))).filter(|_| is_one_measure);
        vec![
            ("unit", shared(&unit)),
            ("clock", shared(&clock)),
            ("total", total.map_or(Value::Unknown, |total| self.amount(0, total))),
            ("roots", self.roots.iter().enumerate().map(describe).collect()),
        ]
    }

    fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, root) in self.roots.iter().enumerate() {
            let weight = |sum: &Sum| {
                if root.stated.values().all(|sum| sum.flat.is_none()) && !root.has_flat {
                    sum.cumulative
                } else {
                    sum.flat
                }
            };
            if let Some((timer, sum)) =
                sums::timers(root, false).into_iter().max_by_key(|(timer, sum)| (weight(sum), root.tree.name(*timer)))
            {
                let name = root.tree.name(timer);
                let text = format!(
                    "{}: most goes to {name}, {}",
                    root.kind.producer,
                    self.spell_with_share(index, weight(&sum))
                );
                let link = Link::to(PaneId::Timing, "flat");
                findings.push(Finding::new(
                    Tone::Plain,
                    text,
                    if self.lists_by == By::Timer { link.row(lists::key(root, timer, false)) } else { link },
                ));
            }
            if let Some(function) = super::functions::functions(root).first() {
                let text = format!(
                    "Slowest function to compile: {}, {}",
                    function.name.brief(),
                    self.spell(index, function.sum.flat)
                );
                findings.push(Finding::new(
                    Tone::Plain,
                    text,
                    Link::to(PaneId::Timing, "functions").row(function.name.symbol()),
                ));
            }
        }
        findings
    }

    fn apply(&self, command: &str, _argument: &str) -> Result<Outcome<Self>, String> {
        let mut next = self.clone();
        let with_details = if command == TREE_DETAILS.id {
            next.trees_have_details ^= true;
            next.trees_have_details
        } else {
            next.lists_by = if self.lists_by == By::Timer { By::Detail } else { By::Timer };
            next.lists_by == By::Detail
        };
        Ok(Outcome::setting(
            next,
            if with_details { "Timers are told apart by their detail." } else { "Timers of one name are merged." },
        ))
    }
}
