//! The Cold view, and its lines on the Overview: the cold bytes that are profiled, matched and hinted, and what is lost
//! in between.

use std::sync::Arc;

use super::commands::with_option_keys;
use super::links::{self, COLD};
use super::{cause_groups, context_text, summary};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::funnel::{Funnel, LossGroup, Step, Witness};
use crate::memprof::matches::{Matches, PANE};
use crate::view::format::{counted, size};
use crate::view::{Column, Details, Fact, Finding, Kind, Line, Link, Table, Tone, Value, View};

const PREDICTED_NOTE: &str = "Some hints are only predicted from a DOT. Load the build's objects.";

/// A line of the funnel.
enum ColdRow {
    Total {
        step: Step,
        bytes: u64,
        is_exact: bool,
    },
    Loss(LossGroup),
    /// One of the contexts of a loss.
    Context(ProfiledContextId),
}

impl ColdRow {
    fn group(&self) -> Option<&LossGroup> {
        match self {
            ColdRow::Loss(group) => Some(group),
            ColdRow::Total { .. } | ColdRow::Context(_) => None,
        }
    }

    fn step(&self) -> Option<Step> {
        match self {
            ColdRow::Total { step, .. } => Some(*step),
            ColdRow::Loss(group) => Some(group.loss.step),
            ColdRow::Context(_) => None,
        }
    }

    fn is_exact(&self) -> bool {
        match self {
            ColdRow::Total { is_exact, .. } => *is_exact,
            ColdRow::Loss(group) => group.loss.is_certain(),
            ColdRow::Context(_) => true,
        }
    }

    /// `None` for a step of which nothing is known.
    fn bytes(&self, matches: &Matches) -> Option<u64> {
        match self {
            ColdRow::Total {
                bytes, is_exact, ..
            } => (*is_exact || *bytes > 0).then_some(*bytes),
            ColdRow::Loss(group) => Some(group.bytes),
            ColdRow::Context(context) => Some(matches.bytes(*context)),
        }
    }
}

pub fn view(matches: &Arc<Matches>) -> View {
    let funnel = Funnel::of(matches);
    let profiled = funnel.profiled_bytes;
    let caveat = matches
        .built_hints()
        .has_predictions
        .then_some(PREDICTED_NOTE);
    let table = Table::new(matches, rows(&funnel))
        .summary(sentence(matches, &funnel))
        .notes(Tone::Warning, caveat)
        .notes(Tone::Warning, summary::warnings(matches))
        .when_empty("No context of the profile is cold.")
        .column(Column::sign(), |_, row| sign(row))
        .column(Column::size("bytes", "Bytes").bar(), |matches, row| {
            row.bytes(matches)
        })
        .column(
            Column::percent("percent", "Share").optional(),
            move |matches, row| {
                row.bytes(matches)
                    .map(|bytes| Value::share(bytes, profiled))
            },
        )
        .column(
            Column::new(Kind::Sentence, "name", "Step, or cause of a loss"),
            name,
        )
        .column(Column::data("step"), |_, row| row.step().map(Step::word))
        .column(Column::data("cause"), |_, row| {
            row.group().map(|group| group.loss.cause.code)
        })
        .column(Column::data("exact"), |_, row| row.is_exact())
        .column(Column::data("remedy"), |_, row| {
            row.group().map(|group| group.loss.cause.remedy)
        })
        .children(|_, row| match row.group() {
            Some(group) => group
                .contexts
                .iter()
                .copied()
                .map(ColdRow::Context)
                .collect(),
            None => Vec::new(),
        })
        .has_children(|_, row| row.group().is_some())
        .is_walked(|_, _| false)
        .key(key)
        .link(link)
        .details(details);
    with_option_keys(table, matches).finish()
}

/// Each step, after the losses on the way to it.
fn rows(funnel: &Funnel) -> Vec<ColdRow> {
    let mut rows = Vec::new();
    if funnel.profiled_bytes == 0 {
        return rows;
    }
    for step in Step::ALL {
        let losses = funnel.losses.iter().filter(|group| group.loss.step == step);
        rows.extend(losses.cloned().map(ColdRow::Loss));
        rows.push(ColdRow::Total {
            step,
            bytes: funnel.bytes(step),
            is_exact: funnel.is_exact(step),
        });
    }
    rows
}

/// The funnel in one line, such as `Cold: 4 MiB profiled, 3 MiB matched, ≥ 1 MiB hinted`.
fn sentence(matches: &Matches, funnel: &Funnel) -> String {
    let steps = Step::ALL.map(|step| match (funnel.bytes(step), funnel.is_exact(step)) {
        (bytes, true) => format!("{} {}", size(bytes), step.word()),
        (0, false) => format!("{} unknown", step.word()),
        (bytes, false) => format!("≥ {} {}", size(bytes), step.word()),
    });
    let mut sentence = format!("Cold: {}", steps.join(", "));
    if matches.built_hints().has_predictions {
        sentence += " (predicted)";
    }
    sentence
}

