//! The Timing subject: where the compile time went.
//!
//! A timer's *flat* time is that during which it is the innermost one open; flat times add up to the total. Its
//! *cumulative* time is that during which it is open at least once, so recursion counts once.

mod build_times;
mod collector;
mod commands;
mod cuts;
mod focus;
mod functions;
mod header_paths;
mod header_shifts;
mod loader;
mod options;
mod read;
mod report;
mod report_kind;
mod sampled;
mod scope;
mod spread;
mod steps;
mod subject;
mod sum;
mod timer_names;
mod timer_sums;
mod tree;
mod unit;
mod view_names;
mod views;
mod work;
mod write_folded;

#[cfg(feature = "fuzz")]
pub use cuts::fuzz;
pub use loader::{FORMATS, loader};
pub use options::Options;
pub use sampled::{SampledFunction, sampled_functions};
pub use view_names::PANE;
