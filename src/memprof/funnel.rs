//! How far each cold context gets on its way from the profile to a hint, and the bytes that are lost at each step.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::built_hints::{BuiltHint, LossCause};
use super::contexts::ProfiledContextId;
use super::explain::{Cause, Verdict};
use super::matches::{ContextAtCall, Matches};
use super::options::Temperature;
use super::treatment::Treatment;
use crate::view::Link;

const NO_IR: LossCause = LossCause {
    code: "unknown",
    title: "unknown without IR",
    meaning: "Only the program's code can tell whether the profile matches it.",
    remedy: "Load the objects of an LTO build, or its IR.",
};

const INLINED_SINCE: LossCause = LossCause {
    code: "unknown",
    title: "unknown after inlining",
    meaning: "This IR was optimized after the profile was matched, and its inline chains are no longer those that LLVM compared.",
    remedy: "Compile with -mllvm -memprof-report-hinted-sizes, and load the messages.",
};

const NOT_CLONED: LossCause = LossCause {
    code: "unknown",
    title: "unknown without !memprof",
    meaning: "Its allocation has not-cold contexts too, so the hint depends on cloning, and no loaded graph has this context.",
    remedy: "Load the objects of an LTO build that used this profile, with these thresholds.",
};

const NOT_LISTED: LossCause = LossCause {
    code: "unknown",
    title: "unknown, in no !memprof",
    meaning: "Its hint depends on cloning, but no !memprof of this build lists it. Either the optimizer dropped the metadata, and then it gets no hint, or the build used other thresholds or another profile.",
    remedy: "Give the compiler and passlens the same profile and the same thresholds.",
};

const NOT_COLD_IN_BUILD: LossCause = LossCause {
    code: "not-cold-in-build",
    title: "not cold in the build",
    meaning: "The build had this context as not cold, so it used other thresholds or another profile.",
    remedy: "Give the compiler and passlens the same profile and the same thresholds.",
};

const SHORT_STACK: LossCause = LossCause {
    code: "short-stack",
    title: "stack too short",
    meaning: "Its stack ends where cold and not-cold contexts still mix, so LLVM does not list it.",
    remedy: "Profile a build with frame pointers throughout.",
};

/// A step on the way to a hint.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Profiled,
    Matched,
    Hinted,
}

impl Step {
    pub const ALL: [Step; 3] = [Step::Profiled, Step::Matched, Step::Hinted];

    /// Its name, which is part of the command-line contract.
    pub fn word(self) -> &'static str {
        match self {
            Step::Profiled => "profiled",
            Step::Matched => "matched",
            Step::Hinted => "hinted",
        }
    }
}

/// What shows a loss, and so where more is said of it.
#[derive(Clone)]
pub enum Witness {
    /// The inputs cannot tell whether it is a loss at all.
    Nobody,
    /// The context's verdict.
    Verdict(Cause),
    /// The way in which its allocation is hinted.
    Hinting,
    /// The build's graph or report, at this link.
    Build(Link),
}

/// Why a cold context is not known to reach a step.
#[derive(Clone)]
pub struct Loss {
    pub step: Step,
    pub cause: LossCause,
    pub witness: Witness,
}

impl Loss {
    fn new(step: Step, cause: LossCause, witness: Witness) -> Self {
        Loss {
            step,
            cause,
            witness,
        }
    }

    pub fn is_certain(&self) -> bool {
        !matches!(self.witness, Witness::Nobody)
    }
}

/// What keeps a context from its hint. `None` if it gets one, or is not cold.
pub fn loss(matches: &Matches, context: ProfiledContextId) -> Option<Loss> {
    if !matches.is_cold(context) {
        return None;
    }
    let verdict = matches.verdict(context);
    match (verdict, built_hint(matches, context)) {
        (_, Some(BuiltHint::Missed(cause, link))) => Some(Loss::new(
            Step::Hinted,
            *cause,
            Witness::Build(link.clone()),
        )),
        // A report that says otherwise is older than the code.
        (Verdict::Unmatched(cause, _), _) if cause.is_staleness() => Some(unmatched(cause)),
        (_, Some(BuiltHint::Cold)) => None,
        (_, Some(BuiltHint::NotCold)) => {
            Some(Loss::new(Step::Hinted, NOT_COLD_IN_BUILD, Witness::Hinting))
        }
        (Verdict::Untried, None) => Some(Loss::new(Step::Matched, NO_IR, Witness::Nobody)),
        (Verdict::Unmatched(Cause::InlineChain | Cause::InlinedOnlyHere, _), None)
            if matches.ir_has_used_profile() =>
        {
            Some(Loss::new(Step::Matched, INLINED_SINCE, Witness::Nobody))
        }
        (Verdict::Unmatched(cause, _), None) => Some(unmatched(cause)),
        (Verdict::Matched | Verdict::Stale(..), None) => {
            // A context runs through the copy of its allocation that is inlined furthest along it.
            let depth = |at: &ContextAtCall| matches.call(at.call).stack_ids.len();
            let calls = matches.calls_matching(context);
            let deepest = calls.iter().map(depth).max();
            let mut taken = calls.iter().filter(|at| Some(depth(at)) == deepest);
            taken.find_map(|&at| loss_at_call(matches, context, at))
        }
    }
}

