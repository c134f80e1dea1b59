//! Flat and cumulative time for any grouping of timers.

use super::report::{Aside, Report};
use super::tree::{NodeId, TimerId, Tree};

/// `None` is what the format cannot say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    pub flat: Option<u64>,
    pub cumulative: Option<u64>,
    pub count: Option<u64>,
}

impl Sum {
    pub fn add(&mut self, other: Sum) {
        let add = |a: Option<u64>, b: Option<u64>| Some(a?.saturating_add(b?));
        *self = Sum {
            flat: add(self.flat, other.flat),
            cumulative: add(self.cumulative, other.cumulative),
            count: add(self.count, other.count),
        };
    }
}

/// Visits every node in depth-first order, saying whether it is the outermost of its group on its path.
pub fn visit(
    tree: &Tree,
    groups: usize,
    group_of: impl Fn(NodeId) -> Option<usize>,
    mut visit: impl FnMut(NodeId, usize, bool),
) {
    let mut open = vec![0u32; groups];
    let mut path = vec![(tree.children(NodeId::ROOT).iter(), None::<usize>)];
    while let Some((children, group)) = path.last_mut() {
        let Some(&child) = children.next() else {
            group.iter().for_each(|&group| open[group] -= 1);
            path.pop();
            continue;
        };
        let group = group_of(child);
        if let Some(group) = group {
            visit(child, group, open[group] == 0);
            open[group] += 1;
        }
        path.push((tree.children(child).iter(), group));
    }
}

/// The sum of each group that occurs. A group's cumulative time is computed afresh: adding its members would count
/// twice the time during which one is open inside another.
pub fn from_tree(
    report: &Report,
    groups: usize,
    group_of: impl Fn(NodeId) -> Option<usize>,
) -> Vec<(usize, Sum)> {
    let mut sums = vec![[0u64; 3]; groups];
    let mut occurs = vec![false; groups];
    visit(&report.tree, groups, group_of, |id, group, is_outermost| {
        let node = &report.tree[id];
        let parts = [
            node.flat,
            if is_outermost { node.time } else { 0 },
            node.count,
        ];
        sums[group]
            .iter_mut()
            .zip(parts)
            .for_each(|(sum, part)| *sum = sum.saturating_add(part));
        occurs[group] = true;
    });
    let sum = |[flat, cumulative, count]: [u64; 3]| Sum {
        flat: report.has_flat.then_some(flat),
        cumulative: Some(cumulative),
        count: report.has_counts.then_some(count),
    };
    sums.into_iter()
        .enumerate()
        .filter(|&(group, _)| occurs[group])
        .map(|(group, parts)| (group, sum(parts)))
        .collect()
}

/// For each timer, the first one of the same name, which stands for them all when details are merged.
pub fn representatives(tree: &Tree) -> Vec<TimerId> {
    let mut first = vec![None; tree.strings.len()];
    tree.timers
        .iter()
        .zip(0..)
        .map(|(timer, id)| *first[timer.name.index()].get_or_insert(TimerId(id)))
        .collect()
}

/// Every timer with its times, told apart by name or by name and detail.
pub fn timers(report: &Report, with_detail: bool) -> Vec<(TimerId, Sum)> {
    if !report.stated.is_empty() {
        return report
            .stated
            .iter()
            .map(|(&timer, &sum)| (timer, sum))
            .collect();
    }
    let tree = &report.tree;
    let merged = if with_detail {
        Vec::new()
    } else {
        representatives(tree)
    };
    let group_of = |node: NodeId| {
        Some(
            merged
                .get(tree[node].timer.0 as usize)
                .unwrap_or(&tree[node].timer)
                .0 as usize,
        )
    };
    let asides = report
        .asides
        .iter()
        .filter(|(key, _)| !matches!(key.0, Aside::StartedFrom(_)))
        .map(|(key, &sum)| (key.1, sum));
    let sums = from_tree(report, tree.timers.len(), group_of);
    // Collected before the asides are added, so that the large list is converted in place.
    let mut timers: Vec<_> = sums
        .into_iter()
        .map(|(group, sum)| (TimerId(group as u32), sum))
        .collect();
    timers.extend(asides);
    timers
}
