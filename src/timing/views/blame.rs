//! The headers, templates and passes that the time of a trace goes to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::labels::{focus, function_of, position_of};
use super::{CALLERS, Timing, lists, units};
use crate::symbols::signature::without_arguments;
use crate::symbols::{Name, PairingKey};
use crate::timing::functions::{is_code_generator_pass, is_optimizer_pass, owners, pass_name};
use crate::timing::report::Report;
use crate::timing::sums::{self, Sum};
use crate::timing::tree::{NodeId, TimerId, Tree};
use crate::view::format::counted;
use crate::view::{Column, Details, Line, Table, Value, View};

pub fn is_header(tree: &Tree, timer: TimerId) -> bool {
    tree.name(timer) == "Source"
}

pub fn is_template(tree: &Tree, timer: TimerId) -> bool {
    matches!(tree.name(timer), "InstantiateClass" | "InstantiateFunction")
}

/// The chosen timers of a trace, by cumulative time.
pub fn sums_of(report: &Report, chosen: fn(&Tree, TimerId) -> bool) -> Vec<(TimerId, Sum)> {
    let mut timers = if report.is_trace() {
        sums::timers(report, true)
    } else {
        Vec::new()
    };
    timers.retain(|&(timer, _)| chosen(&report.tree, timer));
    timers.sort_by_key(|&(timer, sum)| (Reverse(sum.cumulative), report.tree.detail(timer)));
    timers
}

#[derive(Clone)]
struct Row {
    root: usize,
    label: Value,
    sum: Sum,
    /// The timers that it stands for, each with its own sum. None for a row that only splits up its parent.
    members: Arc<[(TimerId, Sum)]>,
}

impl Row {
    fn only(&self) -> Option<TimerId> {
        if let [(timer, _)] = self.members[..] {
            Some(timer)
        } else {
            None
        }
    }

    /// The units where it costs most. They are all of them only where each member is in few.
    fn units(&self, timing: &Timing) -> (Vec<(usize, u64)>, Option<u32>) {
        let spreads = || {
            self.members
                .iter()
                .filter_map(|(timer, _)| timing.roots[self.root].spreads.get(timer.0 as usize))
                .filter(|spread| spread.units > 0)
        };
        let mut times = BTreeMap::<usize, u64>::new();
        // Members nest, so their times cannot be added; the longest is a lower bound.
        for (unit, time) in spreads().flat_map(|spread| spread.heaviest()) {
            times
                .entry(unit)
                .and_modify(|known| *known = time.max(*known))
                .or_insert(time);
        }
        let mut units: Vec<_> = times.into_iter().collect();
        units.sort_by_key(|&(unit, time)| (Reverse(time), &timing.scope.units[unit].name));
        let count = spreads()
            .map(|spread| spread.units)
            .max()
            .map(|most| most.max(units.len() as u32));
        (units, count)
    }
}

fn by_time(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by(|a, b| {
        (a.root, b.sum.cumulative)
            .cmp(&(b.root, a.sum.cumulative))
            .then_with(|| a.label.compare(&b.label))
    });
    rows
}

/// One row for each name that `name_of` gives. Its cumulative time is worked out afresh, since members nest.
fn grouped(timing: &Timing, name_of: impl Fn(&Tree, TimerId) -> Option<String> + Sync) -> Vec<Row> {
    let mut rows = Vec::new();
    for (root, report) in timing
        .roots
        .iter()
        .enumerate()
        .filter(|(_, report)| report.is_trace())
    {
        let named: Vec<_> = sums::timers(report, true)
            .into_par_iter()
            .filter_map(|member| Some((name_of(&report.tree, member.0)?, member)))
            .collect();
        let mut members = FxHashMap::<String, Vec<_>>::default();
        named
            .into_iter()
            .for_each(|(name, member)| members.entry(name).or_default().push(member));
        let (groups, mut group_of): (Vec<_>, _) = (
            members.into_iter().collect(),
            vec![None; report.tree.timers.len()],
        );
        groups.iter().enumerate().for_each(|(group, (_, members))| {
            members
                .iter()
                .for_each(|member| group_of[member.0.0 as usize] = Some(group))
        });
        let row = |(group, sum): (usize, Sum)| Row {
            root,
            label: Value::text(&groups[group].0),
            sum,
            members: groups[group].1[..].into(),
        };
        rows.extend(
            sums::from_tree(report, groups.len(), |node| {
                group_of[report.tree[node].timer.0 as usize]
            })
            .into_iter()
            .map(row),
        );
    }
    by_time(rows)
}

