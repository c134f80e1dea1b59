//! The worst path from a function, as steps to draw.

use super::links::link_to;
use super::scale::to_scale;
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::view::format::count;
use crate::view::{Line, Tone};

/// The most steps that the details list. A cycle under a recursion limit can make a path far longer.
const MOST_LINES: usize = 1000;

/// The frames of one function that follow each other on a path.
#[derive(Clone, Copy)]
pub struct PathStep {
    pub function: FunctionId,
    times: u64,
    /// The bytes of all steps before it.
    offset: u64,
    bytes: u64,
}

impl PathStep {
    pub fn known_bytes(self, frames: &Frames) -> Option<u64> {
        frames
            .function(self.function)
            .bytes
            .is_some()
            .then_some(self.bytes)
    }

    /// How often the function recurses, in words, if it does.
    pub fn repeats(self) -> Option<String> {
        (self.times > 1).then(|| format!("{} deep", count(self.times)))
    }

    pub fn drawing(self, whole: u64) -> String {
        to_scale(self.offset, self.bytes, whole)
    }
}

pub fn steps(frames: &Frames, root: FunctionId) -> Vec<PathStep> {
    let mut steps = Vec::new();
    let mut offset = 0;
    for run in frames.worst_path(root).chunk_by(|a, b| a == b) {
        let function = run[0];
        let times = run.len() as u64;
        let bytes = frames.function(function).cost().saturating_mul(times);
        steps.push(PathStep {
            function,
            times,
            offset,
            bytes,
        });
        offset = offset.saturating_add(bytes);
    }
    steps
}

pub fn lines(frames: &Frames, root: FunctionId) -> Vec<Line> {
    let depth = frames.depth(root);
    steps(frames, root)
        .into_iter()
        .take(MOST_LINES)
        .map(|step| line(frames, step, depth))
        .collect()
}

fn line(frames: &Frames, step: PathStep, depth: u64) -> Line {
    let mut figure = step.known_bytes(frames).map_or("?".into(), count);
    if let Some(repeats) = step.repeats() {
        figure = format!("{repeats}  {figure}");
    }
    Line::function(frames.program.name(step.function), figure)
        .lead(step.drawing(depth) + " ", Tone::Cold)
        .at(frames.position(step.function))
        .link(link_to(frames, "calls", step.function))
}
