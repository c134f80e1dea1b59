//! The profile's frames as one module sees them, which salvage may have moved.

use rustc_hash::FxHashMap;

use super::profile::{FrameId, Profile, Site};
use crate::id::IdVec;

/// The site and the stack id by which each frame of the profile is matched in one module.
#[derive(Clone)]
pub struct ModuleFrames {
    sites: IdVec<FrameId, Site>,
    stack_ids: IdVec<FrameId, u64>,
}

impl ModuleFrames {
    /// The frames where the profile has them.
    pub fn unmoved(profile: &Profile) -> Self {
        let sites: IdVec<FrameId, Site> = profile.frames.iter().map(|frame| frame.site).collect();
        let stack_ids = sites.iter().map(|site| site.stack_id()).collect();
        ModuleFrames { sites, stack_ids }
    }

    /// A copy in which each site that is a key of `moves` is replaced by its value.
    pub fn moved(&self, moves: &FxHashMap<Site, Site>) -> Self {
        let mut frames = self.clone();
        for (frame, site) in self.sites.entries() {
            if let Some(&moved) = moves.get(site) {
                frames.sites[frame] = moved;
                frames.stack_ids[frame] = moved.stack_id();
            }
        }
        frames
    }

    pub fn site(&self, frame: FrameId) -> Site {
        self.sites[frame]
    }

    pub fn stack_id(&self, frame: FrameId) -> u64 {
        self.stack_ids[frame]
    }

    pub fn stack_ids(&self, frames: &[FrameId]) -> impl Iterator<Item = u64> {
        frames.iter().map(|&frame| self.stack_id(frame))
    }
}
