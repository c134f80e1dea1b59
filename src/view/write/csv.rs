//! A view as CSV.

use std::io::{Error, Result, Write};

use super::Options;
use super::listing::{DataField, ListedRow, data_fields, is_nested, list_rows};
use crate::view::format::{inert, name_text};
use crate::view::{Arrangement, Value, View};

/// Writes a view as CSV with a line of headings. A tree is listed parents first, with a `level` column.
pub fn csv(out: &mut dyn Write, arrangement: &Arrangement, options: Options) -> Result<()> {
    let view = &arrangement.view;
    let columns = csv_columns(view, options.spelling.raw_names);
    let mut writer = ::csv::Writer::from_writer(out);
    let headings = columns.iter().map(|column| match column {
        CsvColumn::Field(field) => view.columns[field.column].full_key(field.key),
        CsvColumn::Level => "level".to_owned(),
    });
    writer.write_record(headings).map_err(io_error)?;

    for ListedRow { row, depth } in list_rows(arrangement, options.top)? {
        let record = columns.iter().map(|column| match column {
            CsvColumn::Field(field) => {
                field_text(&view.rows.cell(row, field.column), field.raw_names)
            }
            CsvColumn::Level => depth.to_string(),
        });
        writer.write_record(record).map_err(io_error)?;
    }
    writer.flush()
}

/// One column of a CSV file.
enum CsvColumn {
    Field(DataField),
    /// How deep the row lies in its tree.
    Level,
}

/// The columns in their order, which is part of the command-line contract.
fn csv_columns(view: &View, raw_names: bool) -> Vec<CsvColumn> {
    let mut columns = Vec::new();
    let mut appended = Vec::new();
    for field in data_fields(view, raw_names) {
        if view.columns[field.column].is_appended {
            appended.push(CsvColumn::Field(field));
        } else {
            columns.push(CsvColumn::Field(field));
        }
    }
    if is_nested(view) {
        columns.push(CsvColumn::Level);
    }
    columns.extend(appended);
    columns
}

/// The I/O error within a CSV error. It keeps its kind, so that a closed pipe is still recognised.
fn io_error(error: ::csv::Error) -> Error {
    match error.into_kind() {
        ::csv::ErrorKind::Io(error) => error,
        other => Error::other(format!("{other:?}")),
    }
}

/// A value as the text of one field, before CSV's own quoting.
fn field_text(value: &Value, raw_names: bool) -> String {
    match value {
        Value::Unknown | Value::Blank => String::new(),
        Value::Flag(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Id(id) => id.to_string(),
        Value::Text(text, _) => never_a_formula(text),
        Value::Code(code, ..) => code.to_string(),
        Value::Delta(delta) => field_text(delta, raw_names),
        Value::Change(sides) => {
            let [_baseline, present] = &**sides;
            field_text(present, raw_names)
        }
        Value::Name(name) => never_a_formula(name_text(name, raw_names)),
        Value::Position(position) => never_a_formula(&position.to_string()),
        Value::List(items) => {
            // Items other than numbers may hold blanks of their own.
            let separator = match items.first() {
                Some(Value::Id(_) | Value::Int(_)) => " ",
                _ => "; ",
            };
            join(items.iter(), separator, raw_names)
        }
        Value::Record(members) => join(members.iter().map(|(_, member)| member), " ", raw_names),
    }
}

fn join<'a>(values: impl Iterator<Item = &'a Value>, separator: &str, raw_names: bool) -> String {
    let texts: Vec<String> = values.map(|value| field_text(value, raw_names)).collect();
    texts.join(separator)
}

/// Text from an input, in a form that a spreadsheet does not run as a formula.
///
/// Spreadsheets take a leading apostrophe to mean that a field is text.
fn never_a_formula(text: &str) -> String {
    let text = inert(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}
