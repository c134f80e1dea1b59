//! The details of a function and of a root, which several views show.

use super::{added, call_words, reasons, slot_layout, stack_words, worst_path};
use crate::frames::allowances::allowances;
use crate::frames::budgets::{BudgetVerdict, Limit, describe_depth};
use crate::frames::model::{CallEstimates, FrameRecord};
use crate::frames::program::{FunctionId, Gap, GapReason, ProgramFunction};
use crate::frames::roots::StackRoot;
use crate::frames::subject::Frames;
use crate::view::format::{count, counted, share};
use crate::view::{Details, Line, Tone};

pub fn function_details(frames: &Frames, id: FunctionId) -> Details {
    let function = frames.function(id);
    let mut details = Details::of(&function.name);
    details.field("Frame", describe_size(function));
    if frames.has_calls() {
        for copy in frames.copies.all(id) {
            let mut depth = describe_depth(frames, copy);
            if let Some(program) = frames.distinguishing_program(copy) {
                depth += &format!(" in {program}");
            }
            details.field("Depth", depth);
        }
    }
    if frames.program.stack_kind().is_some() {
        details.field("On the", stack_words::noun(frames));
    }
    details.field_if("Defined at", frames.program.position(id));
    for record in frames.program.records_of(id) {
        add_record(&mut details, record);
    }
    for &gap in &function.gaps {
        if gap != Gap::UnknownCalls || frames.has_calls() {
            let message = reasons::message(frames, GapReason { gap, function: id });
            details.say(Tone::Warning, message + ".");
        }
    }
    if frames.program.ignores_assembly(id) {
        details.say(
            Tone::Warning,
            "The size leaves out what its inline assembly pushes, so it may be too low.",
        );
    }
    if function.is_wrapper {
        details.say(
            Tone::Faint,
            "An empty function that only makes the JIT compile the real one.",
        );
    }
    if function.is_dropped {
        details.say(Tone::Faint, "It is in no linked file, so it is no root.");
    }
    let indirect = GapReason {
        gap: Gap::IndirectCall,
        function: id,
    };
    details.list(
        "Calls through pointers",
        reasons::place_lines(frames, indirect),
    );
    details.list(
        "How callees are reached",
        unusual_calls(frames, id).into_iter(),
    );
    details.list("Slots", slot_layout::lines(frames, id).into_iter());
    if frames.has_calls() {
        details.list("Worst path", path_lines(frames, id).into_iter());
    }
    details
}

/// The worst path from a function, and what is added to it. The lines add up to the depth.
fn path_lines(frames: &Frames, function: FunctionId) -> Vec<Line> {
    let depth = frames.depth_with_interrupts(function);
    let mut lines = worst_path::lines(frames, function, depth);
    for step in added::steps(frames, function) {
        lines.push(step.line(frames, depth));
    }
    lines
}

/// The callees that are not simply called by name.
fn unusual_calls(frames: &Frames, caller: FunctionId) -> Vec<Line> {
    let mut lines = Vec::new();
    for call in &frames.function(caller).calls {
        if let Some(words) = call_words::describe(call) {
            let line = Line::function(frames.program.name(call.callee), words);
            lines.push(line.at(frames.position(call.callee)));
        }
    }
    lines
}

fn describe_size(function: &ProgramFunction) -> String {
    let Some(bytes) = function.bytes else {
        return "unknown".into();
    };
    let mut text = counted(bytes, "byte");
    if function.is_size_a_minimum() {
        text.insert_str(0, "at least ");
    }
    if function.adjustment > 0 {
        text += &format!(", and {} for the return address", function.adjustment);
    }
    text
}

fn add_record(details: &mut Details, record: &FrameRecord) {
    let source = &record.source;
    if let Some(bytes) = record.bytes {
        details.field(
            "Source",
            format!("{} by {} in {source}", count(bytes), record.evidence.code()),
        );
    }
    if let Some(unwound) = record.unwound {
        details.field(
            "Source",
            format!("{} by unwind table in {source}", count(unwound.bytes)),
        );
    }
    if let Some(code) = &record.code {
        details.field(
            "Source",
            format!("{} by machine code in {source}", count(code.bytes)),
        );
    }
    if !record.aliases.is_empty() {
        let aliases: Vec<&str> = record.aliases.iter().map(|alias| alias.symbol()).collect();
        details.field("Also named", aliases.join(", "));
    }
    if let Some(thread) = &record.thread {
        details.field(
            "Compiled on",
            format!("thread {thread}, which need not be the one that runs it"),
        );
    }
    if let Some(CallEstimates { incoming, outgoing }) = record.estimates {
        details.field(
            "Estimates",
            format!("{incoming} bytes for the call to it, {outgoing} for its costliest call"),
        );
    }
}

pub fn root_details(frames: &Frames, root: StackRoot) -> Details {
    let function = root.function;
    let mut details = Details::titled(frames.program.name(function).readable());
    details.field("Depth", describe_depth(frames, function));
    added::add_origin(&mut details, frames, function);
    if let Some(Limit {
        bytes: budget,
        unused,
        ..
    }) = Limit::of(frames, root)
        && let Some(verdict) = BudgetVerdict::of(frames, root)
    {
        let used = share(frames.depth_with_interrupts(function), budget);
        let mut text = format!("{}: {used} of {}", verdict.word(), counted(budget, "byte"));
        if unused > 0 {
            text += &format!(", of which the kernel keeps up to {unused}");
        }
        details.push(Line::new(text, verdict.tone()).lead("Budget      ", Tone::Faint));
    }
    details.lines.extend(path_lines(frames, function));
    let reasons = frames.root_reasons(function).into_iter().map(|reason| {
        Line::new(reasons::message(frames, reason), Tone::Warning)
            .at(reasons::position(frames, reason))
    });
    details.list("Why this is no bound", reasons);
    let allowances = allowances(frames)
        .into_iter()
        .map(|allowance| Line::new(allowance, Tone::Faint));
    details.list("Not counted", allowances);
    details
}
