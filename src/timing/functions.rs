//! The time of the optimizer and the code generator, charged to the functions that they worked on.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::report::TimeReport;
use super::sum::TimeSum;
use super::timer_names::GENERATE_FUNCTION;
use super::timer_sums::group_sums;
use super::tree::{TimerId, TimerNodeId, TimerTree};
use crate::id::{IdVec, define_id};
use crate::symbols::Name;

/// The time that it took to compile one function.
pub struct FunctionTime {
    pub name: Name,
    pub sum: TimeSum,
    pub optimizer: Option<u64>,
    pub code_generator: Option<u64>,
    /// The longest first.
    pub passes: Vec<PassTime>,
}

/// The flat time of one pass on one function.
#[derive(Clone, Copy)]
pub struct PassTime {
    /// The first of the timers that measure this pass.
    pub timer: TimerId,
    pub flat: u64,
}

define_id! {
    /// A function that the timers of one tree name.
    OwnerId
}

/// The function that each node of a tree worked on: the innermost one that is named on its path.
pub struct NodeOwners<'a> {
    symbols: IdVec<OwnerId, &'a str>,
    of_node: IdVec<TimerNodeId, Option<OwnerId>>,
}

impl<'a> NodeOwners<'a> {
    pub fn new(tree: &'a TimerTree) -> Self {
        let mut symbols = IdVec::default();
        let mut ids = FxHashMap::default();
        let owner_named_by = |timer| {
            let symbol = tree.compiled_symbol(timer)?;
            Some(*ids.entry(symbol).or_insert_with(|| symbols.push(symbol)))
        };
        let of_timer: IdVec<TimerId, Option<OwnerId>> =
            tree.timers.ids().map(owner_named_by).collect();
        let mut of_node: IdVec<TimerNodeId, _> = vec![None].into();
        for node in tree.nodes.iter().skip(1) {
            of_node.push(of_timer[node.timer].or(of_node[node.parent]));
        }
        NodeOwners { symbols, of_node }
    }

    /// The symbol of the function that a node worked on.
    pub fn symbol(&self, node: TimerNodeId) -> Option<&'a str> {
        Some(self.symbols[self.of_node[node]?])
    }
}

/// The functions of a report, the costliest first.
pub fn function_times(report: &TimeReport) -> Vec<FunctionTime> {
    let mut functions = Vec::new();
    for (name, &sum) in &report.functions {
        functions.push(FunctionTime {
            name: Name::new(name),
            sum,
            optimizer: None,
            code_generator: None,
            passes: stated_passes(report, name),
        });
    }
    let tree = &report.tree;
    let owners = NodeOwners::new(tree);
    let mut breakdowns = break_down_by_pass(tree, &owners);
    for (owner, sum) in group_sums(report, owners.symbols.len(), |node| owners.of_node[node]) {
        let breakdown = std::mem::take(&mut breakdowns[owner]);
        let code_generator = breakdown.code_generator;
        let mut passes: Vec<PassTime> = breakdown.passes.into_values().collect();
        passes.sort_by_key(|pass| (Reverse(pass.flat), tree.pass_name(pass.timer)));
        functions.push(FunctionTime {
            name: Name::new(owners.symbols[owner]),
            sum: TimeSum { count: None, ..sum },
            optimizer: sum.flat.map(|flat| flat.saturating_sub(code_generator)),
            code_generator: Some(code_generator),
            passes,
        });
    }
    functions.sort_by(|left, right| {
        let by_time = right.sum.flat.cmp(&left.sum.flat);
        by_time.then_with(|| left.name.symbol().cmp(right.name.symbol()))
    });
    functions
}

/// The timers among which a report itself divides a function's time, the longest first.
fn stated_passes(report: &TimeReport, function: &str) -> Vec<PassTime> {
    let mut parts = report
        .function_parts
        .get(function)
        .cloned()
        .unwrap_or_default();
    parts.sort_unstable();
    let mut passes: Vec<PassTime> = Vec::new();
    for (timer, flat) in parts {
        match passes.last_mut() {
            Some(last) if last.timer == timer => last.flat = last.flat.saturating_add(flat),
            _ => passes.push(PassTime { timer, flat }),
        }
    }
    passes.sort_by_key(|pass| (Reverse(pass.flat), report.tree.name(pass.timer)));
    passes
}

/// One function's flat time by the name of the pass, and the code generator's part of it.
#[derive(Clone, Default)]
struct PassBreakdown<'a> {
    passes: FxHashMap<&'a str, PassTime>,
    code_generator: u64,
}

