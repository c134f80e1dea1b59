//! The messages of LLVM's inliner:
//!
//! ```text
//! 'g' inlined into 'f' with (cost=-30, threshold=337) at callsite g2:0:40 @ f:1:11;
//! 'g' not inlined into 'f' because it should never be inlined (cost=never): recursive
//! g will not be inlined into f because its definition is unavailable
//! ```

use crate::inlining::grow::Grower;
use crate::inlining::model::{Decision, UNAVAILABLE};
use crate::input::scan;
use crate::llvm::remarks::Remark;

/// The words between callee and caller, whether they mean success, and the reason where the rest gives none.
const VERBS: [(&str, bool, &str); 5] = [
    ("' inlined into '", true, "cheap enough"),
    ("' not inlined into '", false, "too costly"),
    ("' is not inlined into '", false, "not inlined"),
    ("' increases the cost of inlining '", false, "deferred"),
    (" will not be inlined into ", false, UNAVAILABLE),
];

/// False if the message is not one of these.
pub fn add(grower: &mut Grower, remark: &Remark) -> bool {
    let split = |&(verb, is_inlined, reason): &(&str, bool, &'static str)| {
        let (callee, rest) = scan::split(remark.message, verb)?;
        let (caller, rest) = if verb.ends_with('\'') {
            rest.split_once('\'')?
        } else {
            scan::split(rest, " because ")?
        };
        Some((
            callee.split_once('\'').map_or(callee, |(_, name)| name),
            caller,
            rest,
            is_inlined,
            reason,
        ))
    };
    let Some((callee, caller, rest, is_inlined, usual_reason)) = VERBS.iter().find_map(split)
    else {
        return false;
    };
    let (rest, site) = scan::split(rest, " at callsite ").map_or((rest, None), |(rest, site)| {
        (rest, Some(site.rsplit_once(';')))
    });
    if site == Some(None) {
        return false;
    }
    let numbers = scan::split(rest, "(cost=")
        .and_then(|(_, rest)| scan::split(rest.split_once(')')?.0, ", threshold="));
    let cost =
        numbers.and_then(|(cost, threshold)| Some((cost.parse().ok()?, threshold.parse().ok()?)));
    let reason = scan::split(
        scan::split(rest, " (hotness").map_or(rest, |parts| parts.0),
        ": ",
    )
    .map_or(usual_reason, |(_, reason)| reason.trim());
    let functions = [grower.function(callee), grower.function(caller)];
    for (function, definition) in functions
        .into_iter()
        .zip(["Callee", "Caller"].map(|key| remark.argument(key)?.position.as_ref()))
    {
        let known = &mut grower.unit.functions[function].position;
        if definition.is_some() && known.as_ref() != definition {
            *known = definition.cloned();
        }
    }
    let [callee, caller] = functions;
    let decision = Decision {
        callee,
        caller,
        is_inlined,
        reason: reason.into(),
        cost,
        position: remark.position.clone(),
        ..Decision::default()
    };
    grower.add(decision, site.flatten().map(|(site, _)| site));
    true
}
