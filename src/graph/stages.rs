//! Every graph that the inputs give. Each is built, and analysed, when it is first asked for.

use std::cmp::Reverse;
use std::sync::Arc;

use super::build::from_ir::{self, BuiltStage};
use super::build::from_profile;
use super::complete::{self, OtherInputs};
use super::context_ids::ContextIds;
use super::keys::ContextKeys;
use super::missed::{self, ColdContexts, Evidence};
use super::model::Graph;
use super::profile_lookup::{ProfiledSizes, name_outside_frames};
use super::read::hinted_sizes::HintLine;
use super::stage_name::StageName;
use crate::id::{IdVec, define_id};
use crate::lazy::Lazy;
use crate::llvm::ir::Mib;
use crate::memprof::{MatchInputs, Matches};

define_id! {
    /// The index of a loaded stage.
    pub StageId
}

/// What a stage's graph is made from.
enum StageSource {
    Ir(BuiltStage),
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

    /// Whether it shows which nodes lack a call.
    pub fn shows_blockers(&self) -> bool {
        !self.name.is_early() && !self.is_of_profile()
    }

    fn dot(&self) -> Option<&Graph> {
        match &self.source {
            StageSource::Dot(dot) => Some(dot),
            StageSource::Ir(_) | StageSource::Profile => None,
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
    /// It has the profile, the IR, and the thresholds by which a graph of the profile calls a context cold.
    pub matches: Arc<Matches>,
    pub dots: Vec<Graph>,
    pub hints: Vec<HintLine>,
    /// LLVM's `-memprof-allow-recursive-callsites`.
    pub allows_recursion: bool,
}

/// The stages of one build.
pub struct Stages {
    /// In LLVM's order; of several with one name, the best first.
    pub all: IdVec<StageId, Stage>,
    pub inputs: Arc<MatchInputs>,
    pub hints: Vec<HintLine>,
    pub matches: Arc<Matches>,
    allows_recursion: bool,
    /// The contexts of the IR's graph that cloning hints cold.
    hinted: Lazy<ContextIds>,
}

impl Stages {
    pub fn new(given: StageInputs) -> Self {
        let inputs = given.matches.inputs().clone();
        let mut all = Vec::new();
        for dot in given.dots {
            all.push(Stage::new(dot.stage.clone(), StageSource::Dot(dot)));
        }
        if inputs.modules.iter().any(from_ir::has_contexts) {
            for stage in BuiltStage::ALL {
                all.push(Stage::new(stage.name(), StageSource::Ir(stage)));
            }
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
            matches: given.matches,
            allows_recursion: given.allows_recursion,
            hinted: Lazy::new(),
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
            StageSource::Ir(built) => self.build_from_ir(*built),
            StageSource::Dot(dot) => self.complete_dot(dot),
            StageSource::Profile => from_profile::build(&self.inputs, self.matches.options()),
        })
    }

    /// What cloning does for each cold context, or `None` if the stage does not show which nodes lack a call.
    pub fn cold_contexts(&self, id: StageId) -> Option<&ColdContexts> {
        let stage = &self.all[id];
        if !stage.shows_blockers() {
            return None;
        }
        Some(stage.cold_contexts.get_or_init(|| {
            let graph = self.graph(id);
            let mut cold = missed::cold_contexts(graph, &self.hints, &self.evidence(stage, graph));
            if stage.dot().is_none()
                && let Some(first) = self.stage_of_ir().filter(|&first| first != id)
                && let Some(of_first) = self.cold_contexts(first)
            {
                missed::keep_obstacles(&mut cold, graph, of_first, self.graph(first));
            }
            cold
        }))
    }

    /// The best that is known, short of LLVM's report, of how cloning ends for a stage's graph.
    fn evidence(&self, stage: &Stage, graph: &Graph) -> Evidence<'_> {
        let Some(dot) = stage.dot() else {
            return Evidence::OwnIr(self.hinted());
        };
        let mut same_run = self.dots_of_run(dot);
        if let Some(last) = same_run.find(|other| other.stage == StageName::CloneFuncAssign) {
            return Evidence::LastDot(last);
        }
        match self.graph_of_ir() {
            Some(built) if complete::is_numbered_alike(graph, built) => Evidence::OtherIr {
                built,
                hinted: self.hinted(),
            },
            _ => Evidence::Nothing,
        }
    }

    fn hinted(&self) -> &ContextIds {
        self.hinted.get_or_init_serially(|| {
            from_ir::hinted_contexts(&self.inputs.modules, self.allows_recursion)
        })
    }

    /// The stage `postbuild` as the IR gives it.
    fn stage_of_ir(&self) -> Option<StageId> {
        let mut stages = self.all_named(&StageName::PostBuild);
        stages.find(|&id| self.all[id].dot().is_none())
    }

    fn graph_of_ir(&self) -> Option<&Graph> {
        Some(self.graph(self.stage_of_ir()?))
    }

    /// The DOTs of all stages that LLVM wrote along with this one.
    fn dots_of_run<'a>(&'a self, dot: &Graph) -> impl Iterator<Item = &'a Graph> {
        let dots = self.all.iter().filter_map(Stage::dot);
        dots.filter(|other| run_prefix(other) == run_prefix(dot))
    }

    pub fn context_keys(&self, id: StageId) -> &ContextKeys {
        let graph = self.graph(id);
        self.all[id]
            .context_keys
            .get_or_init_serially(|| ContextKeys::new(graph))
    }

    fn build_from_ir(&self, stage: BuiltStage) -> Graph {
        // Sorting the profile is costly, and is needed only for IR that was compiled without sizes.
        let profiled = Lazy::new();
        let sizes_of = |mib: &Mib| {
            profiled
                .get_or_init_serially(|| ProfiledSizes::new(&self.inputs))
                .of_mib(mib)
        };
        let mut graph =
            from_ir::build(&self.inputs.modules, stage, self.allows_recursion, sizes_of);
        name_outside_frames(&mut graph, &self.inputs);
        graph
    }

    fn complete_dot(&self, dot: &Graph) -> Graph {
        let others = OtherInputs {
            same_run: self.dots_of_run(dot).collect(),
            from_ir: self.graph_of_ir(),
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
