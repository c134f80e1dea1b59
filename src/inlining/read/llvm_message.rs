//! What a remark of LLVM's inliner says, from its fields or else from its message:
//!
//! ```text
//! 'g' inlined into 'f' with (cost=-30, threshold=337) at callsite g2:0:40 @ f:1:11;
//! 'g' not inlined into 'f' because it should never be inlined (cost=never): recursive
//! g will not be inlined into f because its definition is unavailable
//! g inlined into f with cost=5 (threshold=225)
//! ```
//!
//! They are written by `shouldInline`, `emitInlinedInto` and `addLocationToRemarks` in `InlineAdvisor.cpp`. Up to
//! LLVM 13 the names have no quotes.

use crate::inlining::model::InlineCost;
use crate::inlining::reasons::UNAVAILABLE;
use crate::input::scan;
use crate::llvm::remarks::{Remark, RemarkKind};

/// What a remark says of a call.
pub struct InlinerMessage<'a> {
    pub callee: &'a str,
    pub caller: &'a str,
    pub is_inlined: bool,
    pub reason: &'a str,
    pub cost: Option<InlineCost>,
    pub site: Option<&'a str>,
}

/// The remarks that are decisions, each with the reason where it gives none.
const NAMES: [(&str, &str); 9] = [
    ("Inlined", "cheap enough"),
    ("NoDefinition", UNAVAILABLE),
    ("TooCostly", "too costly"),
    ("AlwaysInline", "always inline attribute"),
    ("NeverInline", "never inline"),
    ("NotInlined", "not inlined"),
    ("IncreaseCostInOtherContexts", "deferred"),
    ("HotInline", "hot in the profile"),
    ("PartiallyInlined", "partly inlined"),
];

/// The words between callee and caller, each with the remark's name. A longer verb precedes one that it ends with.
const VERBS: [(&str, &str); 7] = [
    (" will not be inlined into ", "NotInlined"),
    (" is not inlined into ", "NotInlined"),
    (" not inlined into ", "TooCostly"),
    (" partially inlined into ", "PartiallyInlined"),
    (" inlined into ", "Inlined"),
    (" increases the cost of inlining ", DEFERRED),
    (" is not AlwaysInline into ", "NotInlined"),
];
const DEFERRED: &str = "IncreaseCostInOtherContexts";

/// What may follow a caller that has no quotes.
const AFTER_CALLER: [&str; 7] = [
    " with ",
    " because ",
    " to match ",
    " at callsite ",
    " in other contexts",
    " (hotness",
    ": ",
];

/// Whether a pass decides on inlining, as `inline`, `sample-profile-inline` and `postlink-cgscc-inline` do.
pub fn is_inliner(pass: &str) -> bool {
    // This one only explains a cost, ahead of the decision.
    pass.contains("inlin") && pass != "inline-cost"
}

/// Whether a remark with this name is an inlining decision, whatever its pass.
pub fn is_decision_name(name: &str) -> bool {
    usual_reason(name).is_some()
}

fn usual_reason(name: &str) -> Option<&'static str> {
    let (_, reason) = NAMES.iter().find(|(known, _)| *known == name)?;
    Some(reason)
}

/// Reads a remark by its kind, its name and its fields, so that its wording does not matter.
pub fn from_fields<'a>(remark: &'a Remark) -> Option<InlinerMessage<'a>> {
    let field = |key| Some(&*remark.argument(key)?.value);
    let number = |key| field(key)?.parse().ok();
    let is_inlined = remark.kind? == RemarkKind::Passed;
    let mut reason = field("Reason");
    if reason.is_none() && remark.name == "NotInlined" {
        reason = parse_reason(remark.message);
    }
    let cost = number("Cost").zip(number("Threshold"));
    let caller = field("Caller").unwrap_or(&remark.function);
    if caller.is_empty() {
        return None;
    }
    Some(InlinerMessage {
        callee: field("Callee")?,
        caller,
        is_inlined,
        reason: reason.or(usual_reason(remark.name)).unwrap_or(remark.name),
        cost: cost.map(|(cost, threshold)| InlineCost { cost, threshold }),
        site: site_from_fields(remark),
    })
}

