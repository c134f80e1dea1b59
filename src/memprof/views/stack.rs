//! A context's call stack, frame by frame, against today's code.

use std::sync::Arc;

use super::{Matches, contexts};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::{Cause, Whereabouts};
use crate::memprof::profile::{FrameId, Site};
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Column, Compared, Kind, Line, Table, Tone, Value, View};

/// Nearly every context starts in `std::allocator`; people know it by the first frame of their own.
pub fn is_library(symbol: &str) -> bool {
    let Some(name) = symbol.strip_prefix("_Z") else {
        return false;
    };
    let name = name.trim_start_matches(['Z', 'N', 'K']);
    ["St", "Sa", "Ss", "Sb", "9__gnu_cxx", "nw", "na"]
        .iter()
        .any(|scope| name.starts_with(scope))
}

pub fn position(matches: &Matches, frame: FrameId) -> Option<Position> {
    let (explanation, profiled) = (
        matches.explanation(),
        matches.inputs.profile.frame(frame).site,
    );
    let site = explanation
        .whereabouts(frame)
        .site(profiled)
        .unwrap_or(profiled);
    let call = explanation
        .code
        .places_at(site)
        .first()
        .map(|place| place.position.clone());
    call.or_else(|| explanation.code.functions.get(&site.guid)?.position.clone())
}

fn movement(from: Site, to: Site) -> String {
    match to.offset.abs_diff(from.offset) {
        _ if from.lacks_line() => format!("to {to}"),
        0 => format!("to column {}", to.column),
        lines => format!(
            "{} {}",
            counted(lines, "line"),
            if to.offset > from.offset {
                "down"
            } else {
                "up"
            }
        ),
    }
}

pub struct State {
    /// Part of the command-line contract.
    pub code: &'static str,
    pub mark: &'static str,
    pub tone: Tone,
    pub words: String,
}

pub fn state(matches: &Matches, frame: FrameId) -> State {
    let site = matches.inputs.profile.frame(frame).site;
    let (code, mark, tone, words) = match matches.explanation().whereabouts(frame) {
        Whereabouts::Found => (
            "found",
            "✓",
            Tone::Good,
            position(matches, frame)
                .map(|at| at.brief())
                .unwrap_or_default(),
        ),
        Whereabouts::Salvaged(to) => (
            "salvaged",
            "✓",
            Tone::Good,
            format!("salvaged {}", movement(site, to)),
        ),
        Whereabouts::Moved(to) => (
            "moved",
            "!",
            Tone::Warning,
            format!("moved {}", movement(site, to)),
        ),
        Whereabouts::Gone => ("gone", "✗", Tone::Bad, "call gone".into()),
        Whereabouts::Renamed(new) => (
            "renamed",
            "✗",
            Tone::Bad,
            format!("now {}?", matches.inputs.name_or_guid(new).brief()),
        ),
        Whereabouts::Outside => (
            "outside",
            "·",
            Tone::Faint,
            if matches.has_ir() {
                "not in the loaded IR"
            } else {
                ""
            }
            .into(),
        ),
        Whereabouts::Unusable(Cause::LineZero) => ("unusable", "?", Tone::Faint, "no line".into()),
        Whereabouts::Unusable(cause) => ("unusable", "✗", Tone::Bad, cause.title().into()),
    };
    State {
        code,
        mark,
        tone,
        words,
    }
}

pub fn line(matches: &Matches, frame: FrameId) -> Line {
    let (
        State {
            mark, tone, words, ..
        },
        known,
    ) = (state(matches, frame), matches.inputs.profile.frame(frame));
    let inlined = if known.is_inline { "↳" } else { " " };
    let place = if known.site.lacks_line() {
        String::new()
    } else {
        known.site.to_string()
    };
    Line::function(
        &matches.frame_name(frame).0,
        format!("{place} {words}").trim(),
    )
    .lead(format!("{mark}{inlined}"), tone)
    .at(position(matches, frame))
}

