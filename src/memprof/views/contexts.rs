//! The Contexts view: allocation contexts by bytes. The Plot view shows the same table below its figure.

use std::sync::Arc;

use super::commands::with_option_keys;
use super::context_text::{self, VerdictSign, allocating_frame, allocating_function};
use super::{frame_text, summary};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::{Verdict, Whereabouts};
use crate::memprof::funnel;
use crate::memprof::matches::Matches;
use crate::symbols::Name;
use crate::view::{Column, Compared, InSentence, Kind, Link, Need, Table, Tone, Value, View};

/// How many of the largest contexts decide whether the column of callers is needed: about what is seen at first.
const SAMPLED_CONTEXTS: usize = 10;

/// A table with a row for each context.
type ContextsTable = Table<Matches, ProfiledContextId>;

/// What the table shows of a context besides its bytes and names.
#[derive(Clone, Copy, PartialEq)]
pub enum ContextColumns {
    Problem,
    LifetimeAndDensity,
}

pub fn view(matches: &Arc<Matches>) -> View {
    table(matches, ContextColumns::Problem).finish()
}

pub fn table(matches: &Arc<Matches>, shown: ContextColumns) -> ContextsTable {
    matches.built_hints();
    let mut table = Table::new(matches, matches.inputs.contexts.ids())
        .summary(summary::headline(matches))
        .notes(Tone::Warning, summary::notes(matches))
        .when_empty("The profile has no allocation contexts.")
        .key(|matches, &context| matches.profile_id(context).to_string())
        .pairing_key(|matches, &context| context_text::pairing_key(matches, context))
        .function(|matches, &context| likely_new_name(matches, context))
        .position(|matches, &context| {
            frame_text::position(matches, allocating_frame(matches, context))
        })
        .link(|matches, &context| Some(Link::Context(matches.profile_id(context))))
        .details(|matches, &context| context_text::details(matches, context))
        .column(Column::sign().compared(Compared::AsVerdict), sign)
        .column(Column::data("id").searched(), id_after_salvage)
        .column(
            Column::data("profile_id").searched(),
            |matches, &context| Value::Id(matches.profile_id(context)),
        );
    table = with_counter_columns(table, shown);
    table = with_text_columns(table, matches, shown);
    table = with_verdict_data(table);
    with_option_keys(
        table.column(Column::only_filtered("stack"), own_functions),
        matches,
    )
}

fn with_counter_columns(table: ContextsTable, shown: ContextColumns) -> ContextsTable {
    let mean = |kind, key, title| {
        Column::new(kind, key, title)
            .compared(Compared::Not)
            .hidden_if(shown != ContextColumns::LifetimeAndDensity)
    };
    let temperature = Column::text("temperature", "Temp.")
        .compared(Compared::AsVerdict)
        .filtered();
    table
        .column(Column::size("bytes", "Bytes").bar(), |matches, &context| {
            matches.bytes(context)
        })
        .column(temperature, |matches, &context| {
            matches.temperature(context)
        })
        .column(Column::data("count"), |matches, &context| {
            matches.counters(context).count
        })
        .column(
            mean(Kind::Seconds, "lifetime", "Lifetime"),
            |matches, &context| matches.counters(context).lifetime_seconds(),
        )
        .column(
            mean(Kind::Real, "density", "Density"),
            |matches, &context| f64::from(matches.counters(context).density()),
        )
}

fn with_text_columns(
    table: ContextsTable,
    matches: &Matches,
    shown: ContextColumns,
) -> ContextsTable {
    let problem_column = Column::text("problem", "Problem").for_people().filtered();
    let mut caller = Column::text("caller", "Called from")
        .in_sentence(InSentence::Titled)
        .for_people();
    caller.need = need_for_callers(matches);
    table
        .column(Column::symbol("Allocated in"), label)
        .column(problem_column, move |matches, &context| match shown {
            ContextColumns::Problem => problem(matches, context),
            ContextColumns::LifetimeAndDensity => Value::Unknown,
        })
        .column(caller, |matches, &context| {
            context_text::caller(matches, context).map(Name::brief)
        })
}

