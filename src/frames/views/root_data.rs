//! What programs get of a root: its worst path and its reasons, as nested records.

use super::{added, call_words, reasons};
use crate::frames::additions;
use crate::frames::depth::PathFrame;
use crate::frames::program::{FunctionId, GapReason, ProgramCall};
use crate::frames::reach::MOST_REASONS;
use crate::frames::subject::Frames;
use crate::view::Value;

/// The worst path. The costs of its entries add up to the depth of the root.
pub fn path_data(frames: &Frames, root: FunctionId) -> Value {
    let mut entries = Vec::new();
    let mut caller = None;
    for frame in frames.worst_path(root) {
        let call = caller.and_then(|caller| frames.function(caller).call_to(frame.function));
        entries.push(frame_data(frames, frame, call));
        caller = Some(frame.function);
    }
    for step in added::steps(frames, root) {
        entries.push(step.data(frames));
    }
    entries.into_iter().collect()
}

fn frame_data(frames: &Frames, frame: PathFrame, call: Option<&ProgramCall>) -> Value {
    let function = frames.function(frame.function);
    Value::Record(vec![
        ("symbol", Value::text(function.name.symbol())),
        ("name", function.name.clone().into()),
        ("bytes", function.bytes.into()),
        ("cost", frame.bytes.into()),
        ("reached_by", call.and_then(call_words::kind_code).into()),
        ("found", call.map(call_words::found_code).into()),
    ])
}

/// The saved context within the depth of a root. It is unknown for a task whose kernel's is.
pub fn overhead_data(frames: &Frames, root: FunctionId) -> Option<u64> {
    let mut overhead = frames.additions(root);
    overhead.retain(|addition| addition.kind.function().is_none());
    (!frames.lacks_context(root)).then(|| additions::sum(&overhead))
}

/// Whether all reasons of a root are listed, as they are if the user named it or it was found.
pub fn lists_all_reasons(frames: &Frames, root: FunctionId) -> bool {
    frames.roots.get(root).is_some() || frames.found.get(root).is_some()
}

/// All reasons of a root that the user named or that was found, and the nearest of any other.
pub fn reasons_data(frames: &Frames, root: FunctionId) -> Value {
    let reasons = if lists_all_reasons(frames, root) {
        frames.root_reasons(root)
    } else {
        frames.nearest_reasons(root).to_vec()
    };
    reasons
        .into_iter()
        .map(|reason| reason_data(frames, reason))
        .collect()
}

/// How many reasons [`reasons_data`] leaves out.
pub fn unlisted_reasons(frames: &Frames, root: FunctionId) -> usize {
    if lists_all_reasons(frames, root) || frames.nearest_reasons(root).len() < MOST_REASONS {
        return 0;
    }
    frames.reason_count(root) - MOST_REASONS
}

fn reason_data(frames: &Frames, reason: GapReason) -> Value {
    let symbol = frames.program.name(reason.function).symbol();
    Value::Record(vec![
        ("code", reasons::code(reason.gap).into()),
        ("symbol", Value::text(symbol)),
        ("location", reasons::position(frames, reason).into()),
        ("message", reasons::message(frames, reason).into()),
        ("places", reasons::places_data(frames, reason)),
    ])
}
