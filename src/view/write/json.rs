//! JSON, streamed, one row to a line.

use std::io::{Result, Write};

use super::{Options, data_keys, preorder};
use crate::view::format::is_active;
use crate::view::{Arrangement, Value};

/// One object: the facts, then each view's rows under its name. Neighbours of one name share a list.
pub fn json(
    out: &mut dyn Write,
    facts: &[(&str, Value)],
    views: &[(&str, Arrangement)],
    options: Options,
) -> Result<()> {
    let mut separator = "{\n";
    for (key, fact) in facts {
        write!(out, "{separator}\"{key}\": ")?;
        value(out, fact, options.raw_names)?;
        separator = ",\n";
    }
    for namesakes in views.chunk_by(|a, b| a.0 == b.0) {
        write!(out, "{separator}\"{}\": [", namesakes[0].0)?;
        let mut follows_rows = false;
        for (_, arrangement) in namesakes {
            follows_rows |= rows(out, arrangement, follows_rows, options)?;
        }
        write!(out, "\n]")?;
        separator = ",\n";
    }
    writeln!(out, "\n}}")
}

/// Returns whether there were any.
fn rows(
    out: &mut dyn Write,
    arrangement: &Arrangement,
    follows_rows: bool,
    options: Options,
) -> Result<bool> {
    let view = &arrangement.view;
    let keys = data_keys(view, options.raw_names);
    let nests = view.rows.is_tree() && !view.flat;
    let mut previous_depth = None;
    for (row, depth) in preorder(arrangement, options.top)? {
        let depth = if nests { depth } else { 0 };
        if let Some(previous) = previous_depth.filter(|&previous| depth <= previous) {
            write!(
                out,
                "{},",
                if nests {
                    "]}".repeat(previous - depth + 1)
                } else {
                    String::new()
                }
            )?;
        }
        let mut separator = if follows_rows && previous_depth.is_none() {
            ",\n{"
        } else {
            "\n{"
        };
        previous_depth = Some(depth);
        for members in keys.chunk_by(|a, b| view.columns[a.1].group == view.columns[b.1].group) {
            let group = view.columns[members[0].1].group;
            if let Some(group) = group {
                write!(out, "{separator}\"{group}\": ")?;
                separator = "{";
            }
            for &(key, column, raw) in members {
                write!(out, "{separator}\"{key}\": ")?;
                value(out, &view.rows.cell(row, column), raw)?;
                separator = ", ";
            }
            write!(out, "{}", if group.is_some() { "}" } else { "" })?;
        }
        out.write_all(if nests { b", \"children\": [" } else { b"}" })?;
    }
    write!(
        out,
        "{}",
        "]}".repeat(
            previous_depth
                .filter(|_| nests)
                .map_or(0, |depth| depth + 1)
        )
    )?;
    Ok(previous_depth.is_some())
}

fn value(out: &mut dyn Write, cell: &Value, raw_names: bool) -> Result<()> {
    match cell {
        Value::Unknown | Value::Blank => write!(out, "null"),
        Value::Flag(flag) => write!(out, "{flag}"),
        Value::Int(number) => write!(out, "{number}"),
        Value::Real(number) => Ok(serde_json::to_writer(out, number)?),
        Value::Id(id) => write!(out, "\"{id}\""),
        Value::Text(text, _) => string(out, text),
        Value::Code(code, ..) => string(out, code),
        Value::Delta(delta) => value(out, delta, raw_names),
        Value::Change(change) => value(out, &change[1], raw_names),
        Value::Name(name) => string(
            out,
            if raw_names {
                name.symbol()
            } else {
                name.readable()
            },
        ),
        Value::Position(position) => string(out, &position.to_string()),
        Value::List(items) => {
            write!(out, "[")?;
            for (index, item) in items.iter().enumerate() {
                write!(out, "{}", if index > 0 { ", " } else { "" })?;
                value(out, item, raw_names)?;
            }
            write!(out, "]")
        }
        Value::Record(fields) => {
            write!(out, "{{")?;
            for (index, (key, field)) in fields.iter().enumerate() {
                write!(out, "{}\"{key}\": ", if index > 0 { ", " } else { "" })?;
                value(out, field, raw_names)?;
            }
            write!(out, "}}")
        }
    }
}

/// JSON lets DEL and the C1 controls stand bare, and terminals act on those.
fn string(out: &mut dyn Write, text: &str) -> Result<()> {
    if !text.contains(is_active) {
        return Ok(serde_json::to_writer(out, text)?);
    }
    serde_json::to_string(text)?
        .chars()
        .try_for_each(|character| match is_active(character) {
            true => write!(out, "\\u{:04x}", u32::from(character)),
            false => write!(out, "{character}"),
        })
}
