//! What changed since older builds. It works on any view, from what its columns say of themselves.
//!
//! `pairing` and `levels` find the rows that are of the same thing, `change` and `noise` decide whether they differ,
//! and `ranking` puts the largest change first. `presentation` makes a view of the result, and `pane` does so for
//! every view of a pane.

mod change;
mod columns;
mod compare_views;
mod comparison;
mod details;
mod finding;
mod growth;
mod keys;
mod levels;
mod noise;
mod pairing;
mod pane;
mod presentation;
mod ranking;
mod rules;
mod series;
mod side;
mod status;
mod tallies;
#[cfg(test)]
mod tests;

pub use compare_views::paired_top_rows;
pub use finding::most_telling_column;
pub use growth::Growth;
pub use keys::BASELINE;
pub use pane::{ComparedPane, Run};
pub use rules::{Comparing, Coverage};
pub use status::RowStatus;
