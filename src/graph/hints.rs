//! The hints that the graph and LLVM's report show, as Matches counts them.

use std::sync::Arc;

use super::alloc_types::AllocTypes;
use super::causes;
use super::command::GraphCommand;
use super::missed::Basis;
use super::pane::{MISSED_VIEW, PANE, REPORT_VIEW};
use super::read::hinted_sizes::HintLine;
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
                let of_graph = hints_of_graph(&self.stages, stage);
                hints.by_hash.extend(of_graph.by_hash);
                hints.has_predictions = of_graph.has_predictions;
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

fn hints_of_graph(stages: &Stages, stage: StageId) -> BuiltHints {
    let mut hints = BuiltHints::default();
    let Some(cold_contexts) = stages.cold_contexts(stage) else {
        return hints;
    };
    let graph = stages.graph(stage);
    let to_missed = Link::View(ViewLink::new(PANE, MISSED_VIEW).after(GraphCommand::ShowWhole));
    for (id, context) in &graph.contexts {
        let hint = match cold_contexts.get(id) {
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
            add(&mut hints, size.full_stack_id, hint.clone());
        }
    }
    hints
}
