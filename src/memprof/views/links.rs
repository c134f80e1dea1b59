//! The names of the views that others lead to, and the links to their rows.

use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::matches::{Matches, PANE};
use crate::view::Link;

pub const CONTEXTS: &str = "contexts";
pub const CAUSES: &str = "causes";
pub const COLD: &str = "cold";
pub const ALLOCATIONS: &str = "allocations";
pub const SITES: &str = "sites";
pub const PLOT: &str = "plot";

/// The link to a context's row, whose key is the context's id in the profile.
pub fn to_context(matches: &Matches, context: ProfiledContextId) -> Link {
    Link::to_row(PANE, CONTEXTS, matches.profile_id(context))
}
