//! The Causes view: causes ranked by bytes, each with the code to blame, and below that its contexts.

use std::sync::Arc;

use super::cause_groups::{self, CauseGroup, GroupLevel};
use super::commands::with_option_keys;
use super::context_text::{self, VerdictSign};
use super::{frame_text, links, summary};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::{Blame, Verdict};
use crate::memprof::matches::Matches;
use crate::memprof::profile::FrameId;
use crate::view::format::{counted, size};
use crate::view::{Column, Details, Kind, Table, Tone, Value, View};

const WHY_STALE_MATTERS: &str = "LLVM compares only the allocation's own frames with the IR, so it reports a match. \
But it cannot clone along a caller that it does not find.";

pub fn view(matches: &Arc<Matches>) -> View {
    let all_bytes = matches.total_bytes(matches.inputs.contexts.ids());
    let when_empty = if matches.has_ir() {
        "Every context is matched, and all its callers are where the profile saw them."
    } else {
        "No IR is loaded."
    };
    let table = Table::new(matches, cause_groups::by_cause(matches))
        .summary(summary::headline(matches))
        .when_empty(when_empty)
        .open_levels(1)
        .column(Column::sign(), |_, group| sign(group))
        .column(Column::size("bytes", "Bytes").bar(), |_, group| group.bytes)
        .column(
            Column::percent("percent", "Share").optional(),
            move |_, group| Value::share(group.bytes, all_bytes),
        )
        .column(
            Column::size("cold_bytes", "Cold").optional(),
            |matches, group| matches.cold_bytes(&group.contexts),
        )
        .column(
            Column::count("contexts", "Contexts").optional(),
            |_, group| group.contexts.len(),
        )
        .column(Column::new(Kind::Sentence, "message", "Cause"), message)
        .column(Column::data("cause"), |_, group| group.cause.code())
        .column(Column::data("matched"), |_, group| group.is_stale)
        .column(Column::data("remedy"), |_, group| group.cause.remedy())
        .children(|matches, group| group.subgroups(matches))
        .has_children(|_, group| group.level != GroupLevel::Context)
        .is_walked(|_, group| group.level == GroupLevel::Cause)
        .key(key)
        .link(|matches, group| Some(links::to_context(matches, only_context(group)?)))
        .function(|matches, group| Some(matches.frame_name(shared_frame(group)?).clone()))
        .position(|matches, group| frame_text::position(matches, shared_frame(group)?))
        .details(details);
    with_option_keys(table, matches).finish()
}

fn only_context(group: &CauseGroup) -> Option<ProfiledContextId> {
    match group.level {
        GroupLevel::Context => Some(group.contexts[0]),
        GroupLevel::Cause | GroupLevel::Culprit => None,
    }
}

/// The frame to blame, in a group whose contexts all blame one function.
fn shared_frame(group: &CauseGroup) -> Option<FrameId> {
    match group.level {
        GroupLevel::Cause => None,
        GroupLevel::Culprit | GroupLevel::Context => Some(group.frame),
    }
}

fn sign(group: &CauseGroup) -> Value {
    let verdict = if group.is_stale {
        Verdict::Stale(group.cause, group.frame)
    } else {
        Verdict::Unmatched(group.cause, group.frame)
    };
    let sign = VerdictSign::of(verdict);
    match group.level {
        GroupLevel::Cause => Value::toned(sign.mark, sign.tone),
        GroupLevel::Culprit | GroupLevel::Context => Value::toned("", sign.tone),
    }
}

fn label(matches: &Matches, group: &CauseGroup) -> String {
    let CauseGroup { cause, frame, .. } = *group;
    match group.level {
        GroupLevel::Cause if group.is_stale => {
            format!("matched, but in a caller: {}", cause.title())
        }
        GroupLevel::Cause => cause.title().into(),
        GroupLevel::Culprit => frame_text::problem(matches, Blame { cause, frame }),
        GroupLevel::Context => context_text::title(matches, group.contexts[0]),
    }
}

fn message(matches: &Matches, group: &CauseGroup) -> Value {
    let tone = match group.level {
        GroupLevel::Cause => Tone::Strong,
        GroupLevel::Culprit | GroupLevel::Context => Tone::Plain,
    };
    Value::toned(label(matches, group), tone)
}

fn key(matches: &Matches, group: &CauseGroup) -> String {
    match group.level {
        GroupLevel::Cause => group.cause_key(),
        GroupLevel::Culprit | GroupLevel::Context => label(matches, group),
    }
}

fn details(matches: &Matches, group: &CauseGroup) -> Details {
    if let Some(context) = only_context(group) {
        return context_text::details(matches, context);
    }
    let mut details = Details::titled(&label(matches, group));
    let bytes = size(group.bytes);
    let contexts = counted(group.contexts.len(), "context");
    let meaning = group.cause.meaning();
    details.say(Tone::Plain, format!("{bytes} in {contexts}. {meaning}"));
    if group.is_stale {
        details.say(Tone::Warning, WHY_STALE_MATTERS);
    }
    details.field("Remedy", group.cause.remedy());
    details
}
