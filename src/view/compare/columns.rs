//! The columns of a compared view: what changed, then the present view's own, then the baseline's for programs.

use super::comparison::{Comparison, Pair};
use super::keys::{BASELINE, FLIPS, NOISE};
use super::status::RowStatus;
use super::{change, noise, series};
use crate::view::{Column, Compared, InSentence, Kind, Need, Shown, Table, Value};

/// The builder of a compared view.
type ComparedTable = Table<Comparison, Pair>;

pub fn add_all(mut table: ComparedTable, comparison: &Comparison) -> ComparedTable {
    let present = comparison.view();
    table = table.column(Column::text("status", "Status").filtered(), |_, pair| {
        pair.status
    });
    if present.comparing.counts_flips {
        table = add_flips(table);
    }
    if let Some(measure) = comparison.measure {
        table = add_difference(table, comparison, measure);
        if comparison.has_runs() {
            table = add_trend(table, measure);
        }
    }
    for (index, column) in present.columns.iter().enumerate() {
        if column.is_compared() || column.compared == Compared::Alongside {
            table = add_compared(table, comparison, index);
        } else {
            table = add_uncompared(table, comparison, index);
        }
    }
    for (index, column) in present.data_columns() {
        table = table.column(column.clone().within(BASELINE), move |comparison, pair| {
            comparison.baseline_cell(pair, index)
        });
    }
    for flag in present.columns.iter().filter_map(|column| column.exact_if) {
        // A flag that nobody is shown must still say whether the baseline's figure was a bound.
        if let Some(index) = present.column(flag)
            && present.columns[index].shown == Shown::Nowhere
        {
            let column = Column {
                shown: Shown::Nowhere,
                ..present.columns[index].clone().within(BASELINE)
            };
            table = table.column(column, move |comparison, pair| {
                comparison.baseline_cell(pair, index)
            });
        }
    }
    for (index, column) in present.data_columns() {
        if comparison.has_runs() && column.compared == Compared::Roughly {
            table = table.column(column.clone().within(NOISE), move |comparison, pair| {
                noise::floor(comparison, pair, index)
            });
        }
    }
    table
}

/// Adds the number of flipped verdicts. People get a blank for 0.
fn add_flips(table: ComparedTable) -> ComparedTable {
    let column = Column::count(FLIPS, "Flips").compared(Compared::Not);
    table
        .column(column.clone().hidden_if(true), change::flips)
        .column(
            column.for_people(),
            |comparison, pair| match change::flips(comparison, pair) {
                0 => Value::Blank,
                flips => flips.into(),
            },
        )
}

/// Adds the change of the measure. People get it with its sign, and a blank for 0.
fn add_difference(table: ComparedTable, comparison: &Comparison, measure: usize) -> ComparedTable {
    let kind = comparison.column(measure).kind;
    let column = Column::new(kind, "change", "Change").compared(Compared::Difference);
    let for_people = Column {
        // A flame chart's widths stay the present times.
        bar: !comparison.view().is_flame(),
        ..column.clone().for_people()
    };
    table
        .column(column.hidden_if(true), move |comparison, pair| {
            change::difference(comparison, pair, measure)
        })
        .column(for_people, move |comparison, pair| {
            signed(change::difference(comparison, pair, measure))
        })
}

fn signed(difference: Value) -> Value {
    match difference.number() {
        Some(number) if number != 0.0 => Value::Delta(Box::new(difference)),
        _ => Value::Blank,
    }
}

/// Adds the measure in every build, and the build at which it stepped.
fn add_trend(table: ComparedTable, measure: usize) -> ComparedTable {
    let trend = Column::new(Kind::Drawing, "trend", "Trend").for_people();
    let stepped = Column::text("step", "Stepped").for_people().filtered();
    table
        .column(trend, move |comparison, pair| {
            series::sparkline(&comparison.series(pair, measure))
        })
        .column(Column::data("series"), move |comparison, pair| {
            let sides = 0..comparison.sides.len();
            Value::from_iter(sides.map(|side| comparison.cell(pair, side, measure)))
        })
        .column(Column::data("step"), |comparison, pair| {
            let side = noise::step(comparison, pair)?;
            Some(comparison.sides[side].label.clone())
        })
        .column(stepped, |comparison, pair| {
            let side = noise::step(comparison, pair)?;
            Some(comparison.sides[side].short_label.clone())
        })
}

/// A copy of one of the present view's columns. The bar goes to the change instead, except in a flame chart.
fn copy_column(comparison: &Comparison, index: usize) -> Column {
    let mut column = comparison.column(index).clone();
    column.bar &= comparison.view().is_flame();
    column
}

/// Adds a column of the present view that takes no part in the comparison.
fn add_uncompared(table: ComparedTable, comparison: &Comparison, index: usize) -> ComparedTable {
    let mut column = copy_column(comparison, index);
    column.need = if column.is_label() {
        Need::Always
    } else {
        column.need.max(Need::IfRoom)
    };
    let is_figure = column.is_numeric() || column.kind == Kind::Drawing;
    let is_share = column.kind == Kind::Percent;
    // A row that is gone keeps what names it, and has no figures.
    table.column(column.hidden_if(is_share), move |comparison, pair| {
        if is_figure {
            comparison.present_cell(pair, index)
        } else {
            comparison.cell(pair, comparison.shown_side(pair), index)
        }
    })
}

/// Adds a compared column twice: programs get the present value under its usual key, and people get `104 → 0`.
fn add_compared(mut table: ComparedTable, comparison: &Comparison, index: usize) -> ComparedTable {
    let column = copy_column(comparison, index);
    table = table.column(column.clone().hidden_if(true), move |comparison, pair| {
        comparison.present_cell(pair, index)
    });
    if !column.is_visible() {
        return table;
    }
    let for_people = Column {
        bar: false,
        need: need_of_compared(comparison, index),
        ..column.for_people()
    };
    table.column(for_people, move |comparison, pair| {
        cell_for_people(comparison, pair, index)
    })
}

fn need_of_compared(comparison: &Comparison, index: usize) -> Need {
    let column = comparison.column(index);
    let is_measure = comparison.measure == Some(index);
    // A sign such as `✓ → ✗` is narrow, and often is the change itself.
    if (is_measure && !comparison.has_runs()) || column.in_sentence == InSentence::Sign {
        Need::Always
    } else if is_time(column) && !is_measure {
        Need::Optional
    } else if column.kind == Kind::Size {
        column.need.max(Need::IfRoom)
    } else {
        Need::IfRoom
    }
}

fn cell_for_people(comparison: &Comparison, pair: &Pair, index: usize) -> Value {
    if comparison.present_row(pair).is_none() {
        return comparison.baseline_cell(pair, index);
    }
    let column = comparison.column(index);
    let now = comparison.present_cell(pair, index);
    // The measure's change stands beside it already, and two times would crowd out the name.
    let is_timed_measure = is_time(column) && comparison.measure == Some(index);
    if is_timed_measure || pair.status != RowStatus::Changed {
        return now;
    }
    let before = comparison.baseline_cell(pair, index);
    let has_changed = match column.compared {
        Compared::Alongside => before.compare(&now).is_ne(),
        _ => change::differs(comparison, pair, index),
    };
    if has_changed {
        Value::Change(Box::new([before, now]))
    } else {
        now
    }
}

fn is_time(column: &Column) -> bool {
    column.compared == Compared::Roughly && column.kind != Kind::Count
}
