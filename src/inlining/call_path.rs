//! The name of a call within one build. A node may stand in many trees, so only its path from a root tells which is meant.

use super::model::InlineNodeId;
use crate::id::define_id;

define_id! {
    /// A function that has a tree, among those of all units.
    pub RootId
}

/// A function, or a call somewhere in its tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallPath {
    pub root: RootId,
    pub steps: Vec<CallPathStep>,
}

/// One call on a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallPathStep {
    /// Its number among its siblings, from 1, as in the id.
    pub number: u32,
    pub node: InlineNodeId,
}

impl CallPath {
    pub fn of_root(root: RootId) -> Self {
        CallPath {
            root,
            steps: Vec::new(),
        }
    }

    pub fn node(&self) -> Option<InlineNodeId> {
        self.steps.last().map(|step| step.node)
    }

    pub fn ancestor(&self, depth: usize) -> CallPath {
        CallPath {
            root: self.root,
            steps: self.steps[..depth].to_vec(),
        }
    }

    pub fn child(&self, step: CallPathStep) -> CallPath {
        CallPath {
            root: self.root,
            steps: [&self.steps[..], &[step]].concat(),
        }
    }

    /// The call or function that holds this call. A root is its own parent.
    pub fn parent(&self) -> CallPath {
        self.ancestor(self.steps.len().saturating_sub(1))
    }

    pub fn is_within(&self, other: &CallPath) -> bool {
        self.root == other.root && self.steps.starts_with(&other.steps)
    }
}
