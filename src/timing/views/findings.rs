//! The totals for programs, and the lines for the Overview.

use std::sync::Arc;

use super::{Timing, blame, lists};
use crate::timing::By;
use crate::timing::functions::functions;
use crate::timing::report::Report;
use crate::timing::sums::{self, Sum};
use crate::view::{Finding, Link, Tone, Value};

pub fn facts(timing: &Timing) -> Vec<(&'static str, Value)> {
    let roots = &timing.roots;
    let totals: Vec<_> = roots
        .iter()
        .map(|root| lists::total(root, timing.lists_by))
        .collect();
    let unit = |root: &Report| Value::from(if root.kind.is_samples { "samples" } else { "s" });
    let clock =
        |root: &Report| Value::from((!root.kind.is_samples).then(|| root.kind.clock.word()));
    let shared = |of: &dyn Fn(&Report) -> Value| {
        roots
            .iter()
            .map(|root| of(root))
            .reduce(|a, b| if a == b { a } else { Value::Unknown })
            .unwrap_or(Value::Unknown)
    };
    let describe = |(index, root): (usize, &Arc<Report>)| {
        let total = timing.amount(index, totals[index]);
        Value::Record(vec![
            ("producer", root.kind.producer.clone().into()),
            ("unit", unit(root)),
            ("clock", clock(root)),
            ("total", total),
        ])
    };
    // A tool's trace and its report may well be of the same run.
    let tool = |root: &Report| root.kind.producer.split(' ').next().map(str::to_owned);
    let can_be_added = roots.windows(2).all(|pair| {
        unit(&pair[0]) == unit(&pair[1])
            && clock(&pair[0]) == clock(&pair[1])
            && tool(&pair[0]) != tool(&pair[1])
    });
    let total = totals
        .iter()
        .copied()
        .reduce(|a, b| Some(a?.saturating_add(b?)))
        .filter(|_| can_be_added);
    vec![
        ("unit", shared(&unit)),
        ("clock", shared(&clock)),
        (
            "total",
            total.map_or(Value::Unknown, |total| timing.amount(0, total)),
        ),
        ("roots", roots.iter().enumerate().map(describe).collect()),
    ]
}

fn costliest_timer(timing: &Timing, index: usize) -> Option<Finding> {
    let root = &timing.roots[index];
    let timers = sums::timers(root, false);
    let has_flat = timers.iter().any(|(_, sum)| sum.flat.is_some());
    let weight = |sum: &Sum| if has_flat { sum.flat } else { sum.cumulative };
    // GCC's timer for whatever has none of its own is nothing to act on.
    let named = timers
        .into_iter()
        .filter(|(timer, _)| root.tree.name(*timer) != "rest of compilation");
    let (timer, sum) = named.max_by_key(|(timer, sum)| (weight(sum), root.tree.name(*timer)))?;
    let (name, time) = (
        root.tree.name(timer),
        timing.spell_with_share(index, weight(&sum)),
    );
    let link = Link::to_view(crate::timing::PANE, "flat");
    let link = if timing.lists_by == By::Timer {
        Link::to_row(crate::timing::PANE, "flat", lists::key(root, timer, false))
    } else {
        link
    };
    Some(Finding::new(
        Tone::Plain,
        format!(
            "{}: the costliest timer is {name}, {time}",
            root.kind.producer
        ),
        link,
    ))
}

pub fn findings(timing: &Timing) -> Vec<Finding> {
    let (mut findings, passes) = (Vec::new(), blame::costliest_passes(timing));
    for (index, root) in timing.roots.iter().enumerate() {
        if let Some((_, pass, time)) = passes.iter().find(|pass| pass.0 == index) {
            let text = format!(
                "Costliest pass: {pass}, {}",
                timing.spell_with_share(index, *time)
            );
            findings.push(Finding::new(
                Tone::Plain,
                text,
                Link::to_view(crate::timing::PANE, "passes"),
            ));
        } else {
            findings.extend(costliest_timer(timing, index));
        }
        if let Some((timer, sum)) = blame::sums_of(root, blame::is_header).into_iter().next() {
            let path = root.tree.detail(timer);
            let text = format!(
                "Costliest header: {}, {}",
                path.rsplit('/').next().unwrap_or(path),
                timing.spell_with_share(index, sum.cumulative)
            );
            findings.push(Finding::new(
                Tone::Plain,
                text,
                Link::to_row(crate::timing::PANE, "headers", path),
            ));
        }
        if let Some(function) = functions(root).first() {
            let text = format!(
                "Slowest function to compile: {}, {}",
                function.name.brief(),
                timing.spell(index, function.sum.flat)
            );
            findings.push(Finding::new(
                Tone::Plain,
                text,
                Link::to_row(crate::timing::PANE, "functions", function.name.symbol()),
            ));
        }
    }
    findings
}
