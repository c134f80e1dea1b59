//! Presents a comparison as a view: the present one's columns, with what they were.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::change::{Comparison, Pair, RowStatus};
use super::{BASELINE, FLIPS, NOISE, details, series};
use crate::view::format::count;
use crate::view::{Column, Compared, Emphasis, Kind, Need, Table, Tone, Value, View};

type Changes = Table<Comparison, Pair>;

pub fn view(comparison: &Arc<Comparison>, caveats: &[String]) -> View {
    let (own, pairs) = (comparison.view(), comparison.children(None));
    let (summary, advice) = (summary(comparison, &pairs), advice(comparison, &pairs));
    let mut table = status_columns(Table::new(comparison, pairs), comparison);
    for (index, column) in own.columns.iter().enumerate() {
        table = own_column(table, comparison, index, column);
    }
    for (index, column) in own.data_columns() {
        let earlier = move |it: &Comparison, pair: &Pair| it.cell(pair, it.baseline(), index);
        table = table.column(column.clone().within(BASELINE), earlier);
    }
    for (index, column) in own
        .data_columns()
        .filter(|(_, it)| it.compared == Compared::Roughly && comparison.has_runs())
    {
        table = table.column(column.clone().within(NOISE), move |it, pair| {
            it.noise(pair, index)
        });
    }
    for (index, binding) in own.bindings.iter().enumerate() {
        table = table.bind(binding.clone(), move |it, pair| {
            it.view().rows.command(pair.rows[it.now()]?, index)
        });
    }
    if own.rows.is_tree() {
        table = table
            .children(|it, pair| it.children(Some(pair)))
            .has_children(|it, pair| {
                let has = |side: usize| {
                    pair.rows[side].is_some_and(|row| it.sides[side].view.rows.has_children(row))
                };
                has(it.now()) || has(it.baseline())
            });
    }
    let view = table
        .notes(Tone::Warning, caveats)
        .notes(Tone::Faint, advice)
        .status(|_, pair| pair.status)
        // A depth that changed is shown with its new path.
        .is_walked(|it, pair| {
            it.is_walked(pair)
                || (pair.status == RowStatus::Changed
                    && pair.depth == 0
                    && !it.is_ordered(0)
                    && it.is_ordered(1))
        })
        .is_minor(|it, pair| {
            let is_on_path = it.is_ordered(pair.depth)
                && it
                    .measure
                    .is_some_and(|column| it.change(pair, column).number().is_some());
            pair.status == RowStatus::Same
                && !is_on_path
                && !(it.has_runs() && it.step(pair).is_some())
        })
        .is_indexed(|it, pair| {
            it.ask(pair, |view, row| view.rows.is_indexed(row))
                .unwrap_or(false)
        })
        .key(|it, pair| {
            // An id of the baseline may be another row's now.
            it.ask(pair, View::key).unwrap_or_default()
                + if it.speaker(pair) == it.now() {
                    ""
                } else {
                    " (gone)"
                }
        })
        .link(|it, pair| it.view().rows.link(pair.rows[it.now()]?))
        .function(|it, pair| it.ask(pair, View::function)?)
        .position(|it, pair| it.ask(pair, |view, row| view.rows.position(row))?)
        .emphasis(|it, pair| {
            match pair.rows[it.now()]
                .map(|row| it.view().rows.emphasis(row))
                .unwrap_or_default()
            {
                Emphasis::Normal
                    if pair.status == RowStatus::Same && !it.is_ordered(pair.depth) =>
                {
                    Emphasis::Dim
                }
                own => own,
            }
        })
        .is_explanation(|it, pair| {
            it.ask(pair, |view, row| view.rows.is_explanation(row))
                .unwrap_or(false)
        })
        .details(details::of)
        .finish();
    View {
        summary: [summary, own.summary.clone()]
            .join(" · ")
            .trim_end_matches([' ', '·'])
            .into(),
        notes: [view.notes.clone(), own.notes.clone()].concat(),
        empty: own.empty.clone(),
        flat: own.flat,
        open_levels: own.open_levels,
        figure: own.figure.clone(),
        comparing: own.comparing,
        ..view
    }
}

fn summary(comparison: &Comparison, pairs: &[Pair]) -> String {
    let is_same = |pair: &Pair| pair.status == RowStatus::Same;
    // Timers below a total that stayed within its noise may well have moved.
    let speaks_of_top =
        comparison.view().rows.is_tree() && comparison.has_runs() && comparison.varies();
    tally(pairs.iter().map(|pair| pair.status))
        + if speaks_of_top && pairs.iter().all(is_same) {
            " at the top"
        } else {
            ""
        }
}

