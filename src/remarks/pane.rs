//! The names of the Remarks pane and of the views that links lead to.

use crate::view::PaneId;

pub const PANE: PaneId = PaneId::new("remarks", "Remarks");

pub const LOOPS_VIEW: &str = "loops";
pub const PASSES_VIEW: &str = "passes";
pub const ALL_VIEW: &str = "remarks";
