//! What the views say of one context: its name, its sign and its details.

use super::{call_text, frame_text};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::{Cause, Verdict};
use crate::memprof::funnel::{self, Loss, Step, Witness};
use crate::memprof::matches::Matches;
use crate::memprof::profile::{FrameId, StackId};
use crate::symbols::{Name, PairingKey};
use crate::view::format::{counted, real, seconds, size};
use crate::view::{Details, Line, Tone};

/// The sign that stands for a verdict.
pub struct VerdictSign {
    pub mark: &'static str,
    pub tone: Tone,
}

impl VerdictSign {
    pub fn of(verdict: Verdict) -> Self {
        let (mark, tone) = match verdict {
            Verdict::Untried => ("", Tone::Plain),
            Verdict::Matched => ("✓", Tone::Good),
            Verdict::Stale(..) => ("!", Tone::Warning),
            Verdict::Unmatched(Cause::NotAllocation, _) => ("-", Tone::Faint),
            Verdict::Unmatched(Cause::OtherModule, _) => ("·", Tone::Faint),
            Verdict::Unmatched(..) => ("✗", Tone::Bad),
        };
        VerdictSign { mark, tone }
    }
}

/// The context's frames outside the C++ library, innermost first.
pub fn own_frames(matches: &Matches, context: ProfiledContextId) -> impl Iterator<Item = FrameId> {
    matches
        .frames(context)
        .iter()
        .copied()
        .filter(|&frame| !matches.is_in_library(frame))
}

/// The innermost frame outside the C++ library, or else the innermost of all.
///
/// Nearly every context starts in `std::allocator`; people know it by the first frame of their own.
pub fn allocating_frame(matches: &Matches, context: ProfiledContextId) -> FrameId {
    let innermost = matches.frames(context)[0];
    own_frames(matches, context).next().unwrap_or(innermost)
}

pub fn allocating_function(matches: &Matches, context: ProfiledContextId) -> &Name {
    matches.frame_name(allocating_frame(matches, context))
}

/// The next function outside the C++ library after the allocating one.
pub fn caller(matches: &Matches, context: ProfiledContextId) -> Option<&Name> {
    let allocating = allocating_function(matches, context);
    own_frames(matches, context)
        .map(|frame| matches.frame_name(frame))
        .find(|&name| name != allocating)
}

/// A name such as `make_buffer ‹ load_archive`, for rows that stand for a context in other views.
pub fn title(matches: &Matches, context: ProfiledContextId) -> String {
    let allocating = allocating_function(matches, context).brief();
    match caller(matches, context) {
        Some(caller) => format!("{allocating} ‹ {}", caller.brief()),
        None => allocating.to_string(),
    }
}

pub fn pairing_key(matches: &Matches, context: ProfiledContextId) -> PairingKey {
    stack_pairing_key(matches, matches.inputs.contexts[context].stack)
}

/// A key that pairs stacks by their functions alone, since a new profile has other offsets wherever lines were added.
pub fn stack_pairing_key(matches: &Matches, stack: StackId) -> PairingKey {
    let sites = || matches.inputs.profile.sites(stack);
    PairingKey {
        name: sites().map(|site| format!("{:x} ", site.guid)).collect(),
        exact: sites().map(|site| site.to_string()).collect(),
        order: sites()
            .flat_map(|site| [site.offset, site.column])
            .collect(),
        ..PairingKey::default()
    }
}

pub fn details(matches: &Matches, context: ProfiledContextId) -> Details {
    let mut details = Details::titled(allocating_function(matches, context).readable());
    if let Some(line) = problem_line(matches, context) {
        details.push(line);
    }
    if let Some(loss) = lost_hint(matches, context) {
        let text = format!("It gets no cold hint. {}", loss.cause.meaning);
        let mut line = Line::new(text, Tone::Bad).lead("✗ ", Tone::Bad);
        if let Witness::Build(link) = loss.witness {
            line = line.link(link);
        }
        details.push(line);
    }
    let tone = matches.temperature(context).tone();
    details.say(tone, measurements(matches, context));
    for &frame in matches.frames(context) {
        details.push(frame_text::line(matches, frame));
    }
    if let Some(blame) = matches.verdict(context).blame() {
        details.heading("Why");
        let advice = frame_text::advice(matches, blame);
        details.say(Tone::Plain, advice.meaning);
        details.say(Tone::Plain, advice.remedy);
    }
    let calls = matches.calls_matching(context);
    details.list(
        "Hinted at",
        calls
            .iter()
            .map(|&at| call_text::treatment_line(matches, at)),
    );

    let profile_id = matches.profile_id(context);
    let salvaged_id = calls
        .iter()
        .map(|&at| matches.matched_context(at).full_stack_id)
        .find(|&id| id != profile_id);
    details.heading("Context id");
    details.say(Tone::Plain, profile_id.to_string());
    details.field_if("Salvaged to", salvaged_id);
    details
}

/// Why a cold context that LLVM matches still gets no hint, if that is known to be so.
pub fn lost_hint(matches: &Matches, context: ProfiledContextId) -> Option<Loss> {
    funnel::loss(matches, context).filter(|loss| loss.step == Step::Hinted && loss.is_certain())
}

fn problem_line(matches: &Matches, context: ProfiledContextId) -> Option<Line> {
    let verdict = matches.verdict(context);
    let problem = frame_text::problem(matches, verdict.blame()?);
    let text = if matches.is_matched(context) {
        format!("LLVM calls it matched, but {problem}.")
    } else {
        format!("Not matched: {problem}.")
    };
    let VerdictSign { mark, tone } = VerdictSign::of(verdict);
    Some(Line::new(text, tone).lead(format!("{mark} "), tone))
}

/// The context's temperature, and the counters that it comes from.
fn measurements(matches: &Matches, context: ProfiledContextId) -> String {
    let counters = matches.counters(context);
    let mut text = format!(
        "{}: {} in {}",
        matches.temperature(context).word(),
        size(counters.bytes),
        counted(counters.count, "allocation")
    );
    if counters.count > 0 {
        let lifetime = seconds(counters.lifetime_seconds());
        let density = real(counters.density().into());
        text += &format!("; lifetime {lifetime}, density {density}");
    }
    text
}
