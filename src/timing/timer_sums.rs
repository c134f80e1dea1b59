//! Flat and cumulative time for any grouping of timers.

use super::report::{Aside, TimeReport};
use super::sum::TimeSum;
use super::tree::{TimerId, TimerKey, TimerNodeId, TimerTree};
use crate::id::{Id, IdVec};

/// Every timer of a report with its times.
pub fn timer_sums(report: &TimeReport, key: TimerKey) -> Vec<(TimerId, TimeSum)> {
    if !report.stated.is_empty() {
        let stated = report.stated.iter();
        return stated.map(|(&timer, &sum)| (timer, sum)).collect();
    }
    let tree = &report.tree;
    let timer_count = tree.timers.len();
    let mut sums = match key {
        TimerKey::NameAndDetail => group_sums(report, timer_count, |node| Some(tree[node].timer)),
        TimerKey::Name => {
            let first = first_of_each_name(tree);
            group_sums(report, timer_count, |node| Some(first[tree[node].timer]))
        }
    };
    for ((aside, timer), &sum) in &report.asides {
        if !matches!(aside, Aside::StartedFrom(_)) {
            sums.push((*timer, sum));
        }
    }
    sums
}

/// For each timer, the first one of the same name, which stands for them all when details are merged.
fn first_of_each_name(tree: &TimerTree) -> IdVec<TimerId, TimerId> {
    let mut first_by_name = vec![None; tree.strings.len()];
    tree.timers
        .entries()
        .map(|(id, timer)| *first_by_name[timer.name.index()].get_or_insert(id))
        .collect()
}

/// The figures of a group so far. It is half the size of a [`TimeSum`], and every timer may need one.
#[derive(Clone, Copy, Default)]
struct RunningSum {
    flat: u64,
    cumulative: u64,
    count: u64,
}

/// The sum of each group of nodes that occurs, in the order of the groups' ids.
///
/// A group's cumulative time is that of its outermost nodes: adding all its members would count twice the time during
/// which one is open inside another.
pub fn group_sums<G: Id>(
    report: &TimeReport,
    group_count: usize,
    group_of: impl Fn(TimerNodeId) -> Option<G>,
) -> Vec<(G, TimeSum)> {
    let mut sums: IdVec<G, _> = vec![RunningSum::default(); group_count].into();
    let mut occurs: IdVec<G, _> = vec![false; group_count].into();
    let add_node = |id, group: G, is_outermost| {
        let node = &report.tree[id];
        let sum = &mut sums[group];
        sum.flat = sum.flat.saturating_add(node.flat);
        sum.count = sum.count.saturating_add(node.count);
        if is_outermost {
            sum.cumulative = sum.cumulative.saturating_add(node.time);
        }
        occurs[group] = true;
    };
    visit_groups(&report.tree, group_count, group_of, add_node);

    let finish = |sum: &RunningSum| TimeSum {
        flat: report.has_flat.then_some(sum.flat),
        cumulative: Some(sum.cumulative),
        count: report.has_counts.then_some(sum.count),
    };
    sums.entries()
        .filter(|&(group, _)| occurs[group])
        .map(|(group, sum)| (group, finish(sum)))
        .collect()
}

/// Visits every node that has a group, depth first, saying whether it is the outermost of its group on its path.
fn visit_groups<G: Id>(
    tree: &TimerTree,
    group_count: usize,
    group_of: impl Fn(TimerNodeId) -> Option<G>,
    mut visit: impl FnMut(TimerNodeId, G, bool),
) {
    let mut open_nodes: IdVec<G, u32> = vec![0; group_count].into();
    let mut path = vec![(tree.children(TimerNodeId::ROOT).iter(), None::<G>)];
    while let Some((children, parent_group)) = path.last_mut() {
        let Some(&child) = children.next() else {
            if let Some(group) = *parent_group {
                open_nodes[group] -= 1;
            }
            path.pop();
            continue;
        };
        let group = group_of(child);
        if let Some(group) = group {
            visit(child, group, open_nodes[group] == 0);
            open_nodes[group] += 1;
        }
        path.push((tree.children(child).iter(), group));
    }
}

/// The nodes of the wanted timers that lie within no other such node, depth first. Recursion counts once among them.
pub fn outermost_nodes(tree: &TimerTree, is_wanted: impl Fn(TimerId) -> bool) -> Vec<TimerNodeId> {
    let mut found = Vec::new();
    let mut path = vec![tree.children(TimerNodeId::ROOT).iter()];
    while let Some(children) = path.last_mut() {
        let Some(&child) = children.next() else {
            path.pop();
            continue;
        };
        if is_wanted(tree[child].timer) {
            found.push(child);
        } else {
            path.push(tree.children(child).iter());
        }
    }
    found
}