/// One sentence on what is the matter with this frame.
pub fn complaint(matches: &Matches, cause: Cause, frame: FrameId) -> String {
    let (explanation, site) = (
        matches.explanation(),
        matches.inputs.profile.frame(frame).site,
    );
    let (name, whereabouts) = (&matches.frame_name(frame).0, explanation.whereabouts(frame));
    let function = name.brief();
    let at = position(matches, frame)
        .map_or(String::new(), |position| format!(" ({})", position.brief()));
    match (cause, whereabouts) {
        (Cause::NotAllocation, _) => {
            let places = explanation
                .code
                .places_at(whereabouts.site(site).unwrap_or(site));
            let callee = places
                .iter()
                .find_map(|place| place.callee.as_ref())
                .map_or("through a pointer".into(), |(_, name)| name.brief());
            format!("{function} calls {callee}{at}")
        }
        (_, Whereabouts::Moved(to)) => format!(
            "the call at {site} in {function} moved {}{at}",
            movement(site, to)
        ),
        (_, Whereabouts::Renamed(new)) => match matches.inputs.name_or_guid(new) {
            new if new.readable() == name.readable() => {
                format!("{function} was likely made static{at}")
            }
            new if new.brief() == function => {
                format!("{} is likely {} now{at}", name.readable(), new.readable())
            }
            new => format!("{function} is likely {} now{at}", new.brief()),
        },
        (Cause::OtherModule, _) if explanation.code.declared.contains(&site.guid) => {
            format!("{function} is defined in another module")
        }
        (Cause::OtherModule, _) => format!("{function} is in no loaded module"),
        (Cause::CallGone, _) => format!("{function} has no call at {site}{at}"),
        _ => format!("in {function}{at}"),
    }
}

/// For programs: each context with its frames below it.
pub fn view(matches: &Arc<Matches>) -> View {
    type Row = (ProfiledContextId, Option<FrameId>);
    let site =
        |matches: &Matches, row: &Row| row.1.map(|frame| matches.inputs.profile.frame(frame).site);
    Table::new(
        matches,
        matches.inputs.contexts.ids().map(|context| (context, None)),
    )
    .column(
        Column::new(Kind::Id, "id", "Id"),
        move |matches, row: &Row| {
            Value::Id(
                site(matches, row)
                    .map_or(matches.inputs.contexts[row.0].full_stack_id, Site::stack_id),
            )
        },
    )
    .column(Column::size("bytes", "Bytes"), |matches, row| {
        if row.1.is_some() {
            Value::Blank
        } else {
            Value::from(matches.bytes_of([row.0]))
        }
    })
    .column(Column::text("site", "Site"), move |matches, row| {
        site(matches, row).map(|site| site.to_string())
    })
    .column(Column::data("inlined"), |matches, row| {
        row.1
            .map(|frame| matches.inputs.profile.frame(frame).is_inline)
    })
    .column(
        Column::text("state", "State").compared(Compared::AsVerdict),
        |matches, row| {
            row.1
                .filter(|_| matches.has_ir())
                .map(|frame| state(matches, frame).code)
        },
    )
    .column(Column::text("message", "Now"), |matches, row| {
        row.1.map(|frame| state(matches, frame).words)
    })
    .column(Column::symbol("Function"), |matches, row| {
        row.1
            .map_or(contexts::allocator(matches, row.0), |frame| {
                &matches.frame_name(frame).0
            })
            .clone()
    })
    .ordered_from(1)
    .pairing_key(|matches, row| match row.1 {
        Some(frame) => PairingKey::of_name(&matches.frame_name(frame).0),
        None => contexts::pairing_key(matches, row.0),
    })
    .children(|matches, &(context, frame)| {
        let frames = matches
            .inputs
            .profile
            .stack(matches.inputs.contexts[context].stack)
            .iter();
        frames
            .filter(|_| frame.is_none())
            .map(|&frame| (context, Some(frame)))
            .collect()
    })
    .finish()
}
