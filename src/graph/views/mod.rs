//! The Graph pane.

mod allocations;
mod missed;
mod nodes;
mod report;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::missed::{Fate, fates};
use super::model::Graph;
use super::scope::{Extent, Options, Scope, Selection};
use super::stages::Stages;
use super::write_dot;
use crate::error::Error;
use crate::lazy::Lazy;
use crate::view::compare::Coverage;
use crate::view::format::counted;
use crate::view::legacy::{Argument, OldApply, OldCommand as Command, OldOutcome as Outcome};
use crate::view::{
    Aligned, Export, Finding, IndexColumn, PageSection, Role, RowPosition, Subject, Table, Tone,
    Value, ViewDef,
};

const SCOPE_ALLOC: Command = Command::new(
    "scope-alloc",
    'a',
    "alloc",
    "scope to this allocation",
    Argument::Row,
);
const SCOPE_CONTEXT: Command = Command::new(
    "scope-context",
    'c',
    "context",
    "scope to this context",
    Argument::Row,
);
const SCOPE_ALL: Command = Command::new(
    "scope-all",
    'w',
    "whole",
    "show the whole graph, nothing highlighted",
    Argument::None,
);
const MARK_ALLOC: Command = Command::new(
    "highlight-alloc",
    'A',
    "mark alloc",
    "highlight this allocation",
    Argument::Row,
);
const MARK_CONTEXT: Command = Command::new(
    "highlight-context",
    'm',
    "mark",
    "highlight this context",
    Argument::Row,
);
const PICK: Command = Command::new(
    "pick",
    'i',
    "ids",
    "pick from the list of all ids",
    Argument::None,
);
const STAGE: Command = Command::new("stage", 't', "stage", "next loaded stage", Argument::None);
const READABLE: Command = Command::new(
    "readable",
    'D',
    "DOT labels",
    "readable names and sizes in exported DOT, on or off",
    Argument::None,
);

pub struct Graphs {
    stages: Arc<Stages>,
    stage: Result<usize, String>,
    scope: Scope,
    is_readable: bool,
    selection: Lazy<Result<Selection, String>>,
    /// For each stage; shared, since a change of scope does not touch them.
    fates: Arc<[Lazy<Fates>]>,
}

/// The alloc id and the context id that keys act on.
type RowIds = (Option<u64>, Option<u32>);
type Fates = FxHashMap<u32, (usize, Fate)>;

impl Graphs {
    pub fn new(mut stages: Stages, options: &Options) -> Self {
        stages.allows_recursion = options.allows_recursion.unwrap_or(true);
        let stage = match &options.stage {
            None => Ok(stages.named("postbuild").unwrap_or(0)),
            Some(name) => stages.named(name).ok_or_else(|| {
                let loaded: Vec<&str> = stages.all.iter().map(|stage| stage.name.as_str()).collect();
                format!(
                    "stage `{name}` is not loaded, only: {}. Other stages come from LLVM's DOT files",
                    loaded.join(", ")
                )
            }),
        };
        let fates = stages.all.iter().map(|_| Lazy::new()).collect();
        Graphs {
            stages: Arc::new(stages),
            stage,
            scope: options.scope,
            is_readable: options.readable,
            selection: Lazy::new(),
            fates,
        }
    }

    fn with(&self, stage: usize, scope: Scope) -> Self {
        let (stages, fates) = (self.stages.clone(), self.fates.clone());
        Graphs {
            stages,
            stage: Ok(stage),
            scope,
            is_readable: self.is_readable,
            selection: Lazy::new(),
            fates,
        }
    }

    fn stage(&self) -> Option<usize> {
        self.stage
            .clone()
            .ok()
            .filter(|&stage| stage < self.stages.all.len())
    }

    fn graph(&self) -> &Graph {
        static NONE: LazyLock<Graph> = LazyLock::new(|| Graph {
            stage: "postbuild".into(),
            ..Graph::default()
        });
        self.stage()
            .map_or_else(|| &*NONE, |stage| self.stages.graph(stage))
    }

    fn try_selection(&self) -> &Result<Selection, String> {
        self.selection
            .get_or_init(|| self.scope.select(self.graph()))
    }

    fn selection(&self) -> &Selection {
        static WHOLE: LazyLock<Selection> = LazyLock::new(Selection::default);
        self.try_selection().as_ref().unwrap_or(&WHOLE)
    }

    /// `None` where the stage cannot tell.
    fn fates(&self) -> Option<&Fates> {
        let stage = self.stage().filter(|&stage| {
            !self.stages.all[stage].is_early() && !self.stages.all[stage].is_of_profile()
        })?;
        Some(self.fates[stage].get_or_init(|| fates(self.graph(), &self.stages.hints)))
    }

