//! What a view declares about its comparison, beyond what its columns say.

/// How much of all that there is a view lists, and so what it means that a row is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Coverage {
    #[default]
    Whole,
    /// Only what is over a limit, as in a log of warnings.
    Offenders,
    /// Narrowed in a way that an older build cannot follow, such as to an id.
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
    /// An input that its figures come from is damaged or missing, so no check of their growth can pass.
    pub is_incomplete: bool,
}
