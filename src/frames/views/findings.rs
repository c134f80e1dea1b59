//! The lines of Frames on the Overview.

use super::links::link_to;
use super::stack_words;
use crate::frames::budgets::{describe_depth, failures, unchecked_overflows};
use crate::frames::found::RootKind;
use crate::frames::program::{FunctionId, Gap};
use crate::frames::subject::{Frames, PANE};
use crate::symbols::is_library_code;
use crate::view::format::{count, counted};
use crate::view::{Finding, Link, Tone};

/// More failed budgets than this would crowd out the other findings.
const MOST_FAILURES: usize = 3;

pub fn findings(frames: &Frames) -> Vec<Finding> {
    let mut findings = Vec::new();
    let failures = failures(frames)
        .into_iter()
        .chain(unchecked_overflows(frames));
    for failure in failures.take(MOST_FAILURES) {
        let link = link_to(frames, "roots", failure.root);
        findings.push(Finding::new(Tone::Bad, failure.message, link));
    }
    findings.extend(found_roots(frames));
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

fn found_roots(frames: &Frames) -> Option<Finding> {
    let of_kind = |kind| frames.found.iter().filter(|root| root.kind == kind).count();
    let doubts = frames.found.doubts.len();
    if frames.found.is_empty() && doubts == 0 {
        return None;
    }
    let mut text = format!(
        "Found {} and {}",
        counted(of_kind(RootKind::Task), "task"),
        counted(of_kind(RootKind::Interrupt), "handler")
    );
    let mut tone = Tone::Plain;
    if doubts > 0 {
        text += "; there may be more";
        tone = Tone::Warning;
    }
    Some(Finding::new(tone, text, Link::to_view(PANE, "roots")))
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
    let rank = by_size.iter().position(|&id| {
        let function = frames.function(id);
        !is_library_code(&function.name, frames.program.position(id))
    })?;
    if rank == 0 {
        return None;
    }
    let id = by_size[rank];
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
    let root = frames.deepest_root()?;
    let text = format!(
        "Deepest {}: {} from {}",
        stack_words::noun(frames),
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
    // A shared prologue grows its caller's frame by an amount that is known there.
    let is_fragment = |id: FunctionId| frames.program.code(id).is_some_and(|code| code.is_fragment);
    let mut dynamic = by_size
        .iter()
        .filter(|&&id| !is_fragment(id))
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