/// Splits a row's nodes by a label of each.
fn split(timing: &Timing, row: &Row, label_of: impl Fn(NodeId) -> Name) -> Vec<Row> {
    let (tree, mut parts) = (
        &timing.roots[row.root].tree,
        FxHashMap::<String, Row>::default(),
    );
    let mut is_member = vec![false; tree.timers.len()];
    row.members
        .iter()
        .for_each(|member| is_member[member.0.0 as usize] = true);
    for id in tree
        .ids()
        .filter(|&id| is_member[tree[id].timer.0 as usize])
    {
        let (label, sum) = (
            label_of(id),
            Sum {
                flat: Some(tree[id].flat),
                cumulative: Some(tree[id].time),
                count: Some(tree[id].count),
            },
        );
        parts
            .entry(label.symbol().into())
            .and_modify(|part| part.sum.add(sum))
            .or_insert_with(|| Row {
                root: row.root,
                label: label.into(),
                sum,
                members: Arc::new([]),
            });
    }
    by_time(parts.into_values().collect())
}

fn details(timing: &Timing, row: &Row) -> Details {
    let mut details = Details::titled(row.label.words());
    lists::describe(&mut details, timing, row.root, None, row.sum);
    let (heaviest, count) = row.units(timing);
    let line = |&(unit, time): &(usize, u64)| {
        Line::item(
            &timing.scope.units[unit].name,
            timing.spell(row.root, Some(time)),
        )
        .link(units::link(&timing.scope.units[unit]))
    };
    let at_least = if row.only().is_some() {
        ""
    } else {
        "at least "
    };
    details.list(
        format!(
            "In {at_least}{}; the costliest",
            counted(count.unwrap_or(0), "unit")
        ),
        heaviest.iter().map(line),
    );
    details
}

fn table(
    timing: &Arc<Timing>,
    rows: Vec<Row>,
    title: &'static str,
    count: &'static str,
) -> Table<Timing, Row> {
    let table = Table::new(timing, rows)
        .column(
            timing.time_column("cumulative", "Cumul.").bar(),
            |timing, row| timing.amount(row.root, row.sum.cumulative),
        )
        .column(
            Column::percent("percent", "Share").optional(),
            |timing, row| timing.share(row.root, row.sum.cumulative),
        )
        .column(timing.time_column("flat", "Flat"), |timing, row| {
            timing.amount(row.root, row.sum.flat)
        })
        .column(timing.count_column(count), |_, row| row.sum.count)
        .column(Column::label("name", title), |_, row| row.label.clone())
        .column(Column::data("unit_count"), |timing, row| {
            row.units(timing).1
        })
        .column(Column::data("units"), |timing, row| {
            Value::from_iter(
                row.units(timing)
                    .0
                    .into_iter()
                    .map(|(unit, _)| timing.scope.units[unit].name.clone()),
            )
        })
        .old_command(CALLERS, |timing, row| {
            Some(focus(
                &timing.roots[row.root].tree,
                row.members.first()?.0,
                row.only().is_some(),
            ))
        })
        .pairing_key(|timing, row| match (&row.label, row.only()) {
            (label, Some(timer)) if is_header(&timing.roots[row.root].tree, timer) => {
                PairingKey::of_path(label.words())
            }
            (Value::Name(name), _) => PairingKey::of_name(name),
            (label, _) => PairingKey::of_text(label.words()),
        })
        .is_indexed(|_, row| !row.members.is_empty())
        .details(details);
    timing.dress(table, |row| row.root)
}

