//! The Hints view: each allocation call with its hint, and below it what became of each context.

use std::cmp::Reverse;
use std::sync::Arc;

use super::commands::with_option_keys;
use super::{call_text, context_text, links, summary};
use crate::memprof::hinting::{Hinting, MatchedContext};
use crate::memprof::matches::{ContextAtCall, Matches};
use crate::memprof::matching::AnnotatedCallId;
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Column, Compared, Details, Line, Table, Tone, Value, View};

/// A row of the Hints view.
#[derive(Clone, Copy)]
enum HintRow {
    Call(AnnotatedCallId),
    Context(ContextAtCall),
}

impl HintRow {
    fn call(self) -> AnnotatedCallId {
        match self {
            HintRow::Call(call) => call,
            HintRow::Context(at) => at.call,
        }
    }

    fn context(self, matches: &Matches) -> Option<&MatchedContext> {
        match self {
            HintRow::Call(_) => None,
            HintRow::Context(at) => Some(matches.matched_context(at)),
        }
    }
}

pub fn view(matches: &Arc<Matches>) -> View {
    let calls = &matches.matching().calls;
    let mut hinted: Vec<AnnotatedCallId> = calls
        .ids()
        .filter(|&call| calls[call].hinting.is_some())
        .collect();
    hinted.sort_by_cached_key(|&call| Reverse(calls[call].hinting.as_ref().map(Hinting::bytes)));
    let summary = format!("{} with a hint", counted(hinted.len(), "allocation"));

    let table = Table::new(matches, hinted.into_iter().map(HintRow::Call))
        .summary(summary)
        .notes(Tone::Warning, summary::short_run_warning(matches))
        .when_empty("No allocation is matched. The Causes view says why.")
        .column(Column::size("bytes", "Bytes").bar(), bytes)
        .column(
            Column::text("hint", "Hint")
                .filtered()
                .compared(Compared::AsVerdict),
            hint,
        )
        .column(Column::symbol("Allocation and its contexts"), label)
        .column(
            Column::text("fate", "Fate")
                .compared(Compared::Exactly)
                .filtered(),
            |matches, row| Some(row.context(matches)?.treatment.code()),
        )
        .column(Column::text("location", "Where").optional(), location)
        .column(Column::data("id").searched(), |matches, row| {
            Some(Value::Id(row.context(matches)?.full_stack_id))
        })
        .children(children)
        .key(key)
        .pairing_key(pairing_key)
        .link(|matches, row| Some(links::to_context(matches, row.context(matches)?.context)))
        .position(|matches, row| call_text::position(matches, row.call()))
        .details(details);
    with_option_keys(table, matches).finish()
}

fn bytes(matches: &Matches, row: &HintRow) -> Option<u64> {
    match *row {
        HintRow::Call(call) => Some(matches.call(call).hinting.as_ref()?.bytes().all),
        HintRow::Context(at) => Some(matches.matched_context(at).alloc.counters.bytes),
    }
}

fn hint(matches: &Matches, row: &HintRow) -> Option<Value> {
    match *row {
        HintRow::Call(call) => call_text::hint(matches, call),
        HintRow::Context(at) => Some(matches.matched_context(at).temperature.into()),
    }
}

fn label(matches: &Matches, row: &HintRow) -> Value {
    match row.context(matches) {
        Some(matched) => context_text::title(matches, matched.context).into(),
        None => call_text::function(matches, row.call()).clone().into(),
    }
}

fn location(matches: &Matches, row: &HintRow) -> Option<Position> {
    match *row {
        HintRow::Call(call) => call_text::position(matches, call),
        HintRow::Context(_) => None,
    }
}

/// A call's contexts, the largest first.
fn children(matches: &Matches, row: &HintRow) -> Vec<HintRow> {
    let HintRow::Call(call) = *row else {
        return Vec::new();
    };
    let contexts = matches.call(call).contexts();
    let mut positions: Vec<usize> = (0..contexts.len()).collect();
    positions.sort_by_key(|&position| contexts[position].context);
    positions
        .into_iter()
        .map(|position| HintRow::Context(ContextAtCall { call, position }))
        .collect()
}

fn key(matches: &Matches, row: &HintRow) -> String {
    match *row {
        HintRow::Call(call) => call_text::key(matches, call),
        HintRow::Context(at) => matches.matched_context(at).full_stack_id.to_string(),
    }
}

fn pairing_key(matches: &Matches, row: &HintRow) -> PairingKey {
    match *row {
        HintRow::Call(call) => PairingKey::of_name(call_text::function(matches, call))
            .at(call_text::position(matches, call)),
        HintRow::Context(at) => {
            context_text::pairing_key(matches, matches.matched_context(at).context)
        }
    }
}

fn details(matches: &Matches, row: &HintRow) -> Details {
    let Some(matched) = row.context(matches) else {
        return call_text::details(matches, row.call());
    };
    let mut text = format!(
        "{}: {}",
        matched.treatment.code(),
        matched.treatment.meaning()
    );
    if matched.frames_kept > 0 {
        text += &format!(" ({})", counted(matched.frames_kept, "frame"));
    }
    text.push('.');
    let mut details = context_text::details(matches, matched.context);
    let below_title = 1;
    details
        .lines
        .insert(below_title, Line::new(text, Tone::Plain));
    details
}
