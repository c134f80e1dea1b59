//! MLIR's `-mlir-timing`, as a tree or a list, in text or JSON.
//!
//! ```text
//!   ----User Time----  ----Wall Time----  ----Name----
//!     0.1670 ( 33.9%)    0.0855 ( 26.4%)  'func.func' Pipeline
//!     0.0368 (  7.5%)    0.0333 ( 10.3%)    Canonicalizer
//!     0.4924 (100.0%)    0.3234 (100.0%)  Total
//! ```
//!
//! "User" is wall time summed over threads and no CPU time, so it is passed over.

use serde::Deserialize;

use super::timed_cell;
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::{Aside, Clock, Report, ticks};
use crate::timing::sums::Sum;
use crate::timing::tree::NodeId;

const NAME: &str = "----Name----";

/// Where the first `"wall": {"duration"` is, however a JSON formatter has spaced it.
fn first_wall(text: &str) -> Option<usize> {
    let is_followed = |&at: &usize| {
        let mut tokens = ["\"wall\"", ":", "{", "\"duration\""].into_iter();
        tokens
            .try_fold(&text[at..], |rest, token| {
                rest.trim_start().strip_prefix(token)
            })
            .is_some()
    };
    memchr::memmem::find_iter(text.as_bytes(), "\"wall\"").find(is_followed)
}

/// Indentation, name and time.
type Row = (usize, String, u64);

pub fn probe(input: &Input) -> bool {
    input.has_line(NAME, |line| line.contains("Wall Time")) || first_wall(input.text).is_some()
}

fn report(rows: &[Row]) -> Report {
    let is_list = rows.iter().any(|row| row.1 == "root");
    let caveat = "With threads, or where a pass runs a pipeline of its own, MLIR's rows need not add up to its total.";
    let mut report = Report {
        has_flat: !is_list,
        caveat,
        ..Report::new(if is_list { "MLIR list" } else { "MLIR" }, Clock::Wall)
    };
    // The open ancestors: indentation, node, and time not yet given to a child. Siblings may share a name, and so a node.
    let mut path: Vec<(usize, NodeId, u64)> = Vec::new();
    for (indent, name, time) in rows.iter().chain([&(0, "Rest".into(), 0)]) {
        while let Some((_, node, flat)) = path.pop_if(|open| open.0 >= *indent) {
            report.tree.add(node, 0, flat, 0);
        }
        match name.as_str() {
            "Total" => report.total = Some(*time),
            "Rest" | "root" => {}
            _ if is_list => report.put_aside(
                Aside::Overlapping,
                name,
                Sum {
                    cumulative: Some(*time),
                    ..Sum::default()
                },
            ),
            _ => {
                path.last_mut()
                    .into_iter()
                    .for_each(|parent| parent.2 = parent.2.saturating_sub(*time));
                let node = report.add_below(
                    path.last().map_or(NodeId::ROOT, |parent| parent.1),
                    name,
                    *time,
                );
                path.push((*indent, node, *time));
            }
        }
    }
    report
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut tables, mut columns) = (read_json(input)?, 0);
    for (number, line) in input.lines() {
        if line.contains(NAME) {
            columns = line.matches(" Time-").count();
            tables.push(Vec::new());
        } else if let Some(rows) = tables
            .last_mut()
            .filter(|_| columns > 0 && line.contains("%)"))
        {
            match (0..columns).try_fold((0, line), |(_, rest), _| timed_cell(rest)) {
                Some((time, name)) => rows.push((scan::indent(name), name.trim().into(), time)),
                None => log.skip(number, "the row does not fit the column titles"),
            }
            columns = if line.trim_end().ends_with("  Total") {
                0
            } else {
                columns
            };
        }
    }
    if columns > 0 {
        log.warn(input.end(), "the report is cut off before its Total row");
    }
    log.records += tables.iter().map(Vec::len).sum::<usize>();
    Ok(tables.iter().map(|rows| report(rows)).collect())
}

fn read_json(input: &Input) -> Result<Vec<Vec<Row>>, Fault> {
    /// Every list of passes ends with an empty object.
    #[derive(Deserialize)]
    struct Entry {
        name: Option<String>,
        wall: Option<Time>,
        #[serde(default)]
        passes: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Time {
        duration: f64,
    }
    let (mut tables, mut rest) = (Vec::new(), input.text);
    // Only the outermost list starts a line.
    let list_start = |text: &str| {
        let starts_line = |&at: &usize| {
            text[..at]
                .trim_end_matches(' ')
                .chars()
                .next_back()
                .is_none_or(|before| before == '\n')
        };
        text[..first_wall(text)?]
            .rmatch_indices('[')
            .map(|found| found.0)
            .find(starts_line)
    };
    while let Some(start) = list_start(rest) {
        let mut stream =
            serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Vec<Entry>>();
        let line = scan::line_number(input.text, &rest[start..]);
        let entries = stream.next().transpose().map_err(|error| {
            Fault::line(line + error.line() - 1, "the report is cut off or damaged").cut_off()
        })?;
        let (mut pending, mut rows): (Vec<_>, _) = (
            entries
                .into_iter()
                .flatten()
                .rev()
                .map(|entry| (0, entry))
                .collect(),
            Vec::new(),
        );
        while let Some((depth, Entry { name, wall, passes })) = pending.pop() {
            rows.extend(
                name.zip(wall)
                    .map(|(name, wall)| (depth, name, ticks(wall.duration))),
            );
            pending.extend(passes.into_iter().rev().map(|entry| (depth + 1, entry)));
        }
        tables.push(rows);
        rest = &rest[start + stream.byte_offset()..];
    }
    Ok(tables)
}
