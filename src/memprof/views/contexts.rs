//! Allocation contexts by bytes, as a list and as a plot.

use std::sync::Arc;

use super::{COMMANDS, Matches, stack, summary};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::{Cause, Verdict, Whereabouts};
use crate::memprof::options::Temperature;
use crate::memprof::profile::{FrameId, StackId};
use crate::symbols::{Name, PairingKey};
use crate::view::figure::{Axis, Figure, Plot, Point};
use crate::view::format::{counted, real, seconds, size};
use crate::view::{Column, Compared, Details, Kind, Line, Link, Need, Table, Tone, Value, View};

fn frames(matches: &Matches, context: ProfiledContextId) -> &[FrameId] {
    matches
        .inputs
        .profile
        .stack(matches.inputs.contexts[context].stack)
}

fn own_frames(matches: &Matches, context: ProfiledContextId) -> impl Iterator<Item = FrameId> {
    frames(matches, context)
        .iter()
        .copied()
        .filter(|&frame| !matches.frame_name(frame).1)
}

fn allocating_frame(matches: &Matches, context: ProfiledContextId) -> FrameId {
    own_frames(matches, context)
        .next()
        .unwrap_or(frames(matches, context)[0])
}

/// The innermost function outside the C++ library.
pub fn allocator(matches: &Matches, context: ProfiledContextId) -> &Name {
    &matches.frame_name(allocating_frame(matches, context)).0
}

pub fn caller(matches: &Matches, context: ProfiledContextId) -> Option<&Name> {
    own_frames(matches, context)
        .map(|frame| &matches.frame_name(frame).0)
        .find(|&name| name != allocator(matches, context))
}

/// `make_buffer ‹ load_archive`, for rows that stand for a context in other views.
pub fn title(matches: &Matches, context: ProfiledContextId) -> String {
    let names = [Some(allocator(matches, context)), caller(matches, context)];
    names
        .into_iter()
        .flatten()
        .map(Name::brief)
        .collect::<Vec<_>>()
        .join(" ‹ ")
}

pub fn link(matches: &Matches, context: ProfiledContextId) -> Link {
    Link::to_row(
        crate::memprof::PANE,
        "contexts",
        matches.inputs.contexts[context].full_stack_id,
    )
}

fn verdict(matches: &Matches, context: ProfiledContextId) -> Verdict {
    matches.explanation().verdicts[context]
}

pub fn mark(verdict: Verdict) -> (&'static str, Tone) {
    match verdict {
        Verdict::Untried => ("", Tone::Plain),
        Verdict::Matched => ("✓", Tone::Good),
        Verdict::Stale(..) => ("!", Tone::Warning),
        Verdict::Unmatched(Cause::NotAllocation, _) => ("-", Tone::Faint),
        Verdict::Unmatched(Cause::OtherModule, _) => ("·", Tone::Faint),
        Verdict::Unmatched(..) => ("✗", Tone::Bad),
    }
}

pub fn pairing_key(matches: &Matches, context: ProfiledContextId) -> PairingKey {
    lineage_of_stack(matches, matches.inputs.contexts[context].stack)
}

/// Its functions alone, since a new profile has other offsets wherever lines were added.
pub fn lineage_of_stack(matches: &Matches, stack: StackId) -> PairingKey {
    let sites = || matches.inputs.profile.sites(stack);
    PairingKey {
        name: sites().map(|site| format!("{:x} ", site.guid)).collect(),
        exact: sites().map(|site| site.to_string()).collect(),
        path: String::new(),
        order: sites()
            .flat_map(|site| [site.offset, site.column])
            .collect(),
    }
}

/// A bare GUID says nothing, so a likely new name stands in for it.
fn new_name(matches: &Matches, context: ProfiledContextId) -> Option<Name> {
    let frame = allocating_frame(matches, context);
    match matches.explanation().whereabouts(frame) {
        Whereabouts::Renamed(new)
            if matches
                .inputs
                .known_name(matches.inputs.profile.frame(frame).site.guid)
                .is_none() =>
        {
            Some(matches.inputs.name_or_guid(new))
        }
        _ => None,
    }
}

fn label(matches: &Matches, context: ProfiledContextId) -> Name {
    let name = allocator(matches, context);
    let renamed =
        |new: Name| Name::shown_as(name.symbol(), &format!("{} (by its old name)", new.brief()));
    new_name(matches, context).map_or_else(|| name.clone(), renamed)
}

