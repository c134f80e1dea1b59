//! The flat and the cumulative list.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::labels::{focus, function_of, label, position_of};
use super::{CALLERS, LIST_DETAILS, Timing};
use crate::symbols::Name;
use crate::timing::By;
use crate::timing::functions::functions;
use crate::timing::report::{Aside, Report};
use crate::timing::sums::{self, Sum};
use crate::timing::tree::TimerId;
use crate::view::format::{self, count};
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

enum What {
    Timer(TimerId),
    Function(Name),
}

struct Row {
    root: usize,
    what: What,
    sum: Sum,
}

pub fn key(report: &Report, timer: TimerId, with_detail: bool) -> String {
    let detail = if with_detail || !report.stated.is_empty() {
        report.tree.detail(timer)
    } else {
        ""
    };
    format!(
        "{}: {} {detail}",
        report.kind.producer,
        report.tree.name(timer)
    )
}

/// What the flat times of a list add up to.
pub fn total(report: &Report, by: By) -> Option<u64> {
    match by {
        By::Function => functions(report)
            .iter()
            .filter_map(|function| function.sum.flat)
            .reduce(u64::saturating_add),
        _ => report.total,
    }
}

pub fn flat(timing: &Arc<Timing>) -> View {
    list(timing, true)
}

pub fn cumulative(timing: &Arc<Timing>) -> View {
    list(timing, false)
}

fn list(timing: &Arc<Timing>, is_flat: bool) -> View {
    let by = timing.lists_by;
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    let totals: Vec<_> = timing.roots.iter().map(|root| total(root, by)).collect();
    for (root, report) in timing.roots.iter().enumerate() {
        let first = rows.len();
        // Boxed, since sorting and listing move each of very many rows.
        let row = |what: What, sum: Sum| Box::new(Row { root, what, sum });
        match by {
            By::Function => rows.extend(
                functions(report)
                    .into_iter()
                    .map(|function| row(What::Function(function.name), function.sum)),
            ),
            _ => rows.extend(
                sums::timers(report, by == By::Detail)
                    .into_iter()
                    .map(|(timer, sum)| row(What::Timer(timer), sum)),
            ),
        }
        let order = |Row { sum, .. }: &Row| {
            let (first, second) = if is_flat {
                (sum.flat, sum.cumulative)
            } else {
                (sum.cumulative, sum.flat)
            };
            [first, second].map(|time| time.map_or(0, |time| time.saturating_add(1)))
        };
        // Timers are numbered as threads happen to finish, so ties go by their text. A hash of it is quicker to compare.
        let tie = |row: &Row| match &row.what {
            What::Timer(timer) => {
                FxBuildHasher.hash_one((report.tree.name(*timer), report.tree.detail(*timer)))
            }
            What::Function(name) => FxBuildHasher.hash_one(name),
        };
        rows[first..].par_sort_by_cached_key(|row| (Reverse(order(row)), tie(row)));
        let known = rows[first..]
            .iter()
            .filter_map(|row| row.sum.flat)
            .reduce(u64::saturating_add);
        match known.zip(totals[root]) {
            Some((known, total)) if is_flat && known.abs_diff(total) > total / 100 => {
                notes.push(format!(
                    "The flat times that {} gives come to {} of its total.",
                    report.kind.producer,
                    format::share(known, total)
                ));
            }
            None if is_flat && known.is_none() && rows.len() > first => {
                notes.push(format!("{} gives no flat times.", report.kind.producer))
            }
            _ => {}
        }
    }
    let share = move |row: &Row, ticks: Option<u64>| {
        ticks
            .zip(totals[row.root])
            .map_or(Value::Unknown, |(part, whole)| Value::share(part, whole))
    };
    let timer_of = move |row: &Row| {
        if let What::Timer(timer) = row.what {
            Some(timer)
        } else {
            None
        }
    };
    let detailed = move |timing: &Timing, row: &Row| {
        timer_of(row).filter(|_| by == By::Detail || !timing.roots[row.root].stated.is_empty())
    };
    let title = move |timing: &Timing, row: &Row| match &row.what {
        What::Timer(timer) => label(&timing.roots[row.root].tree, *timer, by == By::Detail),
        What::Function(name) => name.clone().into(),
    };
    let mut table = Table::new(timing, rows).notes(Tone::Faint, notes);
    for (is_flat_column, is_main) in [(is_flat, true), (!is_flat, false)] {
        let of = move |row: &Row| {
            if is_flat_column {
                row.sum.flat
            } else {
                row.sum.cumulative
            }
        };
        let (key, heading, share_key) = if is_flat_column {
            ("flat", "Flat", "flat_percent")
        } else {
            ("cumulative", "Cumul.", "cumulative_percent")
        };
        let (column, share) = (timing.time_column(key, heading), share.clone());
        table = table
            .column(
                if is_main {
                    column.bar()
                } else {
                    column.optional()
                },
                move |timing, row| timing.amount(row.root, of(row)),
            )
            .column(
                Column::percent(share_key, "Share").hidden_if(!is_main),
                move |_, row| share(row, of(row)),
            );
    }
    // LLVM's own counts include the short spans, and so are equal in identical builds.
    let has_totals = by == By::Timer && timing.roots.iter().all(|root| !root.totals.is_empty());
    let has_counts = timing.roots.iter().any(|root| root.has_counts);
    let table = table
        .column(
            timing
                .count_column("Count")
                .optional()
                .hidden_if(!has_counts || has_totals),
            |_, row| row.sum.count,
        )
        .column(
            Column::count("total_count", "Events")
                .optional()
                .hidden_if(!has_totals),
            move |timing, row| {
                let report = &timing.roots[row.root];
                let total = timer_of(row)
                    .filter(|_| by == By::Timer)
                    .and_then(|timer| report.totals.get(report.tree.name(timer)));
                total.and_then(|total| total.count)
            },
        )
        .column(
            Column::label("timer", "Timer").for_people(),
            move |timing, row| title(timing, row),
        )
        .column(Column::data("name"), |timing, row| match &row.what {
            What::Timer(timer) => Value::text(timing.roots[row.root].tree.name(*timer)),
            What::Function(name) => name.clone().into(),
        })
        .column(Column::data("detail"), move |timing, row| {
            let detail = detailed(timing, row)
                .map(|timer| timing.roots[row.root].tree.detail(timer))
                .filter(|detail| !detail.is_empty());
            detail.map_or_else(
                || {
                    if by == By::Detail {
                        "".into()
                    } else {
                        Value::Unknown
                    }
                },
                |detail| Name::new(detail).into(),
            )
        });
    let table = table.old_command(CALLERS, move |timing, row| {
        Some(focus(
            &timing.roots[row.root].tree,
            timer_of(row)?,
            by == By::Detail,
        ))
    });
    timing
        .dress(
            table.old_commands(timing.has_details().then_some(LIST_DETAILS)),
            |row| row.root,
        )
        .key(move |timing, row| match &row.what {
            What::Timer(timer) => key(&timing.roots[row.root], *timer, by == By::Detail),
            What::Function(name) => name.symbol().into(),
        })
        .function(move |timing, row| {
            function_of(&timing.roots[row.root].tree, detailed(timing, row)?)
        })
        .position(move |timing, row| {
            position_of(&timing.roots[row.root].tree, detailed(timing, row)?)
        })
        .details(move |timing, row| {
            let mut details = Details::titled(title(timing, row).words());
            describe(&mut details, timing, row.root, timer_of(row), row.sum);
            let name = timer_of(row)
                .filter(|_| by == By::Timer)
                .map(|timer| timing.roots[row.root].tree.name(timer));
            if let Some(Sum {
                cumulative,
                count: Some(times),
                ..
            }) = name.and_then(|name| timing.roots[row.root].totals.get(name))
            {
                let time = timing.spell(row.root, *cumulative);
                details.field(
                    "LLVM's sum",
                    format!(
                        "{time} over {}, with those too short for the trace",
                        format::counted(*times, "span")
                    ),
                );
            }
            details
        })
        .finish()
}

