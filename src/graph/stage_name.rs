//! The names of the stages at which LLVM exports its graph.

use std::fmt;

/// The point in LLVM's work at which a graph was taken.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum StageName {
    PreStackUpdate,
    BeforeStackFixup,
    PostStackUpdate,
    #[default]
    PostBuild,
    Cloned,
    AfterMerge,
    CloneFuncAssign,
    /// The graph that passlens makes from a profile alone. LLVM has no such stage.
    Profile,
    /// The title of a DOT that names no known stage.
    Other(String),
}

/// LLVM's stages, in the order that it goes through them.
const LLVM_STAGES: [StageName; 7] = [
    StageName::PreStackUpdate,
    StageName::BeforeStackFixup,
    StageName::PostStackUpdate,
    StageName::PostBuild,
    StageName::Cloned,
    StageName::AfterMerge,
    StageName::CloneFuncAssign,
];

impl StageName {
    pub fn parse(text: &str) -> Self {
        let mut known = LLVM_STAGES.into_iter().chain([StageName::Profile]);
        known
            .find(|name| name.as_str() == text)
            .unwrap_or_else(|| StageName::Other(text.into()))
    }

    pub fn as_str(&self) -> &str {
        match self {
            StageName::PreStackUpdate => "prestackupdate",
            StageName::BeforeStackFixup => "beforestackfixup",
            StageName::PostStackUpdate => "poststackupdate",
            StageName::PostBuild => "postbuild",
            StageName::Cloned => "cloned",
            StageName::AfterMerge => "aftermerge",
            StageName::CloneFuncAssign => "clonefuncassign",
            StageName::Profile => "profile",
            StageName::Other(text) => text,
        }
    }

    /// Its position among LLVM's stages, if it is one of them.
    pub fn llvm_order(&self) -> Option<usize> {
        LLVM_STAGES.iter().position(|name| name == self)
    }

    /// Whether it comes before `postbuild`, so that it is not yet settled which nodes have a call.
    pub fn is_early(&self) -> bool {
        matches!(
            self,
            StageName::PreStackUpdate | StageName::BeforeStackFixup | StageName::PostStackUpdate
        )
    }
}

impl fmt::Display for StageName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