/// What one baseline can tell of times, which vary between identical builds while exact counts do not.
fn advice(comparison: &Comparison, pairs: &[Pair]) -> Option<&'static str> {
    let own = comparison.view();
    let counts: Vec<_> = own
        .visible_columns()
        .filter(|(_, it)| it.compared == Compared::Exactly)
        .map(|it| it.0)
        .collect();
    let counts_differ = |pair: &Pair| {
        pair.status == RowStatus::Changed
            && counts
                .iter()
                .any(|&column| comparison.differs(pair, column))
    };
    match own.columns[comparison.measure?].compared {
        Compared::Roughly
            if comparison.has_runs() || pairs.iter().all(|pair| pair.status == RowStatus::Same) =>
        {
            None
        }
        Compared::Roughly if !counts.is_empty() && !pairs.iter().any(counts_differ) => {
            Some("No count has changed, so the times may differ by noise alone.")
        }
        Compared::Roughly => {
            Some("Times vary between identical builds; several --run give a noise floor.")
        }
        _ => None,
    }
}

/// `3 changed, 1 added`
pub fn tally(statuses: impl Iterator<Item = RowStatus>) -> String {
    let mut counts = BTreeMap::<RowStatus, u64>::new();
    statuses
        .filter(|&status| status != RowStatus::Same)
        .for_each(|status| *counts.entry(status).or_default() += 1);
    let parts: Vec<_> = counts
        .into_iter()
        .map(|(status, rows)| format!("{} {}", count(rows), status.word()))
        .collect();
    if parts.is_empty() {
        "No change".into()
    } else {
        parts.join(", ")
    }
}

fn status_columns(mut table: Changes, comparison: &Comparison) -> Changes {
    let own = comparison.view();
    table = table.column(Column::text("status", "Status").filtered(), |_, pair| {
        pair.status
    });
    if own.comparing.counts_flips {
        let flips = Column::count(FLIPS, "Flips").compared(Compared::Not);
        table = table.column(flips.clone().hidden_if(true), |it, pair| it.flips(pair));
        table = table.column(flips.for_people(), |it, pair| {
            Some(it.flips(pair))
                .filter(|&flips| flips > 0)
                .map_or(Value::Blank, Value::from)
        });
    }
    let Some(measure) = comparison.measure else {
        return table;
    };
    let change =
        Column::new(own.columns[measure].kind, "change", "Change").compared(Compared::Difference);
    table = table.column(change.clone().hidden_if(true), move |it, pair| {
        it.change(pair, measure)
    });
    // A flame chart's widths stay the present times.
    let shown = Column {
        bar: !own.is_flame(),
        ..change.for_people()
    };
    table = table.column(shown, move |it, pair| match it.change(pair, measure) {
        change if change.number().is_some_and(|change| change != 0.0) => {
            Value::Delta(Box::new(change))
        }
        _ => Value::Blank,
    });
    if !comparison.has_runs() {
        return table;
    }
    table
        .column(
            Column::new(Kind::Drawing, "trend", "Trend").for_people(),
            move |it, pair| series::sparkline(&it.series(pair, measure)),
        )
        .column(Column::data("series"), move |it, pair| {
            Value::from_iter((0..it.sides.len()).map(|side| it.cell(pair, side, measure)))
        })
        .column(Column::data("step"), |it, pair| {
            it.step(pair).map(|side| side.label.clone())
        })
        .column(
            Column::text("step", "Stepped").for_people().filtered(),
            |it, pair| it.step(pair).map(|side| side.short_label.clone()),
        )
}

/// Programs get the present value under its usual key; people get `104 → 0`.
fn own_column(table: Changes, comparison: &Comparison, index: usize, column: &Column) -> Changes {
    let is_measure = comparison.measure == Some(index);
    let bar = column.bar && comparison.view().is_flame();
    if !column.is_compared() && column.compared != Compared::Alongside {
        let is_figure = column.is_numeric() || column.kind == Kind::Drawing;
        let need = if column.is_label() {
            Need::Always
        } else {
            column.need.max(Need::IfRoom)
        };
        let column = Column {
            bar,
            need,
            ..column.clone()
        }
        .hidden_if(column.kind == Kind::Percent);
        // A row that is gone keeps what names it, and has no figures.
        return table.column(column, move |it, pair| {
            it.cell(
                pair,
                if is_figure {
                    it.now()
                } else {
                    it.speaker(pair)
                },
                index,
            )
        });
    }
    let table = table.column(
        Column {
            bar,
            ..column.clone()
        }
        .hidden_if(true),
        move |it, pair| it.cell(pair, it.now(), index),
    );
    if !column.is_visible() {
        return table;
    }
    let is_time = column.compared == Compared::Roughly && column.kind != Kind::Count;
    let follows = column.compared == Compared::Alongside;
    let need = match column.kind {
        _ if is_measure && !comparison.has_runs() => Need::Always,
        _ if is_time && !is_measure => Need::Optional,
        Kind::Size => column.need.max(Need::IfRoom),
        _ => Need::IfRoom,
    };
    table.column(
        Column {
            bar: false,
            need,
            ..column.clone().for_people()
        },
        move |it, pair| {
            let [before, now] = it.cells(pair, index);
            match pair.status {
                _ if pair.rows[it.now()].is_none() => before,
                // The change stands beside it already, and two times would crowd out the name.
                _ if is_time && is_measure => now,
                RowStatus::Changed
                    if it.differs(pair, index) || (follows && before.compare(&now).is_ne()) =>
                {
                    Value::Change(Box::new([before, now]))
                }
                _ => now,
            }
        },
    )
}
