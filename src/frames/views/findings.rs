//! The lines of Frames on the Overview.

use super::links::link_to;
use crate::frames::budgets::{describe_depth, failures};
use crate::frames::program::{FunctionId, Gap};
use crate::frames::subject::{Frames, PANE};
use crate::symbols::is_library_code;
use crate::view::format::{count, counted};
use crate::view::{Finding, Link, Tone};

/// More failed budgets than this would crowd out the other findings.
const MOST_FAILURES: usize = 3;

pub fn findings(frames: &Frames) -> Vec<Finding> {
    let mut findings = Vec::new();
    for failure in failures(frames).into_iter().take(MOST_FAILURES) {
        let link = link_to(frames, "roots", failure.root);
        findings.push(Finding::new(Tone::Bad, failure.message, link));
    }
    if let Some(text) = frames.instrumentation_warning() {
        findings.push(Finding::new(
            Tone::Warning,
            text,
            Link::to_view(PANE, "frames"),
        ));
    }
    let by_size = frames.functions_by_size();
    findings.extend(largest_frame(frames, &by_size));
    findings.extend(largest_own_frame(frames, &by_size));
    findings.extend(deepest_stack(frames));
    findings.extend(dynamic_frames(frames, &by_size));
    findings
}

fn largest_frame(frames: &Frames, by_size: &[FunctionId]) -> Option<Finding> {
    let &id = by_size.first()?;
    let function = frames.function(id);
    let text = format!(
        "Largest of {}: {} bytes in {}",
        counted(frames.function_count(), "frame"),
        count(function.bytes?),
        function.name.brief()
    );
    Some(Finding::new(
        Tone::Plain,
        text,
        link_to(frames, "frames", id),
    ))
}

/// The largest frame in the project's own code, if a library has a larger one.
fn largest_own_frame(frames: &Frames, by_size: &[FunctionId]) -> Option<Finding> {
    let place = by_size.iter().position(|&id| {
        let function = frames.function(id);
        !is_library_code(&function.name, frames.program.position(id))
    });
    let id = by_size[place.filter(|&place| place > 0)?];
    let function = frames.function(id);
    let bytes = count(function.bytes?);
    let text = format!(
        "Largest frame of the project: {bytes} bytes in {}",
        function.name.brief()
    );
    Some(Finding::new(
        Tone::Plain,
        text,
        link_to(frames, "frames", id),
    ))
}

fn deepest_stack(frames: &Frames) -> Option<Finding> {
    if !frames.has_calls() {
        return None;
    }
    let root = frames.roots_by_depth().first()?.function;
    let text = format!(
        "Deepest stack: {} from {}",
        describe_depth(frames, root),
        frames.program.name(root).brief()
    );
    Some(Finding::new(
        Tone::Plain,
        text,
        link_to(frames, "roots", root),
    ))
}

fn dynamic_frames(frames: &Frames, by_size: &[FunctionId]) -> Option<Finding> {
    let mut dynamic = by_size
        .iter()
        .filter(|&&id| frames.function(id).gaps.contains(&Gap::DynamicFrame));
    let &largest = dynamic.next()?;
    let text = format!(
        "{} can grow at run time, such as {}",
        counted(1 + dynamic.count(), "frame"),
        frames.program.name(largest).brief()
    );
    Some(Finding::new(
        Tone::Warning,
        text,
        link_to(frames, "frames", largest),
    ))
}
