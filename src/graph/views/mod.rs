//! The views of the Graph pane, and what else it offers as a subject.

mod allocations;
mod contexts;
mod diagram;
mod headline;
mod links;
mod marks;
mod missed;
mod neighbours;
mod node_columns;
mod node_details;
mod report;
mod shared;

use std::sync::Arc;

use super::command::GraphCommand;
use super::pane::{
    ALLOCATIONS_VIEW, DIAGRAM_VIEW, IDS_VIEW, MISSED_VIEW, NODES_VIEW, PANE, REPORT_VIEW,
};
use super::scope::GraphScope;
use super::subject::Graphs;
use super::write_dot;
use crate::error::{Error, Result};
use crate::view::{
    Aligned, Export, Fact, FileName, Finding, Headline, IndexColumn, Mark, PageSection, Role,
    RowPosition, Subject, ViewDef, ViewLink,
};

impl Subject for Graphs {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new(ALLOCATIONS_VIEW, "Allocations", allocations::ranked)
            .roles(&[Role::Reported])
            .when(Graphs::has_graph),
        ViewDef::new(MISSED_VIEW, "Missed", missed::view)
            .roles(&[Role::Reported])
            .tracked("Missed hints")
            .when(Graphs::has_graph),
        ViewDef::new(DIAGRAM_VIEW, "Diagram", diagram::view).when(Graphs::has_graph),
        ViewDef::new(NODES_VIEW, "Callers and callees", neighbours::view)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("graph", "Graph nodes", RowPosition::InItsFile)
                    .index_columns(&[IndexColumn::sum("graph_nodes", "Nodes", None)]),
            )
            .when(Graphs::has_graph),
        ViewDef::new(IDS_VIEW, "Ids", allocations::all_ids).when(Graphs::has_graph),
        ViewDef::new(REPORT_VIEW, "Hinted sizes", report::view)
            .roles(&[Role::IdsIndexed])
            .when(|graphs| !graphs.stages.hints.is_empty()),
    ];

    const HOW_TO_FILL: &'static str = "\
Graph shows which callers make an allocation cold, and what blocks its hint. Any of these fills it:

  objects   llvm-profdata merge RAW --profiled-binary APP -o FILE
            clang++ -O2 -gmlt -fdebug-info-for-profiling -flto=thin -c
              -fmemory-profile-use=FILE -mllvm -memprof-report-hinted-sizes
  DOT       link with -Wl,-mllvm,-memprof-export-to-dot, besides
              -enable-memprof-context-disambiguation -supports-hot-cold-new
  report    the messages of -memprof-report-hinted-sizes
  profile   a MemProf profile alone

IR without !memprof has no graph: no profile was used, or none matched, or no allocation has both cold and not-cold contexts.";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "dot",
        write: |graphs, out| {
            write_dot::write(out, graphs.graph(), graphs.selection(), graphs.dot_labels)
        },
    }];

    fn is_empty(&self) -> bool {
        self.stages.all.is_empty() && self.stages.hints.is_empty()
    }

    fn link_to_context(&self, hash: u64) -> Option<ViewLink> {
        Some(ViewLink::new(PANE, DIAGRAM_VIEW).after(GraphCommand::OpenContext(hash)))
    }

    fn opening_view(&self) -> Option<&'static str> {
        (self.scope != GraphScope::default()).then_some(DIAGRAM_VIEW)
    }

    fn refusal(&self) -> Option<Error> {
        if self.stage_error.is_some() {
            return self.stage_error.clone();
        }
        // The default scope fits any graph, so the graph need not be built to check it.
        if self.scope == GraphScope::default() {
            return None;
        }
        self.scope_error()
    }

    fn facts(&self) -> Vec<Fact> {
        let graph = self.graph();
        vec![
            ("stage", graph.stage.to_string().into()),
            ("scope", self.scope.describe().into()),
            ("notes", graph.notes.iter().cloned().collect()),
        ]
    }

    fn marks(self: &Arc<Self>, file: &FileName) -> Vec<Mark> {
        marks::of(self, file)
    }

    fn headline(&self) -> Option<Headline> {
        headline::headline(self)
    }

    fn findings(&self) -> Vec<Finding> {
        missed::finding(self).into_iter().collect()
    }

    /// Takes the present build's stage. Ids are each build's own, so the baseline stays whole.
    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>> {
        let mut stage = self.stage;
        if let Some(present_stage) = present.stage
            && !self.stages.all.is_empty()
        {
            let name = &present.stages.all[present_stage].name;
            stage = self.stages.named(name);
            if stage.is_none() {
                return Err(Error::new(format!("{label} has no graph of stage {name}")));
            }
        }
        if self.stage_error.is_none() && self.stage == stage && self.scope == GraphScope::default()
        {
            return Ok(Aligned::unchanged());
        }
        Ok(Aligned {
            subject: Some(self.showing(stage, GraphScope::default())),
            caveat: None,
        })
    }
}
