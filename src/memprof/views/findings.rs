//! The lines of Matches on the Overview.

use super::cause_groups::{self, CauseGroup};
use super::totals::ProfileTotals;
use super::{context_text, links, summary};
use crate::memprof::explain::Cause;
use crate::memprof::matches::{Matches, PANE};
use crate::view::format::{counted, size};
use crate::view::{Finding, Link, Tone};

pub fn all(matches: &Matches) -> Vec<Finding> {
    let totals = ProfileTotals::of(matches);
    let groups = cause_groups::by_cause(matches);
    let mut findings = vec![headline(matches, &totals)];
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

fn headline(matches: &Matches, totals: &ProfileTotals) -> Finding {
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
