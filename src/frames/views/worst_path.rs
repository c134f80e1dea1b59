//! The worst path from a function, as steps to draw.

use super::call_words;
use super::links::link_to;
use super::scale::to_scale;
use crate::frames::program::{FunctionId, ProgramCall};
use crate::frames::subject::Frames;
use crate::view::format::count;
use crate::view::{Line, Tone};

/// The most steps that the details list. A cycle under a recursion limit can make a path far longer.
const MOST_LINES: usize = 1000;

/// The frames of one function that follow each other on a path.
#[derive(Clone, Copy)]
pub struct PathStep {
    pub function: FunctionId,
    /// The call that leads to it.
    call: Option<ProgramCall>,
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

    /// How often the function recurses, or else how it is reached, if either is worth words.
    pub fn remark(self) -> Option<String> {
        if self.times > 1 {
            return Some(format!("{} deep", count(self.times)));
        }
        call_words::describe(&self.call?)
    }

    pub fn drawing(self, whole: u64) -> String {
        to_scale(self.offset, self.bytes, whole)
    }
}

pub fn steps(frames: &Frames, root: FunctionId) -> Vec<PathStep> {
    let mut steps: Vec<PathStep> = Vec::new();
    let mut offset = 0;
    for run in frames
        .worst_path(root)
        .chunk_by(|a, b| a.function == b.function)
    {
        let function = run[0].function;
        let times = run.len() as u64;
        let bytes = run.iter().map(|frame| frame.bytes).sum();
        let caller = steps.last().map(|step| frames.function(step.function));
        steps.push(PathStep {
            function,
            call: caller.and_then(|caller| caller.call_to(function)).copied(),
            times,
            offset,
            bytes,
        });
        offset = offset.saturating_add(bytes);
    }
    steps
}

/// The steps as lines, drawn to the scale of `depth`.
pub fn lines(frames: &Frames, root: FunctionId, depth: u64) -> Vec<Line> {
    steps(frames, root)
        .into_iter()
        .take(MOST_LINES)
        .map(|step| line(frames, step, depth))
        .collect()
}

fn line(frames: &Frames, step: PathStep, depth: u64) -> Line {
    let mut figure = step.known_bytes(frames).map_or("?".into(), count);
    if let Some(remark) = step.remark() {
        figure = format!("{remark}  {figure}");
    }
    Line::function(frames.program.name(step.function), figure)
        .lead(step.drawing(depth) + " ", Tone::Amount)
        .at(frames.position(step.function))
        .link(link_to(frames, "calls", step.function))
}
