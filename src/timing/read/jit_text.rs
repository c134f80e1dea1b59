//! The .NET JIT's `JitTimeLogFile`: the phases of all compilations of a run, summed up. Each run appends a report.
//!
//! ```text
//! JIT Compilation time report:
//!   Time: total:     62.504 Mcycles/    63.056 ms
//!      PHASE                          inv/meth   Mcycles    time (ms)  % of total    max (ms)
//!      Importation                      1.00        6.98       7.041      11.17%       2.414
//!      Build SSA representation         0.00        0.28       0.279       0.44%       0.033
//!        SSA: liveness                    1.00        0.01       0.006       0.01%       0.001
//! ```
//!
//! The milliseconds come from a wrong clock rate. They have more digits than the cycles, though, so a phase's cycles
//! are worked out from them and the ratio of the two totals.

use super::jit_csv::{self, TOOL};
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{ReportKind, ReportProducer};
use crate::timing::tree::TimerNodeId;

const HEADING: &str = "JIT Compilation time report:";
const LAST_PHASES: [&str; 2] = ["Post-Emit", "Emit GC+EH tables"];
const CYCLES_PER_MEGACYCLE: f64 = 1e6;
/// The cycles that the last digit of a total stands for.
const PRECISION: u64 = 1000;

/// The reports of one file. They wait for the end of loading, since a CSV file may tell the same in more detail.
pub struct JitSummaries {
    pub path: String,
    pub reports: Vec<TimeReport>,
}

/// A report while its lines are read.
struct OpenSummary {
    report: TimeReport,
    cycles_per_millisecond: Option<f64>,
    /// The indent and the node of the last outer phase.
    outer: Option<(usize, TimerNodeId)>,
    /// Whether a part of that phase has been read.
    has_parts: bool,
    has_last_phase: bool,
}

pub fn probe(input: &Input) -> bool {
    input.has_line(HEADING, |line| line.trim() == HEADING)
}

pub fn read(input: &Input, log: &mut Log) -> Result<JitSummaries, Fault> {
    let mut summaries = Vec::new();
    let mut is_open = false;
    for (number, line) in input.lines() {
        if line.trim() == HEADING {
            summaries.push(OpenSummary::new());
            is_open = true;
        }
        // What follows these headings repeats a part of the time.
        if line.contains("that meet the filter requirement") || line.contains("CLR API calls") {
            is_open = false;
        }
        if let Some(summary) = summaries.last_mut().filter(|_| is_open) {
            summary.read_line(number, line, log);
        }
    }
    let mut reports = Vec::new();
    for mut summary in summaries {
        if !summary.has_last_phase {
            log.warn(
                FileLocation::File,
                "a report of the JIT ends before its last phase",
            );
        }
        if summary.report.total.is_some() {
            summary.report.tree.derive_flat_times();
            reports.push(summary.report);
        }
    }
    let path = input.path.to_owned();
    Ok(JitSummaries { path, reports })
}

impl JitSummaries {
    /// Whether they are of the same runs as the rows that add up to `total`.
    pub fn have_total(&self, total: u64) -> bool {
        let totals = self.reports.iter().filter_map(|report| report.total);
        let own = totals.fold(0, u64::saturating_add);
        own.abs_diff(total) <= PRECISION * self.reports.len() as u64
    }
}

impl OpenSummary {
    fn new() -> Self {
        let kind = ReportKind {
            producer: ReportProducer::with_output(TOOL, "summary"),
            ..jit_csv::kind()
        };
        OpenSummary {
            report: TimeReport::of_kind(kind),
            cycles_per_millisecond: None,
            outer: None,
            has_parts: false,
            has_last_phase: false,
        }
    }

    fn read_line(&mut self, number: usize, line: &str, log: &mut Log) {
        if let Some(totals) = line.trim_start().strip_prefix("Time: total:") {
            if self.read_totals(totals).is_none() {
                log.skip(number, "expected the total in Mcycles and in ms");
            }
            return;
        }
        let Some(rate) = self.cycles_per_millisecond else {
            return;
        };
        let Some((name, milliseconds)) = parse_phase(line) else {
            if !self.has_last_phase && line.contains('%') && !line.contains("% of total") {
                log.skip(number, "expected a phase and five figures");
            }
            return;
        };
        let indent = scan::indent(line);
        // A thousandth of a millisecond is about this many cycles, so further digits would be noise.
        let steps = (milliseconds * rate / PRECISION as f64).round() as u64;
        let cycles = steps.saturating_mul(PRECISION);
        match self.outer {
            Some((outer_indent, outer)) if indent > outer_indent => {
                // A phase with parts is their sum, whatever rounding made of it.
                let phase = &mut self.report.tree[outer];
                phase.time = if self.has_parts {
                    phase.time.saturating_add(cycles)
                } else {
                    cycles
                };
                self.has_parts = true;
                self.report.add_below(outer, name, cycles);
            }
            _ => {
                self.outer = Some((
                    indent,
                    self.report.add_below(TimerNodeId::ROOT, name, cycles),
                ));
                self.has_parts = false;
            }
        }
        self.has_last_phase |= LAST_PHASES.contains(&name);
        log.records += 1;
    }

    /// Reads `62.504 Mcycles/ 63.056 ms`.
    fn read_totals(&mut self, text: &str) -> Option<()> {
        let (megacycles, rest) = text.split_once("Mcycles/")?;
        let cycles = figure(megacycles)? * CYCLES_PER_MEGACYCLE;
        let milliseconds = figure(rest.trim().strip_suffix("ms")?).filter(|&time| time > 0.0)?;
        self.report.total = Some(cycles.round() as u64);
        self.cycles_per_millisecond = Some(cycles / milliseconds);
        Some(())
    }
}

fn figure(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

/// The name and the milliseconds of a phase. A name may be long and end in a digit, so the row is read from the right.
fn parse_phase(line: &str) -> Option<(&str, f64)> {
    let mut name = line.trim();
    let mut fields = [""; 5];
    for field in fields.iter_mut().rev() {
        let (rest, last) = name.rsplit_once(' ')?;
        *field = last;
        name = rest.trim_end();
    }
    let [invocations, megacycles, milliseconds, share, longest] = fields;
    for other in [invocations, megacycles, share.strip_suffix('%')?, longest] {
        figure(other)?;
    }
    Some((name, figure(milliseconds)?))
}
