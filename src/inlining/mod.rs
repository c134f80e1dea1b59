//! Inline trees, and replay files that change them.

mod call_key;
mod command;
mod forest;
mod inlines;
mod loader;
mod model;
mod options;
mod placement;
mod read;
mod reasons;
mod replay;
mod series;
mod site;
mod site_inference;
#[cfg(test)]
mod tests;
mod text_trees;
mod tree_builder;
mod unit_index;
mod unit_name;
mod views;

pub use loader::{FORMATS, loader};
pub use options::{Options, ReplayOptions};
pub use views::PANE;
