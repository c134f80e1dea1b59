//! The heading and the keys that all views of the graph share.

use crate::graph::command::{GraphCommand, StageKey};
use crate::graph::context_ids::ContextId;
use crate::graph::keys::AllocationKey;
use crate::graph::model::{AllocId, ContextNode};
use crate::graph::scope::Extent;
use crate::graph::subject::Graphs;
use crate::graph::write_dot::DotLabels;
use crate::id::Id;
use crate::view::compare::Coverage;
use crate::view::format::counted;
use crate::view::{Shortcut, Table, Tone};

const SCOPE_TO_ALLOCATION: Shortcut = Shortcut::new('a', "alloc", "scope to this allocation");
const SCOPE_TO_CONTEXT: Shortcut = Shortcut::new('c', "context", "scope to this context");
const SHOW_WHOLE: Shortcut =
    Shortcut::new('w', "whole", "show the whole graph, nothing highlighted");
const HIGHLIGHT_ALLOCATION: Shortcut =
    Shortcut::new('A', "mark alloc", "highlight this allocation");
const HIGHLIGHT_CONTEXT: Shortcut = Shortcut::new('m', "mark", "highlight this context");
const LIST_IDS: Shortcut = Shortcut::new('i', "ids", "pick from the list of all ids");
const NEXT_STAGE: Shortcut = Shortcut::new('t', "stage", "next loaded stage");
const DOT_LABELS: Shortcut = Shortcut::new(
    'D',
    "DOT labels",
    "readable names and sizes in exported DOT, on or off",
);

const WHY_EMPTY: &str = "\
    The graph is empty: no allocation has both cold and not-cold contexts. One with a single temperature gets its \
    hint at once and has no node. If you expected more, see in Matches whether the profile matches and anything is cold.";

/// The allocation and the context that keys act on in one row.
pub struct KeyTargets {
    pub allocation: Option<AllocId>,
    pub context: Option<ContextId>,
}

/// Gives a table the summary, notes and keys of the pane.
pub fn with_heading_and_keys<R: Send + Sync + 'static>(
    graphs: &Graphs,
    table: Table<Graphs, R>,
    targets: fn(&Graphs, &R) -> KeyTargets,
) -> Table<Graphs, R> {
    // The causes of such nodes need this analysis, which is too costly to run while a row is drawn.
    if graphs.graph().nodes.iter().any(ContextNode::is_not_found) {
        graphs.stages.matches.frame_causes();
    }
    let coverage = match graphs.scope.extent {
        Extent::All => Coverage::Whole,
        Extent::Alloc | Extent::Context => Coverage::Scoped,
    };
    let allocation = move |graphs: &Graphs, row: &R| {
        AllocationKey::new(graphs.graph(), targets(graphs, row).allocation?)
    };
    let context = move |graphs: &Graphs, row: &R| graphs.context_key(targets(graphs, row).context?);
    let highlight_context = match graphs.scope.extent {
        Extent::All => GraphCommand::HighlightContext,
        Extent::Alloc | Extent::Context => GraphCommand::HighlightContextInAllocation,
    };
    let mut table = table
        .coverage(coverage)
        .summary(summary(graphs))
        .notes(Tone::Warning, &graphs.graph().notes)
        .when_empty(WHY_EMPTY)
        .row_command(SCOPE_TO_ALLOCATION, move |graphs, row| {
            allocation(graphs, row).map(GraphCommand::ScopeToAllocation)
        })
        .row_command(SCOPE_TO_CONTEXT, move |graphs, row| {
            context(graphs, row).map(GraphCommand::ScopeToContext)
        })
        .row_command(HIGHLIGHT_CONTEXT, move |graphs, row| {
            context(graphs, row).map(highlight_context)
        })
        .command(SHOW_WHOLE, GraphCommand::ShowWhole)
        .command(LIST_IDS, GraphCommand::ListIds)
        .row_command(HIGHLIGHT_ALLOCATION, move |graphs, row| {
            allocation(graphs, row).map(GraphCommand::HighlightAllocation)
        });
    if let Some(stage) = next_stage(graphs) {
        table = table.command(NEXT_STAGE, GraphCommand::ShowStage(stage));
    }
    let other_labels = match graphs.dot_labels {
        DotLabels::AsLlvm => DotLabels::Readable,
        DotLabels::Readable => DotLabels::AsLlvm,
    };
    table.command(DOT_LABELS, GraphCommand::SetDotLabels(other_labels))
}

fn summary(graphs: &Graphs) -> String {
    let graph = graphs.graph();
    let shown = graph
        .nodes
        .ids()
        .filter(|&node| graphs.shows_node(node))
        .count();
    let mut nodes = counted(graph.nodes.len(), "node");
    if shown < graph.nodes.len() {
        nodes = format!("{shown} of {nodes}");
    }
    format!(
        "{} · scope {} · {nodes}",
        graph.stage,
        graphs.scope.describe()
    )
}

/// The stage after the present one, going round, or `None` if there is no other.
fn next_stage(graphs: &Graphs) -> Option<StageKey> {
    let count = graphs.stages.all.len();
    if count < 2 {
        return None;
    }
    let present = graphs.stage.map_or(0, Id::index);
    Some(StageKey::new(
        &graphs.stages,
        Id::from_index((present + 1) % count),
    ))
}
