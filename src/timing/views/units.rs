//! The Units view: translation units by time.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::amounts::{amount, amount_and_share_text, amount_text, share, time_column};
use super::shared::{link_to_unit, only_unit, with_heading_and_keys};
use crate::symbols::{PairingKey, Position};
use crate::timing::commands::ONLY_UNIT;
use crate::timing::spread::TimedUnitId;
use crate::timing::subject::{RootId, Timing};
use crate::timing::unit::TimedUnit;
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

/// A unit, with its root: the sum of all units of its kind, of which its share is a fraction.
struct UnitRow {
    root: RootId,
    id: TimedUnitId,
}

impl UnitRow {
    fn unit<'a>(&self, timing: &'a Timing) -> &'a TimedUnit {
        &timing.scope.units[self.id]
    }
}

pub fn view(timing: &Arc<Timing>) -> View {
    let units = &timing.scope.units;
    let front_end_column = time_column(timing, "front_end", "Front end")
        .optional()
        .hidden_if(units.iter().all(|unit| unit.front_end.is_none()));
    // Only its trace tells apart the units of a file that was compiled twice.
    let sources: FxHashSet<&str> = units.iter().map(|unit| unit.name.shown()).collect();
    let labels: FxHashSet<&str> = units.iter().map(|unit| unit.name.label.as_str()).collect();
    let trace_column = Column::text("trace", "Trace")
        .for_people()
        .hidden_if(sources.len() == labels.len());
    let table = Table::new(timing, rows(timing))
        .column(time_column(timing, "time", "Time").bar(), |timing, row| {
            amount(timing, row.root, row.unit(timing).total)
        })
        .column(Column::percent("percent", "Share"), |timing, row| {
            share(timing, row.root, row.unit(timing).total)
        })
        .column(front_end_column, |timing, row| {
            amount(timing, row.root, row.unit(timing).front_end)
        })
        .column(Column::label("unit", "Unit").for_people(), |timing, row| {
            Value::text(row.unit(timing).name.shown())
        })
        .column(Column::data("name").filtered(), |timing, row| {
            row.unit(timing).name.label.clone()
        })
        .column(trace_column, |timing, row| {
            let name = &row.unit(timing).name;
            name.traced_source
                .as_ref()
                .map(|_| Value::toned(name.label.clone(), Tone::Faint))
        })
        .key(|timing, row| row.unit(timing).name.label.clone())
        .position(|timing, row| {
            Some(Position::new(
                row.unit(timing).name.traced_source.as_ref()?,
                0,
                0,
            ))
        })
        .details(details)
        .row_command(ONLY_UNIT, |timing, row| {
            Some(only_unit(timing, row.unit(timing)))
        })
        .pairing_key(|timing, row| PairingKey::of_path(row.unit(timing).name.path()))
        .link(|timing, row| Some(link_to_unit(timing, row.unit(timing))));
    with_heading_and_keys(timing, table, |row| row.root).finish()
}

fn details(timing: &Timing, row: &UnitRow) -> Details {
    let unit = row.unit(timing);
    let mut details = Details::titled(unit.name.shown());
    details.field("Time", amount_and_share_text(timing, row.root, unit.total));
    if unit.front_end.is_some() {
        details.field("Front end", amount_text(timing, row.root, unit.front_end));
    }
    if unit.name.traced_source.is_some() {
        details.field("Trace", &unit.name.label);
    }
    let hint = Line::new("Enter narrows every view to this unit.", Tone::Faint);
    details.push(hint.link(link_to_unit(timing, unit)));
    details
}

/// The units of each root, the longest first. A report with both wall time and CPU time gives a unit for each,
/// and only the one in the chosen clock has a root.
fn rows(timing: &Timing) -> Vec<UnitRow> {
    let mut rows = Vec::new();
    for (id, unit) in timing.scope.units.entries() {
        let mut roots = timing.roots.ids();
        if let Some(root) = roots.find(|&root| timing.roots[root].kind == unit.kind) {
            rows.push(UnitRow { root, id });
        }
    }
    rows.sort_by_key(|row| {
        let unit = row.unit(timing);
        (row.root, Reverse(unit.total), &unit.name.label)
    });
    rows
}
