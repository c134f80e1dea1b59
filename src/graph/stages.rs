//! Every graph that the inputs give.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::{self, has_contexts};
use super::model::{Blocker, Graph};
use super::read::hinted_sizes::HintLine;
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::llvm::ir::{ContextSize, Mib};
use crate::memprof::{self, FrameId, MatchInputs};

/// In the order that LLVM goes through them.
pub const LLVM_STAGES: [&str; 7] = [
    "prestackupdate",
    "beforestackfixup",
    "poststackupdate",
    "postbuild",
    "cloned",
    "aftermerge",
    "clonefuncassign",
];

/// Stack ids, with the full hash and the bytes.
type SizedStack = (Vec<u64>, ContextSize);

enum Origin {
    Ir,
    Dot(Graph),
    Profile,
}

pub struct Stage {
    pub name: String,
    origin: Origin,
    graph: Lazy<Graph>,
}

impl Stage {
    /// Before `postbuild`, whether a node has a call is not settled.
    pub fn is_early(&self) -> bool {
        LLVM_STAGES[..3].contains(&self.name.as_str())
    }

    pub fn is_of_profile(&self) -> bool {
        matches!(self.origin, Origin::Profile)
    }

    pub fn is_of_ir(&self) -> bool {
        matches!(self.origin, Origin::Ir)
    }

    pub fn dot(&self) -> Option<&Graph> {
        if let Origin::Dot(dot) = &self.origin {
            Some(dot)
        } else {
            None
        }
    }
}

pub struct Stages {
    /// In LLVM's order; of several with one name, the best first.
    pub all: Vec<Stage>,
    pub inputs: Arc<MatchInputs>,
    pub hints: Vec<HintLine>,
    matching: memprof::Options,
    pub allows_recursion: bool,
}

impl Stages {
    pub fn new(
        inputs: Arc<MatchInputs>,
        dots: Vec<Graph>,
        hints: Vec<HintLine>,
        matching: memprof::Options,
    ) -> Self {
        let stage = |name: &str, origin| Stage {
            name: name.into(),
            origin,
            graph: Lazy::new(),
        };
        let mut all: Vec<Stage> = dots
            .into_iter()
            .map(|dot| stage(&dot.stage.clone(), Origin::Dot(dot)))
            .collect();
        all.extend(
            inputs
                .modules
                .iter()
                .any(has_contexts)
                .then(|| stage("postbuild", Origin::Ir)),
        );
        all.extend((!inputs.contexts.is_empty()).then(|| stage("profile", Origin::Profile)));
        // A whole DOT has LLVM's own numbers for duplicate ids, so it beats the IR; an abbreviated one does not.
        all.sort_by_cached_key(|stage| {
            let rank = stage.dot().map_or((1, 0), |dot| {
                (
                    if dot.is_abbreviated() { 2 } else { 0 },
                    usize::MAX - dot.nodes.len(),
                )
            });
            (
                LLVM_STAGES
                    .iter()
                    .position(|name| *name == stage.name)
                    .unwrap_or(usize::MAX),
                rank,
            )
        });
        Stages {
            all,
            inputs,
            hints,
            matching,
            allows_recursion: true,
        }
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|stage| stage.name == name)
    }

    pub fn graph(&self, stage: usize) -> &Graph {
        self.all[stage]
            .graph
            .get_or_init(|| match &self.all[stage].origin {
                Origin::Ir => {
                    let stacks = Lazy::new();
                    let sizes = |mib: &Mib| self.sizes_from_profile(mib, &stacks);
                    self.name_lost_frames(build::from_ir(
                        &self.inputs.modules,
                        self.allows_recursion,
                        sizes,
                    ))
                }
                Origin::Profile => build::from_profile(&self.inputs, &self.matching),
                Origin::Dot(dot) => self.name_lost_frames(self.complete(dot.clone())),
            })
    }

    fn name_lost_frames(&self, mut graph: Graph) -> Graph {
        let lost = graph
            .nodes
            .iter_mut()
            .filter(|node| node.blocker == Some(Blocker::Outside));
        let mut lost: FxHashMap<u64, _> = lost.map(|node| (node.orig_id, node)).collect();
        for site in self.inputs.profile.frames.iter().map(|frame| frame.site) {
            if let Some(node) = (!lost.is_empty())
                .then(|| lost.remove(&site.stack_id()))
                .flatten()
            {
                node.profiled_in = self.inputs.known_name(site.guid).cloned();
            }
        }
        graph
    }

    /// A MIB's stack is the start of those of the contexts that it stands for.
    fn sizes_from_profile(&self, mib: &Mib, sorted: &Lazy<Vec<SizedStack>>) -> Vec<ContextSize> {
        let sorted = sorted.get_or_init(|| {
            let ids: IdVec<FrameId, u64> = self
                .inputs
                .profile
                .frames
                .iter()
                .map(|frame| frame.site.stack_id())
                .collect();
            let ids_of = |stack| {
                self.inputs
                    .profile
                    .stack(stack)
                    .iter()
                    .map(|&frame| ids[frame])
                    .collect()
            };
            let mut stacks: Vec<SizedStack> = self
                .inputs
                .contexts
                .iter()
                .map(|context| (ids_of(context.stack), context.size()))
                .collect();
            stacks.sort_unstable();
            stacks
        });
        let from = sorted.partition_point(|(ids, _)| *ids < mib.stack_ids);
        sorted[from..]
            .iter()
            .take_while(|(ids, _)| ids.starts_with(&mib.stack_ids))
            .map(|&(_, size)| size)
            .collect()
    }
}
