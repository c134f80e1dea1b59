//! The figure of Frames on the dashboard.

use crate::frames::subject::Frames;
use crate::view::{Headline, Kind};

/// The deepest stack or, where no input tells the calls, the largest frame.
pub fn headline(frames: &Frames) -> Option<Headline> {
    if frames.has_calls()
        && let Some(root) = frames.deepest_root()
    {
        let bytes = frames.depth_with_interrupts(root);
        let unit = if frames.program.is_of_shadow_stack() {
            "shadow stack bytes"
        } else {
            "bytes of stack"
        };
        return Some(Headline {
            is_minimum: !frames.is_root_bounded(root),
            ..Headline::new("depth", Kind::Count, bytes, unit)
        });
    }
    let &largest = frames.functions_by_size().first()?;
    let bytes = frames.function(largest).bytes?;
    Some(Headline::new(
        "frame",
        Kind::Count,
        bytes,
        "bytes in one frame",
    ))
}
