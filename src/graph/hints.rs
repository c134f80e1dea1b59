//! The hints that the graph and LLVM's report show, as Matches counts them.

use std::sync::Arc;

use super::alloc_types::AllocTypes;
use super::causes;
use super::command::GraphCommand;
use super::missed::Basis;
use super::pane::{MISSED_VIEW, PANE, REPORT_VIEW};
use super::read::hinted_sizes::{DecidedBy, HintLine};
use super::stages::{StageId, Stages};
use crate::lazy::Lazy;
use crate::memprof::{BuiltHint, BuiltHints, HintSource};
use crate::view::{Link, ViewLink};

/// The source of a build's hints. It reads the stage that Graph opens with, so that both name the same causes.
pub struct GraphHints {
    stages: Arc<Stages>,
    hints: Lazy<BuiltHints>,
}

impl GraphHints {
    pub fn new(stages: Arc<Stages>) -> Self {
        GraphHints {
            stages,
            hints: Lazy::new(),
        }
    }
}

impl HintSource for GraphHints {
    fn built_hints(&self) -> &BuiltHints {
        self.hints.get_or_init(|| {
            let mut hints = BuiltHints::default();
            for line in &self.stages.hints {
                add_line(&mut hints, line);
            }
            let mut stages = self.stages.all.ids();
            if let Some(stage) = stages.find(|&id| self.stages.all[id].shows_blockers()) {
                overlay_graph(&mut hints, &self.stages, stage);
            }
            // Such a line is of an inlined copy, which the context takes instead of any that cloning fails on.
            for line in &self.stages.hints {
                if let Some(size) = line.size
                    && line.is_hinted_cold
                    && line.decided_by != DecidedBy::Cloning
                {
                    hints.by_hash.insert(size.full_stack_id, BuiltHint::Cold);
                }
            }
            hints
        })
    }
}

/// Notes one of a hash's hints. A context counts as missed if any of its copies is, and then by the first.
fn add(hints: &mut BuiltHints, hash: u64, hint: BuiltHint) {
    if !matches!(hints.by_hash.get(&hash), Some(BuiltHint::Missed(..))) {
        hints.by_hash.insert(hash, hint);
    }
}

fn add_line(hints: &mut BuiltHints, line: &HintLine) {
    let Some(size) = line.size else {
        return;
    };
    let hint = if line.is_hinted_cold {
        BuiltHint::Cold
    } else if line.is_cold {
        let link = Link::to_row(PANE, REPORT_VIEW, size.full_stack_id);
        BuiltHint::Missed(causes::ONLY_REPORTED, link)
    } else {
        BuiltHint::NotCold
    };
    add(hints, size.full_stack_id, hint);
}

/// Replaces what the report says of the contexts that a stage has, since only the graph knows causes.
fn overlay_graph(hints: &mut BuiltHints, stages: &Stages, stage: StageId) {
    let Some(cold_contexts) = stages.cold_contexts(stage) else {
        return;
    };
    let graph = stages.graph(stage);
    for id in cold_contexts.keys() {
        for size in &graph.contexts[id].sizes {
            hints.by_hash.remove(&size.full_stack_id);
        }
    }
    let to_missed = Link::View(ViewLink::new(PANE, MISSED_VIEW).after(GraphCommand::ShowWhole));
    for (id, context) in &graph.contexts {
        let hint = match cold_contexts.get(id) {
            Some(cold) if causes::is_left_over(stages, graph, cold.result) => continue,
            Some(cold) => {
                hints.has_predictions |=
                    cold.basis == Basis::Predicted && !context.sizes.is_empty();
                match causes::of_result(stages, graph, cold.result) {
                    Some(cause) => BuiltHint::Missed(cause, to_missed.clone()),
                    None => BuiltHint::Cold,
                }
            }
            None if context.types == AllocTypes::NotCold => BuiltHint::NotCold,
            None => continue,
        };
        for size in &context.sizes {
            add(hints, size.full_stack_id, hint.clone());
        }
    }
}