pub fn describe(
    details: &mut Details,
    timing: &Timing,
    root: usize,
    timer: Option<TimerId>,
    sum: Sum,
) {
    details.field("Cumulative", timing.spell_with_share(root, sum.cumulative));
    details.field("Flat", timing.spell_with_share(root, sum.flat));
    details.field_if("Count", sum.count.map(count));
    let report = &timing.roots[root];
    let own = timer.map(|timer| Aside::StartedFrom(report.tree.name(timer).into()));
    let mut started: Vec<_> = report
        .asides
        .iter()
        .filter(|(key, _)| Some(&key.0) == own.as_ref())
        .map(|(key, sum)| (Reverse(sum.cumulative), report.tree.name(key.1)))
        .collect();
    started.sort();
    details.list(
        "Started from it, and counted in their own rows",
        started.into_iter().map(|(time, name)| {
            Line::item(name, format!("at least {}", timing.spell(root, time.0)))
        }),
    );
}

pub fn totals(timing: &Arc<Timing>) -> View {
    let of_root = |(root, report): (usize, &Arc<Report>)| {
        report
            .totals
            .clone()
            .into_iter()
            .map(move |(name, sum)| (root, name, sum))
    };
    let mut rows: Vec<_> = timing.roots.iter().enumerate().flat_map(of_root).collect();
    rows.sort_by_key(|(root, _, sum)| (*root, Reverse(sum.cumulative)));
    let table = Table::new(timing, rows)
        .notes(
            Tone::Faint,
            ["LLVM's own Total events. They include spans too short for the trace."],
        )
        .column(
            timing.time_column("cumulative", "Cumul.").bar(),
            |timing, row| timing.amount(row.0, row.2.cumulative),
        )
        .column(
            Column::percent("cumulative_percent", "Share"),
            |timing, row| timing.share(row.0, row.2.cumulative),
        )
        .column(Column::count("count", "Count"), |_, row| row.2.count)
        .column(Column::label("name", "Timer"), |_, row| row.1.clone());
    timing.dress(table, |row| row.0).finish()
}
