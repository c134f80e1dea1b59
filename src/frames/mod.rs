//! Stack frame sizes, and the worst-case depth that they add up to.

mod depth;
mod join;
mod link;
mod loader;
mod model;
mod program;
mod read;
mod statements;
mod views;
mod wamr;

use std::path::PathBuf;

use crate::input::parse_size;
use crate::view::PaneId;
pub use loader::{FORMATS, loader};

pub const PANE: PaneId = PaneId::new("frames", "Frames");

#[derive(clap::Args, Clone, Default)]
#[group(id = "frames")]
pub struct Options {
    /// Whose frame sizes to use
    #[arg(long, value_enum, default_value_t, help_heading = "Frames")]
    pub sizes: Sizes,
    /// Show the depth from this function; may be repeated [default: every function that nothing calls]
    #[arg(long, value_name = "SYMBOL", help_heading = "Frames")]
    pub root: Vec<String>,
    /// A root and the stack that it has, such as main=4K; may be repeated
    #[arg(long, value_name = "SYMBOL=BYTES", value_parser = parse_budget, help_heading = "Frames")]
    pub budget: Vec<(String, u64)>,
    /// The settings file [default: passlens.yaml, if there is one here or in a named directory]
    #[arg(long, value_name = "FILE", help_heading = "Frames")]
    pub config: Option<PathBuf>,
    /// Set by `depth`, whose exit status tells whether the budgets hold.
    #[arg(skip)]
    pub checks_budgets: bool,
}

fn parse_budget(text: &str) -> Result<(String, u64), String> {
    let (symbol, size) = text.rsplit_once('=').ok_or("expected SYMBOL=BYTES")?;
    Ok((symbol.into(), parse_size(size)?))
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Sizes {
    /// The larger of the two
    #[default]
    Best,
    /// The compiler's own number
    Reported,
    /// The unwind table's
    Unwind,
}
