//! MemProf's call-site context graph: which callers make an allocation cold, and what keeps the hint from it.

mod build;
mod complete;
mod ids;
mod lanes;
mod missed;
mod model;
pub mod read;
mod scope;
mod stages;
mod views;
mod write_dot;

pub use model::Graph;
pub use read::hinted_sizes::HintLine;
pub use scope::Options;
pub use stages::Stages;
pub use views::Graphs;
