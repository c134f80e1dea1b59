//! The rows of the trees of timers. A row is a set of nodes, grouped only when its parent is opened.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::timing::report::Aside;
use crate::timing::subject::{RootId, Timing};
use crate::timing::sum::TimeSum;
use crate::timing::tree::{TimerId, TimerKey, TimerNodeId};

/// The reasons for being aside that get a heading below the tree, each with its title.
const ASIDE_HEADINGS: [(Aside, &str); 2] = [
    (
        Aside::Unplaced,
        "The same time again, flat; no phase is given",
    ),
    (Aside::Overlapping, "Timers that overlap others"),
];

/// A row of a tree of timers, which may lead downwards or upwards.
pub struct TimerTreeRow {
    pub root: RootId,
    pub title: TimerRowTitle,
    pub below: RowsBelow,
    pub sum: TimeSum,
}

/// What a row of a tree is called.
pub enum TimerRowTitle {
    Timer(TimerId),
    Heading(String),
}

/// What a row shows when it is opened.
pub enum RowsBelow {
    /// The children of these nodes.
    Callees(Vec<TimerNodeId>),
    /// The parents of these nodes.
    Callers(Vec<TracedNode>),
    /// A root's outermost timers, and the headings of its asides.
    Root,
    /// The timers that are aside for this reason.
    Aside(Aside),
}

/// A node, with the time that is being traced upwards through it.
#[derive(Clone, Copy)]
pub struct TracedNode {
    pub node: TimerNodeId,
    pub time: u64,
}

impl TimerTreeRow {
    pub fn heading(root: RootId, title: &str, below: RowsBelow, cumulative: Option<u64>) -> Self {
        TimerTreeRow {
            root,
            title: TimerRowTitle::Heading(title.into()),
            below,
            sum: TimeSum {
                cumulative,
                ..TimeSum::default()
            },
        }
    }

    pub fn timer(&self) -> Option<TimerId> {
        match self.title {
            TimerRowTitle::Timer(timer) => Some(timer),
            TimerRowTitle::Heading(_) => None,
        }
    }
}

pub fn has_children(timing: &Timing, row: &TimerTreeRow) -> bool {
    let tree = timing.tree(row.root);
    match &row.below {
        RowsBelow::Callees(nodes) => nodes.iter().any(|&node| !tree.children(node).is_empty()),
        RowsBelow::Callers(nodes) => nodes
            .iter()
            .any(|traced| tree[traced.node].parent != TimerNodeId::ROOT),
        RowsBelow::Root | RowsBelow::Aside(_) => true,
    }
}

pub fn children(timing: &Timing, row: &TimerTreeRow) -> Vec<TimerTreeRow> {
    match &row.below {
        RowsBelow::Callees(nodes) => callee_rows(timing, row.root, nodes),
        RowsBelow::Callers(nodes) => caller_rows(timing, row.root, nodes),
        RowsBelow::Root => root_rows(timing, row.root),
        RowsBelow::Aside(aside) => aside_rows(timing, row.root, aside),
    }
}

fn root_rows(timing: &Timing, root: RootId) -> Vec<TimerTreeRow> {
    let mut rows = callee_rows(timing, root, &[TimerNodeId::ROOT]);
    for (aside, title) in ASIDE_HEADINGS {
        if timing.roots[root].timers_aside(&aside).next().is_some() {
            let below = RowsBelow::Aside(aside);
            rows.push(TimerTreeRow::heading(root, title, below, None));
        }
    }
    rows
}

fn aside_rows(timing: &Timing, root: RootId, aside: &Aside) -> Vec<TimerTreeRow> {
    let tree = timing.tree(root);
    let mut timers: Vec<_> = timing.roots[root].timers_aside(aside).collect();
    timers.sort_by_key(|&(timer, sum)| (Reverse((sum.cumulative, sum.flat)), tree.name(timer)));
    let row_of = |(timer, sum)| TimerTreeRow {
        root,
        title: TimerRowTitle::Timer(timer),
        below: RowsBelow::Callees(Vec::new()),
        sum,
    };
    timers.into_iter().map(row_of).collect()
}

