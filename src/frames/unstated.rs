//! What is kept of a build as it was before the settings were applied, so that other settings can be tried.

use super::inlined::IndirectCallId;
use super::options::Options;
use super::pointers::{ElfFile, Pointers};
use super::program::{FunctionId, ProgramFunction};
use crate::id::{Id, IdVec};
use crate::lazy::Lazy;

/// The part of [`super::subject::Frames`] that no setting changes. All that the user makes of one load share it.
#[derive(Default)]
pub struct Unstated {
    pub functions: IdVec<FunctionId, ProgramFunction>,
    pub options: Options,
    pub files: Vec<ElfFile>,
    pub pointers: Lazy<Pointers>,
}

impl Unstated {
    /// The calls through pointers in `function` whose targets the code does not show.
    pub fn calls_of(&self, function: FunctionId) -> impl Iterator<Item = IndirectCallId> + use<> {
        // The settings may have added the function.
        let known = self.functions.get(function.index());
        let count = known.map_or(0, |known| known.indirect_calls.len());
        (0..count).map(move |index| IndirectCallId { function, index })
    }
}
