//! The command-line options of Remarks.

/// The options of `passlens remarks`.
#[derive(clap::Args, Clone, Copy, Default)]
#[group(id = "remarking")]
pub struct Options {
    /// Exit 1 if a loop that is vectorized in the baseline no longer is
    #[arg(long, help_heading = "Remarks")]
    pub keep_vectorized: bool,
    /// Set for a report that draws on all other panes, and shows nothing of this one.
    #[arg(skip)]
    pub is_left_out: bool,
}
