//! Trees of timers, downwards and upwards. A row is a set of nodes, grouped only when its parent is opened.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::labels::{focus, function_of, label, position_of};
use super::{CALLERS, ONLY_FUNCTION, TREE_DETAILS, Timing, lists};
use crate::timing::functions::subject;
use crate::timing::report::Aside;
use crate::timing::sums::{self, Sum};
use crate::timing::tree::{NodeId, Timer, TimerId};
use crate::view::figure::Figure;
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

enum Label {
    Timer(TimerId),
    Heading(String),
}

enum Below {
    /// The children of these nodes.
    Callees(Vec<NodeId>),
    /// The parents of these nodes, each with the time that is being traced upwards.
    Callers(Vec<(NodeId, u64)>),
    /// A root's outermost timers, and its asides.
    Root,
    Aside(Aside),
}

struct Row {
    root: usize,
    label: Label,
    below: Below,
    sum: Sum,
}

impl Row {
    fn timer(&self) -> Option<TimerId> {
        if let Label::Timer(timer) = self.label {
            Some(timer)
        } else {
            None
        }
    }

    fn heading(
        root: usize,
        title: impl Into<String>,
        below: Below,
        cumulative: Option<u64>,
    ) -> Self {
        Row {
            root,
            label: Label::Heading(title.into()),
            below,
            sum: Sum {
                cumulative,
                ..Sum::default()
            },
        }
    }
}

/// Makes one row of the nodes of each timer. A node with a time is being traced upwards.
fn group(
    timing: &Timing,
    root: usize,
    nodes: impl Iterator<Item = (NodeId, Option<u64>)>,
) -> Vec<Row> {
    let report = &timing.roots[root];
    let (tree, mut rows, mut indices) = (&report.tree, Vec::<Row>::new(), FxHashMap::default());
    for (id, traced) in nodes {
        let node = &tree[id];
        let Timer { name, detail } = tree.timers[node.timer.0 as usize];
        let own = Sum {
            flat: report.has_flat.then_some(node.flat),
            cumulative: Some(node.time),
            count: report.has_counts.then_some(node.count),
        };
        let sum = traced.map_or(own, |time| Sum {
            cumulative: Some(time),
            ..Sum::default()
        });
        match *indices
            .entry((name, timing.trees_have_details.then_some(detail)))
            .or_insert(rows.len())
        {
            index if index == rows.len() => {
                let below = traced.map_or_else(
                    || Below::Callees(vec![id]),
                    |time| Below::Callers(vec![(id, time)]),
                );
                rows.push(Row {
                    root,
                    label: Label::Timer(node.timer),
                    below,
                    sum,
                });
            }
            index => {
                rows[index].sum.add(sum);
                match &mut rows[index].below {
                    Below::Callers(nodes) => nodes.push((id, traced.unwrap_or(0))),
                    Below::Callees(nodes) => nodes.push(id),
                    _ => {}
                }
            }
        }
    }
    rows.sort_by(|a, b| {
        let spelling = |row: &Row| {
            row.timer()
                .map(|timer| (tree.name(timer), tree.detail(timer)))
        };
        b.sum
            .cumulative
            .cmp(&a.sum.cumulative)
            .then_with(|| spelling(a).cmp(&spelling(b)))
    });
    rows
}

fn children(timing: &Timing, row: &Row) -> Vec<Row> {
    let (root, report) = (row.root, &timing.roots[row.root]);
    let tree = &report.tree;
    let down = |nodes: &[NodeId]| {
        group(
            timing,
            root,
            nodes
                .iter()
                .flat_map(|&node| tree.children(node))
                .map(|&child| (child, None)),
        )
    };
    match &row.below {
        Below::Callees(nodes) => down(nodes),
        Below::Callers(nodes) => group(
            timing,
            root,
            nodes
                .iter()
                .map(|&(node, time)| (tree[node].parent, Some(time)))
                .filter(|up| up.0 != NodeId::ROOT),
        ),
        Below::Root => {
            let asides = [
                (
                    Aside::Unplaced,
                    "The same time again, flat; no phase is given",
                ),
                (Aside::Overlapping, "Timers that overlap others"),
            ];
            let asides = asides
                .into_iter()
                .filter(|(aside, _)| report.asides.keys().any(|key| key.0 == *aside));
            down(&[NodeId::ROOT])
                .into_iter()
                .chain(
                    asides
                        .map(|(aside, title)| Row::heading(root, title, Below::Aside(aside), None)),
                )
                .collect()
        }
        Below::Aside(aside) => {
            let mut members: Vec<_> = report
                .asides
                .iter()
                .filter(|(key, _)| key.0 == *aside)
                .map(|(key, &sum)| (key.1, sum))
                .collect();
            members.sort_by_key(|&(timer, sum)| {
                (Reverse((sum.cumulative, sum.flat)), tree.name(timer))
            });
            members
                .into_iter()
                .map(|(timer, sum)| Row {
                    root,
                    label: Label::Timer(timer),
                    below: Below::Callees(Vec::new()),
                    sum,
                })
                .collect()
        }
    }
}

