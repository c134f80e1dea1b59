//! What a user can ask of the Graph pane.

use super::context_ids::ContextId;
use super::keys::{AllocationKey, ContextKey};
use super::pane::{DIAGRAM_VIEW, IDS_VIEW};
use super::scope::{Extent, GraphScope};
use super::stage_name::StageName;
use super::stages::{StageId, Stages};
use super::subject::{Graphs, stage_not_loaded};
use super::write_dot::DotLabels;
use crate::error::{Error, Result};
use crate::view::{Outcome, SubjectCommand};

/// A command of the Graph pane.
#[derive(Clone)]
pub enum GraphCommand {
    ScopeToAllocation(AllocationKey),
    ScopeToContext(ContextKey),
    /// Shows the whole graph, with an allocation highlighted.
    HighlightAllocation(AllocationKey),
    /// Shows the whole graph, with a context highlighted.
    HighlightContext(ContextKey),
    /// Scopes to a context's allocation, with the context highlighted.
    HighlightContextInAllocation(ContextKey),
    /// Scopes to the context with this full hash, in whichever stage has it.
    OpenContext(u64),
    ShowWhole,
    /// Goes to the list of all ids, and changes nothing else.
    ListIds,
    ShowStage(StageKey),
    SetDotLabels(DotLabels),
}

/// A stage, by its name and its place among the stages of that name.
#[derive(Clone)]
pub struct StageKey {
    name: StageName,
    among_named: usize,
}

impl StageKey {
    pub fn new(stages: &Stages, id: StageId) -> Self {
        let name = stages.all[id].name.clone();
        let among_named = stages
            .all_named(&name)
            .take_while(|&other| other != id)
            .count();
        StageKey { name, among_named }
    }

    fn find(&self, stages: &Stages) -> Result<StageId> {
        if let Some(id) = stages.all_named(&self.name).nth(self.among_named) {
            Ok(id)
        } else if stages.named(&self.name).is_some() {
            Err(Error::new(format!(
                "fewer graphs of stage `{}` are loaded than before",
                self.name
            )))
        } else {
            Err(stage_not_loaded(stages, self.name.as_str()))
        }
    }
}

impl GraphCommand {
    fn sets_scope(&self) -> bool {
        !matches!(
            self,
            GraphCommand::ListIds | GraphCommand::ShowStage(_) | GraphCommand::SetDotLabels(_)
        )
    }
}

impl SubjectCommand for GraphCommand {
    type Subject = Graphs;

    fn apply(&self, graphs: &Graphs) -> Result<Outcome<Graphs>> {
        let graph = graphs.graph();
        let scope = match self {
            GraphCommand::ScopeToAllocation(key) => {
                GraphScope::of_allocation(Extent::Alloc, key.find(graph)?)
            }
            GraphCommand::HighlightAllocation(key) => {
                GraphScope::of_allocation(Extent::All, key.find(graph)?)
            }
            GraphCommand::ScopeToContext(key) => {
                GraphScope::of_context(Extent::Context, graphs.find_context(key)?)
            }
            GraphCommand::HighlightContext(key) => {
                GraphScope::of_context(Extent::All, graphs.find_context(key)?)
            }
            GraphCommand::HighlightContextInAllocation(key) => {
                within_allocation(graphs, graphs.find_context(key)?)
            }
            GraphCommand::OpenContext(hash) => return open_context(graphs, *hash),
            GraphCommand::ShowWhole => return set_scope(graphs, GraphScope::default()),
            GraphCommand::ListIds => return Ok(set_scope(graphs, graphs.scope)?.showing(IDS_VIEW)),
            GraphCommand::ShowStage(key) => {
                return Ok(show_stage(graphs, key.find(&graphs.stages)?));
            }
            GraphCommand::SetDotLabels(labels) => return Ok(set_dot_labels(graphs, *labels)),
        };
        Ok(set_scope(graphs, scope)?.showing(DIAGRAM_VIEW))
    }

    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (_, GraphCommand::ListIds)
            | (GraphCommand::ShowStage(_), GraphCommand::ShowStage(_))
            | (GraphCommand::SetDotLabels(_), GraphCommand::SetDotLabels(_)) => true,
            _ => self.sets_scope() && older.sets_scope(),
        }
    }
}

fn set_scope(graphs: &Graphs, scope: GraphScope) -> Result<Outcome<Graphs>> {
    let next = graphs.showing(graphs.stage, scope);
    match next.scope_error() {
        Some(error) => Err(error),
        None => Ok(Outcome::moved(next)),
    }
}

/// The scope that highlights a context within its allocation, or in the whole graph if the allocation is not known.
fn within_allocation(graphs: &Graphs, id: ContextId) -> GraphScope {
    let context = graphs.graph().contexts.get(&id);
    match context.and_then(|context| context.allocation) {
        Some(allocation) => GraphScope {
            alloc_id: Some(allocation.0),
            ..GraphScope::of_context(Extent::Alloc, id)
        },
        None => GraphScope::of_context(Extent::All, id),
    }
}

/// Scopes to the context with this hash. The present stage is searched first, and the profile's graph last, since
/// that also has the contexts which LLVM left out.
fn open_context(graphs: &Graphs, hash: u64) -> Result<Outcome<Graphs>> {
    let stages = &graphs.stages;
    let present = graphs
        .stage
        .filter(|&stage| !stages.all[stage].is_of_profile());
    let candidates = [
        present,
        stages.named(&StageName::PostBuild),
        stages.named(&StageName::Profile),
    ];
    for stage in candidates.into_iter().flatten() {
        let mut contexts = stages.graph(stage).contexts.iter();
        let Some((&id, _)) = contexts.find(|(_, context)| context.has_hash(hash)) else {
            continue;
        };
        let outcome = Outcome::moved(
            graphs.showing(Some(stage), GraphScope::of_context(Extent::Context, id)),
        );
        if stages.all[stage].is_of_profile() && stages.all.len() > 1 {
            return Ok(outcome.saying(
                "LLVM's graph lacks this context (unmatched, pruned, or of an allocation with one temperature).",
            ));
        }
        return Ok(outcome);
    }
    Err(Error::new(format!(
        "the context with full hash {hash} is in no loaded graph: it was decided when compiling; load the profile to see its stack"
    )))
}

/// Goes to a stage. The scope stays if its ids mean the same there, which they do among LLVM's own stages.
fn show_stage(graphs: &Graphs, stage: StageId) -> Outcome<Graphs> {
    let all = &graphs.stages.all;
    let old = graphs.stage.or(graphs.stages.first());
    let has_same_ids =
        old.is_some_and(|old| all[old].is_of_profile() == all[stage].is_of_profile());
    let mut next = graphs.showing(Some(stage), graphs.scope);
    if !has_same_ids || next.scope_error().is_some() {
        next = graphs.showing(Some(stage), GraphScope::default());
    }
    let message = format!("Stage {}, from {}.", next.graph().stage, next.graph().path);
    Outcome::moved(next).saying(message)
}

fn set_dot_labels(graphs: &Graphs, labels: DotLabels) -> Outcome<Graphs> {
    let mut next = graphs.showing(graphs.stage, graphs.scope);
    next.dot_labels = labels;
    Outcome::setting(next).saying(match labels {
        DotLabels::AsLlvm => "Exported DOT is as LLVM writes it.",
        DotLabels::Readable => "Exported DOT gets readable names and sizes.",
    })
}
