//! The views that are trees of timers: Tree, Flame, Bottom-up and Callers.

use std::sync::Arc;

use super::amounts::{
    amount, amount_and_share_text, amount_text, count_column, share, time_column,
};
use super::labels::{function_of, gist, pairing_key, position_of, timer_label};
use super::shared::{describe_started, describe_sum, with_heading_and_keys};
use super::tree_rows::{
    RowsBelow, TimerRowTitle, TimerTreeRow, TracedNode, children, has_children, upward_rows,
};
use crate::symbols::Name;
use crate::timing::commands::{CALLERS, DETAILS, ONLY_FUNCTION, TimingCommand};
use crate::timing::focus::TimerFocus;
use crate::timing::subject::{RootId, Timing};
use crate::timing::timer_sums::outermost_nodes;
use crate::timing::tree::{TimerId, TimerKey, TimerNodeId};
use crate::timing::work::work_of;
use crate::view::figure::{Figure, TileFace};
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

/// A tree with fewer nodes than this is short enough to start with [`SMALL_TREE_LEVELS`] open.
const SMALL_TREE_NODES: usize = 100;
const SMALL_TREE_LEVELS: usize = 9;
const LARGE_TREE_LEVELS: usize = 2;
/// Details are made at every move of the cursor, so they group no more nodes than this.
const MOST_NODES_PREVIEWED: usize = 5000;

/// Which figures the rows of a tree have.
#[derive(Clone, Copy, PartialEq)]
enum TreeColumns {
    /// Cumulative time, flat time and count.
    All,
    /// Only the time that is traced upwards.
    TracedTime,
}

pub fn top_down(timing: &Arc<Timing>) -> View {
    let mut trees = timing.roots.iter().map(|root| &root.tree);
    let open_levels = if trees.all(|tree| tree.nodes.len() < SMALL_TREE_NODES) {
        SMALL_TREE_LEVELS
    } else if timing.roots.len() > 1 {
        // The headings of the roots take up a level.
        LARGE_TREE_LEVELS + 1
    } else {
        LARGE_TREE_LEVELS
    };
    let rows = top_rows(timing, || RowsBelow::Root);
    table(timing, rows, TreeColumns::All)
        .open_levels(open_levels)
        .call_tree()
        .finish()
}

pub fn flame(timing: &Arc<Timing>) -> View {
    let rows = top_rows(timing, || RowsBelow::Callees(vec![TimerNodeId::ROOT]));
    table(timing, rows, TreeColumns::All)
        .figure(Figure::Flame)
        .tile(tile)
        .call_tree()
        .finish()
}

fn tile(timing: &Timing, row: &TimerTreeRow) -> Option<TileFace> {
    let RowsBelow::Callees(nodes) = &row.below else {
        return None;
    };
    let timer = row.timer()?;
    Some(TileFace {
        work: work_of(&timing.roots[row.root], *nodes.first()?),
        gist: gist(timing.tree(row.root), timer, timing.trees_by),
    })
}

/// A heading for each root or, if there is only one, the rows below that heading.
fn top_rows(timing: &Timing, below: fn() -> RowsBelow) -> Vec<TimerTreeRow> {
    let mut headings = Vec::new();
    for (root, report) in timing.roots.entries() {
        let title = report.kind.producer.name();
        headings.push(TimerTreeRow::heading(root, title, below(), report.total));
    }
    match &headings[..] {
        [only] => children(timing, only),
        _ => headings,
    }
}

/// Each timer's flat time, traced up through what it ran within.
pub fn bottom_up(timing: &Arc<Timing>) -> View {
    let mut rows = Vec::new();
    for (root, report) in timing.roots.entries() {
        if !report.has_flat {
            continue;
        }
        let tree = &report.tree;
        let nodes = tree.ids().map(|node| TracedNode {
            node,
            time: tree[node].flat,
        });
        let nodes = nodes.filter(|traced| traced.time > 0);
        rows.extend(upward_rows(timing, root, nodes));
    }
    table(timing, rows, TreeColumns::TracedTime)
        .is_walked(|_, _| false)
        .finish()
}

