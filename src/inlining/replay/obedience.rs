//! Tells whether LLVM did as the lines of a replay file say, in a build that was compiled with them.

use super::llvm_lines::ReplayLine;
use crate::inlining::forest::Forest;
use crate::view::{Tone, Value};

/// What became of the calls that some lines name.
#[derive(Default)]
struct Fates {
    is_inlined: bool,
    is_refused: bool,
    lacks_definition: bool,
    /// A call is inlined that only its discriminator tells from these, and other flags renumber those.
    has_inlined_lookalike: bool,
}

/// Whether the compiler obeyed `lines`, which are those of one flip. `None` if the build does not show that.
pub fn is_obeyed(
    forest: &Forest,
    lines: &[ReplayLine],
    ignores_discriminators: bool,
) -> Option<bool> {
    let fates = fates(forest, lines, ignores_discriminators);
    if lines.first()?.should_inline {
        let is_mentioned = fates.is_inlined || fates.is_refused || fates.lacks_definition;
        return is_mentioned.then_some(fates.is_inlined && !fates.is_refused);
    }
    // LLVM gives no remark for a call that it was told to leave.
    if fates.is_inlined {
        Some(false)
    } else {
        (!fates.has_inlined_lookalike).then_some(true)
    }
}

/// The cell that says whether a flip was obeyed.
pub fn obeyed_cell(is_obeyed: Option<bool>) -> Value {
    match is_obeyed {
        Some(true) => Value::toned("yes", Tone::Good),
        Some(false) => Value::toned("no", Tone::Bad),
        None => Value::Unknown,
    }
}

fn fates(forest: &Forest, lines: &[ReplayLine], ignores_discriminators: bool) -> Fates {
    let mut fates = Fates::default();
    for root in forest.root_paths() {
        let caller = forest.caller(&root).name.symbol();
        let lines: Vec<&ReplayLine> = lines.iter().filter(|line| line.caller == caller).collect();
        if lines.is_empty() {
            continue;
        }
        for path in forest.descend(&root, |path| forest.leads_to_own(path)) {
            let callee = forest.function(&path).name.symbol();
            if lines.iter().all(|line| line.callee != callee) {
                continue;
            }
            let (Some(decision), Some(call)) =
                (forest.decision(&path), ReplayLine::of(forest, &path, true))
            else {
                continue;
            };
            let is_named = |loosely| {
                lines
                    .iter()
                    .any(|line| line.key(loosely) == call.key(loosely))
            };
            // A miss's remark has no discriminator.
            if !is_named(ignores_discriminators || !decision.is_inlined) {
                fates.has_inlined_lookalike |= decision.is_inlined && is_named(true);
            } else if decision.is_inlined {
                fates.is_inlined = true;
            } else if decision.is_unavailable() {
                fates.lacks_definition = true;
            } else {
                fates.is_refused = true;
            }
        }
    }
    fates
}
