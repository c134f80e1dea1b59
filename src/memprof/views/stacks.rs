//! The Stacks view, which is for programs: each context with its frames below it.

use std::sync::Arc;

use super::{context_text, frame_text};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::matches::Matches;
use crate::memprof::profile::FrameId;
use crate::symbols::{Name, PairingKey};
use crate::view::{Column, Compared, Kind, Table, Value, View};

/// A row of the Stacks view.
#[derive(Clone, Copy)]
enum StackRow {
    Context(ProfiledContextId),
    Frame(FrameId),
}

impl StackRow {
    fn frame(self) -> Option<FrameId> {
        match self {
            StackRow::Context(_) => None,
            StackRow::Frame(frame) => Some(frame),
        }
    }
}

pub fn view(matches: &Arc<Matches>) -> View {
    // Filtering and sorting ask for states on many threads, each of which would else work the explanation out.
    matches.explanation();

    Table::new(
        matches,
        matches.inputs.contexts.ids().map(StackRow::Context),
    )
    .column(Column::new(Kind::Id, "id", "Id"), id)
    .column(Column::size("bytes", "Bytes"), bytes)
    .column(Column::text("site", "Site"), |matches, row| {
        Some(matches.site(row.frame()?).to_string())
    })
    .column(Column::data("inlined"), |matches, row| {
        Some(matches.inputs.profile.frame(row.frame()?).is_inline)
    })
    .column(
        Column::text("state", "State").compared(Compared::AsVerdict),
        state,
    )
    .column(Column::text("message", "Now"), |matches, row| {
        Some(frame_text::state_words(matches, row.frame()?))
    })
    .column(Column::symbol("Function"), function)
    .ordered_from(1)
    .pairing_key(pairing_key)
    .children(children)
    .finish()
}

fn id(matches: &Matches, row: &StackRow) -> Value {
    match *row {
        StackRow::Context(context) => Value::Id(matches.profile_id(context)),
        StackRow::Frame(frame) => Value::Id(matches.site(frame).stack_id()),
    }
}

fn bytes(matches: &Matches, row: &StackRow) -> Value {
    match *row {
        StackRow::Context(context) => matches.bytes(context).into(),
        StackRow::Frame(_) => Value::Blank,
    }
}

fn state(matches: &Matches, row: &StackRow) -> Option<&'static str> {
    if !matches.has_ir() {
        return None;
    }
    let whereabouts = matches.explanation().whereabouts(row.frame()?);
    Some(frame_text::state_code(whereabouts))
}

fn function(matches: &Matches, row: &StackRow) -> Name {
    match *row {
        StackRow::Context(context) => context_text::allocating_function(matches, context).clone(),
        StackRow::Frame(frame) => matches.frame_name(frame).clone(),
    }
}

fn pairing_key(matches: &Matches, row: &StackRow) -> PairingKey {
    match *row {
        StackRow::Context(context) => context_text::pairing_key(matches, context),
        StackRow::Frame(frame) => PairingKey::of_name(matches.frame_name(frame)),
    }
}

fn children(matches: &Matches, row: &StackRow) -> Vec<StackRow> {
    let StackRow::Context(context) = *row else {
        return Vec::new();
    };
    let frames = matches.frames(context);
    frames.iter().copied().map(StackRow::Frame).collect()
}
