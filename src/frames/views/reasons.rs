//! The words, position and key of a reason why a depth is no bound.

use super::links;
use crate::frames::model::CallSite;
use crate::frames::program::{Gap, GapReason};
use crate::frames::subject::Frames;
use crate::settings;
use crate::symbols::{Name, PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Details, Line, Tone, Value};

/// How many places of a gap its message names. The details and JSON have all.
const MOST_PLACES: usize = 3;

/// The name of a gap in reports. It is part of the command-line contract.
pub fn code(gap: Gap) -> &'static str {
    match gap {
        Gap::Recursion => "recursion",
        Gap::IndirectCall => "indirect-call",
        Gap::DynamicFrame => "dynamic-frame",
        Gap::FramePointer => "frame-pointer",
        Gap::UnknownSize => "unknown-size",
        Gap::UnknownCallee => "unknown-callee",
        Gap::Import => "import",
        Gap::UnknownCalls => "unknown-calls",
        Gap::StackPointer => "stack-pointer",
        Gap::UnknownInstruction => "unknown-instruction",
        Gap::UnknownReturn => "unknown-return",
        Gap::RanOffEnd => "runs-off-end",
        Gap::TooComplex => "too-complex",
    }
}

/// The words that follow the name of a function with this gap.
fn predicate(gap: Gap) -> &'static str {
    match gap {
        Gap::Recursion => "is recursive",
        Gap::IndirectCall => "calls through a pointer",
        Gap::DynamicFrame => "grows its frame at run time",
        Gap::FramePointer => "uses a frame pointer, so its unwind table gives only a minimum",
        Gap::UnknownSize => "has no known size; it may be assembly, or have a dynamic frame",
        Gap::UnknownCallee => "is in none of the inputs",
        Gap::Import => "is imported, and may take stack or call back",
        Gap::UnknownCalls => "may call others; no input tells",
        Gap::StackPointer => "sets the stack pointer in a way that cannot be followed",
        Gap::UnknownInstruction => "has an instruction that cannot be decoded",
        Gap::UnknownReturn => "returns to something other than its return address",
        Gap::RanOffEnd => "runs off the end of the code",
        Gap::TooComplex => "is too complex to follow",
    }
}

/// The gap in words, with how to close it and all its places.
pub fn details(frames: &Frames, reason: GapReason) -> Details {
    let mut details = Details::titled(&message(frames, reason));
    let symbol = frames.program.name(reason.function).symbol();
    let lines = settings_lines(symbol, reason.gap);
    if lines.is_empty() {
        details.say(Tone::Plain, "Load its object, .ci file or IR.");
    } else {
        details.say(
            Tone::Plain,
            "To close it, put this in passlens.yaml (y copies it):",
        );
        for line in &lines {
            details.push(Line::new(line, Tone::Plain).lead("  ", Tone::Plain));
        }
        details.to_copy = lines;
    }
    if reason.gap == Gap::Recursion {
        details.say(Tone::Faint, "TIMES is how often it can be on the stack at once. If one of the cycle's calls cannot happen, list that under never_calls instead.");
        let cycle = frames
            .depths()
            .shortest_cycle(&frames.program, reason.function);
        let line =
            |id| Line::new(frames.program.name(id).brief(), Tone::Plain).at(frames.position(id));
        details.list("Its shortest cycle", cycle.into_iter().map(line));
    }
    details.list("Places", place_lines(frames, reason));
    details
}

/// The lines of the settings file that close a gap, with capitals for what the user must fill in.
fn settings_lines(symbol: &str, gap: Gap) -> Vec<String> {
    let key = settings::text::quoted(symbol);
    let size = format!("sizes: {{ {key}: BYTES }}");
    match gap {
        Gap::UnknownCalls => Vec::new(),
        Gap::Recursion => vec![format!("recursion: {{ {key}: TIMES }}")],
        Gap::IndirectCall => vec![format!("indirect_calls: {{ {key}: [TARGETS] }}")],
        Gap::DynamicFrame
        | Gap::FramePointer
        | Gap::UnknownSize
        | Gap::UnknownCallee
        | Gap::Import
        | Gap::StackPointer => vec![size],
        Gap::UnknownInstruction | Gap::UnknownReturn | Gap::RanOffEnd | Gap::TooComplex => {
            vec![size, format!("indirect_calls: {{ {key}: [ALL CALLEES] }}")]
        }
    }
}

