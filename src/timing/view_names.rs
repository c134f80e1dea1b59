//! The names of the pane and of the views that links and commands lead to.

use crate::view::PaneId;

pub const PANE: PaneId = PaneId::new("timing", "Timing");

pub const TREE: &str = "tree";
pub const FLAT: &str = "flat";
pub const HEADERS: &str = "headers";
pub const PASSES: &str = "passes";
pub const FUNCTIONS: &str = "functions";
pub const CALLERS: &str = "callers";
pub const STEPS: &str = "steps";
pub const IDLE: &str = "idle";
pub const CUTS: &str = "cuts";
pub const UNITS: &str = "units";