    fn why_empty(&self) -> &'static str {
        "The graph is empty: no allocation has both cold and not-cold contexts. One with a single temperature gets its \
         hint at once and has no node. If you expected more, see in Matches whether the profile matches and anything is cold."
    }

    /// Gives a table the heading and the keys that all views here share. `ids` says what a row stands for.
    fn dress<R: Send + Sync + 'static>(
        &self,
        table: Table<Graphs, R>,
        ids: fn(&Graphs, &R) -> RowIds,
    ) -> Table<Graphs, R> {
        let graph = self.graph();
        let shown = graph
            .nodes
            .iter()
            .filter(|node| self.selection().shows(&node.ids))
            .count();
        let nodes = if shown == graph.nodes.len() {
            counted(shown, "node")
        } else {
            format!("{shown} of {}", counted(graph.nodes.len(), "node"))
        };
        let allocation =
            move |graphs: &Graphs, row: &R| ids(graphs, row).0.map(|id| id.to_string());
        let context = move |graphs: &Graphs, row: &R| ids(graphs, row).1.map(|id| id.to_string());
        let coverage = if self.scope.extent == Extent::All {
            Coverage::Whole
        } else {
            Coverage::Scoped
        };
        table
            .coverage(coverage)
            .summary(format!(
                "{} · scope {} · {nodes}",
                graph.stage,
                self.scope.describe()
            ))
            .notes(Tone::Warning, graph.notes.clone())
            .when_empty(self.why_empty())
            .old_command(SCOPE_ALLOC, allocation)
            .old_command(SCOPE_CONTEXT, context)
            .old_command(MARK_CONTEXT, context)
            .old_commands([SCOPE_ALL, PICK])
            .old_command(MARK_ALLOC, allocation)
            .old_commands((self.stages.all.len() > 1).then_some(STAGE))
            .old_commands([READABLE])
    }

    /// Looks in this stage first. A context that LLVM left out of its graph is still in the profile's.
    fn open_context(&self, hash: u64) -> Result<Outcome<Self>, String> {
        let find = |stage: usize| {
            let holds = |(_, context): &(&u32, &super::model::Context)| {
                context.sizes.iter().any(|size| size.full_stack_id == hash)
            };
            self.stages
                .graph(stage)
                .contexts
                .iter()
                .find(holds)
                .map(|(&id, _)| (stage, id))
        };
        let of_llvm = self
            .stage()
            .filter(|&stage| !self.stages.all[stage].is_of_profile());
        let found = of_llvm
            .into_iter()
            .chain(
                ["postbuild", "profile"]
                    .iter()
                    .filter_map(|name| self.stages.named(name)),
            )
            .find_map(find);
        let (stage, id) = found.ok_or(
            "That context is in no loaded graph: it was decided when compiling. Load the profile to see its stack.",
        )?;
        let left_out = self.stages.all[stage].is_of_profile() && self.stages.all.len() > 1;
        let message = if left_out {
            "LLVM's graph lacks this context (unmatched, pruned, or of an allocation with one temperature)."
        } else {
            ""
        };
        Ok(Outcome::moved(
            self.with(
                stage,
                Scope {
                    extent: Extent::Context,
                    alloc_id: None,
                    context_id: Some(id.into()),
                },
            ),
            message,
        ))
    }

    fn next_stage(&self) -> Outcome<Self> {
        let (old, all) = (self.stage().unwrap_or(0), &self.stages.all);
        let stage = (old + 1) % all.len().max(1);
        let scoped = self.with(stage, self.scope);
        let keeps_ids = all
            .get(old)
            .is_some_and(|old| old.is_of_profile() == all[stage].is_of_profile())
            && scoped.try_selection().is_ok();
        let next = if keeps_ids {
            scoped
        } else {
            self.with(stage, Scope::default())
        };
        let message = format!("Stage {}, from {}.", next.graph().stage, next.graph().path);
        Outcome::moved(next, message)
    }
}

impl Subject for Graphs {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("allocations", "Allocations", allocations::ranked)
            .roles(&[Role::Reported])
            .when(|graphs| graphs.stage().is_some()),
        ViewDef::new("missed", "Missed", missed::view)
            .roles(&[Role::Reported])
            .tracked("Missed hints")
            .when(|graphs| graphs.stage().is_some()),
        ViewDef::new("diagram", "Diagram", nodes::diagram).when(|graphs| graphs.stage().is_some()),
        ViewDef::new("nodes", "Callers and callees", nodes::neighbours)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("graph", "Graph nodes", RowPosition::InItsFile)
                    .index_columns(&[IndexColumn::sum("graph_nodes", "Nodes", None)]),
            )
            .when(|graphs| graphs.stage().is_some()),
        ViewDef::new("ids", "Ids", allocations::ids).when(|graphs| graphs.stage().is_some()),
        ViewDef::new("report", "Hinted sizes", report::view)
            .roles(&[Role::IdsIndexed])
            .when(|graphs| !graphs.stages.hints.is_empty()),
    ];

    const HOW_TO_FILL: &'static str = "\
Graph shows which callers make an allocation cold, and what blocks its hint. Any of these fills it:

  IR        llvm-profdata merge RAW --profiled-binary APP -o FILE
            clang++ -O2 -gmlt -fdebug-info-for-profiling -flto -S -emit-llvm
              -fmemory-profile-use=FILE -mllvm -memprof-report-hinted-sizes
  DOT       link with -Wl,-mllvm,-memprof-export-to-dot, besides
              -enable-memprof-context-disambiguation -supports-hot-cold-new
  report    the messages of -memprof-report-hinted-sizes
  profile   a MemProf profile alone

