//! Where a frame of the profile is in today's code.

use super::cause::Cause;
use crate::memprof::profile::Site;

/// The result of looking for a frame of the profile in the loaded code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    Found,
    /// Salvage moved it here, so LLVM finds it.
    Salvaged(Site),
    /// The call is likely here now.
    Moved(Site),
    /// The function is there and the call is not.
    Gone,
    /// The function likely has this GUID now.
    Renamed(u64),
    /// In none of the loaded modules.
    Outside,
    /// It cannot be looked for.
    Unusable(Cause),
}

impl Whereabouts {
    /// The profile's site as it would be today.
    pub fn site(self, profiled: Site) -> Option<Site> {
        match self {
            Whereabouts::Found => Some(profiled),
            Whereabouts::Salvaged(site) | Whereabouts::Moved(site) => Some(site),
            Whereabouts::Renamed(guid) => Some(Site { guid, ..profiled }),
            _ => None,
        }
    }

    /// Why LLVM does not find the profile's site, if it does not.
    pub fn cause(self, profiled: Site) -> Option<Cause> {
        match self {
            Whereabouts::Found | Whereabouts::Salvaged(_) => None,
            Whereabouts::Moved(to) if to.offset == profiled.offset => Some(Cause::ColumnDrift),
            Whereabouts::Moved(_) => Some(Cause::LineDrift),
            Whereabouts::Gone => Some(Cause::CallGone),
            Whereabouts::Renamed(_) => Some(Cause::Renamed),
            Whereabouts::Outside => Some(Cause::OtherModule),
            Whereabouts::Unusable(cause) => Some(cause),
        }
    }
}
