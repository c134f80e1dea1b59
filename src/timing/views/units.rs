//! Translation units by time.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{ONLY_UNIT, Timing, scope};
use crate::symbols::PairingKey;
use crate::timing::build::Unit;
use crate::view::{Column, Link, Table, View};

/// The root, and the unit's index.
type Row = (usize, usize);

fn unit<'a>(timing: &'a Timing, row: &Row) -> &'a Unit {
    &timing.scope.units[row.1]
}

pub fn link(unit: &Unit) -> Link {
    Link::View(
        crate::view::ViewLink::new(crate::timing::PANE, "tree").after(
            crate::view::legacy::stringly::<Timing>(ONLY_UNIT.id, &unit.name),
        ),
    )
}

pub fn view(timing: &Arc<Timing>) -> View {
    let row = |(index, unit): (usize, &Unit)| {
        Some((
            timing
                .roots
                .iter()
                .position(|root| root.kind == unit.kind)?,
            index,
        ))
    };
    let mut rows: Vec<Row> = timing
        .scope
        .units
        .iter()
        .enumerate()
        .filter_map(row)
        .collect();
    rows.sort_by_key(|row| {
        (
            row.0,
            Reverse(unit(timing, row).total),
            &unit(timing, row).name,
        )
    });
    let is_unsplit = timing
        .scope
        .units
        .iter()
        .all(|unit| unit.front_end.is_none());
    let table = Table::new(timing, rows)
        .column(timing.time_column("time", "Time").bar(), |timing, row| {
            timing.amount(row.0, unit(timing, row).total)
        })
        .column(Column::percent("percent", "Share"), |timing, row| {
            timing.share(row.0, unit(timing, row).total)
        })
        .column(
            timing
                .time_column("front_end", "Front end")
                .optional()
                .hidden_if(is_unsplit),
            |timing, row| timing.amount(row.0, unit(timing, row).front_end),
        )
        .column(Column::label("name", "Unit"), |timing, row| {
            unit(timing, row).name.clone()
        })
        .old_command(ONLY_UNIT, |timing, row| {
            Some(unit(timing, row).name.clone())
        })
        .pairing_key(|timing, row| PairingKey::of_path(scope::path_of(&unit(timing, row).name)))
        .link(|timing, row| Some(link(unit(timing, row))));
    timing.dress(table, |row| row.0).finish()
}
