//! What the views say of one annotated call: where it is, its hint and its details.

use super::links::ALLOCATIONS;
use crate::id::Id;
use crate::llvm::ir::{IrCall, Module};
use crate::memprof::hinting::Hinting;
use crate::memprof::matches::{ContextAtCall, Matches, PANE};
use crate::memprof::matching::AnnotatedCallId;
use crate::symbols::{Name, Position};
use crate::view::format::{counted, size};
use crate::view::{Details, Line, Link, Tone, Value};

pub fn module(matches: &Matches, call: AnnotatedCallId) -> &Module {
    &matches.inputs.modules[matches.call(call).module]
}

pub fn instruction(matches: &Matches, call: AnnotatedCallId) -> &IrCall {
    let annotated = matches.call(call);
    let module = module(matches, call);
    &module.calls_of(&module.functions[annotated.function])[annotated.index]
}

/// The function that makes the call.
pub fn function(matches: &Matches, call: AnnotatedCallId) -> &Name {
    &module(matches, call).functions[matches.call(call).function].name
}

/// The function that is called, if the call is direct.
pub fn callee(matches: &Matches, call: AnnotatedCallId) -> Option<&Name> {
    module(matches, call).callee_name(instruction(matches, call))
}

/// The call's position in the function that makes it, not in one inlined into that.
pub fn position(matches: &Matches, call: AnnotatedCallId) -> Option<Position> {
    module(matches, call).position_in_caller(instruction(matches, call))
}

/// The key of the call's row, in any view that has one.
pub fn key(matches: &Matches, call: AnnotatedCallId) -> String {
    let annotated = matches.call(call);
    let symbol = function(matches, call).symbol();
    format!(
        "{symbol} #{} in {}",
        annotated.index,
        annotated.module.index()
    )
}

/// The call's hint as a cell, if it is an allocation.
pub fn hint(matches: &Matches, call: AnnotatedCallId) -> Option<Value> {
    let hinting = matches.call(call).hinting.as_ref()?;
    match hinting.attribute {
        Some(temperature) => Some(temperature.into()),
        None => Some(Value::toned(hinting.word(), Tone::Warning)),
    }
}

/// A line of a context's details that says what became of it at one call.
pub fn treatment_line(matches: &Matches, at: ContextAtCall) -> Line {
    let call = at.call;
    let hint = matches
        .call(call)
        .hinting
        .as_ref()
        .map_or("", Hinting::word);
    let treatment = matches.matched_context(at).treatment.code();
    Line::function(function(matches, call), format!("{hint}, {treatment}"))
        .at(position(matches, call))
        .link(Link::to_row(PANE, ALLOCATIONS, key(matches, call)))
}

pub fn details(matches: &Matches, call: AnnotatedCallId) -> Details {
    let annotated = matches.call(call);
    let mut details = Details::titled(function(matches, call).readable());
    let callee = callee(matches, call).map_or("through a pointer", Name::readable);
    details.field("Calls", callee);
    if let Some(hinting) = &annotated.hinting {
        let bytes = hinting.bytes();
        details.field("Hint", describe_hint(hinting));
        details.field(
            "Bytes",
            format!("{}, {} cold", size(bytes.all), size(bytes.cold)),
        );
    } else {
        details.field("Matched as", "a call site, on the way to some allocation");
    }
    if matches.inputs.modules.len() > 1 {
        details.field("Module", &module(matches, call).path);
    }
    add_stack_ids(&mut details, matches, call);
    let targets = annotated
        .targets
        .iter()
        .map(|&guid| Line::function(&matches.inputs.name_or_guid(guid), ""));
    details.list("Seen to call", targets);
    details
}

fn describe_hint(hinting: &Hinting) -> String {
    if hinting.attribute.is_some() {
        return format!("{}, for every caller", hinting.word());
    }
    format!(
        "ambiguous: it depends on the caller, and cloning at link time decides; {} in !memprof",
        counted(hinting.mibs.len(), "stack")
    )
}

fn add_stack_ids(details: &mut Details, matches: &Matches, call: AnnotatedCallId) {
    let annotated = matches.call(call);
    let module = module(matches, call);
    let chain = module
        .inline_chain(instruction(matches, call))
        .skip(annotated.dropped_frames);
    details.heading("Stack ids");
    for (location, stack_id) in chain.zip(&annotated.stack_ids) {
        let name = &module.subprogram(location).name;
        let position = module.position(location);
        details.push(Line::function(name, position.brief()).at(Some(position)));
        details.push(Line::new(format!("  {stack_id}"), Tone::Faint));
    }
}
