//! The pane's own output format.

use std::io::{self, Write};

use super::labels::timer_label;
use crate::timing::subject::Timing;
use crate::timing::write_folded::write_folded;
use crate::view::{Kind, format};

/// Writes every root as folded stacks, with the labels that the trees show.
pub fn folded_stacks(timing: &Timing, out: &mut dyn Write) -> io::Result<()> {
    for root in &timing.roots {
        let prefix = if timing.roots.len() > 1 {
            format!("{};", root.kind.producer)
        } else {
            String::new()
        };
        write_folded(out, root, &prefix, |timer| {
            let label = timer_label(&root.tree, timer, timing.trees_by);
            format::cell(&label, Kind::Label, timing.raw_names)
        })?;
    }
    Ok(())
}
