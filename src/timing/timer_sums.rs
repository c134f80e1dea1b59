//! Flat and cumulative time for any grouping of timers.

use rayon::prelude::*;

use super::report::{Aside, TimeReport};
use super::sum::TimeSum;
use super::tree::{TimerId, TimerKey, TimerNodeId, TimerTree};
use crate::id::{Id, IdVec};

/// Every timer of a report with its times.
pub fn timer_sums(report: &TimeReport, key: TimerKey) -> Vec<(TimerId, TimeSum)> {
    let of_tree = tree_sums(report, key).into_present();
    of_tree.chain(sums_beside_tree(report)).collect()
}

/// The same, for a caller that keeps them in another form. A large build has so many that it pays to share them out.
pub fn par_timer_sums(
    report: &TimeReport,
    key: TimerKey,
) -> impl ParallelIterator<Item = (TimerId, TimeSum)> {
    let sums = tree_sums(report, key);
    let timers = (0..sums.occurs.len())
        .into_par_iter()
        .map(TimerId::from_index);
    let of_tree = timers.filter_map(move |timer| Some((timer, sums.get(timer)?)));
    of_tree.chain(sums_beside_tree(report))
}

/// There are none if the report states its own.
fn tree_sums(report: &TimeReport, key: TimerKey) -> GroupSums<TimerId> {
    let tree = &report.tree;
    let count = tree.timers.len();
    match key {
        _ if !report.stated.is_empty() => GroupSums::new(report, 0, |_| None),
        TimerKey::NameAndDetail => GroupSums::new(report, count, |node| Some(tree[node].timer)),
        TimerKey::Name => {
            let first = first_of_each_name(tree);
            GroupSums::new(report, count, |node| Some(first[tree[node].timer]))
        }
    }
}

/// The sums that the report states, or else those of its timers that are aside.
fn sums_beside_tree(report: &TimeReport) -> Vec<(TimerId, TimeSum)> {
    if !report.stated.is_empty() {
        let stated = report.stated.iter();
        return stated.map(|(&timer, &sum)| (timer, sum)).collect();
    }
    let mut sums = Vec::new();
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
pub fn group_sums<G: Id>(
    report: &TimeReport,
    group_count: usize,
    group_of: impl Fn(TimerNodeId) -> Option<G>,
) -> impl Iterator<Item = (G, TimeSum)> {
    GroupSums::new(report, group_count, group_of).into_present()
}

/// The sums of some groups of nodes.
///
/// A group's cumulative time is that of its outermost nodes: adding all its members would count twice the time during
/// which one is open inside another.
struct GroupSums<G> {
    sums: IdVec<G, RunningSum>,
    occurs: IdVec<G, bool>,
    has_flat: bool,
    has_counts: bool,
}

impl<G: Id> GroupSums<G> {
    fn new(
        report: &TimeReport,
        group_count: usize,
        group_of: impl Fn(TimerNodeId) -> Option<G>,
    ) -> Self {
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
        GroupSums {
            sums,
            occurs,
            has_flat: report.has_flat,
            has_counts: report.has_counts,
        }
    }

    /// `None` if no node is in the group.
    fn get(&self, group: G) -> Option<TimeSum> {
        let sum = self.sums[group];
        self.occurs[group].then_some(TimeSum {
            flat: self.has_flat.then_some(sum.flat),
            cumulative: Some(sum.cumulative),
            count: self.has_counts.then_some(sum.count),
        })
    }

    fn into_present(self) -> impl Iterator<Item = (G, TimeSum)> {
        let groups = self.sums.ids();
        groups.filter_map(move |group| Some((group, self.get(group)?)))
    }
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
