//! The contexts that have a problem, grouped by its cause and by the code to blame.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::links::CAUSES;
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::Cause;
use crate::memprof::matches::{Matches, PANE};
use crate::memprof::profile::{FrameId, Site};
use crate::view::Link;

/// How finely contexts are grouped.
#[derive(Clone, Copy, PartialEq)]
pub enum GroupLevel {
    Cause,
    /// By the call or the function that is to blame.
    Culprit,
    /// Each context is alone.
    Context,
}

/// Contexts that have the same cause.
pub struct CauseGroup {
    pub cause: Cause,
    /// LLVM counts these as matched.
    pub is_stale: bool,
    pub contexts: Vec<ProfiledContextId>,
    pub bytes: u64,
    /// The frame to blame in the first of the contexts.
    pub frame: FrameId,
    pub level: GroupLevel,
}

impl CauseGroup {
    /// The key of its cause's row in the Causes view.
    pub fn cause_key(&self) -> String {
        key(self.cause, self.is_stale)
    }

    pub fn link(&self) -> Link {
        link(self.cause, self.is_stale)
    }

    /// Its contexts, grouped one level more finely.
    pub fn subgroups(&self, matches: &Matches) -> Vec<CauseGroup> {
        let level = match self.level {
            GroupLevel::Cause => GroupLevel::Culprit,
            GroupLevel::Culprit => GroupLevel::Context,
            GroupLevel::Context => return Vec::new(),
        };
        group(matches, self.contexts.iter().copied(), level)
    }
}

fn key(cause: Cause, is_stale: bool) -> String {
    if is_stale {
        format!("stale {}", cause.code())
    } else {
        cause.code().into()
    }
}

/// The link to a cause's row in the Causes view.
pub fn link(cause: Cause, is_stale: bool) -> Link {
    Link::to_row(PANE, CAUSES, key(cause, is_stale))
}

/// One group for each cause, the largest first. Stale contexts and unmatched ones are kept apart.
pub fn by_cause(matches: &Matches) -> Vec<CauseGroup> {
    group(matches, matches.inputs.contexts.ids(), GroupLevel::Cause)
}

/// What the contexts of a group share besides their cause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SharedPart {
    Nothing,
    Call(Site),
    Function { guid: u64 },
    Context(ProfiledContextId),
}

fn group(
    matches: &Matches,
    contexts: impl Iterator<Item = ProfiledContextId>,
    level: GroupLevel,
) -> Vec<CauseGroup> {
    let mut groups = BTreeMap::new();
    for context in contexts {
        let Some(blame) = matches.verdict(context).blame() else {
            continue;
        };
        let is_stale = matches.is_matched(context);
        let site = matches.site(blame.frame);
        let shared = match level {
            GroupLevel::Cause => SharedPart::Nothing,
            GroupLevel::Culprit if is_about_one_call(blame.cause) => SharedPart::Call(site),
            GroupLevel::Culprit => SharedPart::Function { guid: site.guid },
            GroupLevel::Context => SharedPart::Context(context),
        };
        let key = (is_stale, blame.cause, shared);
        let group = groups.entry(key).or_insert(CauseGroup {
            cause: blame.cause,
            is_stale,
            contexts: Vec::new(),
            bytes: 0,
            frame: blame.frame,
            level,
        });
        group.contexts.push(context);
        group.bytes = group.bytes.saturating_add(matches.bytes(context));
    }
    let mut groups: Vec<CauseGroup> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.bytes));
    groups
}

fn is_about_one_call(cause: Cause) -> bool {
    matches!(
        cause,
        Cause::NotAllocation | Cause::LineDrift | Cause::ColumnDrift | Cause::CallGone
    )
}
