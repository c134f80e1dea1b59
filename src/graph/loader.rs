//! The formats that Graph reads, and how its pane is made of them and of what Matches has loaded.

use std::sync::Arc;

use super::options::Options;
use super::read::{dot, hinted_sizes};
use super::stages::{StageInputs, Stages};
use super::subject::Graphs;
use crate::loading::{Format, Loader, Part, Parts, ReadBuild};
use crate::memprof::{self, MatchInputs, Matches};
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::document("context-graph-dot", dot::probe, |input, log| {
        dot::read(input, log).map(Part::new)
    }),
    Format::log("hinted-sizes", hinted_sizes::probe, |input, log| {
        hinted_sizes::read(input, log).map(Part::new)
    }),
];

/// A graph that is made from a profile takes its temperatures from the thresholds in `matching`.
pub fn loader(options: &Options, matching: memprof::Options) -> Box<dyn Loader> {
    Box::new(GraphLoader {
        options: options.clone(),
        matching,
    })
}

/// The loader of the Graph pane, which gathers the stages that the inputs give.
struct GraphLoader {
    options: Options,
    matching: memprof::Options,
}

impl Loader for GraphLoader {
    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let inputs = match build.subject::<Matches>() {
            Some(matches) => matches.inputs().clone(),
            None => Arc::new(MatchInputs::new(Vec::new(), build.modules.clone(), &[])),
        };
        let stages = Stages::new(StageInputs {
            match_inputs: inputs,
            dots: parts.take(),
            hints: parts.take_flattened(),
            matching: self.matching,
            allows_recursion: self.options.allows_recursion.unwrap_or(true),
        });
        pane::<Graphs>(Graphs::new(stages, &self.options))
    }
}