/// Adds the columns that give programs the verdict.
fn with_verdict_data(table: ContextsTable) -> ContextsTable {
    let verdict = |key| Column::data(key).compared(Compared::AsVerdict);
    table
        .column(verdict("matched"), |matches, &context| {
            matches.has_ir().then(|| matches.is_matched(context))
        })
        .column(verdict("cause").filtered(), cause_of_miss)
        .column(verdict("stale").filtered(), cause_of_staleness)
        .column(Column::data("message"), message)
        .column(Column::data("hinted").appended(), is_hinted)
        .column(
            Column::data("hint_cause").appended(),
            |matches, &context| funnel::loss(matches, context).map(|loss| loss.cause.code),
        )
}

/// How much the column of callers is needed. Where one function allocates most of the largest contexts, only their
/// callers tell the rows apart.
fn need_for_callers(matches: &Matches) -> Need {
    let largest: Vec<&Name> = matches
        .inputs
        .contexts
        .ids()
        .take(SAMPLED_CONTEXTS)
        .map(|context| allocating_function(matches, context))
        .collect();
    for name in &largest {
        let count = largest.iter().filter(|&other| other == name).count();
        if count > 1 && count * 2 > largest.len() {
            return Need::IfRoom;
        }
    }
    Need::Optional
}

fn sign(matches: &Matches, &context: &ProfiledContextId) -> Value {
    let sign = VerdictSign::of(matches.verdict(context));
    Value::toned(sign.mark, sign.tone)
}

fn id_after_salvage(matches: &Matches, &context: &ProfiledContextId) -> Value {
    match matches.calls_matching(context).first() {
        Some(&at) => Value::Id(matches.matched_context(at).full_stack_id),
        None => Value::Id(matches.profile_id(context)),
    }
}

/// The likely new name of the allocating function, where the old one is only a GUID, which says nothing.
fn likely_new_name(matches: &Matches, context: ProfiledContextId) -> Option<Name> {
    let frame = allocating_frame(matches, context);
    let Whereabouts::Renamed(new) = matches.explanation().whereabouts(frame) else {
        return None;
    };
    if matches
        .inputs
        .known_name(matches.site(frame).guid)
        .is_some()
    {
        return None;
    }
    Some(matches.inputs.name_or_guid(new))
}

fn label(matches: &Matches, &context: &ProfiledContextId) -> Name {
    let name = allocating_function(matches, context);
    match likely_new_name(matches, context) {
        Some(new) => Name::shown_as(name.symbol(), &format!("{} (by its old name)", new.brief())),
        None => name.clone(),
    }
}

fn problem(matches: &Matches, context: ProfiledContextId) -> Value {
    if let Some(loss) = context_text::lost_hint(matches, context) {
        return Value::toned(loss.cause.title, Tone::Warning);
    }
    let verdict = matches.verdict(context);
    match verdict {
        Verdict::Stale(..) => Value::toned("caller gone", Tone::Warning),
        Verdict::Unmatched(cause, _) => Value::toned(cause.title(), VerdictSign::of(verdict).tone),
        Verdict::Untried | Verdict::Matched => Value::Unknown,
    }
}

/// Whether a cold context gets its hint, if that is known.
fn is_hinted(matches: &Matches, &context: &ProfiledContextId) -> Option<bool> {
    match funnel::loss(matches, context) {
        Some(loss) => loss.is_certain().then_some(false),
        None => matches.is_cold(context).then_some(true),
    }
}

fn cause_of_miss(matches: &Matches, &context: &ProfiledContextId) -> Option<&'static str> {
    match matches.verdict(context) {
        Verdict::Unmatched(cause, _) => Some(cause.code()),
        _ => None,
    }
}

fn cause_of_staleness(matches: &Matches, &context: &ProfiledContextId) -> Option<&'static str> {
    match matches.verdict(context) {
        Verdict::Stale(cause, _) => Some(cause.code()),
        _ => None,
    }
}

fn message(matches: &Matches, &context: &ProfiledContextId) -> Option<String> {
    let blame = matches.verdict(context).blame()?;
    let problem = frame_text::problem(matches, blame);
    let advice = frame_text::advice(matches, blame);
    Some(format!("{problem}. {} {}", advice.meaning, advice.remedy))
}

fn own_functions(matches: &Matches, &context: &ProfiledContextId) -> Value {
    context_text::own_frames(matches, context)
        .map(|frame| matches.frame_name(frame).clone())
        .collect()
}
