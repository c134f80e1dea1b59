//! The command-line options of `passlens timing`.

use std::path::PathBuf;

use super::report_kind::Clock;
use super::tree::TimerKey;

/// The options of `passlens timing`.
#[derive(clap::Args, Clone, Default)]
#[group(id = "timing")]
pub struct Options {
    /// What counts as one timer [default: detail in trees, timer in lists]
    #[arg(long, value_enum, help_heading = "Timing")]
    pub by: Option<TimerGrouping>,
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
    /// Where to look for the source files that are not where the traces say.
    #[arg(skip)]
    pub source_roots: Vec<PathBuf>,
}

/// What counts as one row of a list.
#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum TimerGrouping {
    /// Its name alone, such as Source
    Timer,
    /// Its name and detail, such as Source with one header
    Detail,
    /// The function being compiled
    Function,
}

impl TimerGrouping {
    /// What tells one timer from another in a list that is grouped this way.
    pub fn timer_key(self) -> TimerKey {
        match self {
            TimerGrouping::Detail => TimerKey::NameAndDetail,
            TimerGrouping::Timer | TimerGrouping::Function => TimerKey::Name,
        }
    }
}
