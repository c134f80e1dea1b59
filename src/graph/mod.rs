//! MemProf's call-site context graph: which callers make an allocation cold, and what keeps the hint from it.

mod build;
mod complete;
mod ids;
mod lanes;
mod loader;
mod missed;
mod model;
mod read;
mod scope;
mod stages;
mod views;
mod write_dot;

use crate::view::PaneId;
pub use loader::{FORMATS, loader};
pub use scope::Options;

pub const PANE: PaneId = PaneId::new("graph", "Graph");
