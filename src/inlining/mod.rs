//! Inline trees, the bytes of code that they became, and replay files that change them.

mod call_key;
mod call_path;
mod command;
mod flips;
mod forest;
mod inlined_functions;
mod inlines;
mod jitted;
mod joined;
mod loader;
mod model;
mod options;
mod outputs;
mod placement;
mod read;
mod reasons;
mod replay;
mod series;
mod site;
mod site_inference;
mod source_calls;
mod templates;
#[cfg(test)]
mod tests;
mod text_trees;
mod tree_builder;
mod unit_index;
mod unit_name;
mod views;

pub use flips::{FlipOutcomes, Flips, code_bytes, dumps_with, replay_options};
pub use loader::{FORMATS, loader};
pub use options::{Options, ReplayOptions};
pub use views::PANE;
