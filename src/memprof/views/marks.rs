//! The marks of the source view: each context's bytes and temperature, where it allocates and at each call on its way.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{context_text, frame_text, links};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::Verdict;
use crate::memprof::matches::Matches;
use crate::memprof::options::Temperature;
use crate::memprof::profile::FrameId;
use crate::symbols::Position;
use crate::view::{Details, FileName, Link, Mark, MarkKind, MarkedRow, Prominence, Tone};

const COLD: MarkKind = heap("cold", Tone::Cold, Prominence::Foremost);
const HOT: MarkKind = heap("hot", Tone::Hot, Prominence::Foremost);
const NOT_COLD: MarkKind = heap("notcold", Tone::Plain, Prominence::Notable);
const COLD_BELOW: MarkKind = heap("↳cold", Tone::Cold, Prominence::Notable);
const HOT_BELOW: MarkKind = heap("↳hot", Tone::Hot, Prominence::Notable);
const NOT_COLD_BELOW: MarkKind = heap("↳notcold", Tone::Faint, Prominence::Usual);

const fn heap(word: &'static str, tone: Tone, prominence: Prominence) -> MarkKind {
    MarkKind::new(word, tone, prominence).several("contexts")
}

/// A context's row in Contexts.
struct ContextRow {
    matches: Arc<Matches>,
    context: ProfiledContextId,
    place: Place,
}

/// What a mark's line is to its context.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Allocation,
    /// The definition of the allocating function, in which the profiled call was not found.
    Function,
    /// A call that leads to the allocation.
    Caller,
}

pub fn of(matches: &Arc<Matches>, file: &FileName) -> Vec<Mark> {
    let mut marks = Vec::new();
    if !matches.has_ir() {
        return marks;
    }
    let mut positions = FxHashMap::<FrameId, Option<Position>>::default();
    for context in matches.inputs.contexts.ids() {
        let first_of_context = marks.len();
        for &frame in matches.frames(context) {
            let in_file = || frame_text::position(matches, frame).filter(|at| file.holds(at));
            let Some(position) = positions.entry(frame).or_insert_with(in_file) else {
                continue;
            };
            // Recursion passes one line several times, and allocates the bytes once.
            let is_on_line = |mark: &Mark| {
                mark.position.line == position.line && mark.position.file == position.file
            };
            if !marks[first_of_context..].iter().any(is_on_line) {
                marks.extend(mark(matches, context, frame, position));
            }
        }
    }
    marks
}

fn mark(
    matches: &Arc<Matches>,
    context: ProfiledContextId,
    frame: FrameId,
    position: &Position,
) -> Option<Mark> {
    let allocates = frame == context_text::allocating_frame(matches, context)
        || frame == matches.frames(context)[0];
    let place = match (allocates, frame_text::has_call(matches, frame)) {
        (true, true) => Place::Allocation,
        (true, false) => Place::Function,
        (false, true) => Place::Caller,
        (false, false) => return None,
    };
    let kind = match (matches.temperature(context), allocates) {
        (Temperature::Cold, true) => &COLD,
        (Temperature::Hot, true) => &HOT,
        (Temperature::NotCold, true) => &NOT_COLD,
        (Temperature::Cold, false) => &COLD_BELOW,
        (Temperature::Hot, false) => &HOT_BELOW,
        (Temperature::NotCold, false) => &NOT_COLD_BELOW,
    };
    let row = ContextRow {
        matches: matches.clone(),
        context,
        place,
    };
    Some(Mark {
        // Contexts that share a mark must share what it says of them.
        about: row.problem().unwrap_or_default().into(),
        function: Some(matches.frame_name(frame).clone()),
        amount: Some(matches.bytes(context) as f64),
        ..Mark::new(kind, position.clone(), row)
    })
}

impl ContextRow {
    fn problem(&self) -> Option<&'static str> {
        match self.matches.verdict(self.context) {
            Verdict::Unmatched(cause, _) => Some(cause.title()),
            Verdict::Untried | Verdict::Matched | Verdict::Stale(..) => None,
        }
    }
}

impl MarkedRow for ContextRow {
    fn text(&self) -> String {
        let mut text = match self.place {
            Place::Allocation => "allocated here",
            Place::Function => "allocated somewhere in this function",
            Place::Caller => "allocated below this call",
        }
        .to_owned();
        if let Some(problem) = self.problem() {
            text += &format!(", and not matched: {problem}");
        }
        text
    }

    fn link(&self) -> Link {
        links::to_context(&self.matches, self.context)
    }

    fn details(&self) -> Details {
        context_text::details(&self.matches, self.context)
    }
}