fn break_down_by_pass<'a>(
    tree: &'a TimerTree,
    owners: &NodeOwners,
) -> IdVec<OwnerId, PassBreakdown<'a>> {
    let mut breakdowns: IdVec<OwnerId, _> =
        vec![PassBreakdown::default(); owners.symbols.len()].into();
    let mut in_code_generator: IdVec<TimerNodeId, bool> = vec![false].into();
    for id in tree.ids() {
        let node = &tree[id];
        let is_generating =
            in_code_generator[node.parent] || tree.name(node.timer) == GENERATE_FUNCTION;
        in_code_generator.push(is_generating);
        let Some(owner) = owners.of_node[id] else {
            continue;
        };
        let breakdown = &mut breakdowns[owner];
        let entry = breakdown.passes.entry(tree.pass_name(node.timer));
        let pass = entry.or_insert(PassTime {
            timer: node.timer,
            flat: 0,
        });
        pass.flat = pass.flat.saturating_add(node.flat);
        if is_generating {
            breakdown.code_generator = breakdown.code_generator.saturating_add(node.flat);
        }
    }
    breakdowns
}

/// The part of a trace that is spent on the functions whose symbols `is_wanted` accepts, below the same outer timers.
/// It is `None` if the trace has no such function.
pub fn part_for_functions(
    report: &TimeReport,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<TimeReport> {
    if !report.function_parts.is_empty() {
        return stated_part(report, is_wanted);
    }
    let tree = &report.tree;
    let owners = NodeOwners::new(tree);
    let wanted: IdVec<OwnerId, bool> = owners.symbols.iter().copied().map(is_wanted).collect();
    let is_kept = |node| owners.of_node[node].is_some_and(|owner| wanted[owner]);
    let times = kept_times(tree, is_kept);
    let total = times[TimerNodeId::ROOT]?;

    let mut part = report.blank();
    part.total = Some(total);
    let mut copies: IdVec<TimerNodeId, _> = vec![TimerNodeId::ROOT; tree.nodes.len()].into();
    for id in tree.ids() {
        let Some(time) = times[id] else {
            continue;
        };
        let node = &tree[id];
        let timer = part
            .tree
            .timer(tree.name(node.timer), tree.detail(node.timer));
        copies[id] = part.tree.child(copies[node.parent], timer);
        let copy = &mut part.tree[copies[id]];
        copy.add_time(time);
        copy.add_count(node.count);
        if is_kept(id) {
            copy.add_flat(node.flat);
        }
    }
    Some(part)
}

/// The same for a report that itself divides its functions' time among its timers, each of which has one node.
fn stated_part(report: &TimeReport, is_wanted: impl Fn(&str) -> bool) -> Option<TimeReport> {
    let tree = &report.tree;
    let nodes: FxHashMap<TimerId, TimerNodeId> =
        tree.ids().map(|id| (tree[id].timer, id)).collect();
    let mut part = TimeReport::of_kind(report.kind.clone());
    for (name, &sum) in report.functions.iter().filter(|(name, _)| is_wanted(name)) {
        let mut parts = Vec::new();
        for pass in stated_passes(report, name) {
            let node = *nodes.get(&pass.timer)?;
            let outwards: Vec<_> = std::iter::once(node).chain(tree.ancestors(node)).collect();
            let mut copy = TimerNodeId::ROOT;
            for &step in outwards.iter().rev() {
                copy = part.add_below(copy, tree.name(tree[step].timer), pass.flat);
            }
            part.tree[copy].add_flat(pass.flat);
            parts.push((part.tree[copy].timer, pass.flat));
        }
        part.add_function(name, sum, parts);
    }
    part.total = Some(part.tree.total());
    (!part.functions.is_empty()).then_some(part)
}

/// For each node, the flat time of the kept nodes at and below it, or `None` if there are none.
fn kept_times(
    tree: &TimerTree,
    is_kept: impl Fn(TimerNodeId) -> bool,
) -> IdVec<TimerNodeId, Option<u64>> {
    let add = |sum: &mut Option<u64>, time: u64| {
        *sum = Some(time.saturating_add(sum.unwrap_or(0)));
    };
    let mut times: IdVec<TimerNodeId, _> = vec![None; tree.nodes.len()].into();
    for id in tree.ids().rev() {
        if is_kept(id) {
            add(&mut times[id], tree[id].flat);
        }
        if let Some(time) = times[id] {
            add(&mut times[tree[id].parent], time);
        }
    }
    times
}
