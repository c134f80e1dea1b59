//! The figure and the lines of Matches on the Overview.

use super::cause_groups::{self, CauseGroup};
use super::totals::ProfileTotals;
use super::{cold, context_text, links, sites, summary};
use crate::memprof::explain::Cause;
use crate::memprof::matches::{Matches, PANE};
use crate::view::format::{counted, size};
use crate::view::{Finding, Headline, Kind, Link, Tone, Value};

/// The share of the profile's bytes that is matched or, without IR, the bytes themselves.
pub fn headline(matches: &Matches) -> Headline {
    let totals = ProfileTotals::of(matches);
    let all = totals.all.bytes;
    if !matches.has_ir() {
        let (cold, hot) = (totals.cold.bytes, totals.hot.bytes);
        return Headline::new("bytes", Kind::Size, all, "allocated")
            .share("cold", cold, Tone::Cold)
            .share(
                "not cold",
                all.saturating_sub(cold).saturating_sub(hot),
                Tone::Plain,
            )
            .share("hot", hot, Tone::Hot);
    }
    let (matched, stale) = (totals.matched.bytes, totals.stale.bytes);
    let hintable = totals.hintable.bytes;
    Headline::new(
        "matched",
        Kind::Percent,
        Value::share(matched, all),
        "of bytes matched",
    )
    .share("sound", matched.saturating_sub(stale), Tone::Good)
    .share("stale", stale, Tone::Warning)
    .share("missed", hintable.saturating_sub(matched), Tone::Bad)
    .share(
        "cannot be hinted",
        all.saturating_sub(hintable),
        Tone::Faint,
    )
}

pub fn all(matches: &Matches) -> Vec<Finding> {
    let totals = ProfileTotals::of(matches);
    let groups = cause_groups::by_cause(matches);
    let mut findings = vec![matched_contexts(matches, &totals)];
    findings.extend(cold::findings(matches));
    findings.extend(sites::finding(matches));
    if let Some(finding) = largest_miss(&groups) {
        findings.push(finding);
    }
    if let Some(group) = groups.iter().find(|group| group.is_stale) {
        let text = format!(
            "LLVM calls {} matched although a caller is gone",
            counted(totals.stale.contexts, "context")
        );
        findings.push(Finding::new(Tone::Warning, text, group.link()));
    }
    for warning in summary::warnings(matches) {
        let link = Link::to_view(PANE, links::PLOT);
        findings.push(Finding::new(Tone::Warning, warning, link));
    }
    if let Some(finding) = largest_cold_context(matches) {
        findings.push(finding);
    }
    findings
}

fn matched_contexts(matches: &Matches, totals: &ProfileTotals) -> Finding {
    let tone = if !matches.has_ir() {
        Tone::Plain
    } else if totals.matched.bytes == totals.hintable.bytes {
        Tone::Good
    } else if totals.matched.bytes == 0 {
        Tone::Bad
    } else {
        Tone::Warning
    };
    let link = Link::to_view(PANE, links::CONTEXTS);
    Finding::new(tone, summary::headline(matches), link)
}

/// The cause with the most unmatched bytes. What cannot be hinted at all is named only if nothing else is missed.
fn largest_miss(groups: &[CauseGroup]) -> Option<Finding> {
    let mut misses = groups.iter().filter(|group| !group.is_stale);
    let hintable = misses
        .clone()
        .find(|group| group.cause != Cause::NotAllocation);
    let (group, tone) = match hintable {
        Some(group) => (group, Tone::Warning),
        None => (misses.next()?, Tone::Plain),
    };
    let text = format!(
        "Largest miss: {} in {} ({})",
        size(group.bytes),
        counted(group.contexts.len(), "context"),
        group.cause.title()
    );
    Some(Finding::new(tone, text, group.link()))
}

fn largest_cold_context(matches: &Matches) -> Option<Finding> {
    let mut largest_first = matches.inputs.contexts.ids();
    let context = largest_first.find(|&context| matches.is_cold(context))?;
    let text = format!(
        "Largest cold context: {} in {}",
        size(matches.bytes(context)),
        context_text::allocating_function(matches, context).brief()
    );
    let link = links::to_context(matches, context);
    Some(Finding::new(Tone::Plain, text, link))
}
