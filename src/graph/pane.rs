//! The names of the Graph pane and of its views, by which links and commands refer to them.

use crate::view::PaneId;

pub const PANE: PaneId = PaneId::new("graph", "Graph");

pub const ALLOCATIONS_VIEW: &str = "allocations";
pub const MISSED_VIEW: &str = "missed";
pub const DIAGRAM_VIEW: &str = "diagram";
pub const NODES_VIEW: &str = "nodes";
pub const IDS_VIEW: &str = "ids";
pub const REPORT_VIEW: &str = "report";
