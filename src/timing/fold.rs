//! Writes folded stacks, for flame graph tools. Times are in microseconds.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use super::report::Report;
use super::tree::{NodeId, TimerId};
use crate::view::format::inert;

/// `prefix` is the first frame, with its `;`, where several roots share a file.
pub fn write(
    out: &mut dyn Write,
    report: &Report,
    prefix: &str,
    label: impl Fn(TimerId) -> String,
) -> Result<()> {
    // The format has no escapes.
    let frame = |text: &str| inert(text).replace(';', ",");
    let weight = |ticks: u64| {
        if report.kind.is_samples {
            report.kind.amount(ticks)
        } else {
            (ticks as f64 / 1e3).round()
        }
    };
    let unplaced: Vec<_> = report
        .asides
        .iter()
        .filter_map(|((_, timer), sum)| Some((*timer, sum.flat?)))
        .collect();
    if !unplaced.is_empty() {
        return unplaced
            .into_iter()
            .filter(|row| row.1 > 0)
            .try_for_each(|(timer, flat)| {
                writeln!(out, "{prefix}{} {}", frame(&label(timer)), weight(flat))
            });
    }
    let tree = &report.tree;
    // Nodes with one label are one frame; sorting by label also makes the output the same on every run.
    let mut pending = vec![(vec![NodeId::ROOT], 0, String::new())];
    let mut stack = String::new();
    while let Some((nodes, length, name)) = pending.pop() {
        stack.truncate(length);
        stack.push_str(&name);
        let mut children = BTreeMap::<String, Vec<NodeId>>::new();
        let mut own = nodes.iter().fold(0u64, |sum, &node| {
            sum.saturating_add(if report.has_flat {
                tree[node].flat
            } else {
                tree[node].time
            })
        });
        for &child in nodes.iter().flat_map(|&node| tree.children(node)) {
            own = own.saturating_sub(if report.has_flat { 0 } else { tree[child].time });
            children
                .entry(frame(&label(tree[child].timer)))
                .or_default()
                .push(child);
        }
        if weight(own) > 0.0 && nodes != [NodeId::ROOT] {
            writeln!(out, "{prefix}{stack} {}", weight(own))?;
        }
        stack.extend((nodes != [NodeId::ROOT]).then_some(';'));
        pending.extend(
            children
                .into_iter()
                .rev()
                .map(|(name, nodes)| (nodes, stack.len(), name)),
        );
    }
    Ok(())
}
