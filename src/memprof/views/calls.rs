//! The Calls view, which is for programs: every annotated call, as LLVM would write it into the IR.

use std::sync::Arc;

use super::call_text::{callee, function, hint, module, position};
use crate::memprof::matches::Matches;
use crate::memprof::matching::AnnotatedCallId;
use crate::view::{Column, Compared, Kind, Table, Value, View};

pub fn view(matches: &Arc<Matches>) -> View {
    Table::new(matches, matches.matching().calls.ids())
        .column(Column::label("function", "Function"), |matches, &call| {
            Value::text(function(matches, call).symbol())
        })
        .column(Column::data("name").searched(), |matches, &call| {
            function(matches, call).clone()
        })
        .column(
            Column::count("index", "Index").compared(Compared::Not),
            |matches, &call| matches.call(call).index,
        )
        .column(
            Column::data("callee").compared(Compared::AsIdentity),
            |matches, &call| callee(matches, call).map(|name| Value::text(name.symbol())),
        )
        .column(
            Column::text("hint", "Hint").compared(Compared::AsVerdict),
            |matches, &call| hint(matches, call),
        )
        .column(
            Column::new(Kind::Id, "stack_ids", "Stack ids"),
            callsite_ids,
        )
        .column(Column::data("mibs"), mibs)
        .column(Column::data("targets"), |matches, &call| {
            Value::ids(&matches.call(call).targets)
        })
        .column(Column::text("location", "Where"), |matches, &call| {
            position(matches, call)
        })
        .column(Column::data("module"), |matches, &call| {
            Value::text(&module(matches, call).path)
        })
        .position(|matches, &call| position(matches, call))
        .finish()
}

/// The call's `!callsite`. A call with a definite hint needs no cloning, and gets none.
fn callsite_ids(matches: &Matches, &call: &AnnotatedCallId) -> Value {
    let annotated = matches.call(call);
    match &annotated.hinting {
        Some(hinting) if hinting.attribute.is_some() => Value::ids(&[]),
        _ => Value::ids(&annotated.stack_ids),
    }
}

/// The call's `!memprof`.
fn mibs(matches: &Matches, &call: &AnnotatedCallId) -> Value {
    let annotated = matches.call(call);
    let frames = matches.matching().frames_in(annotated.module);
    let mut records = Vec::new();
    if let Some(hinting) = &annotated.hinting {
        for mib in &hinting.mibs {
            let first = &hinting.contexts[mib.contexts.start];
            let prefix = &matches.inputs.profile.stack(first.alloc.stack)[..mib.length];
            let word = if mib.is_cold { "cold" } else { "notcold" };
            records.push(Value::Record(vec![
                ("type", word.into()),
                (
                    "stack_ids",
                    frames.stack_ids(prefix).map(Value::Id).collect(),
                ),
            ]));
        }
    }
    Value::from_iter(records)
}
