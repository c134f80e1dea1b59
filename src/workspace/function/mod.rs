//! One function's rows from every pane. It needs nothing from a subject but views that declare a `PageSection`.
//!
//! `mentions` gathers the rows that name a function. `join` and `statics` decide which names are of one function.
//! `lookup` finds the function that the user means, `page` holds its rows, and `index` lists several functions.

mod catalog;
mod index;
mod join;
mod joined;
mod lookup;
mod mentions;
mod page;
mod page_view;
mod sentence;
mod statics;
#[cfg(test)]
mod tests;

pub use catalog::Catalog;
pub use index::view as index;
pub use joined::JoinedFunction;
pub use lookup::{FunctionMatch, find};
pub use page_view::FUNCTION;