fn table(matches: &Arc<Matches>, shows_counters: bool) -> Table<Matches, ProfiledContextId> {
    let counters =
        |matches: &Matches, context: ProfiledContextId| matches.inputs.contexts[context].counters;
    // Where one function allocates most of the largest, only their callers tell the rows apart.
    let largest: Vec<_> = matches
        .inputs
        .contexts
        .ids()
        .take(10)
        .map(|context| allocator(matches, context))
        .collect();
    let is_repeated = |name: &&Name| {
        largest.iter().filter(|other| *other == name).count() * 2 > largest.len().max(2)
    };
    let need = if largest.iter().any(is_repeated) {
        Need::IfRoom
    } else {
        Need::Optional
    };
    Table::new(matches, matches.inputs.contexts.ids())
        .summary(summary::headline(matches))
        .notes(Tone::Warning, summary::notes(matches))
        .when_empty("The profile has no allocation contexts.")
        .column(
            Column::sign().compared(Compared::AsVerdict),
            |matches, &context| {
                let (mark, tone) = mark(verdict(matches, context));
                Value::toned(mark, tone)
            },
        )
        .column(Column::data("id").searched(), |matches, &context| {
            Value::Id(matches.memberships(context).next().map_or(
                matches.inputs.contexts[context].full_stack_id,
                |(_, member)| member.id,
            ))
        })
        .column(
            Column::data("profile_id").searched(),
            |matches, &context| Value::Id(matches.inputs.contexts[context].full_stack_id),
        )
        .column(Column::size("bytes", "Bytes").bar(), |matches, &context| {
            matches.bytes_of([context])
        })
        .column(
            Column::text("temperature", "Temp.")
                .compared(Compared::AsVerdict)
                .filtered(),
            |matches, &context| matches.temperature(context),
        )
        .column(Column::data("count"), move |matches, &context| {
            counters(matches, context).count
        })
        .column(
            Column::new(Kind::Seconds, "lifetime", "Lifetime")
                .compared(Compared::Not)
                .hidden_if(!shows_counters),
            move |matches, &context| f64::from(counters(matches, context).lifetime_ms()) / 1e3,
        )
        .column(
            Column::new(Kind::Real, "density", "Density")
                .compared(Compared::Not)
                .hidden_if(!shows_counters),
            move |matches, &context| f64::from(counters(matches, context).density()),
        )
        .column(Column::symbol("Allocated in"), |matches, &context| {
            label(matches, context)
        })
        .column(
            Column::text("problem", "Problem").for_people().filtered(),
            move |matches, &context| match verdict(matches, context) {
                _ if shows_counters => Value::Unknown,
                Verdict::Stale(..) => Value::toned("caller gone", Tone::Warning),
                missed @ Verdict::Unmatched(cause, _) => {
                    Value::toned(cause.title(), mark(missed).1)
                }
                _ => Value::Unknown,
            },
        )
        .column(
            Column {
                need,
                ..Column::text("caller", "Called from")
                    .in_sentence(crate::view::InSentence::Titled)
                    .for_people()
            },
            |matches, &context| caller(matches, context).map(Name::brief),
        )
        .column(
            Column::data("matched").compared(Compared::AsVerdict),
            |matches, &context| matches.has_ir().then(|| matches.is_matched(context)),
        )
        .column(
            Column::data("cause")
                .compared(Compared::AsVerdict)
                .filtered(),
            |matches, &context| {
                verdict(matches, context)
                    .blame()
                    .filter(|_| !matches.is_matched(context))
                    .map(|(cause, _)| cause.code())
            },
        )
        .column(
            Column::data("stale")
                .compared(Compared::AsVerdict)
                .filtered(),
            |matches, &context| {
                verdict(matches, context)
                    .blame()
                    .filter(|_| matches.is_matched(context))
                    .map(|(cause, _)| cause.code())
            },
        )
        .column(Column::data("message"), |matches, &context| {
            verdict(matches, context).blame().map(|(cause, frame)| {
                format!(
                    "{}. {} {}",
                    stack::complaint(matches, cause, frame),
                    cause.meaning(),
                    cause.remedy()
                )
            })
        })
        .column(Column::only_filtered("stack"), |matches, &context| {
            Value::from_iter(
                own_frames(matches, context).map(|frame| matches.frame_name(frame).0.clone()),
            )
        })
        .old_commands(COMMANDS)
        .key(|matches, &context| matches.inputs.contexts[context].full_stack_id.to_string())
        .pairing_key(|matches, &context| pairing_key(matches, context))
        .function(|matches, &context| new_name(matches, context))
        .position(|matches, &context| stack::position(matches, allocating_frame(matches, context)))
        .link(|matches, &context| {
            Some(Link::Context(
                matches.inputs.contexts[context].full_stack_id,
            ))
        })
        .details(|matches, &context| details(matches, context))
}

