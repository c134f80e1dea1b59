//! The state of the whole profile, in sentences.

use super::totals::ProfileTotals;
use crate::memprof::matches::Matches;
use crate::memprof::profile::{Profile, StackId};
use crate::view::format::{count, counted, real, seconds, share, size};

/// A profile with fewer contexts than this may lack callers because its program is tiny.
const MIN_CONTEXTS_TO_EXPECT_CALLERS: usize = 5;

pub fn headline(matches: &Matches) -> String {
    let totals = ProfileTotals::of(matches);
    let contexts = counted(totals.all.contexts, "context");
    if !matches.has_ir() {
        return format!(
            "{contexts}, {}; {} of it cold",
            size(totals.all.bytes),
            size(totals.cold.bytes)
        );
    }
    let mut headline = format!(
        "{} of {contexts} matched: {} of bytes",
        count(totals.matched.contexts as u64),
        share(totals.matched.bytes, totals.all.bytes)
    );
    if totals.cold.bytes > 0 {
        let cold_share = share(totals.matched_cold.bytes, totals.cold.bytes);
        headline += &format!(", {cold_share} of cold");
    }
    // Without this, a profile that reaches only call sites would seem to reach nothing.
    let call_sites = matches.matching().calls.len();
    if totals.matched.contexts == 0 && call_sites > 0 {
        headline += &format!("; {} matched", counted(call_sites, "call site"));
    }
    if matches.options.salvage {
        headline += " (salvage on)";
    }
    headline
}

/// What to know before reading any view.
pub fn notes(matches: &Matches) -> Vec<String> {
    let mut notes = Vec::new();
    if !matches.has_ir() {
        notes.push(
            "No IR is loaded, so nothing is matched. Add the program's bitcode or .ll files."
                .into(),
        );
    }
    notes.extend(warnings(matches));
    notes.extend(matches.inputs.notes.iter().cloned());
    notes
}

/// The reasons why the profile may be of no use as it is.
pub fn warnings(matches: &Matches) -> Vec<String> {
    let warnings = [
        no_callers_warning(matches),
        short_run_warning(matches),
        density_warning(matches),
    ];
    warnings.into_iter().flatten().collect()
}

/// A warning if the run seems too short for anything to be cold.
///
/// A profile does not record how long the run took; its longest lifetime is the evidence.
pub fn short_run_warning(matches: &Matches) -> Option<String> {
    let longest = matches
        .inputs
        .contexts
        .iter()
        .map(|context| context.counters.lifetime_seconds())
        .filter(|lifetime| lifetime.is_finite())
        .reduce(f64::max)?;
    let needed = matches.options.cold_lifetime;
    if longest >= f64::from(needed) {
        return None;
    }
    Some(format!(
        "Nothing is cold: the run seems shorter than the {needed} s lifetime threshold (longest lifetime {}). L sets it.",
        seconds(longest)
    ))
}

/// A warning if all that lives long enough to be cold is accessed too densely.
fn density_warning(matches: &Matches) -> Option<String> {
    let options = &matches.options;
    let least = matches
        .inputs
        .contexts
        .iter()
        .filter(|context| options.lives_long(&context.counters))
        .map(|context| context.counters.density())
        .reduce(f32::min)?;
    if least >= options.cold_density {
        return Some(format!(
            "Nothing is cold: what lives long has a density of {} or more, against {}. D sets it.",
            real(least.into()),
            options.cold_density
        ));
    }
    None
}

/// A warning if no stack goes beyond its allocating call.
///
/// The runtime unwinds by frame pointers. Without them all callers merge, and every context matches.
fn no_callers_warning(matches: &Matches) -> Option<String> {
    let profile = &matches.inputs.profile;
    let contexts = &matches.inputs.contexts;
    if contexts.len() >= MIN_CONTEXTS_TO_EXPECT_CALLERS
        && contexts
            .iter()
            .all(|context| machine_frames(profile, context.stack) == 1)
    {
        return Some("No stack has a caller: profile a build with -fno-omit-frame-pointer.".into());
    }
    None
}

/// The number of a stack's frames that are not inlined.
fn machine_frames(profile: &Profile, stack: StackId) -> usize {
    let frames = profile.stack(stack).iter();
    frames
        .filter(|&&frame| !profile.frame(frame).is_inline)
        .count()
}
