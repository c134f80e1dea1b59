//! The source view: one source file with the marks of every pane. It needs nothing from a subject but its marks.
//!
//! `locate` finds the file that a path of an input means, and `join` keeps the marks that are of that file. `lines`
//! reads it and puts each mark on its line, `age` compares it with the build, and `page` makes a pane of all that.

mod age;
mod enclosing;
mod join;
mod lines;
mod locate;
mod page;

pub use join::NamedFile;
pub use page::{SOURCE, open};
