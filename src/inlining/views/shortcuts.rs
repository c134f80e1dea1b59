//! The keys that act on a call.

use crate::inlining::call_key::CallKey;
use crate::inlining::command::InlinesCommand;
use crate::inlining::forest::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::model::Producer;
use crate::view::{Shortcut, Table};

pub const FLIP: Shortcut = Shortcut::new(' ', "flip", "force or block this call; again to undo");
const TARGET: Shortcut = Shortcut::new('t', "target", "collect data for this inline");
const STEP: Shortcut = Shortcut::new('b', "step", "keep inlines breadth first up to this one");
const UNAVAILABLE: Shortcut = Shortcut::new(
    'u',
    "unavailable",
    "show or hide calls without a definition",
);

/// Adds the keys to a table whose rows may stand for calls.
pub fn with_shortcuts<R: Send + Sync + 'static>(
    inlines: &Inlines,
    table: Table<Inlines, R>,
    call_of: fn(&R) -> Option<&CallPath>,
) -> Table<Inlines, R> {
    let table = table.row_command(FLIP, move |inlines, row| {
        Some(flip_command(inlines, call_of(row)?))
    });
    with_compiler_shortcuts(inlines, table, call_of)
}

pub fn flip_command(inlines: &Inlines, path: &CallPath) -> InlinesCommand {
    InlinesCommand::Set(inlines.plan.flip_of(&inlines.forest, path))
}

/// Adds the keys that only some compilers have a use for.
pub fn with_compiler_shortcuts<R: Send + Sync + 'static>(
    inlines: &Inlines,
    mut table: Table<Inlines, R>,
    call_of: fn(&R) -> Option<&CallPath>,
) -> Table<Inlines, R> {
    let key = move |inlines: &Inlines, row: &R| Some(CallKey::of(&inlines.forest, call_of(row)?));
    if inlines.has_unit(|unit| matches!(unit.producer, Producer::CoreClrXml(_))) {
        table = table
            .row_command(TARGET, move |inlines, row| {
                key(inlines, row).map(InlinesCommand::Target)
            })
            .row_command(STEP, move |inlines, row| {
                key(inlines, row).map(InlinesCommand::Step)
            });
    }
    if inlines.has_unit(|unit| !unit.is_coreclr()) {
        table = table.command(
            UNAVAILABLE,
            InlinesCommand::ShowUnavailable(!inlines.options.unavailable),
        );
    }
    table
}
