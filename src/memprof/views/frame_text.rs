//! What the views say of one frame of the profile, set against today's code.

use crate::memprof::allocator::{UnhintedNew, why_unhinted};
use crate::memprof::explain::{Blame, Cause, Whereabouts};
use crate::memprof::matches::Matches;
use crate::memprof::profile::{FrameId, Site};
use crate::symbols::{Name, Position};
use crate::view::format::counted;
use crate::view::{Line, Tone};

/// The frame's site as it is today, or as it was profiled if that is not known.
fn likely_site(matches: &Matches, frame: FrameId) -> Site {
    let profiled = matches.site(frame);
    let whereabouts = matches.explanation().whereabouts(frame);
    whereabouts.site(profiled).unwrap_or(profiled)
}

/// Whether the loaded code has the frame's call, so that its position is that of the call.
pub fn has_call(matches: &Matches, frame: FrameId) -> bool {
    let code = &matches.explanation().code;
    !code.calls_at(likely_site(matches, frame)).is_empty()
}

/// Where the frame's call is in the source, or else its function.
pub fn position(matches: &Matches, frame: FrameId) -> Option<Position> {
    let code = &matches.explanation().code;
    let site = likely_site(matches, frame);
    match code.calls_at(site).first() {
        Some(call) => Some(call.position.clone()),
        None => code.function_position(site.guid),
    }
}

/// The name of a frame's whereabouts for programs, which is part of the command-line contract.
pub fn state_code(whereabouts: Whereabouts) -> &'static str {
    match whereabouts {
        Whereabouts::Found => "found",
        Whereabouts::Salvaged(_) => "salvaged",
        Whereabouts::Moved(_) => "moved",
        Whereabouts::Gone => "gone",
        Whereabouts::Renamed(_) => "renamed",
        Whereabouts::Outside => "outside",
        Whereabouts::Unusable(_) => "unusable",
    }
}

/// A few words on where the frame is today.
pub fn state_words(matches: &Matches, frame: FrameId) -> String {
    let site = matches.site(frame);
    match matches.explanation().whereabouts(frame) {
        Whereabouts::Found => position(matches, frame)
            .map(|position| position.brief())
            .unwrap_or_default(),
        Whereabouts::Salvaged(to) => format!("salvaged {}", movement(site, to)),
        Whereabouts::Moved(to) => format!("moved {}", movement(site, to)),
        Whereabouts::Gone => "call gone".into(),
        Whereabouts::Renamed(new) => format!("now {}?", matches.inputs.name_or_guid(new).brief()),
        Whereabouts::Outside if matches.has_ir() => "not in the loaded IR".into(),
        Whereabouts::Outside => String::new(),
        Whereabouts::Unusable(cause) => cause.title().into(),
    }
}

fn movement(from: Site, to: Site) -> String {
    if from.lacks_line() {
        return format!("to {to}");
    }
    if to.offset == from.offset {
        return format!("to column {}", to.column);
    }
    let lines = counted(to.offset.abs_diff(from.offset), "line");
    let direction = if to.offset > from.offset {
        "down"
    } else {
        "up"
    };
    format!("{lines} {direction}")
}

/// The frame as a line of a stack in the details.
pub fn line(matches: &Matches, frame: FrameId) -> Line {
    let (mark, tone) = match matches.explanation().whereabouts(frame) {
        Whereabouts::Found | Whereabouts::Salvaged(_) => ("✓", Tone::Good),
        Whereabouts::Moved(_) => ("!", Tone::Warning),
        Whereabouts::Outside => ("·", Tone::Faint),
        Whereabouts::Unusable(Cause::LineZero) => ("?", Tone::Faint),
        Whereabouts::Gone | Whereabouts::Renamed(_) | Whereabouts::Unusable(_) => ("✗", Tone::Bad),
    };
    let profiled = matches.inputs.profile.frame(frame);
    let inlined = if profiled.is_inline { "↳" } else { " " };
    let mut trail = state_words(matches, frame);
    if !profiled.site.lacks_line() {
        trail = format!("{} {trail}", profiled.site);
    }
    Line::function(matches.frame_name(frame), trail.trim())
        .lead(format!("{mark}{inlined}"), tone)
        .at(position(matches, frame))
}

/// One clause on what is the matter with the blamed frame.
pub fn problem(matches: &Matches, blame: Blame) -> String {
    let explanation = matches.explanation();
    let site = matches.site(blame.frame);
    let name = matches.frame_name(blame.frame);
    let function = name.brief();
    let at = match position(matches, blame.frame) {
        Some(position) => format!(" ({})", position.brief()),
        None => String::new(),
    };
    match (blame.cause, explanation.whereabouts(blame.frame)) {
        (Cause::NotAllocation, _) => {
            let calls = explanation.code.calls_at(likely_site(matches, blame.frame));
            match calls.iter().find_map(|call| call.callee.as_ref()) {
                Some(callee) => format!("{function} calls {}{at}", callee.name.brief()),
                None => format!("{function} calls through a pointer{at}"),
            }
        }
        (_, Whereabouts::Moved(to)) => {
            let movement = movement(site, to);
            format!("the call at {site} in {function} moved {movement}{at}")
        }
        (_, Whereabouts::Renamed(new)) => renaming(name, &matches.inputs.name_or_guid(new)) + &at,
        (Cause::OtherModule, _) if explanation.code.declared.contains(&site.guid) => {
            format!("{function} is defined in another module")
        }
        (Cause::OtherModule, _) => format!("{function} is in no loaded module"),
        (Cause::CallGone, _) => format!("{function} has no call at {site}{at}"),
        _ => format!("in {function}{at}"),
    }
}

/// What has happened to a context and what to do about it, each in whole sentences.
pub struct Advice {
    pub meaning: &'static str,
    pub remedy: &'static str,
}

pub fn advice(matches: &Matches, blame: Blame) -> Advice {
    match unhinted_new(matches, blame) {
        Some(UnhintedNew::WrongType) => Advice {
            meaning: "The IR declares or calls this operator new with the wrong type, so LLVM takes it for an ordinary function.",
            remedy: "Give it its real parameters and result, as in `declare ptr @_Znam(i64)`.",
        },
        Some(UnhintedNew::HasHint) => Advice {
            meaning: "This operator new has a hint already, which LLVM leaves alone.",
            remedy: "Add -memprof-match-hot-cold-new to have it replaced.",
        },
        Some(UnhintedNew::OtherForm) => Advice {
            meaning: "LLVM has no hinted variant of this form of operator new. The profile is not stale.",
            remedy: "Only the standard forms with a 64-bit size in the Itanium ABI get a hint.",
        },
        None => Advice {
            meaning: blame.cause.meaning(),
            remedy: blame.cause.remedy(),
        },
    }
}

fn unhinted_new(matches: &Matches, blame: Blame) -> Option<UnhintedNew> {
    if blame.cause != Cause::NotAllocation {
        return None;
    }
    let calls = matches
        .explanation()
        .code
        .calls_at(likely_site(matches, blame.frame));
    let callee = calls.iter().find_map(|call| call.callee.as_ref())?;
    why_unhinted(callee.name.symbol(), &matches.options)
}

/// Says what a function is called today, in the shortest form that shows the difference.
fn renaming(old: &Name, new: &Name) -> String {
    if new.readable() == old.readable() {
        format!("{} was likely made static", old.brief())
    } else if new.brief() == old.brief() {
        format!("{} is likely {} now", old.readable(), new.readable())
    } else {
        format!("{} is likely {} now", old.brief(), new.brief())
    }
}
