//! The subject of the Graph pane: the loaded stages, and what the user has chosen of them.

use std::sync::{Arc, LazyLock};

use super::context_ids::ContextId;
use super::keys::ContextKey;
use super::missed::ColdContexts;
use super::model::{ContextNode, Graph, GraphNodeId};
use super::options::Options;
use super::scope::{GraphScope, Selection};
use super::stage_name::StageName;
use super::stages::{StageId, Stages};
use super::write_dot::DotLabels;
use crate::error::{Error, Result};
use crate::lazy::Lazy;

/// The graphs of one build, with the stage that is shown and its scope.
pub struct Graphs {
    /// Shared, since no command changes them.
    pub stages: Arc<Stages>,
    /// `None` if no stage is loaded, or not the one that `--stage` names.
    pub stage: Option<StageId>,
    /// Why `--stage` cannot be followed.
    pub stage_error: Option<Error>,
    pub scope: GraphScope,
    pub dot_labels: DotLabels,
    selection: Lazy<Result<Selection>>,
}

impl Graphs {
    pub fn new(stages: Stages, options: &Options) -> Self {
        let mut stage_error = None;
        let stage = match &options.stage {
            None => stages.named(&StageName::PostBuild).or(stages.first()),
            Some(name) => {
                let stage = stages.named(&StageName::parse(name));
                if stage.is_none() {
                    stage_error = Some(stage_not_loaded(&stages, name));
                }
                stage
            }
        };
        Graphs {
            stages: Arc::new(stages),
            stage,
            stage_error,
            scope: options.scope,
            dot_labels: if options.readable {
                DotLabels::Readable
            } else {
                DotLabels::AsLlvm
            },
            selection: Lazy::new(),
        }
    }

    /// The same graphs at another stage and scope. `None` stands for the first stage.
    pub fn showing(&self, stage: Option<StageId>, scope: GraphScope) -> Self {
        Graphs {
            stages: self.stages.clone(),
            stage: stage.or(self.stages.first()),
            stage_error: None,
            scope,
            dot_labels: self.dot_labels,
            selection: Lazy::new(),
        }
    }

    pub fn has_graph(&self) -> bool {
        self.stage.is_some()
    }

    /// The graph that is shown, which is empty if there is no stage.
    pub fn graph(&self) -> &Graph {
        static EMPTY: LazyLock<Graph> = LazyLock::new(Graph::default);
        match self.stage {
            Some(stage) => self.stages.graph(stage),
            None => &EMPTY,
        }
    }

    pub fn node(&self, id: GraphNodeId) -> &ContextNode {
        &self.graph().nodes[id]
    }

    /// What the scope selects. A scope that does not fit the graph selects everything.
    pub fn selection(&self) -> &Selection {
        static WHOLE: LazyLock<Selection> = LazyLock::new(Selection::default);
        self.try_selection().as_ref().unwrap_or(&WHOLE)
    }

    /// Why the scope does not fit the graph.
    pub fn scope_error(&self) -> Option<Error> {
        self.try_selection().as_ref().err().cloned()
    }

    fn try_selection(&self) -> &Result<Selection> {
        self.selection
            .get_or_init(|| self.scope.select(self.graph()))
    }

    pub fn shows_node(&self, id: GraphNodeId) -> bool {
        self.selection().shows(&self.node(id).ids)
    }

    /// What cloning does for each cold context, or `None` if the stage does not show that.
    pub fn cold_contexts(&self) -> Option<&ColdContexts> {
        self.stages.cold_contexts(self.stage?)
    }

    pub fn context_key(&self, id: ContextId) -> Option<ContextKey> {
        self.stages.context_keys(self.stage?).get(id)
    }

    pub fn find_context(&self, key: &ContextKey) -> Result<ContextId> {
        match self.stage {
            Some(stage) => self.stages.context_keys(stage).find(self.graph(), key),
            None => Err(Error::new(
                "no graph is loaded to find the chosen context in",
            )),
        }
    }
}

pub fn stage_not_loaded(stages: &Stages, name: &str) -> Error {
    let loaded: Vec<&str> = stages.all.iter().map(|stage| stage.name.as_str()).collect();
    Error::new(format!(
        "stage `{name}` is not loaded, only: {}; other stages come from LLVM's DOT files",
        loaded.join(", ")
    ))
}
