//! MemProf's call-site context graph: which callers make an allocation cold, and what keeps the hint from it.
//!
//! A graph is read from LLVM's DOT (`read`) or built from IR or a profile (`build`). `stages` holds all that the
//! inputs give, `subject` says which of them is shown and how it is scoped, and `views` presents that.
//! `hints` tells Matches which contexts get their hint.

mod alloc_types;
mod build;
mod causes;
mod command;
mod complete;
mod context_ids;
mod hints;
mod keys;
mod lanes;
mod loader;
mod missed;
mod model;
mod options;
mod pane;
mod profile_lookup;
mod read;
mod scope;
mod stage_name;
mod stages;
mod subject;
#[cfg(test)]
mod tests;
mod views;
mod write_dot;

pub use loader::{FORMATS, HINT_FORMATS, loader};
pub use options::Options;
pub use pane::PANE;