/// The funnel's line, and one for each loss.
pub fn findings(matches: &Matches) -> Vec<Finding> {
    let funnel = Funnel::of(matches);
    if funnel.profiled_bytes == 0 {
        return Vec::new();
    }
    let tone = if funnel.losses.is_empty() {
        Tone::Good
    } else if funnel.losses.iter().any(|group| group.loss.is_certain()) {
        Tone::Warning
    } else {
        Tone::Plain
    };
    let link = Link::to_view(PANE, COLD);
    let mut findings = vec![Finding::new(tone, sentence(matches, &funnel), link)];
    for group in &funnel.losses {
        let text = format!(
            "Cold, {}: {} ({})",
            outcome(group),
            size(group.bytes),
            group.loss.cause.title
        );
        let link = explanation(group).unwrap_or_else(|| Link::to_row(PANE, COLD, group_key(group)));
        findings.push(Finding::new(Tone::Plain, text, link));
    }
    findings
}

/// The hinted bytes for the JSON, which are unknown unless every cold context's hint is known.
pub fn fact(matches: &Matches) -> Fact {
    let funnel = Funnel::of(matches);
    let is_known = funnel.is_exact(Step::Hinted) && !matches.built_hints().has_predictions;
    let bytes = is_known.then(|| funnel.bytes(Step::Hinted));
    ("hinted_cold_bytes", bytes.into())
}

fn outcome(group: &LossGroup) -> String {
    let doubt = if group.loss.is_certain() {
        ""
    } else {
        "perhaps "
    };
    format!("{doubt}not {}", group.loss.step.word())
}

/// Where more is said of a loss.
fn explanation(group: &LossGroup) -> Option<Link> {
    match &group.loss.witness {
        Witness::Verdict(cause) => {
            Some(cause_groups::link(*cause, group.loss.step == Step::Hinted))
        }
        Witness::Build(link) => Some(link.clone()),
        Witness::Nobody | Witness::Hinting => None,
    }
}

fn sign(row: &ColdRow) -> Value {
    match (row, row.is_exact()) {
        (ColdRow::Loss(_), true) => Value::toned("✗", Tone::Bad),
        (ColdRow::Loss(_), false) => Value::toned("?", Tone::Warning),
        (ColdRow::Total { bytes: 0, .. }, false) => Value::toned("?", Tone::Warning),
        (ColdRow::Total { .. }, false) => Value::toned("≥", Tone::Warning),
        (ColdRow::Total { .. }, true) | (ColdRow::Context(_), _) => Value::toned("", Tone::Plain),
    }
}

fn name(matches: &Matches, row: &ColdRow) -> Value {
    match row {
        ColdRow::Total { step, .. } => Value::toned(step.word(), Tone::Strong),
        ColdRow::Loss(group) => format!("{}: {}", outcome(group), group.loss.cause.title).into(),
        ColdRow::Context(context) => context_text::title(matches, *context).into(),
    }
}

fn group_key(group: &LossGroup) -> String {
    format!("{} {}", outcome(group), group.loss.cause.code)
}

fn key(matches: &Matches, row: &ColdRow) -> String {
    match row {
        ColdRow::Total { step, .. } => step.word().into(),
        ColdRow::Loss(group) => group_key(group),
        ColdRow::Context(context) => matches.profile_id(*context).to_string(),
    }
}

fn link(matches: &Matches, row: &ColdRow) -> Option<Link> {
    match row {
        ColdRow::Total { .. } => None,
        ColdRow::Loss(group) => {
            explanation(group).or_else(|| Some(links::to_context(matches, group.contexts[0])))
        }
        ColdRow::Context(context) => Some(links::to_context(matches, *context)),
    }
}

fn details(matches: &Matches, row: &ColdRow) -> Details {
    match row {
        ColdRow::Total { step, .. } => step_details(*step),
        ColdRow::Loss(group) => loss_details(matches, group),
        ColdRow::Context(context) => context_text::details(matches, *context),
    }
}

fn step_details(step: Step) -> Details {
    let mut details = Details::titled(step.word());
    let meaning = match step {
        Step::Profiled => "The bytes of all contexts that are cold by the present thresholds.",
        Step::Matched => "The cold bytes whose allocation LLVM finds in the code.",
        Step::Hinted => {
            "The cold bytes whose allocation gets the cold hint, at once or after cloning."
        }
    };
    details.say(Tone::Plain, meaning);
    details
}

fn loss_details(matches: &Matches, group: &LossGroup) -> Details {
    let cause = group.loss.cause;
    let mut details = Details::titled(cause.title);
    let bytes = size(group.bytes);
    let contexts = counted(group.contexts.len(), "context");
    details.say(
        Tone::Plain,
        format!("{bytes} in {contexts}. {}", cause.meaning),
    );
    details.field("Remedy", cause.remedy);
    let line = |&context: &ProfiledContextId| {
        Line::item(
            context_text::title(matches, context),
            size(matches.bytes(context)),
        )
        .link(links::to_context(matches, context))
    };
    details.list("Contexts", group.contexts.iter().map(line));
    details
}
