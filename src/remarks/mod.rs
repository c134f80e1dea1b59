//! The Remarks subject: what every pass said that it did or could not do, and above all why a loop is not vectorized.
//!
//! Each file is read into a `RemarkSet`, in which equal remarks are one. The readers also gather the remarks of each
//! loop, since only their order in the file says which belong together.

mod advice;
mod calls;
mod join;
mod loader;
mod loop_advice;
mod loops;
mod options;
mod pane;
mod pass_advice;
mod read;
mod regression;
mod repeats;
mod samples;
mod set;
mod subject;
mod views;

pub use loader::{BORROWED_FORMATS, FORMATS, loader};
pub use options::Options;
pub use pane::PANE;
