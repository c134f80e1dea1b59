//! What a check of firmware's stacks would leave out, although every root that was found may fit.

use super::budgets::Limit;
use super::candidates::Candidates;
use super::found::RootKind;
use super::stale_lists;
use super::subject::Frames;
use super::unreached::{self, Reach};
use crate::binary::variables::Signature;
use crate::view::format::counted;

/// Each omission in words, without a full stop.
pub fn messages(frames: &Frames) -> Vec<String> {
    let mut messages = Vec::new();
    if lacks_main_stack(frames) {
        messages.push(
            "No main stack was found; give the entry a budget, and list the handlers under `priorities`".into(),
        );
    }
    if frames.checks_stacks && frames.program.is_of_shadow_stack() {
        let mut roots = frames.judged_roots().into_iter();
        if roots.any(|root| Limit::of(frames, root).is_none()) {
            messages.push(
                "The size of the shadow stack is not known; link with --export=__stack_low, or give budgets".into(),
            );
        }
    }
    if let [first, others @ ..] = &possible_handlers(frames)[..] {
        let mut names = first.clone();
        if !others.is_empty() {
            names += &format!(" and {} in --view taken", counted(others.len(), "other"));
        }
        messages.push(format!(
            "A handler may be installed at run time, since no call reaches {names}; use `priorities` or `never_called`"
        ));
    }
    messages.extend(stale_lists::messages(frames));
    messages
}

/// Whether some firmware has its tasks judged, but no entry.
fn lacks_main_stack(frames: &Frames) -> bool {
    let program = &frames.program;
    let roots = frames.judged_roots();
    let mut with_entry = Vec::new();
    let mut with_tasks = Vec::new();
    for root in roots {
        let function = root.function;
        let is_judged = root.budget.is_some() || frames.found.get(function).is_some();
        match frames.kind(function) {
            RootKind::Entry if is_judged => with_entry.push(program.linked_file(function)),
            RootKind::Task if frames.found.is_firmware(program, function) => {
                with_tasks.push(program.linked_file(function));
            }
            _ => {}
        }
    }
    frames.lists_found && with_tasks.iter().any(|file| !with_entry.contains(file))
}

/// The names of the functions that the program may put into a vector table in RAM.
///
/// While some root has a gap, such a function is more likely the target of that call, and no check passes.
fn possible_handlers(frames: &Frames) -> Vec<String> {
    let roots = frames.judged_roots();
    let has_main_stack = roots
        .iter()
        .any(|root| frames.main_stack(root.function).is_some());
    let are_bounded = roots
        .iter()
        .all(|root| frames.is_root_bounded(root.function));
    if !has_main_stack || !are_bounded {
        return Vec::new();
    }
    let reaches = unreached::reaches(frames, &Candidates::new(frames));
    let mut names = Vec::new();
    for (taken, reach) in frames.pointers().taken.iter().zip(reaches) {
        let has_type = taken
            .signature
            .as_ref()
            .is_none_or(Signature::is_of_handler);
        if reach == Reach::Unreached && has_type {
            names.push(taken.name.brief());
        }
    }
    names
}
