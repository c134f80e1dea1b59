//! How a subject turns what was read into its pane.

use std::sync::Arc;

use super::{Part, Parts, SourceId};
use crate::input::{Fault, Input, Origin};
use crate::llvm::ir::Module;
use crate::settings::Settings;
use crate::view::{NamedPane, Pane, Subject};

/// A subject's constructor, with the options that it was given. There is one for each build.
pub trait Loader: Sync {
    /// Whether its formats are to be read. If not, they are only recognised, and its pane stays empty.
    fn wants_parts(&self) -> bool {
        true
    }

    /// Sees each of the subject's parts as soon as it is read, on any thread, and returns it to have it kept until
    /// `finish`. A loader that sums its parts up at once keeps none, so that memory does not grow with their number.
    /// `origin` is given where the input is a whole file. A log's parts come only once it is known to be no copy of
    /// another, and by then `input` has lost its text.
    fn receive(&self, part: Part, _input: &Input, _origin: Option<&Origin>) -> Option<Part> {
        Some(part)
    }

    /// Makes the pane, and takes all of `parts` for it.
    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane>;
}

/// What a build is loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum BuildRole {
    /// It is the only one.
    Alone,
    /// It is the present one of a comparison.
    Present,
    /// It is only compared with.
    Older,
}

/// What the subjects of one build share once all its files are read, and what they have to say of those files.
pub struct ReadBuild {
    pub modules: Arc<[Module]>,
    pub settings: Settings,
    /// The panes of the subjects that were made so far.
    pub panes: Vec<NamedPane>,
    /// What is wrong with the settings for this program, such as a name that no function has.
    pub settings_warnings: Vec<String>,
    /// Inputs that were read, and only then turned out to be of no use.
    pub faults: Vec<SourceFault>,
    /// What turned out to be wrong with a part of an input.
    pub warnings: Vec<SourceFault>,
}

/// Why one input, or a part of it, is of no use.
pub struct SourceFault {
    pub source: SourceId,
    pub fault: Fault,
}

impl ReadBuild {
    /// The subject of type `S`, if it stands before the caller in the list of subjects.
    pub fn subject<S: Subject>(&self) -> Option<Arc<S>> {
        let mut subjects = self.panes.iter().map(|named| named.pane.subject());
        subjects.find_map(|subject| subject.downcast().ok())
    }
}