fn unmatched(cause: Cause) -> Loss {
    Loss::new(Step::Matched, cause.into(), Witness::Verdict(cause))
}

/// The build knows a context by its id in the profile, or by the one that salvage gave it.
fn built_hint(matches: &Matches, context: ProfiledContextId) -> Option<&BuiltHint> {
    let by_hash = &matches.built_hints().by_hash;
    let calls = matches.calls_matching(context).iter();
    let mut salvaged = calls.map(|&at| matches.matched_context(at).full_stack_id);
    by_hash
        .get(&matches.profile_id(context))
        .or_else(|| salvaged.find_map(|id| by_hash.get(&id)))
}

/// What the matching alone can tell of a context's hint at one allocation call.
fn loss_at_call(matches: &Matches, context: ProfiledContextId, at: ContextAtCall) -> Option<Loss> {
    if matches.call(at.call).hinting.as_ref()?.attribute == Some(Temperature::Cold) {
        return None;
    }
    let matched = matches.matched_context(at);
    if matched.treatment == Treatment::Unlisted {
        return Some(Loss::new(Step::Hinted, SHORT_STACK, Witness::Hinting));
    }
    // Cloning needs a call for each frame that is listed.
    let mut listed = matches.frames(context).iter().take(matched.frames_kept);
    if let Verdict::Stale(cause, frame) = matches.verdict(context)
        && listed.any(|&other| other == frame)
    {
        return Some(Loss::new(
            Step::Hinted,
            cause.into(),
            Witness::Verdict(cause),
        ));
    }
    let cause = if matches.ir_has_used_profile() {
        NOT_LISTED
    } else {
        NOT_CLONED
    };
    Some(Loss::new(Step::Hinted, cause, Witness::Nobody))
}

/// The contexts that are lost at one step for one cause.
#[derive(Clone)]
pub struct LossGroup {
    /// That of the largest context.
    pub loss: Loss,
    /// The largest first.
    pub contexts: Vec<ProfiledContextId>,
    pub bytes: u64,
}

/// The cold bytes of a profile, and all that is lost of them.
pub struct Funnel {
    pub profiled_bytes: u64,
    /// By step, and then the largest first.
    pub losses: Vec<LossGroup>,
}

impl Funnel {
    pub fn of(matches: &Matches) -> Self {
        let mut profiled_bytes = 0u64;
        let mut groups = BTreeMap::new();
        let contexts = matches.inputs.contexts.ids();
        for context in contexts.filter(|&context| matches.is_cold(context)) {
            let bytes = matches.bytes(context);
            profiled_bytes = profiled_bytes.saturating_add(bytes);
            let Some(loss) = loss(matches, context) else {
                continue;
            };
            let key = (loss.step, loss.cause.code, loss.is_certain());
            let group = groups.entry(key).or_insert(LossGroup {
                loss,
                contexts: Vec::new(),
                bytes: 0,
            });
            group.contexts.push(context);
            group.bytes = group.bytes.saturating_add(bytes);
        }
        let mut losses: Vec<LossGroup> = groups.into_values().collect();
        losses.sort_by_key(|group| (group.loss.step, Reverse(group.bytes)));
        Funnel {
            profiled_bytes,
            losses,
        }
    }

    fn losses_up_to(&self, step: Step) -> impl Iterator<Item = &LossGroup> {
        let losses = self.losses.iter();
        losses.filter(move |group| group.loss.step <= step)
    }

    /// The bytes that are known to reach a step.
    pub fn bytes(&self, step: Step) -> u64 {
        self.losses_up_to(step)
            .map(|group| group.bytes)
            .fold(self.profiled_bytes, u64::saturating_sub)
    }

    /// Whether no other bytes may reach it.
    pub fn is_exact(&self, step: Step) -> bool {
        self.losses_up_to(step).all(|group| group.loss.is_certain())
    }
}
