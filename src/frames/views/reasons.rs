//! The words, position and key of a reason why a depth is no bound.

use super::links;
use crate::frames::model::CallSite;
use crate::frames::program::{Gap, GapReason};
use crate::frames::subject::Frames;
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;

/// The name of a gap in reports. It is part of the command-line contract.
pub fn code(gap: Gap) -> &'static str {
    match gap {
        Gap::Recursion => "recursion",
        Gap::IndirectCall => "indirect-call",
        Gap::DynamicFrame => "dynamic-frame",
        Gap::FramePointer => "frame-pointer",
        Gap::UnknownSize => "unknown-size",
        Gap::UnknownCallee => "unknown-callee",
        Gap::UnknownCalls => "unknown-calls",
    }
}

/// The words that follow the name of a function with this gap.
fn predicate(gap: Gap) -> &'static str {
    match gap {
        Gap::Recursion => "is recursive",
        Gap::IndirectCall => "calls through a pointer",
        Gap::DynamicFrame => "grows its frame at run time",
        Gap::FramePointer => "uses a frame pointer, so its unwind table gives only a minimum",
        Gap::UnknownSize => "has no known size; it may be assembly, or have a dynamic frame",
        Gap::UnknownCallee => "is in none of the inputs",
        Gap::UnknownCalls => "may call others; no input tells",
    }
}

/// A sentence on how to close the gap.
pub fn remedy(frames: &Frames, reason: GapReason) -> String {
    let symbol = frames.program.name(reason.function).symbol();
    let entry = match reason.gap {
        Gap::UnknownCalls => return "Load its ELF file, .ci file or IR.".into(),
        Gap::Recursion => format!("recursion: {{ {symbol}: TIMES }}"),
        Gap::IndirectCall => format!("indirect_calls: {{ {symbol}: [TARGETS] }}"),
        Gap::DynamicFrame | Gap::FramePointer | Gap::UnknownSize | Gap::UnknownCallee => {
            format!("sizes: {{ {symbol}: BYTES }}")
        }
    };
    format!("To close it, put in passlens.yaml:  {entry}")
}

pub fn position(frames: &Frames, reason: GapReason) -> Option<Position> {
    match (
        reason.gap,
        &frames.function(reason.function).first_indirect_call,
    ) {
        (Gap::IndirectCall, Some(CallSite::Source(position))) => Some(position.clone()),
        _ => frames.position(reason.function),
    }
}

pub fn pairing_key(frames: &Frames, reason: GapReason) -> PairingKey {
    let mut key = links::pairing_key(frames, reason.function);
    key.name.push_str(code(reason.gap));
    key
}

/// The reason in words, such as `emit calls through a pointer (log.c:12)`.
pub fn message(frames: &Frames, reason: GapReason) -> String {
    let name = frames.program.name(reason.function).brief();
    let predicate = predicate(reason.gap);
    match location(frames, reason) {
        Some(location) => format!("{name} {predicate} ({location})"),
        None => format!("{name} {predicate}"),
    }
}

fn location(frames: &Frames, reason: GapReason) -> Option<String> {
    match (
        reason.gap,
        &frames.function(reason.function).first_indirect_call,
    ) {
        (Gap::IndirectCall, Some(CallSite::Offset(offset))) => Some(format!("at +{offset:#x}")),
        (Gap::UnknownCallee, _) => match frames.depths().callers[reason.function].as_slice() {
            [] => None,
            [only] => Some(format!("called by {}", frames.program.name(*only).brief())),
            callers => Some(counted(callers.len(), "caller")),
        },
        _ => position(frames, reason).map(|position| position.brief()),
    }
}
