//! Views as JSON, streamed, with one row to a line.
//!
//! The punctuation is written by hand, because a tree may be too deep for a serialiser that recurses.

use std::io::{Result, Write};

use super::Options;
use super::listing::{DataField, ListedRow, data_fields, is_nested, list_rows};
use crate::view::format::{is_active, name_text};
use crate::view::{Arrangement, RowId, Value, View};

/// Writes one object, which holds the `facts` and then a list of each view's rows, all under their keys.
///
/// Neighbouring views with the same key share one list. In a tree, each row has a list of its `children`.
pub fn json(
    out: &mut dyn Write,
    facts: &[(&str, Value)],
    views: &[(&str, Arrangement)],
    options: Options,
) -> Result<()> {
    let mut separator = "{\n";
    for (key, fact) in facts {
        write!(out, "{separator}\"{key}\": ")?;
        write_value(out, fact, options.spelling.raw_names)?;
        separator = ",\n";
    }
    for same_key in views.chunk_by(|(key, _), (next_key, _)| key == next_key) {
        let (key, _) = same_key[0];
        write!(out, "{separator}\"{key}\": ")?;
        let arrangements = same_key.iter().map(|(_, arrangement)| arrangement);
        write_row_list(out, arrangements, options)?;
        separator = ",\n";
    }
    writeln!(out, "\n}}")
}

/// Writes the rows of all `arrangements` as one list.
fn write_row_list<'a>(
    out: &mut dyn Write,
    arrangements: impl Iterator<Item = &'a Arrangement>,
    options: Options,
) -> Result<()> {
    write!(out, "[")?;
    let mut separator = "";
    for arrangement in arrangements {
        let rows = list_rows(arrangement, options.top)?;
        if rows.is_empty() {
            continue;
        }
        write!(out, "{separator}")?;
        separator = ",";

        let view = &arrangement.view;
        let fields = data_fields(view, options.spelling.raw_names);
        if is_nested(view) {
            write_nested_rows(out, view, &rows, &fields)?;
        } else {
            write_flat_rows(out, view, &rows, &fields)?;
        }
    }
    write!(out, "\n]")
}

/// Writes an object for each row, all side by side whatever their depths.
fn write_flat_rows(
    out: &mut dyn Write,
    view: &View,
    rows: &[ListedRow],
    fields: &[DataField],
) -> Result<()> {
    let mut separator = "";
    for listed in rows {
        write!(out, "{separator}\n{{")?;
        write_fields(out, view, listed.row, fields)?;
        write!(out, "}}")?;
        separator = ",";
    }
    Ok(())
}

/// Writes an object for each row, within the `children` of its parent.
fn write_nested_rows(
    out: &mut dyn Write,
    view: &View,
    rows: &[ListedRow],
    fields: &[DataField],
) -> Result<()> {
    // The number of rows whose `children` have not been closed: the previous row and those above it.
    let mut open_rows = 0;
    for &ListedRow { row, depth } in rows {
        let follows_sibling = depth < open_rows;
        if follows_sibling {
            close_rows(out, open_rows - depth)?;
            write!(out, ",")?;
        }
        write!(out, "\n{{")?;
        write_fields(out, view, row, fields)?;
        write!(out, ", \"children\": [")?;
        open_rows = depth + 1;
    }
    close_rows(out, open_rows)
}

/// Ends the `children` and the objects of the innermost `count` open rows.
fn close_rows(out: &mut dyn Write, count: usize) -> Result<()> {
    for _ in 0..count {
        write!(out, "]}}")?;
    }
    Ok(())
}

/// Writes the members of a row's object. The fields of a group go into an object of their own.
fn write_fields(out: &mut dyn Write, view: &View, row: RowId, fields: &[DataField]) -> Result<()> {
    let mut separator = "";
    for same_group in fields.chunk_by(|field, next| field.group == next.group) {
        let group = same_group[0].group;
        if let Some(group) = group {
            write!(out, "{separator}\"{group}\": {{")?;
            separator = "";
        }
        for field in same_group {
            write!(out, "{separator}\"{}\": ", field.key)?;
            write_value(out, &view.rows.cell(row, field.column), field.raw_names)?;
            separator = ", ";
        }
        if group.is_some() {
            write!(out, "}}")?;
        }
    }
    Ok(())
}

fn write_value(out: &mut dyn Write, value: &Value, raw_names: bool) -> Result<()> {
    match value {
        Value::Unknown | Value::Blank => write!(out, "null"),
        Value::Flag(flag) => write!(out, "{flag}"),
        Value::Int(number) => write!(out, "{number}"),
        Value::Real(number) => Ok(serde_json::to_writer(out, number)?),
        Value::Id(id) => write!(out, "\"{id}\""),
        Value::Text(text, _) => write_string(out, text),
        Value::Code(code, ..) => write_string(out, code),
        Value::Delta(delta) => write_value(out, delta, raw_names),
        Value::Change(sides) => {
            let [_baseline, present] = &**sides;
            write_value(out, present, raw_names)
        }
        Value::Name(name) => write_string(out, name_text(name, raw_names)),
        Value::Position(position) => write_string(out, &position.to_string()),
        Value::List(items) => write_list(out, items, raw_names),
        Value::Record(members) => write_record(out, members, raw_names),
    }
}

fn write_list(out: &mut dyn Write, items: &[Value], raw_names: bool) -> Result<()> {
    write!(out, "[")?;
    let mut separator = "";
    for item in items {
        write!(out, "{separator}")?;
        write_value(out, item, raw_names)?;
        separator = ", ";
    }
    write!(out, "]")
}

fn write_record(out: &mut dyn Write, members: &[(&str, Value)], raw_names: bool) -> Result<()> {
    write!(out, "{{")?;
    let mut separator = "";
    for (key, value) in members {
        write!(out, "{separator}\"{key}\": ")?;
        write_value(out, value, raw_names)?;
        separator = ", ";
    }
    write!(out, "}}")
}

/// Writes a string with more escapes than JSON needs.
///
/// JSON lets DEL and the C1 controls stand bare, and terminals act on those.
fn write_string(out: &mut dyn Write, text: &str) -> Result<()> {
    if !text.contains(is_active) {
        return Ok(serde_json::to_writer(out, text)?);
    }
    let quoted = serde_json::to_string(text)?;
    for character in quoted.chars() {
        if is_active(character) {
            write!(out, "\\u{:04x}", u32::from(character))?;
        } else {
            write!(out, "{character}")?;
        }
    }
    Ok(())
}
