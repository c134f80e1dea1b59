//! LLVM's timer reports, from `-time-passes` and `clang -ftime-report`.
//!
//! ```text
//! ===-------------------------------------------------------------------------===
//!                           Pass execution timing report
//! ===-------------------------------------------------------------------------===
//!    ---User Time---   --User+System--   ---Wall Time---  --- Name ---
//!    0.0305 ( 17.6%)   0.0385 ( 19.2%)   0.0665 ( 21.0%)  X86 DAG->DAG Instruction Selection
//! ```
//!
//! A column whose total is zero is left out, so the titles are read anew for each group.

use super::build_log::KEEP_JOBS_APART;
use super::cells::{parse_seconds, take_timed_cell};
use super::llvm_groups::{ClockTimes, LlvmGroup};
use super::llvm_runs::{LlvmRow, LlvmRuns, LlvmTable};
use super::mlir;
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::TimeReport;

const NAME_TITLE: &str = "--- Name ---";

/// A time has four decimals, so it may be off by half of this many ticks.
const LAST_DIGIT: u64 = 100_000;

/// The timers by which clang's ungrouped ones are told from those of another tool.
const CLANGS_UNGROUPED_TIMERS: [&str; 2] = ["Code Generation Time", "LLVM IR Generation Time"];

pub fn probe(input: &Input) -> bool {
    input.has_line(NAME_TITLE, is_column_titles)
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut reader = LlvmTextReader::default();
    for (number, line) in input.lines() {
        if !line.trim().is_empty() {
            reader.read_line(number, line, log);
        }
    }
    if let Some(open) = reader.table {
        reader.runs.drop_run_of(&open.table);
        log.skip(
            open.table.line,
            "the last report is cut off, and is left out",
        );
    }
    Ok(reader.runs.finish(log))
}

/// The state of reading a log, between two lines.
#[derive(Default)]
struct LlvmTextReader<'a> {
    runs: LlvmRuns<'a>,
    /// The last line that was not blank.
    previous_line: &'a str,
    banner: Banner<'a>,
    /// Set while the rows of a group are being read.
    table: Option<OpenTable<'a>>,
    /// MLIR's tables have the same banner and cells, and their own reader.
    is_in_mlir_table: bool,
}

/// What has been read of the lines above a table's column titles.
#[derive(Default)]
struct Banner<'a> {
    /// The line above the last rule.
    title: &'a str,
    /// The wall time in `Total Execution Time`.
    wall_time: Option<u64>,
}

/// A table whose `Total` row has not come yet.
struct OpenTable<'a> {
    table: LlvmTable<'a>,
    column_titles: &'a str,
    announced_wall_time: Option<u64>,
}

impl OpenTable<'_> {
    /// Whether the figures show that some of its lines are another table's. Rows may be missing from an excerpt.
    fn is_mixed(&self) -> bool {
        let total = self.table.total.map(|total| total.wall);
        if let (Some(total), Some(announced)) = (total, self.announced_wall_time)
            && total.abs_diff(announced) > LAST_DIGIT
        {
            return true;
        }
        let rounding = LAST_DIGIT * self.table.rows.len() as u64;
        let rows = self.table.wall_time_of_rows().saturating_sub(rounding);
        total
            .or(self.announced_wall_time)
            .is_some_and(|whole| rows > whole)
    }
}

impl<'a> LlvmTextReader<'a> {
    fn read_line(&mut self, number: usize, line: &'a str, log: &mut Log) {
        let previous_line = std::mem::replace(&mut self.previous_line, line);
        if is_rule(line) {
            self.banner = Banner {
                title: previous_line.trim().trim_matches(['.', ' ']),
                wall_time: None,
            };
            self.is_in_mlir_table = false;
        } else if is_column_titles(line) {
            self.start_table(number, line, log);
        } else if let Some(text) = line.trim_start().strip_prefix("Total Execution Time:") {
            self.banner.wall_time = announced_wall_time(text);
        } else if line.contains(mlir::NAME_TITLE) {
            self.is_in_mlir_table = true;
            self.banner = Banner::default();
        } else if is_row(line) || (self.table.is_some() && line.contains("%)")) {
            if self.table.is_some() {
                self.read_row(number, line, log);
            } else if !self.is_in_mlir_table {
                skip_stray_row(number, previous_line, log);
            }
        } else if self.table.is_some() || is_rule(previous_line) {
            self.runs.add_line_within_table(line);
        } else {
            self.runs.add_other_line(line, log);
        }
    }