/// The callers and the callees of the chosen timer.
pub fn callers(timing: &Arc<Timing>) -> View {
    let nameless = TimerFocus::Typed(String::new());
    let focus = timing.focus.as_ref().unwrap_or(&nameless);
    let rows = timing
        .roots
        .ids()
        .flat_map(|root| focus_headings(timing, root, focus))
        .collect();
    table(timing, rows, TreeColumns::All)
        .when_empty("No tree has that timer. Choose one with c, or with --timer NAME.")
        .open_levels(1)
        .is_walked(|_, row| row.timer().is_none())
        .finish()
}

/// The headings of a timer's callers and callees, or nothing if this root's tree lacks the timer.
fn focus_headings(timing: &Timing, root: RootId, focus: &TimerFocus) -> Vec<TimerTreeRow> {
    let tree = timing.tree(root);
    let nodes = outermost_nodes(tree, |timer| focus.matches(tree, timer));
    if nodes.is_empty() {
        return Vec::new();
    }
    let times = nodes.iter().map(|&node| tree[node].time);
    let total = times.reduce(u64::saturating_add);
    let traced = nodes.iter().map(|&node| TracedNode {
        node,
        time: tree[node].time,
    });
    let callers = RowsBelow::Callers(traced.collect());
    let callees = RowsBelow::Callees(nodes);
    let name = focus.title();
    vec![
        TimerTreeRow::heading(root, &format!("Callers of {name}"), callers, total),
        TimerTreeRow::heading(root, &format!("Callees of {name}"), callees, total),
    ]
}

fn table(
    timing: &Arc<Timing>,
    rows: Vec<TimerTreeRow>,
    columns: TreeColumns,
) -> Table<Timing, TimerTreeRow> {
    let mut table = with_figures(timing, Table::new(timing, rows), columns)
        .column(Column::label("name", "Timer"), title)
        .children(children)
        .has_children(has_children)
        .function(|timing, row| function_of(timing.tree(row.root), single_timer(timing, row)?))
        .position(|timing, row| position_of(timing.tree(row.root), single_timer(timing, row)?))
        .pairing_key(|timing, row| {
            pairing_key(
                timing.tree(row.root),
                single_timer(timing, row),
                &title(timing, row),
            )
        })
        .details(details)
        .row_command(CALLERS, |timing, row| {
            let focus = TimerFocus::new(timing.tree(row.root), row.timer()?, timing.trees_by);
            Some(TimingCommand::ShowCallers(focus))
        });
    if timing.has_trace() {
        let other_key = match timing.trees_by {
            TimerKey::Name => TimerKey::NameAndDetail,
            TimerKey::NameAndDetail => TimerKey::Name,
        };
        table = table.command(DETAILS, TimingCommand::GroupTreesBy(other_key));
    }
    if timing.has_passes() {
        table = table.row_command(ONLY_FUNCTION, |timing, row| {
            let timer = single_timer(timing, row)?;
            let symbol = timing.tree(row.root).compiled_symbol(timer)?;
            Some(TimingCommand::OnlyFunction(Name::new(symbol)))
        });
    }
    with_heading_and_keys(timing, table, |row| row.root)
}

/// Adds the columns of times, shares and counts.
fn with_figures(
    timing: &Timing,
    table: Table<Timing, TimerTreeRow>,
    columns: TreeColumns,
) -> Table<Timing, TimerTreeRow> {
    let time = match columns {
        TreeColumns::All => time_column(timing, "cumulative", "Cumul."),
        TreeColumns::TracedTime => time_column(timing, "time", "Time"),
    };
    let is_traced = columns == TreeColumns::TracedTime;
    let flat = time_column(timing, "flat", "Flat").hidden_if(is_traced);
    let flat_share = Column::percent("flat_percent", "Share").hidden_if(is_traced);
    let count = count_column(timing, "Count").hidden_if(is_traced || !timing.has_counts());
    table
        .column(time.bar(), |timing, row| {
            cumulative_cell(row, amount(timing, row.root, row.sum.cumulative))
        })
        .column(Column::percent("percent", "Share"), |timing, row| {
            cumulative_cell(row, share(timing, row.root, row.sum.cumulative))
        })
        .column(flat, |timing, row| {
            timer_cell(row, amount(timing, row.root, row.sum.flat))
        })
        .column(flat_share.optional(), |timing, row| {
            timer_cell(row, share(timing, row.root, row.sum.flat))
        })
        .column(count.optional(), |_, row| {
            timer_cell(row, row.sum.count.into())
        })
}