/// The part of the message from the first frame's name to the last frame's numbers.
fn site_from_fields<'a>(remark: &Remark<'a>) -> Option<&'a str> {
    let arguments = remark.arguments;
    let first_line = arguments.iter().position(|field| field.key == "Line")?;
    let last = arguments
        .iter()
        .rposition(|field| matches!(field.key, "Line" | "Column" | "Disc"))?;
    let offset = |index: usize| {
        arguments[..index]
            .iter()
            .map(|field| field.value.len())
            .sum::<usize>()
    };
    // The name and a colon precede a frame's line.
    let name = first_line.checked_sub(2)?;
    remark.message.get(offset(name)..offset(last + 1))
}

/// Whether a message is worded as a decision.
pub fn has_verb(message: &str) -> bool {
    split_at_verb(message).is_some()
}

/// The two sides of a message's verb, and the name of the remark that has that verb.
struct Sentence<'a> {
    before: &'a str,
    after: &'a str,
    name: &'static str,
}

fn split_at_verb(message: &str) -> Option<Sentence<'_>> {
    if let Some(rest) = message.strip_prefix("inlined ")
        && let Some((_, rest)) = scan::split(rest, "callee ")
        && let Some((before, after)) = scan::split(rest, " into ")
    {
        // AutoFDO's wording up to LLVM 10.
        let name = "HotInline";
        return Some(Sentence {
            before,
            after,
            name,
        });
    }
    VERBS.iter().find_map(|&(verb, name)| {
        let (before, after) = scan::split(message, verb)?;
        Some(Sentence {
            before,
            after,
            name,
        })
    })
}

/// Reads a remark by its wording, which is all that a log has.
pub fn from_wording<'a>(remark: &Remark<'a>) -> Option<InlinerMessage<'a>> {
    let Sentence {
        before,
        after,
        name,
    } = split_at_verb(remark.message)?;
    let before = before.trim_start_matches("Not inlining. Cost of inlining ");
    let is_quoted = after.starts_with('\'');
    let (callee, caller, mut rest) = if is_quoted {
        let (_, callee) = before.strip_suffix('\'')?.rsplit_once('\'')?;
        let (caller, rest) = after[1..].split_once('\'')?;
        (callee, caller, rest)
    } else {
        let ends = AFTER_CALLER.iter().filter_map(|words| after.find(words));
        let (caller, rest) = after.split_at(ends.min().unwrap_or(after.len()));
        (before, caller, rest)
    };
    // Parallel compilers may write into each other's lines.
    if !is_symbol(callee) || !is_symbol(caller) || rest.contains(" inlined into ") {
        return None;
    }
    let mut site = None;
    if let Some((before, after)) = scan::split(rest, " at callsite ") {
        site = Some(match after.rsplit_once(';') {
            Some((whole_site, _)) => whole_site,
            // LLVM 11 ends a site with nothing. Only clang's flag then shows that it was not cut off.
            None if !is_quoted && !remark.pass.is_empty() => without_hotness(after),
            None => return None,
        });
        rest = before;
    }
    let name = if rest.contains("definition is unavailable") {
        "NoDefinition"
    } else if rest.contains("cost=always") {
        "AlwaysInline"
    } else if rest.contains("cost=never") {
        "NeverInline"
    } else {
        name
    };
    Some(InlinerMessage {
        callee,
        caller,
        is_inlined: matches!(
            name,
            "Inlined" | "AlwaysInline" | "HotInline" | "PartiallyInlined"
        ),
        reason: parse_reason(rest).or(usual_reason(name))?,
        cost: parse_cost(rest),
        site,
    })
}

/// Only Objective-C's symbols, such as `-[Shape area]`, hold a blank.
fn is_symbol(text: &str) -> bool {
    !text.is_empty() && (!text.contains(' ') || text.contains("-[") || text.contains("+["))
}

fn without_hotness(text: &str) -> &str {
    scan::split(text, " (hotness").map_or(text, |(before, _)| before)
}

fn parse_reason(text: &str) -> Option<&str> {
    let (_, reason) = scan::split(without_hotness(text), ": ")?;
    Some(reason.trim())
}

fn parse_cost(text: &str) -> Option<InlineCost> {
    let number_after = |key| {
        let (_, rest) = scan::split(text, key)?;
        let (digits, _) = rest.split_once([',', ')', ' '])?;
        digits.parse().ok()
    };
    Some(InlineCost {
        cost: number_after("cost=")?,
        threshold: number_after("threshold=")?,
    })
}