pub fn headers(timing: &Arc<Timing>) -> View {
    let chains = |timing: &Timing, row: &Row| {
        let tree = &timing.roots[row.root].tree;
        split(timing, row, |node| {
            let above =
                std::iter::successors(Some(tree[node].parent), |&node| Some(tree[node].parent))
                    .take_while(|&node| node != NodeId::ROOT);
            let includers = above
                .filter(|&node| is_header(tree, tree[node].timer))
                .map(|node| {
                    tree.detail(tree[node].timer)
                        .rsplit('/')
                        .next()
                        .unwrap_or_default()
                });
            let chain: String = includers.map(|name| format!("‹ {name} ")).collect();
            Name::new(if chain.is_empty() {
                "‹ included directly"
            } else {
                chain.trim_end()
            })
        })
    };
    table(
        timing,
        grouped(timing, |tree, timer| {
            is_header(tree, timer).then(|| tree.detail(timer).into())
        }),
        "Header, and its include chains",
        "Included",
    )
    .children(chains)
    .has_children(|_, row| !row.members.is_empty())
    .is_walked(|_, _| false)
    .position(|timing, row| position_of(&timing.roots[row.root].tree, row.only()?))
    .details(move |timing, row| {
        let mut details = details(timing, row);
        let line = |chain: Row| {
            Line::new(chain.label.words(), Default::default()).lead(
                format!("{:>9} ", timing.spell(row.root, chain.sum.cumulative)),
                Default::default(),
            )
        };
        details.list(
            "Included through",
            chains(timing, row).into_iter().map(line),
        );
        details
    })
    .finish()
}

pub fn templates(timing: &Arc<Timing>) -> View {
    let rows = grouped(timing, |tree, timer| {
        is_template(tree, timer).then(|| without_arguments(tree.detail(timer)))
    });
    let is_instance = |timing: &Timing, row: &Row| {
        row.only()
            .is_some_and(|timer| timing.roots[row.root].tree.detail(timer) == row.label.words())
    };
    table(timing, rows, "Template, and its instantiations", "Count")
        .children(move |timing, row| {
            let instance = |&(timer, sum): &(TimerId, Sum)| Row {
                root: row.root,
                label: Value::text(timing.roots[row.root].tree.detail(timer)),
                sum,
                members: Arc::new([(timer, sum)]),
            };
            by_time(
                row.members
                    .iter()
                    .filter(|_| !is_instance(timing, row))
                    .map(instance)
                    .collect(),
            )
        })
        .function(move |timing, row| {
            function_of(
                &timing.roots[row.root].tree,
                row.only().filter(|_| is_instance(timing, row))?,
            )
        })
        .finish()
}

fn pass_rows(timing: &Timing) -> Vec<Row> {
    let is_container = |name: &str| {
        name.starts_with("PassManager<")
            || name.ends_with("Adaptor")
            || name.ends_with("WrapperPass")
            || name == "DevirtSCCRepeatedPass"
    };
    let is_pass = |name: &str| {
        is_code_generator_pass(name) || (is_optimizer_pass(name) && !is_container(name))
    };
    grouped(timing, |tree, timer| {
        is_pass(tree.name(timer)).then(|| pass_name(tree, timer).into())
    })
}

/// Each with its root and its time, the costliest first.
pub fn costliest_passes(timing: &Timing) -> Vec<(usize, String, Option<u64>)> {
    pass_rows(timing)
        .into_iter()
        .map(|row| (row.root, row.label.words().into(), row.sum.cumulative))
        .collect()
}

pub fn passes(timing: &Arc<Timing>) -> View {
    table(
        timing,
        pass_rows(timing),
        "Pass, and the functions that it ran on",
        "Runs",
    )
    .when_empty(
        "Passes come from a trace (-ftime-trace). A report's timers are in the view `flat`.",
    )
    .column(
        Column::text("stage", "Stage").optional().filtered(),
        |timing, row| {
            row.members.first().map(|member| {
                if is_code_generator_pass(timing.roots[row.root].tree.name(member.0)) {
                    "codegen"
                } else {
                    "optimizer"
                }
            })
        },
    )
    .children(|timing, row| {
        let (symbols, owners) = owners(&timing.roots[row.root].tree);
        split(timing, row, |node| {
            Name::new(
                owners[node.0 as usize].map_or("(module or several functions)", |owner| {
                    symbols[owner as usize]
                }),
            )
        })
    })
    .has_children(|_, row| !row.members.is_empty())
    .is_walked(|_, _| false)
    .finish()
}