    fn start_table(&mut self, number: usize, column_titles: &'a str, log: &mut Log) {
        self.finish_table(log);
        let banner = std::mem::take(&mut self.banner);
        self.table = Some(OpenTable {
            table: LlvmTable {
                line: number,
                title: banner.title,
                group: group_titled(banner.title),
                rows: Vec::new(),
                total: None,
            },
            column_titles,
            announced_wall_time: banner.wall_time,
        });
    }

    fn read_row(&mut self, number: usize, line: &'a str, log: &mut Log) {
        let Some(open) = &mut self.table else {
            return;
        };
        match parse_row(line, open.column_titles) {
            Some(("Total", times)) => {
                open.table.total = Some(times);
                self.finish_table(log);
            }
            Some((name, times)) => open.table.rows.push(LlvmRow { name, times }),
            None => log.skip(number, "the row does not fit the column titles"),
        }
    }

    fn finish_table(&mut self, log: &mut Log) {
        let Some(open) = self.table.take() else {
            return;
        };
        let is_mixed = open.is_mixed();
        let mut table = open.table;
        if is_mixed {
            let message =
                format!("this table has lines of another, and is left out; {KEEP_JOBS_APART}");
            log.skip(table.line, message);
            // It still takes its place in a run, so that the next such table goes to another.
            table.rows.clear();
            table.total = None;
        } else if table.total.is_none() {
            let message = format!("this table breaks off before its Total row; {KEEP_JOBS_APART}");
            log.skip(table.line, message);
        }
        let is_clangs = |row: &LlvmRow| CLANGS_UNGROUPED_TIMERS.contains(&row.name);
        if table.group == LlvmGroup::Ungrouped && !table.rows.iter().any(is_clangs) {
            table.group = LlvmGroup::Other;
        }
        self.runs.add_table(table, log);
    }
}

/// Counts a row that is in no table. A series of them gets one warning, so that they do not crowd out the others.
fn skip_stray_row(number: usize, previous_line: &str, log: &mut Log) {
    if is_row(previous_line) && !previous_line.ends_with(" Total") && log.skipped > 0 {
        log.skipped += 1;
    } else {
        log.skip(number, format!("the row is in no table; {KEEP_JOBS_APART}"));
    }
}

fn is_rule(line: &str) -> bool {
    line.contains("===--")
}

/// Reads the wall time of ` 0.3000 seconds (0.3100 wall clock)`.
fn announced_wall_time(text: &str) -> Option<u64> {
    let (_cpu, rest) = text.split_once('(')?;
    parse_seconds(rest.trim_end().strip_suffix(" wall clock)")?)
}

/// Whether a line starts with a cell and goes on, which a line of dashes does not.
fn is_row(mut line: &str) -> bool {
    take_timed_cell(&mut line).is_some() && line.starts_with("  ")
}

fn is_column_titles(line: &str) -> bool {
    line.contains(NAME_TITLE) && line.contains("-Wall Time-")
}

fn group_titled(title: &str) -> LlvmGroup {
    match title {
        "Clang time report" | "Clang front-end time report" => LlvmGroup::Clang,
        "Miscellaneous Ungrouped Timers" => LlvmGroup::Ungrouped,
        "LLVM IR Parsing" => LlvmGroup::IrParsing,
        "Pass execution timing report" => LlvmGroup::Passes,
        "Analysis execution timing report" => LlvmGroup::Analyses,
        "Instruction Selection and Scheduling" => LlvmGroup::InstructionSelection,
        "Register Allocation" => LlvmGroup::RegisterAllocation,
        "DWARF Emission" => LlvmGroup::Dwarf,
        _ => LlvmGroup::Other,
    }
}

/// Reads the name and the times of a row that stands below these column titles.
fn parse_row<'a>(mut row: &'a str, titles: &str) -> Option<(&'a str, ClockTimes)> {
    let mut take_column = |title: &str| {
        if titles.contains(title) {
            take_timed_cell(&mut row)
        } else {
            Some(0)
        }
    };
    take_column("User Time")?;
    take_column("System Time")?;
    let cpu = take_column("User+System")?;
    let wall = take_column("Wall Time")?;
    for title in ["-Mem-", "-Instr-"] {
        if titles.contains(title) {
            (_, row) = scan::word(row);
        }
    }
    let name = row.trim();
    // A name with cells in it is the rest of a row with more columns, or a second row.
    if name.is_empty() || name.contains("%)") {
        return None;
    }
    Some((name, ClockTimes { wall, cpu }))
}
