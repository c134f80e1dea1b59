//! Stack frame sizes.

mod model;
pub mod read;
mod views;

pub use model::{Frames, Record};

#[derive(clap::Args, Clone, Copy, Default)]
#[group(id = "frames")]
pub struct Options {
    /// Whose frame sizes to use
    #[arg(long, value_enum, default_value_t, help_heading = "Frames")]
    pub sizes: Sizes,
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
