//! The keys that act on a call.

use crate::inlining::call_key::CallKey;
use crate::inlining::call_path::CallPath;
use crate::inlining::command::InlinesCommand;
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::TreeNode;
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
pub const ELIMINATED: Shortcut = Shortcut::new(
    'o',
    "no output",
    "show or hide the trees of functions that are in no output",
);

/// Adds the keys to a table whose rows may stand for calls.
pub fn with_shortcuts<R: Send + Sync + 'static>(
    inlines: &Inlines,
    table: Table<Inlines, R>,
    node_of: fn(&R) -> Option<&TreeNode>,
) -> Table<Inlines, R> {
    if !inlines.has_remarks() {
        return table;
    }
    let table = table.row_command(FLIP, move |inlines, row| {
        // What inlined a call after its last remark reads no replay file.
        let node = node_of(row).filter(|node| !inlines.trees.is_late(node))?;
        Some(flip_command(inlines, node.call.as_ref()?))
    });
    with_compiler_shortcuts(inlines, table, move |row| node_of(row)?.call.as_ref())
}

pub fn flip_command(inlines: &Inlines, path: &CallPath) -> InlinesCommand {
    InlinesCommand::Set(inlines.plan.flip_of(&inlines.forest, path))
}

/// Adds the keys that only some compilers have a use for.
pub fn with_compiler_shortcuts<R: Send + Sync + 'static>(
    inlines: &Inlines,
    mut table: Table<Inlines, R>,
    call_of: impl Fn(&R) -> Option<&CallPath> + Copy + Send + Sync + 'static,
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