fn title(timing: &Timing, row: &Row) -> Value {
    match &row.label {
        Label::Timer(timer) => label(
            &timing.roots[row.root].tree,
            *timer,
            timing.trees_have_details,
        ),
        Label::Heading(title) => Value::toned(title.clone(), Tone::Strong),
    }
}

fn details(timing: &Timing, row: &Row) -> Details {
    let tree = &timing.roots[row.root].tree;
    let mut details = Details::titled(title(timing, row).words());
    match (&row.below, row.timer()) {
        (Below::Callers(_), _) => details.field(
            "By this way",
            timing.spell_with_share(row.root, row.sum.cumulative),
        ),
        (Below::Aside(_), _) => details.say(
            Tone::Plain,
            "These are not part of the tree above, and must not be added to it.",
        ),
        (_, timer) => lists::describe(&mut details, timing, row.root, timer, row.sum),
    }
    if let (Below::Callees(nodes), Some(_)) = (&row.below, row.timer()) {
        let above = std::iter::successors(nodes.first().map(|&node| tree[node].parent), |&node| {
            Some(tree[node].parent)
        });
        let above: Vec<_> = above.take_while(|&node| node != NodeId::ROOT).collect();
        details.list(
            "Within",
            above.into_iter().map(|node| {
                Line::item(
                    label(tree, tree[node].timer, timing.trees_have_details).words(),
                    "",
                )
            }),
        );
    }
    details
}

fn table(timing: &Arc<Timing>, rows: Vec<Row>, is_upwards: bool) -> Table<Timing, Row> {
    let detailed = |timing: &Timing, row: &Row| row.timer().filter(|_| timing.trees_have_details);
    let of_timer = |row: &Row, value: Value| {
        if row.timer().is_some() && !matches!(row.below, Below::Callers(_)) {
            value
        } else {
            Value::Blank
        }
    };
    let of_time = |row: &Row, value: Value| {
        if matches!(row.below, Below::Aside(_)) {
            Value::Blank
        } else {
            value
        }
    };
    let (key, heading) = if is_upwards {
        ("time", "Time")
    } else {
        ("cumulative", "Cumul.")
    };
    let lacks_counts = is_upwards || timing.roots.iter().all(|root| !root.has_counts);
    let table = Table::new(timing, rows)
        .column(
            timing.time_column(key, heading).bar(),
            move |timing, row| of_time(row, timing.amount(row.root, row.sum.cumulative)),
        )
        .column(Column::percent("percent", "Share"), move |timing, row| {
            of_time(row, timing.share(row.root, row.sum.cumulative))
        })
        .column(
            timing.time_column("flat", "Flat").hidden_if(is_upwards),
            move |timing, row| of_timer(row, timing.amount(row.root, row.sum.flat)),
        )
        .column(
            Column::percent("flat_percent", "Share")
                .optional()
                .hidden_if(is_upwards),
            move |timing, row| of_timer(row, timing.share(row.root, row.sum.flat)),
        )
        .column(
            timing
                .count_column("Count")
                .optional()
                .hidden_if(lacks_counts),
            move |_, row| of_timer(row, row.sum.count.into()),
        )
        .column(Column::label("name", "Timer"), title)
        .old_command(CALLERS, |timing, row| {
            Some(focus(
                &timing.roots[row.root].tree,
                row.timer()?,
                timing.trees_have_details,
            ))
        })
        .old_commands(timing.has_details().then_some(TREE_DETAILS))
        .children(children)
        .has_children(
            |timing, row| match (&row.below, &timing.roots[row.root].tree) {
                (Below::Callees(nodes), tree) => {
                    nodes.iter().any(|&node| !tree.children(node).is_empty())
                }
                (Below::Callers(nodes), tree) => nodes
                    .iter()
                    .any(|&(node, _)| tree[node].parent != NodeId::ROOT),
                _ => true,
            },
        )
        .function(move |timing, row| {
            function_of(&timing.roots[row.root].tree, detailed(timing, row)?)
        })
        .position(move |timing, row| {
            position_of(&timing.roots[row.root].tree, detailed(timing, row)?)
        })
        .details(details);
    let symbol = move |timing: &Timing, row: &Row| {
        subject(&timing.roots[row.root].tree, detailed(timing, row)?).map(Into::into)
    };
    timing.dress(
        if timing.has_passes() {
            table.old_command(ONLY_FUNCTION, symbol)
        } else {
            table
        },
        |row| row.root,
    )
}

