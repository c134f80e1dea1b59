//! Causes ranked by bytes: each with the places to blame, and below those their contexts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{COMMANDS, Matches, contexts, stack, summary};
use crate::id::Id;
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::{Cause, Verdict};
use crate::memprof::profile::FrameId;
use crate::view::format::{counted, size};
use crate::view::{Column, Details, Kind, Link, Table, Tone, Value, View};

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Cause,
    Place,
    Context,
}

pub struct Group {
    pub cause: Cause,
    /// LLVM counts these as matched.
    pub is_stale: bool,
    pub contexts: Vec<ProfiledContextId>,
    pub bytes: u64,
    frame: FrameId,
    level: Level,
}

impl Group {
    fn key(&self) -> String {
        format!(
            "{}{}",
            if self.is_stale { "stale " } else { "" },
            self.cause.code()
        )
    }

    pub fn link(&self) -> Link {
        Link::to_row(crate::memprof::PANE, "causes", self.key())
    }

    fn label(&self, matches: &Matches) -> String {
        match self.level {
            Level::Cause if self.is_stale => {
                format!("matched, but in a caller: {}", self.cause.title())
            }
            Level::Cause => self.cause.title().into(),
            Level::Place => stack::complaint(matches, self.cause, self.frame),
            Level::Context => contexts::title(matches, self.contexts[0]),
        }
    }
}

fn split(
    matches: &Matches,
    contexts: impl Iterator<Item = ProfiledContextId>,
    level: Level,
) -> Vec<Group> {
    let mut groups = BTreeMap::new();
    for context in contexts {
        let Some((cause, frame)) = matches.explanation().verdicts[context].blame() else {
            continue;
        };
        let (is_stale, site) = (
            matches.is_matched(context),
            matches.inputs.profile.frame(frame).site,
        );
        let is_about_call =
            cause == Cause::NotAllocation || (cause.is_staleness() && cause != Cause::Renamed);
        let part = match level {
            Level::Cause => (0, 0, 0),
            Level::Place if is_about_call => (site.guid, site.offset, site.column),
            Level::Place => (site.guid, 0, 0),
            Level::Context => (context.index() as u64, 0, 0),
        };
        let group = groups.entry((is_stale, cause, part)).or_insert(Group {
            cause,
            is_stale,
            contexts: Vec::new(),
            bytes: 0,
            frame,
            level,
        });
        group.contexts.push(context);
        group.bytes = group.bytes.saturating_add(matches.bytes_of([context]));
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.bytes));
    groups
}

pub fn groups(matches: &Matches) -> Vec<Group> {
    split(matches, matches.inputs.contexts.ids(), Level::Cause)
}

pub fn view(matches: &Arc<Matches>) -> View {
    let all = matches.bytes_of(matches.inputs.contexts.ids());
    let only = |group: &Group| (group.level == Level::Context).then(|| group.contexts[0]);
    Table::new(matches, groups(matches))
        .summary(summary::headline(matches))
        .when_empty(if matches.has_ir() { "Every context is matched, and all its callers are where the profile saw them." } else { "No IR is loaded." })
        .open_levels(1)
        .column(Column::sign(), |_, group| {
            let verdict = if group.is_stale { Verdict::Stale } else { Verdict::Unmatched };
            let (mark, tone) = contexts::mark(verdict(group.cause, group.frame));
            Value::toned(if group.level == Level::Cause { mark } else { "" }, tone)
        })
        .column(Column::size("bytes", "Bytes").bar(), |_, group| group.bytes)
        .column(Column::percent("percent", "Share").optional(), move |_, group| Value::share(group.bytes, all))
        .column(Column::size("cold_bytes", "Cold").optional(), |matches, group| {
            matches.cold_bytes_of(group.contexts.iter().copied())
        })
        .column(Column::count("contexts", "Contexts").optional(), |_, group| group.contexts.len())
        .column(Column::new(Kind::Sentence, "message", "Cause"), |matches, group| {
            Value::toned(group.label(matches), if group.level == Level::Cause { Tone::Strong } else { Tone::Plain })
        })
        .column(Column::data("cause"), |_, group| group.cause.code())
        .column(Column::data("matched"), |_, group| group.is_stale)
        .column(Column::data("remedy"), |_, group| group.cause.remedy())
        .old_commands(COMMANDS)
        .children(|matches, group| match group.level {
            Level::Cause => split(matches, group.contexts.iter().copied(), Level::Place),
            Level::Place => split(matches, group.contexts.iter().copied(), Level::Context),
            Level::Context => Vec::new(),
        })
        .has_children(|_, group| group.level != Level::Context)
        .is_walked(|_, group| group.level == Level::Cause)
        .key(|matches, group| if group.level == Level::Cause { group.key() } else { group.label(matches) })
        .link(move |matches, group| Some(contexts::link(matches, only(group)?)))
        .function(|matches, group| Some(matches.frame_name(group.frame).0.clone()).filter(|_| group.level != Level::Cause))
        .position(|matches, group| stack::position(matches, group.frame).filter(|_| group.level != Level::Cause))
        .details(move |matches, group| {
            if let Some(context) = only(group) {
                return contexts::details(matches, context);
            }
            let mut details = Details::titled(&group.label(matches));
            details.say(Tone::Plain, format!("{} in {}. {}", size(group.bytes), counted(group.contexts.len(), "context"), group.cause.meaning()));
            if group.is_stale {
                details.say(Tone::Warning, "LLVM compares only the allocation's own frames with the IR, so it reports a match. But it cannot clone along a caller that it does not find.");
            }
            details.field("Remedy", group.cause.remedy());
            details
        })
        .finish()
}
