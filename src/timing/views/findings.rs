//! The figure and the lines of Timing on the Overview.

use std::cmp::Reverse;

use super::amounts::{amount, amount_and_share_text, amount_text, time_kind};
use super::blame_rows::BlameRow;
use super::list_rows::{TimeMeasure, row_key};
use super::passes::pass_rows;
use super::step_figure::time_text;
use crate::symbols::{file_name, is_library_function, is_library_path};
use crate::timing::functions::function_times;
use crate::timing::options::TimerGrouping;
use crate::timing::report_kind::TimeUnit;
use crate::timing::steps::{Step, seconds};
use crate::timing::subject::{RootId, Timing};
use crate::timing::timer_names::{GCC_REMAINDER, is_header};
use crate::timing::timer_sums::timer_sums;
use crate::timing::tree::TimerKey;
use crate::timing::view_names::{self, PANE};
use crate::timing::work::time_by_work;
use crate::view::{Finding, Headline, Kind, Link, Tone};

/// The total of the first root, by the kinds of work. Roots are never added to one another.
pub fn headline(timing: &Timing) -> Option<Headline> {
    let Some((root, report)) = timing.roots.entries().next() else {
        return steps_headline(timing);
    };
    let mut caption = match report.kind.clock_of_times() {
        Some(clock) => format!("{} time", clock.name()),
        None => report.kind.unit.name().to_owned(),
    };
    let mut total = amount(timing, root, report.total);
    let mut kind = time_kind(timing);
    // A card has no room for all the digits.
    if report.kind.unit == TimeUnit::Cycles {
        total = total.number().map(|cycles| cycles / 1e6).into();
        kind = Kind::Real;
        caption = "million cycles".to_owned();
    }
    if timing.roots.len() > 1 {
        caption += &format!(" ({})", report.kind.producer);
    }
    let rows = if timing.has_several_units() {
        view_names::UNITS
    } else {
        view_names::FLAT
    };
    let mut headline =
        Headline::new(report.kind.producer.name(), kind, total, caption).with_rows_of(rows);
    let mut works = Vec::from_iter(time_by_work(report));
    works.sort_by_key(|&(_, time)| Reverse(time));
    if report.has_flat && works.len() > 1 {
        for (work, time) in works {
            headline = headline.share_of_work(work, time);
        }
    }
    Some(headline)
}

/// The work of all steps. Unlike the length of the last run, it does not depend on how much that run had to do.
fn steps_headline(timing: &Timing) -> Option<Headline> {
    let log = &timing.steps.logs.first()?.log;
    let work = seconds(log.steps.iter().map(Step::length).sum());
    let system = log.system.name();
    let headline = Headline::new(system, Kind::Seconds, work, format!("in {system}'s steps"));
    Some(headline.with_rows_of(view_names::STEPS))
}

fn slowest_step(timing: &Timing) -> Option<Finding> {
    let steps = timing.steps.logs.iter().flat_map(|timed| &timed.log.steps);
    let step = steps.max_by_key(|step| step.length())?;
    let name = file_name(&step.name);
    let text = format!(
        "Slowest step of the build: {name}, {}",
        time_text(step.length())
    );
    let link = Link::to_row(PANE, view_names::STEPS, step.name.as_str());
    Some(Finding::new(Tone::Plain, text, link))
}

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
    findings.extend(slowest_step(timing));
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
    // A comparison beside this line may be in the other clock.
    let clock = match report.kind.clock_of_times() {
        Some(clock) if timing.whole_build.has_cpu_time() => format!(" in {} time", clock.name()),
        _ => String::new(),
    };
    let text = format!(
        "{}: the costliest timer{clock} is {}, {}",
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
        .min_by_key(|&(timer, sum)| {
            let path = tree.detail(timer);
            (is_library_path(path), Reverse(sum.cumulative), path)
        })?;
    let path = tree.detail(timer);
    let whose = if is_library_path(path) {
        ""
    } else {
        " of the project"
    };
    let time = amount_and_share_text(timing, root, sum.cumulative);
    let text = format!("Costliest header{whose}: {}, {time}", file_name(path));
    let link = Link::to_row(PANE, view_names::HEADERS, path);
    Some(Finding::new(Tone::Plain, text, link))
}

fn slowest_function(timing: &Timing, root: RootId) -> Option<Finding> {
    let functions = function_times(&timing.roots[root]);
    let own = functions
        .iter()
        .position(|function| !is_library_function(&function.name));
    let slowest = functions.get(own.unwrap_or(0))?;
    let whose = if own > Some(0) { " of the project" } else { "" };
    let name = slowest.name.brief();
    let time = amount_text(timing, root, slowest.sum.flat);
    let text = format!("Slowest function{whose} to compile: {name}, {time}");
    let link = Link::to_row(PANE, view_names::FUNCTIONS, slowest.name.symbol());
    Some(Finding::new(Tone::Plain, text, link))
}