IR without !memprof has no graph: no profile was used, or none matched, or no allocation has both cold and not-cold contexts.";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "dot",
        write: |graphs, out| {
            write_dot::write(out, graphs.graph(), graphs.selection(), graphs.is_readable)
        },
    }];

    fn is_empty(&self) -> bool {
        self.stages.all.is_empty() && self.stages.hints.is_empty()
    }

    fn link_to_context(&self, hash: u64) -> Option<crate::view::ViewLink> {
        Some(crate::view::ViewLink::new(super::PANE, "diagram").after(
            crate::view::legacy::stringly::<Graphs>("open-context", hash),
        ))
    }

    fn opening_view(&self) -> Option<&'static str> {
        (self.scope != Scope::default()).then_some("diagram")
    }

    fn refusal(&self) -> Option<Error> {
        self.old_refusal().map(Error::new)
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        let graph = self.graph();
        vec![
            ("stage", graph.stage.clone().into()),
            ("scope", self.scope.describe().into()),
            ("notes", graph.notes.iter().cloned().collect()),
        ]
    }

    fn findings(&self) -> Vec<Finding> {
        missed::findings(self)
    }

    /// Ids are each build's own, so the baseline stays whole.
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

impl Graphs {
    fn old_refusal(&self) -> Option<String> {
        let bad_scope = || self.try_selection().as_ref().err().cloned();
        self.stage
            .clone()
            .err()
            .or_else(|| (self.scope != Scope::default()).then(bad_scope)?)
    }

    fn old_align(&self, present: &Self) -> Result<Aligned<Self>, String> {
        let stage = match present.stage().map(|stage| &present.stages.all[stage].name) {
            Some(name) if !self.stages.all.is_empty() => self
                .stages
                .named(name)
                .ok_or_else(|| format!("has no graph of stage {name}"))?,
            _ => self.stage().unwrap_or(0),
        };
        let is_so = self.stage == Ok(stage) && self.scope == Scope::default();
        Ok(Aligned {
            subject: (!is_so).then(|| self.with(stage, Scope::default())),
            caveat: None,
        })
    }
}

impl OldApply for Graphs {
    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Self>, String> {
        let (id, stage) = (argument.parse().ok(), self.stage().unwrap_or(0));
        let only = |extent, alloc_id, context_id| Scope {
            extent,
            alloc_id,
            context_id,
        };
        let (scope, view) = match command {
            "open-context" => return self.open_context(id.unwrap_or(0)),
            _ if command == STAGE.id => return Ok(self.next_stage()),
            _ if command == READABLE.id => {
                let message = if self.is_readable {
                    "Exported DOT is as LLVM writes it."
                } else {
                    "Exported DOT gets readable names and sizes."
                };
                return Ok(Outcome::setting(
                    Graphs {
                        is_readable: !self.is_readable,
                        ..self.with(stage, self.scope)
                    },
                    message,
                ));
            }
            _ if command == PICK.id => (self.scope, Some("ids")),
            _ if command == SCOPE_ALLOC.id => (only(Extent::Alloc, id, None), Some("diagram")),
            _ if command == SCOPE_CONTEXT.id => (only(Extent::Context, None, id), Some("diagram")),
            _ if command == MARK_ALLOC.id => (only(Extent::All, id, None), Some("diagram")),
            _ if command == MARK_CONTEXT.id => {
                let allocation =
                    id.and_then(|id| self.graph().contexts.get(&(id as u32))?.allocation);
                let stays_scoped = self.scope.extent != Extent::All && allocation.is_some();
                (
                    if stays_scoped {
                        only(Extent::Alloc, allocation, id)
                    } else {
                        only(Extent::All, None, id)
                    },
                    Some("diagram"),
                )
            }
            _ if command == SCOPE_ALL.id => (Scope::default(), None),
            _ => return Err(format!("`{command}` does not apply here")),
        };
        let next = self.with(stage, scope);
        next.try_selection().as_ref().map_err(Clone::clone)?;
        Ok(Outcome {
            view,
            ..Outcome::moved(next, "")
        })
    }
}
