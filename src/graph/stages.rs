//! Every graph that the inputs give. Each is built, and analysed, when it is first asked for.

use std::cmp::Reverse;
use std::sync::Arc;

use super::build::{from_ir, from_profile};
use super::complete::{self, OtherInputs};
use super::keys::ContextKeys;
use super::missed::{self, ColdContexts};
use super::model::Graph;
use super::profile_lookup::{ProfiledSizes, name_outside_frames};
use super::read::hinted_sizes::HintLine;
use super::stage_name::StageName;
use crate::id::{IdVec, define_id};
use crate::lazy::Lazy;
use crate::llvm::ir::Mib;
use crate::memprof::{self, MatchInputs};

define_id! {
    /// The index of a loaded stage.
    pub StageId
}

/// What a stage's graph is made from.
enum StageSource {
    Ir,
    Dot(Graph),
    Profile,
}

/// The order of preference among stages with one name. Of two DOTs, the one with more nodes comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    /// It has LLVM's own numbers for duplicate ids, so it beats the IR.
    WholeDot(Reverse<usize>),
    Built,
    AbbreviatedDot(Reverse<usize>),
}

/// One graph that can be shown, with the analyses that do not depend on the scope.
pub struct Stage {
    pub name: StageName,
    source: StageSource,
    graph: Lazy<Graph>,
    cold_contexts: Lazy<ColdContexts>,
    context_keys: Lazy<ContextKeys>,
}

impl Stage {
    fn new(name: StageName, source: StageSource) -> Self {
        Stage {
            name,
            source,
            graph: Lazy::new(),
            cold_contexts: Lazy::new(),
            context_keys: Lazy::new(),
        }
    }

    pub fn is_of_profile(&self) -> bool {
        matches!(self.source, StageSource::Profile)
    }

    fn is_of_ir(&self) -> bool {
        matches!(self.source, StageSource::Ir)
    }

    fn dot(&self) -> Option<&Graph> {
        match &self.source {
            StageSource::Dot(dot) => Some(dot),
            StageSource::Ir | StageSource::Profile => None,
        }
    }

    fn preference(&self) -> Preference {
        match self.dot() {
            None => Preference::Built,
            Some(dot) if dot.is_abbreviated() => {
                Preference::AbbreviatedDot(Reverse(dot.nodes.len()))
            }
            Some(dot) => Preference::WholeDot(Reverse(dot.nodes.len())),
        }
    }
}

/// Everything that stages are made from.
pub struct StageInputs {
    pub match_inputs: Arc<MatchInputs>,
    pub dots: Vec<Graph>,
    pub hints: Vec<HintLine>,
    /// The thresholds by which a graph of the profile calls a context cold.
    pub matching: memprof::Options,
    /// LLVM's `-memprof-allow-recursive-callsites`.
    pub allows_recursion: bool,
}

/// The stages of one build.
pub struct Stages {
    /// In LLVM's order; of several with one name, the best first.
    pub all: IdVec<StageId, Stage>,
    pub inputs: Arc<MatchInputs>,
    pub hints: Vec<HintLine>,
    matching: memprof::Options,
    allows_recursion: bool,
}

impl Stages {
    pub fn new(given: StageInputs) -> Self {
        let inputs = given.match_inputs;
        let mut all = Vec::new();
        for dot in given.dots {
            all.push(Stage::new(dot.stage.clone(), StageSource::Dot(dot)));
        }
        if inputs.modules.iter().any(from_ir::has_contexts) {
            all.push(Stage::new(StageName::PostBuild, StageSource::Ir));
        }
        if !inputs.contexts.is_empty() {
            all.push(Stage::new(StageName::Profile, StageSource::Profile));
        }
        all.sort_by_cached_key(|stage| {
            let order = stage.name.llvm_order().unwrap_or(usize::MAX);
            (order, stage.preference())
        });
        Stages {
            all: all.into(),
            inputs,
            hints: given.hints,
            matching: given.matching,
            allows_recursion: given.allows_recursion,
        }
    }

    pub fn first(&self) -> Option<StageId> {
        self.all.ids().next()
    }

    /// The stages with this name, the best first.
    pub fn all_named(&self, name: &StageName) -> impl Iterator<Item = StageId> {
        self.all.ids().filter(move |&id| self.all[id].name == *name)
    }

    /// The best stage with this name.
    pub fn named(&self, name: &StageName) -> Option<StageId> {
        self.all_named(name).next()
    }

    pub fn graph(&self, id: StageId) -> &Graph {
        let stage = &self.all[id];
        stage.graph.get_or_init(|| match &stage.source {
            StageSource::Ir => self.build_from_ir(),
            StageSource::Dot(dot) => self.complete_dot(dot),
            StageSource::Profile => from_profile::build(&self.inputs, &self.matching),
        })
    }

    /// What cloning does for each cold context, or `None` if the stage does not show which nodes lack a call.
    pub fn cold_contexts(&self, id: StageId) -> Option<&ColdContexts> {
        let stage = &self.all[id];
        if stage.name.is_early() || stage.is_of_profile() {
            return None;
        }
        let graph = self.graph(id);
        Some(
            stage
                .cold_contexts
                .get_or_init_serially(|| missed::cold_contexts(graph, &self.hints)),
        )
    }

    pub fn context_keys(&self, id: StageId) -> &ContextKeys {
        let graph = self.graph(id);
        self.all[id]
            .context_keys
            .get_or_init_serially(|| ContextKeys::new(graph))
    }

    fn build_from_ir(&self) -> Graph {
        // Sorting the profile is costly, and is needed only for IR that was compiled without sizes.
        let profiled = Lazy::new();
        let sizes_of = |mib: &Mib| {
            profiled
                .get_or_init_serially(|| ProfiledSizes::new(&self.inputs))
                .of_mib(mib)
        };
        let mut graph = from_ir::build(&self.inputs.modules, self.allows_recursion, sizes_of);
        name_outside_frames(&mut graph, &self.inputs);
        graph
    }

    fn complete_dot(&self, dot: &Graph) -> Graph {
        let dots = self.all.iter().filter_map(Stage::dot);
        let ir_stage = self.all.ids().find(|&id| self.all[id].is_of_ir());
        let others = OtherInputs {
            same_run: dots
                .filter(|other| run_prefix(other) == run_prefix(dot))
                .collect(),
            from_ir: ir_stage.map(|id| self.graph(id)),
            hints: &self.hints,
        };
        let mut graph = dot.clone();
        complete::complete(&mut graph, &others);
        name_outside_frames(&mut graph, &self.inputs);
        graph
    }
}

/// The part of a DOT's path that the stages of one run share. LLVM names the files `PREFIXccg.STAGE.dot`.
fn run_prefix(dot: &Graph) -> &str {
    dot.path
        .rsplit_once("ccg.")
        .map_or("", |(prefix, _)| prefix)
}
