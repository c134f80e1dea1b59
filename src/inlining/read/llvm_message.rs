//! The messages of LLVM's inliner:
//!
//! ```text
//! 'g' inlined into 'f' with (cost=-30, threshold=337) at callsite g2:0:40 @ f:1:11;
//! 'g' not inlined into 'f' because it should never be inlined (cost=never): recursive
//! g will not be inlined into f because its definition is unavailable
//! ```

use crate::inlining::model::{Decision, InlineCost};
use crate::inlining::reasons::UNAVAILABLE;
use crate::inlining::tree_builder::InlineTreeBuilder;
use crate::input::scan;
use crate::llvm::remarks::Remark;

/// One form of message, known by the words between callee and caller.
struct MessageForm {
    verb: &'static str,
    is_inlined: bool,
    /// The reason where the message gives none.
    usual_reason: &'static str,
}

const FORMS: [MessageForm; 5] = [
    MessageForm::new("' inlined into '", true, "cheap enough"),
    MessageForm::new("' not inlined into '", false, "too costly"),
    MessageForm::new("' is not inlined into '", false, "not inlined"),
    MessageForm::new("' increases the cost of inlining '", false, "deferred"),
    MessageForm::new(" will not be inlined into ", false, UNAVAILABLE),
];

/// What a message says of a call.
struct InlinerMessage<'a> {
    callee: &'a str,
    caller: &'a str,
    is_inlined: bool,
    reason: &'a str,
    cost: Option<InlineCost>,
    site: Option<&'a str>,
}

impl MessageForm {
    const fn new(verb: &'static str, is_inlined: bool, usual_reason: &'static str) -> Self {
        MessageForm {
            verb,
            is_inlined,
            usual_reason,
        }
    }

    /// The callee, the caller and the rest of a message, if it has this form.
    fn split<'a>(&self, message: &'a str) -> Option<(&'a str, &'a str, &'a str)> {
        let (callee, rest) = scan::split(message, self.verb)?;
        let (caller, rest) = if self.verb.ends_with('\'') {
            rest.split_once('\'')?
        } else {
            scan::split(rest, " because ")?
        };
        let callee = callee.split_once('\'').map_or(callee, |(_, name)| name);
        Some((callee, caller, rest))
    }
}

fn parse(message: &str) -> Option<InlinerMessage<'_>> {
    let (form, (callee, caller, mut rest)) = FORMS
        .iter()
        .find_map(|form| Some((form, form.split(message)?)))?;
    let mut site = None;
    if let Some((before, after)) = scan::split(rest, " at callsite ") {
        // A site without its `;` was cut off.
        let (whole_site, _) = after.rsplit_once(';')?;
        site = Some(whole_site);
        rest = before;
    }
    Some(InlinerMessage {
        callee,
        caller,
        is_inlined: form.is_inlined,
        reason: parse_reason(rest).unwrap_or(form.usual_reason),
        cost: parse_cost(rest),
        site,
    })
}

fn parse_reason(text: &str) -> Option<&str> {
    let text = scan::split(text, " (hotness").map_or(text, |(before, _)| before);
    let (_, reason) = scan::split(text, ": ")?;
    Some(reason.trim())
}

fn parse_cost(text: &str) -> Option<InlineCost> {
    let (_, rest) = scan::split(text, "(cost=")?;
    let (numbers, _) = rest.split_once(')')?;
    let (cost, threshold) = scan::split(numbers, ", threshold=")?;
    Some(InlineCost {
        cost: cost.parse().ok()?,
        threshold: threshold.parse().ok()?,
    })
}

/// Adds the decision that a remark reports, and returns whether its message was of a known form.
pub fn add(builder: &mut InlineTreeBuilder, remark: &Remark) -> bool {
    let Some(message) = parse(remark.message) else {
        return false;
    };
    let callee = builder.function(message.callee);
    let caller = builder.function(message.caller);
    for (function, key) in [(callee, "Callee"), (caller, "Caller")] {
        let known = &mut builder.unit.functions[function].position;
        if let Some(argument) = remark.argument(key)
            && argument.position.is_some()
            && *known != argument.position
        {
            *known = argument.position.clone();
        }
    }
    let reason = builder.reasons.intern(message.reason);
    let mut decision = Decision::new(callee, caller, message.is_inlined, reason);
    decision.cost = message.cost;
    decision.position = remark.position.clone();
    builder.add(decision, message.site);
    true
}