/// Blanks a cell in the heading of timers that are aside, whose times cannot be added.
fn cumulative_cell(row: &TimerTreeRow, value: Value) -> Value {
    match row.below {
        RowsBelow::Aside(_) => Value::Blank,
        _ => value,
    }
}

/// Blanks a cell in a heading or a caller's row, which have neither flat time nor count.
fn timer_cell(row: &TimerTreeRow, value: Value) -> Value {
    if row.timer().is_none() || matches!(row.below, RowsBelow::Callers(_)) {
        Value::Blank
    } else {
        value
    }
}

/// The row's timer, unless it stands for all those of one name.
fn single_timer(timing: &Timing, row: &TimerTreeRow) -> Option<TimerId> {
    match timing.trees_by {
        TimerKey::Name => None,
        TimerKey::NameAndDetail => row.timer(),
    }
}

fn title(timing: &Timing, row: &TimerTreeRow) -> Value {
    match &row.title {
        TimerRowTitle::Timer(timer) => timer_label(timing.tree(row.root), *timer, timing.trees_by),
        TimerRowTitle::Heading(title) => Value::toned(title.clone(), Tone::Strong),
    }
}

fn details(timing: &Timing, row: &TimerTreeRow) -> Details {
    let mut details = Details::titled(title(timing, row).words());
    match &row.below {
        RowsBelow::Callers(_) => {
            let time = amount_and_share_text(timing, row.root, row.sum.cumulative);
            details.field("By this way", time);
            describe_children(&mut details, timing, row, "Ran within");
        }
        RowsBelow::Aside(_) => details.say(
            Tone::Plain,
            "These are not part of the tree above, and must not be added to it.",
        ),
        RowsBelow::Root => describe_sum(&mut details, timing, row.root, row.sum),
        RowsBelow::Callees(nodes) => {
            describe_sum(&mut details, timing, row.root, row.sum);
            if row.sum.count == Some(0) && timing.has_counts() {
                details.say(
                    Tone::Faint,
                    "It straddles the end of another timer, and is counted where it spent most of its time.",
                );
            }
            if let Some(timer) = row.timer() {
                describe_started(&mut details, timing, row.root, timer);
            }
            if let Some(&node) = nodes.first() {
                describe_ancestors(&mut details, timing, row.root, node);
            }
            describe_children(&mut details, timing, row, "Its costliest parts");
        }
    }
    details
}

/// Lists what the row would show if it were opened, unless that takes long to work out.
fn describe_children(details: &mut Details, timing: &Timing, row: &TimerTreeRow, heading: &str) {
    let tree = timing.tree(row.root);
    let nodes_to_group = match &row.below {
        RowsBelow::Callees(nodes) => nodes.iter().map(|&node| tree.children(node).len()).sum(),
        RowsBelow::Callers(nodes) => nodes.len(),
        RowsBelow::Root | RowsBelow::Aside(_) => 0,
    };
    if nodes_to_group > MOST_NODES_PREVIEWED {
        return;
    }
    let lines = children(timing, row).into_iter().map(|child| {
        let time = amount_text(timing, row.root, child.sum.cumulative);
        Line::item(title(timing, &child).words(), time)
    });
    details.list(heading, lines);
}

fn describe_ancestors(details: &mut Details, timing: &Timing, root: RootId, node: TimerNodeId) {
    let tree = timing.tree(root);
    let mut lines = Vec::new();
    for ancestor in tree.ancestors(node) {
        let label = timer_label(tree, tree[ancestor].timer, timing.trees_by);
        lines.push(Line::item(label.words(), ""));
    }
    details.list("Within", lines.into_iter());
}
