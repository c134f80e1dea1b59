//! The columns, details and keys that the Headers, Templates and Passes views share.

use std::sync::Arc;

use super::amounts::{amount, amount_text, count_column, share, time_column};
use super::blame_rows::{BlameRow, BlamedItem};
use super::shared::{describe_sum, link_to_unit, with_heading_and_keys};
use crate::symbols::PairingKey;
use crate::timing::commands::{CALLERS, TimingCommand};
use crate::timing::focus::TimerFocus;
use crate::timing::subject::Timing;
use crate::timing::timer_names::is_header;
use crate::timing::tree::TimerKey;
use crate::view::format::counted;
use crate::view::{Column, Details, Line, Table, Value};

/// The titles of the columns that each of these views words in its own way.
pub struct BlameTitles {
    pub name: &'static str,
    pub count: &'static str,
}

pub fn blame_table(
    timing: &Arc<Timing>,
    rows: Vec<BlameRow>,
    titles: BlameTitles,
) -> Table<Timing, BlameRow> {
    let cumulative_column = time_column(timing, "cumulative", "Cumul.").bar();
    let share_column = Column::percent("percent", "Share").optional();
    let table = Table::new(timing, rows)
        .column(cumulative_column, |timing, row| {
            amount(timing, row.root, row.sum.cumulative)
        })
        .column(share_column, |timing, row| {
            share(timing, row.root, row.sum.cumulative)
        })
        .column(time_column(timing, "flat", "Flat"), |timing, row| {
            amount(timing, row.root, row.sum.flat)
        })
        .column(count_column(timing, titles.count), |_, row| row.sum.count)
        .column(Column::label("name", titles.name), |_, row| name_cell(row))
        .column(Column::data("unit_count"), |timing, row| {
            row.units(timing).count
        })
        .column(Column::data("units"), units_cell)
        .row_command(CALLERS, show_callers)
        .pairing_key(pairing_key)
        .is_indexed(|_, row| row.has_members())
        .details(blame_details);
    with_heading_and_keys(timing, table, |row| row.root)
}

fn name_cell(row: &BlameRow) -> Value {
    match &row.item {
        BlamedItem::Group(name) | BlamedItem::Instantiation(name) => Value::text(name),
        BlamedItem::Part(name) => name.clone().into(),
    }
}

fn units_cell(timing: &Timing, row: &BlameRow) -> Value {
    let costliest = row.units(timing).costliest.into_iter();
    costliest
        .map(|(unit, _)| timing.scope.units[unit].name.label.clone())
        .collect()
}

fn show_callers(timing: &Timing, row: &BlameRow) -> Option<TimingCommand> {
    let timer = row.leading_timer(timing)?;
    let key = match row.single_timer() {
        Some(_) => TimerKey::NameAndDetail,
        None => TimerKey::Name,
    };
    let focus = TimerFocus::new(timing.tree(row.root), timer, key);
    Some(TimingCommand::ShowCallers(focus))
}

pub fn pairing_key(timing: &Timing, row: &BlameRow) -> PairingKey {
    if let BlamedItem::Part(name) = &row.item {
        return PairingKey::of_name(name);
    }
    let tree = timing.tree(row.root);
    match row.single_timer() {
        Some(timer) if is_header(tree.name(timer)) => PairingKey::of_path(tree.detail(timer)),
        _ => PairingKey::of_text(row.item.name()),
    }
}

/// A row's times, and the units where it costs most.
pub fn blame_details(timing: &Timing, row: &BlameRow) -> Details {
    let mut details = Details::titled(row.item.name());
    describe_sum(&mut details, timing, row.root, row.sum);
    let units = row.units(timing);
    let count = counted(units.count.unwrap_or(0), "unit");
    let title = match row.single_timer() {
        Some(_) => format!("In {count}; the costliest"),
        None => format!("In at least {count}; the costliest"),
    };
    let lines = units.costliest.into_iter().map(|(id, time)| {
        let unit = &timing.scope.units[id];
        let time = amount_text(timing, row.root, Some(time));
        Line::item(unit.name.shown(), time).link(link_to_unit(timing, unit))
    });
    details.list(title, lines);
    details
}
