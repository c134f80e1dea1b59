//! Where the compile time went.
//!
//! A timer's *flat* time is that during which it is the innermost one open; flat times add up to the total. Its
//! *cumulative* time is that during which it is open at least once, so recursion counts once.

mod build;
mod collector;
mod fold;
mod functions;
mod loader;
mod read;
mod report;
mod sums;
mod tree;
mod views;

use crate::view::PaneId;
pub use loader::{FORMATS, loader};
use report::Clock;

pub const PANE: PaneId = PaneId::new("timing", "Timing");

#[derive(clap::Args, Clone, Default)]
#[group(id = "timing")]
pub struct Options {
    /// What counts as one timer [default: detail in trees, timer in lists]
    #[arg(long, value_enum, help_heading = "Timing")]
    pub by: Option<By>,
    /// Which time to show where a report has both
    #[arg(long, value_enum, help_heading = "Timing")]
    pub clock: Option<Clock>,
    /// Only the unit whose name contains this
    #[arg(long, value_name = "NAME", help_heading = "Timing")]
    pub unit: Option<String>,
    /// Only the time spent optimizing this function and generating its code
    #[arg(long, value_name = "FUNCTION", help_heading = "Timing")]
    pub within: Option<String>,
    /// Show the callers and callees of this timer: its name, and perhaps a space and its detail
    #[arg(long, value_name = "NAME", help_heading = "Timing")]
    pub timer: Option<String>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum By {
    /// Its name alone, such as Source
    Timer,
    /// Its name and detail, such as Source with one header
    Detail,
    /// The function being compiled
    Function,
}