/// With several roots, each gets a heading.
fn top_level(timing: &Timing, below: impl Fn() -> Below) -> Vec<Row> {
    let heading = |root: usize| {
        Row::heading(
            root,
            &timing.roots[root].kind.producer,
            below(),
            timing.roots[root].total,
        )
    };
    if timing.roots.len() == 1 {
        children(timing, &heading(0))
    } else {
        (0..timing.roots.len()).map(heading).collect()
    }
}

pub fn top_down(timing: &Arc<Timing>) -> View {
    let is_small = timing.roots.iter().all(|root| root.tree.nodes.len() < 100);
    table(timing, top_level(timing, || Below::Root), false)
        .open_levels(if is_small {
            9
        } else {
            2 + usize::from(timing.roots.len() > 1)
        })
        .finish()
}

pub fn flame(timing: &Arc<Timing>) -> View {
    table(
        timing,
        top_level(timing, || Below::Callees(vec![NodeId::ROOT])),
        false,
    )
    .figure(Figure::Flame)
    .finish()
}

/// Each timer's flat time, traced up through what it ran within.
pub fn bottom_up(timing: &Arc<Timing>) -> View {
    let of_root = |root: usize| {
        let tree = &timing.roots[root].tree;
        group(
            timing,
            root,
            tree.ids()
                .filter(|&node| timing.roots[root].has_flat && tree[node].flat > 0)
                .map(|node| (node, Some(tree[node].flat))),
        )
    };
    table(
        timing,
        (0..timing.roots.len()).flat_map(of_root).collect(),
        true,
    )
    .is_walked(|_, _| false)
    .finish()
}

pub fn callers(timing: &Arc<Timing>) -> View {
    let wanted = timing.focus.as_deref().unwrap_or_default();
    let mut rows = Vec::new();
    for (root, report) in timing.roots.iter().enumerate() {
        let tree = &report.tree;
        let is_it = |timer: TimerId| {
            wanted.strip_prefix(tree.name(timer)).is_some_and(|rest| {
                rest.is_empty() || rest.strip_prefix(['\t', ' ']) == Some(tree.detail(timer))
            })
        };
        // Only the outermost occurrences, so that recursion counts once.
        let mut nodes = Vec::new();
        sums::visit(
            tree,
            1,
            |node| is_it(tree[node].timer).then_some(0),
            |node, _, is_outermost| nodes.extend(is_outermost.then_some((node, tree[node].time))),
        );
        if let Some(time) = nodes.iter().map(|node| node.1).reduce(u64::saturating_add) {
            let (name, callees) = (
                wanted.replace('\t', " "),
                Below::Callees(nodes.iter().map(|node| node.0).collect()),
            );
            rows.push(Row::heading(
                root,
                format!("Callers of {}", name.trim_end()),
                Below::Callers(nodes),
                Some(time),
            ));
            rows.push(Row::heading(
                root,
                format!("Callees of {}", name.trim_end()),
                callees,
                Some(time),
            ));
        }
    }
    table(timing, rows, false)
        .when_empty("No tree has that timer. Choose one with c, or with --timer NAME.")
        .open_levels(1)
        .is_walked(|_, row| row.timer().is_none())
        .finish()
}
