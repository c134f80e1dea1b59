//! The Functions view: every function of the profile and the IR, with the bytes allocated in and below it.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::commands::with_option_keys;
use super::context_text::{self, VerdictSign};
use super::links;
use crate::id::IdVec;
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::Whereabouts;
use crate::memprof::inputs::MatchInputs;
use crate::memprof::matches::Matches;
use crate::memprof::profile::FrameId;
use crate::symbols::{Name, profile_guid};
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Kind, Line, Table, Tone, Value, View};

/// A function, with the contexts that pass through it.
struct HeapFunction {
    guid: u64,
    name: Name,
    /// One of its frames in the profile, if it has any.
    frame: Option<FrameId>,
    /// The contexts that it is on the stack of, the largest first.
    contexts: Vec<ProfiledContextId>,
}

pub fn view(matches: &Arc<Matches>) -> View {
    // Filtering and sorting ask for states on many threads, each of which would else work the explanation out.
    matches.explanation();

    let mut functions = all_functions(&matches.inputs);
    functions.sort_by_cached_key(|function| {
        (
            Reverse(bytes(matches, function)),
            function.name.symbol().to_owned(),
        )
    });
    let summary = format!(
        "{}, by the bytes allocated in and below them",
        counted(functions.len(), "function")
    );
    let table = Table::new(matches, functions)
        .summary(summary)
        .column(Column::size("bytes", "Bytes").bar(), bytes)
        .column(
            Column::size("cold_bytes", "Cold").optional(),
            |matches, function| matches.cold_bytes(&function.contexts),
        )
        .column(
            Column::count("contexts", "Contexts").optional(),
            |_, function| function.contexts.len(),
        )
        .column(Column::symbol("Function"), |_, function| {
            function.name.clone()
        })
        .column(
            Column::text("state", "In the IR")
                .compared(Compared::Exactly)
                .filtered(),
            state,
        )
        .column(
            Column::new(Kind::Id, "guid", "GUID").hidden_if(true),
            |_, function| Value::Id(function.guid),
        )
        .position(|matches, function| matches.explanation().code.function_position(function.guid))
        .details(details);
    with_option_keys(table, matches).finish()
}

/// The functions found so far, each once.
#[derive(Default)]
struct HeapFunctions {
    list: Vec<HeapFunction>,
    positions: FxHashMap<u64, usize>,
}

impl HeapFunctions {
    /// Adds a function if it is new, and returns its position in the list.
    fn add(&mut self, inputs: &MatchInputs, guid: u64, frame: Option<FrameId>) -> usize {
        let position = *self.positions.entry(guid).or_insert(self.list.len());
        if position == self.list.len() {
            self.list.push(HeapFunction {
                guid,
                name: inputs.name_or_guid(guid),
                frame,
                contexts: Vec::new(),
            });
        }
        position
    }
}

fn all_functions(inputs: &MatchInputs) -> Vec<HeapFunction> {
    let mut functions = HeapFunctions::default();
    let mut position_of_frame: IdVec<FrameId, usize> = IdVec::default();
    for (id, frame) in inputs.profile.frames.entries() {
        position_of_frame.push(functions.add(inputs, frame.site.guid, Some(id)));
    }
    for &guid in inputs.profile.records.keys() {
        functions.add(inputs, guid, None);
    }
    for module in inputs.modules.iter() {
        for (_, definition) in module.definitions() {
            functions.add(inputs, profile_guid(definition.name.symbol()), None);
        }
    }
    for (id, context) in inputs.contexts.entries() {
        for &frame in inputs.profile.stack(context.stack) {
            // A recursive function is on one stack several times.
            let contexts = &mut functions.list[position_of_frame[frame]].contexts;
            if contexts.last() != Some(&id) {
                contexts.push(id);
            }
        }
    }
    functions.list
}

fn bytes(matches: &Matches, function: &HeapFunction) -> u64 {
    matches.total_bytes(function.contexts.iter().copied())
}

/// What the loaded IR has of the function.
fn state(matches: &Matches, function: &HeapFunction) -> Value {
    if !matches.has_ir() {
        return Value::Unknown;
    }
    if function.frame.is_none() && !matches.inputs.profile.records.contains_key(&function.guid) {
        return Value::toned("not profiled", Tone::Faint);
    }
    let explanation = matches.explanation();
    let whereabouts = function.frame.map(|frame| explanation.whereabouts(frame));
    if let Some(Whereabouts::Renamed(new)) = whereabouts {
        let new_name = matches.inputs.name_or_guid(new);
        return Value::toned(format!("now {}?", new_name.brief()), Tone::Bad);
    }
    match explanation.code.functions.get(&function.guid) {
        Some(source) if source.is_defined => "defined".into(),
        Some(_) => "inlined".into(),
        None => match whereabouts {
            Some(Whereabouts::Unusable(cause)) => Value::toned(cause.title(), Tone::Bad),
            _ => Value::toned("not loaded", Tone::Faint),
        },
    }
}

fn details(matches: &Matches, function: &HeapFunction) -> Details {
    let mut details = Details::of(&function.name);
    details.field("GUID", format!("{0} = {0:#x}", function.guid));
    if matches.has_ir() {
        details.field("In the IR", state(matches, function).words());
    }
    let lines = function
        .contexts
        .iter()
        .map(|&context| context_line(matches, context));
    details.list("Contexts through it", lines);
    details
}

fn context_line(matches: &Matches, context: ProfiledContextId) -> Line {
    let VerdictSign { mark, tone } = VerdictSign::of(matches.verdict(context));
    let temperature = matches.temperature(context).word();
    let trail = format!("{temperature} {}", size(matches.bytes(context)));
    Line::item(context_text::title(matches, context), trail)
        .lead(format!("{mark:1} "), tone)
        .link(links::to_context(matches, context))
}
