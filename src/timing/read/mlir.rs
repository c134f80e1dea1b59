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

use super::build_log::KEEP_JOBS_APART;
use super::cells::take_timed_cell;
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer, ticks};
use crate::timing::tree::{TimerNodeId, TimerTree};

const TOOL: &str = "MLIR";
pub const NAME_TITLE: &str = "----Name----";
const CAVEAT: &str = "With threads, or where a pass runs a pipeline of its own, MLIR's rows need not add up to its total.";

/// The names of the rows that are no passes. Only a list has a row for the root.
const TOTAL_ROW: &str = "Total";
const REST_ROW: &str = "Rest";
const ROOT_ROW: &str = "root";

/// A row of a report, from text or from JSON.
struct MlirRow {
    /// Greater than that of the row's parent.
    indent: usize,
    name: String,
    time: u64,
}
const WALL_KEY: &str = "\"wall\"";

pub fn probe(input: &Input) -> bool {
    input.has_line(NAME_TITLE, |line| line.contains("Wall Time"))
        || (input.may_have(WALL_KEY) && first_json_time(input.text).is_some())
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut tables = read_json(input)?;
    tables.extend(read_text(input, log));
    log.records += tables.iter().map(Vec::len).sum::<usize>();
    Ok(tables.iter().map(|rows| make_report(rows)).collect())
}

fn make_report(rows: &[MlirRow]) -> TimeReport {
    let is_list = rows.iter().any(|row| row.name == ROOT_ROW);
    let producer = if is_list {
        ReportProducer::with_output(TOOL, "list")
    } else {
        ReportProducer::new(TOOL)
    };
    let mut report = TimeReport::new(producer, Clock::Wall);
    report.has_flat = !is_list;
    report.caveat = Some(CAVEAT);
    let mut path = Vec::new();
    for row in rows {
        close_passes(&mut path, row.indent, &mut report.tree);
        match row.name.as_str() {
            TOTAL_ROW => report.total = Some(row.time),
            REST_ROW | ROOT_ROW => {}
            name if is_list => report.add_overlapping(name, row.time),
            _ => open_pass(&mut path, row, &mut report),
        }
    }
    close_passes(&mut path, 0, &mut report.tree);
    report
}

/// A row whose children may still follow. Siblings may share a name, and so a node, so flat time is kept by row.
struct OpenPass {
    indent: usize,
    node: TimerNodeId,
    /// Its time that has not been given to a child.
    flat: u64,
}

fn open_pass(path: &mut Vec<OpenPass>, row: &MlirRow, report: &mut TimeReport) {
    let mut parent_node = TimerNodeId::ROOT;
    if let Some(parent) = path.last_mut() {
        parent.flat = parent.flat.saturating_sub(row.time);
        parent_node = parent.node;
    }
    path.push(OpenPass {
        indent: row.indent,
        node: report.add_below(parent_node, &row.name, row.time),
        flat: row.time,
    });
}

/// Closes the rows that cannot be the parent of one with this indentation.
fn close_passes(path: &mut Vec<OpenPass>, indent: usize, tree: &mut TimerTree) {
    while let Some(pass) = path.pop_if(|open| open.indent >= indent) {
        tree[pass.node].add_flat(pass.flat);
    }
}

/// The rows of each report that is printed as text.
fn read_text(input: &Input, log: &mut Log) -> Vec<Vec<MlirRow>> {
    let mut tables = Vec::new();
    // It is zero outside a table.
    let mut time_columns = 0;
    for (number, line) in input.lines() {
        if line.contains(NAME_TITLE) {
            if time_columns > 0 {
                let message =
                    format!("the report above breaks off before its Total row; {KEEP_JOBS_APART}");
                log.skip(number, message);
            }
            time_columns = line.matches(" Time-").count();
            tables.push(Vec::new());
        } else if time_columns > 0
            && line.contains("%)")
            && let Some(rows) = tables.last_mut()
        {
            match parse_row(line, time_columns) {
                Some(row) => rows.push(row),
                None => log.skip(number, "the row does not fit the column titles"),
            }
            if line.trim_end().ends_with("  Total") {
                time_columns = 0;
            }
        }
    }
    if time_columns > 0 {
        log.warn(input.end(), "the report is cut off before its Total row");
    }
    tables
}

fn parse_row(mut rest: &str, time_columns: usize) -> Option<MlirRow> {
    // Wall time is the last column.
    let mut time = 0;
    for _ in 0..time_columns {
        time = take_timed_cell(&mut rest)?;
    }
    Some(MlirRow {
        indent: scan::indent(rest),
        name: rest.trim().into(),
        time,
    })
}

/// A row in JSON. Every list of passes ends with an empty object.
#[derive(Deserialize)]
struct JsonPass {
    name: Option<String>,
    wall: Option<JsonPassTime>,
    #[serde(default)]
    passes: Vec<JsonPass>,
}

/// A time in JSON, in seconds.
#[derive(Deserialize)]
struct JsonPassTime {
    duration: f64,
}

/// The rows of each report that is written as JSON.
fn read_json(input: &Input) -> Result<Vec<Vec<MlirRow>>, Fault> {
    let mut tables = Vec::new();
    let mut rest = input.text;
    while let Some(start) = outermost_list_start(rest) {
        let list = &rest[start..];
        let mut stream = serde_json::Deserializer::from_str(list).into_iter::<Vec<JsonPass>>();
        let passes = stream.next().transpose().map_err(|error| {
            let line = scan::line_number(input.text, list) + error.line() - 1;
            Fault::line(line, "the report is cut off or damaged").cut_off()
        })?;
        tables.push(flatten(passes.unwrap_or_default()));
        rest = &list[stream.byte_offset()..];
    }
    Ok(tables)
}

/// Lists nested passes in the order in which text would have them.
fn flatten(outermost: Vec<JsonPass>) -> Vec<MlirRow> {
    let mut rows = Vec::new();
    let mut path = vec![outermost.into_iter()];
    while let Some(siblings) = path.last_mut() {
        let Some(pass) = siblings.next() else {
            path.pop();
            continue;
        };
        if let (Some(name), Some(wall)) = (pass.name, pass.wall) {
            rows.push(MlirRow {
                indent: path.len() - 1,
                name,
                time: ticks(wall.duration),
            });
        }
        path.push(pass.passes.into_iter());
    }
    rows
}

/// The offset of the `[` of the first report in JSON. Only the outermost list starts a line.
fn outermost_list_start(text: &str) -> Option<usize> {
    let starts_line = |&offset: &usize| {
        let before = text[..offset].trim_end_matches(' ');
        before.is_empty() || before.ends_with('\n')
    };
    text[..first_json_time(text)?]
        .rmatch_indices('[')
        .map(|(offset, _)| offset)
        .find(starts_line)
}

/// The offset of the first `"wall": {"duration"`, however a JSON formatter has spaced it.
fn first_json_time(text: &str) -> Option<usize> {
    memchr::memmem::find_iter(text.as_bytes(), WALL_KEY)
        .find(|&offset| starts_with_tokens(&text[offset..], &[WALL_KEY, ":", "{", "\"duration\""]))
}

fn starts_with_tokens(mut text: &str, tokens: &[&str]) -> bool {
    for token in tokens {
        let Some(rest) = text.trim_start().strip_prefix(token) else {
            return false;
        };
        text = rest;
    }
    true
}