pub fn list(matches: &Arc<Matches>) -> View {
    table(matches, false).finish()
}

pub fn plot(matches: &Arc<Matches>) -> View {
    let options = matches.options;
    let point = |context: ProfiledContextId| {
        let (counters, temperature) = (
            matches.inputs.contexts[context].counters,
            matches.temperature(context),
        );
        let glyph = ['*', 'o', '^'][temperature as usize];
        Point {
            x: f64::from(counters.lifetime_ms()) / 1e3,
            y: counters.density().into(),
            glyph,
            tone: temperature.tone(),
        }
    };
    let hot = options.use_hot_hints.then(|| {
        (
            f64::from(options.hot_density),
            format!("hot > {}", options.hot_density),
        )
    });
    let densities = [(
        f64::from(options.cold_density),
        format!("cold < {}", options.cold_density),
    )]
    .into_iter()
    .chain(hot)
    .collect();
    let plot = Plot {
        title: "Accesses per byte and second, by lifetime:  * cold  o notcold  ^ hot".into(),
        x: Axis {
            key: "lifetime",
            unit: " s",
            rules: vec![(
                options.cold_lifetime.into(),
                format!("cold ≥ {} s", options.cold_lifetime),
            )],
        },
        y: Axis {
            key: "density",
            unit: "",
            rules: densities,
        },
        // The largest come last, and so stay on top.
        points: matches.inputs.contexts.ids().rev().map(point).collect(),
    };
    table(matches, true).figure(Figure::Plot(plot)).finish()
}

pub fn details(matches: &Matches, context: ProfiledContextId) -> Details {
    let (known, verdict) = (&matches.inputs.contexts[context], verdict(matches, context));
    let mut details = Details::titled(allocator(matches, context).readable());
    let (mark, tone) = mark(verdict);
    if let Some((cause, frame)) = verdict.blame() {
        let lead = if matches.is_matched(context) {
            "LLVM calls it matched, but"
        } else {
            "Not matched:"
        };
        details.push(
            Line::new(
                format!("{lead} {}.", stack::complaint(matches, cause, frame)),
                tone,
            )
            .lead(format!("{mark} "), tone),
        );
    }
    let temperature = matches.temperature(context);
    let (lifetime, density) = (
        seconds(f64::from(known.counters.lifetime_ms()) / 1e3),
        real(known.counters.density().into()),
    );
    let allocations = counted(known.counters.count, "allocation");
    let lives = if known.counters.count == 0 {
        String::new()
    } else {
        format!("; lifetime {lifetime}, density {density}")
    };
    details.say(
        if temperature == Temperature::NotCold {
            Tone::Plain
        } else {
            temperature.tone()
        },
        format!(
            "{}: {} in {allocations}{lives}",
            temperature.word(),
            size(known.counters.bytes)
        ),
    );
    details.lines.extend(
        frames(matches, context)
            .iter()
            .map(|&frame| stack::line(matches, frame)),
    );
    if let Some((cause, _)) = verdict.blame() {
        details.heading("Why");
        details.say(Tone::Plain, cause.meaning());
        details.say(Tone::Plain, cause.remedy());
    }
    let hints: Vec<_> = matches
        .memberships(context)
        .map(|(call, member)| super::calls::fate_line(matches, call, member))
        .collect();
    details.list("Hinted at", hints.into_iter());
    details.heading("Context id");
    details.say(Tone::Plain, known.full_stack_id.to_string());
    details.field_if(
        "Salvaged to",
        matches
            .memberships(context)
            .map(|(_, member)| member.id)
            .find(|&id| id != known.full_stack_id),
    );
    details
}
