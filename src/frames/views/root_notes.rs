//! The notes above the Roots view.

use super::{added, stack_words};
use crate::frames::allowances::allowances;
use crate::frames::budgets::{Limit, handlers_without_level, unchecked_overflows};
use crate::frames::found::RootKind;
use crate::frames::omissions;
use crate::frames::subject::Frames;
use crate::view::format::counted;
use crate::view::{Table, Tone};

/// More notes of one kind than this would crowd out the table. JSON and `--check-stacks` have all.
const MOST_NOTES: usize = 3;

pub fn with_notes<R: Send + Sync + 'static>(
    mut table: Table<Frames, R>,
    frames: &Frames,
    has_budgets: bool,
) -> Table<Frames, R> {
    table = table
        .notes(Tone::Faint, stack_words::note(frames))
        .notes(Tone::Warning, stack_words::warning(frames));
    if !frames.has_calls() {
        let note = "No calls are known. Load the program, .ci files (gcc -fcallgraph-info=su) or optimized IR.";
        table = table.note(Tone::Warning, note);
    }
    if let Some(name) = frames.program.maybe_overridden.first() {
        let note = format!(
            "{} is defined twice; the deeper counts, since only the linked program tells if one is weak.",
            name.brief()
        );
        table = table.note(Tone::Warning, note);
    }
    if let Some(name) = &frames.program.ambiguous_callee {
        let note = format!(
            "{} has several definitions, and the deepest counts; load one program, or only its files.",
            name.brief()
        );
        table = table.note(Tone::Warning, note);
    }
    let functions = frames.program.functions.iter();
    let dropped = functions.filter(|function| function.is_dropped).count();
    if dropped > 0 && frames.roots.list.is_empty() {
        let note = format!(
            "Left out: {} that no linked file holds.",
            counted(dropped, "function")
        );
        table = table.note(Tone::Faint, note);
    }
    table = table.notes(Tone::Warning, warnings_of_found(frames));
    table = table.notes(Tone::Faint, nesting(frames));
    let allowances = allowances(frames);
    // Of a shadow stack, the first note has said it.
    if has_budgets && !allowances.is_empty() && !frames.program.is_of_shadow_stack() {
        let note = format!("Not counted: {}.", allowances.join("; "));
        table = table.note(Tone::Faint, note);
    }
    table
}

fn warnings_of_found(frames: &Frames) -> Vec<String> {
    let mut notes = Vec::new();
    let doubts = &frames.found.doubts;
    for doubt in doubts.iter().take(MOST_NOTES) {
        notes.push(format!("{}.", added::doubt_message(frames, doubt)));
    }
    if doubts.len() > MOST_NOTES {
        notes.push(format!(
            "{} more of this kind; --check-stacks lists all.",
            doubts.len() - MOST_NOTES
        ));
    }
    for message in omissions::messages(frames) {
        notes.push(format!("{message}."));
    }
    let mut unsized_roots = frames.judged_roots();
    unsized_roots.retain(|&root| {
        let kind = frames.found.kind(root.function);
        matches!(kind, Some(RootKind::Task | RootKind::Entry)) && Limit::of(frames, root).is_none()
    });
    if let [first, others @ ..] = &unsized_roots[..] {
        let mut names = frames.program.name(first.function).brief();
        if !others.is_empty() {
            names += &format!(" and {}", counted(others.len(), "other"));
        }
        notes.push(format!(
            "No constant gives the size of the stack of {names}; a budget can."
        ));
    }
    let overflows = unchecked_overflows(frames).len();
    if overflows > 0 && frames.checks_budgets {
        notes.push(format!(
            "Only --check-stacks fails for {} that can overflow.",
            counted(overflows, "stack")
        ));
    }
    notes
}

fn nesting(frames: &Frames) -> Option<String> {
    let roots = frames.judged_roots();
    let mut main_stacks = roots
        .iter()
        .filter_map(|root| frames.main_stack(root.function));
    if main_stacks.any(|main| main.never_nest && main.handlers.len() > 1) {
        return Some("No handler allows interrupts, so only the deepest one counts.".into());
    }
    let mut counts = roots
        .iter()
        .filter_map(|root| handlers_without_level(frames, root.function));
    Some(format!(
        "Assumed to nest: {} with no level under `priorities`.",
        counted(counts.next()?, "handler")
    ))
}
