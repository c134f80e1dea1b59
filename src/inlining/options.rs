//! The command-line options of Inlines.

use std::path::PathBuf;

/// The options of `passlens inlines`.
#[derive(clap::Args, Clone, Default)]
#[group(id = "inlining")]
pub struct Options {
    /// Only this function: its symbol, its readable name, or that without scope and parameters
    #[arg(long, value_name = "NAME", help_heading = "Inlines")]
    pub function: Option<String>,
    /// List inherited subtrees too, which are otherwise only counted; in the views of code size, what lies below each row
    #[arg(long, help_heading = "Inlines")]
    pub expand: bool,
    /// Also list calls whose callee's definition is unavailable
    #[arg(long, help_heading = "Inlines")]
    pub unavailable: bool,
    /// Also list the trees of functions that are in no loaded program or object
    #[arg(long, help_heading = "Inlines")]
    pub eliminated: bool,
    /// Set by a subcommand that shows no inline tree, so that no debug information is read for one.
    #[arg(skip)]
    pub shows_no_tree: bool,
    /// Set for reports. The explorer lists inherited subtrees as they are opened.
    #[arg(skip)]
    pub is_report: bool,
    #[arg(skip)]
    pub replay: Option<ReplayOptions>,
}

/// The options of `passlens replay`.
#[derive(clap::Args, Clone, Default)]
#[group(id = "replaying")]
pub struct ReplayOptions {
    /// Inline this call, by its id in `passlens inlines`; may be repeated
    #[arg(long, value_name = "ID", help_heading = "Replay")]
    pub force: Vec<String>,
    /// Do not inline this call; may be repeated
    #[arg(long, value_name = "ID", help_heading = "Replay")]
    pub block: Vec<String>,
    /// CoreCLR: collect data for this inline; one to a method
    #[arg(long, value_name = "ID", help_heading = "Replay")]
    pub target: Vec<String>,
    /// CoreCLR: keep the first K inlines in breadth-first order, and collect data for the last
    #[arg(
        long,
        value_name = "K",
        conflicts_with = "target",
        help_heading = "Replay"
    )]
    pub step: Option<usize>,
    /// CoreCLR: write every step from 0, with the number put before FILE's extension
    #[arg(long, requires_all = ["write", "function"], conflicts_with_all = ["step", "target", "force", "block"], help_heading = "Replay")]
    pub series: bool,
    /// Where to write the replay file
    #[arg(long, value_name = "FILE", help_heading = "Replay")]
    pub write: Option<PathBuf>,
    /// Say what the compiler would ignore, misread or refuse in this replay file; exit 1 if anything
    #[arg(long, value_name = "FILE", conflicts_with_all = ["write", "step", "target", "force", "block"], help_heading = "Replay")]
    pub lint: Option<PathBuf>,
    /// Set where there is a baseline, whose decisions the file is to bring back.
    #[arg(skip)]
    pub restores_baseline: bool,
}
