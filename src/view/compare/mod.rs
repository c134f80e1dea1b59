//! What changed since earlier builds. It works on any view, from what its columns say of themselves.

mod change;
mod columns;
mod details;
mod finding;
mod growth;
mod pairing;
mod pane;
mod series;

pub use change::{RowStatus, paired_top_rows};
pub use growth::Growth;
pub use pane::{ComparedPane, Run};

/// The JSON objects that a compared row gains.
pub const BASELINE: &str = "baseline";
const NOISE: &str = "noise";
/// A figure that is a change already.
const FLIPS: &str = "flips";

/// What a view's rows are of all that there is, and so what it means that one is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Coverage {
    #[default]
    Whole,
    /// As in a log of warnings.
    Offenders,
    /// Narrowed in a way that an earlier build cannot follow, such as to an id.
    Scoped,
}

/// How a view is compared, where its columns do not say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Comparing {
    pub coverage: Coverage,
    /// From this depth on the order of rows means something, as on a path, so they are not ranked.
    pub ordered_from: Option<usize>,
    /// Rows are ranked by the verdicts that flipped at and below them. A row has then changed if one below it has, even
    /// where its own figures come out equal.
    pub counts_flips: bool,
}