pub fn position(frames: &Frames, reason: GapReason) -> Option<Position> {
    let sites = frames.program.sites(reason);
    let first = sites.into_iter().find_map(CallSite::position);
    first.cloned().or_else(|| frames.position(reason.function))
}

/// The distinct places of a gap, as far as they are known.
pub fn sites(frames: &Frames, reason: GapReason) -> Vec<&CallSite> {
    let mut sites = frames.program.sites(reason);
    sites.dedup();
    sites
}

/// A place in words, such as `log.c:12`, `log.c:12 in emit` where that is inlined, or `at +0x1c`.
pub fn describe_site(site: &CallSite) -> String {
    match site {
        CallSite::Source(position) => position.brief(),
        CallSite::Inlined(chain) => match &chain[..] {
            [] => String::new(),
            [only] => only.position.brief(),
            [inner, ..] => format!(
                "{} in {}",
                inner.position.brief(),
                Name::new(&inner.function).brief()
            ),
        },
        CallSite::Offset(offset) => format!("at +{offset:#x}"),
        CallSite::ColdOffset(offset) => format!("at .cold+{offset:#x}"),
    }
}

/// Every place of a gap, for JSON.
pub fn places_data(frames: &Frames, reason: GapReason) -> Value {
    let place = |site: &CallSite| match site.position() {
        Some(position) => Value::from(position.clone()),
        None => Value::from(describe_site(site)),
    };
    sites(frames, reason).into_iter().map(place).collect()
}

/// Every place of a gap, for the details.
pub fn place_lines(frames: &Frames, reason: GapReason) -> impl ExactSizeIterator<Item = Line> {
    let line =
        |site: &CallSite| Line::new(describe_site(site), Tone::Plain).at(site.position().cloned());
    sites(frames, reason).into_iter().map(line)
}

pub fn pairing_key(frames: &Frames, reason: GapReason) -> PairingKey {
    let mut key = links::pairing_key(frames, reason.function);
    key.name.push_str(code(reason.gap));
    key
}

/// The reason in words, such as `emit calls through a pointer (log.c:12)`.
pub fn message(frames: &Frames, reason: GapReason) -> String {
    let name = frames.program.name(reason.function).brief();
    let predicate = predicate(reason.gap);
    match location(frames, reason) {
        Some(location) => format!("{name} {predicate} ({location})"),
        None => format!("{name} {predicate}"),
    }
}

fn location(frames: &Frames, reason: GapReason) -> Option<String> {
    if matches!(reason.gap, Gap::UnknownCallee | Gap::Import) {
        return match frames.depths().callers[reason.function].as_slice() {
            [] => None,
            [only] => Some(format!("called by {}", frames.program.name(*only).brief())),
            callers => Some(counted(callers.len(), "caller")),
        };
    }
    let sites = sites(frames, reason);
    if sites.is_empty() {
        return frames
            .position(reason.function)
            .map(|position| position.brief());
    }
    let mut places: Vec<String> = sites
        .iter()
        .take(MOST_PLACES)
        .map(|site| describe_site(site))
        .collect();
    places.dedup();
    if sites.len() > MOST_PLACES {
        places.push(format!("and {} more", sites.len() - MOST_PLACES));
    }
    Some(places.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_settings_line_is_yaml_whatever_the_name() {
        for symbol in ["walk", "int ns::f(int, char*) [with T = \"a\"]"] {
            let line = settings_lines(symbol, Gap::Recursion)[0].replace("TIMES", "3");
            let read: serde_yaml::Value = serde_yaml::from_str(&line).expect("YAML");
            assert_eq!(read["recursion"][symbol], 3);
        }
    }
}
