//! CSV. A tree is listed parents first, with a `level` column.

use std::io::{Result, Write};

use super::{Options, data_keys, preorder};
use crate::view::format::inert;
use crate::view::{Arrangement, Value};

pub fn csv(out: &mut dyn Write, arrangement: &Arrangement, options: Options) -> Result<()> {
    let view = &arrangement.view;
    let keys = data_keys(view, options.raw_names);
    let nests = view.rows.is_tree() && !view.flat;
    let mut writer = ::csv::Writer::from_writer(out);
    // The error keeps its kind, so that a closed pipe is still recognised.
    let unwrap_io = |error: ::csv::Error| match error.into_kind() {
        ::csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    };
    let headings = keys
        .iter()
        .map(|&(key, column, _)| view.columns[column].full_key(key));
    writer
        .write_record(headings.chain(nests.then(|| "level".into())))
        .map_err(unwrap_io)?;
    for (row, depth) in preorder(arrangement, options.top)? {
        let cells = keys
            .iter()
            .map(|&(_, column, raw)| field(&view.rows.cell(row, column), raw));
        writer
            .write_record(cells.chain(nests.then(|| depth.to_string())))
            .map_err(unwrap_io)?;
    }
    writer.flush()
}

fn field(value: &Value, raw_names: bool) -> String {
    match value {
        Value::Unknown | Value::Blank => String::new(),
        Value::Flag(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Id(id) => id.to_string(),
        Value::Text(text, _) => never_a_formula(text),
        Value::Code(code, ..) => (*code).into(),
        Value::Delta(delta) => field(delta, raw_names),
        Value::Change(change) => field(&change[1], raw_names),
        Value::Name(name) => never_a_formula(if raw_names {
            name.symbol()
        } else {
            name.readable()
        }),
        Value::Position(position) => never_a_formula(&position.to_string()),
        Value::List(items) => {
            let separator = if matches!(items.first(), Some(Value::Id(_) | Value::Int(_))) {
                " "
            } else {
                "; "
            };
            items
                .iter()
                .map(|item| field(item, raw_names))
                .collect::<Vec<_>>()
                .join(separator)
        }
        Value::Record(fields) => fields
            .iter()
            .map(|(_, item)| field(item, raw_names))
            .collect::<Vec<_>>()
            .join(" "),
    }
}

/// Spreadsheets take a leading apostrophe to mean "this is text".
fn never_a_formula(text: &str) -> String {
    let text = inert(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}
