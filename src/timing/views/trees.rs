//! Trees of timers. A row is a set of nodes, grouped only when its parent is opened.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{TREE_DETAILS, Timing, function_of, label, lists, position_of};
use crate::timing::sums::Sum;
use crate::timing::tree::{NodeId, Timer, TimerId};
use crate::view::{Column, Details, Line, Table, Value, View};

struct Row {
    root: usize,
    /// `None` for the heading of a root.
    timer: Option<TimerId>,
    nodes: Vec<NodeId>,
    sum: Sum,
}

fn children(timing: &Timing, root: usize, nodes: &[NodeId]) -> Vec<Row> {
    let report = &timing.roots[root];
    let (tree, mut rows, mut indices) = (&report.tree, Vec::<Row>::new(), FxHashMap::default());
    for &id in nodes.iter().flat_map(|&node| tree.children(node)) {
        let node = &tree[id];
        let Timer { name, detail } = tree.timers[node.timer.0 as usize];
        let sum = Sum {
            flat: report.has_flat.then_some(node.flat),
            cumulative: Some(node.time),
            count: report.has_counts.then_some(node.count),
        };
        match *indices.entry((name, timing.trees_have_details.then_some(detail))).or_insert(rows.len()) {
            index if index == rows.len() => rows.push(Row { root, timer: Some(node.timer), nodes: vec![id], sum }),
            index => {
                rows[index].nodes.push(id);
                rows[index].sum.add(sum);
            }
        }
    }
    rows.sort_by_key(|row| {
        (Reverse(row.sum.cumulative), row.timer.map(|timer| (tree.name(timer), tree.detail(timer))))
    });
    rows
}

fn title(timing: &Timing, row: &Row) -> Value {
    let report = &timing.roots[row.root];
    row.timer.map_or_else(
        || report.kind.producer.clone().into(),
        |timer| label(&report.tree, timer, timing.trees_have_details),
    )
}

pub fn top_down(timing: &Arc<Timing>) -> View {
    let heading = |root: usize| Row {
        root,
        timer: None,
        nodes: vec![NodeId::ROOT],
        sum: Sum { cumulative: timing.roots[root].total, ..Sum::default() },
    };
    let is_single = timing.roots.len() == 1;
    let rows =
        if is_single { children(timing, 0, &[NodeId::ROOT]) } else { (0..timing.roots.len()).map(heading).collect() };
    let detailed = |timing: &Timing, row: &Row| row.timer.filter(|_| timing.trees_have_details);
    Table::new(timing, rows)
        .summary(timing.summary())
        .open_levels(if timing.has_details() { 2 } else { 6 } + usize::from(!is_single))
        .column(timing.time_column("cumulative", "Cumul.").bar(), |timing, row| {
            timing.amount(row.root, row.sum.cumulative)
        })
        .column(Column::percent("cumulative_percent", "Share"), |timing, row| {
            timing.share(row.root, row.sum.cumulative)
        })
        .column(timing.time_column("flat", "Flat"), |timing, row| timing.amount(row.root, row.sum.flat))
        .column(Column::percent("flat_percent", "Share").optional(), |timing, row| timing.share(row.root, row.sum.flat))
        .column(
            Column::count("count", "Count").optional().hidden_if(timing.roots.iter().all(|root| !root.has_counts)),
            |_, row| row.sum.count,
        )
        .column(Column::label("name", "Timer"), title)
        .commands(timing.has_details().then_some(TREE_DETAILS))
        .children(|timing, row| children(timing, row.root, &row.nodes))
        .has_children(|timing, row| {
            row.nodes.iter().any(|&node| !timing.roots[row.root].tree.children(node).is_empty())
        })
        .function(move |timing, row| function_of(&timing.roots[row.root].tree, detailed(timing, row)?))
        .position(move |timing, row| position_of(&timing.roots[row.root].tree, detailed(timing, row)?))
        .details(|timing, row| {
            let tree = &timing.roots[row.root].tree;
            let mut details = Details::titled(title(timing, row).words());
            lists::describe(&mut details, timing, row.root, row.sum);
            let above = std::iter::successors(Some(tree[row.nodes[0]].parent), |&node| Some(tree[node].parent));
            let above: Vec<_> = above.take_while(|&node| node != NodeId::ROOT).collect();
            details.list(
                "Within",
                above
                    .into_iter()
                    .map(|node| Line::item(label(tree, tree[node].timer, timing.trees_have_details).words(), "")),
            );
            details
        })
        .finish()
}