fn callee_rows(timing: &Timing, root: RootId, parents: &[TimerNodeId]) -> Vec<TimerTreeRow> {
    let report = &timing.roots[root];
    let tree = &report.tree;
    let member_of = |&id: &TimerNodeId| {
        let node = &tree[id];
        let sum = TimeSum {
            flat: report.has_flat.then_some(node.flat),
            cumulative: Some(node.time),
            count: report.has_counts.then_some(node.count),
        };
        GroupMember {
            timer: node.timer,
            sum,
            node: id,
        }
    };
    let children = parents.iter().flat_map(|&parent| tree.children(parent));
    group_by_timer(timing, root, children.map(member_of), RowsBelow::Callees)
}

fn caller_rows(timing: &Timing, root: RootId, callees: &[TracedNode]) -> Vec<TimerTreeRow> {
    let tree = timing.tree(root);
    let parents = callees.iter().map(|callee| TracedNode {
        node: tree[callee.node].parent,
        time: callee.time,
    });
    let callers = parents.filter(|parent| parent.node != TimerNodeId::ROOT);
    upward_rows(timing, root, callers)
}

/// Makes a row of the nodes of each timer, which opens to show what they ran within.
pub fn upward_rows(
    timing: &Timing,
    root: RootId,
    nodes: impl Iterator<Item = TracedNode>,
) -> Vec<TimerTreeRow> {
    let tree = timing.tree(root);
    let members = nodes.map(|traced| GroupMember {
        timer: tree[traced.node].timer,
        sum: TimeSum::only_cumulative(traced.time),
        node: traced,
    });
    group_by_timer(timing, root, members, RowsBelow::Callers)
}

/// A node, with what it adds to the row of its timer.
struct GroupMember<N> {
    timer: TimerId,
    sum: TimeSum,
    node: N,
}

/// The nodes that make up one row.
struct NodeGroup<N> {
    /// Of the timers of its nodes, the one with the least detail. Which comes first differs from run to run.
    timer: TimerId,
    sum: TimeSum,
    nodes: Vec<N>,
}

/// Makes one row of the nodes of each timer, the longest first.
fn group_by_timer<N>(
    timing: &Timing,
    root: RootId,
    members: impl Iterator<Item = GroupMember<N>>,
    below: fn(Vec<N>) -> RowsBelow,
) -> Vec<TimerTreeRow> {
    let tree = timing.tree(root);
    let mut groups: Vec<NodeGroup<N>> = Vec::new();
    let mut indices = FxHashMap::default();
    for GroupMember { timer, sum, node } in members {
        let name = tree.timers[timer].name;
        let detail = match timing.trees_by {
            TimerKey::Name => None,
            TimerKey::NameAndDetail => Some(tree.timers[timer].detail),
        };
        let index = *indices.entry((name, detail)).or_insert(groups.len());
        if let Some(group) = groups.get_mut(index) {
            if timer != group.timer && tree.detail(timer) < tree.detail(group.timer) {
                group.timer = timer;
            }
            group.sum.add(sum);
            group.nodes.push(node);
        } else {
            let nodes = vec![node];
            groups.push(NodeGroup { timer, sum, nodes });
        }
    }
    let text = |timer| (tree.name(timer), tree.detail(timer));
    groups.sort_by(|left, right| {
        let by_time = right.sum.cumulative.cmp(&left.sum.cumulative);
        by_time.then_with(|| text(left.timer).cmp(&text(right.timer)))
    });
    let row_of = |group: NodeGroup<N>| TimerTreeRow {
        root,
        title: TimerRowTitle::Timer(group.timer),
        below: below(group.nodes),
        sum: group.sum,
    };
    groups.into_iter().map(row_of).collect()
}
