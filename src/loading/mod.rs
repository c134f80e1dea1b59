//! What a subject offers the workspace so that it can be loaded: its [`Format`]s, and a [`Loader`].
//!
//! Each file is read on its own, on any core, into a [`Part`] for each format that is found in it. Once all files of a
//! build are read, each subject's loader joins its parts into a pane.

mod format;
mod loader;
mod part;

pub use format::{Format, InRuns, Purpose, Reader, RemarkReader, RunReader, Shape, UnknownForm};
pub use loader::{BuildRole, Loader, ReadBuild, SourceFault};
pub use part::{Part, Parts, SourceId, Sourced};
