//! The writer of folded stacks, for flame graph tools. Times are in microseconds.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use super::report::TimeReport;
use super::report_kind::TICKS_PER_MICROSECOND;
use super::tree::{TimerId, TimerNodeId};
use crate::view::format::inert;

/// Writes one report. `prefix` is the first frame, with its `;`, where several reports share a file.
pub fn write_folded(
    out: &mut dyn Write,
    report: &TimeReport,
    prefix: &str,
    label: impl Fn(TimerId) -> String,
) -> Result<()> {
    // The format has no escapes.
    let frame_name = |timer| inert(&label(timer)).replace(';', ",");
    if report.asides.values().all(|sum| sum.flat.is_none()) {
        return write_tree(out, report, prefix, frame_name);
    }
    // The flat times are those of timers without a place in the tree, so each is a stack of one frame.
    let mut stacks = Vec::new();
    for (&(_, timer), sum) in &report.asides {
        if let Some(flat @ 1..) = sum.flat {
            stacks.push((frame_name(timer), flat));
        }
    }
    // Timers are numbered as threads happen to finish.
    stacks.sort_unstable();
    for (name, flat) in stacks {
        writeln!(out, "{prefix}{name} {}", weight(report, flat))?;
    }
    Ok(())
}

/// A frame that is still to be written. Sibling nodes with one label are one frame.
struct PendingFrame {
    name: String,
    nodes: Vec<TimerNodeId>,
    /// The length of the text of the frames above it.
    stack_length: usize,
}

fn write_tree(
    out: &mut dyn Write,
    report: &TimeReport,
    prefix: &str,
    frame_name: impl Fn(TimerId) -> String,
) -> Result<()> {
    let tree = &report.tree;
    let mut stack = String::new();
    let mut pending = vec![PendingFrame {
        name: String::new(),
        nodes: vec![TimerNodeId::ROOT],
        stack_length: 0,
    }];
    while let Some(frame) = pending.pop() {
        stack.truncate(frame.stack_length);
        if frame.nodes != [TimerNodeId::ROOT] {
            stack.push_str(&frame.name);
            let weight = weight(report, own_time(report, &frame.nodes));
            if weight > 0.0 {
                writeln!(out, "{prefix}{stack} {weight}")?;
            }
            stack.push(';');
        }
        // Sorting by name makes the output the same on every run.
        let mut children = BTreeMap::<String, Vec<TimerNodeId>>::new();
        for &child in frame.nodes.iter().flat_map(|&node| tree.children(node)) {
            let name = frame_name(tree[child].timer);
            children.entry(name).or_default().push(child);
        }
        for (name, nodes) in children.into_iter().rev() {
            pending.push(PendingFrame {
                name,
                nodes,
                stack_length: stack.len(),
            });
        }
    }
    Ok(())
}

/// The flat time of these nodes or, where the report has none, what their children leave of their time.
fn own_time(report: &TimeReport, nodes: &[TimerNodeId]) -> u64 {
    let tree = &report.tree;
    if report.has_flat {
        let flat_times = nodes.iter().map(|&node| tree[node].flat);
        return flat_times.fold(0, u64::saturating_add);
    }
    let times = nodes.iter().map(|&node| tree[node].time);
    let mut time = times.fold(0, u64::saturating_add);
    for &child in nodes.iter().flat_map(|&node| tree.children(node)) {
        time = time.saturating_sub(tree[child].time);
    }
    time
}

fn weight(report: &TimeReport, ticks: u64) -> f64 {
    if report.kind.clock_of_times().is_none() {
        report.kind.amount(ticks)
    } else {
        (ticks as f64 / TICKS_PER_MICROSECOND as f64).round()
    }
}
