//! The Data view: how often globals and string literals were touched. These records have no part in matching.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::memprof::matches::Matches;
use crate::memprof::profile::AccessedData;
use crate::symbols::Name;
use crate::view::{Column, Table, Tone, Value, View};

pub fn view(matches: &Arc<Matches>) -> View {
    let mut rows = matches.inputs.profile.data.clone();
    rows.sort_by_key(|row| Reverse(row.count));
    Table::new(matches, rows)
        .summary("Accesses to globals and string literals")
        .column(Column::count("count", "Accesses").bar(), |_, row| row.count)
        .column(Column::symbol("Data"), |_, row| name(&row.data))
        .column(Column::text("note", "Note"), |_, row| {
            row.count
                .is_none()
                .then(|| Value::toned("known cold", Tone::Cold))
        })
        .column(
            Column::text("locations", "Where").optional().searched(),
            |_, row| Value::from_iter(row.locations.clone()),
        )
        .position(|_, row| row.locations.first().cloned())
        .finish()
}

fn name(data: &AccessedData) -> Name {
    match data {
        AccessedData::Symbol(name) => name.clone(),
        AccessedData::Literal(hash) => {
            Name::shown_as(&hash.to_string(), &format!("string literal {hash}"))
        }
    }
}
