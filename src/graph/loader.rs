//! The formats that Graph reads, and how its pane is made of them and of what Matches has loaded.

use std::sync::Arc;

use super::hints::GraphHints;
use super::options::Options;
use super::read::{dot, hinted_sizes};
use super::stages::{StageInputs, Stages};
use super::subject::Graphs;
use crate::loading::{Format, Loader, Part, Parts, ReadBuild};
use crate::memprof::{self, MatchInputs, Matches};
use crate::view::{Pane, pane};

/// The formats that tell Matches which contexts were hinted.
pub const HINT_FORMATS: &[&str] = &["context-graph-dot", "hinted-sizes"];

pub const FORMATS: &[Format] = &[
    Format::document("context-graph-dot", dot::probe, |input, log| {
        dot::read(input, log).map(Part::new)
    }),
    Format::log("hinted-sizes", hinted_sizes::probe, |input, log| {
        hinted_sizes::read(input, log).map(Part::new)
    }),
];

pub fn loader(options: &Options) -> Box<dyn Loader> {
    Box::new(GraphLoader {
        options: options.clone(),
    })
}

/// The loader of the Graph pane, which gathers the stages that the inputs give.
struct GraphLoader {
    options: Options,
}

impl Loader for GraphLoader {
    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let matches = build.subject::<Matches>().unwrap_or_else(|| {
            let inputs = MatchInputs::new(Vec::new(), build.modules.clone(), &[]);
            Arc::new(Matches::new(Arc::new(inputs), memprof::Options::default()))
        });
        let stages = Stages::new(StageInputs {
            matches: matches.clone(),
            dots: parts.take(),
            hints: parts.take_flattened(),
            allows_recursion: self.options.allows_recursion.unwrap_or(true),
        });
        let graphs = Graphs::new(stages, &self.options);
        // The last step of Matches' funnel is Graph's to tell.
        let hints = Arc::new(GraphHints::new(graphs.stages.clone()));
        if let Some(named) = build.panes.iter_mut().find(|it| it.id == memprof::PANE) {
            named.pane = pane::<Matches>(matches.with_hint_source(hints));
        }
        pane::<Graphs>(graphs)
    }
}
