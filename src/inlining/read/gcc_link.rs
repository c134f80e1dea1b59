//! The messages of GCC's LTO link, among those of its compiles.
//!
//! ```text
//! missed:   not inlinable: main/21 -> printf/23, function body not available
//! optimized:  Inlined fb/7 into fa/2 which now has time 20.000000 and size 12, net change of -6 (cross module).
//! m.c:3:61: note: Inlining fa/2 to main/21 with frequency 1.00
//! ```
//!
//! A link decides before it loads the bodies, so its verdicts mostly lack a position. That alone proves nothing: in a
//! compile, so do the calls that GCC made up itself.

use super::gcc_message::{GccMessage, MessageKind};
use crate::symbols::file_name;

const NO_BODY: &str = "function body not available";

/// Sets `is_from_link` on the messages that are known to be a link's.
pub fn mark_links(messages: &mut [GccMessage], path: &str) {
    let name = file_name(path);
    let is_dump_of_link = name.contains(".wpa") || name.contains(".ltrans");
    let is_same_run = |message: &GccMessage, next: &GccMessage| {
        !next.follows_boundary && message.kind.is_early() == next.kind.is_early()
    };
    for run in messages.chunk_by_mut(is_same_run) {
        let start = if is_dump_of_link {
            Some(0)
        } else {
            start_of_link(run)
        };
        if let Some(start) = start {
            for message in &mut run[start..] {
                message.is_from_link = true;
            }
        }
    }
}

/// Where a link starts in a run of messages that no boundary or early inliner interrupts.
fn start_of_link(run: &[GccMessage]) -> Option<usize> {
    let is_verdict =
        |message: &GccMessage| matches!(message.kind, MessageKind::Inline | MessageKind::Miss);
    let start = run.iter().position(|message| {
        is_verdict(message) && (message.place.is_empty() || message.is_cross_module)
    })?;
    let verdicts = || run.iter().filter(|message| is_verdict(message));
    if verdicts().any(|message| message.is_cross_module) {
        // Only `-all` prints the summary that parts a link from the compile before it.
        let has_summary = run.iter().any(|message| message.stated_inlines > 0);
        if has_summary {
            return run.iter().position(is_verdict);
        }
        return Some(start);
    }
    let lacks_positions = verdicts().all(|message| message.place.is_empty());
    let calls_library = verdicts().any(|message| message.reason == NO_BODY);
    (lacks_positions && calls_library).then_some(start)
}
