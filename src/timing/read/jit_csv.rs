//! The .NET JIT's `JitTimeLogCsv`: a row for each compilation, with the cycles of each phase.
//!
//! ```text
//! "Method Name",...,"Pre-import","Importation",...,"Post-Emit","InlineCalls",...,"Total Cycles","CPS"
//! "Shop:Total(int):int",...,9898,70291,...,147,3,...,249729,991259213.306883
//! ```
//!
//! Each run appends its rows. `CPS`, the cycles in a second, is off by a factor of two or more, so it is not used.

use crate::input::{Fault, FileLocation, Input, Log};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportKind, ReportProducer, TimeUnit};
use crate::timing::sum::TimeSum;
use crate::timing::tree::TimerNodeId;

pub const TOOL: &str = ".NET JIT";
/// The timer of the cycles that are in a total and in none of its phases.
const REMAINDER: &str = "Outside any phase";

const FIRST_COLUMN: &str = "\"Method Name\",";
const FIRST_PHASE: &str = "Pre-import";
const FIRST_COUNTER: &str = "InlineCalls";
const TOTAL: &str = "Total Cycles";

/// The phases that are the sums of those after them, each with what the names of its parts hold. The file does not
/// mark them.
const NESTED_PHASES: [(&str, &str); 3] = [
    ("Build SSA representation", "SSA: "),
    ("Local var liveness", "ocal var liveness"),
    ("Linear scan register alloc", "LSRA "),
];

/// What a header says of the rows below it.
struct Layout {
    /// How many fields follow a row's name.
    field_count: usize,
    phases: Vec<Phase>,
    /// The field of the total.
    total: usize,
}

/// The column of one phase.
struct Phase {
    field: usize,
    node: TimerNodeId,
    has_parts: bool,
}

/// One compilation.
struct MethodRow<'a> {
    name: &'a str,
    /// The cycles of each of the layout's phases.
    cycles: Vec<u64>,
    total: u64,
}

pub fn probe(input: &Input) -> bool {
    input.has_line(FIRST_COLUMN, is_header)
}

fn is_header(line: &str) -> bool {
    line.trim_start().starts_with(FIRST_COLUMN) && line.contains(FIRST_PHASE)
}

/// The kind of these reports.
pub fn kind() -> ReportKind {
    ReportKind {
        producer: ReportProducer::new(TOOL),
        clock: Clock::Wall,
        unit: TimeUnit::Cycles,
    }
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut report = TimeReport::of_kind(kind());
    let mut layout = None;
    let mut total: u64 = 0;
    for (number, line) in input.lines() {
        let line = line.trim();
        if is_header(line) {
            let cut_off = || {
                Fault::line(
                    number,
                    format!("the header lacks `{FIRST_COUNTER}` or `{TOTAL}`"),
                )
            };
            layout = Some(Layout::of(line, &mut report).ok_or_else(cut_off)?);
            continue;
        }
        let Some(layout) = layout
            .as_ref()
            .filter(|_| line.contains("\",") || line.starts_with('"'))
        else {
            continue;
        };
        let Some(row) = layout.parse_row(line) else {
            log.skip(number, "expected a method and a number for each column; another version of .NET may have appended this row");
            continue;
        };
        let Some(remainder) = row.total.checked_sub(layout.sum_of_phases(&row)) else {
            log.skip(number, "its phases add up to more than its total");
            continue;
        };
        layout.add_row(&row, remainder, &mut report);
        total = total.saturating_add(row.total);
        log.records += 1;
    }
    if log.records == 0 && log.skipped == 0 {
        log.warn(FileLocation::File, "it has a header and no method");
    }
    report.tree.derive_flat_times();
    report.total = Some(total);
    Ok(vec![report])
}

impl Layout {
    /// Reads a header, and gives each of its phases a node in `report`.
    fn of(header: &str, report: &mut TimeReport) -> Option<Self> {
        let titles: Vec<&str> = header.trim_matches('"').split("\",\"").skip(1).collect();
        let field_of = |wanted: &str| titles.iter().position(|title| *title == wanted);
        let mut phases: Vec<Phase> = Vec::new();
        // The index of the last outer phase, and what the names of its parts hold.
        let mut outer: Option<(usize, &str)> = None;
        let fields = field_of(FIRST_PHASE)?..field_of(FIRST_COUNTER)?;
        for (field, &title) in fields.clone().zip(titles.get(fields)?) {
            let mut parent = TimerNodeId::ROOT;
            match outer {
                Some((index, words)) if title.contains(words) => {
                    phases[index].has_parts = true;
                    parent = phases[index].node;
                }
                _ => {
                    let nested = NESTED_PHASES.iter().find(|(name, _)| *name == title);
                    outer = nested.map(|&(_, words)| (phases.len(), words));
                }
            }
            phases.push(Phase {
                field,
                node: report.tree.named_child(parent, title),
                has_parts: false,
            });
        }
        Some(Layout {
            field_count: titles.len(),
            phases,
            total: field_of(TOTAL)?,
        })
    }

    fn parse_row<'a>(&self, line: &'a str) -> Option<MethodRow<'a>> {
        let (name, rest) = line.strip_prefix('"')?.split_once("\",")?;
        let fields: Vec<&str> = rest.split(',').collect();
        if fields.len() != self.field_count {
            return None;
        }
        let cycles = self
            .phases
            .iter()
            .map(|phase| fields[phase.field].parse().ok());
        Some(MethodRow {
            name,
            cycles: cycles.collect::<Option<_>>()?,
            total: fields[self.total].parse().ok()?,
        })
    }

    fn sum_of_phases(&self, row: &MethodRow) -> u64 {
        let phases = self.phases.iter().zip(&row.cycles);
        let innermost = phases.filter(|(phase, _)| !phase.has_parts);
        innermost.fold(0, |sum, (_, &cycles)| sum.saturating_add(cycles))
    }

    fn add_row(&self, row: &MethodRow, remainder: u64, report: &mut TimeReport) {
        let mut parts = Vec::new();
        for (phase, &cycles) in self.phases.iter().zip(&row.cycles) {
            if phase.has_parts || cycles == 0 {
                continue;
            }
            let node = &mut report.tree[phase.node];
            node.add_time(cycles);
            parts.push((node.timer, cycles));
            let parent = node.parent;
            if parent != TimerNodeId::ROOT {
                report.tree[parent].add_time(cycles);
            }
        }
        if remainder > 0 {
            let node = report.add_below(TimerNodeId::ROOT, REMAINDER, remainder);
            parts.push((report.tree[node].timer, remainder));
        }
        let sum = TimeSum {
            flat: Some(row.total),
            cumulative: Some(row.total),
            count: Some(1),
        };
        report.add_function(row.name, sum, parts);
    }
}
