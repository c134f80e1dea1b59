//! The lines of Timing on the Overview.

use std::cmp::Reverse;

use super::amounts::{amount_and_share_text, amount_text};
use super::blame_rows::BlameRow;
use super::list_rows::{TimeMeasure, row_key};
use super::passes::pass_rows;
use crate::timing::functions::function_times;
use crate::timing::options::TimerGrouping;
use crate::timing::scope::last_component;
use crate::timing::subject::{RootId, Timing};
use crate::timing::timer_names::{GCC_REMAINDER, is_header};
use crate::timing::timer_sums::timer_sums;
use crate::timing::tree::TimerKey;
use crate::timing::view_names::{self, PANE};
use crate::view::{Finding, Link, Tone};

pub fn findings(timing: &Timing) -> Vec<Finding> {
    let passes = pass_rows(timing);
    let mut findings = Vec::new();
    for root in timing.roots.ids() {
        match passes.iter().find(|pass| pass.root == root) {
            Some(pass) => findings.push(costliest_pass(timing, pass)),
            None => findings.extend(costliest_timer(timing, root)),
        }
        findings.extend(costliest_header(timing, root));
        findings.extend(slowest_function(timing, root));
    }
    findings
}

fn costliest_pass(timing: &Timing, pass: &BlameRow) -> Finding {
    let time = amount_and_share_text(timing, pass.root, pass.sum.cumulative);
    let text = format!("Costliest pass: {}, {time}", pass.item.name());
    Finding::new(Tone::Plain, text, Link::to_view(PANE, view_names::PASSES))
}

fn costliest_timer(timing: &Timing, root: RootId) -> Option<Finding> {
    let report = &timing.roots[root];
    let tree = &report.tree;
    let timers = timer_sums(report, TimerKey::Name);
    let measure = if timers.iter().any(|(_, sum)| sum.flat.is_some()) {
        TimeMeasure::Flat
    } else {
        TimeMeasure::Cumulative
    };
    // GCC's timer for whatever has none of its own is nothing to act on.
    let (timer, sum) = timers
        .into_iter()
        .filter(|&(timer, _)| tree.name(timer) != GCC_REMAINDER)
        .max_by_key(|(timer, sum)| (measure.of(sum), tree.name(*timer)))?;
    let text = format!(
        "{}: the costliest timer is {}, {}",
        report.kind.producer,
        tree.name(timer),
        amount_and_share_text(timing, root, measure.of(&sum))
    );
    let link = if timing.lists_by == TimerGrouping::Timer {
        let key = row_key(report, timer, TimerKey::Name);
        Link::to_row(PANE, view_names::FLAT, key)
    } else {
        Link::to_view(PANE, view_names::FLAT)
    };
    Some(Finding::new(Tone::Plain, text, link))
}

fn costliest_header(timing: &Timing, root: RootId) -> Option<Finding> {
    let report = &timing.roots[root];
    if !report.is_trace() {
        return None;
    }
    let tree = &report.tree;
    let (timer, sum) = timer_sums(report, TimerKey::NameAndDetail)
        .into_iter()
        .filter(|&(timer, _)| is_header(tree.name(timer)))
        .min_by_key(|&(timer, sum)| (Reverse(sum.cumulative), tree.detail(timer)))?;
    let path = tree.detail(timer);
    let time = amount_and_share_text(timing, root, sum.cumulative);
    let text = format!("Costliest header: {}, {time}", last_component(path));
    let link = Link::to_row(PANE, view_names::HEADERS, path);
    Some(Finding::new(Tone::Plain, text, link))
}

fn slowest_function(timing: &Timing, root: RootId) -> Option<Finding> {
    let functions = function_times(&timing.roots[root]);
    let slowest = functions.first()?;
    let name = slowest.name.brief();
    let time = amount_text(timing, root, slowest.sum.flat);
    let text = format!("Slowest function to compile: {name}, {time}");
    let link = Link::to_row(PANE, view_names::FUNCTIONS, slowest.name.symbol());
    Some(Finding::new(Tone::Plain, text, link))
}
