//! The rows of the views that blame the time of a trace on headers, templates and passes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::id::{IdVec, define_id};
use crate::symbols::Name;
use crate::timing::spread::TimedUnitId;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::timing::timer_sums::{group_sums, timer_sums};
use crate::timing::tree::{TimerId, TimerKey, TimerNodeId, TimerTree};

/// A header, a template or a pass, or a part of one.
pub struct BlameRow {
    pub root: RootId,
    pub item: BlamedItem,
    pub sum: TimeSum,
    /// The timers that it stands for. A row that only splits up its parent has none.
    pub members: Box<[BlamedTimer]>,
}

/// What a row is of.
pub enum BlamedItem {
    /// All the timers of one header, template or pass.
    Group(String),
    /// One instantiation of a template, with its arguments.
    Instantiation(String),
    /// The part of its parent that has one include chain, or that ran on one function.
    Part(Name),
}

impl BlamedItem {
    pub fn name(&self) -> &str {
        match self {
            BlamedItem::Group(name) | BlamedItem::Instantiation(name) => name,
            BlamedItem::Part(name) => name.readable(),
        }
    }
}

/// One of the timers of a row, with its own sum.
#[derive(Clone, Copy)]
pub struct BlamedTimer {
    pub timer: TimerId,
    pub sum: TimeSum,
}

/// The units that the time of a row lies in. Both fields are exact only where each member is in few units.
pub struct BlamedUnits {
    /// The units where it costs most, each with its time, the longest first.
    pub costliest: Vec<(TimedUnitId, u64)>,
    pub count: Option<u32>,
}

impl BlameRow {
    /// The row's timer, if it has exactly one.
    pub fn single_timer(&self) -> Option<TimerId> {
        match self.members[..] {
            [only] => Some(only.timer),
            _ => None,
        }
    }

    /// The one of its timers with the least name, which is the same on every run.
    pub fn leading_timer(&self, timing: &Timing) -> Option<TimerId> {
        let tree = timing.tree(self.root);
        let timers = self.members.iter().map(|member| member.timer);
        timers.min_by_key(|&timer| tree.name(timer))
    }

    pub fn has_members(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn units(&self, timing: &Timing) -> BlamedUnits {
        let mut times = BTreeMap::<TimedUnitId, u64>::new();
        let mut most_units = None;
        for member in &self.members {
            let Some(spread) = timing.roots[self.root].spreads.get(member.timer) else {
                continue;
            };
            most_units = most_units.max(Some(spread.unit_count));
            for cost in spread.costliest() {
                // Members nest, so their times cannot be added; the longest is a lower bound.
                let time = times.entry(cost.unit).or_default();
                *time = cost.ticks().max(*time);
            }
        }
        let units = &timing.scope.units;
        let mut costliest: Vec<_> = times.into_iter().collect();
        costliest.sort_by_key(|&(unit, time)| (Reverse(time), &units[unit].name.label));
        let count = most_units.map(|most| most.max(costliest.len() as u32));
        BlamedUnits { costliest, count }
    }
}

/// Sorts rows by root, and within one the longest first.
pub fn sorted_by_time(mut rows: Vec<BlameRow>) -> Vec<BlameRow> {
    rows.sort_by(|left, right| {
        left.root
            .cmp(&right.root)
            .then(right.sum.cumulative.cmp(&left.sum.cumulative))
            .then_with(|| left.item.name().cmp(right.item.name()))
            .then((right.sum.flat, right.sum.count).cmp(&(left.sum.flat, left.sum.count)))
    });
    rows
}

/// Gives the header, template or pass that a timer belongs to, if it belongs to one.
pub type TimerGroupName = fn(&TimerTree, TimerId) -> Option<String>;

/// One row for each name that `group_name` gives to the timers of a trace.
pub fn grouped_rows(timing: &Timing, group_name: TimerGroupName) -> Vec<BlameRow> {
    let mut rows = Vec::new();
    for (root, report) in timing.roots.entries() {
        if !report.is_trace() {
            continue;
        }
        let tree = &report.tree;
        let mut groups = group_timers(timing, root, group_name);
        let mut group_of: IdVec<TimerId, _> = vec![None; tree.timers.len()].into();
        for (id, group) in groups.entries() {
            for member in &group.members {
                group_of[member.timer] = Some(id);
            }
        }
        // Members nest, so the sum of a group is worked out afresh.
        for (id, sum) in group_sums(report, groups.len(), |node| group_of[tree[node].timer]) {
            let group = std::mem::take(&mut groups[id]);
            rows.push(BlameRow {
                root,
                item: BlamedItem::Group(group.name),
                sum,
                members: group.members.into(),
            });
        }
    }
    sorted_by_time(rows)
}

define_id! {
    /// A [`BlamedGroup`] of one trace.
    BlamedGroupId
}

/// The timers of one header, template or pass.
#[derive(Default)]
struct BlamedGroup {
    name: String,
    members: Vec<BlamedTimer>,
}

fn group_timers(
    timing: &Timing,
    root: RootId,
    group_name: TimerGroupName,
) -> IdVec<BlamedGroupId, BlamedGroup> {
    let report = &timing.roots[root];
    let with_name = |(timer, sum)| {
        let name = group_name(&report.tree, timer)?;
        Some((name, BlamedTimer { timer, sum }))
    };
    let named: Vec<_> = timer_sums(report, TimerKey::NameAndDetail)
        .into_par_iter()
        .filter_map(with_name)
        .collect();
    let mut members_by_name = FxHashMap::<String, Vec<BlamedTimer>>::default();
    for (name, member) in named {
        members_by_name.entry(name).or_default().push(member);
    }
    members_by_name
        .into_iter()
        .map(|(name, members)| BlamedGroup { name, members })
        .collect()
}

/// Splits a row into one for each name that `part_of` gives to the nodes of its timers.
pub fn split_row(
    timing: &Timing,
    row: &BlameRow,
    part_of: impl Fn(TimerNodeId) -> Name,
) -> Vec<BlameRow> {
    let tree = timing.tree(row.root);
    let mut is_member: IdVec<TimerId, bool> = vec![false; tree.timers.len()].into();
    for member in &row.members {
        is_member[member.timer] = true;
    }
    let mut parts = FxHashMap::<String, BlameRow>::default();
    for id in tree.ids() {
        let node = &tree[id];
        if !is_member[node.timer] {
            continue;
        }
        let name = part_of(id);
        let sum = TimeSum {
            flat: Some(node.flat),
            cumulative: Some(node.time),
            count: Some(node.count),
        };
        parts
            .entry(name.symbol().into())
            .and_modify(|part| part.sum.add(sum))
            .or_insert_with(|| BlameRow {
                root: row.root,
                item: BlamedItem::Part(name),
                sum,
                members: Box::default(),
            });
    }
    sorted_by_time(parts.into_values().collect())
}
