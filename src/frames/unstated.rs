//! What is kept of a build as it was before the settings were applied, so that other settings can be tried.

use super::options::Options;
use super::pointers::{LoadedObject, Pointers};
use super::program::{FunctionId, ProgramFunction};
use crate::id::IdVec;
use crate::lazy::Lazy;

/// The part of [`super::subject::Frames`] that no setting changes. All that the user makes of one load share it.
pub struct Unstated {
    /// It is empty while no setting or pick has changed those of the program.
    pub functions: Lazy<IdVec<FunctionId, ProgramFunction>>,
    pub options: Options,
    pub files: Vec<LoadedObject>,
    pub pointers: Lazy<Pointers>,
}
