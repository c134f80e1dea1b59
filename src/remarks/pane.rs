//! The names of the Remarks pane and of the views that links lead to, and the passes that it leaves to other panes.

use crate::view::PaneId;

pub const PANE: PaneId = PaneId::new("remarks", "Remarks");

pub const LOOPS_VIEW: &str = "loops";
pub const PASSES_VIEW: &str = "passes";
pub const ALL_VIEW: &str = "remarks";

/// The passes whose remarks Frames and Inlines count as their records, and mark in the source view.
pub const PASSES_OF_OTHER_PANES: [&str; 4] = [
    "inline",
    "prologepilog",
    "prolog-epilog",
    "stack-frame-layout",
];
