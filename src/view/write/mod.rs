//! Views as text: a table and Markdown for people, JSON and CSV for programs.
//!
//! People get the rows that matter most, which `excerpt` chooses. Programs get all rows, which `listing` lists.

mod atomic;
mod csv;
mod excerpt;
mod json;
mod listing;
mod markdown;
mod streams;
mod table;

use super::Spelling;

pub use self::csv::csv;
pub use atomic::{atomically, is_temporary};
pub use json::json;
pub use markdown::markdown;
pub use streams::{is_standard_output, standard_streams, when_output_closes};
pub use table::table;

/// The formats that every view can be written in, by their names on the command line.
pub const FORMATS: [&str; 4] = ["table", "json", "csv", "markdown"];

/// The number of rows at which printing stops, since shared subtrees can expand to more rows than a disk holds.
const MOST_PRINTED: usize = 5_000_000;

/// The user's choices about how a view is written.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// How many rows to keep: of the top level in JSON and CSV, and in all in a table for people.
    pub top: Option<usize>,
    /// Programs get names as it says, but paths always as the inputs have them.
    pub spelling: Spelling<'a>,
    /// The terminal's columns, if a text table goes to one. Only then are its names shortened and its bars drawn.
    pub width: Option<usize>,
}
